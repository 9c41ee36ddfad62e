"""What is indexed of a document, apart from its words. Both indexes take these fields as they are."""

import re
import zlib
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from hermes.messages import TaggedDocument, Time, Tone, Validity
from hermes.messages.identity import Step, version
from hermes.query import compounds, spellings
from hermes.query.calendar import indexed_terms
from hermes.query.keys import (
    ANY_VALUE,
    LONGEST_KEY,
    OPEN_END,
    OPEN_START,
    READ_CAREFULLY,
    TAGGED,
    field_key,
    key,
    seconds,
    tied_key,
    topic_names,
)
from hermes.query.tree import KeyField, NumberField, Part

if TYPE_CHECKING:
    from hermes.names.spotting import Names

FORMAT = 4
"""Raise it whenever a document would be indexed differently. An index in a lower one is upgraded from the store."""

_TIE_BITS = 20  # With the 41 bits of a time in seconds, a sort key still fits a signed 64-bit number.
_MOMENT = timedelta(microseconds=1)  # The least step of a datetime: from an excluded end to the last instant within.
_LONGEST_DAY = timedelta(hours=25)  # The day on which the clocks go back.


def entry_version(document: TaggedDocument) -> int:
    """The number by which an index keeps the later of two entries for a document."""
    return version(document, Step.TAGGED if document.versions else Step.CLEAN)


def group_of(document: TaggedDocument) -> str:
    """The key that a text and its copies share. It includes the story, so an original that is rewritten leaves them."""
    return f"{document.duplicate_of or document.id}/{document.story or ''}"


def key_fields(document: TaggedDocument) -> dict[KeyField, list[str]]:
    """The terms that filters match exactly and that facets count."""
    from hermes.names.spotting import Names  # Slow to import, and most commands index nothing.

    spotted = Names(document)
    names = [name[:LONGEST_KEY] for name in spotted.common]
    tones = (entity.sentiment and entity.sentiment.label for entity in document.entities)
    fields: dict[KeyField, list[str]] = {
        "id": [document.id],
        "group": [group_of(document)],
        "parent": _listed(document.parent),
        "collection": [document.collection],
        "kind": [document.kind],
        "source": _listed(document.source),
        "language": _listed(document.language),
        "story": _listed(document.story),
        "tone": _listed(document.sentiment.label if document.sentiment else None),
        "topic": [topic.label for topic in document.topics],
        "event": list({event.type for event in document.events}),
        "relation": list({relation.type for relation in document.relations}),
        "entity": list(set(names)),
        "toward": list(
            {f"{name}|{tone}" for name, tone in zip(names, tones, strict=True) if tone and tone != "neutral"}
        ),
        "coming": list({day for time in document.times if (day := coming_day(document, time))}),
        "about": _about(document),
        "key": _keys(document, spotted),
    }
    return {name: values for name, values in fields.items() if values}


def texts(document: TaggedDocument) -> list[tuple[Part, str]]:
    return [("title", document.title or ""), ("text", document.text)]


def spelling_keys(document: TaggedDocument, part: Part, analyser: str) -> set[str]:
    """What the punctuation and the compounds of the title or the text add to its terms."""
    identifiers = [each for each in document.identifiers if each.in_title == (part == "title")]
    text = dict(texts(document))[part]
    return spellings.keys(text, analyser, identifiers) | compounds.keys(text, analyser)


def number_fields(document: TaggedDocument) -> dict[NumberField, int]:
    """The times that filters compare, in seconds."""
    fields: dict[NumberField, int] = {"fetched": seconds(document.fetched), "written": seconds(document.written)}
    if document.published:
        fields["published"] = seconds(document.published)
        fields["published_local"] = seconds(document.published, local=True)
    if document.validity:
        fields["valid_from"], fields["valid_until"] = _window(document.validity, local=False)
        fields["valid_from_local"], fields["valid_until_local"] = _window(document.validity, local=True)
    return fields


