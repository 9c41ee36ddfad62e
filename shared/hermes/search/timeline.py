"""Volume and tone over time, for any query."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import Struct

from hermes.query.keys import TONES, seconds
from hermes.query.syntax import narrowed
from hermes.query.tree import Between, Query, all_of
from hermes.search import Search

Step = Literal["hour", "day", "week", "month", "year"]

HOUR, DAY = 3600, 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
# The longest span, in days, that each step is used for.
_STEPS: dict[Step, int] = {"hour": 2, "day": 120, "week": 730, "month": 3660}


class Point(Struct):
    """With an entity in the query, the tones are those toward it."""

    start: datetime
    count: int
    negative: int
    neutral: int
    positive: int
    query: str


class Timeline(Struct):
    """Every period from the first match to the last, in UTC, empty ones too."""

    step: Step
    points: list[Point]


def timeline(search: Search, text: str, step: Step | None = None) -> Timeline:
    """By default, the step suits the span of the matches."""
    counts = _counts(search, text, DAY)
    if not counts:
        return Timeline("day", [])
    days = (max(counts) - min(counts)).days + 1
    step = step or next((step for step, longest in _STEPS.items() if days <= longest), "year")
    if step == "hour":
        counts = _counts(search, text, HOUR) or counts
    merged: defaultdict[datetime, Counter[str]] = defaultdict(Counter)
    for moment, counted in counts.items():
        merged[_start(moment, step)] += counted
    points, start, last, prefix = [], min(merged), max(merged), narrowed(text, "written:")
    while start <= last:
        following = _following(start, step)
        query = f"{prefix}{start:%Y-%m-%dT%H:%MZ}..{following - timedelta(minutes=1):%Y-%m-%dT%H:%MZ}"
        tones = merged[start]
        points.append(Point(start, tones["all"], tones["negative"], tones["neutral"], tones["positive"], query))
        start = following
    return Timeline(step, points)


def _counts(search: Search, text: str, period: int) -> dict[datetime, Counter[str]]:
    index, toward_entity = search.backend.index, search.interpreter.has_subject(text)
    # One document with an absurd date would otherwise ask the index for millions of periods.
    plausible = Between("written", seconds(_EARLIEST), seconds(datetime.now(UTC)) + 366 * DAY)

    def within(query_text: str) -> Query:
        return all_of(search.parse(query_text), plausible)

    buckets = index.histogram(within(text), period, None if toward_entity else "tone")
    counts = {start: Counter(bucket.values | {"all": bucket.documents}) for start, bucket in buckets.items()}
    for tone in TONES if toward_entity else ():
        for start, bucket in index.histogram(within(narrowed(text, f"sentiment:{tone}")), period).items():
            counts.setdefault(start, Counter())[tone] = bucket.documents
    return {_EPOCH + timedelta(seconds=start): counted for start, counted in counts.items()}


def _start(moment: datetime, step: Step) -> datetime:
    match step:
        case "week":
            return moment - timedelta(days=moment.weekday())
        case "month":
            return moment.replace(day=1)
        case "year":
            return moment.replace(month=1, day=1)
    return moment


def _following(start: datetime, step: Step) -> datetime:
    longest = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 31 * DAY, "year": 366 * DAY}[step]
    return _start(start + timedelta(seconds=longest), step)
