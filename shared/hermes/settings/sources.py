"""Settings for sources on the network."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

Seconds = Annotated[float, Meta(gt=0)]


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    allow_hosts: tuple[str, ...] = ()
    """Private hosts that fetched links may lead to: names, ``*.corp.example``, addresses or ``10.0.0.0/8``."""
    proxy: str | None = field(default=None, repr=False)
    """The HTTP proxy for outbound requests. By default ``HTTPS_PROXY`` and ``HTTP_PROXY``; ``NO_PROXY`` holds too."""
    ca_file: Path | None = None
    """A PEM file of certificate authorities to trust beside the system's, for HTTPS, WebSockets and IMAP."""
    user_agent: str = "Hermes/0.1 (self-hosted news reader)"
    """How Hermes names itself to servers. Add a contact address. robots.txt is matched against its first word."""
    fetch_seconds: Seconds = 20.0
    """How long a server may say nothing. A whole download may take six times as long."""
    max_download_mb: Annotated[int, Meta(ge=1)] = 100
    """The largest feed, page or file to download, in megabytes after decompression."""
    host_pause_seconds: Annotated[float, Meta(ge=0)] = 0.5
    """The least time between two requests to one host. A longer ``Crawl-delay`` in its robots.txt wins."""
    parallel_hosts: Annotated[int, Meta(ge=1)] = 64
    """How many hosts' feeds are polled at once."""
    silent_hours: Seconds = 72.0
    """After this long with nothing new, a source is shown as silent."""
