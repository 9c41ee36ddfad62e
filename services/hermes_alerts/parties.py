"""Which of an alert's parties a document concerns, and their risks in it."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from hermes.alerts.state import name_hash
from hermes.messages import Entity, Risk, TaggedDocument
from hermes.query import syntax
from hermes.query.keys import key
from hermes.query.tree import Query
from hermes.search import Search
from hermes.search.wanted import Name, Wanted
from hermes.search.watchlists import Watchlists

_EVENT = key("event", "")


class Party(NamedTuple):
    id: int
    """The same however the party is written."""
    entity: Entity
    risks: list[Risk]
    is_for_risks: bool
    """The alert asks for its risks, and for nothing else that is said of it."""


class PartyFinder:
    """An alert's parties are those that its query names, and those whose risks it asks for."""

    def __init__(self, search: Search, text: str, query: Query) -> None:
        self._search, self._text, self._query = search, text, query

    def in_document(self, document: TaggedDocument) -> list[Party]:
        wanted, parties = Wanted(document, self._query), dict[int, Party]()
        for keys, entity, _ in () if wanted.risks else _involved(document, wanted):
            party = self._id(entity, keys)
            parties.setdefault(party, Party(party, entity, [], is_for_risks=False))
        for risk in wanted.risks or (document.risks if parties else ()):
            entity = document.entities[risk.entity]
            party = self._id(entity, wanted.spotted.keys_of(entity))
            if wanted.risks or party in parties:
                parties.setdefault(party, Party(party, entity, [], is_for_risks=True)).risks.append(risk)
        return list(parties.values())

    def of_risk(self, document: TaggedDocument, risk: Risk) -> int:
        entity = document.entities[risk.entity]
        return self._id(entity, Wanted(document, self._query).spotted.keys_of(entity))

    def _id(self, entity: Entity, keys: Collection[str]) -> int:
        """A party goes by the typed name that finds it, since two reports may spell it or link it differently."""
        name = min((self._typed[key] for key in keys if key in self._typed), default=entity.name)
        return name_hash(min(self._search.parties.identity(name)))

    @cached_property
    def _typed(self) -> dict[str, str]:
        """The name, in the query or on its lists, that has each key."""
        backend, typed = self._search.backend, dict[str, str]()
        for each in syntax.filters_in(syntax.read(self._text)):
            if each.field == "list":
                typed |= Watchlists(backend).names_by_key(each.value)
            elif each.field in ("entity", "with"):
                typed |= dict.fromkeys(backend.resolver.resolve(each.value).keys, each.value)
        return typed


def _involved(document: TaggedDocument, wanted: Wanted) -> list[Name]:
    """The names that the query asks for. If it asks for their events, those that such an event befell."""
    if not (wanted.names and document.events):
        return wanted.names
    from hermes.names.matters import matter_keys  # Slow to import, and an alert for words does without.

    tied = (each.partition("\t") for each in matter_keys(document, wanted.spotted) if wanted.asks([each]))
    befallen = {party for party, _, what in tied if what.startswith(_EVENT)}
    return [name for name in wanted.names if not befallen or not befallen.isdisjoint(name.keys)]
