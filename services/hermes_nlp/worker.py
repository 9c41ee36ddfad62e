"""The NLP stage. It keeps no state, so any number can run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from hermes.errors import OutageError
from hermes.messages.topics import CLEAN_NEWS
from hermes.pipeline.stage import Failure, Output, Stage
from hermes.ports.bus import Delivery, Message
from hermes.process.workers import Failed, WorkerPool
from hermes.settings import Settings
from hermes_nlp.own_state import WorkerState
from hermes_nlp.tasks import CHUNK_SIZE, Work

if TYPE_CHECKING:
    from hermes_nlp.service.client import RemotePool


class NlpStage(Stage):
    """Annotates ``clean-news`` in worker processes, or through the NLP service if ``nlp_url`` is set."""

    service = "nlp"
    topic = CLEAN_NEWS

    def __init__(self, settings: Settings, watched: Callable[[], bytes] = bytes) -> None:
        """``watched`` gives the watchlists' keys as they are now."""
        self._watched = bytes if settings.reading == "fast" and not settings.nlp_url else watched
        self.batch_size = 2 * CHUNK_SIZE * settings.workers  # Two chunks each, so that none waits long for the slowest.
        self._state = WorkerState(settings, annotates=not settings.nlp_url)
        self._pool = _pool(self._state)

    def process(self, batch: Sequence[Delivery]) -> Output:
        self._state.refresh()
        self._state.require_agreement()
        output, watched = Output(), self._watched()
        results = self._pool.map([Work(delivery.value, watched) for delivery in batch], lambda work: len(work.message))
        for delivery, result in zip(batch, results, strict=True):
            if isinstance(result, Failed):
                output.failures.append(Failure(delivery, result.cause))
            else:
                output.messages.append(result)
        return output

    def warm_up(self) -> None:
        with suppress(OutageError):  # The first batch waits for the store.
            self._state.refresh()
            self._pool.warm_up()

    def interrupt(self) -> None:
        self._pool.close()

    def close(self) -> None:
        self._pool.close()
        self._state.close()


def _pool(state: WorkerState) -> "WorkerPool[Work, Message] | RemotePool":
    settings = state.settings
    if settings.nlp_url:
        from hermes_nlp.service.client import RemotePool

        return RemotePool(settings, state.entities_checksum)
    return WorkerPool("hermes_nlp.pipeline:message_annotator", settings, CHUNK_SIZE)
