"""A timeline of a Mastodon server: streamed if there is a token, and polled if not."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode, urlsplit

import msgspec

from hermes.errors import UsageError
from hermes.fetching.errors import FetchError
from hermes.fetching.exchange import Request, typed_request
from hermes.sources import Steps
from hermes_producer.following.visit import Visit
from hermes_producer.posts.mastodon import status_post
from hermes_producer.sources.answers import line_batches, parsed, read_each
from hermes_producer.sources.kept_posts import Change, apply_changes

_PAGE = 40
_LOOKUP = 20
_RECHECKED = 200
_POLLS_A_RECHECK = 20
_SILENCE = 90.0


class Timeline(NamedTuple):
    path: str
    stream: str | None
    account: str | None = None


class _Mark(msgspec.Struct):
    newest: str | None = None
    recent: list[str] = []
    """The latest statuses, which are looked up again for the edits and deletions that no stream told of."""
    rechecked: float = 0


class _Identified(msgspec.Struct):
    id: str


def timeline_at(url: str) -> Timeline:
    """Take the address at which the timeline is seen in a browser."""
    path = unquote(urlsplit(url).path).strip("/")
    if path in ("", "public"):
        return Timeline("timelines/public?", "public")
    if path == "public/local":
        return Timeline("timelines/public?local=true&", "public/local")
    if path == "home":
        return Timeline("timelines/home?", "user")
    if tag := re.fullmatch(r"tags/([^/]+)", path):
        return Timeline(f"timelines/tag/{quote(tag[1])}?", f"hashtag?tag={quote(tag[1])}")
    if account := re.fullmatch(r"@([^/]+)", path):
        return Timeline("accounts/{}/statuses?", None, account[1])
    raise UsageError("A Mastodon address is a server, or its /public/local, /home, /tags/NAME or /@NAME.")


def follow_timeline(visit: Visit) -> Steps:
    reader = _Reader(visit)
    if reader.timeline.stream is None or visit.source.secret is None:
        yield from reader.catch_up()
        if time.time() > reader.mark.rechecked + _POLLS_A_RECHECK * (visit.source.every or 30):
            yield from reader.recheck()
        return
    # The stream is opened first, so that nothing falls between the last page and the first event.
    with visit.crawler.client.stream(reader.stream_request(), _SILENCE) as (response, blocks):
        response.checked()
        yield from reader.recheck()
        yield from reader.catch_up()
        for events in _event_batches(blocks):
            yield from reader.deliver(events)


class _Reader:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._server = typed_request(visit.source.target, visit.source.read_secret())
        self.timeline = timeline_at(visit.source.target)
        self.mark = visit.position.get("mark", _Mark) or _Mark()

    def stream_request(self) -> Request:
        """The stream may be on another host. The server names that one, so it is guarded."""
        own = urlsplit(self._server.url)
        match parsed(self._get("v2/instance"), dict[str, Any]):
            case {"configuration": {"urls": {"streaming": str(named)}}}:
                host = urlsplit(named).netloc
            case _:
                host = own.netloc
        url = f"{own.scheme}://{host}/api/v1/streaming/{self.timeline.stream}"
        headers = {"Authorization": f"Bearer {self._visit.source.read_secret()}", "Accept": "text/event-stream"}
        return Request(url, self._server.permit, headers=headers)

    def catch_up(self) -> Steps:
        """Page forward with ``min_id``. The first visit takes the latest page."""
        path = self.timeline.path
        if self.timeline.account:
            account = parsed(self._get(f"v1/accounts/lookup?acct={quote(self.timeline.account)}"), _Identified)
            path = path.format(quote(account.id))
        while True:
            newest = self.mark.newest
            query = urlencode({"limit": _PAGE} | ({"min_id": newest} if newest else {}))
            page = parsed(self._get(f"v1/{path}{query}"), list[msgspec.Raw])
            if page:
                yield from self.deliver([("update", bytes(status)) for status in reversed(page)])
            if self.mark.newest == newest:
                return

    def recheck(self) -> Steps:
        self.mark.rechecked = time.time()
        events = []
        for start in range(0, len(self.mark.recent), _LOOKUP):
            asked = self.mark.recent[start : start + _LOOKUP]
            try:
                found = parsed(self._get("v1/statuses?" + urlencode({"id[]": asked}, True)), list[msgspec.Raw])
            except FetchError as error:
                if error.status not in (404, 405):
                    raise
                self._visit.warn("this server is older than Mastodon 4.3, so only its stream tells of deletions")
                break
            statuses = {parsed(bytes(status), _Identified).id: bytes(status) for status in found}
            events += [
                ("status.update", statuses[key]) if key in statuses else ("delete", key.encode()) for key in asked
            ]
        if self.mark.recent:
            yield from self.deliver(events)

    def deliver(self, events: list[tuple[str, bytes]]) -> Steps:
        changes, failures = read_each(events, self._changes, self._visit.source.label)
        yield from failures
        yield from apply_changes(self._visit, changes, {"mark": self.mark} if events else {})

    def _changes(self, event: tuple[str, bytes]) -> Iterator[Change]:
        name, data = event
        mark = self.mark
        if name == "delete":
            mark.recent = [key for key in mark.recent if key != data.decode()]
            yield data.decode(), None
        elif name in ("update", "status.update"):
            if name == "update":
                own_id = msgspec.json.decode(data, type=_Identified).id
                mark.newest = max(mark.newest or "", own_id, key=lambda key: (len(key), key))
            post = status_post(msgspec.json.decode(data))
            if post.source_id not in mark.recent:
                mark.recent = [*mark.recent, post.source_id][-_RECHECKED:]
            yield post.source_id, post

    def _get(self, path: str) -> bytes:
        own = urlsplit(self._server.url)
        return self._visit.crawler.fetch(replace(self._server, url=f"{own.scheme}://{own.netloc}/api/{path}")).body


def _event_batches(blocks: Iterator[bytes]) -> Iterator[list[tuple[str, bytes]]]:
    """Server-sent events, each a name and its data. A heartbeat gives an empty batch."""
    name, data = "", list[bytes]()
    for lines in line_batches(blocks):
        events = []
        for line in lines:
            field, _, value = line.partition(b":")
            if field == b"event":
                name = value.strip().decode(errors="replace")
            elif field == b"data":
                data.append(value.removeprefix(b" "))
            elif not line and data:
                events.append((name, b"\n".join(data)))
                name, data = "", []
        yield events
