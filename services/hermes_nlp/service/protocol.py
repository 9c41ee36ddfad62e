"""What the NLP service is sent, and what it answers."""

from typing import Annotated

from msgspec import Meta, Struct

from hermes.batching import BATCH_BYTES
from hermes.messages import Instant, Kind, TaggedDocument
from hermes.ports.bus import Message
from hermes.settings import Settings

MOST_DOCUMENTS = 1000
"""In one request, whose answers are all held in memory until the last is ready."""
MESSAGES_PATH = "/v1/messages"
ENTITIES_HEADER = "Hermes-Entities"
"""The checksum of a worker's own entities, if it has any. The service refuses to work with others."""
_MOST_WATCHED_BYTES = 2**26  # Eight million keys: a million names, at several keys each.


class Text(Struct, kw_only=True, forbid_unknown_fields=True):
    """Plain text to annotate. Relative times count from ``published``, or else from now."""

    text: str
    language: Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$", examples=["en"])]
    id: str | int | None = None
    title: str | None = None
    kind: Kind = "article"
    published: Instant | None = None
    targets: list[tuple[int, int]] = []


class Texts(Struct):
    documents: Annotated[list[Text], Meta(max_length=MOST_DOCUMENTS)]


class Result(Struct, omit_defaults=True):
    """A tagged document, or why there is none."""

    document: TaggedDocument | None = None
    error: str | None = None


class Results(Struct):
    """One for each document, in the same order."""

    results: list[Result]


Payloads = Annotated[list[bytes], Meta(max_length=MOST_DOCUMENTS)]
"""What a worker sends, in MessagePack: messages from ``clean-news``."""


class WatchedPayloads(Struct):
    """What it sends in their place if there is a watchlist."""

    messages: Payloads
    watched: Annotated[bytes, Meta(max_length=_MOST_WATCHED_BYTES)]


Replies = list[Message | str]
"""For workers, in MessagePack: for each message from ``clean-news``, the one for ``annotated-news`` or a cause."""


def most_message_bytes(settings: Settings) -> int:
    """The largest request from a worker: a full batch, the watchlists, and the longest text at 6 bytes a character."""
    return BATCH_BYTES + _MOST_WATCHED_BYTES + 6 * settings.max_text_mb * 2**20
