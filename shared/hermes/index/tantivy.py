"""The embedded index, on Tantivy. Any number of processes may search it, and one at a time may write.

Its folder holds generations of the index and a file, ``current``, that names the one in use and its format.
"""

import shutil
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import msgspec
import tantivy
from filelock import FileLock, Timeout

from hermes.errors import HermesError, NewerFormatError, OutageError
from hermes.index import Bucket, Hit, Sort, analysis
from hermes.index.entries import entry_version, key_fields, number_fields, sort_fields
from hermes.index.tantivy_query import SCHEMA, live, translate
from hermes.messages import TaggedDocument
from hermes.query.tree import Facet, Keys, Query

_FORMAT = 1
_WRITER_BYTES = 128_000_000
_ORDERS = {"newest": tantivy.Order.Desc, "expiring": tantivy.Order.Asc}

_Identity = tuple[int, int, int]


class _Current(msgspec.Struct):
    format: int
    generation: str


class TantivyIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: tuple[str, tantivy.Index] | None = None
        self._pointer: _Identity | None = None
        self._loaded: tuple[str, _Identity] | None = None
        self._writer: tuple[tantivy.Index, tantivy.IndexWriter] | None = None
        # Held back until the commit, so that a failed commit can be made again and a superseded version costs nothing.
        self._pending: dict[str, TaggedDocument] = {}
        self._write_lock = threading.Lock()
        folder.mkdir(exist_ok=True)
        with FileLock(folder / "create.lock"):
            # Segments with no ``current`` are damage, which must not pass for an empty index.
            if not (folder / "current").exists() and not any(folder.glob("*/*.term")):
                self.rebuild([])

    def write(self, documents: Sequence[TaggedDocument]) -> dict[str, str]:
        with self._write_lock:
            for document in documents:
                held = self._pending.get(document.id)
                if held is None or entry_version(document) >= entry_version(held):
                    self._pending[document.id] = document
        return {}

    def commit(self) -> None:
        with self._write_lock:
            indexed = self._versions(tuple(self._pending))
            fresh = [doc for doc in self._pending.values() if entry_version(doc) > indexed.get(doc.id, -1)]
            if fresh:
                with self._unless_rebuilding(), self._writing() as writer:
                    for document in fresh:
                        if document.id in indexed:
                            writer.delete_documents_by_term("id", document.id)
                        writer.add_json(_entry(document))
                    writer.commit()
            self._pending.clear()

    def rebuild(self, batches: Iterable[Sequence[TaggedDocument]]) -> None:
        with FileLock(self._folder / "write.lock"):
            self._replace(batches)

    def _replace(self, batches: Iterable[Sequence[TaggedDocument]]) -> None:
        generation = self._folder / uuid.uuid4().hex
        generation.mkdir()
        with _explained(OutageError, f"Could not write {generation}"):
            writer = _with_analysers(tantivy.Index(SCHEMA, str(generation))).writer(_WRITER_BYTES, 1)
            for batch in batches:
                for document in batch:
                    writer.add_json(_entry(document))
            writer.commit()
            writer.wait_merging_threads()
        self.release()
        (generation / "next").write_bytes(msgspec.json.encode(_Current(_FORMAT, generation.name)))
        (generation / "next").replace(self._folder / "current")
        for old in self._folder.iterdir():
            if old.is_dir() and old != generation:
                shutil.rmtree(old)

    def search(self, query: Query, sort: Sort, limit: int, offset: int = 0) -> list[Hit]:
        field, order = (sort, _ORDERS[sort]) if sort in _ORDERS else (None, tantivy.Order.Desc)
        with self._searching() as searcher:
            if (limit := min(limit, searcher.num_docs - offset)) <= 0:
                return []
            found = searcher.search(live(query), limit, count=False, order_by_field=field, offset=offset, order=order)
            stored = (searcher.doc(address) for _, address in found.hits)
            return [Hit(entry["id"][0], entry["group"][0]) for entry in stored]

    def count(self, query: Query) -> int:
        with self._searching() as searcher:
            return _count(searcher, live(query))

    def ids(self, query: Query) -> Iterator[str]:
        with self._searching() as searcher:
            return iter([entry["id"][0] for entry in _matches(searcher, live(query))])

    def facets(self, query: Query, sizes: Mapping[Facet, int]) -> dict[Facet, dict[str, int]]:
        with self._searching() as searcher:
            counted = searcher.aggregate(live(query), {name: _terms(name, size) for name, size in sizes.items()})
        return {name: _values(counted[name]) for name in sizes}

    def histogram(self, query: Query, seconds: int, by: Facet | None = None, size: int = 10) -> dict[int, Bucket]:
        periods: dict[str, Any] = {"histogram": {"field": "written", "interval": seconds, "min_doc_count": 1}}
        if by:
            periods["aggs"] = {"by": _terms(by, size)}
        with self._searching() as searcher:
            buckets = searcher.aggregate(live(query), {"periods": periods})["periods"]["buckets"]
        return {int(row["key"]): Bucket(row["doc_count"], _values(row["by"]) if by else {}) for row in buckets}

    def close(self) -> None:
        self.release()

    def release(self) -> None:
        with self._write_lock:
            held, self._writer = self._writer, None
            if held:
                with _explained(OutageError, f"Could not write {self._folder}"):
                    held[1].wait_merging_threads()

    def _versions(self, ids: tuple[str, ...]) -> dict[str, int]:
        with self._searching() as searcher:
            return {entry["id"][0]: entry["version"][0] for entry in _matches(searcher, translate(Keys("id", ids)))}

    @contextmanager
    def _unless_rebuilding(self) -> Iterator[None]:
        """Writers wait for a rebuild, and then write to the new index."""
        try:
            with FileLock(self._folder / "write.lock", blocking=False):
                yield
        except Timeout:
            raise OutageError("The index is being rebuilt.") from None

    @contextmanager
    def _writing(self) -> Iterator[tantivy.IndexWriter]:
        _, index = self._index()
        # A writer that has failed is of no more use, so it is put back only after success.
        held, self._writer = self._writer, None
        with _explained(OutageError, f"Could not write {self._folder}"):
            writer = held[1] if held and held[0] is index else index.writer(_WRITER_BYTES, 1)
            yield writer
        self._writer = index, writer

    @contextmanager
    def _searching(self) -> Iterator[tantivy.Searcher]:
        generation, index = self._index()
        with self._reading():
            # Reloading opens every segment again, so it is done only after a commit or a merge.
            meta = _identity(self._folder / generation / "meta.json")
            if self._loaded != (generation, meta):
                index.reload()
                self._loaded = generation, meta
            yield index.searcher()

    def _index(self) -> tuple[str, tantivy.Index]:
        with self._reading():
            pointer = _identity(self._folder / "current")
            if self._opened and pointer == self._pointer:
                return self._opened
            current = msgspec.json.decode((self._folder / "current").read_bytes(), type=_Current)
            if current.format > _FORMAT:
                raise NewerFormatError(self._folder)
            if self._opened is None or self._opened[0] != current.generation:
                index = _with_analysers(tantivy.Index.open(str(self._folder / current.generation)))
                index.config_reader(reload_policy="manual")
                self._opened = current.generation, index
            self._pointer = pointer
            return self._opened

    def _reading(self) -> AbstractContextManager[None]:
        return _explained(HermesError, f"Could not read {self._folder}. If it is damaged, `hermes reindex` rebuilds it")


