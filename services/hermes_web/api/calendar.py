import bisect
import datetime as dt
from typing import Annotated

from fastapi import Query as Parameter
from msgspec import Struct

from hermes.messages import TaggedDocument
from hermes.ports.index.entries import coming_day
from hermes.process.serving import Routes
from hermes.query.syntax import narrowed
from hermes_ops.context import Context
from hermes_web.access.callers import Reader
from hermes_web.api.entities import Excerpt, quotation

routes = Routes("calendar", "/api")

_QUOTATIONS_A_DAY = 3  # As many as a day's panel shows.
_MOST_DISTINCT_DAYS = 5000  # The matches name other days too, which must not crowd out the month's.


class Day(Struct):
    date: dt.date  # From Python 3.14, a bare ``date`` here would name this very field.
    count: int
    query: str
    quotations: list[Excerpt]


@routes.get("/calendar")
def read_calendar(
    context: Reader,
    start: Annotated[dt.date, Parameter(lt=dt.date(9000, 1, 1))],
    days: Annotated[int, Parameter(ge=1, le=62)] = 31,
    q: str = "",
) -> list[Day]:
    """The days that texts named as still to come. For offers by expiry, search `valid:now` sorted by `expiring`."""
    wanted = [(start + dt.timedelta(days=ahead)).isoformat() for ahead in range(days)]
    query = context.search.parse(narrowed(q, f"coming:{wanted[0]}..{wanted[-1]}"))
    counts = context.backend.index.facets(query, {"coming": _MOST_DISTINCT_DAYS})["coming"]
    return [_day(context, q, day, counts[day]) for day in wanted if day in counts]


def _day(context: Context, q: str, day: str, count: int) -> Day:
    text = narrowed(q, f"coming:{day}")
    results = context.search.results(context.search.parse(text), "newest", _QUOTATIONS_A_DAY)
    return Day(dt.date.fromisoformat(day), count, text, [_naming(document, day) for document, _ in results])


def _naming(document: TaggedDocument, day: str) -> Excerpt:
    starts = (time.start for time in document.times if coming_day(document, time) == day)
    sentences = (bisect.bisect(document.sentences, start, key=lambda span: span[0]) - 1 for start in starts)
    return quotation(document, next(sentences, None))
