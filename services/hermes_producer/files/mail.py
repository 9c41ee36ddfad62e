"""Single mails and mbox files."""

import hashlib
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from hermes.archives import MEGABYTE, check_size
from hermes.dates import date_or_none
from hermes.decoding import decode
from hermes.errors import BadItemError, Unreadable
from hermes.messages import RawItem
from hermes_producer.intake import Intake

_END_OF_HEADERS = re.compile(rb"^\n", re.MULTILINE)
_LASTING_HEADERS = re.compile(rb"^(message-id|from|to|cc|date|subject) *:(.*(?:\n[ \t].*)*)", re.I | re.M)
# Not every program escapes a "From " in a body, so a separator must also have a time, or nothing at all.
_SEPARATOR = re.compile(rb"From (?:\S* +.{0,60}?(?P<date>\w{3} +\d\d? +\d\d?:\d\d.{0,20}\d{4}).{0,40}|\S*)\s*")
_ESCAPED = re.compile(rb"\n>(>*From )")


def mail_item(data: bytes, origin: str, intake: Intake, **fields: Any) -> RawItem:
    """Make the item for one mail. It has the same id in any mailbox, whatever headers the mailbox adds."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        data = decode(data).encode()
    headers, *body = _END_OF_HEADERS.split(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), maxsplit=1)
    lasting = sorted((name.lower(), b" ".join(value.split())) for name, value in _LASTING_HEADERS.findall(headers))
    content = hashlib.sha256(repr(lasting).encode())
    content.update((body[0] if body and lasting else data).rstrip())
    if any(name == b"date" for name, _ in lasting):
        fields.pop("published", None)
    # The hash covers the Message-ID, which is not enough by itself: real mails share them.
    key = ("mail", content.hexdigest())
    return intake.item("mail", key, origin=origin, body=data, media_type="message/rfc822", **fields)


def read_mbox(stream: IO[bytes], origin: str, intake: Intake) -> Iterator[RawItem | Unreadable]:
    for number, (separator, size, data) in enumerate(_messages(stream, intake.settings.max_item_mb * MEGABYTE), 1):
        try:
            check_size(size, intake.settings)
        except BadItemError as error:
            yield Unreadable(f"{origin}#{number}", str(error))
        else:
            delivered = date_or_none((separator["date"] or b"").decode("latin-1"))
            yield mail_item(_ESCAPED.sub(rb"\n\1", data), f"{origin}#{number}", intake, published=delivered)


def _messages(stream: IO[bytes], largest: int) -> Iterator[tuple[re.Match[bytes], int, bytes]]:
    """Yield each message's separator, size and bytes. Bytes past ``largest`` are not kept."""
    separator, size, message = None, 0, io.BytesIO()
    while line := stream.readline(MEGABYTE):
        if separator is None:
            line = line.lstrip(b"\xef\xbb\xbf \r\n")
        if line.startswith(b"From ") and (found := _SEPARATOR.fullmatch(line if separator else _first(line))):
            if separator:
                yield separator, size, message.getvalue()
            separator, size, message = found, 0, io.BytesIO()
        elif separator:
            size += len(line)
            if size <= largest:
                message.write(line)
        elif line:
            raise BadItemError("is not an mbox: it does not start with a 'From ' line in ASCII or UTF-8")
    if separator:
        yield separator, size, message.getvalue()


def _first(line: bytes) -> bytes:
    """The first line separates, whatever it says."""
    if b"\r" in line.rstrip():
        raise BadItemError("is an mbox with old Mac line ends (CR); convert them to LF")
    return line if _SEPARATOR.fullmatch(line) else b"From "
