"""The times that a query's filters take: ``2025-01``, ``2025-01..2025-03``, ``today``, ``now-7d..``."""

import re
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from hermes.errors import UsageError

_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1), "y": timedelta(days=365)}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_SECOND = timedelta(seconds=1)
_FORMS = (
    "2025, 2025-Q1, 2025-02, 2025-02-14, 2025-02-14T09:00, today, now or now-7d, or a range such as 2025-01..2025-03"
)


class Period(NamedTuple):
    """None is an open side. A time with no zone stands for each document's own clock."""

    begin: datetime | None
    end: datetime | None


def read_period(text: str, now: datetime, *, local_days: bool = False) -> Period:
    """A range includes the whole of its last part. With ``local_days``, ``today`` is in the zone of ``now``."""
    first, dots, last = text.upper().partition("..")
    last = last if dots else first
    try:
        begin = _span(first, now, local_days)[0] if first else None
        period = Period(begin, _span(last, now, local_days)[1] if last else None)
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a time. Write {_FORMS}.") from None
    if period.begin and period.end and _on_one_clock(period.begin, now) >= _on_one_clock(period.end, now):
        raise UsageError(f"{text!r} ends before it begins.")
    return period


def _span(text: str, now: datetime, local_days: bool) -> tuple[datetime, datetime]:
    if found := re.fullmatch(r"NOW(?:([+-][0-9]+)([HDWY]))?", text):
        moment = now + int(found[1]) * _UNITS[found[2].lower()] if found[1] else now
        return moment, moment + _SECOND
    if text.lower() in _DAYS:
        return _day(now.date() + timedelta(days=_DAYS[text.lower()]), now.tzinfo if local_days else None)
    if found := re.fullmatch(r"([0-9]{4})-?Q([1-4])", text):
        return _months(int(found[1]), 3 * int(found[2]) - 2, 3)
    if found := re.fullmatch(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?", text):
        year, month, day = found.groups()
        if day:
            return _day(date(int(year), int(month), int(day)))
        return _months(int(year), int(month or 1), 1 if month else 12)
    if not (found := re.match(r"[0-9-]{10}[T ][0-9]{2}:[0-9]{2}(:)?", text)):
        raise ValueError(text)
    moment = datetime.fromisoformat(text)
    return moment, moment + (_SECOND if found[1] else timedelta(minutes=1))


def _day(day: date, zone: tzinfo | None = None) -> tuple[datetime, datetime]:
    begin = datetime.combine(day, datetime.min.time(), zone)
    return begin, begin + timedelta(days=1)


def _months(year: int, month: int, count: int) -> tuple[datetime, datetime]:
    years, month_after = divmod(month - 1 + count, 12)
    return _day(date(year, month, 1))[0], _day(date(year + years, month_after + 1, 1))[0]


def _on_one_clock(moment: datetime, now: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
