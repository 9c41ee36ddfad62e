"""Reading what the APIs of social networks answer."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from hermes.errors import Unreadable
from hermes.fetching.errors import FetchError
from hermes_producer.posts.reading import DAMAGE
from hermes_producer.sources.kept_posts import Change

T = TypeVar("T")

_LONGEST_LINE = 10_000_000


def parsed(body: bytes | str, answer_type: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=answer_type)
    except DAMAGE as error:
        raise FetchError(f"the server's answer is not what its API describes: {error}") from None


def line_batches(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The whole lines of a stream, as many together as have arrived together."""
    unfinished = b""
    for block in blocks:
        *lines, unfinished = (unfinished + block).split(b"\n")
        if len(unfinished) > _LONGEST_LINE:
            raise FetchError("the stream sent a line of more than 10 MB")
        if lines:
            yield [line.rstrip(b"\r") for line in lines]


def read_each(
    messages: Iterable[T], read: Callable[[T], Iterable[Change]], origin: str
) -> tuple[list[Change], list[Unreadable]]:
    """A message that cannot be read is set aside, or it would stop the source at the same place for ever."""
    changes: list[Change] = []
    failures = []
    for message in messages:
        try:
            changes.extend(read(message))
        except DAMAGE as error:
            payload = repr(message).encode()
            failures.append(Unreadable(origin, f"a post cannot be read: {error}", payload))
    return changes, failures
