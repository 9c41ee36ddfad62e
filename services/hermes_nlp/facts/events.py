"""Events, with the stretches of text that play their roles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes.messages import Event, Role
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.matching import Match, Matcher, Statement
from hermes_nlp.facts.rules import Rule

_CIRCUMSTANCES = ("time", "location")
_CLOCK = re.compile(r"\d[:.]\d\d|\d\s?[ap]\.?m", re.IGNORECASE)


class _Report(NamedTuple):
    """One match. Its roles are offsets in the document's text."""

    sentence: int
    place: tuple[int, int]
    rule: Rule
    roles: dict[str, tuple[int, int]]


def find_events(analysis: Analysis, matcher: Matcher, statements: list[Statement]) -> list[Event]:
    spelling, reports = matcher.spelling, []
    for rule, match in statements:
        roles = {
            role: analysis.tokens.span(spelling.first.item(start), spelling.first.item(end))
            for role, (start, end) in _roles(rule, match, matcher).items()
        }
        reports.append(_Report(spelling.sentence.item(match.start), (match.start, match.end), rule, roles))
    reports.sort(key=lambda report: report.sentence)
    events = sorted(_joined(reports, analysis.document.text), key=lambda report: report.place)
    return [
        Event(report.rule.name, report.sentence, [Role(role, *span) for role, span in report.roles.items()])
        for report in events
    ]


def _roles(rule: Rule, match: Match, matcher: Matcher) -> dict[str, tuple[int, int]]:
    """The match's own, and those of the first match of each detail."""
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
    clauses, (start, end) = matcher.rules.clauses, matcher.spelling.sentence_around(match.start)
    closings = matcher.find([(clauses.clause_end, match.end, end)])
    yield match.end, closings[0].start if closings else end
    asides = matcher.find([(clauses.aside, match.start, match.end)])
    yield asides[0].end if asides else match.start, match.end
    if matcher.find([(clauses.opening, start, match.start)]):
        yield start, match.start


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
