"""Counts, stories and trends: what many documents add up to."""

import re
from datetime import UTC, datetime
from typing import Literal, get_args

from hermes.errors import NotFoundError, UsageError
from hermes.messages.coverage import Story, Trend
from hermes.query.periods import read_period
from hermes.search.facets import FILTERS, Count, risk_facets, tone_facet, value_facets
from hermes.search.timeline import timeline
from hermes_ops.checks import require_whole
from hermes_ops.context import Operations
from hermes_stories.telling import largest_stories, read_story
from hermes_trends.indexed import find_trends, latest_period
from hermes_trends.scoring import PERIOD_HOURS, Period, hour_of, moment_of

_ID = re.compile(r"(?=.*\d)[0-9a-f]{12,}")


Grouping = Literal[
    "entity", "topic", "source", "event", "kind", "language", "collection", "sentiment", "risk", "stage",
    "day", "week", "month", "year",
]  # fmt: skip


class CoverageOps(Operations):
    def count_by(self, by: Grouping, query: str = "", limit: int = 20) -> list[Count]:
        """How many matches have each value, the commonest first; or lie in each period, the newest first."""
        self._context.require_current_index()
        search = self._context.search
        match by:
            case "day" | "week" | "month" | "year":
                points = [point for point in timeline(search, query, by).points if point.count][::-1]
                counts = [Count(point.start.date().isoformat(), point.count, point.query) for point in points]
            case "sentiment":
                counts = sorted(tone_facet(query, timeline(search, query)), key=lambda each: -each.count)
            case "risk" | "stage":
                counts = risk_facets(search, query, with_stages=by == "stage")[by]
            case _ if by in FILTERS:
                counts = value_facets(search, query, [by], limit)[by]
            case _:
                raise UsageError(f"Documents cannot be counted by {by!r}. Choose from {', '.join(get_args(Grouping))}.")
        return counts[:limit]

    def stories(self, query: str = "", limit: int = 5) -> list[Story]:
        """The stories in which most documents match. The id of a story, or of one of its documents, gives that one."""
        backend, search = self._backend, self._context.search
        if not _ID.fullmatch(query):
            stories = largest_stories(backend, search.parse(query), limit, search.scope)
            if not stories:
                require_whole(backend)
            return stories
        return [self.story(query)]

    def story(self, story_id: str) -> Story:
        """One story, by its id or that of one of its documents."""
        backend, search = self._backend, self._context.search
        full_id = search.full_id(story_id)
        document = backend.documents.get(full_id)
        if story := read_story(backend, (document and document.story) or full_id, search.scope):
            return story
        raise NotFoundError(f"No story, and no tagged document, has the id {story_id}.")

    def trends(self, query: str = "", during: str | Period | None = None, limit: int = 20) -> list[Trend]:
        """The entities whose coverage bursts, or toward which the tone swings, by default in the latest 24 hours."""
        period = during if isinstance(during, Period) else self.trend_period(query, during)
        return find_trends(self._backend, self._context.search.parse(query), limit, period) if period else []

    def trend_period(self, query: str = "", during: str | None = None, hours: int = PERIOD_HOURS) -> Period | None:
        """The period that ``during`` names, or else the ``hours`` up to the newest match, if there is one."""
        require_whole(self._backend)
        return _period(during) if during else latest_period(self._backend, self._context.search.parse(query), hours)


def _period(text: str) -> Period:
    now = datetime.now(UTC)
    sides = read_period(text, now)
    begin, end = (side.replace(tzinfo=side.tzinfo or UTC) if side else now for side in sides)
    first, stop = hour_of(begin), hour_of(end - end.resolution) + 1
    if not sides.begin or first >= stop:
        raise UsageError(f"--during {text} needs a beginning in the past, as in 2025-01-01..2025-01-07 or now-7d..")
    period = Period.ending(stop, stop - first)
    try:
        moment_of(period.since), moment_of(period.end)
    except OverflowError:
        raise UsageError(f"--during {text} is too long, or too far away, to have a baseline.") from None
    return period
