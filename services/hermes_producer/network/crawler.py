"""Manners: one request at a time to each host, a pause between them, ``Retry-After`` and robots.txt."""

import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import urljoin

from protego import Protego

from hermes.fetching.client import Client, follow_redirects
from hermes.fetching.errors import FetchError, RefusedError, SilenceError
from hermes.fetching.exchange import Request, Response
from hermes.fetching.guard import Origin
from hermes.settings import Settings

_REST_SECONDS = 30.0
_WORTH_WAITING = 10.0
_LONGEST_CRAWL_DELAY = 60.0
_ROBOTS_SECONDS = 24 * 3600.0
_ROBOTS_BYTES = 512 * 1024
_HOSTS_REMEMBERED = 4096


class RestingError(FetchError):
    """The request was not made, because its host is being left alone for now."""


@dataclass
class _Host:
    turn: threading.Lock = field(default_factory=threading.Lock)
    crawl_delay: float = 0
    last_request: float = float("-inf")
    silences: int = 0
    rests_until: float = 0
    why_resting: str = ""
    robots: Protego | None = None
    """None while its robots.txt cannot be had, which forbids everything."""
    robots_expire: float = 0


class Crawler:
    """Safe to share between threads."""

    def __init__(self, settings: Settings, client: Client | None = None) -> None:
        self.client = client or Client(settings)
        self._pause = settings.host_pause_seconds
        self._name = settings.user_agent.partition("/")[0].partition(" ")[0]
        self._hosts = lru_cache(_HOSTS_REMEMBERED)(lambda origin: _Host())
        self._lock = threading.Lock()

    def fetch(self, request: Request) -> Response:
        """For what the user asked for. As with any feed reader, robots.txt does not apply to that."""
        return follow_redirects(self._send, request).checked()

    def crawl(self, request: Request) -> Response:
        """For a link that Hermes follows by itself."""
        return follow_redirects(self._send_if_allowed, request).checked()

    def robots(self, request: Request) -> Protego:
        host = self._host(request)
        if time.monotonic() > host.robots_expire:
            host.robots = self._fetch_robots(request)
            host.robots_expire = time.monotonic() + (_REST_SECONDS if host.robots is None else _ROBOTS_SECONDS)
        if host.robots is None:
            raise FetchError("the site's robots.txt cannot be fetched")
        host.crawl_delay = min(host.robots.crawl_delay(self._name) or 0, _LONGEST_CRAWL_DELAY)
        return host.robots

    def _fetch_robots(self, request: Request) -> Protego | None:
        try:
            response = self.fetch(Request(urljoin(request.url, "/robots.txt"), request.permit))
        except FetchError as error:
            if error.status is None:
                raise
            return Protego.parse("") if error.lasting else None
        return Protego.parse(response.body[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))  # As RFC 9309 has it.

    def _send_if_allowed(self, request: Request) -> Response:
        if not self.robots(request).can_fetch(request.url, self._name):
            raise RefusedError("the site's robots.txt forbids it")
        return self._send(request)

    def _send(self, request: Request) -> Response:
        host = self._host(request)
        with host.turn:
            response = self._send_in_turn(host, request)
            if 0 < host.rests_until - time.monotonic() <= _WORTH_WAITING:
                response = self._send_in_turn(host, request)
        return response

    def _send_in_turn(self, host: _Host, request: Request) -> Response:
        rest = host.rests_until - time.monotonic()
        if rest > _WORTH_WAITING or (rest > 0 and host.silences):
            raise RestingError(host.why_resting, retry_after=rest)
        time.sleep(max(0, rest, host.last_request + max(self._pause, host.crawl_delay) - time.monotonic()))
        try:
            response = self.client.send(request)
        except SilenceError as error:
            # One page that hangs is that page's fault. After two, nobody else is made to wait for the host.
            host.silences += 1
            if host.silences > 1:
                host.rests_until, host.why_resting = time.monotonic() + _REST_SECONDS, str(error)
            raise
        finally:
            host.last_request = time.monotonic()
        host.silences = 0
        asked = response.retry_after
        if response.status == 429 or (response.status == 503 and asked):
            host.rests_until = time.monotonic() + (_REST_SECONDS if asked is None else asked)
            host.why_resting = f"the server asked for a pause (status {response.status})"
        return response

    def _host(self, request: Request) -> _Host:
        with self._lock:
            return self._hosts(Origin.of(request.url))
