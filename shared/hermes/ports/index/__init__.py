"""The index: which documents match a query. Their content is in the store."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from hermes.messages import TaggedDocument
from hermes.ports.purging import Purged
from hermes.query.tree import Facet, Query

Sort = Literal["relevance", "newest", "expiring"]
Stored = Callable[[Sequence[str]], Sequence[TaggedDocument]]
"""Gives the documents and tombstones that the store has for some ids."""


class Hit(NamedTuple):
    id: str
    group: str


class Bucket(NamedTuple):
    documents: int
    values: dict[str, int]


class Index(Protocol):
    """Safe to share between threads. Every call may raise ``OutageError``, and may then be made again.

    No query matches a tombstone. ``entries.py`` says what is indexed of a document, and with which version.
    """

    commit_seconds: float
    """How long to go on writing under load before a commit."""
    bulk_commit_seconds: float
    """The same during a bulk load."""

    def write(self, documents: Iterable[TaggedDocument]) -> dict[str, str]:
        """Add or replace documents, never with a lower version. Return the cause for each id that is refused."""

    def commit(self) -> None:
        """Block until all that was written is durable and searchable."""

    def release(self) -> None:
        """Stop writing, so that another process may. Searching goes on."""

    def rebuild(self, batches: Iterable[Sequence[TaggedDocument]]) -> None:
        """Replace the whole index. Searches see the old one until the new one is complete."""

    def purge(self, deleted: float, stored: Stored, is_stopped: Callable[[], bool]) -> Purged:
        """Remove from the index's files the words of the documents deleted up to that time. Searches go on."""

    def search(self, query: Query, sort: Sort, limit: int, offset: int = 0) -> list[Hit]: ...

    def count(self, query: Query) -> int: ...

    def counts(self, within: Query, queries: Sequence[Query]) -> list[int]:
        """How many matches of ``within`` each query, which has no words, matches. It beats counting one by one."""

    def ids(self, query: Query) -> Iterator[str]:
        """Every match, once each and in no particular order, as the index was when the call began."""

    def facets(self, query: Query, sizes: Mapping[Facet, int]) -> dict[Facet, dict[str, int]]:
        """The commonest values of each facet among the matches, with their counts, commonest first."""

    def histogram(self, query: Query, seconds: int, by: Facet | None = None, size: int = 10) -> dict[int, Bucket]:
        """Matches by when they were written, in order, under the start of each period that has any.

        Periods count from 1970 in UTC. Each bucket holds the ``size`` commonest values of ``by``.
        """

    def outdated(self) -> int | None:
        """How many documents are indexed in an earlier format. None if there is nothing to upgrade."""

    def upgrade(self, batches: Iterable[Sequence[TaggedDocument]], stored: Stored) -> None:
        """Index those again: from ``batches``, which is the whole store, or by asking ``stored`` for them.

        It may be interrupted, and run by several processes at once.
        """

    def close(self) -> None: ...
