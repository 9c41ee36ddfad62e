"""The stories stage: from ``annotated-news`` to ``tagged-news``."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from hermes import topics
from hermes.bus import Delivery, Message
from hermes.features import AnnotatedDocument
from hermes.stage import Output, Stage
from hermes.store import Store

if TYPE_CHECKING:
    from hermes_stories.grouping import Grouper

_decoder = msgspec.json.Decoder(AnnotatedDocument)
_encode = msgspec.json.Encoder().encode


class StoriesStage(Stage):
    service = "stories"
    topic = topics.ANNOTATED_NEWS

    def __init__(self, store: Store) -> None:
        self._store = store

    def process(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        items = [item for item, _ in output.decode(batch, _decoder)]
        self._grouper.assign(items)
        for item in items:
            document = item.document
            if item.features and not document.story and not document.deleted:
                output.dropped["deleted"] += 1
            else:
                output.messages.append(Message(topics.TAGGED_NEWS, document.id, _encode(document)))
        return output

    def warm_up(self) -> None:
        self._grouper.assign([])

    @functools.cached_property
    def _grouper(self) -> "Grouper":
        from hermes_stories.grouping import Grouper  # NumPy is slow to import, and many runs bring nothing new.

        return Grouper(self._store)
