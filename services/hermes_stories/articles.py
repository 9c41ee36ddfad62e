"""Articles and stories as term vectors: what the stories stage keeps in memory."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from hermes.messages.features import TERMS, StoryFeatures

RECENT = 48  # A story is represented by this many of its latest articles, which bounds the cost of a comparison.


class Vector(NamedTuple):
    """Terms and their weights, laid out as in ``StoryFeatures``."""

    terms: bytes
    weights: bytes
    length: float


class Article(Struct, array_like=True, gc=False):
    """A live document: its story, and hashes of its words but none of its text."""

    id: str
    arrival: int
    """Counts up within one collection."""
    day: float
    """When it was written, in days since 1970."""
    features: StoryFeatures
    length: float
    """The Euclidean norm of its weights."""
    story: str = ""
    duplicate_of: str | None = None
    language: str = ""

    def vector(self) -> Vector:
        return Vector(self.features.terms, self.features.weights, self.length)


def cosine(one: StoryFeatures, other: StoryFeatures) -> float:
    weights = dict(zip(np.frombuffer(one.terms, "<u4").tolist(), one.weights, strict=True))
    pairs = zip(np.frombuffer(other.terms, "<u4").tolist(), other.weights, strict=True)
    product = sum(weights.get(term, 0) * weight for term, weight in pairs)
    return product / (length(one.weights) * length(other.weights))


def length(weights: bytes) -> float:
    return math.hypot(*weights) or 1.0


class Profile(NamedTuple):
    """What a new article is compared with. It depends on the members alone, so a deletion leaves no trace in it."""

    centroid: Vector
    recent: list[Vector]
    """The latest articles, with one for each set of copies."""
    languages: tuple[str, ...]
    """The language of each of them."""
    times: tuple[float, ...]
    active_days: int  # On how many distinct days they were written.


class Story:
    __slots__ = ("_profile", "id", "members", "number")

    def __init__(self, story_id: str, number: int) -> None:
        self.id = story_id
        self.number = number
        self.members: dict[int, Article] = {}
        self._profile: Profile | None = None

    def add(self, article: Article) -> None:
        self.members[article.arrival] = article
        self._profile = None

    def remove(self, article: Article) -> None:
        del self.members[article.arrival]
        self._profile = None

    def profile(self) -> Profile:
        if self._profile is None:
            latest = islice(reversed(self.members.values()), RECENT)
            texts = {article.duplicate_of or article.id: article for article in latest}.values()
            recent, times = [article.vector() for article in texts], {article.day for article in texts}
            centroid = _centroid(recent) if len(recent) > 1 else recent[0]
            languages = tuple([article.language for article in texts])
            self._profile = Profile(centroid, recent, languages, tuple(times), len(set(map(int, times))))
        return self._profile


def _centroid(vectors: list[Vector]) -> Vector:
    """The sum of the unit vectors, cut to its highest-weighted terms."""
    all_terms, all_weights, lengths = zip(*vectors, strict=True)
    terms = np.frombuffer(b"".join(all_terms), "<u4")
    weights = np.frombuffer(b"".join(all_weights), np.uint8) / np.array(lengths).repeat(TERMS)
    order = terms.argsort()
    terms = terms.take(order)
    sums = np.bincount(terms.searchsorted(terms), weights.take(order), len(terms))  # Each at its term's first place.
    best = (-sums).argpartition(TERMS)[:TERMS]
    scale = 255 / (sums.max() + 1e-9)
    levels = (sums.take(best) * scale).astype(np.uint8)
    return Vector(terms.take(best).tobytes(), levels.tobytes(), float(sums.dot(sums) ** 0.5 * scale) or 1.0)
