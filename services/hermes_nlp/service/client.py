"""Annotating through the NLP service, for a worker that is given its address."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from functools import partial
from http import HTTPStatus

import msgspec
import urllib3

from hermes.batching import batches
from hermes.errors import HermesError, OutageError
from hermes.fetching.redaction import redact
from hermes.ports.bus import Message
from hermes.process.background import in_background
from hermes.process.workers import Failed
from hermes.settings import Settings
from hermes_nlp.service.protocol import ENTITIES_HEADER, MESSAGES_PATH, MOST_DOCUMENTS, Replies, WatchedPayloads
from hermes_nlp.tasks import Work

_CONNECT_SECONDS = 10  # A service that is up accepts at once. Giving up costs only a retry.
_replies = msgspec.msgpack.Decoder(Replies)


class RemotePool:
    """Sends a ``WorkerPool``'s work to the service. The operator sets the address, so a private one is allowed."""

    def __init__(self, settings: Settings, entities_checksum: Callable[[], str]) -> None:
        self._entities_checksum = entities_checksum
        address = settings.nlp_url or ""
        self._url = (address if "//" in address else f"http://{address}").rstrip("/") + MESSAGES_PATH
        self._name = f"The NLP service at {redact(address)}"
        self._item_seconds = settings.item_seconds
        self._http = urllib3.PoolManager(retries=False)
        self._closed: Future[urllib3.BaseHTTPResponse] = Future()

    def map(self, items: Iterable[Work], size: Callable[[Work], int]) -> Iterator[Message | Failed]:
        return (result for batch in batches(items, MOST_DOCUMENTS, size) for result in self._annotate(batch))

    def warm_up(self) -> None:
        """The service does its own."""

    def close(self) -> None:
        """A call that is waiting for the service ends at once, as in an outage."""
        with suppress(InvalidStateError):
            self._closed.set_exception(OutageError(f"{self._name} is no longer waited for."))
        self._http.clear()

    def _post(self, batch: list[Work]) -> urllib3.BaseHTTPResponse:
        # The service may take item_seconds over each document, and as long to start a worker.
        timeout = urllib3.Timeout(connect=_CONNECT_SECONDS, read=self._item_seconds * (len(batch) + 1))
        messages, watched = [work.message for work in batch], batch[0].watched
        body = msgspec.msgpack.encode(WatchedPayloads(messages, watched) if watched else messages)
        headers = {ENTITIES_HEADER: self._entities_checksum()}
        request = partial(self._http.request, "POST", self._url, body, headers=headers, timeout=timeout)
        return wait([in_background(request), self._closed], return_when=FIRST_COMPLETED).done.pop().result()

    def _annotate(self, batch: list[Work]) -> list[Message | Failed]:
        try:
            response = self._post(batch)
        except urllib3.exceptions.HTTPError as error:
            raise OutageError(f"{self._name} cannot be used: {redact(str(error))}") from error
        if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:  # A proxy may take less than the service does.
            if len(batch) == 1:
                return [Failed("too large for the NLP service")]
            return self._annotate(batch[: len(batch) // 2]) + self._annotate(batch[len(batch) // 2 :])
        if response.status >= 500 or response.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise OutageError(
                f"{self._name} answered {response.status}: {response.data[:400].decode(errors='replace')}"
            )
        try:
            replies = _replies.decode(response.data)
        except ValueError:
            answer = f"it answered {response.status}. Check nlp_url."
            raise HermesError(f"{self._name} is not `hermes serve nlp-api`: {answer}") from None
        return [Failed(reply) if isinstance(reply, str) else reply for reply in replies]
