"""How well a passage's date, and the times that it names, suit a question."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean

from hermes.messages import Time
from hermes_answers.passages import Candidate
from hermes_answers.questions import Period, Question

_SLACK = timedelta(days=7)  # News is followed up, and "this week" is said loosely.
_NEWS, _FACTS = timedelta(days=14), timedelta(days=365)  # Half-lives. They were not tuned.
_MIDDLING = 0.5

_TOO_EARLY, OF_ANOTHER_TIME, _PERHAPS = 1.0, 0.5, 0.2


def reporting_time(period: Period, asked: datetime) -> tuple[datetime, datetime]:
    """When a text about the period would usually be written. What is still to come is written of beforehand."""
    return (period.begin if period.begin <= asked else asked - 4 * _SLACK) - _SLACK, period.until + _SLACK


def is_later(one: datetime | None, other: datetime | None) -> bool:
    """By so much that they are not reports of one event."""
    return bool(one and other and one - other > _SLACK)


def freshness(question: Question, published: datetime | None, newest: datetime) -> float:
    """From 1 down to 0. For a question about years ago, being new is no merit."""
    is_history = question.periods and all(question.asked - each.until > _FACTS for each in question.periods)
    if is_history or not published:
        return _MIDDLING
    # News is new only when the question is asked. Among the documents of an archive, later facts still count for more.
    return fmean((0.5 ** (abs(question.asked - published) / _NEWS), 0.5 ** (abs(newest - published) / _FACTS)))


def mismatch(question: Question, passage: Candidate) -> float:
    """From 0, if it may be about every time that the question names, to 1 if it was written long before one."""
    if not question.periods:
        return 0.0
    named = [
        time for time in passage.document.times if passage.start <= time.start < passage.end and time.type == "DATE"
    ]
    return max(_mismatch(period, question.asked, passage.published, named) for period in question.periods)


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
