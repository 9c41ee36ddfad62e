"""Counting the matches of a search by their risks."""

from collections.abc import Sequence
from typing import get_args

from hermes.errors import UsageError
from hermes.messages import RiskStage, RiskType
from hermes.query import syntax
from hermes.query.filters import ON_RISK, asks
from hermes.query.syntax import narrowed, quote
from hermes.search import Search
from hermes_web.cards import Count


def risk_facets(search: Search, query: str) -> dict[str, list[Count]]:
    """The counts by type, and by stage too if the query asks for a risk. Beside a party, they are of its risks."""
    is_on_risk = asks(syntax.read(query), ON_RISK)
    # Each of these changes what a further filter means, so only the narrowed query itself can give its count.
    is_tied = is_on_risk or search.interpreter.has_subject(query)
    return {
        "risk": _counts(search, query, "risk", get_args(RiskType), is_tied),
        "stage": _counts(search, query, "stage", get_args(RiskStage), is_tied) if is_on_risk else [],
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
