from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from typing import Annotated

from fastapi import Query as Parameter
from fastapi import Response
from fastapi.responses import StreamingResponse
from msgspec import Struct
from msgspec.structs import replace

from hermes.ports.index import Sort
from hermes.ports.index.entries import group_of
from hermes.process.serving import Routes
from hermes.query.syntax import narrowed
from hermes.query.tree import Keys
from hermes.search.facets import FILTERS, Count, risk_facets, tone_facet, value_facets
from hermes.search.timeline import Timeline, timeline
from hermes_answers.results import QuotedPassage
from hermes_ops.documents import DocumentOps
from hermes_ops.exporting import MEDIA_TYPES, Format, export
from hermes_web.access.callers import Reader, ThisSite
from hermes_web.cards import Card, cards
from hermes_web.paging import MOST_RESULTS, Cursors

routes = Routes("search", "/api")

_FACET_SIZE = 12
MOST_FOR_ENTITIES = 30_000
"""A document has dozens of entities, so counting them costs more than all the other facets together."""


class SearchPage(Struct):
    total: int
    """Matches, copies included."""
    results: list[Card]
    next: str | None
    """The ``cursor`` of the next page."""
    unjudged: int
    """How many more matched all but a filter on tone, in a language whose tone is not judged."""
    suggestions: dict[str, list[str]]
    """When nothing matches: for each entity that no document names, those that it may have meant."""
    warning: str | None
    """Why the answer may be incomplete, as when the index was removed."""
    notes: list[str]
    """What each name was taken for, unless that is just what was typed; and the watchlists that match nobody."""
    passages: list[QuotedPassage]
    """When several plain words match nothing: the passages that have most of them."""
    facets: dict[str, list[Count]] | None = None
    timeline: Timeline | None = None
    entities_since: datetime | None = None
    """With very many matches, entities are counted only among those written since then."""


@routes.get("/search")
def search(
    context: Reader,
    site: ThisSite,
    q: str = "",
    sort: Sort = "relevance",
    limit: Annotated[int, Parameter(ge=1, le=1000)] = 20,
    cursor: str | None = None,
    fold: bool = True,
    facets: bool = False,
) -> SearchPage:
    """A page of matches. With `facets`, also their commonest values and their timeline."""
    if not facets:
        return _page(context, site.cursors, q, sort, limit, cursor, fold)
    # The index counts without Python's lock, so another thread can make the page meanwhile.
    with ThreadPoolExecutor(1) as beside:
        listing = beside.submit(_page, context, site.cursors, q, sort, limit, cursor, fold)
        line = timeline(context.search, q)
        others = beside.submit(
            value_facets, context.search, q, [each for each in FILTERS if each != "entity"], _FACET_SIZE
        )
        risks = beside.submit(risk_facets, context.search, q)
        since = _start_of_newest(line)
        newest = narrowed(q, f"written:{since:%Y-%m-%dT%H:%MZ}..") if since else q
        entities = value_facets(context.search, newest, ["entity"], _FACET_SIZE)
    counts = {"sentiment": tone_facet(q, line)} | risks.result() | entities | others.result()
    return replace(listing.result(), facets=counts, timeline=line, entities_since=since)


@routes.get("/export")
def export_matches(context: Reader, q: str = "", format: Format = "jsonl") -> Response:
    """Stream every match, copies included, as JSON Lines, CSV or Parquet."""
    pieces = export(DocumentOps(context).export(q), format)
    headers = {"Content-Disposition": f'attachment; filename="hermes.{format}"'}
    return StreamingResponse(pieces, headers=headers, media_type=MEDIA_TYPES[format])


def _page(
    context: Reader, cursors: Cursors, q: str, sort: Sort, limit: int, cursor: str | None, fold: bool
) -> SearchPage:
    shown = cursors.shown(cursor) if cursor else ()
    skip = Keys("group" if fold else "id", shown) if shown else None
    found = DocumentOps(context).find(q, limit + 1, sort, fold=fold, skip=skip)
    shown += tuple(group_of(document) if fold else document.id for document, _ in found.results[:limit])
    return SearchPage(
        total=found.total,
        results=cards(found.results[:limit], found.query),
        next=cursors.after(shown) if len(found.results) > limit and len(shown) < MOST_RESULTS else None,
        unjudged=found.unjudged,
        suggestions=found.suggestions,
        warning=found.warning,
        notes=found.notes,
        passages=found.passages,
    )


def _start_of_newest(line: Timeline) -> datetime | None:
    """Where the newest periods begin that hold as many matches as are worth counting, or None if all are."""
    counted = 0
    for point, earlier in pairwise(reversed(line.points)):
        counted += point.count
        if counted and counted + earlier.count > MOST_FOR_ENTITIES:
            return point.start
    return None