def matching(documents: Sequence[TaggedDocument], queries: Sequence[Query]) -> list[set[str]]:
    """For each query, the ids of those documents that a search would find. It searches them, in memory."""
    index = _with_analysers(tantivy.Index(SCHEMA))
    with index.writer(_WRITER_BYTES, 1) as writer:
        for document in documents:
            writer.add_json(_entry(document))
    index.reload()
    return [{entry["id"][0] for entry in _matches(index.searcher(), live(query))} for query in queries]


@contextmanager
def _explained(error_type: type[HermesError], what: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Tantivy raises ValueError for everything, or panics with a class that cannot be imported.
        if not isinstance(error, ValueError | OSError) and type(error).__name__ != "PanicException":
            raise
        raise error_type(f"{what}: {error}") from error


def _identity(path: Path) -> _Identity:
    """These files are replaced, and never changed in place."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _with_analysers(index: tantivy.Index) -> tantivy.Index:
    for name in analysis.ANALYSERS:
        index.register_tokenizer(name, analysis.analyser(name))
    return index


def _entry(document: TaggedDocument) -> str:
    entry: dict[Any, object] = {"version": entry_version(document)}
    if document.deleted:
        entry |= {"id": document.id, "deleted": True}
    else:
        name = analysis.analyser_name(document.language)
        entry |= {f"title_{name}": document.title or "", f"text_{name}": document.text}
        entry |= key_fields(document) | number_fields(document) | sort_fields(document)
    return msgspec.json.encode(entry).decode()


def _count(searcher: tantivy.Searcher, query: tantivy.Query) -> int:
    return int(searcher.search(query, 1, order_by_field="newest").count)  # type: ignore[attr-defined]


def _matches(searcher: tantivy.Searcher, query: tantivy.Query) -> Iterator[tantivy.Document]:
    hits = searcher.search(query, max(1, _count(searcher, query)), count=False).hits
    # In the order of storage, so that each compressed block is read once.
    addresses = sorted((address for _, address in hits), key=lambda address: (address.segment_ord, address.doc))
    return map(searcher.doc, addresses)


def _terms(field: Facet, size: int) -> dict[str, Any]:
    return {"terms": {"field": field, "size": size}}


def _values(counted: dict[str, Any]) -> dict[str, int]:
    return {row["key"]: row["doc_count"] for row in counted["buckets"]}
