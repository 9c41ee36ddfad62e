"""The home page's relevance function: which stories come first, and why."""

import math
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from hermes.index.keys import seconds
from hermes.messages import TaggedDocument
from hermes.query.filters import naming
from hermes.query.tree import Between, Keys, all_of
from hermes.search import Search

WINDOW = timedelta(days=7)
HALF_LIFE_HOURS = 36
FOLLOWED_WEIGHT = 2.0
MOST_FOLLOWS = 1000

_PERIOD_SECONDS = 6 * 3600
_RECENT_SECONDS = 24 * 3600


class Rank(Struct):
    """``score`` = ``freshness`` × (1 + ``breadth`` + ``burst`` + ``interest``)."""

    score: float
    freshness: float
    """Halves for every 36 hours since the story's last document."""
    breadth: float
    """The base-2 logarithm of its number of sources."""
    burst: float
    """The base-2 logarithm of its last day's documents over its daily average in the six before, each plus one."""
    interest: float
    """2 if it names an entity that the user follows."""


class Candidate(Struct):
    story: str
    rank: Rank
    sources: int


def latest(search: Search) -> TaggedDocument | None:
    """The newest document that is not dated in the future. The page counts back from it, so that archives work too."""
    past = all_of(search.scope, Between("written", high=seconds(datetime.now(UTC)) + 1))
    return next((result.document for result in search.results(past, "newest", 5, fold_copies=False)), None)


def ranked_stories(search: Search, follows: list[str], now: datetime, limit: int) -> list[Candidate]:
    index, end = search.backend.index, seconds(now)
    window = all_of(search.scope, Between("written", seconds(now - WINDOW), end + 1))
    wanted = all_of(window, naming(follows)) if follows else None
    interesting = index.facets(wanted, {"story": 2 * limit})["story"] if wanted else {}

    activity: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for query in [window, *([all_of(window, Keys("story", tuple(interesting)))] if interesting else [])]:
        for start, bucket in index.histogram(query, _PERIOD_SECONDS, "story", 2 * limit).items():
            for story, count in bucket.values.items():
                activity[story][start] = count

    def rank(story: str, sources: int) -> Rank:
        return _rank(activity[story], end, sources, story in interesting)

    # A story has no more sources than documents. So once that best case ranks too low, the rest need no counting.
    best_cases = sorted(
        ((rank(story, counts.total()).score, story) for story, counts in activity.items()), reverse=True
    )
    chosen: list[Candidate] = []
    for best_case, story in best_cases[: 3 * limit]:
        if len(chosen) >= limit and best_case <= chosen[limit - 1].rank.score:
            break
        sources = len(index.facets(all_of(window, Keys("story", (story,))), {"source": 1000})["source"])
        chosen.append(Candidate(story, rank(story, sources), sources))
        chosen.sort(key=lambda candidate: -candidate.rank.score)
    return chosen[:limit]


def _rank(counts: Counter[int], now: int, sources: int, interesting: bool) -> Rank:
    hours = max(0, now - max(counts) - _PERIOD_SECONDS) / 3600
    recent = sum(count for start, count in counts.items() if now - start < _RECENT_SECONDS)
    usual = (counts.total() - recent) / (WINDOW.days - 1)
    freshness = 0.5 ** (hours / HALF_LIFE_HOURS)
    parts = math.log2(max(1, sources)), max(0.0, math.log2((recent + 1) / (usual + 1))), FOLLOWED_WEIGHT * interesting
    return Rank(*(round(number, 3) for number in (freshness * (1 + sum(parts)), freshness, *parts)))
