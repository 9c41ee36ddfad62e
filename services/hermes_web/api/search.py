from typing import Annotated

from fastapi import Query as Parameter
from fastapi import Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from hermes.exporting import MEDIA_TYPES, Format, export
from hermes.index import Sort
from hermes.index.entries import group_of
from hermes.index.keys import TONES
from hermes.query import syntax
from hermes.query.filters import asks_tone
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import Facet, Keys, Not, all_of
from hermes.serving import Routes
from hermes_web.access.visit import Reader
from hermes_web.cards import Card, Count, cards
from hermes_web.paging import MOST_RESULTS
from hermes_web.timeline import Timeline, timeline

routes = Routes("search", "/api")

_FILTERS: dict[Facet, str] = {
    "entity": "entity",
    "topic": "topic",
    "source": "source",
    "event": "event",
    "kind": "kind",
    "language": "lang",
    "collection": "collection",
}
_FACET_SIZE = 12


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
    facets: dict[str, list[Count]] | None = None
    timeline: Timeline | None = None


@routes.get("/search")
def search(
    visit: Reader,
    q: str = "",
    sort: Sort = "relevance",
    limit: Annotated[int, Parameter(ge=1, le=1000)] = 20,
    cursor: str | None = None,
    fold: bool = True,
    facets: bool = False,
) -> SearchPage:
    """A page of matches. With `facets`, also their commonest values and their timeline."""
    query, cursors = visit.search.parse(q), visit.site.cursors
    shown = cursors.shown(cursor) if cursor else ()
    unseen = all_of(query, Not(Keys("group" if fold else "id", shown))) if shown else query
    results = list(visit.search.results(unseen, sort, limit + 1, fold_copies=fold))
    shown += tuple(group_of(document) if fold else document.id for document, _ in results[:limit])
    total = visit.backend.index.count(query)
    page = SearchPage(
        total=total,
        results=cards(results[:limit], query),
        next=cursors.after(shown) if len(results) > limit and len(shown) < MOST_RESULTS else None,
        unjudged=visit.search.unjudged(q),
        suggestions={} if total else visit.search.suggestions(q),
    )
    if facets:
        page.timeline = timeline(visit.search, q)
        page.facets = {"sentiment": _tones(q, page.timeline)} | _facets(visit, q)
    return page


@routes.get("/export")
def export_matches(visit: Reader, q: str = "", format: Format = "jsonl") -> Response:
    """Stream every match, copies included, as JSON Lines, CSV or Parquet."""
    pieces = export(visit.search.documents(visit.search.parse(q)), format)
    visit.audit("export", q)
    headers = {"Content-Disposition": f'attachment; filename="hermes.{format}"'}
    return StreamingResponse(pieces, headers=headers, media_type=MEDIA_TYPES[format])


def _facets(visit: Reader, q: str) -> dict[str, list[Count]]:
    counted = visit.backend.index.facets(visit.search.parse(q), dict.fromkeys(_FILTERS, _FACET_SIZE))
    # Another entity: would turn a filter on tone toward that entity, and so change the count.
    filters = _FILTERS | ({"entity": "with"} if asks_tone(syntax.read(q)) else {})
    starts = {facet: narrowed(q, f"{name}:") for facet, name in filters.items()}
    return {
        facet: [Count(value, count, starts[facet] + quote(value)) for value, count in values.items()]
        for facet, values in counted.items()
    }


def _tones(q: str, line: Timeline) -> list[Count]:
    totals = {tone: sum(getattr(point, tone) for point in line.points) for tone in TONES}
    return [Count(tone, count, narrowed(q, f"sentiment:{tone}")) for tone, count in totals.items() if count]
