import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from fastapi import Query as Parameter
from msgspec import Struct

from hermes.messages import Entity, EntityType, TaggedDocument, Tone
from hermes.process.serving import Routes
from hermes.query.keys import fold
from hermes.query.syntax import narrowed, quote
from hermes.query.tree import EVERYTHING, AnyOf, Keys, Query, Words, all_of
from hermes.search.facets import Count, risk_facets
from hermes.search.parties import Resolution
from hermes.search.snippets import wanted_entities
from hermes.search.ties import Tie
from hermes.search.timeline import Timeline, timeline
from hermes.search.wanted import Wanted
from hermes_ops.context import Context
from hermes_ops.parties import PartyOps
from hermes_web.access.callers import Admin, Reader

routes = Routes("entities", "/api")

_COMPLETION_POOL = 1000
_MOST_COMPANIONS = 15
_MOST_QUOTATIONS = 5
_DOCUMENTS_FOR_QUOTATIONS = 30
_DOCUMENTS_FOR_FACTS = 200
_MOST_FACTS = 20


class Excerpt(Struct):
    """A sentence, and where it stands."""

    sentence: str
    document: str
    title: str | None
    source: str | None
    written: datetime


class StatedRelation(Struct):
    head: str
    type: str
    tail: str
    quotation: Excerpt


class StatedEvent(Struct):
    type: str
    roles: dict[str, str]
    quotation: Excerpt


class Profile(Struct):
    name: str
    qid: str | None
    type: EntityType | None
    linked: bool
    total: int
    query: str
    resolution: Resolution
    timeline: Timeline
    negative: list[Excerpt]
    positive: list[Excerpt]
    """The sentences behind each tone: the strongest of the recent ones, newest first."""
    risks: list[Count]
    """Its documents by the type of its risk."""
    quotations: list[Excerpt]
    """Its own words: the longest quotation of each of the newest documents that quote it."""
    spoken: Count
    """The documents that quote it."""
    companions: list[Count]
    relations: list[StatedRelation]
    events: list[StatedEvent]


class Joining(Struct):
    party: str
    others: list[str]
    collections: list[str] = []
    """Where it holds. By default, in all of yours."""


@routes.get("/entities")
def complete_entity(
    context: Reader,
    prefix: Annotated[str, Parameter(max_length=100)],
    limit: Annotated[int, Parameter(ge=1, le=50)] = 8,
) -> list[Count]:
    """The parties that the text means, or whose names have a word which starts so, the most covered first."""
    parties, words = context.search.parties, re.findall(r"[^\W_]+", prefix)
    # The documents that have these words are where such entities are to be found.
    query = all_of(context.user.scope, *(Words(word, prefix=True) for word in words if len(word) > 1))
    pool = context.backend.index.facets(query, {"entity": _COMPLETION_POOL})["entity"]
    start = re.compile(rf"(?<!\w){re.escape(fold(prefix))}")
    meant = context.backend.resolver.resolve(prefix).meanings
    names = [each.title for each in meant] + [name for name in pool if start.search(fold(name))][: 2 * limit]
    counts = parties.counted(EVERYTHING, parties.distinct(names)[:limit]) or parties.counted(EVERYTHING, [prefix])
    return [Count(name, count, f"entity:{quote(name)}") for name, count in counts.items()]


@routes.get("/entities/resolve")
def resolve_names(context: Reader, name: Annotated[list[str], Parameter()]) -> list[Resolution]:
    """What each name, ticker or Wikidata id means, how surely, and what else it could."""
    return PartyOps(context).resolve(*name)


@routes.get("/entities/ties")
def list_ties(context: Reader) -> list[Tie]:
    """The merges and attachments that hold in your collections."""
    return PartyOps(context).ties()


@routes.post("/entities/merge")
def merge_entities(context: Admin, body: Joining) -> Resolution:
    """Make others the same party as this one. It holds at once, for stored documents too."""
    return PartyOps(context).merge(body.party, *body.others, collections=body.collections)


@routes.post("/entities/attach")
def attach_entities(context: Admin, body: Joining) -> Resolution:
    """Have whatever looks for a party find others too, such as its subsidiaries or executives."""
    return PartyOps(context).attach(body.party, *body.others, collections=body.collections)


