"""Every service by name, and who runs them. Each imports its package only when it starts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from filelock import Timeout

from hermes.errors import HermesError
from hermes.messages.topics import READERS
from hermes.pipeline.supervisor import Service, Supervisor
from hermes.ports.backend import Backend
from hermes_ops.purging import PORTS, purging

_UP = "up"
"""The lock by which ``hermes up`` tells pushes that it will run the stages."""


def _cleaner(supervisor: Supervisor) -> None:
    from hermes_cleaner.stage import CleanerStage

    supervisor.run_stages(CleanerStage(supervisor.backend))


def _nlp(supervisor: Supervisor) -> None:
    from hermes_nlp.watched import WatchedKeys
    from hermes_nlp.worker import NlpStage

    supervisor.run_stages(NlpStage(supervisor.backend.settings, WatchedKeys(supervisor.backend).current))


def _stories(supervisor: Supervisor) -> None:
    from hermes_stories.stage import StoriesStage

    supervisor.run_stages(StoriesStage(supervisor.backend.store))


def _persister(supervisor: Supervisor) -> None:
    from hermes_persister.stage import serve

    serve(supervisor)


def _indexer(supervisor: Supervisor) -> None:
    from hermes_indexer.stage import IndexerStage
    from hermes_indexer.upgrading import keep_upgraded

    upgrading = supervisor.start("upgrader", lambda: keep_upgraded(supervisor.backend, supervisor.stop))
    backend = supervisor.backend
    with purging(backend, ["index"] if backend.is_embedded("index") else []):  # Only its one writer can.
        supervisor.run_stages(*IndexerStage.pair(backend))
    upgrading.join()


def _alerts(supervisor: Supervisor) -> None:
    from hermes_alerts.delivery import Dispatcher
    from hermes_alerts.stage import AlertsStage

    dispatcher = Dispatcher(supervisor.backend, is_busy=lambda: is_busy(supervisor.backend))
    sending = supervisor.start("dispatcher", lambda: dispatcher.run(supervisor.stop))
    supervisor.run_stages(AlertsStage(supervisor.backend))
    sending.join()
    dispatcher.send_due()  # A push that ran the stages itself sends what it found before it ends.


def _producer(supervisor: Supervisor) -> None:
    from hermes_producer.following import follow

    follow(supervisor.backend, supervisor.stop)


def _retention(supervisor: Supervisor) -> None:
    from hermes_ops.retention import enforce

    backend = supervisor.backend
    with purging(backend, [port for port in PORTS if port != "index" or not backend.is_embedded(port)]):
        enforce(backend, supervisor.stop)


def _trends(supervisor: Supervisor) -> None:
    from hermes_trends.service import serve

    serve(supervisor.backend, supervisor.stop)


def _nlp_api(supervisor: Supervisor) -> None:
    from hermes_nlp.service.app import run

    run(supervisor.backend.settings, supervisor.stop)


PIPELINE: dict[str, Service] = {
    "cleaner": _cleaner,
    "nlp": _nlp,
    "stories": _stories,
    "persister": _persister,
    "indexer": _indexer,
    "alerts": _alerts,
}
"""The stages that every document passes through."""
BACKGROUND: dict[str, Service] = {"producer": _producer, "retention": _retention}
"""What ``hermes up`` runs beside them and the web page."""
OPTIONAL: dict[str, Service] = {"nlp-api": _nlp_api, "trends": _trends}


def standing_in(backend: Backend, services: Mapping[str, Service]) -> Supervisor:
    """Runs services for the length of one operation, each once its lock is free. A cluster has its own workers."""
    return Supervisor(backend, services if backend.is_embedded("bus") else {})


def stages_run_elsewhere(backend: Backend) -> bool:
    return not backend.is_embedded("bus") or backend.is_locked(_UP)


@contextmanager
def owning_home(backend: Backend) -> Iterator[None]:
    """Keep a second ``hermes up`` out of the home."""
    try:
        held = backend.lock(_UP).acquire(timeout=1)  # A push holds it for a moment, to see whether it is free.
    except Timeout:
        raise HermesError(f"Hermes is already running in {backend.settings.home}.") from None
    with held:
        yield


def is_busy(backend: Backend, services: Mapping[str, Service] = PIPELINE) -> bool:
    """Whether messages wait for these stages. Topics are asked in the order of the flow, so that none can slip by."""
    return any(backend.bus.lag(topic, name) for topic, names in READERS.items() for name in names if name in services)


def drain(backend: Backend, services: Mapping[str, Service] = PIPELINE) -> None:
    """Run stages until the embedded bus holds nothing for them."""
    if is_busy(backend, services):
        with Supervisor(backend, services) as supervisor:
            while is_busy(backend, services) and not supervisor.stop.wait(0.2):
                pass
