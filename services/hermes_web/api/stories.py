from datetime import datetime
from typing import Annotated

from fastapi import HTTPException
from fastapi import Query as Parameter
from msgspec import Struct
from msgspec.structs import replace

from hermes.coverage import Story, Trend
from hermes.index.keys import TONES
from hermes.messages import Entity, TaggedDocument
from hermes.query.filters import naming
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import Keys, Query, all_of
from hermes.serving import Routes
from hermes.snippets import wanted_entities
from hermes_web.access.visit import Reader, Visit
from hermes_web.cards import Card, Count, card
from hermes_web.ranking import Candidate, Rank, latest, ranked_stories
from hermes_web.timeline import Timeline, timeline

routes = Routes("stories", "/api")

_DOCUMENTS_FOR_A_HEADLINE = 5
_DOCUMENTS_FOR_A_STORY = 500
_MOST_SOURCES = 30


class RankedStory(Struct):
    id: str
    headline: str
    lead: Card
    """The document that gives the headline."""
    updated: datetime
    documents: int
    negative: int
    positive: int
    sources: int
    """In the last seven days."""
    activity: list[int]
    """Its documents in each six hours of those days, where it was among that period's larger stories."""
    followed: list[Entity]
    """Those of the user's entities that its newest documents name."""
    rank: Rank
    query: str


class Home(Struct):
    as_of: datetime | None
    """When the newest document was written. The ranking counts back from then."""
    stories: list[RankedStory]


class SourceTone(Struct):
    source: str
    count: int
    negative: int
    neutral: int
    positive: int
    query: str


class StoryPage(Struct):
    story: Story
    total: int
    query: str
    volume: Timeline
    entities: list[Count]
    sources: list[SourceTone]


@routes.get("/stories")
def rank_stories(visit: Reader, limit: Annotated[int, Parameter(ge=1, le=100)] = 20) -> Home:
    """The stories of the last seven days, ranked for this user."""
    if not (newest := latest(visit.search)):
        return Home(None, [])
    follows = visit.user.follows
    candidates = ranked_stories(visit.search, follows, newest.written, limit)
    interest = naming(follows)
    return Home(newest.written, [story for each in candidates if (story := _ranked(visit, each, interest))])


@routes.get("/stories/{story_id}")
def read_story(visit: Reader, story_id: str) -> StoryPage:
    """A story's summary and timeline, from its newest 500 documents, and how its sources differ in tone."""
    text, query, index = f"story:{quote(story_id)}", _query(visit, story_id), visit.backend.index
    if not (documents := _newest(visit, query, _DOCUMENTS_FOR_A_STORY)):
        raise HTTPException(404, "There is no such story.")
    counted = index.facets(query, {"entity": 12, "source": _MOST_SOURCES})
    toned = [index.facets(all_of(query, Keys("tone", (tone,))), {"source": 1000})["source"] for tone in TONES]
    negative, neutral, positive = toned
    return StoryPage(
        story=replace(visit.site.abilities.story(documents), headline=_headline(visit, documents)),
        total=index.count(query),
        query=text,
        volume=timeline(visit.search, text),
        entities=[Count(name, n, narrowed(text, f"entity:{quote(name)}")) for name, n in counted["entity"].items()],
        sources=[
            SourceTone(
                source,
                count,
                negative.get(source, 0),
                neutral.get(source, 0),
                positive.get(source, 0),
                narrowed(text, f"source:{quote(source)}"),
            )
            for source, count in counted["source"].items()
        ],
    )


@routes.get("/trends")
def list_trends(visit: Reader, limit: Annotated[int, Parameter(ge=1, le=100)] = 12) -> list[Trend]:
    """Entities whose share of coverage bursts above their own baseline, or toward which the tone has swung."""
    return visit.site.abilities.trends(visit.user.scope, limit)


def _query(visit: Visit, story_id: str) -> Query:
    return all_of(Keys("story", (story_id,)), visit.user.scope)


def _newest(visit: Visit, query: Query, limit: int) -> list[TaggedDocument]:
    return [document for document, _ in visit.search.results(query, "newest", limit, fold_copies=False)]


def _headline(visit: Visit, newest_first: list[TaggedDocument]) -> str:
    """Where the story now stands. It is the same on the home page and on the story's own."""
    return visit.site.abilities.story(newest_first[:_DOCUMENTS_FOR_A_HEADLINE]).headline


def _ranked(visit: Visit, candidate: Candidate, interest: Query) -> RankedStory | None:
    query = _query(visit, candidate.story)
    if not (documents := _newest(visit, query, _DOCUMENTS_FOR_A_HEADLINE)):
        return None
    named = {entity.name: entity for each in documents for entity in wanted_entities(each, interest)}
    headline = _headline(visit, documents)
    tones = visit.backend.index.facets(query, {"tone": len(TONES)})["tone"]
    return RankedStory(
        id=candidate.story,
        headline=headline,
        lead=card(next((each for each in documents if each.title == headline), documents[0])),
        updated=documents[0].written,
        documents=visit.backend.index.count(query),
        negative=tones.get("negative", 0),
        positive=tones.get("positive", 0),
        sources=candidate.sources,
        activity=candidate.activity,
        followed=list(named.values()),
        rank=candidate.rank,
        query=f"story:{quote(candidate.story)}",
    )
