"""Which of a document's entities are on a watchlist. Nothing here imports Numba.

The stage sends the lists' keys with every batch, as sorted hashes, so no worker or NLP service keeps any lists.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import xxhash

from hermes.errors import UsageError
from hermes.messages import TaggedDocument

if TYPE_CHECKING:
    from hermes.ports.backend import Backend


class WatchedKeys:
    """The keys by which ``list:`` finds anyone on any watchlist."""

    def __init__(self, backend: "Backend") -> None:
        self._backend = backend
        self._made_from: object = None
        self._hashes = b""

    def current(self) -> bytes:
        """Their hashes, which are made again only after a change to a list, a merge or an own entity."""
        from hermes.search.ties import ties_stamp
        from hermes.search.watchlists import Watchlists

        backend = self._backend
        if not (lists := Watchlists(backend).stamp()):
            return b""
        made_from = (lists, ties_stamp(backend.store), backend.resolver.directory.own_aliases())
        if made_from != self._made_from:
            self._hashes, self._made_from = self._hashed(lists), made_from
        return self._hashes

    def _hashed(self, lists: Iterable[str]) -> bytes:
        from hermes.search import Search

        parties, hashes = Search(self._backend).parties, set[int]()
        for name in lists:
            with suppress(UsageError):  # It was removed just now.
                for collections, keys in parties.listed(name).items():
                    hashes.update(_hash(key, where) for where in collections or [""] for key in keys)
        return array("Q", sorted(hashes)).tobytes()


def watched_entities(document: TaggedDocument, hashes: bytes) -> set[int]:
    """The places in ``document.entities`` of those that have one of these keys, by their link or their spelling."""
    from hermes.names.spotting import Names  # Slow to import, and without a watchlist it is not needed.

    watched = memoryview(hashes).cast("Q")

    def is_watched(key: str, collection: str) -> bool:
        at = bisect_left(watched, wanted := _hash(key, collection))
        return at < len(watched) and watched[at] == wanted

    names, places = Names(document), {id(entity): place for place, entity in enumerate(document.entities)}
    written = [(places[id(near)], keys) for keys, *_, near in (*names.in_title, *names.in_text) if near]
    return {
        place
        for place, keys in {*enumerate(names.entities), *written}
        if any(is_watched(key, "") or is_watched(key, document.collection) for key in keys)
    }


def _hash(key: str, collection: str) -> int:
    """With no collection, the key holds in all."""
    return xxhash.xxh3_64_intdigest(f"{collection}\t{key}".encode(errors="replace"))
