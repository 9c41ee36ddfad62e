"""Run rules over a spelt document, and keep what it states as fact."""

from msgspec import Struct

from hermes_nlp.facts.machine import WHOLE, Task
from hermes_nlp.facts.rules import Rule, Rules
from hermes_nlp.facts.symbols import Spelling


class Match(Struct, gc=False):
    """Its places are counted in symbols."""

    pattern: int
    start: int
    end: int
    roles: dict[str, tuple[int, int]]


class Matcher(Struct, gc=False):
    rules: Rules
    spelling: Spelling

    def statements(self) -> tuple[list[tuple[Rule, Match]], list[tuple[Rule, Match]]]:
        """The matches of relations, and those of events."""
        relations, events = list[tuple[Rule, Match]](), list[tuple[Rule, Match]]()
        size = len(self.spelling.symbols)
        for match in self.find([(group, 0, size) for group in self.rules.everywhere]):
            rule = self.rules.by_pattern[match.pattern]
            if not (match.pattern in rule.claims and self._is_doubted(match)):
                (events if rule.is_event else relations).append((rule, match))
        return relations, events

    def find(self, tasks: list[Task]) -> list[Match]:
        """The matches of each task in turn."""
        matches: list[Match] = []
        for pattern, role, start, end in self.rules.program.run(self.spelling, tasks):
            if role == WHOLE:
                matches.append(Match(pattern, start, end, {}))
            elif start < end:
                matches[-1].roles[self.rules.roles[role]] = start, end
        return matches

    def _is_doubted(self, match: Match) -> bool:
        clauses, (start, end) = self.rules.clauses, self.spelling.sentence_around(match.start)
        return bool(self.find([(clauses.doubt, start, match.start), (clauses.later_doubt, match.end, end)]))
