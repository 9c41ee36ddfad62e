"""Documents and counts as lists show them."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from hermes.messages import Entity, Kind, Sentiment, TaggedDocument, Validity
from hermes.query.tree import EVERYTHING, Query
from hermes.search import Result
from hermes.search.snippets import snippet
from hermes.search.wanted import Wanted

_MOST_ENTITIES = 6  # One line under a result.


class Card(Struct):
    """A document in brief. ``marks`` are the offsets in ``snippet``, in code points, of what matched."""

    id: str
    title: str | None
    snippet: str
    marks: list[tuple[int, int]]
    collection: str
    kind: Kind
    source: str | None
    url: str | None
    language: str | None
    published: datetime | None
    fetched: datetime
    sentiment: Sentiment | None
    entities: list[Entity]
    topics: list[str]
    validity: Validity | None
    story: str | None
    duplicate_of: str | None
    copies: int


def card(document: TaggedDocument, query: Query = EVERYTHING, copies: int = 0) -> Card:
    wanted = Wanted(document, query)
    asked = wanted.entities
    entities = asked + [entity for entity in document.entities[:_MOST_ENTITIES] if entity not in asked]
    text, marks = snippet(document, query, wanted=wanted)
    derived: dict[str, Any] = {
        "snippet": text,
        "marks": marks,
        "entities": entities[:_MOST_ENTITIES],
        "topics": [topic.label for topic in document.topics],
        "copies": copies,
    }
    return Card(*(derived[name] if name in derived else getattr(document, name) for name in Card.__struct_fields__))


def cards(results: list[Result], query: Query = EVERYTHING) -> list[Card]:
    return [card(result.document, query, result.copies) for result in results]
