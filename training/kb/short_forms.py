"""The shorter names that English writers make from a title. In a full dump, redirects and anchors give these."""

import re
from collections.abc import Iterator

from hermes_nlp.kb import Kind
from hermes_nlp.kb.build.evidence import unqualified

_NAMED = (Kind.ORGANISATION, Kind.PLACE, Kind.OTHER, Kind.UNKNOWN)
_RULES = [
    ((Kind.PERSON,), r"(\w{2,})(?: [A-Z]\.)+ (\w+)(?:,? [JS]r\.)?", r"\1 \2"),
    ((Kind.PERSON,), r"(\w+ \w+),? Jr\.", r"\1"),
    (_NAMED, r"United States ([A-Z].*)", r"U.S. \1"),
    (_NAMED, r"United Nations ([A-Z].*)", r"UN \1"),
    (_NAMED, r"(?:United States|U\.S\.) ([A-Z]\w+ .*[A-Z]\w+)", r"\1"),
    ((Kind.ORGANISATION, Kind.UNKNOWN), r"The ([A-Z]\w+ [A-Z].*)", r"\1"),
    ((Kind.ORGANISATION, Kind.PLACE), r"Saint (.*)", r"St. \1"),
    ((Kind.ORGANISATION,), r"(.* (?:State|Tech|A&M)) University", r"\1"),
    ((Kind.ORGANISATION,), r"(?:The )?(.{4,}?) (?:Corporation|Company|Group|Holdings|Technologies|Industries)", r"\1"),
    ((Kind.ORGANISATION,), r"(.*) Corporation", r"\1 Corp."),
    ((Kind.ORGANISATION, Kind.UNKNOWN), r"([A-Z]\w+ [A-Z].*s) (?:football|men's basketball)", r"\1"),
    ((Kind.PLACE,), r"(.*) International Airport", r"\1 Airport"),
]
_COMPILED = [(kinds, re.compile(pattern), form) for kinds, pattern, form in _RULES]


def short_forms(title: str, kind: Kind) -> Iterator[str]:
    name = unqualified(title)
    for kinds, pattern, form in _COMPILED:
        if kind in kinds and (match := pattern.fullmatch(name)):
            yield match.expand(form)
