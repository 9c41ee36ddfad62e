"""Rebuilding the index from the store, while searches and the stages go on."""

import time
from collections.abc import Callable, Iterator
from itertools import groupby

from hermes.backend import Backend
from hermes.batching import batches
from hermes.errors import HermesError, UsageError
from hermes.messages import TaggedDocument
from hermes.query.tree import EVERYTHING
from hermes.store.documents import INDEXER, PERSISTER
from hermes.topics import READERS

_BATCH = 256
_CHECK_SECONDS = 0.2
_RECEIPT_SECONDS = 5.0
"""Well above the second that an indexer takes from writing a document to saving its receipt."""


def reindex(backend: Backend, on_batch: Callable[[int], object] = lambda count: None, patience: float = 120.0) -> int:
    """Return how many documents the new index was filled with. ``patience`` is for a persister that is behind."""
    if backend.settings.elasticsearch and not backend.settings.hbase:
        _check_same_installation(backend)
    total = 0

    def stored() -> Iterator[list[TaggedDocument]]:
        nonlocal total
        # From here on, what the indexer writes reaches the new index. What it wrote before must come from the store.
        _await_indexer_receipts(backend)
        _await_persister(backend, patience)
        for batch in document_batches(backend):
            yield batch
            live = sum(not document.deleted for document in batch)
            total += live
            on_batch(live)

    backend.index.rebuild(stored())
    return total


def document_batches(backend: Backend) -> Iterator[list[TaggedDocument]]:
    """Every stored document and tombstone."""
    return batches(backend.documents.scan(), _BATCH, lambda document: len(document.text))


def _check_same_installation(backend: Backend) -> None:
    """With one setting forgotten, a cluster's index would be replaced by what lies in someone's home."""
    newest = [hit.id for hit in backend.index.search(EVERYTHING, "newest", _BATCH)]
    if len(backend.documents.cleaned(newest)) < len(newest):
        raise UsageError(f"The index has documents that {backend.settings.home} never had. Is HERMES_HBASE set?")


def _await_indexer_receipts(backend: Backend) -> None:
    topics = [topic for topic, readers in READERS.items() if INDEXER in readers]
    deadline = time.monotonic() + _RECEIPT_SECONDS
    while any(backend.bus.lag(topic, INDEXER) for topic in topics) and time.monotonic() < deadline:
        time.sleep(_CHECK_SECONDS)


def _await_persister(backend: Backend, patience: float) -> None:
    late = dict(_indexed_but_not_stored(backend))
    deadline = time.monotonic() + patience
    while late:
        stored = backend.documents.versions(list(late), PERSISTER)
        refused = {letter.id for letter in backend.letters.get(list(late)) if letter.stage == PERSISTER}
        still = {key: number for key, number in late.items() if stored.get(key, -1) < number and key not in refused}
        if len(still) < len(late):
            late, deadline = still, time.monotonic() + patience
        elif time.monotonic() > deadline:
            raise HermesError(
                f"The store lacks {len(late):,} of the indexed documents. Is `hermes serve persister` running? "
                "The index was left as it is."
            )
        time.sleep(_CHECK_SECONDS)


def _indexed_but_not_stored(backend: Backend) -> Iterator[tuple[str, int]]:
    for key, receipts in groupby(backend.store.scan("documents", [INDEXER, PERSISTER]), lambda cell: cell.key):
        versions = {receipt.column: receipt.version for receipt in receipts}
        if versions.get(INDEXER, -1) > versions.get(PERSISTER, -1):
            yield key, versions[INDEXER]
