"""Settings for the web page, the API and alerts."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class WebSettings:
    host: str = "127.0.0.1"
    """The address that the web page listens on."""
