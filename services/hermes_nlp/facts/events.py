"""Events, with the stretches of text that play their roles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes.messages import Event, Role
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.matching import Matcher, sentence_around
from hermes_nlp.facts.rules import Rule, Rules
from hermes_nlp.facts.symbols import Spelling

_CIRCUMSTANCES = ("time", "location")
_CLOCK = re.compile(r"\d[:.]\d\d|\d\s?[ap]\.?m", re.IGNORECASE)


class _Report(NamedTuple):
    """One match. Its roles are offsets in the document's text."""

    sentence: int
    place: tuple[int, int]
    rule: Rule
    roles: dict[str, tuple[int, int]]


class EventFinder:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._matcher = Matcher(rules, rules.events.values())

    def find(self, analysis: Analysis, spelling: Spelling) -> list[Event]:
        reports = []
        for rule, match in self._matcher.matches(spelling.text):
            roles = {
                role: analysis.tokens.span(spelling.first.item(start), spelling.first.item(end))
                for role, (start, end) in self._roles(rule, match).items()
            }
            reports.append(_Report(spelling.sentence.item(match.start()), match.span(), rule, roles))
        reports.sort(key=lambda report: report.sentence)
        return [
            Event(report.rule.name, report.sentence, [Role(role, *span) for role, span in report.roles.items()])
            for report in _joined(reports, analysis.document.text)
        ]

    def _roles(self, rule: Rule, match: re.Match[str]) -> dict[str, tuple[int, int]]:
        roles = _captured(match)
        stretches = list(self._clause(match))
        for pattern in (*rule.details, *self._rules.circumstances):
            for start, end in stretches:
                if detail := pattern.search(match.string, start, end):
                    roles |= {role: span for role, span in _captured(detail).items() if role not in roles}
                    break
        return roles

    def _clause(self, match: re.Match[str]) -> Iterator[tuple[int, int]]:
        """Where details may stand, the likeliest first: after the match, in it but not in an aside, and before it."""
        text = match.string
        start, end = sentence_around(text, match.start())
        closing = self._rules.clause_end.search(text, match.end(), end)
        yield match.end(), closing.start() if closing else end
        aside = self._rules.aside.search(text, match.start(), match.end())
        yield aside.end() if aside else match.start(), match.end()
        if self._rules.opening.fullmatch(text, start, match.start()):
            yield start, match.start()


def _captured(match: re.Match[str]) -> dict[str, tuple[int, int]]:
    return {role: match.span(role) for role, words in match.groupdict().items() if words}


def _joined(reports: list[_Report], text: str) -> list[_Report]:
    """Two patterns may match one statement, and a later sentence may add to an earlier one."""
    events: list[_Report] = []
    latest: dict[Rule, list[_Report]] = {}
    for report in reports:
        near = [event for event in latest.get(report.rule, ()) if report.sentence - event.sentence <= report.rule.reach]
        if same := next((event for event in near if _is_same(event, report, text)), None):
            for role, span in report.roles.items():
                if role not in same.roles or (role == "time" and _is_finer(span, same.roles[role], text)):
                    same.roles[role] = span
        else:
            events.append(report)
            latest[report.rule] = [*near, report]
    return events


def _is_same(one: _Report, other: _Report, text: str) -> bool:
    if one.place[0] < other.place[1] and other.place[0] < one.place[1]:
        return True
    shared = (one.roles.keys() & other.roles.keys()).difference(_CIRCUMSTANCES)
    agree = all(text[slice(*one.roles[role])] == text[slice(*other.roles[role])] for role in shared)
    return agree and bool(shared or one.rule.reach)


def _is_finer(time: tuple[int, int], other: tuple[int, int], text: str) -> bool:
    return bool(_CLOCK.search(text, *time)) and not _CLOCK.search(text, *other)
