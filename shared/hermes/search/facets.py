"""Counting the matches of a search by their entities, topics, tones, risks and other values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import get_args

from msgspec import Struct

from hermes.batching import batches
from hermes.errors import UsageError
from hermes.messages import RiskStage, RiskType
from hermes.query import syntax
from hermes.query.filters import OF_PARTIES, ON_RISK, Interpreter, Sought, asks
from hermes.query.keys import TONES
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import Facet, Keys, all_of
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

_LONG_LIST = 2000  # Keys. With fewer, a count takes a few milliseconds.
_KEYS_AT_ONCE = 16  # So few are looked up one by one, where more are first compiled into an automaton.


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
    interpreter = replace(search.interpreter, watchlist=cache(partial(_near_risks, search)))
    counts = partial(_counts, search, interpreter, query, is_tied=is_tied)
    return {
        "risk": counts("risk", get_args(RiskType)),
        "stage": counts("stage", get_args(RiskStage)) if is_on_risk or with_stages else [],
    }


def _near_risks(search: Search, watchlist: str) -> Sought:
    """A long list, less most of the keys that no document with a risk has. They would only slow each count."""

    def kept(keys: tuple[str, ...]) -> tuple[str, ...]:
        parts = [tuple(part) for part in batches(keys, _KEYS_AT_ONCE)]
        counts = search.backend.index.counts(search.parse("risk:any"), [Keys("key", part) for part in parts])
        return tuple(key for part in compress(parts, counts) for key in part)

    listed = search.parties.listed(watchlist)
    return {where: kept(keys) if len(keys) >= _LONG_LIST else keys for where, keys in listed.items()}


def _counts(
    search: Search, interpreter: Interpreter, query: str, field: str, values: Sequence[str], *, is_tied: bool
) -> list[Count]:
    index, filters = search.backend.index, [f"{field}:{quote(value)}" for value in values]
    try:
        search.parse(narrowed(query, filters[0]))
    except UsageError:
        return []  # With one more filter the query would pass a limit, so there is no list to open.
    of_anyone = index.counts(all_of(interpreter.parse(query), search.scope), list(map(interpreter.parse, filters)))
    counts = [
        Count(value, count, narrowed(query, added))
        for value, added, count in zip(values, filters, of_anyone, strict=True)
        if count
    ]
    for each in counts if is_tied else ():
        each.count = index.count(all_of(interpreter.parse(each.query), search.scope))
    return sorted((each for each in counts if each.count), key=lambda each: -each.count)
