"""Named records of one kind, such as saved sources or watchlists, kept in the store."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

import msgspec

from hermes.errors import UsageError
from hermes.ports.store import Cell, Store

T = TypeVar("T")

_COLUMN = "v1"


class Records(Generic[T]):
    """A durable dictionary from names to values that msgspec can encode. The latest write wins."""

    def __init__(self, store: Store, kind: str, value_type: type[T]) -> None:
        self._store = store
        self._prefix = f"{kind}/"
        self._decoder = msgspec.json.Decoder(value_type)

    def get(self, name: str) -> T | None:
        return self.get_many([name]).get(name)

    def get_many(self, names: Sequence[str]) -> dict[str, T]:
        return dict(map(self._read, self._store.get("records", self._keys(names), [_COLUMN])))

    def items(self, prefix: str = "") -> Iterator[tuple[str, T]]:
        """The records whose names start with ``prefix``, in the order of their names."""
        return map(self._read, self._store.scan("records", [_COLUMN], self._prefix + prefix))

    def versions(self) -> dict[str, int]:
        """When each record was last written. It shows a change without decoding any."""
        cells = self._store.scan("records", [_COLUMN], self._prefix)
        return {cell.key.removeprefix(self._prefix): cell.version for cell in cells}

    def put(self, name: str, value: T) -> None:
        """A struct is checked only as it is decoded, so one with a wrong field could be saved and never read again."""
        try:
            self._decoder.decode(msgspec.json.encode(value))
        except (msgspec.ValidationError, TypeError) as error:
            raise UsageError(f"That cannot be saved: {error}") from None
        self.put_many({name: value})

    def put_many(self, values: Mapping[str, T]) -> None:
        now = time.time_ns()
        cells = [Cell(self._prefix + name, _COLUMN, now, msgspec.json.encode(value)) for name, value in values.items()]
        self._store.put("records", cells)

    def remove(self, *names: str) -> None:
        self._store.remove("records", self._keys(names))

    def _keys(self, names: Sequence[str]) -> list[str]:
        return [self._prefix + name for name in names]

    def _read(self, cell: Cell) -> tuple[str, T]:
        return cell.key.removeprefix(self._prefix), self._decoder.decode(cell.value)
