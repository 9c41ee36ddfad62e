"""The stories stage: from ``annotated-news`` to ``tagged-news``."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import msgspec

from hermes.messages import Head, TaggedDocument, topics
from hermes.messages.features import AnnotatedDocument, StoryFeatures
from hermes.pipeline.stage import Output, Stage
from hermes.ports.bus import Delivery, Message
from hermes.ports.store import Store
from hermes.screening.verdicts import Row, Verdicts, judged

if TYPE_CHECKING:
    from hermes_stories.grouping import Grouper

_READ = {*Head.__struct_fields__, "collection", "kind", "language", "published", "fetched"}
_WRITTEN = ("id", "story", "duplicate_of")


class StoriesStage(Stage):
    service = "stories"
    topic = topics.ANNOTATED_NEWS

    def __init__(self, store: Store) -> None:
        self._store = store

    def process(self, batch: Sequence[Delivery]) -> Output:
        output = Output()
        documents = [each for each, _ in output.decode(batch, LazyDocument.decode)]
        self._grouper.assign([each.outline for each in documents])
        self._apply_verdicts(documents)
        for each in documents:
            document = each.outline.document
            if each.outline.features and not document.story and not document.deleted:
                output.dropped["deleted"] += 1
            else:
                output.messages.append(Message(topics.TAGGED_NEWS, document.id, each.json()))
        return output

    def warm_up(self) -> None:
        self._grouper.assign([])

    def _apply_verdicts(self, documents: Sequence["LazyDocument"]) -> None:
        """Every version of a document passes here, whatever tagged it, and so does its deletion."""
        verdicts = Verdicts(self._store)
        rows = verdicts.rows({each.outline.document.id for each in documents})
        for each in documents:
            if row := rows.get(each.outline.document.id):
                each.judge(row)
        verdicts.erase([gone.id for each in documents if (gone := each.outline.document).deleted and gone.id in rows])

    @functools.cached_property
    def _grouper(self) -> "Grouper":
        from hermes_stories.grouping import Grouper  # NumPy is slow to import, and many runs bring nothing new.

        return Grouper(self._store)


class _Undecoded(msgspec.Struct, kw_only=True, gc=False):
    schema: Literal[1] = 1
    document: dict[str, msgspec.Raw]
    features: StoryFeatures | None = None


_decode_envelope = msgspec.json.Decoder(_Undecoded).decode
_decode_document = msgspec.json.Decoder(TaggedDocument).decode
_encode = msgspec.json.Encoder().encode


@dataclass(slots=True)
class LazyDocument:
    """An annotated document with only the fields that grouping needs decoded. The rest stays JSON, for speed."""

    outline: AnnotatedDocument
    """With no text and no annotations. Its id, story and ``duplicate_of`` may be changed."""
    _fields: dict[str, msgspec.Raw]

    @classmethod
    def decode(cls, message: bytes) -> Self:
        """Read a message of ``annotated-news``, or raise ``ValueError``."""
        envelope = _decode_envelope(message)
        needed = {name: envelope.document[name] for name in _READ & envelope.document.keys()}
        outline = _decode_document(_encode(needed))
        return cls(AnnotatedDocument(document=outline, features=envelope.features), envelope.document)

    def judge(self, verdicts: Row) -> None:
        document = judged(self.document(), verdicts)
        self._fields |= {name: msgspec.Raw(_encode(getattr(document, name))) for name in ("risks", "wrong_risks")}

    def json(self) -> bytes:
        return _encode(self._fields | self._changes())

    def document(self) -> TaggedDocument:
        return msgspec.structs.replace(_decode_document(_encode(self._fields)), **self._changes())

    def _changes(self) -> dict[str, object]:
        return {name: getattr(self.outline.document, name) for name in _WRITTEN}
