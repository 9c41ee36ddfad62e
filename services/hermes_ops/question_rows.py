"""Questions in a file: JSON or CSV rows of ``id``, ``question`` and ``asked``."""

import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import msgspec

from hermes.errors import BadItemError, Unreadable
from hermes.parsing.archives import describe_damage
from hermes.parsing.decoding import decode, encodable
from hermes.parsing.formats import HEAD_SIZE
from hermes.parsing.tables import read_table
from hermes.settings import Settings
from hermes_producer.files.json_values import read_json
from hermes_producer.files.streams import StreamReader
from hermes_producer.intake import Intake


class _Fields(msgspec.Struct):
    question: str
    id: str | int | None = None
    asked: str | None = None


class QuestionRow(NamedTuple):
    origin: str
    id: str | int | None
    question: str
    asked: str | None


def question_rows(source: str, settings: Settings) -> Iterator[QuestionRow | Unreadable]:
    """Stream them from a file, which may be compressed, or from ``-``. A bad row does not stop the others."""
    name = "standard input" if source == "-" else encodable(source)
    found = None
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            for found in _values(StreamReader(file, Intake(settings)).unpacked(), name):
                yield found if isinstance(found, Unreadable) else _row(*found)
        if found is None:
            yield Unreadable(name, "has no questions")
    except BadItemError as error:
        yield Unreadable(name, str(error))
    except OSError as error:
        yield Unreadable(name, describe_damage(error))


def _values(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, object] | Unreadable]:
    if decode(stream.peek(HEAD_SIZE)[:HEAD_SIZE]).lstrip().startswith(("{", "[", "//", "```json")):
        yield from read_json(stream, name)
        return
    for row in read_table(stream, name, _Fields.__struct_fields__, ["question"]):
        yield row if isinstance(row, Unreadable) else (f"{name} line {row.line}", row.cells)


def _row(origin: str, value: object) -> QuestionRow | Unreadable:
    try:
        fields = msgspec.convert(value, _Fields)
    except (msgspec.ValidationError, UnicodeError) as error:
        return Unreadable(origin, f"is not a row with a question: {error}")
    own_id = encodable(fields.id) if isinstance(fields.id, str) else fields.id
    return QuestionRow(origin, own_id, fields.question, fields.asked)
