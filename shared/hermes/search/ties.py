"""What users have said of parties: that two names are one party, or that one belongs with another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

import msgspec
import xxhash

from hermes.ports.store import Store
from hermes.ports.store.records import Records

if TYPE_CHECKING:
    from hermes.names.resolver import Resolver

Collections = tuple[str, ...]
"""Where something holds. With none, it holds in every collection."""


class Tie(msgspec.Struct, frozen=True):
    """``name`` is merged into ``party``, so that each finds the other; or is attached, so that ``party`` finds it."""

    kind: Literal["merged", "attached"]
    name: str
    party: str
    collections: Collections = ()

    def __str__(self) -> str:
        return f"{self.name} is {'merged into' if self.kind == 'merged' else 'attached to'} {self.party}"


class _Saved(msgspec.Struct):
    """A tie with the ids of its two sides, which spares a search from resolving every tie."""

    tie: Tie
    version: str
    name_ids: frozenset[str]
    party_ids: frozenset[str]


class Ties:
    """Those that hold in any of ``collections``, or all if that is None. They are read once."""

    def __init__(self, store: Store, resolver: "Resolver", collections: Collections | None) -> None:
        self._records, self._resolver = _records(store), resolver
        self._visible: list[Tie] = []
        self._leads: defaultdict[str, list[tuple[Tie, str]]] = defaultdict(list)
        for _, saved in self._records.items():
            if (holds_in := overlap(saved.tie.collections, collections)) is not None:
                saved = saved if saved.version == resolver.version else self._saved(saved.tie)
                self._visible.append(tie := msgspec.structs.replace(saved.tie, collections=holds_in))
                for each in saved.party_ids:
                    self._leads[each].append((tie, tie.name))
                for each in saved.name_ids if tie.kind == "merged" else ():
                    self._leads[each].append((tie, tie.party))

    def all(self) -> list[Tie]:
        return sorted(self._visible, key=lambda tie: (tie.party, tie.name))

    def reached(self, ids: Iterable[str], *, merged_only: bool = False) -> Iterator[tuple[Tie, str, Collections]]:
        """Each name that these parties lead to, however indirectly: the last tie, the name, and where that holds."""
        waiting: list[tuple[str, Collections]] = [(each, ()) for each in self._leads.keys() & ids]
        seen = set(waiting)
        while waiting:
            party, where = waiting.pop()
            for tie, name in self._leads.get(party, ()):
                holds_in = overlap(tie.collections, where or None)
                if holds_in is None or (merged_only and tie.kind != "merged"):
                    continue
                holds_in, ids = holds_in or where, self._resolver.resolve(name).ids
                if new := {(each, holds_in) for each in ids if (each, ()) not in seen} - seen:
                    seen |= new
                    waiting += new
                    yield tie, name, holds_in

    def add(self, ties: Iterable[Tie]) -> None:
        """Each collection has a record of its own, so that its admin can take a tie away from it alone."""
        self._records.put_many({_record(each): self._saved(each) for tie in ties for each in _by_collection(tie)})

    def remove(self, ties: Iterable[Tie]) -> None:
        self._records.remove(*(_record(each) for tie in ties for each in _by_collection(tie)))

    def _saved(self, tie: Tie) -> _Saved:
        resolve = self._resolver.resolve
        return _Saved(tie, self._resolver.version, resolve(tie.name).ids, resolve(tie.party).ids)


def ties_stamp(store: Store) -> dict[str, int]:
    """A value that every change to the ties alters."""
    return _records(store).versions()


def overlap(holds_in: Collections, granted: Collections | None) -> Collections | None:
    """Where something holds, as far as a reader may know. None if that is nowhere."""
    if not holds_in or granted is None:
        return holds_in
    return tuple(each for each in holds_in if each in granted) or None


def _records(store: Store) -> Records[_Saved]:
    return Records(store, "entity-ties", _Saved)


def _by_collection(tie: Tie) -> list[Tie]:
    return [msgspec.structs.replace(tie, collections=(each,)) for each in tie.collections] or [tie]


def _record(tie: Tie) -> str:
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode([tie.name, tie.party, tie.collections]))
