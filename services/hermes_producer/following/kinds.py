"""The kinds of source: those built in, and those that other packages add."""

from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple, cast

from hermes.errors import UsageError
from hermes_producer.following.visit import Follower

ENTRY_POINTS = "hermes.sources"


class Kind(NamedTuple):
    function: str
    every: float
    """Seconds between polls, or before a stream that ended is opened again."""
    options: tuple[str, ...] | None = ()
    """The options that it takes. None stands for any."""

    def load(self) -> Follower:
        return cast(Follower, EntryPoint("", self.function, ENTRY_POINTS).load())


_BUILT_IN = {
    "news": Kind("hermes_producer.sources.news:follow_news", 300, ("full_text",)),
    "folder": Kind("hermes_producer.sources.folder:follow_folder", 5),
    "imap": Kind("hermes_producer.sources.imap:follow_mailbox", 60, ("oauth",)),
    "x": Kind("hermes_producer.sources.x.search:follow_search", 300, ("budget", "api")),
    "x-stream": Kind("hermes_producer.sources.x.stream:follow_stream", 5, ("budget", "api")),
    "mastodon": Kind("hermes_producer.sources.mastodon:follow_timeline", 30),
    "bluesky": Kind("hermes_producer.sources.bluesky:follow_jetstream", 2, ("api",)),
}


def all_kinds() -> dict[str, Kind]:
    return {entry.name: Kind(entry.value, 300, None) for entry in entry_points(group=ENTRY_POINTS)} | _BUILT_IN


def kind_named(name: str) -> Kind:
    kind = _BUILT_IN.get(name) or all_kinds().get(name)
    if kind is None:
        raise UsageError(f"no installed package follows sources of the kind {name!r}")
    return kind
