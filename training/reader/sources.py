"""Read the documents whose sentences may be labelled and trained on."""

import re
import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training.data import dev_file, read_rows, train_file
from training.words.corpus import EVENT_PAGES, EVENT_ROWS, recent_events

_ROWS = {"articles": train_file("risk/unlabelled"), "adverse": train_file("risk/adverse"), "events": EVENT_ROWS}
_PAGES = "event-pages"
_HELD_OUT = (dev_file("risk/findings"), dev_file("risk/findings-languages"))
SOURCE_FILES = (*_ROWS.values(), EVENT_PAGES, *_HELD_OUT)
_TEXTS = tomllib.loads(Path(__file__).with_name("texts.toml").read_text(encoding="utf-8"))
LANGUAGE_FILES = {language: train_file(name) for language, name in _TEXTS.items()}
"""The text in each language but English. The language is also the name of its source."""

_RUN = 10  # Words. A shorter run is often shared by unrelated news.


class Document(NamedTuple):
    source: str
    id: str
    title: str
    text: str
    parties: tuple[tuple[int, int], ...] | None = None
    """The offsets in the text of people and organisations, if the source marks them."""


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def language_of(source: str) -> str:
    return source if source in LANGUAGE_FILES else "en"


def read_documents(data: Path, language: str = "en") -> dict[tuple[str, str], Document]:
    """The documents by source and id, less any that shares an id, a title or a run of words with an evaluation text."""
    documents = _english(data) if language == "en" else _in_language(data, language)
    held_out = [row for file in _HELD_OUT for row in read_rows(data / file)]
    ids = {row["id"] for row in held_out}
    runs = {run for row in held_out for run in _runs(row["title"] or "", row["text"])}
    return {
        (each.source, each.id): each
        for each in documents
        if each.id not in ids and runs.isdisjoint(_runs(each.title, each.text))
    }


def _english(data: Path) -> Iterator[Document]:
    for source, file in _ROWS.items():
        yield from (Document(source, row["id"], row["title"] or "", row["text"]) for row in read_rows(data / file))
    yield from (Document(_PAGES, checksum(text), "", text) for _, text in recent_events(data))


def _in_language(data: Path, language: str) -> Iterator[Document]:
    for row in read_rows(data / LANGUAGE_FILES[language]):
        parties = None
        if "entities" in row:
            parties = tuple((name["start"], name["end"]) for name in row["entities"] if name["type"] in ("PER", "ORG"))
        yield Document(language, row["id"], "", row["text"], parties)


def _runs(*texts: str) -> Iterator[tuple[str, ...]]:
    """Each run of words in the texts. A short text is one run."""
    for text in texts:
        if words := re.findall(r"\w+", text.lower()):
            yield from zip(*(words[skip:] for skip in range(min(_RUN, len(words)))), strict=False)
