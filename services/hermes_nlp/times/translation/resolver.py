"""Give the expressions of a phrase their values and intervals, also in a mail that quotes earlier ones."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime

from msgspec import Struct
from msgspec.structs import replace

from hermes.messages import Quote, TimeType
from hermes_nlp.times.translation.dates import FUTURE, SURE_HISTORY_SCORE, Context
from hermes_nlp.times.translation.expression import FEW, Expression
from hermes_nlp.times.translation.periods import CLOCK_UNITS, DAY, Period, containing, duration_value, midnight, shifted
from hermes_nlp.times.translation.ranges import hour_of_day, is_underspecified, locate, locate_pair, looking_from

_LEAP_YEAR = 2000  # Any year that has 29 February.

# Two days that differ in every field. What resolves the same from both does not depend on the date of writing.
_PROBE_DAYS = (datetime(2001, 2, 5, tzinfo=UTC), datetime(2010, 8, 20, 13, 40, tzinfo=UTC))


class Resolved(Struct, gc=False):
    expr: Expression
    type: TimeType
    value: str
    period: Period | None = None


def resolve(expressions: Sequence[Expression], context: Context) -> list[Resolved]:
    """Resolve a phrase's expressions. Those that name no real time, such as February 30, are left out."""
    found: list[Resolved] = []
    at, size = 0, len(expressions)
    while at < size:
        expr = expressions[at]
        at += 1
        try:
            if at < size and expressions[at].link and _is_point(expr) and _is_point(expressions[at]):
                at += 1
                pair = expr, expressions[at - 1]
                ends = zip(pair, locate_pair(*pair, context), strict=True)
                found += [resolved for end, period in ends if (resolved := _record(end, period, context))]
            elif resolved := _one(expr, context):
                found.append(resolved)
        except (ValueError, OverflowError):
            continue
    return found


def _is_point(expr: Expression) -> bool:
    return not (expr.reference or expr.vague or expr.every or expr.mode in ("length", "span") or expr.count < 0)


def _one(expr: Expression, context: Context) -> Resolved | None:
    if expr.reference:
        return Resolved(expr, "DATE", expr.reference)
    if expr.every:
        return Resolved(expr, "SET", _recurrence(expr))
    if expr.vague:
        return Resolved(expr, "DURATION", "PXD")
    if expr.mode in ("length", "span", "ahead"):
        if expr.unit == "month" and expr.count > 3:
            context.compares_quarters = False
        if expr.lasting or (expr.count == FEW and expr.direction > 0):
            expr = replace(expr, lasting=context.tense == FUTURE)  # What lasted "for six years" holds no longer.
        return Resolved(expr, "DURATION", duration_value(expr.count, expr.unit), _interval(expr, context))
    opened = context.opened
    if opened and expr.side == "until" and not context.is_report and expr.year is None and is_underspecified(expr):
        return _record(expr, locate(expr, looking_from(opened, FUTURE, context)), context)
    return _record(expr, locate(expr, context), context)


def _record(expr: Expression, period: Period | None, context: Context) -> Resolved | None:
    """Make the result, and record the time in the context for the expressions that follow."""
    if period is None:
        return None
    context.compares_quarters |= period.grain == "quarter" and not expr.season
    if not (expr.anchored or expr.holiday or (expr.loose and not expr.month)):
        context.anchor = period
        if period.grain == "quarter" and "Q" in period.value and expr.year is None and expr.mode != "shift":
            context.quarter = period if period.end <= context.today or not context.quarter else context.quarter
        if expr.side in ("begin", "from"):
            context.opened = period
        if abs(period.begin.year - context.today.year) > 1:
            context.narrative, context.history_score = period, min(context.history_score + 1, 2 * SURE_HISTORY_SCORE)
        elif expr.year or not (expr.month or expr.season):  # A guessed year is no evidence.
            context.history_score -= 3
    return Resolved(expr, period.type, period.value, period)


def _interval(expr: Expression, context: Context) -> Period | None:
    """The interval of "the last two weeks", or the time that "in two weeks" points at."""
    if expr.mode == "length" or expr.count < 0 or (expr.mode == "ahead" and context.tense != FUTURE):
        return None
    moment = shifted(context.now, expr.count * expr.direction, expr.unit)
    is_short = expr.unit in CLOCK_UNITS
    if expr.mode == "ahead":
        return containing(moment, expr.unit if is_short else "day")
    if expr.direction < 0:
        return Period("", moment if is_short else midnight(moment), context.now, "minute" if is_short else "day")
    return Period("", context.now, moment if is_short else midnight(moment) + DAY, "minute" if is_short else "day")


def _recurrence(expr: Expression) -> str:
    if expr.month and expr.day:
        date(_LEAP_YEAR, expr.month, expr.day)  # Raises ValueError if no year has it.
    if expr.unit:
        return "XXXX-WXX-WE" if expr.unit == "weekend" else duration_value(expr.count, expr.unit)
    if expr.weekday is not None:
        value = f"XXXX-WXX-{expr.weekday + 1}"
    elif expr.month or expr.season:
        value = f"XXXX-{expr.season or f'{expr.month:02}'}" + (f"-{expr.day:02}" if expr.day else "")
    else:
        value = f"XXXX-XX-{expr.day:02}" if expr.day else "XXXX-XX-XX"
    if expr.hour is not None:
        return f"{value}T{hour_of_day(expr) % 24:02}:{expr.minute % 60:02}"
    return f"{value}T{expr.part}" if expr.part else value


class QuotedContexts:
    """Resolves the phrases of a mail, in order, each from the date of the message that it was written in."""

    def __init__(self, quotes: Sequence[Quote], own: Context) -> None:
        self._own = own
        self._waiting = sorted(quotes, key=lambda quote: (-quote.start, quote.end))
        self._open: list[tuple[Quote, Context | None]] = []

    def resolve(self, expressions: Sequence[Expression], start: int) -> list[Resolved]:
        while self._waiting and self._waiting[-1].start <= start:
            quote = self._waiting.pop()
            self._open.append((quote, self._context(quote.written) if quote.written else None))
        while self._open and self._open[-1][0].end <= start:
            self._open.pop()
        context = self._open[-1][1] if self._open else self._own
        if context is None:
            return self._undated(expressions)
        context.tense, context.has_passed = self._own.tense, self._own.has_passed
        return resolve(expressions, context)

    def _context(self, written: datetime) -> Context:
        own = self._own
        return Context(written, midnight(written), own.country, own.is_report, own.tense, own.has_passed)

    def _undated(self, expressions: Sequence[Expression]) -> list[Resolved]:
        """Resolve the times of a quote that has no date, with X for each digit that would depend on one."""
        days = [day.replace(tzinfo=self._own.now.tzinfo) for day in _PROBE_DAYS]
        one, other = (resolve(expressions, self._context(day)) for day in days)
        kept = []
        for a, b in zip(one, other, strict=False):
            parts = zip(re.split(r"(\d+)", a.value), re.split(r"(\d+)", b.value), strict=False)
            value = "".join(mine if mine == theirs else "X" * len(mine) for mine, theirs in parts)
            if not (a.expr.vague or a.expr.lasting) and a.expr == b.expr:
                kept.append(Resolved(a.expr, a.type, value, a.period if a.period == b.period else None))
        return kept
