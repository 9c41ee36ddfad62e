"""Give the expressions of a phrase their values and intervals. The two ends of a range are settled together."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from hermes.messages import TimeType
from hermes_nlp.times.translation.clocks import clock_on, hour_of_day, resolve_clock
from hermes_nlp.times.translation.dates import FUTURE, PAST, Context, resolve_date
from hermes_nlp.times.translation.expression import Expression
from hermes_nlp.times.translation.periods import (
    DAY,
    Period,
    containing,
    duration_value,
    edge_of,
    instant,
    midnight,
    shifted,
)


class Resolved(Struct, gc=False):
    said: Expression
    type: TimeType
    value: str
    period: Period | None = None


def resolve(expressions: Sequence[Expression], context: Context) -> list[Resolved]:
    """Expressions that name no real time, such as February 30, are left out."""
    found: list[Resolved] = []
    at, size = 0, len(expressions)
    while at < size:
        said = expressions[at]
        at += 1
        try:
            if at < size and expressions[at].link and _is_point(said) and _is_point(expressions[at]):
                at += 1
                found += _pair(said, expressions[at - 1], context)
            elif resolved := _one(said, context):
                found.append(resolved)
        except (ValueError, OverflowError):
            continue
    return found


def _is_point(said: Expression) -> bool:
    return not (said.reference or said.vague or said.every or said.mode in ("length", "span") or said.count < 0)


def _one(said: Expression, context: Context) -> Resolved | None:
    if said.reference:
        return Resolved(said, "DATE", said.reference)
    if said.every:
        return Resolved(said, "SET", _recurrence(said))
    if said.vague:
        return Resolved(said, "DURATION", "PXD")
    if said.mode in ("length", "span", "ahead"):
        return Resolved(said, "DURATION", duration_value(said.count, said.unit), _reach(said, context))
    opened = context.opened
    if opened and said.side == "until" and not context.is_report and said.year is None and _floats(said):
        return _named(said, _point(said, _from(opened, FUTURE, context)), context)
    return _named(said, _point(said, context), context)


def _named(said: Expression, period: Period | None, context: Context) -> Resolved | None:
    """Note a time in the context, for those that follow it."""
    if period is None:
        return None
    if not (said.anchored or said.holiday or (said.loose and not said.month)):
        context.anchor = period
        if period.grain == "quarter" and "Q" in period.value and said.year is None and said.mode != "shift":
            context.quarter = period
        if said.side in ("begin", "from"):
            context.opened = period
        is_distant = abs(period.begin.year - context.today.year) > 1
        context.distance += 1 if is_distant else -3
    return Resolved(said, period.type, period.value, period)


def _point(said: Expression, context: Context) -> Period | None:
    period = resolve_date(said, context)
    if said.hour is not None or said.part:
        period = resolve_clock(said, period, context)
    elif period and said.edge:
        period = edge_of(period, said.edge, context.today)
    if period and said.mode == "offset":
        moment = shifted(period.begin, said.count * said.direction, said.unit)
        if period.type == "TIME" or said.unit in ("second", "minute", "hour"):
            return instant(moment, "minute")
        return containing(moment, "day" if period.grain == "day" or said.unit in ("day", "week") else period.grain)
    return period


def _reach(said: Expression, context: Context) -> Period | None:
    """The interval of "the last two weeks", or the time that "in two weeks" points at."""
    if said.mode == "length" or said.count < 0 or (said.mode == "ahead" and context.tense != FUTURE):
        return None
    moment = shifted(context.now, said.count * said.direction, said.unit)
    is_short = said.unit in ("second", "minute", "hour")
    if said.mode == "ahead":
        return containing(moment, said.unit if is_short else "day")
    if said.direction < 0:
        return Period("", moment if is_short else midnight(moment), context.now, "minute" if is_short else "day")
    return Period("", context.now, moment if is_short else midnight(moment) + DAY, "minute" if is_short else "day")


def _recurrence(said: Expression) -> str:
    if said.unit:
        return "XXXX-WXX-WE" if said.unit == "weekend" else duration_value(said.count, said.unit)
    if said.weekday is not None:
        value = f"XXXX-WXX-{said.weekday + 1}"
    elif said.month or said.season:
        value = f"XXXX-{said.season or f'{said.month:02}'}" + (f"-{said.day:02}" if said.day else "")
    else:
        value = f"XXXX-XX-{said.day:02}" if said.day else "XXXX-XX-XX"
    if said.hour is not None:
        return f"{value}T{hour_of_day(said) % 24:02}:{said.minute % 60:02}"
    return f"{value}T{said.part}" if said.part else value


def _floats(said: Expression) -> bool:
    """Whether it comes round again, as "Friday" and "May 3" do, and "tomorrow" and "next May" do not."""
    return said.days is None and not said.mode and said.step is None


def is_dated(said: Expression) -> bool:
    named = said.day or said.holiday or said.nth or said.mode or said.month or said.year
    return bool(named) or said.weekday is not None or said.days is not None


def _from(period: Period, tense: int, context: Context) -> Context:
    """The context in which to look from one end of a range for the other."""
    return Context(period.begin, midnight(period.begin), context.country, False, tense)


def _pair(first: Expression, second: Expression, context: Context) -> list[Resolved]:
    first, second = _share(first, second)
    if second.link == "and":
        begin, end = _point(first, context), _point(second, context)
    elif second.hour is not None and not is_dated(second):
        begin = _point(first, context)
        end = begin and _clock_after(begin, second)
    elif first.hour is not None and not is_dated(first):
        end = _point(second, context)
        begin = end and clock_on(midnight(end.begin), hour_of_day(first), first)
        if begin and end and begin.begin > end.end:
            begin = clock_on(midnight(end.begin) - DAY, hour_of_day(first), first)
    elif _floats(first) and first.year is None and first.side != "begin" and (first.day or _floats(second)):
        # The end comes first, so that a range which is under way is not put off for a week or a year.
        end = _point(second, context)
        begin = end and _latest(first, end, context)
    else:
        begin = _point(first, context)
        end = begin and _point(second, _from(begin, FUTURE, context) if _floats(second) else context)
    return [resolved for said, period in ((first, begin), (second, end)) if (resolved := _named(said, period, context))]


def _latest(said: Expression, end: Period, context: Context) -> Period | None:
    """The last time that a date comes round before ``end`` closes."""
    looking_back = _from(end, PAST, context)
    period = _point(said, looking_back)
    if period and period.begin > end.end - DAY * (end.type == "DATE"):
        return _point(replace(said, step=-1), looking_back)
    return period


def _clock_after(begin: Period, said: Expression) -> Period:
    day, hour = midnight(begin.begin), hour_of_day(said)
    steps = (hour % 12, hour % 12 + 12, hour % 12 + 24) if said.meridiem == "either" else (hour, hour + 24)
    candidates = [clock_on(day, step, said) for step in steps]
    return next((period for period in candidates if period.begin > begin.begin), candidates[-1])


def _share(first: Expression, second: Expression) -> tuple[Expression, Expression]:
    """Fill in what one end leaves to the other: "March 13-16", "13 to 16 March 2025", "3-6pm ET"."""
    if first.day and second.day:
        if first.month and not second.month and not second.mode and first.day <= second.day:
            second = replace(second, month=first.month, year=second.year or first.year)
        elif not (first.month or first.mode or first.year) and first.day <= second.day:
            moved = {field: getattr(second, field) for field in ("year", "month", "mode", "unit", "count", "direction")}
            first = replace(first, **moved)
        elif first.month and not second.month and second.year:
            second = replace(second, month=first.month % 12 + 1)
    if second.link == "and" and second.year and first.month and first.year is None:
        first = replace(first, year=second.year)
    if first.hour is not None and second.hour is not None:
        zone = first.zone or second.zone
        first, second = replace(first, zone=zone), replace(second, zone=second.zone or zone)
        if first.meridiem == "either" and not first.part and (second.part or second.meridiem in ("am", "pm")):
            is_afternoon = hour_of_day(second) % 24 >= 12
            same_half = first.hour % 12 <= second.hour % 12
            first = replace(first, meridiem="pm" if is_afternoon == same_half else "am")
    return first, second
