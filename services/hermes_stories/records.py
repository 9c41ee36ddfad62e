"""What the stories stage keeps in the store. A *partition* is a collection and a language, as ``public/en``."""

import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from hermes.ports.store import Cell, Store
from hermes_stories.articles import Article

_COLUMN = "v1"  # The version of the stored format.
_ASSIGNMENTS, _ARTICLES, _STAMPS = "story-assignments/", "story-articles/", "story-stamps/"


def collection_of(partition: str) -> str:
    return partition.partition("/")[0]


class Assignment(msgspec.Struct, array_like=True, gc=False):
    """A document's story and original. After a deletion, only ``version`` and ``revision`` remain."""

    version: int
    revision: int
    partition: str = ""
    story: str = ""
    duplicate_of: str | None = None


@dataclass
class Changes:
    """One batch's writes. Articles are keyed by partition and id, and None removes one."""

    assignments: dict[str, Assignment] = field(default_factory=dict)
    articles: dict[tuple[str, str], Article | None] = field(default_factory=dict)


_encode = msgspec.msgpack.Encoder().encode
_decode_assignment = msgspec.msgpack.Decoder(Assignment).decode
_decode_article = msgspec.msgpack.Decoder(Article).decode


class StoryRecords:
    """Keeps every document's assignment in the store, and the features of the live ones.

    Each write gives its collections a new random stamp, which reveals other writers.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamps: dict[str, bytes] = {}

    def assignments(self, ids: Iterable[str]) -> dict[str, Assignment]:
        return {name: _decode_assignment(value) for name, value in self._get(_ASSIGNMENTS, ids).items()}

    def articles(self, collection: str) -> Iterator[Article]:
        for cell in self._store.scan("records", [_COLUMN], f"{_ARTICLES}{collection}/"):
            article = _decode_article(cell.value)
            article.language = sys.intern(cell.key.split("/", 3)[2])  # Older rows have it only in the key.
            yield article

    def changed_by_others(self, collections: Iterable[str]) -> list[str]:
        """Those of the collections whose stamp has changed since this object last wrote or read it."""
        stamps = self._get(_STAMPS, collections)
        changed = [name for name, stamp in stamps.items() if stamp != self._stamps.get(name)]
        self._stamps |= stamps
        return changed

    def save(self, changes: Changes) -> None:
        """Write a batch. Removals go first, because a deleted document's assignment no longer names its partition."""
        articles = {
            f"{_ARTICLES}{partition}/{name}": article for (partition, name), article in changes.articles.items()
        }
        if gone := [key for key, article in articles.items() if article is None]:
            self._store.remove("records", gone)
        now = time.time_ns()
        stamps = {collection_of(each): uuid.uuid4().bytes for each in {partition for partition, _ in changes.articles}}
        cells = [Cell(_STAMPS + name, _COLUMN, now, stamp) for name, stamp in stamps.items()]
        cells += [Cell(key, _COLUMN, now, _encode(article)) for key, article in articles.items() if article]
        cells += [
            Cell(_ASSIGNMENTS + name, _COLUMN, assignment.version, _encode(assignment))
            for name, assignment in changes.assignments.items()
        ]
        if cells:
            self._store.put("records", cells)
        self._stamps |= stamps

    def _get(self, prefix: str, names: Iterable[str]) -> dict[str, bytes]:
        keys = [prefix + name for name in names]
        return {cell.key.removeprefix(prefix): cell.value for cell in self._store.get("records", keys, [_COLUMN])}
