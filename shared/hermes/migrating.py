"""Copying an embedded home into a cluster, which may hold documents already and may be running."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from hermes.backend import Backend
from hermes.batching import batches
from hermes.messages import TaggedDocument
from hermes.patience import Wait, give_up, patiently
from hermes.reindexing import document_batches
from hermes.store import Cell, Table

_CELLS = 1024


@dataclass
class Migration:
    """Every write is idempotent, so one that was cut short is finished by running it again."""

    home: Backend
    cluster: Backend
    wait: Wait = give_up
    refused: dict[str, str] = field(default_factory=dict)
    """Why the cluster's index did not take a document, by id."""

    def run(self, on_batch: Callable[[int], object] = lambda count: None) -> int:
        """Return how many documents the home holds."""
        total = 0
        # The index goes first: the store's receipts will tell the cluster's indexer that these are done.
        for documents in document_batches(self.home):
            if self.cluster.settings.elasticsearch:
                patiently(partial(self._index, documents), self.wait)
            live = sum(not document.deleted for document in documents)
            total += live
            on_batch(live)
        patiently(self.cluster.index.commit, self.wait)
        for table in get_args(Table) if self.cluster.settings.hbase else ():
            for cells in batches(self.home.store.scan(table), _CELLS, lambda cell: len(cell.value)):
                patiently(partial(self._store, table, cells), self.wait)
                on_batch(0)
        return total

    def _index(self, documents: Sequence[TaggedDocument]) -> None:
        self.refused |= self.cluster.index.write(documents)

    def _store(self, table: Table, cells: list[Cell]) -> None:
        """Of a document the later version wins. Of a user, source or other record, the cluster's own does."""
        if table == "records":
            there = {(cell.key, cell.column) for cell in self.cluster.store.get(table, [cell.key for cell in cells])}
            cells = [cell for cell in cells if (cell.key, cell.column) not in there]
        self.cluster.store.put(table, cells)
