"""The indexer's stage: it makes the latest version of each document searchable."""

import time
from collections.abc import Sequence

import msgspec

from hermes.messages import Head, TaggedDocument
from hermes.messages.identity import version
from hermes.pipeline.sinks import Sink, decode_head
from hermes.pipeline.stage import Failure, Output
from hermes.ports.bus import Delivery
from hermes.ports.store.documents import INDEXER, PERSISTER, receipt

_REST_SECONDS = 0.3
"""The least time between commits, so that a trickle does not make a segment of each document."""
_PAUSE_PER_DOCUMENT, _LONGEST_PAUSE = 0.005, 2.0
"""Seconds with no message that end a burst. The longer it has been, the likelier it is that more follow."""
_BACKLOG, _BURST_SECONDS = 32, 5.0
"""A burst is a run of batches of at least this size, at most this far apart. A smaller batch has caught up."""
_BULK_DOCUMENTS = 1000

_documents = msgspec.json.Decoder(TaggedDocument)


class IndexerStage(Sink):
    service = INDEXER
    _unflushed = 0
    _flushed = -_REST_SECONDS
    _burst, _burst_ends = 0, 0.0

    def write(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        fresh = self._not_superseded(list(output.decode(batch, decode_head)), output)
        if not fresh:
            return output
        self._unflushed += len(fresh)
        # A commit does not end a burst, or slow batches would each make a segment, and all be merged over and over.
        goes_on = len(fresh) >= _BACKLOG and self.last_batch < self._burst_ends
        self._burst, self._burst_ends = len(fresh) + self._burst * goes_on, self.last_batch + _BURST_SECONDS
        documents = output.decode((delivery for _, delivery in fresh), _documents.decode)
        refused = self.backend.index.write(document for document, _ in documents)
        output.failures += [Failure(delivery, refused[head.id]) for head, delivery in fresh if head.id in refused]
        failed = {failure.delivery for failure in output.failures}
        indexed = [head for head, delivery in fresh if not (failed and delivery in failed)]
        output.receipts = [receipt(head, INDEXER, self.step) for head in indexed]
        return output

    def is_flush_due(self, waited: float, *, idle: bool) -> bool:
        index, is_bulk = self.backend.index, self._burst >= _BULK_DOCUMENTS
        if not self._unflushed or waited >= (index.bulk_commit_seconds if is_bulk else index.commit_seconds):
            return True
        now, pause = time.monotonic(), min(self._burst * _PAUSE_PER_DOCUMENT, _LONGEST_PAUSE)
        return idle and now - self.last_batch >= pause and now - self._flushed >= _REST_SECONDS

    def flush(self) -> None:
        if self._unflushed:
            self.backend.index.commit()
            self._unflushed, self._flushed = 0, time.monotonic()

    def close(self) -> None:
        self.backend.index.release()

    def _not_superseded(self, messages: list[tuple[Head, Delivery]], output: Output) -> list[tuple[Head, Delivery]]:
        """A later version that the persister has seen is on its way here too, so an earlier one need not be indexed."""
        ids, documents = [head.id for head, _ in messages], self.backend.documents
        indexed, stored = documents.versions(ids, INDEXER), documents.versions(ids, PERSISTER)
        fresh = [
            (head, delivery)
            for head, delivery in messages
            if version(head, self.step) >= max(indexed.get(head.id, -1) + 1, stored.get(head.id, -1))
        ]
        output.dropped["superseded"] += len(messages) - len(fresh)
        return fresh
