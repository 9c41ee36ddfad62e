"""Named lists of entities, for ``list:NAME`` in a query."""

import re
from collections.abc import Iterable
from contextlib import suppress

import msgspec
import xxhash

from hermes.errors import ReadOnlyError, UsageError
from hermes.ports.backend import Backend
from hermes.ports.store.records import Records
from hermes.query.keys import fold

MOST_ENTITIES = 10_000

_LONGEST_NAME = 1000


class _Resolved(msgspec.Struct):
    """All the keys and ids of a list's parties. ``stamp`` stands for its names and the resolver's version."""

    stamp: str
    keys: tuple[str, ...]
    ids: list[str]
    bearers: list[int] = []
    """For each key, the place in the list of the first name that has it. Earlier releases did not save it."""


class Watchlists:
    """A list holds names as they were typed. Its own name ignores letter case."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._records = Records(backend.store, "watchlists", list[str])
        self._resolved = Records(backend.store, "watchlists-resolved", _Resolved)

    def get(self, name: str) -> list[str]:
        entities = self._records.get(name.lower())
        if entities is None:
            known = ", ".join(self.all()) or "none; `hermes watchlist add` makes one"
            raise UsageError(f"There is no watchlist called {name!r}. The lists are: {known}.")
        return entities

    def resolved(self, name: str) -> tuple[tuple[str, ...], list[str]]:
        """The keys and ids of a list's parties. They are saved, as a long list takes seconds to resolve."""
        saved = self._saved(name, self.get(name))
        return saved.keys, saved.ids

    def names_by_key(self, name: str) -> dict[str, str]:
        """For each key of a list, the name on it that has the key."""
        saved = self._saved(name, entities := self.get(name))
        return {key: entities[at] for key, at in zip(saved.keys, saved.bearers, strict=True)}

    def all(self) -> dict[str, list[str]]:
        return dict(self._records.items())

    def stamp(self) -> dict[str, int]:
        """The name of each list, with a number that every change to it alters."""
        return self._records.versions()

    def add(self, name: str, entities: Iterable[str]) -> list[str]:
        return self.replace(name, [*(self._records.get(name.lower()) or []), *entities])

    def replace(self, name: str, entities: Iterable[str]) -> list[str]:
        if not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise UsageError(f"{name!r} cannot name a watchlist. Use up to 64 letters, digits, - and _.")
        distinct = checked_names(entities)
        self._records.put(name.lower(), distinct)
        self.resolved(name)
        return distinct

    def discard(self, name: str, entities: Iterable[str]) -> list[str]:
        """A name that is not on the list as it is written takes off those that mean the same party."""
        listed, resolve = self.get(name), self._backend.resolver.resolve
        for entity in entities:
            gone = {each for each in listed if fold(each) == fold(entity)}
            gone = gone or {each for each in listed if resolve(each).identity == resolve(entity).identity}
            if not gone:
                raise UsageError(f"{entity!r} is not on the watchlist {name}.")
            listed = [each for each in listed if each not in gone]
        return self.replace(name, listed)

    def remove(self, name: str) -> None:
        self.get(name)
        self._records.remove(name.lower())
        self._resolved.remove(name.lower())

    def _saved(self, name: str, entities: list[str]) -> _Resolved:
        resolver = self._backend.resolver
        stamp = xxhash.xxh3_128_hexdigest(msgspec.json.encode([resolver.version, entities]))
        saved = self._resolved.get(name.lower())
        if not saved or saved.stamp != stamp or len(saved.bearers) != len(saved.keys):
            parties = list(map(resolver.resolve, entities))
            bearers = {key: at for at in reversed(range(len(parties))) for key in parties[at].keys}
            keys, ids = tuple(sorted(bearers)), [each for party in parties for each in party.ids]
            saved = _Resolved(stamp, keys, ids, [bearers[key] for key in keys])
            with suppress(ReadOnlyError):
                self._resolved.put(name.lower(), saved)
        return saved


def checked_names(names: Iterable[str]) -> list[str]:
    """Each name once, and none that is blank. Raises ``UsageError`` past the limits of a watchlist."""
    distinct = list(dict.fromkeys(filter(None, (name.encode(errors="replace").decode().strip() for name in names))))
    if len(distinct) > MOST_ENTITIES:
        raise UsageError(f"A watchlist holds at most {MOST_ENTITIES:,} entities.")
    if len(longest := max(distinct, key=len, default="")) > _LONGEST_NAME:
        raise UsageError(f"An entity's name has at most {_LONGEST_NAME:,} characters: {longest[:40]}…")
    return distinct
