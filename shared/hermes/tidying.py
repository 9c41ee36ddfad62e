"""Tidying the white space and invisible characters of extracted text."""

import re
import unicodedata

from hermes.decoding import encodable

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]+")
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_LINE = 1000


def tidy(text: str) -> str:
    """Single spaces within lines, at most one empty line between them, composed accents, and nothing invisible."""
    lines = "\n".join([" ".join(line.split()) for line in _visible(text).splitlines()])
    return re.sub(r"\n\n\n+", "\n\n", lines).strip()


def one_line(text: str | None) -> str | None:
    """Tidy a title or a name."""
    return " ".join(_visible(text[:_LONGEST_LINE]).split()) or None if text else None


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", encodable(_INVISIBLE.sub("", _COLOUR_CODES.sub("", text))))
