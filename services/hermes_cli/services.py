"""Every service by name. Each imports its package only when it starts."""

import signal
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from filelock import Timeout

from hermes.backend import Backend
from hermes.supervisor import Service, Supervisor, service_lock
from hermes.topics import CLEAN_NEWS, TAGGED_NEWS

_RESIDENT = "up"
_NLP_BACKLOG_PER_WORKER = 128


def _cleaner(supervisor: Supervisor) -> None:
    from hermes_cleaner.stage import CleanerStage

    backend = supervisor.backend

    def keep_pace_with_nlp() -> None:
        """Running far ahead would have each document indexed twice, once clean and once tagged."""
        deadline, backlog = time.monotonic() + 3, _NLP_BACKLOG_PER_WORKER * backend.settings.workers
        while not backend.settings.kafka and backend.bus.lag(CLEAN_NEWS, "nlp") > backlog:
            if time.monotonic() > deadline or supervisor.stop.wait(0.02):
                return

    supervisor.run_stages(CleanerStage(backend, keep_pace_with_nlp))


def _nlp(supervisor: Supervisor) -> None:
    from hermes_nlp.worker import NlpStage

    supervisor.run_stages(NlpStage(supervisor.backend.settings))


def _stories(supervisor: Supervisor) -> None:
    from hermes_stories.stage import StoriesStage

    supervisor.run_stages(StoriesStage(supervisor.backend.store))


def _persister(supervisor: Supervisor) -> None:
    from hermes_persister.stage import PersisterStage

    supervisor.run_stages(*(PersisterStage(supervisor.backend, topic) for topic in (CLEAN_NEWS, TAGGED_NEWS)))


def _indexer(supervisor: Supervisor) -> None:
    from hermes_indexer.stage import IndexerStage

    supervisor.run_stages(*(IndexerStage(supervisor.backend, topic) for topic in (CLEAN_NEWS, TAGGED_NEWS)))


def _producer(supervisor: Supervisor) -> None:
    from hermes_producer.following import follow

    follow(supervisor.backend, supervisor.stop)


PIPELINE: dict[str, Service] = {
    "cleaner": _cleaner,
    "nlp": _nlp,
    "stories": _stories,
    "persister": _persister,
    "indexer": _indexer,
}
"""What a document passes through on its way to being searchable."""
RESIDENT: dict[str, Service] = PIPELINE | {"producer": _producer}
"""What ``hermes up`` runs."""
SERVICES: dict[str, Service] = RESIDENT


@contextmanager
def running(backend: Backend, names: Collection[str]) -> Iterator[Supervisor]:
    """Start services for as long as it takes: the block's end waits for Ctrl-C or SIGTERM."""
    with Supervisor(backend, {name: SERVICES[name] for name in names}, warm_up=True) as supervisor:

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            supervisor.stop.set()

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        yield supervisor
        supervisor.stop.wait()


@contextmanager
def residing(backend: Backend, seconds: float) -> Iterator[bool]:
    """Hold the lock by which ``hermes up`` says that it will run the stages. False if another process has it."""
    lock = service_lock(backend, _RESIDENT)
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        yield False
    else:
        try:
            yield True
        finally:
            lock.release()


def stages_run_elsewhere(backend: Backend) -> bool:
    if backend.settings.kafka:
        return True
    with residing(backend, seconds=0.1) as alone:  # Another push may be holding it for a moment, to ask the same.
        return not alone
