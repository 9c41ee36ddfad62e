"""The scripts in the archive of an X account. ``tweets.js`` cuts long posts short and leaves out their author."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from hermes.dates import date_or_none
from hermes.decoding import decode
from hermes.errors import Unreadable
from hermes.messages import RawItem
from hermes_producer.intake import Intake
from hermes_producer.posts.reading import DAMAGE, read_posts

_ASSIGNMENT = re.compile(r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)\w+)\s*=")
_HOLD_POSTS = ("tweet", "tweets", "community_tweet", "deleted_tweet", "deleted_tweets")
_COMPARED = 20


def is_archive_script(head: bytes) -> bool:
    return bool(_ASSIGNMENT.match(decode(head[:200])))


def read_archive_script(
    data: bytes, origin: str, intake: Intake, beside: Callable[[str], bytes | None] = lambda name: None
) -> Iterator[RawItem | Unreadable]:
    """Yield a script's posts; those of likes, direct messages and the like give nothing.

    ``beside`` returns a file of the same folder by its name, or None.
    """
    try:
        records = _records(data, _HOLD_POSTS)
    except DAMAGE as error:
        yield Unreadable(origin, f"its JSON is damaged: {error}")
        return
    if not records:
        return
    author, notes = _author(beside("account.js")), _notes(beside("note-tweet.js"))
    for number, raw in enumerate(records, 1):
        place, record = f"{origin}#{number}", msgspec.json.decode(raw)
        tweet = record.get("tweet", record) if isinstance(record, dict) else record
        if isinstance(tweet, dict):
            tweet = {"author": {"username": author}, "note_tweet": _note_for(tweet, notes), **tweet}
        yield from read_posts(tweet, place, intake) or [Unreadable(place, "it is no post", bytes(raw))]


def _records(data: bytes | None, names: tuple[str, ...]) -> list[msgspec.Raw]:
    script = decode(data or b"")
    start = _ASSIGNMENT.match(script)
    if start is None or (start[1] or start[2]) not in names:
        return []
    return msgspec.json.decode(script[start.end() :].rstrip("; \r\n"), type=list[msgspec.Raw])


def _author(data: bytes | None) -> str | None:
    with suppress(*DAMAGE, LookupError):
        return str(msgspec.json.decode(_records(data, ("account",))[0])["account"]["username"])
    return None


def _notes(data: bytes | None) -> dict[datetime | None, list[str]]:
    """The texts of long posts, by the second in which they were written: they do not carry their post's id."""
    notes = defaultdict(list)
    with suppress(*DAMAGE):
        for raw in _records(data, ("note_tweet",)):
            match msgspec.json.decode(raw):
                case {"noteTweet": {"createdAt": created, "core": {"text": str(text)}}}:
                    notes[_second(created)].append(text)
    return notes


def _note_for(tweet: dict[str, Any], notes: dict[datetime | None, list[str]]) -> dict[str, Any] | None:
    """The posts of a thread can share a second, so the opening words must agree too."""
    for text in notes.get(_second(tweet.get("created_at")), ()) if notes else ():
        if _letters(text)[:_COMPARED] in _letters(str(tweet.get("full_text"))):
            return {"text": text, "entities": tweet.get("entities")}
    return None


def _letters(text: str) -> str:
    return re.sub(r"https?://\S+|&\w+;|\W", "", text)


def _second(written: object) -> datetime | None:
    moment = date_or_none(written)
    return moment.replace(microsecond=0) if moment else None
