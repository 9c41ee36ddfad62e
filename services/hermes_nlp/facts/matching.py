"""Match the rules against a document's symbols, and make relations and events of what it neither denies nor doubts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from hermes.messages import Event, Mention, Relation, Role, TaggedDocument
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.machine import Task
from hermes_nlp.facts.rules import Rule, Rules
from hermes_nlp.facts.symbols import SymbolText
from hermes_nlp.text.languages import WORD_LISTS

_CIRCUMSTANCES = ("time", "location")
_CLOCK = re.compile(WORD_LISTS["en"]["clock_pattern"], re.IGNORECASE)


class Match(Struct, gc=False):
    """A match of one pattern. Its offsets are counted in symbols."""

    pattern: int
    start: int
    end: int
    roles: dict[str, tuple[int, int]]


Statement = tuple[Rule, Match]


class Matcher(Struct, gc=False):
    rules: Rules
    encoded: SymbolText

    def statements(self) -> tuple[list[Statement], list[Statement]]:
        """The matches of relations, and those of events."""
        relations: list[Statement] = []
        events: list[Statement] = []
        size = len(self.encoded.symbols)
        for match in self.find([(group, 0, size) for group in self.rules.everywhere]):
            rule = self.rules.by_pattern[match.pattern]
            if not (match.pattern in rule.claims and self._is_doubted(match)):
                (events if rule.is_event else relations).append((rule, match))
        return relations, events

    def find(self, tasks: list[Task]) -> list[Match]:
        """The matches of each task in turn."""
        matches: list[Match] = []
        starts: dict[int, int] = {}
        for number, place, end in self.rules.program.run(self.encoded, tasks):
            if number >= 0:
                matches.append(Match(number, place, end, {}))
            elif number not in starts:
                starts[number] = place
            elif (start := starts.pop(number)) < place:
                matches[-1].roles[self.rules.roles[-number]] = start, place
        return matches

    def _is_doubted(self, match: Match) -> bool:
        clauses, (start, end) = self.rules.clauses, self.encoded.sentence_around(match.start)
        return bool(self.find([(clauses.doubt, start, match.start), (clauses.later_doubt, match.end, end)]))


def find_relations(analysis: Analysis, encoded: SymbolText, statements: list[Statement]) -> list[Relation]:
    """The relations in the matches: one from each ``head`` role (``head``, ``head2``…) to each ``tail`` role."""
    found = set()
    for rule, match in statements:
        heads: list[int] = []
        tails: list[int] = []
        for role, (start, _) in match.roles.items():
            (heads if role.startswith("head") else tails).append(encoded.mention_at(start))
        sentence = encoded.sentence.item(match.start)
        found.update([(sentence, head, tail, rule.name) for head in heads for tail in tails])
    entity, document = analysis.mention_entities.item, analysis.document
    return [
        Relation(name, head, tail, sentence)
        for sentence, head, tail, name in sorted(found)
        if entity(head) != entity(tail) and not is_adjective(document.mentions[tail], document)
    ]


def is_adjective(mention: Mention, document: TaggedDocument) -> bool:
    """Whether a place is named by its adjective, as in "a Swedish UN envoy", which places nobody there."""
    if mention.type != "place" or not mention.entity:
        return False
    words = document.words(mention)
    endings = WORD_LISTS.get(document.language or "", {}).get("nationality_endings", "")
    return words.endswith(tuple(endings.split())) and words not in mention.entity


class _Found(NamedTuple):
    """One match. Its roles are offsets in the document's text."""

    sentence: int
    place: tuple[int, int]
    rule: Rule
    roles: dict[str, tuple[int, int]]


def find_events(analysis: Analysis, matcher: Matcher, statements: list[Statement]) -> list[Event]:
    encoded, matches = matcher.encoded, []
    for rule, match in statements:
        roles = {
            role: analysis.tokens.span(encoded.first.item(start), encoded.first.item(end))
            for role, (start, end) in _roles(rule, match, matcher).items()
        }
        matches.append(_Found(encoded.sentence.item(match.start), (match.start, match.end), rule, roles))
    matches.sort(key=lambda found: found.sentence)
    events = sorted(_joined(matches, analysis.document.text), key=lambda found: found.place)
    return [
        Event(found.rule.name, found.sentence, [Role(role, *span) for role, span in found.roles.items()])
        for found in events
    ]


def _roles(rule: Rule, match: Match, matcher: Matcher) -> dict[str, tuple[int, int]]:
    """The roles of a match, and any more that the first match of each detail pattern gives."""
    clauses, stretches = matcher.rules.clauses, list(_clause(match, matcher))
    groups = (*rule.details, clauses.event_time, clauses.event_place)
    roles, seen = dict(match.roles), set()
    for detail in matcher.find([(group, *stretch) for group in groups for stretch in stretches]):
        if detail.pattern not in seen:
            seen.add(detail.pattern)
            roles |= {role: span for role, span in detail.roles.items() if role not in roles}
    return roles


def _clause(match: Match, matcher: Matcher) -> Iterator[tuple[int, int]]:
    """Where details may stand, the likeliest first: after the match, in it but not in an aside, and before it."""
    clauses, (start, end) = matcher.rules.clauses, matcher.encoded.sentence_around(match.start)
    closings = matcher.find([(clauses.clause_end, match.end, end)])
    yield match.end, closings[0].start if closings else end
    asides = matcher.find([(clauses.aside, match.start, match.end)])
    yield asides[0].end if asides else match.start, match.end
    if matcher.find([(clauses.opening, start, match.start)]):
        yield start, match.start


def _joined(matches: list[_Found], text: str) -> list[_Found]:
    """Merge the matches that are one event: two patterns may match a statement, or a later sentence add to it."""
    events: list[_Found] = []
    latest: dict[Rule, list[_Found]] = {}
    for found in matches:
        near = [event for event in latest.get(found.rule, ()) if found.sentence - event.sentence <= found.rule.reach]
        if same := next((event for event in near if _is_same(event, found, text)), None):
            for role, span in found.roles.items():
                if role not in same.roles or (role == "time" and _is_finer(span, same.roles[role], text)):
                    same.roles[role] = span
        else:
            events.append(found)
            latest[found.rule] = [*near, found]
    return events


def _is_same(one: _Found, other: _Found, text: str) -> bool:
    if one.place[0] < other.place[1] and other.place[0] < one.place[1]:
        return True
    shared = (one.roles.keys() & other.roles.keys()).difference(_CIRCUMSTANCES)
    agree = all(text[slice(*one.roles[role])] == text[slice(*other.roles[role])] for role in shared)
    return agree and bool(shared or one.rule.reach)


def _is_finer(time: tuple[int, int], other: tuple[int, int], text: str) -> bool:
    return bool(_CLOCK.search(text, *time)) and not _CLOCK.search(text, *other)
