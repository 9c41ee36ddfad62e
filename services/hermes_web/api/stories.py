from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import Annotated

from fastapi import HTTPException
from fastapi import Query as Parameter
from msgspec import Struct
from msgspec.structs import replace

from hermes.messages import Entity, TaggedDocument
from hermes.messages.coverage import Story, Trend
from hermes.process.serving import Routes
from hermes.query.filters import naming
from hermes.query.keys import TONES
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import EVERYTHING, Keys, Query, all_of
from hermes.search.facets import Count
from hermes.search.snippets import wanted_entities
from hermes.search.timeline import Timeline, timeline
from hermes_ops.context import Context
from hermes_stories.telling import tell_story
from hermes_web.access.callers import Reader, ThisSite
from hermes_web.api.entities import Excerpt, quotation
from hermes_web.cards import Card, card
from hermes_web.ranking import Candidate, Rank, ranked_stories

routes = Routes("stories", "/api")

_DOCUMENTS_FOR_A_HEADLINE = 5  # Few, as the home page needs a headline for each story.
_DOCUMENTS_FOR_A_STORY = 500  # Bounds the time to read them from the store.
_MOST_SOURCES = 30  # A table that can be taken in at once.
_MOST_ENTITIES = 10  # One row of names.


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
    score: float | None
    """The mean of its documents' tones, from -1 to 1. Null if none was judged."""
    latest: Excerpt | None
    """Its newest headline."""
    query: str


class StoryPage(Struct):
    story: Story
    total: int
    query: str
    volume: Timeline
    entities: list[Count]
    sources: list[SourceTone]


@routes.get("/stories")
def rank_stories(context: Reader, limit: Annotated[int, Parameter(ge=1, le=100)] = 20) -> Home:
    """The stories of the last seven days, ranked for this user."""
    if not (now := context.search.last_written()):
        return Home(None, [])
    follows = context.user.follows
    candidates = ranked_stories(context.search, follows, now, limit)
    interest = naming(context.search.parties.sought(*follows)) if follows else EVERYTHING
    return Home(now, [story for each in candidates if (story := _ranked(context, each, interest))])


@routes.get("/stories/{story_id}")
def read_story(context: Reader, story_id: str) -> StoryPage:
    """A story's summary and timeline, from its newest 500 documents, and how its sources differ in tone."""
    text, query, index = f"story:{quote(story_id)}", _query(context, story_id), context.backend.index
    if not (documents := _newest(context, query, _DOCUMENTS_FOR_A_STORY)):
        raise HTTPException(404, "There is no such story.")
    return StoryPage(
        story=replace(tell_story(documents), headline=_headline(documents)),
        total=index.count(query),
        query=text,
        volume=timeline(context.search, text),
        entities=_protagonists(context, text, documents),
        sources=_source_tones(context, text, documents),
    )


@routes.get("/trends")
def list_trends(context: Reader, site: ThisSite, limit: Annotated[int, Parameter(ge=1, le=100)] = 12) -> list[Trend]:
    """Entities whose share of coverage bursts above their own baseline, or toward which the tone has swung."""
    return site.trends.get(context, limit)


def _query(context: Context, story_id: str) -> Query:
    return all_of(Keys("story", (story_id,)), context.user.scope)


def _newest(context: Context, query: Query, limit: int) -> list[TaggedDocument]:
    return [document for document, _ in context.search.results(query, "newest", limit, fold_copies=False)]


def _protagonists(context: Context, text: str, documents: list[TaggedDocument]) -> list[Count]:
    """Chosen by salience: in a small story, counts cannot tell them from names in passing."""
    salience: defaultdict[str, float] = defaultdict(float)
    for document in documents:
        for entity in document.entities:
            salience[entity.name] += entity.salience
    search = context.search
    names = search.parties.distinct(sorted(salience, key=lambda name: -salience[name])[: 2 * _MOST_ENTITIES])
    counts = search.parties.counted(search.parse(text), names[:_MOST_ENTITIES])
    return [Count(name, count, narrowed(text, f"entity:{quote(name)}")) for name, count in counts.items()]


def _source_tones(context: Context, text: str, newest_first: list[TaggedDocument]) -> list[SourceTone]:
    query, index = context.search.parse(text), context.backend.index
    toned = {tone: index.facets(all_of(query, Keys("tone", (tone,))), {"source": 1000})["source"] for tone in TONES}

    def row(source: str, count: int) -> SourceTone:
        own = [document for document in newest_first if document.source == source]
        scores = [document.sentiment.score for document in own if document.sentiment]
        return SourceTone(
            source=source,
            count=count,
            negative=toned["negative"].get(source, 0),
            neutral=toned["neutral"].get(source, 0),
            positive=toned["positive"].get(source, 0),
            score=round(fmean(scores), 3) if scores else None,
            latest=next((quotation(document, None) for document in own if document.title), None),
            query=narrowed(text, f"source:{quote(source)}"),
        )

    return [row(*counted) for counted in index.facets(query, {"source": _MOST_SOURCES})["source"].items()]


def _headline(newest_first: list[TaggedDocument]) -> str:
    """Where the story now stands. It is the same on the home page and on the story's own."""
    return tell_story(newest_first[:_DOCUMENTS_FOR_A_HEADLINE]).headline


def _ranked(context: Context, candidate: Candidate, interest: Query) -> RankedStory | None:
    query = _query(context, candidate.story)
    if not (documents := _newest(context, query, _DOCUMENTS_FOR_A_HEADLINE)):
        return None
    named = {entity.name: entity for each in documents for entity in wanted_entities(each, interest)}
    headline = _headline(documents)
    tones = context.backend.index.facets(query, {"tone": len(TONES)})["tone"]
    return RankedStory(
        id=candidate.story,
        headline=headline,
        lead=card(next((each for each in documents if each.title == headline), documents[0])),
        updated=documents[0].written,
        documents=context.backend.index.count(query),
        negative=tones.get("negative", 0),
        positive=tones.get("positive", 0),
        sources=candidate.sources,
        activity=candidate.activity,
        followed=list(named.values()),
        rank=candidate.rank,
        query=f"story:{quote(candidate.story)}",
    )
