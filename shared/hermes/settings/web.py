"""Settings for the web page and the API."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True, kw_only=True)
class WebSettings:
    host: str = "127.0.0.1"
    """The address that the web page listens on."""
    port: Annotated[int, Meta(ge=0, le=65535)] = 8700
    """Its port. With 0, any that is free."""
    public_url: Annotated[str, Meta(pattern=r"^https?://[^/\s]+/?$")] | None = None
    """Where people reach it, such as ``https://hermes.example.com``. Its host is accepted, and links begin with it."""
    allowed_hosts: tuple[str, ...] = ()
    """Further host names that requests may use. ``localhost`` and plain IP addresses always may."""
    trusted_proxies: tuple[str, ...] = ()
    """The addresses or networks of reverse proxies, whose ``X-Forwarded-For`` is believed."""
    proxy_user_header: str | None = None
    """A header, such as ``X-Forwarded-User``, by which a trusted proxy says who has signed in."""

    def web_address(self, port: int | None = None) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            self.host, f"[{self.host}]" if ":" in self.host else self.host
        )
        return (self.public_url or f"http://{host}:{port or self.port}").rstrip("/")
