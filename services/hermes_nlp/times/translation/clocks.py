"""Place a clock time, or a part of the day, on its day."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from hermes_nlp.times.translation.dates import FUTURE, Context
from hermes_nlp.times.translation.expression import Expression
from hermes_nlp.times.translation.periods import DAY, Period, instant, midnight

HOUR = timedelta(hours=1)

_PARTS = {"MO": (6, 12), "AF": (12, 18), "EV": (18, 24), "NI": (18, 24)}
_FIRST_YEAR_OF_ZONES = 1920  # Earlier offsets have seconds, which RFC 3339 cannot write.
_LAST_SMALL_HOUR = 6  # "At 3" is in the afternoon, and "at 3 tonight" after midnight.


def resolve_clock(said: Expression, date: Period | None, context: Context) -> Period:
    anchor = context.anchor
    if date is None and anchor and anchor.end - anchor.begin <= DAY:
        is_stale = context.is_report and context.distance <= 0 and abs(anchor.begin - context.today) > 7 * DAY
        date = None if is_stale else anchor
    day = midnight(date.pivot or date.begin) if date else context.today
    if said.hour is None:
        first, last = _PARTS[said.part or "MO"]
        return Period(f"{day.date()}T{said.part}", day + first * HOUR, day + last * HOUR, "hour", "TIME")

    hour = hour_of_day(said)
    if hour == 24 and date and said.side in ("from", "begin") and not said.part:
        hour = 0
    period = clock_on(day, hour, said)
    if date is None and context.tense == FUTURE and not context.is_report and period.begin < context.now:
        later = clock_on(day, hour + 12, said) if said.meridiem == "either" and not said.part and hour < 12 else period
        return later if later.begin >= context.now else clock_on(day + DAY, hour, said)
    return period


def hour_of_day(said: Expression) -> int:
    """From 0 to 24, or beyond for the small hours of "tonight"."""
    hour = said.hour or 0
    if hour > 12 or said.meridiem is None:
        is_late = said.part in ("AF", "EV") or (said.part == "NI" and hour >= _LAST_SMALL_HOUR)
        return hour + 12 if 0 < hour < 12 and is_late else hour
    if said.part in ("EV", "NI") and (hour == 12 or (said.part == "NI" and hour < _LAST_SMALL_HOUR)):
        return hour % 12 + (12 if said.meridiem == "pm" and hour < 12 else 24)
    if said.meridiem == "am" or (said.meridiem == "either" and said.part == "MO"):
        return hour % 12
    return hour % 12 + 12 if said.meridiem == "pm" or said.part or hour <= _LAST_SMALL_HOUR else hour


def clock_on(day: datetime, hour: int, said: Expression) -> Period:
    """The time stays in the zone that the text names, so that it reads as it was written."""
    zone = said.zone if said.zone and day.year >= _FIRST_YEAR_OF_ZONES else day.tzinfo
    begin = datetime(day.year, day.month, day.day, 0, 0, 0, 0, zone)
    moment = begin + timedelta(0, hour * 3600 + said.minute * 60 + (said.second or 0))
    period = instant(moment, "second" if said.second is not None else "minute" if said.minute else "hour")
    value = f"{day.date()}T24:00" if hour == 24 and not (said.minute or said.second) else period.value
    return replace(period, value=f"{value}Z" if said.zone is UTC else value)
