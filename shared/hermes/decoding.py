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
    return data.decode(_encoding(data, charset), "replace").removeprefix("\ufeff")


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
        if decoder is None and (not block.isascii() or b"\0" in block):
            block += stream.readline(_BLOCK) if block[-1] >= 0x80 else b""
            decoder = codecs.getincrementaldecoder(_encoding(block))("replace")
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


def _encoding(data: bytes, charset: str | None = None) -> str:
    # Text that is valid UTF-8 is hardly ever anything else, whatever it declares. Seven-bit text may be.
    certain = ["utf-8"] if not data.isascii() and b"\0" not in data[:100] else []
    declared = [_as_browsers_read(charset)] if charset else []
    for name in certain + declared:
        with suppress(ValueError, LookupError):
            data.decode(name)
            return name
    if data.isascii() and b"\0" not in data[:100] and b"\x1b$" not in data:
        return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=len(data))["encoding"] or "utf-8"


def _as_browsers_read(charset: str) -> str:
    return "cp1252" if charset.lower() in ("iso-8859-1", "latin1", "latin-1") else charset
