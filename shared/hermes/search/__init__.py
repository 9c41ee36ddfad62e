"""Searching: the index says what matches, and the store gives the content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hermes.batching import BATCH_SIZE, batches
from hermes.messages import TaggedDocument
from hermes.ports.backend import Backend
from hermes.ports.index import Hit, Index, Sort
from hermes.ports.index.entries import group_of
from hermes.query import choices, syntax
from hermes.query.filters import ON_ANNOTATOR, ON_RISK, ON_TONE, Interpreter, asks, naming
from hermes.query.keys import READ_CAREFULLY, TAGGED, TONES, fold, key, seconds
from hermes.query.tree import EVERYTHING, AnyOf, Between, Keys, Not, Query, Words, all_of, wanted_words
from hermes.search.parties import Meaning, Parties, Resolution
from hermes.search.watchlists import Watchlists

CHECKED_FOR_RISKS = all_of(Keys("key", (READ_CAREFULLY,)), Not(Keys("key", (key("skipped", "reader"),))))
"""The documents that the careful reader has read."""

_MOST_TYPES = 1000  # Five times as many topics as a user may define.
_MOST_ADVISED = 20  # Each costs a search for its words.
_MOST_COVERED = 20  # Names of one list. More would not be read before a confirmation.
_EARLIEST = datetime(1000, 1, 1, tzinfo=UTC)
"""Some producers write the year 1 for an unknown date, and nothing can be counted back from that."""


class Result(NamedTuple):
    document: TaggedDocument
    copies: int
    """How many other matches are folded into this one."""


@dataclass(frozen=True)
class Search:
    """Searches within ``scope``, which is how a reader is kept to the collections that they may see."""

    backend: Backend
    scope: Query = EVERYTHING

    @cached_property
    def parties(self) -> Parties:
        return Parties(self.backend, self.scope)

    @property
    def interpreter(self) -> Interpreter:
        return Interpreter(
            self.parties.listed,
            party=self.parties.sought,
            full_id=self.full_id,
            is_indexed=self._has_any,
            own_types=self._own_types,
        )

    def may_see(self, collection: str) -> bool:
        return (
            not (isinstance(self.scope, Keys) and self.scope.field == "collection") or collection in self.scope.values
        )

    def full_id(self, start: str) -> str:
        """The id that begins so. One out of scope neither completes it nor makes it ambiguous."""
        return self.backend.documents.full_id(start, self._knows_id)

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
        for batch in batches(hits, BATCH_SIZE):
            documents = self.backend.documents.get_many([hit.id for hit in batch])
            yield from self._folded(query, documents) if fold_copies else (Result(each, 0) for each in documents)

    def documents(self, query: Query) -> Iterator[TaggedDocument]:
        """Stream every match, in no particular order."""
        return self.backend.documents.stream(self.backend.index.ids(query))

    def last_written(self, until: datetime | None = None) -> datetime | None:
        """When the newest document was written, of those not dated after ``until``, which by default is now.

        Views count back from this, so that they work on an archive too.
        """
        past = Between("written", seconds(_EARLIEST), seconds(until or datetime.now(UTC)) + 1)
        # A few are asked for, as the index may be a moment ahead of the store.
        newest = self.results(all_of(self.scope, past), "newest", 5, fold_copies=False)
        return next((document.written for document, _ in newest), None)

    def unjudged(self, text: str) -> int:
        """For a query that filters on tone: how many it would match otherwise, in a language with no tone model."""
        return self._left_out(text, ON_TONE, Not(Keys("tone", TONES)))

    def unread(self, text: str) -> int:
        """For a query that filters on risk: how many it would match otherwise, but were not read carefully."""
        return self._left_out(text, ON_RISK, Not(CHECKED_FOR_RISKS))

    def skipped(self, text: str) -> dict[str, int]:
        """For each annotator that a query filters on: how many more would match, but for their language."""
        counts = {
            name: self._left_out(text, fields, Keys("key", (key("skipped", name),)))
            for name, fields in ON_ANNOTATOR.items()
        }
        return {name: count for name, count in counts.items() if count}

    def resolve(self, names: Sequence[str]) -> list[Resolution]:
        """What names were taken for. The first few that no document has are given similar ones as candidates."""
        report = self.parties.report(names)
        for each in [each for each in report if each.status == "not seen"][:_MOST_ADVISED]:
            known = {candidate.entity for candidate in each.candidates}
            each.candidates += [
                Meaning(like, None, None) for like in self.entities_like(each.name) if like not in known
            ]
        return report

    def resolutions(self, text: str) -> list[Resolution]:
        """What each ``entity:``, ``with:`` and ``speaker:`` was taken for."""
        return self.parties.report(names) if (names := _values(text, "entity", "with", "speaker")) else []

    def coverage(self, text: str) -> list[str]:
        """Whom a query's names and lists stand for, a sentence each, for someone about to erase or move its matches."""
        said = [each.coverage for each in self.resolutions(text)]
        for name in _values(text, "list"):
            found = [each for each in self.parties.report(Watchlists(self.backend).get(name)) if each.documents]
            # Those that find most beyond what was typed come first, in case the rest are cut.
            found.sort(key=lambda each: (not each.ties and each.status != "ambiguous", -each.documents))
            said += [each.coverage for each in found[:_MOST_COVERED]]
            if more := found[_MOST_COVERED:]:
                said.append(f"Documents name {len(more):,} more on {name}: see `hermes watchlist check {name}`.")
        return said

    def require_unambiguous(self, text: str) -> None:
        """Raise ``UsageError`` if an ``entity:``, ``with:`` or ``speaker:`` could mean several parties."""
        for name in _values(text, "entity", "with", "speaker"):
            self.parties.require_unambiguous(name)

    def unseen_lists(self, text: str) -> list[str]:
        """The query's watchlists of which no document names anyone."""
        return sorted(name for name in _values(text, "list") if not self._has_any(naming(self.parties.listed(name))))

    def entities_like(self, name: str) -> list[str]:
        """The entities in the documents whose names hold this one, less its legal form."""
        words = self.backend.resolver.resolve(name).label
        counts = self.backend.index.facets(all_of(Words(words), self.scope), {"entity": 500})["entity"]
        return self.parties.distinct([entity for entity in counts if fold(words) in fold(entity)][:20])[:5]

    def _left_out(self, text: str, fields: Sequence[str], unjudged: Query) -> int:
        others = all_of(Keys("key", (TAGGED,)), unjudged)
        # Usually there are none, and then a long list need not be looked for again.
        if not asks(syntax.read(text), fields) or not self._has_any(others):
            return 0
        rest = replace(self.interpreter, ignored=fields).parse(text)
        return self.backend.index.count(all_of(rest, others, self.scope))

    def _has_any(self, query: Query) -> bool:
        return self.backend.index.count(all_of(query, self.scope)) > 0

    def _knows_id(self, found: str) -> bool:
        """The id of a deleted document lives on as that of its story, and in its copies."""
        uses = (Keys("id", (found,)), Keys("story", (found,)), Keys("key", (key("copies", found),)))
        return self.scope == EVERYTHING or self._has_any(AnyOf(uses))

    def _own_types(self, name: choices.Closed) -> list[str]:
        """Those that documents have, as a plug-in's or another machine's, and those in this machine's own files."""
        indexed = self.backend.index.facets(self.scope, {name: _MOST_TYPES})[name]
        return [*indexed, *choices.defined(name, self.backend.settings)]

    def _folded(self, query: Query, documents: list[TaggedDocument]) -> Iterator[Result]:
        """Count each one's copies among the matches, and show its original instead if that is one of them."""
        index, groups = self.backend.index, tuple(map(group_of, documents))
        in_groups, wanted = Keys("group", groups), max(1, len(groups))
        sizes = index.facets(all_of(in_groups, self.scope), {"group": wanted})["group"]
        query = all_of(query, in_groups)
        if any(size > 1 for size in sizes.values()):  # Most pages have no copies, and the query may be slow.
            sizes = index.facets(query, {"group": wanted})["group"]
        copied = tuple(document.duplicate_of for document in documents if document.duplicate_of)
        matching = list(index.ids(all_of(query, Keys("id", copied)))) if copied else []
        originals = {group_of(original): original for original in self.backend.documents.get_many(matching)}
        for group, document in zip(groups, documents, strict=True):
            yield Result(originals.get(group, document), sizes.get(group, 1) - 1)


def _values(text: str, *fields: str) -> list[str]:
    """What a query gives for these filters, each value once."""
    return list(dict.fromkeys(each.value for each in syntax.filters_in(syntax.read(text)) if each.field in fields))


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
