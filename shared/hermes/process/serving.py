"""What the HTTP services share: FastAPI routes typed with msgspec structs, their errors, and a server to run them."""

import functools
import inspect
import socket
import threading
import typing
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

import msgspec
import uvicorn
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response, params
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException as AnyHttpError
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from hermes.errors import BadItemError, ForbiddenError, HermesError, NotFoundError, OutageError, UsageError

Handler = TypeVar("Handler", bound=Callable[..., Any])

MOST_JSON_BYTES = 32 * 2**20  # A request is held whole in memory.
MOST_FORM_BYTES = 4 * 2**20
"""For routes that take names and settings, and no text to annotate."""

_STATUSES: dict[type[Exception], int] = {
    NotFoundError: 404, ForbiddenError: 403, UsageError: 400, BadItemError: 422, OutageError: 503, HermesError: 500
}  # fmt: skip


class Problem(msgspec.Struct):
    """Why a request failed."""

    error: str


class Routes:
    """A router whose handlers return msgspec values, and take their JSON as a parameter called ``body``."""

    def __init__(self, tag: str, prefix: str = "", most_bytes: int = MOST_JSON_BYTES) -> None:
        self._most_bytes = most_bytes
        self.router = APIRouter(prefix=prefix, tags=[tag])
        self.schemas: dict[str, Any] = {}
        self.get, self.post, self.put, self.patch, self.delete = (
            functools.partial(self._route, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
        )

    def _route(self, method: str, path: str, **options: Any) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            @functools.wraps(handler)
            def endpoint(**arguments: Any) -> Response:
                result = handler(**arguments)
                return result if isinstance(result, Response) else json_response(result)

            hints, signature = typing.get_type_hints(handler, include_extras=True), inspect.signature(handler)
            parameters, extra = dict(signature.parameters), options.pop("openapi_extra", {})
            if "body" in hints:
                reader = Annotated[Any, Depends(_json_reader(hints["body"], self._most_bytes))]
                parameters["body"] = parameters["body"].replace(annotation=reader)
                extra["requestBody"] = {"required": True, **self._content(hints["body"])}
            responses: dict[int | str, Any] = {"default": {"description": "A failure", **self._content(Problem)}}
            if hints["return"] is not Response:
                responses[200] = self._content(hints["return"])
            endpoint.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
            self.router.add_api_route(
                path,
                endpoint,
                methods=[method],
                operation_id=handler.__name__,
                response_model=None,
                response_class=Response,
                responses=responses,
                openapi_extra=extra,
                **options,
            )
            return handler

        return register

    def _content(self, value_type: Any) -> dict[str, Any]:
        (schema,), components = msgspec.json.schema_components([value_type], ref_template="#/components/schemas/{name}")
        self.schemas |= components
        return {"content": {"application/json": {"schema": schema}}}


def json_response(value: object, status: int = 200, headers: typing.Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The request is larger than {limit // 2**20} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise UsageError("The request broke off.") from None
    return bytes(body)


def application(title: str, routes: Sequence[Routes], guards: Sequence[params.Depends] = ()) -> FastAPI:
    """An app with its description at ``app.openapi()``. FastAPI's own pages are off: they load from other hosts."""
    app = FastAPI(title=title, version=version("hermes-nlp"), openapi_url=None)
    for each in routes:
        app.include_router(each.router, dependencies=guards)
    generate = app.openapi

    @functools.cache
    def openapi() -> dict[str, Any]:
        description = generate()
        schemas = description.setdefault("components", {}).setdefault("schemas", {})
        schemas |= {name: schema for each in routes for name, schema in each.schemas.items()}
        return description

    app.openapi = openapi  # type: ignore[method-assign]
    for error_type in (HermesError, AnyHttpError, RequestValidationError):
        app.add_exception_handler(error_type, _explain)
    return app


def listen(host: str, port: int) -> socket.socket:
    """Bind before serving, so that a port in use is an error at once, and port 0 is known."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise HermesError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port.") from None
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: ASGIApp, listener: socket.socket, stop: threading.Event) -> None:
    """Block until ``stop`` is set. There is no access log, as addresses hold queries and sign-in links."""
    config = uvicorn.Config(
        app, log_config=None, access_log=False, proxy_headers=False, server_header=False, timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(config)

    def stop_when_told() -> None:
        stop.wait()
        server.should_exit = True

    threading.Thread(target=stop_when_told, daemon=True).start()
    server.run([listener])


def _json_reader(body_type: Any, most_bytes: int) -> Callable[[Request], Awaitable[Any]]:
    decoder = msgspec.json.Decoder(body_type)

    async def read_json(request: Request) -> Any:
        try:
            return decoder.decode(await read_body(request, most_bytes))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"The request's JSON is not as expected: {error}") from None

    return read_json


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, AnyHttpError):
        return json_response(Problem(error.detail), error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return json_response(Problem("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())), 400)
    return json_response(Problem(str(error)), next(code for kind, code in _STATUSES.items() if isinstance(error, kind)))
