"""How well a passage's date, and the times that it names, suit a question."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from hermes.messages import TaggedDocument, Time
from hermes_answers.questions import Period, Question

_SLACK = timedelta(days=7)  # News is followed up, and "this week" is said loosely.
_HALF_LIVES = (timedelta(days=14), timedelta(days=365))  # News fades in weeks, and other facts in years.
_MIDDLING = 0.5

_TOO_EARLY, OF_ANOTHER_TIME, _PERHAPS = 1.0, 0.5, 0.2


def reporting_time(period: Period, asked: datetime) -> tuple[datetime, datetime]:
    """When a text about the period would usually be written. What is still to come is written of beforehand."""
    return (period.begin if period.begin <= asked else asked - 4 * _SLACK) - _SLACK, period.until + _SLACK


def freshness(question: Question, document: TaggedDocument, newest: datetime) -> float:
    """From 1 for the newest down to 0. For a question about years ago, being new is no merit."""
    is_history = question.periods and all(question.asked - each.until > _HALF_LIVES[-1] for each in question.periods)
    if is_history or not document.published:
        return _MIDDLING
    age = abs(newest - document.published)
    return sum(float(0.5 ** (age / half_life)) for half_life in _HALF_LIVES) / len(_HALF_LIVES)


def mismatch(question: Question, document: TaggedDocument, start: int, end: int) -> float:
    """From 0, if a passage may be about every time that the question names, to 1 if it was written long before one."""
    named = [time for time in document.times if start <= time.start < end and time.type == "DATE"]
    return max((_mismatch(period, question.asked, document.published, named) for period in question.periods), default=0)


def _mismatch(period: Period, asked: datetime, published: datetime | None, named: Sequence[Time]) -> float:
    spans = [(time.begin, time.until) for time in named if time.begin and time.until]
    if not published or any(period.begin <= begin and until <= period.until for begin, until in spans):
        return 0.0
    first, last = reporting_time(period, asked)
    if published < first:
        return _TOO_EARLY if period.begin <= asked else _PERHAPS
    if published > last:
        return OF_ANOTHER_TIME if spans else _PERHAPS
    return _PERHAPS if published < period.begin <= asked else 0.0
