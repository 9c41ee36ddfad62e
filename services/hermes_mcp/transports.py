"""The two ways to reach the server, and who asks over each: standard input, and HTTP with a user's token."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import anyio
import anyio.to_thread
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from msgspec import structs
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from hermes.access.credentials import Credentials
from hermes.access.http import Proxies, SecurityMiddleware
from hermes.access.users import User, Users
from hermes.errors import HermesError
from hermes.ports.backend import Backend
from hermes.process.background import BackgroundThread
from hermes.process.serving import Problem, json_response, listen, serve
from hermes_mcp.server import mcp_server
from hermes_ops.context import Context

_CONTEXT = "hermes.context"  # Its key in a request's scope.
_NO_TOKEN = "Send a token from `hermes user token NAME`, in the header Authorization: Bearer TOKEN."


def serve_stdio(local: Context, user_name: str | None) -> None:
    """Block until the assistant closes standard input. Meanwhile the SDK turns any other output to standard error."""

    def caller() -> Context:
        user = local.user if user_name is None else Users(local.backend.store).require(user_name)
        return _reader(local.backend, user, "standard input")

    async def run() -> None:
        server = mcp_server(lambda request: caller())
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    caller()  # An unknown user is refused at once.
    anyio.run(run)


def http_app(backend: Backend) -> ASGIApp:
    """It keeps no sessions, so every request is checked, and any number of these may stand behind one address."""
    # SecurityMiddleware checks the Host, as it does for the web page. No page of any origin has a use for this server.
    security = TransportSecuritySettings(validate_host=False, allowed_origins=[])
    server = mcp_server(lambda call: call.request.scope[_CONTEXT])  # type: ignore[union-attr]
    app = server.streamable_http_app(json_response=True, stateless_http=True, transport_security=security)
    proxies = Proxies(backend.settings)

    async def with_token(scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = app
        if scope["type"] == "http":
            request = Request(scope)
            try:
                if user := await anyio.to_thread.run_sync(_holder, backend, request):
                    scope[_CONTEXT] = _reader(backend, user, proxies.client_of(request))
                else:
                    answer = json_response(Problem(_NO_TOKEN), 401, {"WWW-Authenticate": "Bearer"})
            except HermesError as error:
                answer = json_response(Problem(str(error)), 503)
        await answer(scope, receive, send)

    return SecurityMiddleware(with_token, backend.settings)


@contextmanager
def serving_http(backend: Backend, host: str, port: int) -> Iterator[str]:
    """Serve for the length of a ``with`` block, which is given the address."""
    app, stop = http_app(backend), threading.Event()
    with listen(host, port) as listener:
        address = replace(backend.settings, host=host, public_url=None).web_address(listener.getsockname()[1])
        thread = BackgroundThread(lambda: serve(app, listener, stop), "mcp")
        thread.start()
        try:
            yield f"{address}/mcp"
        finally:
            stop.set()
            thread.join()


def _holder(backend: Backend, request: Request) -> User | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    name = Credentials(backend.store).holder(token.strip(), "token") if scheme.lower() == "bearer" else None
    return Users(backend.store).get(name) if name else None


def _reader(backend: Backend, user: User, address: str) -> Context:
    """An assistant is never an admin. With an address it is not a local caller either, who is told of hidden ids."""
    return Context(backend, structs.replace(user, role="reader"), address)
