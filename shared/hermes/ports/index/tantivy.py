"""The embedded index, on Tantivy. Any number of processes may search it, and one at a time may write."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import tantivy
from filelock import FileLock

from hermes.batching import batches
from hermes.messages import TaggedDocument
from hermes.ports.index import Bucket, Hit, Sort, Stored
from hermes.ports.index.tantivy_folder import Folder, with_analysers
from hermes.ports.index.tantivy_query import SCHEMA, both, count_matches, live, stored_matches, translate
from hermes.ports.index.tantivy_segments import holding_deleted
from hermes.ports.index.tantivy_writer import Writer, fill
from hermes.ports.purging import Purged
from hermes.query.tree import Facet, Query

_ORDERS = {"newest": tantivy.Order.Desc, "expiring": tantivy.Order.Asc}
_REWRITTEN_AT_ONCE = 4096
"""Entries in each commit of a purge. The indexer waits for one such commit at most."""
_PURGE_PASSES = 3
"""A merge that was under way may carry dead entries into a new segment, which takes a second pass. The third checks."""


class TantivyIndex:
    commit_seconds = 4.0  # Each commit makes a segment, and a few large ones cost far less than many small ones.
    bulk_commit_seconds = 16.0

    def __init__(self, path: Path) -> None:
        self._folder = Folder(path)
        self._writer = Writer(self._folder)
        self._scratch = ExitStack()
        if not (path / "current").exists():
            path.mkdir(exist_ok=True)
            with FileLock(path / "create.lock"):
                if self._folder.is_blank():
                    self.rebuild([])

    def write(self, documents: Iterable[TaggedDocument]) -> dict[str, str]:
        self._writer.write(documents)
        return {}

    def commit(self) -> None:
        self._writer.commit()

    def release(self) -> None:
        self._writer.release()

    def rebuild(self, batches: Iterable[Sequence[TaggedDocument]]) -> None:
        self._writer.rebuild(batches)

    def purge(self, deleted: float, stored: Stored, is_stopped: Callable[[], bool]) -> Purged:
        self._writer.remove_old_generations()
        self.release()  # It waits for merges.
        for _ in range(_PURGE_PASSES):
            with self._folder.segments_with_dead() as segments:
                if not (unclean := holding_deleted(segments)):
                    return Purged(done=True)
                kept = (entry["id"][0] for segment in unclean for entry in segment.entries(alive=True))
                try:
                    for ids in batches(kept, _REWRITTEN_AT_ONCE):
                        if is_stopped():
                            return Purged(done=False)
                        self._writer.rewrite(ids, stored)
                finally:
                    self.release()
        return Purged(done=False)

    def search(self, query: Query, sort: Sort, limit: int, offset: int = 0) -> list[Hit]:
        field, order = (sort, _ORDERS[sort]) if sort in _ORDERS else (None, tantivy.Order.Desc)
        with self._folder.searching() as searcher:
            if (limit := min(limit, searcher.num_docs - offset)) <= 0:
                return []
            found = searcher.search(
                live(query, searcher), limit, count=False, order_by_field=field, offset=offset, order=order
            )
            stored = (searcher.doc(address) for _, address in found.hits)
            return [Hit(entry["id"][0], entry["group"][0]) for entry in stored]

    def count(self, query: Query) -> int:
        with self._folder.searching() as searcher:
            return count_matches(searcher, live(query, searcher))

    def counts(self, within: Query, queries: Sequence[Query]) -> list[int]:
        with self._folder.searching() as searcher:
            among = live(within, searcher)
            return [count_matches(searcher, both(among, translate(query, searcher))) for query in queries]

    def ids(self, query: Query) -> Iterator[str]:
        with self._folder.searching() as searcher:
            return iter([entry["id"][0] for entry in stored_matches(searcher, live(query, searcher))])

    def facets(self, query: Query, sizes: Mapping[Facet, int]) -> dict[Facet, dict[str, int]]:
        with self._folder.searching() as searcher:
            counted = searcher.aggregate(
                live(query, searcher), {name: _terms(name, size) for name, size in sizes.items()}
            )
        return {name: _values(counted[name]) for name in sizes}

    def histogram(self, query: Query, seconds: int, by: Facet | None = None, size: int = 10) -> dict[int, Bucket]:
        periods: dict[str, Any] = {"histogram": {"field": "written", "interval": seconds, "min_doc_count": 1}}
        if by:
            periods["aggs"] = {"by": _terms(by, size)}
        with self._folder.searching() as searcher:
            buckets = searcher.aggregate(live(query, searcher), {"periods": periods})["periods"]["buckets"]
        return {int(row["key"]): Bucket(row["doc_count"], _values(row["by"]) if by else {}) for row in buckets}

    def outdated(self) -> int | None:
        return self._folder.outdated()

    def upgrade(self, batches: Iterable[Sequence[TaggedDocument]], stored: Stored) -> None:
        """A folder that cannot be written is left as it is, and a temporary one is searched in its place."""
        if os.access(self._folder.path, os.W_OK):
            self._writer.upgrade(batches)
        else:
            scratch = Folder(Path(self._scratch.enter_context(tempfile.TemporaryDirectory(prefix="hermes-index-"))))
            Writer(scratch).rebuild(batches)
            self._folder = scratch

    def close(self) -> None:
        with self._scratch:
            self.release()


def matching(documents: Sequence[TaggedDocument], queries: Sequence[Query]) -> list[set[str]]:
    """For each query, the ids of those documents that a search would find. It searches them, in memory."""
    index = with_analysers(tantivy.Index(SCHEMA))
    fill(index, documents)
    index.reload()
    searcher = index.searcher()
    return [{entry["id"][0] for entry in stored_matches(searcher, live(query, searcher))} for query in queries]


def _terms(field: Facet, size: int) -> dict[str, Any]:
    return {"terms": {"field": field, "size": size}}


def _values(counted: dict[str, Any]) -> dict[str, int]:
    return {row["key"]: row["doc_count"] for row in counted["buckets"]}
