"""The parties and risks in a document that a query asks for."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from hermes.messages import Entity, Risk, TaggedDocument
from hermes.query.keys import TONES, key, risk_keys, tied_key
from hermes.query.tree import All, AnyOf, Keys, Query

if TYPE_CHECKING:
    from hermes.names.spotting import Names


class Wanted:
    """It looks through the text for names at most once, and not at all for a query that has only words."""

    def __init__(self, document: TaggedDocument, query: Query) -> None:
        self._document = document
        self._keys = list(wanted_keys(query, document.collection))

    @cached_property
    def spotted(self) -> "Names":
        from hermes.names.spotting import Names  # Slow to import, and a search for words does without.

        return Names(self._document)

    @cached_property
    def names(self) -> list[tuple[Entity, tuple[int, int] | None]]:
        """Each with its place in the text, unless its mentions give that."""
        if not self._keys:
            return []
        document = self._document
        ties = {*TONES, *(key("event", event.type) for event in document.events)}.union(*map(risk_keys, document.risks))
        return [(entity, span) for keys, entity, span in self.spotted.located() if self._has(keys, keys, ties)]

    @property
    def entities(self) -> list[Entity]:
        """The document's entities that the query names, and then any such names that the name finder missed."""
        found: dict[str, Entity] = {}
        for entity, _ in self.names:
            found.setdefault(entity.name, entity)
        return list(found.values())

    @cached_property
    def risks(self) -> list[Risk]:
        entities = self._document.entities
        return [
            risk
            for risk in (self._document.risks if self._keys else ())
            if self._has(risk_keys(risk), self.spotted.keys_of(entities[risk.entity]), risk_keys(risk))
        ]

    def _has(self, alone: Iterable[str], parties: Iterable[str], ties: Iterable[str]) -> bool:
        """Whether the query has one of the keys ``alone``, or one of the parties' keys with one of the ties."""
        keys = [*alone, *(tied_key(party, what) for party in parties for what in ties)]
        return not all(values.isdisjoint(keys) for values in self._keys)


def wanted_keys(query: Query, collection: str) -> Iterator[frozenset[str]]:
    """The keys that a match in this collection may have."""
    if isinstance(query, All) and any(_leaves_out(part, collection) for part in query.parts):
        return
    if isinstance(query, All | AnyOf):
        for part in query.parts:
            yield from wanted_keys(part, collection)
    elif isinstance(query, Keys) and query.field == "key":
        yield query.distinct


def _leaves_out(query: Query, collection: str) -> bool:
    return isinstance(query, Keys) and query.field == "collection" and collection not in query.values
