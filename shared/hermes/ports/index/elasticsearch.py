"""The cluster's index, on Elasticsearch. Any number of processes may search it and write to it."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from elasticsearch import ApiError, TransportError

from hermes import batching
from hermes.batching import batches
from hermes.errors import HermesError, OutageError
from hermes.messages import TaggedDocument
from hermes.ports.index import Bucket, Hit, Sort, Stored
from hermes.ports.index.elasticsearch_aliases import Aliases
from hermes.ports.index.elasticsearch_client import bulk, connect, explained
from hermes.ports.index.elasticsearch_mapping import LIVE, OUTDATED
from hermes.ports.index.elasticsearch_purge import expunge
from hermes.ports.index.elasticsearch_query import Json, as_filter, live, own, spellings_request
from hermes.ports.purging import Purged
from hermes.query.tree import Facet, Query
from hermes.retries import up_to, with_retries
from hermes.settings import Settings

log = logging.getLogger(__name__)

_WINDOW = 10_000
"""The most hits that one request reaches."""
_COUNTS_AT_ONCE = 500  # Well within the buckets and clauses that a small server allows.
_SNAPSHOT_LIFE = "30m"  # Between two pages, in which an export may be waiting for a slow reader.
_REBUILD_OUTAGE_SECONDS = 300.0  # Time for a node to restart, which is less than beginning a rebuild again would take.
_UPGRADED_AT_ONCE = 2000  # Between two refreshes. Processes see each other's work only after one.
_NEWEST = {own("newest"): "desc"}
_ORDERS: dict[Sort, list[Any]] = {
    "relevance": ["_score", _NEWEST],
    "newest": [_NEWEST],
    "expiring": [{own("expiring"): "asc"}],
}
_HITS: Json = {"source": False, "docvalue_fields": [own("group")], "track_total_hits": False}


class ElasticsearchIndex:
    commit_seconds = bulk_commit_seconds = 1.0  # As often as Elasticsearch refreshes by default.

    def __init__(self, settings: Settings) -> None:
        self._client = connect(settings)
        self._aliases = Aliases(self._client, settings)
        self._prepared = False

    def write(self, documents: Iterable[TaggedDocument]) -> dict[str, str]:
        documents = list(documents)
        with self._using() as current:
            refused, reached = bulk(self._client, current, documents)
            documents = [document for document in documents if document.id not in refused]
            # Looked up afterwards, so that a rebuild that began or ended meanwhile gets these documents too.
            for alias, index in self._aliases.targets().items():
                if reached != {index}:
                    bulk(self._client, alias, documents)
        return refused

    def commit(self) -> None:
        """A write is durable when it is answered, so only searching has to be seen to."""
        with self._using():
            self._refresh(f"{self._aliases.current},{self._aliases.next}")

    def release(self) -> None:
        """Writers do not exclude one another."""

    def rebuild(self, batches: Iterable[Sequence[TaggedDocument]]) -> None:
        """What is written once ``batches`` is being read goes into the new index too."""
        with self._using():
            index = self._aliases.begin_next()
        try:
            wait = up_to(_REBUILD_OUTAGE_SECONDS, lambda outage: None)
            for batch in batches:
                with_retries(partial(self._fill, index, batch), wait)
            with self._using():
                self._refresh(index)
                self._aliases.promote(index)
        except BaseException:
            with suppress(ApiError, TransportError):
                if self._aliases.targets().get(self._aliases.next) == index:
                    self._aliases.discard(index)
            raise

    def purge(self, deleted: float, stored: Stored, is_stopped: Callable[[], bool]) -> Purged:
        with self._using() as current:
            return expunge(self._client, current, deleted)

    def search(self, query: Query, sort: Sort, limit: int, offset: int = 0) -> list[Hit]:
        if offset + limit <= _WINDOW:
            hits = self._search(query, sort=_ORDERS[sort], size=limit, from_=offset, **_HITS)["hits"]["hits"]
        else:
            with closing(self._pages(query, _ORDERS[sort])) as pages:
                hits = list(islice(chain.from_iterable(pages), offset, offset + limit))
        return [Hit(hit["_id"], hit["fields"][own("group")][0]) for hit in hits]

    def count(self, query: Query) -> int:
        return int(self._search(query, size=0, track_total_hits=True)["hits"]["total"]["value"])

    def counts(self, within: Query, queries: Sequence[Query]) -> list[int]:
        counts: list[int] = []
        for batch in batches(queries, _COUNTS_AT_ONCE):
            each = {"each": {"filters": {"filters": list(map(as_filter, batch))}}}
            buckets = self._search(within, size=0, aggs=each)["aggregations"]["each"]["buckets"]
            counts += [bucket["doc_count"] for bucket in buckets]
        return counts

    def ids(self, query: Query) -> Iterator[str]:
        pages = self._pages(query, ["_shard_doc"])
        return (hit["_id"] for hit in chain(next(pages), chain.from_iterable(pages)))

    def facets(self, query: Query, sizes: Mapping[Facet, int]) -> dict[Facet, dict[str, int]]:
        counted = self._search(query, size=0, aggs={name: _terms(name, size) for name, size in sizes.items() if size})
        return {name: _values(counted["aggregations"][name]) if size else {} for name, size in sizes.items()}

    def histogram(self, query: Query, seconds: int, by: Facet | None = None, size: int = 10) -> dict[int, Bucket]:
        periods: Json = {"histogram": {"field": own("written"), "interval": seconds, "min_doc_count": 1}}
        if by:
            periods["aggs"] = {"by": _terms(by, size)}
        buckets = self._search(query, size=0, aggs={"periods": periods})["aggregations"]["periods"]["buckets"]
        return {int(row["key"]): Bucket(row["doc_count"], _values(row["by"]) if by else {}) for row in buckets}

    def outdated(self) -> int | None:
        return int(self._outdated(size=0, track_total_hits=True)["total"]["value"]) or None

    def upgrade(self, batches: Iterable[Sequence[TaggedDocument]], stored: Stored) -> None:
        """In place. It ends when all that are left are entries for which the store has no version as late."""
        left = self.outdated()
        while left:
            ids = [hit["_id"] for hit in self._outdated(size=_UPGRADED_AT_ONCE, source=False)["hits"]]
            for some in batching.batches(ids, batching.BATCH_SIZE):
                documents = stored(some)
                with self._using() as current:
                    refused = bulk(self._client, current, documents, again=True).refused
                for document_id, cause in refused.items():
                    log.warning("%s was not upgraded: %s", document_id, cause)
            self.commit()
            before, left = left, self.outdated()
            if left and left >= before:
                return

    def close(self) -> None:
        self._client.close()

    def _fill(self, index: str, documents: Sequence[TaggedDocument]) -> None:
        with self._using():
            if self._aliases.targets().get(self._aliases.next) != index:
                raise HermesError("A later `hermes reindex` has taken the place of this one.")
            for document_id, cause in bulk(self._client, self._aliases.next, documents).refused.items():
                log.warning("%s is not in the new index: %s", document_id, cause)

    def _outdated(self, **options: Any) -> Any:
        """In a random order, so that several processes seldom take the same ones."""
        query = {"function_score": {"query": {"bool": {"filter": [LIVE, OUTDATED]}}, "random_score": {}}}
        with self._using() as current:
            found = self._client.search(index=current, query=query, allow_partial_search_results=False, **options)
        return found["hits"]

    def _refresh(self, names: str) -> None:
        if self._client.indices.refresh(index=names, ignore_unavailable=True)["_shards"]["failed"]:
            raise OutageError("Elasticsearch could not refresh every shard.")

    def _search(self, query: Query, **options: Any) -> Any:
        with self._using() as current:
            index = None if "pit" in options else current
            search = partial(self._client.search, allow_partial_search_results=False)
            counted = search(index=current, **request)["aggregations"] if (request := spellings_request(query)) else {}
            written = {key for each in counted.values() for key in _values(each)}
            return search(index=index, query=live(query, written), **options)

    def _pages(self, query: Query, order: list[Any]) -> Generator[list[Json], None, None]:
        """Every hit of one snapshot. There is always a first page."""
        with self._using() as current:
            snapshot = self._client.open_point_in_time(index=current, keep_alive=_SNAPSHOT_LIFE)["id"]
        try:
            after = None
            while True:
                pit = {"id": snapshot, "keep_alive": _SNAPSHOT_LIFE}
                page = self._search(query, pit=pit, sort=order, search_after=after, size=_WINDOW, **_HITS)
                snapshot, hits = page["pit_id"], page["hits"]["hits"]
                yield hits
                if len(hits) < _WINDOW:
                    return
                after = hits[-1]["sort"]
        finally:
            with suppress(ApiError, TransportError):
                self._client.close_point_in_time(id=snapshot)

    @contextmanager
    def _using(self) -> Iterator[str]:
        """Give the alias, having made its index if that is new or was deleted."""
        try:
            with explained():
                if not self._prepared:
                    self._aliases.prepare()
                    self._prepared = True
                yield self._aliases.current
        except OutageError:
            self._prepared = False
            raise


def _terms(field: Facet, size: int) -> Json:
    return {"terms": {"field": own(field), "size": size}}


def _values(counted: Json) -> dict[str, int]:
    return {row["key"]: row["doc_count"] for row in counted["buckets"]}
