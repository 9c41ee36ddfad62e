"""Place an expression's date on the calendar, from when it was written, its tense and the times named before it."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from hermes_nlp.times.translation.expression import Expression
from hermes_nlp.times.translation.feasts import holiday_at, is_rare
from hermes_nlp.times.translation.periods import (
    DAY,
    Period,
    containing,
    date_at,
    day_at,
    midnight,
    month_at,
    nth_in,
    season_at,
    shifted,
    year_at,
)

PAST, EITHER, FUTURE = -1, 0, 1
SURELY_HISTORY = 8

_JUST_PASSED = timedelta(days=14)  # An offer that "ends March 3", read on March 5, has ended.
# How many times as far away a date counts, for lying on the wrong side of today.
_AHEAD_BY_TENSE = {PAST: 4, EITHER: 2, FUTURE: 1}
_BEHIND_BY_TENSE = {PAST: 1, EITHER: 1, FUTURE: 5}
_RESULTS_DUE = 60 * DAY  # A report may still look ahead to the results of a quarter that ended this long ago.
# How far ahead a report's bare weekday, or the start of its bare quarter, may lie.
_WEEKDAYS_AHEAD = {PAST: 0, EITHER: 3, FUTURE: 6}
_QUARTERS_AHEAD = {PAST: 0 * DAY, EITHER: 45 * DAY}
_PRECISIONS = {"week": "day", "decade": "year", "century": "year"}
_SHORT_UNITS = ("second", "minute", "hour")


class Context(Struct, gc=False):
    now: datetime
    today: datetime
    country: str
    is_report: bool
    """A report looks back unless a verb says otherwise; an offer or a message looks ahead."""
    tense: int = EITHER
    anchor: Period | None = None
    """The time last named."""
    quarter: Period | None = None
    compares_quarters: bool = False
    """Whether "a year ago" means that quarter of last year. It does not once the text turns to "the nine months"."""
    opened: Period | None = None
    """The time last named as a begin."""
    story: Period | None = None
    """The time last named that is years away."""
    distance: int = 0
    """How many more of the times so far were long ago than recent. In a history, "in May" follows the story."""


def resolve_date(said: Expression, context: Context) -> Period | None:
    """None if the expression names no date. Raises ValueError if it names one that does not exist."""
    year, month, today = said.year, said.month, context.today
    if said.step == "same" or said.unit == "period":
        return _same_period(said, context)
    if said.mode in ("period", "shift", "ahead"):
        moment = _moved(said, context)
        if said.weekday is not None and said.unit in ("week", "day"):
            return day_at(midnight(moment) + DAY * (said.weekday - moment.weekday()))
        if not (month or said.day or said.holiday or said.season or said.nth):
            return _whole_unit(said, moment, context)
        year, month = moment.year, moment.month if said.unit == "month" and not said.holiday else month
    elif said.days is not None and not month:
        anchor = context.anchor if said.anchored and context.is_report else None
        return day_at((midnight(anchor.begin) if anchor and anchor.grain == "day" else today) + DAY * said.days)

    if year is not None:
        return _in_year(said, year, month, context)
    if month or said.holiday or said.season or said.nth:
        return _choose_year(said, context)
    if said.day:
        return _choose_month(said, context)
    if said.weekday is not None:
        return day_at(_weekday(said, said.weekday, context))
    if said.decade is not None:
        return containing(datetime(said.decade, 1, 1, tzinfo=today.tzinfo), "decade")
    if said.century is not None:
        return containing(datetime(said.century * 100, 1, 1, tzinfo=today.tzinfo), "century")
    return None


def _moved(said: Expression, context: Context) -> datetime:
    origin, anchor = context.now, context.anchor
    if said.anchored and said.unit == "quarter" and not said.direction and context.is_report:
        return context.quarter.begin if context.quarter else shifted(origin, -1, "quarter")
    if (
        said.anchored
        and anchor
        and said.unit != "quarter"
        and not (said.unit == "day" and anchor.end - anchor.begin > DAY)
    ):
        origin = anchor.begin
    elif said.unit == "weekend" and not said.direction and context.tense != FUTURE and origin.weekday() < 5:
        return origin - 7 * DAY
    return shifted(origin, said.count * said.direction, said.unit) if said.direction else origin


def _whole_unit(said: Expression, moment: datetime, context: Context) -> Period:
    if said.mode == "period" or said.unit in _SHORT_UNITS:
        return containing(moment, said.unit)
    if said.unit == "year" and said.count == 1 and said.direction < 0 and context.quarter and context.compares_quarters:
        return containing(shifted(context.quarter.begin, -1, "year"), "quarter")  # Results "a year ago".
    is_rough = said.unit == "week" and said.direction < 0 and said.count > 1  # Nobody means a day by "six weeks ago".
    period = containing(moment, "week" if is_rough else _PRECISIONS.get(said.unit, said.unit))
    return replace(period, pivot=midnight(moment))


def _same_period(said: Expression, context: Context) -> Period | None:
    """ "The period", "the year-ago quarter": the quarter or month under discussion, perhaps in another year."""
    anchor = context.anchor
    period = anchor if anchor and anchor.grain == "month" and not context.quarter else context.quarter
    if period is None:
        if said.step != "same":
            return None
        period = containing(shifted(context.today, -1, "quarter"), "quarter")
    years = said.year - period.begin.year if said.year else said.count * said.direction * (said.step == "same")
    return containing(shifted(period.begin, years, "year"), period.grain)


def _in_year(said: Expression, year: int, month: int | None, context: Context) -> Period:
    zone = context.today.tzinfo
    if month and said.day:
        return date_at(year, month, said.day, zone)
    if said.holiday:
        return holiday_at(said.holiday, year, context.country, zone)
    if said.season:
        return season_at(year, said.season, context.country, zone)
    whole = month_at(year, month, zone) if month else year_at(year, zone)
    return nth_in(whole, *said.nth) if said.nth else whole


def _story(context: Context) -> Period | None:
    """The time that a history has reached, if the text is one."""
    if context.distance >= SURELY_HISTORY:
        return context.story
    is_in_story = context.distance > 2 and context.anchor is context.story and context.tense != FUTURE
    return context.story if is_in_story else None


def _choose_year(said: Expression, context: Context) -> Period | None:
    if said.nth and not said.month and said.nth[1] not in ("quarter", "half", "week"):
        return None  # "The first day of spring".
    if said.step is None and (story := _story(context)):
        then = Context(story.begin, midnight(story.begin), context.country, True, FUTURE)
        is_year = story.grain == "year"
        return _in_year(said, story.begin.year, said.month, then) if is_year else _choose_year(said, then)
    year = context.today.year
    if (said.step == 0 and not said.season) or (said.nth and said.nth[1] == "week" and not said.month):
        return _in_year(said, year, said.month, context)
    reach = 8 if (said.month, said.day) == (2, 29) or (said.holiday and is_rare(said.holiday)) else 1
    candidates = []
    for other in range(year - reach, year + reach + 1 + (said.step == 2)):
        try:
            candidates.append(_in_year(said, other, said.month, context))
        except ValueError:
            continue
    return _choose(said, candidates, context)


def _choose_month(said: Expression, context: Context) -> Period | None:
    today, candidates = context.today, []
    for months in range(-1, 3):
        year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
        with suppress(ValueError):
            candidates.append(_in_year(said, year, month + 1, context))
    if said.weekday is not None and all(period.begin.weekday() != said.weekday for period in candidates):
        return day_at(_weekday(said, said.weekday, context))  # The number was no day: "Sunday 2 shows".
    return _choose(said, candidates, context)


def _choose(said: Expression, candidates: list[Period], context: Context) -> Period | None:
    """Pick among the times, in order, at which a date comes round."""
    today, step = context.today, said.step
    if said.weekday is not None:
        near = [period for period in candidates if abs(period.begin - today) < 200 * DAY]
        candidates = [period for period in near if period.begin.weekday() == said.weekday] or candidates
    if step and isinstance(step, int) and step < 0:
        is_month = bool(said.month and not said.day)  # Nobody calls last month "last May".
        candidates = [period for period in candidates if period.end <= today - 28 * DAY * is_month]
        return candidates[max(step, -len(candidates))] if candidates else None
    if step:
        candidates = [period for period in candidates if period.begin > today]
        return candidates[min(step == 2, len(candidates) - 1)] if candidates else None
    if context.tense == FUTURE and not context.is_report:
        earliest = today - _JUST_PASSED if (said.month and said.day) or said.season else today
        return next((period for period in candidates if period.end > earliest), candidates[-1] if candidates else None)

    if said.nth and said.nth[1] in ("quarter", "half") and candidates:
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


def _weekday(said: Expression, weekday: int, context: Context) -> datetime:
    today, step, anchor = context.today, said.step, context.anchor
    offset = weekday - today.weekday()
    if not step:
        if context.is_report:
            # Yesterday is likelier than six days on, and tomorrow than six days back.
            leaning = FUTURE if said.side == "until" and offset % 7 < 3 else context.tense
            is_ahead = offset % 7 < _WEEKDAYS_AHEAD[leaning]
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
