"""What a name was linked to."""

from typing import NamedTuple

from hermes.messages import EntityType
from hermes_nlp.kb import KnowledgeBase

_TYPE_OF_KIND: tuple[EntityType | None, ...] = (None, "person", "organisation", "place", "other", "other")


class Link(NamedTuple):
    title: str
    qid: str | None
    type: EntityType | None
    score: float
    row: int
    """In the ballot."""


def type_of(base: KnowledgeBase, entity: int) -> EntityType | None:
    return _TYPE_OF_KIND[base.entities.kind.item(entity)]


def link_to(base: KnowledgeBase, entity: int, score: float, row: int) -> Link:
    return Link(base.title(entity), base.qid(entity), type_of(base, entity), score, row)
