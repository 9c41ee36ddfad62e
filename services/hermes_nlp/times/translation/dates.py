"""Place an expression's date on the calendar, from when it was written, its tense and the times named before it."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from hermes_nlp.times.translation import periods
from hermes_nlp.times.translation.expression import Expression
from hermes_nlp.times.translation.periods import CLOCK_UNITS, DAY, Period, midnight

PAST, EITHER, FUTURE = -1, 0, 1  # Tenses.
SURE_HISTORY_SCORE = 8  # From this ``history_score`` on, a text is taken for a history.

_JUST_PASSED = timedelta(days=14)  # An offer that "ends March 3", read on March 5, has ended.
# How many times as far away a date counts, for lying on the wrong side of today.
_AHEAD_BY_TENSE = {PAST: 4, EITHER: 2, FUTURE: 1}
_BEHIND_BY_TENSE = {PAST: 1, EITHER: 1, FUTURE: 5}
_RESULTS_DUE = 60 * DAY  # A report may still look ahead to the results of a quarter that ended this long ago.
# How far ahead a report's bare weekday, or the start of its bare quarter, may lie.
_WEEKDAYS_AHEAD = {PAST: 0, EITHER: 3, FUTURE: 6}
_QUARTERS_AHEAD = {PAST: 0 * DAY, EITHER: 45 * DAY}
_PRECISIONS = {"week": "day", "decade": "year", "century": "year"}


class Context(Struct, gc=False):
    """What is known while a text is resolved: when it was written, and the times that it has named so far."""

    now: datetime
    today: datetime
    country: str
    is_report: bool
    """A report looks back unless a verb says otherwise; an offer or a message looks ahead."""
    tense: int = EITHER
    has_passed: bool = False
    """Whether the phrase is beyond doubt that of a verb in the past. A mere tense can be outweighed by nearness."""
    anchor: Period | None = None
    """The time last named."""
    quarter: Period | None = None
    compares_quarters: bool = False
    """Whether "a year ago" means that quarter of last year. It does not once the text turns to "the nine months"."""
    opened: Period | None = None
    """The time last named as a begin."""
    narrative: Period | None = None
    """The time last named that is years away."""
    history_score: int = 0
    """How many more of the times so far were long ago than recent. In a history, "in May" is near ``narrative``."""


def resolve_date(expr: Expression, context: Context) -> Period | None:
    """None if the expression names no date. Raises ValueError if it names one that does not exist."""
    year, month, today = expr.year, expr.month, context.today
    if expr.step == "same" or expr.unit == "period":
        return _same_period(expr, context)
    if expr.mode in ("period", "shift", "ahead"):
        moment = _moved(expr, context)
        if expr.weekday is not None and expr.unit in ("week", "day"):
            return periods.day_at(midnight(moment) + DAY * (expr.weekday - moment.weekday()))
        if not (month or expr.day or expr.holiday or expr.season or expr.nth):
            return _whole_unit(expr, moment, context)
        year, month = moment.year, moment.month if expr.unit == "month" and not expr.holiday else month
    elif expr.days is not None and not month:
        anchor = context.anchor if expr.anchored and context.is_report else None
        return periods.day_at((midnight(anchor.begin) if anchor and anchor.grain == "day" else today) + DAY * expr.days)

    if year is not None:
        return _in_year(expr, year, month, context)
    if month or expr.holiday or expr.season or expr.nth:
        return _choose_year(expr, context)
    if expr.day:
        return _choose_month(expr, context)
    if expr.weekday is not None:
        return periods.day_at(_weekday(expr, expr.weekday, context))
    if expr.decade is not None:
        return periods.containing(datetime(expr.decade, 1, 1, tzinfo=today.tzinfo), "decade")
    if expr.century is not None:
        return periods.containing(datetime(expr.century * 100, 1, 1, tzinfo=today.tzinfo), "century")
    return None


def _moved(expr: Expression, context: Context) -> datetime:
    origin, anchor = context.now, context.anchor
    if expr.anchored and expr.unit == "quarter" and not expr.direction and context.is_report:
        return context.quarter.begin if context.quarter else periods.shifted(origin, -1, "quarter")
    is_anchored = expr.anchored and expr.unit != "quarter"
    if is_anchored and anchor and not (expr.unit == "day" and anchor.end - anchor.begin > DAY):
        origin = anchor.begin
    elif expr.unit == "weekend" and not expr.direction and context.tense != FUTURE and origin.weekday() < 5:
        return origin - 7 * DAY
    return periods.shifted(origin, expr.count * expr.direction, expr.unit) if expr.direction else origin


def _whole_unit(expr: Expression, moment: datetime, context: Context) -> Period:
    if expr.mode == "period" or expr.unit in CLOCK_UNITS:
        return periods.containing(moment, expr.unit)
    if expr.unit == "year" and expr.count == 1 and expr.direction < 0 and context.quarter and context.compares_quarters:
        return periods.containing(
            periods.shifted(context.quarter.begin, -1, "year"), "quarter"
        )  # Results "a year ago".
    is_rough = expr.unit == "week" and expr.direction < 0 and expr.count > 1  # Nobody means a day by "six weeks ago".
    period = periods.containing(moment, "week" if is_rough else _PRECISIONS.get(expr.unit, expr.unit))
    return replace(period, pivot=midnight(moment))


def _same_period(expr: Expression, context: Context) -> Period | None:
    """Resolve "the period" or "the year-ago quarter": the quarter or month under discussion, in any year."""
    anchor = context.anchor
    period = anchor if anchor and anchor.grain == "month" and not context.quarter else context.quarter
    if period is None:
        if expr.step != "same":
            return None
        period = periods.containing(periods.shifted(context.today, -1, "quarter"), "quarter")
    years = expr.year - period.begin.year if expr.year else expr.count * expr.direction * (expr.step == "same")
    return periods.containing(periods.shifted(period.begin, years, "year"), period.grain)


def _in_year(expr: Expression, year: int, month: int | None, context: Context) -> Period:
    zone = context.today.tzinfo
    if month and expr.day:
        return periods.date_at(year, month, expr.day, zone)
    if expr.holiday:
        return periods.holiday_at(expr.holiday, year, context.country, zone)
    if expr.season:
        return periods.season_at(year, expr.season, context.country, zone)
    whole = periods.month_at(year, month, zone) if month else periods.year_at(year, zone)
    return periods.nth_in(whole, *expr.nth) if expr.nth else whole


def _narrative(context: Context) -> Period | None:
    """The time that a history has reached, if the text is one."""
    if context.history_score >= SURE_HISTORY_SCORE:
        return context.narrative
    is_in_narrative = context.history_score > 2 and context.anchor is context.narrative and context.tense != FUTURE
    return context.narrative if is_in_narrative else None


def _choose_year(expr: Expression, context: Context) -> Period | None:
    if expr.nth and not expr.month and expr.nth[1] not in ("quarter", "half", "week"):
        return None  # "The first day of spring".
    if expr.step is None and (narrative := _narrative(context)):
        then = Context(narrative.begin, midnight(narrative.begin), context.country, True, FUTURE)
        is_year = narrative.grain == "year"
        return _in_year(expr, narrative.begin.year, expr.month, then) if is_year else _choose_year(expr, then)
    year = context.today.year
    if (expr.step == 0 and not expr.season) or (expr.nth and expr.nth[1] == "week" and not expr.month):
        return _in_year(expr, year, expr.month, context)
    reach = 8 if (expr.month, expr.day) == (2, 29) or (expr.holiday and periods.is_rare(expr.holiday)) else 1
    candidates = []
    for other in range(year - reach, year + reach + 1 + (expr.step == 2)):
        with suppress(ValueError):
            candidates.append(_in_year(expr, other, expr.month, context))
    return _choose(expr, candidates, context)


def _choose_month(expr: Expression, context: Context) -> Period | None:
    today, candidates = context.today, []
    for months in range(-1, 3):
        year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
        with suppress(ValueError):
            candidates.append(_in_year(expr, year, month + 1, context))
    if expr.weekday is not None and all(period.begin.weekday() != expr.weekday for period in candidates):
        return periods.day_at(_weekday(expr, expr.weekday, context))  # The number was no day: "Sunday 2 shows".
    return _choose(expr, candidates, context)


def _choose(expr: Expression, candidates: list[Period], context: Context) -> Period | None:
    """Choose which occurrence of a date is meant. ``candidates`` are in order."""
    today, step = context.today, expr.step
    if expr.weekday is not None:
        near = [period for period in candidates if abs(period.begin - today) < 200 * DAY]
        candidates = [period for period in near if period.begin.weekday() == expr.weekday] or candidates
    if step and isinstance(step, int) and step < 0:
        is_month = bool(expr.month and not expr.day)  # Nobody calls last month "last May".
        candidates = [period for period in candidates if period.end <= today - 28 * DAY * is_month]
        return candidates[max(step, -len(candidates))] if candidates else None
    if step:
        candidates = [period for period in candidates if period.begin > today]
        return candidates[min(step == 2, len(candidates) - 1)] if candidates else None
    # A day is allowed for a date of writing in another zone.
    if context.has_passed and step is None and (begun := [each for each in candidates if each.begin <= today + DAY]):
        return begun[-1]
    if context.tense == FUTURE and not context.is_report:
        earliest = today - _JUST_PASSED if (expr.month and expr.day) or expr.season else today
        return next((period for period in candidates if period.end > earliest), candidates[-1] if candidates else None)

    if expr.nth and expr.nth[1] in ("quarter", "half") and candidates:
        if context.tense == FUTURE:
            return next((period for period in candidates if period.end > today - _RESULTS_DUE), None)
        latest = today + _QUARTERS_AHEAD[context.tense]
        return next((period for period in reversed(candidates) if period.begin <= latest), None)

    best, least = None, timedelta.max
    for period in candidates:
        if period.begin > today:
            distance = (period.begin - today) * (_AHEAD_BY_TENSE[context.tense] if step is None else 1)
        else:
            distance = (today - period.end + DAY) * _BEHIND_BY_TENSE[context.tense]
        if distance < least:
            best, least = period, distance
    return best


def _weekday(expr: Expression, weekday: int, context: Context) -> datetime:
    today, step, anchor = context.today, expr.step, context.anchor
    offset = weekday - today.weekday()
    if not step:
        if context.is_report:
            # Yesterday is likelier than six days on, and tomorrow than six days back.
            tense = FUTURE if expr.side == "until" and offset % 7 < 3 else context.tense
            is_ahead = offset % 7 < _WEEKDAYS_AHEAD[tense]
            return today + DAY * (offset % 7 if is_ahead else -(-offset % 7))
        if anchor and anchor.grain == "week" and step is None:
            return anchor.begin + DAY * weekday
        return today + DAY * (-(-offset % 7) if context.tense == PAST else offset % 7)
    if isinstance(step, str):
        return today + DAY * (offset % 7 or 7)
    if step < 0:
        back = -offset % 7 or 7
        return today - DAY * (back - 7 * (step + 1) + 7 * (back == 1))  # Nobody calls yesterday "last Monday".
    return today + DAY * (offset + 7 if step == 1 else (offset % 7 or 7) + 7 * (step - 1))
