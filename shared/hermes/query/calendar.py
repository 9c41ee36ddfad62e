"""Intervals as terms, since Tantivy has no field for them.

An interval is covered by whole centuries, decades, years, months and days, each named by the start of its dates:
``20``, ``202``, ``2025``, ``2025-02``, ``2025-02-14``. Two intervals overlap when a cell of one lies within a cell of
the other.
"""

import calendar
from datetime import date, timedelta
from functools import lru_cache

_LENGTHS = (2, 3, 4, 7, 10)  # Of the name of a century, a decade, a year, a month and a day.
_TOUCHED = "~"
_DAY = timedelta(days=1)


@lru_cache(maxsize=8192)
def indexed_terms(first: date, last: date) -> frozenset[str]:
    """The cells that cover these days, and a mark on each larger cell that they touch."""
    cells = _cover(first, last)
    siblings = {cell[:7] if len(cell) == 10 else cell: cell for cell in cells}.values()  # One day speaks for its month.
    return frozenset(cells + [_TOUCHED + outer for cell in siblings for outer in _around(cell)])


def query_terms(first: date, last: date) -> tuple[str, ...]:
    """An interval overlaps these days if it was indexed with any of these terms."""
    return tuple(sorted({term for cell in _cover(first, last) for term in (cell, _TOUCHED + cell, *_around(cell))}))


def _around(cell: str) -> list[str]:
    return [cell[:length] for length in _LENGTHS if length < len(cell)]


def _cover(first: date, last: date) -> list[str]:
    cells = []
    while first <= last:
        length, end = _largest_cell(first, last)
        cells.append(first.isoformat()[:length])
        if end == date.max:
            break
        first = end + _DAY
    return cells


def _largest_cell(day: date, last: date) -> tuple[int, date]:
    """Of the cells that begin on a day and end by ``last``: the length of its name, and its last day."""
    if day.day > 1:
        return 10, day
    for length, years in ((2, 100), (3, 10), (4, 1)) if day.month == 1 else ():
        if day.year % years == 0 and (end := date(day.year + years - 1, 12, 31)) <= last:
            return length, end
    end = day.replace(day=calendar.monthrange(day.year, day.month)[1])
    return (7, end) if end <= last else (10, day)