def sort_fields(document: TaggedDocument) -> dict[str, int]:
    """``newest`` sorts downwards and ``expiring`` upwards. Their low bits break ties the same way every time."""
    tie = zlib.crc32(document.id.encode()) % 2**_TIE_BITS
    end = _window(document.validity, local=False)[1] if document.validity else OPEN_END + 1
    return {"newest": seconds(document.written) << _TIE_BITS | tie, "expiring": end << _TIE_BITS | tie}


def coming_day(document: TaggedDocument, time: Time) -> str | None:
    """The day of a time that is a day or part of one, and later than the day of writing."""
    if time.begin and time.until and time.until - time.begin <= _LONGEST_DAY:
        return time.begin.date().isoformat() if time.begin.date() > document.written.date() else None
    return None


def _listed(value: str | None) -> list[str]:
    return [value[:LONGEST_KEY]] if value else []


def _about(document: TaggedDocument) -> list[str]:
    days = {
        (time.begin.date(), (time.until - _MOMENT if time.until > time.begin else time.begin).date())
        for time in document.times
        if time.begin and time.until
    }
    return list(frozenset().union(*(indexed_terms(first, last) for first, last in days)))


def _keys(document: TaggedDocument, names: "Names") -> list[str]:
    keys = [key("copies", document.duplicate_of or document.id), *([TAGGED] if document.versions else [])]
    if document.versions.get("reader", "fast") != "fast":
        keys.append(READ_CAREFULLY)
    keys += [key("skipped", name) for name in _skipped(document)]
    keys += _party_keys(document, names)
    for topic in document.topics:
        keys += _topic_keys(topic.label)
    if document.source:
        keys += _source_keys(document.source)
    keys += [key("author", author) for author in document.authors]
    keys += [key("relation", relation.type) for relation in document.relations]
    keys += {key("has", identifier.type) for identifier in document.identifiers}
    for field, values in document.fields.items():
        keys += [field_key(field, value) for value in (None, *values, *([ANY_VALUE] if values else []))]
    return keys + [key("version", f"{name}={number}") for name, number in document.versions.items()]


def _skipped(document: TaggedDocument) -> list[str]:
    """Its own list, and what an earlier release left out without recording it."""
    if not document.versions:
        return document.skipped
    unquoted = [] if "quotations" in document.versions else ["quotations"]
    if "reader" in document.versions or document.language == "en":
        return [*document.skipped, *unquoted]
    # Releases without the reader had times in five languages, and the rest in English.
    untimed = [] if document.language in ("de", "es", "fr", "it") else ["times"]
    return ["sentiment", "topics", "facts", *untimed, *unquoted]


def _party_keys(document: TaggedDocument, names: "Names") -> set[str]:
    from hermes.names.matters import matter_keys

    keys = set(matter_keys(document, names))
    for found, tone in names.tones():
        keys.update(_with_tone(found, tone.label) if tone else found)
    return keys


@lru_cache(maxsize=65536)
def _with_tone(keys: tuple[str, ...], tone: Tone) -> tuple[str, ...]:
    return (*keys, *[tied_key(each, tone) for each in keys])


@lru_cache(maxsize=256)
def _topic_keys(label: str) -> tuple[str, ...]:
    return tuple(key("topic", name) for name in topic_names(label))


@lru_cache(maxsize=4096)
def _source_keys(source: str) -> tuple[str, ...]:
    """``uk.example.com`` is also ``example.com``."""
    labels = source[:LONGEST_KEY].split(".") if re.fullmatch(r"[\w.-]+", source) else [source]
    return tuple(key("source", ".".join(labels[start:])) for start in range(max(1, len(labels) - 1)))


def _window(validity: Validity, *, local: bool) -> tuple[int, int]:
    begin = seconds(validity.begin, local=local) if validity.begin else OPEN_START
    end = seconds(validity.end, local=local) if validity.end else OPEN_END
    return begin, max(end, begin + 1)  # An instant holds for its own second.
