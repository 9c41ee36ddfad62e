"""What a running stage has done, and the heartbeat by which other processes see it."""

import os
import socket
import time
from collections import Counter
from contextlib import suppress

import msgspec

from hermes.backend import Backend
from hermes.errors import ReadOnlyError
from hermes.store import Store
from hermes.store.records import Records

_BUSY_SECONDS, _IDLE_SECONDS = 2.0, 15.0
_SILENT_SECONDS = 3 * _IDLE_SECONDS
_FORGOTTEN_SECONDS = 3600.0


class Tally(msgspec.Struct):
    """The counts of one runner since it started."""

    service: str
    topic: str
    worker: str = msgspec.field(default_factory=lambda: f"{socket.gethostname()}-{os.getpid()}")
    handled: int = 0
    dropped: dict[str, int] = msgspec.field(default_factory=Counter)
    failed: dict[str, int] = msgspec.field(default_factory=Counter)
    """By the start of the cause."""
    busy_seconds: float = 0.0
    latency: float = 0.0
    """Seconds from the bus taking the last batch's oldest message until the stage had handled it."""
    rate: float = 0.0
    """Messages a second, since the heartbeat before."""
    outage: str | None = None
    """What the runner is waiting out, if anything."""
    seen: float = 0.0


class Heartbeat:
    def __init__(self, backend: Backend, tally: Tally) -> None:
        self._backend, self._tally = backend, tally
        self._name = f"{tally.service}/{tally.topic}/{tally.worker}"
        self._handled = 0

    def beat(self) -> None:
        """Publish the tally, if it is due."""
        tally, now = self._tally, time.time()
        changing = tally.handled != self._handled or tally.rate or tally.outage
        if now - tally.seen >= (_BUSY_SECONDS if changing else _IDLE_SECONDS):
            tally.rate = (tally.handled - self._handled) / (now - tally.seen)
            tally.seen, self._handled = now, tally.handled
            _records(self._backend.store).put(self._name, tally)

    def end(self) -> None:
        _records(self._backend.store).remove(self._name)


def running(store: Store) -> list[Tally]:
    """The tallies of the runners that were heard from lately."""
    tallies, now = dict(_records(store).items()), time.time()
    with suppress(ReadOnlyError):
        _records(store).remove(*(name for name, tally in tallies.items() if now - tally.seen > _FORGOTTEN_SECONDS))
    return [tally for tally in tallies.values() if now - tally.seen < _SILENT_SECONDS]


def _records(store: Store) -> Records[Tally]:
    return Records(store, "runners", Tally)
