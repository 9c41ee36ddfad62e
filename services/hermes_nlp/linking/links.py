"""What a name was linked to."""

import functools

from msgspec import Struct

from hermes.messages import EntityType
from hermes_nlp.kb import KnowledgeBase

_TYPE_OF_KIND: tuple[EntityType | None, ...] = (None, "person", "organisation", "place", "other", "other")


class Link(Struct, gc=False):
    title: str
    qid: str | None
    type: EntityType | None
    score: float
    row: int
    """In the ballot."""


def type_of(base: KnowledgeBase, entity: int) -> EntityType | None:
    return _TYPE_OF_KIND[base.entities.kind.item(entity)]


@functools.lru_cache(maxsize=2**14)
def identify(base: KnowledgeBase, entity: int) -> tuple[str, str | None, EntityType | None]:
    """An entity's title, Wikidata id and type. The news keeps returning to the same few thousand."""
    return base.title(entity), base.qid(entity), type_of(base, entity)
