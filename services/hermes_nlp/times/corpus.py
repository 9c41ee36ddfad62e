"""Labelled sentences, for training and evaluating the tagger."""

import gzip
import re
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from hermes.errors import BadItemError, Unreadable
from hermes.parsing.dates import day_first_in, parse_date
from hermes.parsing.decoding import decode
from hermes_nlp.times.labels import LABELS
from hermes_nlp.times.lexicon import LANGUAGES, checked_language

_LABELS_BY_CASE = {label.upper(): label for label in LABELS[1:]} | {label: label for label in LABELS[1:]}
_TAG = re.compile(r"_(?:<([^\s<>]+)>|((?:[BE]TP|TD[PS]|TPR)[A-Z]{1,2})(?![A-Z0-9_]))", re.IGNORECASE)
_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|[+-]\d\d:?\d\d)$", re.IGNORECASE)
_LOOKS_LIKE_LABEL = re.compile(r"([BE]TP|TD[PS])[A-Za-z]{1,2}|TPRD")


class Span(msgspec.Struct, frozen=True):
    start: int
    end: int
    label: str


class Window(NamedTuple):
    begin: datetime | None
    end: datetime | None


class Sentence(NamedTuple):
    text: str
    labels: list[Span]
    language: str = "en"
    reference: datetime | None = None
    window: Window | None = None
    """The right answer, if the file gives one."""
    is_local: bool = False
    """Whether that answer is by the clock alone, because the file gives no offsets from UTC."""


class _Row(msgspec.Struct):
    text: str
    labels: list[Span] | None = None
    language: str | None = None
    reference: str | None = None
    begin: str | msgspec.UnsetType | None = msgspec.UNSET
    end: str | msgspec.UnsetType | None = msgspec.UNSET


def read_sentences(path: Path, language: str = "en", locale: str | None = None) -> Iterator[Sentence | Unreadable]:
    """Read a file that has, on each line, a sentence in the form ``ends Friday_ETPDS`` or a JSON object."""
    language, data = checked_language(language), path.read_bytes()
    try:
        unpacked = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise BadItemError(f"{path} cannot be unpacked: {error}") from None
    text = decode(unpacked)
    if re.match(r"\s*\[\s*\{", text):
        raise BadItemError(f"{path} is one JSON array; write one object on each line, as `jq -c '.[]'` does")
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.lstrip().startswith("{"):
                yield _from_json(line, language, day_first_in(locale))
            elif line.strip():
                yield from_tagged(line.strip(), language)
        except (BadItemError, msgspec.DecodeError) as error:
            yield Unreadable(f"{path} line {number}", str(error))


def from_tagged(line: str, language: str = "en") -> Sentence:
    """Read ``word_LABEL`` or ``word_<LABEL>``. Context tags such as ``_<NA>`` are dropped: training works them out."""
    text, labels, done = "", [], 0
    for tag in _TAG.finditer(line):
        piece = line[done : tag.start()]
        text, done, name = text + piece, tag.end(), tag[1] or tag[2]
        if tag[2] or _LOOKS_LIKE_LABEL.fullmatch(name):
            word = piece.split()[-1] if piece[-1:].strip() else ""
            if not word:
                raise BadItemError(f"the label {name} has no word before it")
            labels.append(Span(len(text) - len(word.lstrip("(\"'“‘-–—:/,") or word), len(text), _known(name)))
    return Sentence(text + line[done:], labels, language)


def _known(label: str) -> str:
    known = _LABELS_BY_CASE.get(label) or _LABELS_BY_CASE.get(label.upper())
    if known is None:
        raise BadItemError(f"{label!r} is not a label; choose from {', '.join(LABELS[1:])}")
    return known


def _from_json(line: str, language: str, day_first: bool | None) -> Sentence:
    row = msgspec.json.decode(line, type=_Row, strict=False)
    language = (row.language or language).strip().lower()
    if language not in LANGUAGES:
        raise BadItemError(f"times are not read in {language!r}; choose from {', '.join(LANGUAGES)}")
    if row.labels is None:
        sentence = from_tagged(row.text, language)
    else:
        for span in row.labels:
            if not 0 <= span.start < span.end <= len(row.text):
                raise BadItemError(f"the label at {span.start} to {span.end} lies outside the text")
        sentence = Sentence(row.text, [Span(span.start, span.end, _known(span.label)) for span in row.labels], language)
    reference = parse_date(row.reference, day_first) if row.reference else None
    if reference is None or (row.begin is msgspec.UNSET and row.end is msgspec.UNSET):
        return sentence._replace(reference=reference)
    begin, end = (parse_date(side, day_first) if side else None for side in (row.begin, row.end))
    is_local = not _OFFSET.search(row.reference or "")
    return sentence._replace(reference=reference, window=Window(begin, end), is_local=is_local)
