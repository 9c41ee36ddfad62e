"""What a reader finds in a file, and the tidying that all readers share."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from hermes.decoding import encodable
from hermes.errors import BadItemError
from hermes.formats import Format, format_of
from hermes.messages import Quote
from hermes.settings import Settings

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]+")
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_LINE = 1000


class File(NamedTuple):
    data: bytes
    filename: str | None = None
    media_type: str | None = None
    """With its parameters, such as ``text/plain; charset=koi8-r``."""

    @property
    def format(self) -> Format:
        return format_of(self.data, self.filename, self.media_type)

    @property
    def charset(self) -> str | None:
        found = re.search(r"""charset\s*=\s*["']?([\w.:-]+)""", self.media_type or "", re.IGNORECASE)
        return found[1] if found else None


@dataclass
class Content:
    text: str
    title: str | None = None
    authors: list[str] = field(default_factory=list)
    published: datetime | None = None
    url: str | None = None
    source: str | None = None
    quotes: list[Quote] = field(default_factory=list)
    attachments: "list[File | Content]" = field(default_factory=list)


def check_length(characters: int, settings: Settings) -> None:
    if characters > settings.max_text_mb * 1_000_000:
        raise BadItemError(f"has more text than the limit of {settings.max_text_mb:,} million characters (max_text_mb)")


def tidy(text: str) -> str:
    """Single spaces within lines, at most one empty line between them, composed accents, and nothing invisible."""
    lines = "\n".join([" ".join(line.split()) for line in _visible(text).splitlines()])
    return re.sub(r"\n\n\n+", "\n\n", lines).strip()


def one_line(text: str | None) -> str | None:
    """Tidy a title or a name."""
    return " ".join(_visible(text[:_LONGEST_LINE]).split()) or None if text else None


def site_of(url: str | None) -> str | None:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.") if url else None
    except ValueError:
        return None


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", encodable(_INVISIBLE.sub("", _COLOUR_CODES.sub("", text))))
