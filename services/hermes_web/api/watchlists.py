from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated

from fastapi import Depends, Request
from fastapi import Query as Parameter
from msgspec import Struct

from hermes.process.serving import MOST_FORM_BYTES, Routes, read_body
from hermes.query.keys import seconds
from hermes.query.syntax import quote
from hermes.search import Search
from hermes.search.parties import Resolution
from hermes.search.timeline import DAY
from hermes.search.watchlists import Watchlists
from hermes_ops.watchlists import WatchlistOps
from hermes_web.access.callers import Reader
from hermes_web.api.documents import FILE_BODY

routes = Routes("watchlists", "/api", most_bytes=MOST_FORM_BYTES)


class Watchlist(Struct):
    name: str
    entities: list[str]


class Changed(Watchlist):
    report: list[Resolution]
    """What each name that was added was taken for."""


class Members(Struct):
    entities: list[str]


class Standing(Struct):
    """One entity's coverage in the period. Add ``sentiment:`` to ``query`` for the documents of a tone."""

    name: str
    count: int
    negative: int
    positive: int
    daily: list[int]
    query: str
    risks: int
    """Its documents that give it a risk, which ``risk:any`` finds."""
    period: str | None
    """The days that were counted, as ``written:`` takes them."""


@routes.get("/watchlists")
def list_watchlists(context: Reader) -> list[Watchlist]:
    """Watchlists are shared by all users."""
    return [Watchlist(*pair) for pair in WatchlistOps(context).all().items()]


@routes.put("/watchlists/{name}")
def save_watchlist(context: Reader, name: str, body: Members) -> Changed:
    listed = WatchlistOps(context).replace(name, body.entities)
    return Changed(name.lower(), list(listed), listed.report)


async def _upload(context: Reader, request: Request) -> bytes:
    return await read_body(request, MOST_FORM_BYTES)


@routes.post("/watchlists/{name}/import", openapi_extra=FILE_BODY)
def import_watchlist(context: Reader, name: str, data: Annotated[bytes, Depends(_upload)]) -> Changed:
    """Add the clients in a CSV file or a workbook, by name, ticker or Wikidata id."""
    listed = WatchlistOps(context).add(name, table=data)
    return Changed(name.lower(), list(listed), listed.report)


@routes.get("/watchlists/{name}/check")
def check_watchlist(context: Reader, name: str) -> list[Resolution]:
    """What each name on a list is taken for: matched, ambiguous, or not seen yet."""
    return WatchlistOps(context).check(name)


@routes.delete("/watchlists/{name}")
def remove_watchlist(context: Reader, name: str) -> None:
    WatchlistOps(context).remove(name)


@routes.get("/watchlists/{name}")
def compare_watchlist(
    context: Reader,
    name: str,
    days: Annotated[int, Parameter(ge=1, le=366)] = 30,
    offset: Annotated[int, Parameter(ge=0)] = 0,
    limit: Annotated[int, Parameter(ge=1, le=100)] = 50,
) -> list[Standing]:
    """A list's entities side by side, over the days up to the newest document."""
    entities = Watchlists(context.backend).get(name)[offset : offset + limit]
    if not (newest := context.search.last_written()):
        return [Standing(entity, 0, 0, 0, [0] * days, f"entity:{quote(entity)}", 0, None) for entity in entities]
    last = newest.astimezone(UTC).date()
    search = context.search
    return [_standing(search, entity, last - timedelta(days=days - 1), last) for entity in entities]


def _standing(search: Search, entity: str, first: date, last: date) -> Standing:
    text, index = f"entity:{quote(entity)} written:{first}..{last}", search.backend.index
    buckets = index.histogram(search.parse(text), DAY)
    start = seconds(datetime.combine(first, time()))
    daily = [
        buckets[at].documents if at in buckets else 0 for at in range(start, start + (last - first).days * DAY + 1, DAY)
    ]
    negative, positive = (index.count(search.parse(f"{text} sentiment:{tone}")) for tone in ("negative", "positive"))
    risks = index.count(search.parse(f"{text} risk:any"))
    return Standing(entity, sum(daily), negative, positive, daily, text, risks, f"{first}..{last}")
