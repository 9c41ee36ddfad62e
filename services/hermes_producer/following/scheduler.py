"""Deciding which sources to visit, and when."""

import logging
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime
from urllib.parse import urlsplit

import filelock

from hermes.backend import Backend
from hermes.errors import OutageError
from hermes.sources import Health, SavedSources, Source
from hermes_producer.following.follower import Followed
from hermes_producer.network.crawler import Crawler

_log = logging.getLogger(__name__)

_TICK = 0.1
_RELOAD_SECONDS = 1.0


def follow(backend: Backend, stop: threading.Event) -> None:
    """Follow the saved sources until ``stop`` is set, noticing those that are added or removed meanwhile.

    One process follows the sources of a home. Another waits, and takes over when the first ends.
    """
    lock = filelock.FileLock(backend.path("sources.lock"))
    while not stop.is_set():
        try:
            with lock.acquire(timeout=_RELOAD_SECONDS):
                _Scheduler(backend).run(stop)
        except filelock.Timeout:
            continue


class _Scheduler:
    """The feeds of one host share a thread, so a host that hangs holds up only its own. Other sources have one each."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._crawler = Crawler(backend.settings)
        self._followed: dict[str, Followed] = {}
        self._lanes: dict[tuple[str, str], threading.Thread] = {}

    def run(self, stop: threading.Event) -> None:
        reloaded = float("-inf")
        try:
            while not stop.is_set():
                if time.monotonic() > reloaded + _RELOAD_SECONDS:
                    self._reload()
                    reloaded = time.monotonic()
                self._start_due()
                stop.wait(_TICK)
        finally:
            for followed in self._followed.values():
                followed.end()

    def _reload(self) -> None:
        try:
            saved = SavedSources(self._backend.store)
            sources = {source.id: source for source in saved.all()}
            for key in [key for key, followed in self._followed.items() if sources.get(key) != followed.source]:
                self._followed.pop(key).end()
            new = [key for key in sources if key not in self._followed]
            health = saved.health.get_many(new) if new else {}
        except OutageError as error:
            _log.debug("The saved sources cannot be read: %s", error)
            return
        for key in new:
            self._followed[key] = Followed(sources[key], health.get(key, Health()), self._backend, self._crawler)

    def _start_due(self) -> None:
        self._lanes = {lane: thread for lane, thread in self._lanes.items() if thread.is_alive()}
        now = datetime.now(UTC)
        due = defaultdict(list)
        for followed in sorted(
            (each for each in self._followed.values() if each.due <= now), key=lambda each: each.due
        ):
            due[_lane(followed.source)].append(followed)
        hosts = sum(kind == "news" for kind, _ in self._lanes)
        for lane, queue in due.items():
            if lane in self._lanes or (lane[0] == "news" and hosts >= self._backend.settings.parallel_hosts):
                continue
            hosts += lane[0] == "news"
            # A daemon, so that a read that hangs never delays shutdown. An ended source writes nothing.
            self._lanes[lane] = threading.Thread(target=_visit_each, args=[queue], name="source", daemon=True)
            self._lanes[lane].start()


def _lane(source: Source) -> tuple[str, str]:
    return source.kind, urlsplit(source.target).netloc if source.kind == "news" else source.id


def _visit_each(queue: list[Followed]) -> None:
    for followed in sorted(queue, key=lambda each: each.health.failures):
        followed.visit()
