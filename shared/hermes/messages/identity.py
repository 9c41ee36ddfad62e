"""Ids, collections and versions: what makes two messages the same document, and which of them is the later."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import msgspec
import xxhash

from hermes.errors import Unreadable, UsageError
from hermes.messages import Collection, Head, RawItem

PUBLIC, PRIVATE = "public", "private"
"""The default collections: for news and posts from the open web, and for all else."""
SHORT_ID = 12  # Characters of an id that results show: short enough to copy, and unique among billions.

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_REPLAYS = 512  # What 63 bits leave room for, beside a revision in microseconds and a step.


class Step(IntEnum):
    """How far one revision of a document has come. A later step overwrites an earlier one."""

    RAW = 0
    CLEAN = 1
    TAGGED = 2
    DELETED = 3


class KeyedItem(RawItem, kw_only=True):
    """An item on its way to the bus, which still has the key from which its id was made."""

    key: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET


def checked_collection(name: str | None) -> str | None:
    """A collection's name as a person typed it."""
    try:
        return str(msgspec.convert(name.lower(), Collection)) if name else None
    except msgspec.ValidationError:
        raise UsageError(f"{name!r} cannot name a collection. Use up to 64 letters, digits, - and _.") from None


def checked_collections(names: Iterable[str]) -> list[str]:
    """Several, each once and in order. An empty name is refused, as to name none often means every one."""
    listed = [names] if isinstance(names, str) else list(names)
    if not all(listed):
        raise UsageError("A collection's name cannot be empty.")
    return sorted({str(checked_collection(name)) for name in listed})


def document_id(collection: str, *key: str) -> str:
    """Hash an item's own key, whose first part says what sort of key it is: ``("url", address)``.

    Each part is preceded by its length, so that no two different keys give the same bytes.
    """
    joined = "".join(f"{len(part)}:{part}" for part in (collection, *key))
    return hashlib.sha256(joined.encode(errors="surrogatepass")).hexdigest()[:32]


def variant_id(taken: str, content: str) -> str:
    """The id of an item whose own is ``taken`` by another, from its ``fingerprint``."""
    return document_id("", "variant", taken, content)


def fingerprint(item: RawItem) -> str:
    """A hash of the content, leaving out when it was fetched and by which link."""
    stated = (item.kind, item.title, item.published, item.language, item.authors, (item.url or "").partition("?")[0])
    return xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode((*stated, item.text, item.html, item.body)))


def link_hash(url: str) -> str:
    return xxhash.xxh32_hexdigest(url.encode(errors="replace"))


def known_by_content(item: Unreadable) -> Unreadable:
    """For what came through a pipe or an upload, where the next one has a "line 2" of its own."""
    return item._replace(id=item.id or document_id("", "unreadable", item.origin, item.cause, item.payload.hex()))


def revision_at(moment: datetime) -> int:
    return max(0, (moment - _EPOCH) // timedelta(microseconds=1))


def version(head: Head, step: Step) -> int:
    """Order by revision, then replay count, then step, in 63 bits. The 512th replay counts as a microsecond."""
    return (head.revision * _REPLAYS + head.replay) * len(Step) + (Step.DELETED if head.deleted else step)


def at_step(number: int, step: Step) -> int:
    """The version that the same revision and replay has at another step."""
    return number - number % len(Step) + step


def revision_of(number: int) -> int:
    """The revision that a version belongs to."""
    return number // len(Step) // _REPLAYS


def replay_of(number: int) -> int:
    return number // len(Step) % _REPLAYS
