"""What every request of a user passes through: the Host check, security headers, and trusted proxies."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hermes.errors import UsageError
from hermes.process.serving import Problem, json_response
from hermes.settings import Settings

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Proxies:
    """The reverse proxies that the settings trust."""

    def __init__(self, settings: Settings) -> None:
        try:
            self._networks = [ipaddress.ip_network(proxy, strict=False) for proxy in settings.trusted_proxies]
        except ValueError as error:
            raise UsageError(f"trusted_proxies: {error}") from None

    def forwarded(self, request: Request) -> bool:
        return bool(request.client and self._has(request.client.host))

    def client_of(self, request: Request) -> str:
        """The nearest address that is not one of these."""
        hops = [hop.strip() for line in request.headers.getlist("x-forwarded-for") for hop in line.split(",")]
        address = request.client.host if request.client else ""
        while hops and self._has(address):
            address = hops.pop()
        return address

    def _has(self, address: str) -> bool:
        try:
            return any(ipaddress.ip_address(address) in network for network in self._networks)
        except ValueError:
            return False


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        names = ("localhost", settings.host, urlsplit(settings.web_address()).hostname or "", *settings.allowed_hosts)
        self._hosts = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        if scope["type"] == "lifespan" or self._is_ours(Headers(scope=scope).get("host", "")):
            await self._app(scope, receive, send_with_headers)
        else:
            refusal = Problem("Hermes does not answer to this host name. The setting allowed_hosts can add it.")
            await json_response(refusal, 400)(scope, receive, send_with_headers)

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
