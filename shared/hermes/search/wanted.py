"""The parties, risks and quotations in a document that a query asks for."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hermes.messages import Entity, Quotation, Risk, TaggedDocument
from hermes.query.choices import QUOTATION
from hermes.query.keys import SPOKE, TONES, key, risk_keys, tied_key
from hermes.query.tree import All, AnyOf, Keys, Query

if TYPE_CHECKING:
    from hermes.names.spotting import Names

_RISK = key("risk", "")


class Name(NamedTuple):
    keys: tuple[str, ...]
    entity: Entity
    span: tuple[int, int] | None
    """Its place in the text, unless its mentions give that."""


class Wanted:
    """It looks through the text for names at most once, and not at all for a query that has only words."""

    def __init__(self, document: TaggedDocument, query: Query) -> None:
        self._document, self._query = document, query
        self._keys = list(wanted_keys(query, document.collection))

    @cached_property
    def spotted(self) -> "Names":
        from hermes.names.spotting import Names  # Slow to import, and a search for words does without.

        return Names(self._document)

    @cached_property
    def names(self) -> list[Name]:
        if not self._keys:
            return []
        document = self._document
        events = (key("event", event.type) for event in document.events)
        ties = {*TONES, SPOKE, *events}.union(*map(risk_keys, document.risks))
        return [
            name for name in map(Name._make, self.spotted.located()) if self.asks(_tied(name.keys, ties), name.keys)
        ]

    @property
    def entities(self) -> list[Entity]:
        """The document's entities that the query names, and then any such names that the name finder missed."""
        found: dict[str, Entity] = {}
        for name in self.names:
            found.setdefault(name.entity.name, name.entity)
        return list(found.values())

    @cached_property
    def risks(self) -> list[Risk]:
        """Those that satisfy all of the query's filters on risk, or if no one risk does, any of them."""
        entities, asked = self._document.entities, []
        for risk in self._document.risks if self._keys else ():
            own = risk_keys(risk)
            if self.asks(keys := [*own, *_tied(self.spotted.keys_of(entities[risk.entity]), own)]):
                asked.append((risk, keys))
        return [risk for risk, keys in asked if _satisfies(keys, self._query)] or [risk for risk, _ in asked]

    @cached_property
    def quotations(self) -> list[Quotation]:
        entities, quotations = self._document.entities, self._document.quotations if self._keys else []
        if self.asks([key("has", QUOTATION)]):
            return quotations
        speakers = {each.entity for each in quotations if each.entity is not None}
        asked = {each for each in speakers if self.asks(_tied(self.spotted.keys_of(entities[each]), [SPOKE]))}
        return [each for each in quotations if each.entity in asked]

    def asks(self, *keys: Collection[str]) -> bool:
        """Whether the query looks for any of these."""
        return not all(values.isdisjoint(some) for values in self._keys for some in keys)


def _tied(parties: Iterable[str], ties: Collection[str]) -> list[str]:
    return [tied_key(party, what) for party in parties for what in ties]


def _satisfies(keys: list[str], query: Query) -> bool:
    """Whether a risk with these keys satisfies the query's filters on risk. Its other parts are taken to hold."""
    if isinstance(query, All | AnyOf):
        return (all if isinstance(query, All) else any)(_satisfies(keys, part) for part in query.parts)
    if isinstance(query, Keys) and query.field == "key" and query.values and _RISK in query.values[0]:
        return not query.distinct.isdisjoint(keys)
    return True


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
