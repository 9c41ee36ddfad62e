"""Give the expressions of a phrase their values and intervals."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from hermes.messages import TimeType
from hermes_nlp.times.translation.clocks import hour_of_day
from hermes_nlp.times.translation.dates import FUTURE, SURELY_HISTORY, Context
from hermes_nlp.times.translation.expression import FEW, Expression
from hermes_nlp.times.translation.periods import (
    DAY,
    Period,
    containing,
    duration_value,
    midnight,
    shifted,
)
from hermes_nlp.times.translation.ranges import floats, locate, locate_pair, looking_from

_LEAP_YEAR = 2000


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
                pair = said, expressions[at - 1]
                ends = zip(pair, locate_pair(*pair, context), strict=True)
                found += [resolved for end, period in ends if (resolved := _named(end, period, context))]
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
        if said.unit == "month" and said.count > 3:
            context.compares_quarters = False
        if said.lasting or (said.count == FEW and said.direction > 0):
            said = replace(said, lasting=context.tense == FUTURE)  # What lasted "for six years" holds no longer.
        return Resolved(said, "DURATION", duration_value(said.count, said.unit), _reach(said, context))
    opened = context.opened
    if opened and said.side == "until" and not context.is_report and said.year is None and floats(said):
        return _named(said, locate(said, looking_from(opened, FUTURE, context)), context)
    return _named(said, locate(said, context), context)


def _named(said: Expression, period: Period | None, context: Context) -> Resolved | None:
    """Note a time in the context, for those that follow it."""
    if period is None:
        return None
    context.compares_quarters |= period.grain == "quarter" and not said.season
    if not (said.anchored or said.holiday or (said.loose and not said.month)):
        context.anchor = period
        if period.grain == "quarter" and "Q" in period.value and said.year is None and said.mode != "shift":
            context.quarter = period if period.end <= context.today or not context.quarter else context.quarter
        if said.side in ("begin", "from"):
            context.opened = period
        if abs(period.begin.year - context.today.year) > 1:
            context.story, context.distance = period, min(context.distance + 1, 2 * SURELY_HISTORY)
        elif said.year or not (said.month or said.season):  # A guessed year is no evidence.
            context.distance -= 3
    return Resolved(said, period.type, period.value, period)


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
    if said.month and said.day:
        date(_LEAP_YEAR, said.month, said.day)  # Raises ValueError if no year has it.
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
