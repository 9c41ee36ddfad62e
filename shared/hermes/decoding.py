"""Turning bytes into text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from hermes.errors import BadItemError

_BLOCK = 1 << 18
_MOST_EMPTY_LINES = 2_000_000


def decode(data: bytes, charset: str | None = None) -> str:
    """Decode a whole file or body. ``charset`` is what its header declares; that counts unless it is plainly wrong."""
    return _decoded(data, charset)[0].removeprefix("\ufeff")


def encodable(text: str) -> str:
    """Replace NULs and lone surrogates, which no store takes, one for one so that offsets hold."""
    if not text.isascii():
        try:
            text.encode("utf-16")
        except UnicodeEncodeError:
            text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text.replace("\0", " ")


def read_blocks(stream: IO[bytes]) -> Iterator[str]:
    """Decode a stream piece by piece, with every kind of line end turned into ``\\n``."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = None
    read = getattr(stream, "read1", stream.read)  # A pipe gives what it has, and a damaged file what it can.
    while block := read(_BLOCK):
        # Plain ASCII says nothing of the encoding, so the choice waits for the first block that does.
        if decoder is None and (not block.isascii() or b"\0" in block or b"\x1b$" in block):
            block += stream.readline(_BLOCK) if block[-1] >= 0x80 else b""
            decoder = codecs.getincrementaldecoder(_decoded(block)[1])("replace")
        yield newlines.decode(decoder.decode(block) if decoder else block.decode())
    yield newlines.decode(decoder.decode(b"", True) if decoder else "", True)


def split_lines(blocks: Iterable[str], longest: int) -> Iterator[str]:
    """Yield lines with their ends. One past ``longest`` is cut soon after that length, for the caller to refuse."""
    unfinished: list[str] = []
    size = blank = 0
    for text in blocks:
        blank = blank + text.count("\n") if text.isspace() else 0
        if blank > _MOST_EMPTY_LINES:
            raise BadItemError(f"has more than {_MOST_EMPTY_LINES:,} empty lines in a row")
        *ended, rest = text.split("\n")
        for line in ended:
            yield "".join((*unfinished, line, "\n")).removeprefix("\ufeff")
            unfinished, size = [], 0
        if size <= longest:
            unfinished.append(rest)
            size += len(rest)
    if size:
        yield "".join(unfinished).removeprefix("\ufeff")


def _decoded(data: bytes, charset: str | None = None) -> tuple[str, str]:
    """The text and its encoding. Valid UTF-8 is hardly ever anything else, whatever a header says."""
    is_plain = b"\0" not in data[:100] and not (data.isascii() and (charset or b"\x1b$" in data))
    declared = "cp1252" if charset and charset.lower() in ("iso-8859-1", "latin1") else charset  # As browsers read it.
    for name in filter(None, ("utf-8" if is_plain else None, declared)):
        with suppress(ValueError, LookupError):
            return data.decode(name), name
    # For one stray byte the detector would rule out UTF-8, and so garble every other accent.
    text = data.decode(errors="replace")
    if is_plain and len(text) - len(text.encode("ascii", "ignore")) > 3 * text.count("\ufffd") > 0:
        return text, "utf-8"
    import chardet

    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data))
    name = found["encoding"] or "utf-8"
    return data.decode(name, "replace"), name
