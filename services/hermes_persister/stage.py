"""The persister's stage, which runs once for ``clean-news`` and once for ``tagged-news``."""

from collections.abc import Sequence

import msgspec

from hermes.backend import Backend
from hermes.bus import Delivery
from hermes.identity import Step
from hermes.messages import CleanDocument, TaggedDocument
from hermes.stage import Output, Stage
from hermes.store.documents import PERSISTER, receipt
from hermes.topics import CLEAN_NEWS, DELAY_SECONDS


class PersisterStage(Stage):
    service = PERSISTER

    def __init__(self, backend: Backend, topic: str) -> None:
        self.topic, self.delay_seconds = topic, DELAY_SECONDS.get(topic, 0.0)
        self._backend = backend
        self._step = Step.CLEAN if topic == CLEAN_NEWS else Step.TAGGED
        self._decoder = msgspec.json.Decoder(CleanDocument if topic == CLEAN_NEWS else TaggedDocument)

    def process(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        messages = [
            (document.head(), delivery.value) for document, delivery in output.decode(batch, self._decoder.decode)
        ]
        saved = self._backend.documents.save(messages, self._step)
        # A stage may have dead-lettered an earlier message after the cleaner erased the document's letters.
        self._backend.letters.remove([head.id for head, _ in messages if head.deleted])
        output.dropped["superseded"] += len(messages) - len(saved)
        output.receipts = [receipt(head, PERSISTER, self._step) for head in saved]
        return output
