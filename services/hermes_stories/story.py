"""A story: its live articles, their centroid, and how well a new article fits it."""

import math
from itertools import islice

import numpy as np

from hermes.features import TERMS
from hermes_stories.articles import Article, length

RECENT = 32
"""How many of its latest articles make a story's centroid."""

_FLATTENING = 0.75  # Keeps the one name that all its articles share from being all that a story is.
_SAME_DAY = 0.5


class Story:
    """Call ``refresh`` before reading anything but ``id``, ``number`` and ``members``."""

    __slots__ = ("_days", "_patience", "_stale", "id", "members", "number", "scale", "terms", "weights")

    def __init__(self, story_id: str, number: int) -> None:
        self.id = story_id
        self.number = number
        self.members: dict[int, Article] = {}
        self._stale = True

    def add(self, article: Article) -> None:
        self.members[article.arrival] = article
        self._stale = True

    def remove(self, article: Article) -> None:
        del self.members[article.arrival]
        self._stale = True

    def refresh(self) -> None:
        """The centroid depends on the members alone, so a restart or a deletion leaves no trace in it."""
        if not self._stale:
            return
        recent = list(islice(reversed(self.members.values()), RECENT))
        self.terms, self.weights = _centroid(recent)
        texts = len({article.duplicate_of or article.id for article in recent})
        self.scale = texts**0.11 / length(self.weights)  # A story that draws reports is likelier to draw the next.
        self._days = tuple({article.day for article in recent})
        self._patience = len({int(day) for day in self._days}) ** 0.2  # One that has run for days may pause longer.
        self._stale = False

    def remoteness(self, day: float) -> float:
        gap = min(abs(day - other) for other in self._days)
        return float(min(max(gap - _SAME_DAY, 0.0), 30.0) ** 0.5 / self._patience)


def demands(words: int) -> tuple[float, float]:
    """The least similarity at which a text of this length joins a story, and how much each day's distance adds.

    Headlines and whole articles share a smaller part of their terms with their fellows than summaries do. Long texts
    also share their background with other days' news, so time counts for more with them.
    """
    size = math.log(min(max(words, 8), 400) / 30)
    if size < 0:
        return 0.26 + 0.09 * size, 0.62
    return 0.26 - 0.04 * size, 0.62 + 0.74 * size


def _centroid(articles: list[Article]) -> tuple[bytes, bytes]:
    if len(articles) == 1:
        return articles[0].features.terms, articles[0].features.weights
    terms = np.frombuffer(b"".join([article.features.terms for article in articles]), "<u4")
    levels = np.frombuffer(b"".join([article.features.weights for article in articles]), np.uint8)
    weights = levels.reshape(-1, TERMS).astype(np.float32)
    weights /= np.sqrt((weights * weights).sum(axis=1, keepdims=True) + 1)
    order = terms.argsort()
    terms = terms[order]
    sums = np.bincount(terms.searchsorted(terms), weights.ravel()[order], len(terms))  # Each at its term's first place.
    best = (-sums).argsort()[:TERMS]
    top = sums[best]
    return terms[best].tobytes(), (255 * (top / (top[0] + 1e-9)) ** _FLATTENING).astype(np.uint8).tobytes()
