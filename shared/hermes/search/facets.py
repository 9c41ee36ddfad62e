"""Counting the matches of a search by their entities, topics, tones, risks and other values."""

from collections.abc import Sequence
from typing import get_args

from msgspec import Struct

from hermes.errors import UsageError
from hermes.messages import RiskStage, RiskType
from hermes.query import syntax
from hermes.query.filters import OF_PARTIES, ON_RISK, asks
from hermes.query.keys import TONES
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import Facet
from hermes.search import Search
from hermes.search.timeline import Timeline

FILTERS: dict[Facet, str] = {
    "entity": "entity",
    "topic": "topic",
    "source": "source",
    "event": "event",
    "kind": "kind",
    "language": "lang",
    "collection": "collection",
}
"""The filter that finds each facet's values."""


class Count(Struct):
    """A number of documents, with the query that finds them."""

    value: str
    count: int
    query: str


def value_facets(search: Search, query: str, names: Sequence[Facet], size: int) -> dict[str, list[Count]]:
    """The commonest values of each facet. Ask for ``entity`` alone, to have each party once."""
    if list(names) == ["entity"]:
        counted = {names[0]: search.parties.commonest(search.parse(query), size)}
    else:
        counted = search.backend.index.facets(search.parse(query), dict.fromkeys(names, size))
    # Another entity: would tie a filter on tone, risk or event to that entity, and so change the count.
    filters = FILTERS | ({"entity": "with"} if asks(syntax.read(query), OF_PARTIES) else {})
    starts = {facet: narrowed(query, f"{name}:") for facet, name in filters.items()}
    return {
        facet: [Count(value, count, starts[facet] + quote(value)) for value, count in values.items()]
        for facet, values in counted.items()
    }


def tone_facet(query: str, line: Timeline) -> list[Count]:
    totals = {tone: sum(getattr(point, tone) for point in line.points) for tone in TONES}
    return [Count(tone, count, narrowed(query, f"sentiment:{tone}")) for tone, count in totals.items() if count]


def risk_facets(search: Search, query: str, *, with_stages: bool = False) -> dict[str, list[Count]]:
    """The counts by type, and by stage too if that or a risk is asked for. Beside a party, they are of its risks."""
    is_on_risk = asks(syntax.read(query), ON_RISK)
    # Each of these changes what a further filter means, so only the narrowed query itself can give its count.
    is_tied = is_on_risk or search.interpreter.has_subject(query)
    return {
        "risk": _counts(search, query, "risk", get_args(RiskType), is_tied),
        "stage": _counts(search, query, "stage", get_args(RiskStage), is_tied) if is_on_risk or with_stages else [],
    }


def _counts(search: Search, query: str, field: str, values: Sequence[str], is_tied: bool) -> list[Count]:
    index, filters = search.backend.index, [f"{field}:{quote(value)}" for value in values]
    of_anyone = index.counts(search.parse(query), list(map(search.interpreter.parse, filters)))
    counts = [
        Count(value, count, narrowed(query, added))
        for value, added, count in zip(values, filters, of_anyone, strict=True)
        if count
    ]
    try:
        for each in counts if is_tied else ():
            each.count = index.count(search.parse(each.query))
    except UsageError:
        return []  # With one more filter the query would pass a limit, so there is no list to open.
    return sorted((each for each in counts if each.count), key=lambda each: -each.count)
