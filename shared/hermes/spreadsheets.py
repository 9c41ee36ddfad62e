"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import msgspec

LONGEST_CELL = 32_767  # Characters, in Excel.

_FORMULA_STARTS = ("=", "+", "-", "@")  # A spreadsheet would run a cell that starts with one of these.


def csv_header(columns: Iterable[str]) -> bytes:
    # Without the byte order mark, Excel reads the file in the system's own encoding.
    return (",".join(columns) + "\r\n").encode("utf-8-sig")


def csv_rows(rows: Iterable[Iterable[object]]) -> bytes:
    piece = io.StringIO()
    # Quoting every cell keeps it whole in a spreadsheet that splits on semicolons or tabs too.
    csv.writer(piece, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return piece.getvalue().encode(errors="replace")


def _cell(value: Any) -> object:
    if isinstance(value, dict):
        return msgspec.json.encode(value).decode()
    if isinstance(value, list):
        value = " | ".join(value)
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    return value.isoformat() if hasattr(value, "isoformat") else value
