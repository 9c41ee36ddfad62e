"""The stories stage: from ``annotated-news`` to ``tagged-news``."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import msgspec

from hermes import topics
from hermes.bus import Delivery, Message
from hermes.features import AnnotatedDocument, StoryFeatures
from hermes.messages import Head, TaggedDocument
from hermes.stage import Failure, Output, Stage
from hermes.store import Store

if TYPE_CHECKING:
    from hermes_stories.grouping import Grouper

_NEEDED = {*Head.__struct_fields__, "collection", "kind", "language", "published", "fetched"}


class _Unread(msgspec.Struct, kw_only=True, gc=False):
    """An ``AnnotatedDocument`` whose document's fields are still JSON, as most go on just as they came."""

    schema: Literal[1] = 1
    document: dict[str, msgspec.Raw]
    features: StoryFeatures | None = None


_decoder = msgspec.json.Decoder(_Unread)
_decode_document = msgspec.json.Decoder(TaggedDocument).decode
_encode = msgspec.json.Encoder().encode


class StoriesStage(Stage):
    service = "stories"
    topic = topics.ANNOTATED_NEWS

    def __init__(self, store: Store) -> None:
        self._store = store

    def process(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        items, wholes = [], []
        for unread, delivery in output.decode(batch, _decoder):
            try:
                head = _decode_document(
                    _encode({key: unread.document[key] for key in _NEEDED & unread.document.keys()})
                )
            except ValueError as error:
                output.failures.append(Failure(delivery, f"not a valid document: {error}"))
                continue
            items.append(AnnotatedDocument(document=head, features=unread.features))
            wholes.append(unread.document)
        self._grouper.assign(items)
        for item, whole in zip(items, wholes, strict=True):
            head = item.document
            if item.features and not head.story and not head.deleted:
                output.dropped["deleted"] += 1
            else:
                tagged = _encode(whole | {"story": head.story, "duplicate_of": head.duplicate_of})
                output.messages.append(Message(topics.TAGGED_NEWS, head.id, tagged))
        return output

    def warm_up(self) -> None:
        self._grouper.assign([])

    @functools.cached_property
    def _grouper(self) -> "Grouper":
        from hermes_stories.grouping import Grouper  # NumPy is slow to import, and many runs bring nothing new.

        return Grouper(self._store)
