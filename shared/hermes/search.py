"""Searching: the index says what matches, and the store gives the content."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from hermes.backend import Backend
from hermes.batching import batches
from hermes.index import Hit, Index, Sort
from hermes.index.keys import TAGGED, TONES, fold
from hermes.messages import TaggedDocument
from hermes.query import syntax
from hermes.query.filters import Interpreter, asks_tone, filters_in
from hermes.query.tree import EVERYTHING, Keys, Not, Query, Words, all_of, wanted_words
from hermes.watchlists import Watchlists

_BATCH = 256


class Result(NamedTuple):
    document: TaggedDocument
    copies: int
    """How many other matches are folded into this one."""


@dataclass(frozen=True)
class Search:
    """Searches within ``scope``, which is how a reader is kept to the collections that they may see."""

    backend: Backend
    scope: Query = EVERYTHING

    @property
    def interpreter(self) -> Interpreter:
        return Interpreter(Watchlists(self.backend.store).get, full_id=self.backend.documents.full_id)

    def parse(self, text: str) -> Query:
        return all_of(self.interpreter.parse(text), self.scope)

    def results(
        self, query: Query, sort: Sort = "relevance", limit: int = 10, offset: int = 0, *, fold_copies: bool = True
    ) -> Iterator[Result]:
        """A page of matches. With no words to be relevant to, relevance is the newest first."""
        index = self.backend.index
        if sort == "relevance" and not wanted_words(query):
            sort = "newest"
        if fold_copies:
            hits = list(islice(_first_of_each_group(index, query, sort, offset + limit), offset, offset + limit))
        else:
            hits = index.search(query, sort, limit, offset)
        for batch in batches(hits, _BATCH):
            copies = _fold(index, query, batch) if fold_copies else {hit.id: 0 for hit in batch}
            for document in self.backend.documents.get_many(list(copies)):
                yield Result(document, copies[document.id])

    def documents(self, query: Query) -> Iterator[TaggedDocument]:
        """Stream every match, in no particular order."""
        for ids in batches(self.backend.index.ids(query), _BATCH):
            yield from self.backend.documents.get_many(ids)

    def unjudged(self, text: str) -> int:
        """For a query that filters on tone: how many it would match otherwise, in a language with no tone model."""
        if not asks_tone(syntax.read(text)):
            return 0
        toneless = all_of(Keys("key", (TAGGED,)), Not(Keys("tone", TONES)))
        return self.backend.index.count(
            all_of(replace(self.interpreter, any_tone=True).parse(text), toneless, self.scope)
        )

    def suggestions(self, text: str) -> dict[str, list[str]]:
        """For each ``entity:`` that no document has, the entities that it may have meant."""
        names = [found.value for found in filters_in(syntax.read(text)) if found.field == "entity"]
        missing = [name for name in names if not self.backend.index.count(self.parse(f"entity:{syntax.quote(name)}"))]
        return {name: self._entities_like(name) for name in missing}

    def _entities_like(self, name: str) -> list[str]:
        counts = self.backend.index.facets(all_of(Words(name), self.scope), {"entity": 500})["entity"]
        return [entity for entity in counts if fold(name) in fold(entity)][:5]


def _first_of_each_group(index: Index, query: Query, sort: Sort, wanted: int) -> Iterator[Hit]:
    seen: set[str] = set()
    offset, size = 0, 2 * wanted
    while True:
        hits = index.search(query, sort, size, offset)
        for hit in hits:
            if hit.group not in seen:
                seen.add(hit.group)
                yield hit
        if len(hits) < size:
            return
        offset, size = offset + size, 2 * size


def _fold(index: Index, query: Query, hits: list[Hit]) -> dict[str, int]:
    """The id to show for each hit, which is the original if that matches too, and its number of copies."""
    groups = tuple(hit.group for hit in hits)
    sizes = index.facets(all_of(query, Keys("group", groups)), {"group": len(groups)})["group"]
    copied = tuple(hit.group for hit in hits if hit.id != hit.group)
    originals = set(index.ids(all_of(query, Keys("id", copied), Keys("group", copied)))) if copied else set()
    return {hit.group if hit.group in originals else hit.id: sizes.get(hit.group, 1) - 1 for hit in hits}
