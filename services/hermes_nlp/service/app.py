"""The NLP service: an endpoint for each task, one for all of them, and one for workers."""

import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Annotated, Any

import msgspec
from fastapi import Depends, FastAPI, Request, Response
from prometheus_client import Counter, Histogram

from hermes.errors import OutageError, UsageError
from hermes.process.serving import Routes, application, json_response, listen, read_body, serve
from hermes.process.workers import Failed, WorkerPool
from hermes.retries import OUTAGE_SECONDS, up_to, with_retries
from hermes.settings import Settings
from hermes_nlp.own_state import WorkerState
from hermes_nlp.service.annotating import Job
from hermes_nlp.service.protocol import (
    ENTITIES_HEADER,
    MESSAGES_PATH,
    Payloads,
    Result,
    Results,
    Texts,
    WatchedPayloads,
    most_message_bytes,
)
from hermes_nlp.tasks import CHUNK_SIZE, Work, annotators

log = logging.getLogger(__name__)

Pool = WorkerPool[Job, Any]

_documents = Counter("hermes_nlp_documents", "Documents that the NLP service was sent.", ["endpoint", "outcome"])
_seconds = Histogram("hermes_nlp_request_seconds", "How long the NLP service took over a batch.", ["endpoint"])
_messages = msgspec.msgpack.Decoder(Payloads | WatchedPayloads)


def run(settings: Settings, stop: threading.Event) -> None:
    """Serve until ``stop`` is set."""
    listener = listen(settings.host, settings.nlp_port)
    with (
        listener,
        closing(WorkerState(settings)) as state,
        Pool("hermes_nlp.service.annotating:job_runner", state.settings, CHUNK_SIZE) as pool,
    ):
        with_retries(state.refresh, up_to(OUTAGE_SECONDS, lambda outage: log.warning("Still waiting: %s", outage)))
        pool.warm_up()
        log.info("The NLP service is on port %d.", listener.getsockname()[1])
        serve(_app(state, pool), listener, stop)


def _app(state: WorkerState, pool: Pool) -> FastAPI:
    routes, specs, settings = Routes("nlp"), annotators(), state.settings

    def catch_up(request: Request) -> None:
        if request.method != "POST":
            return
        state.refresh()
        state.require_agreement()
        if (theirs := request.headers.get(ENTITIES_HEADER)) and theirs != state.entities_checksum():
            advice = "Give it the worker's HERMES_HBASE and HERMES_NAMESPACE, or else the same entities file."
            raise OutageError(f"The service has other own entities than the worker. {advice}")

    for name, spec in specs.items():
        _add_endpoint(routes, pool, name, (name,), spec.description)
    _add_endpoint(routes, pool, "annotate", tuple(specs), "Run every annotator")

    async def read_messages(request: Request) -> list[Work]:
        try:
            sent = _messages.decode(await read_body(request, most_message_bytes(settings)))
        except ValueError as error:
            raise UsageError(f"The request is not a list of messages: {error}") from None
        sent = sent if isinstance(sent, WatchedPayloads) else WatchedPayloads(sent, b"")
        return [Work(message, sent.watched) for message in sent.messages]

    @routes.post(MESSAGES_PATH, include_in_schema=False)
    def messages(payloads: Annotated[list[Work], Depends(read_messages)]) -> Response:
        replies = [
            reply.cause if isinstance(reply, Failed) else reply for reply in _annotate(pool, "messages", payloads)
        ]
        return Response(msgspec.msgpack.encode(replies), media_type="application/msgpack")

    @routes.get("/health", summary="Answers once the models are loaded")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.get("/openapi.json", include_in_schema=False)
    def description() -> Response:
        return json_response(app.openapi())

    app = application("Hermes NLP", [routes], [Depends(catch_up)])
    return app


def _add_endpoint(routes: Routes, pool: Pool, name: str, tasks: tuple[str, ...], summary: str) -> None:
    def endpoint(body: Texts) -> Results:
        results = _annotate(pool, name, [(tasks, text) for text in body.documents])
        return Results([Result(error=each.cause) if isinstance(each, Failed) else Result(each) for each in results])

    endpoint.__name__ = name
    routes.post(f"/v1/{name}", summary=summary)(endpoint)


def _annotate(pool: Pool, endpoint: str, jobs: Sequence[Job]) -> list[Any]:
    with _seconds.labels(endpoint).time():
        results = list(pool.map(jobs, lambda job: len(job.message if isinstance(job, Work) else job[1].text)))
    failed = sum(isinstance(result, Failed) for result in results)
    _documents.labels(endpoint, "failed").inc(failed)
    _documents.labels(endpoint, "annotated").inc(len(results) - failed)
    return results
