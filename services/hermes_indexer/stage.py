"""The indexer's stage, which runs once for ``clean-news`` and once for ``tagged-news``."""

from collections.abc import Sequence

import msgspec

from hermes.backend import Backend
from hermes.bus import Delivery
from hermes.identity import Step, version
from hermes.messages import TaggedDocument
from hermes.stage import Failure, Output, Stage
from hermes.store.documents import INDEXER, receipt
from hermes.topics import CLEAN_NEWS, DELAY_SECONDS

_documents = msgspec.json.Decoder(TaggedDocument)


class IndexerStage(Stage):
    service = INDEXER
    flush_seconds = 1.0

    def __init__(self, backend: Backend, topic: str) -> None:
        self.topic, self.delay_seconds = topic, DELAY_SECONDS.get(topic, 0.0)
        self._backend = backend
        self._step = Step.CLEAN if topic == CLEAN_NEWS else Step.TAGGED
        self._written = False

    def process(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        decoded = output.decode(batch, _documents)
        indexed = self._backend.documents.versions([document.id for document, _ in decoded], INDEXER)
        fresh = [pair for pair in decoded if version(pair[0], self._step) > indexed.get(pair[0].id, -1)]
        output.dropped["superseded"] += len(decoded) - len(fresh)
        if fresh:
            self._written = True
            refused = self._backend.index.write([document for document, _ in fresh])
            for document, delivery in fresh:
                if document.id in refused:
                    output.failures.append(Failure(delivery, refused[document.id]))
                else:
                    output.receipts.append(receipt(document, INDEXER, self._step))
        return output

    def flush(self) -> None:
        if self._written:
            self._backend.index.commit()
            self._written = False

    def close(self) -> None:
        self._backend.index.release()
