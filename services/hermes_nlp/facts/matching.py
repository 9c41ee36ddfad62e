"""Run rules over a spelt document, and keep what it states as fact."""

import re
from collections.abc import Collection, Iterable, Iterator

from hermes_nlp.facts.rules import Rule, Rules


class Matcher:
    def __init__(self, rules: Rules, types: Collection[Rule]) -> None:
        self._rules = rules
        self._everywhere = [rule for rule in types if not rule.triggers]
        self._triggers: dict[str, list[tuple[str, Rule]]] = {}
        for rule in types:
            for trigger in rule.triggers:
                self._triggers.setdefault(trigger[0], []).append((trigger, rule))
        # Looking ahead, so that triggers may overlap, and "will" costs nothing unless the rest of a phrase follows.
        starts = (
            f"{first}(?={'|'.join(trigger[1:] for trigger, _ in each)})" for first, each in self._triggers.items()
        )
        self._trigger_start = re.compile("|".join(starts) or "(?!)")

    def matches(self, text: str) -> Iterator[tuple[Rule, re.Match[str]]]:
        for rule, start, end in self._stretches(text):
            for pattern, is_claim in rule.patterns:
                if first := pattern.search(text, start, end):  # Few match, and this is quicker than an iterator.
                    for match in pattern.finditer(text, first.start(), end):
                        if not (is_claim and self._is_doubted(match)):
                            yield rule, match

    def _stretches(self, text: str) -> Iterable[tuple[Rule, int, int]]:
        """Where each rule is worth trying."""
        stretches = {(rule, 0, len(text)): None for rule in self._everywhere}
        for found in self._trigger_start.finditer(text):
            for trigger, rule in self._triggers[found[0]]:
                if text.startswith(trigger, found.start()):
                    stretches[rule, *sentence_around(text, found.start())] = None
        return stretches

    def _is_doubted(self, match: re.Match[str]) -> bool:
        start, end = sentence_around(match.string, match.start())
        before = self._rules.doubt.search(match.string, start, match.start())
        return bool(before or self._rules.later_doubt.search(match.string, match.end(), end))


def sentence_around(text: str, place: int) -> tuple[int, int]:
    return text.rfind("\n", 0, place) + 1, text.find("\n", place)