@routes.delete("/entities/ties")
def separate_entities(context: Admin, party: str, other: str) -> None:
    """Undo a merge or an attachment."""
    PartyOps(context).separate(party, other)


@routes.get("/entity")
def read_entity(context: Reader, name: str) -> Profile:
    """An entity's coverage and tone over time, the sentences behind the tone, who it appears with, and its facts."""
    search, text = context.search, f"entity:{quote(name)}"
    query, (resolution,) = search.parse(text), search.resolve([name])
    counted = context.backend.index.facets(query, {"relation": 50, "event": 50})
    newest = next((entity for _, entity in _newest(context, query, 1)), Entity(name, None, "other", linked=False))
    is_newest = not resolution.ties and resolution.how == "spelling" and resolution.status == "matched"
    has_facts = AnyOf((Keys("relation", tuple(counted["relation"])), Keys("event", tuple(counted["event"]))))
    found = list(_newest(context, all_of(query, has_facts), _DOCUMENTS_FOR_FACTS))
    relations = {
        (each.head, each.type, each.tail): each
        for document, entity in found[::-1]
        for each in _relations(document, entity.name)
    }
    shown = newest.name if is_newest and newest.linked else resolution.entity or name
    spoken = search.parse(speaker := f"speaker:{quote(name)}")
    return Profile(
        name=shown,
        qid=resolution.qid or (newest.qid if is_newest else None),
        type=resolution.type or newest.type,
        linked=resolution.sure is not None or (is_newest and newest.linked),
        total=resolution.documents,
        query=text,
        resolution=resolution,
        timeline=timeline(search, text),
        negative=_evidence(context, text, "negative"),
        positive=_evidence(context, text, "positive"),
        risks=risk_facets(search, text)["risk"],
        quotations=list(_quotations(context, spoken)),
        spoken=Count(shown, context.backend.index.count(spoken), speaker),
        companions=[
            Count(other, count, narrowed(text, f"entity:{quote(other)}"))
            for other, count in search.parties.commonest(query, _MOST_COMPANIONS, besides=shown).items()
        ],
        relations=list(relations.values())[::-1][:_MOST_FACTS],
        events=[each for document, entity in found for each in _events(document, entity.name)][:_MOST_FACTS],
    )


def quotation(document: TaggedDocument, sentence: int | None) -> Excerpt:
    """With no sentence, the title stands for it."""
    return Excerpt(document.sentence(sentence), document.id, document.title, document.source, document.written)


def _newest(context: Context, query: Query, limit: int) -> Iterator[tuple[TaggedDocument, Entity]]:
    for document, _ in context.search.results(query, "newest", limit):
        for entity in wanted_entities(document, query)[:1]:
            yield document, entity


def _evidence(context: Context, text: str, tone: Tone) -> list[Excerpt]:
    found = list(_newest(context, context.search.parse(f"{text} sentiment:{tone}"), _DOCUMENTS_FOR_QUOTATIONS))
    found.sort(key=lambda pair: -abs(pair[1].sentiment.score) if pair[1].sentiment else 0)
    strongest = [quotation(document, entity.evidence) for document, entity in found[:_MOST_QUOTATIONS]]
    return sorted(strongest, key=lambda each: each.written, reverse=True)


def _quotations(context: Context, query: Query) -> Iterator[Excerpt]:
    for document, _ in context.search.results(query, "newest", _MOST_QUOTATIONS):
        spoken = [document.text[each.start : each.end] for each in Wanted(document, query).quotations]
        for words in sorted(spoken, key=len)[-1:]:
            yield Excerpt(words, document.id, document.title, document.source, document.written)


def _relations(document: TaggedDocument, name: str) -> Iterator[StatedRelation]:
    for relation in document.relations:
        head, tail = (document.name_of(document.mentions[at]) for at in (relation.head, relation.tail))
        if name in (head, tail):
            yield StatedRelation(head, relation.type, tail, quotation(document, relation.sentence))


def _events(document: TaggedDocument, name: str) -> Iterator[StatedEvent]:
    own = [mention for mention in document.mentions if document.name_of(mention) == name]
    for event in document.events:
        if any(role.overlaps(mention) for role in event.roles for mention in own):
            roles = {role.role: document.words(role) for role in event.roles}
            yield StatedEvent(event.type, roles, quotation(document, event.sentence))
