"""Find the story that an article belongs to, through an inverted index of a fixed size."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes.messages.features import TERMS
from hermes_stories.articles import Article, Profile, Story, Vector

_KEY_TERMS = 16  # An article is indexed under only its top terms, which bounds the cost of a search.
_WAYS = 8  # Stories in a bucket. A story's slot is its number modulo this.
_PERIOD_DAYS = 7  # Terms are also indexed by week: see ``StoryIndex``.
_CANDIDATES = 10  # How many stories are scored exactly.
_MOST_GAIN = 2.0  # A story is skipped if its centroid's cosine, times this, would not beat the best so far.
_TERM_SLOTS = 2**20  # The query as a dense vector, large enough that its 64 terms seldom collide.
_VOTE_SLOTS = 2**19  # Vote counters, by story number: twice the most stories that can be live.
_WEEK_HASH = 0x9E3779B1  # 2**32 over the golden ratio, for multiplicative hashing.

# One setting serves every kind of text. It was tuned for B-cubed F1 on the four sets of benchmarks/stories.py.
_NEAREST_SHARE = 0.6  # The weight of the cosine with a story's nearest article. The rest goes to its centroid's.
_POPULARITY = 0.04  # Similarity is multiplied by a story's size to this power: large stories draw more reports.
# A text about an organisation must meet this share of the threshold without its name. A headline may have little else.
_BEYOND_NAME, _HEADLINE_WORDS = 0.7, 20
# Glosses miss some words, so similarity to another language is multiplied by this. With it, NTREX's articles in mixed
# languages join as readily as they do in English.
_OTHER_LANGUAGE = 1.15

# Texts are "shorter" or "longer" than a summary of this many words, by the logarithm of the ratio.
_USUAL_WORDS, _FEWEST_WORDS, _MOST_WORDS = 30, 8, 400
# Headlines and whole articles share less of their terms with their story than summaries do, so need less.
_THRESHOLD, _THRESHOLD_SHORTER, _THRESHOLD_LONGER = 0.245, 0.075, 0.042
# The 5th to 10th candidates show how similar the text is to unrelated stories. That raises the threshold.
_BACKGROUND, _BACKGROUND_WEIGHT = slice(4, 10), 0.3
_DECAY_RATE, _DECAY_RATE_LONGER = 0.39, 0.425  # Long texts share background with other days' news, so decay faster.
_GAP_POWER, _GAP_POWER_SHORTER = 0.65, 0.5  # A few words are mostly a name, which proves little a week later.
_ACTIVE_DAYS_POWER = 0.35  # A story that has run for many days may pause for longer.
_LONGEST_GAP = 30.0  # Days, after which similarity decays no further.


class StoryIndex:
    """An inverted index from each article's top terms, alone and paired with its week, to its story.

    A bucket holds a few stories, and later ones push out earlier ones, so a search costs the same however many are
    live. The keys with a week keep today's news from crowding out a back-filled archive's.
    """

    def __init__(self, stories: Mapping[int, Story], capacity: int) -> None:
        """Index ``stories``, which the caller keeps up to date, with a ``capacity`` that is a power of two."""
        self._stories = stories
        self._postings = np.zeros((capacity * 8, _WAYS), np.int32)
        self._votes = np.zeros(_VOTE_SLOTS, np.float32)
        self._query = np.zeros(_TERM_SLOTS, np.uint8)
        posts = [(arrival, article, n) for n, story in stories.items() for arrival, article in story.members.items()]
        posts.sort()
        terms = np.frombuffer(b"".join([article.features.terms[: 4 * _KEY_TERMS] for _, article, _ in posts]), "<u4")
        weeks = np.array([_week(article) for _, article, _ in posts], np.uint32)
        numbers = np.array([number for _, _, number in posts], np.int32)[:, None]
        self._postings[self._buckets(terms.reshape(-1, _KEY_TERMS), weeks[:, None]), numbers % _WAYS] = numbers

    def add(self, article: Article, story: Story) -> None:
        terms = np.frombuffer(article.features.terms, "<u4", _KEY_TERMS)
        self._postings[self._buckets(terms, _week(article)), story.number % _WAYS] = story.number

    def find(self, article: Article) -> Story | None:
        """The story that the article fits best, if it fits any well enough."""
        terms = np.frombuffer(article.features.terms, "<u4")
        weights = np.frombuffer(article.features.weights, np.uint8)
        candidates = self._candidates(self._buckets(terms[:_KEY_TERMS], _week(article)), weights[:_KEY_TERMS])
        if not candidates:
            return None
        slots = (terms & _TERM_SLOTS - 1).astype(np.intp)
        self._query[slots] = weights
        try:
            return self._best(article, candidates)
        finally:
            self._query[slots] = 0

    def _best(self, article: Article, candidates: list[Story]) -> Story | None:
        profiles = [story.profile() for story in candidates]
        cosines = self._cosines(article, [profile.centroid for profile in profiles])
        criteria = Criteria.of(article.features.words, cosines)
        best, least = None, criteria.threshold
        for cosine, profile, story in zip(cosines, profiles, candidates, strict=True):
            cosine *= _OTHER_LANGUAGE ** (1 - profile.languages.count(article.language) / len(profile.languages))
            if cosine * _MOST_GAIN > least:
                gap = min(abs(article.day - time) for time in profile.times)
                factor = criteria.decay(gap, profile.active_days) * len(profile.recent) ** _POPULARITY
                if len(profile.recent) > 1 and cosine * factor * _MOST_GAIN > least:
                    cosine += _NEAREST_SHARE * (self._nearest(article, profile) - cosine)
                if cosine * factor > least and self._beyond_name(article, profile) >= _BEYOND_NAME * criteria.threshold:
                    best, least = story, cosine * factor
        return best

    def _nearest(self, article: Article, profile: Profile) -> float:
        """The similarity to the nearest of a story's latest articles."""
        cosines = zip(self._cosines(article, profile.recent), profile.languages, strict=True)
        return max(
            [cosine if language == article.language else cosine * _OTHER_LANGUAGE for cosine, language in cosines]
        )

    def _beyond_name(self, article: Article, profile: Profile) -> float:
        """The similarity without the subject's name. Two reports about one firm may be of different matters."""
        if not article.features.subject or article.features.words < _HEADLINE_WORDS:
            return 1.0
        places = np.frombuffer(article.features.subject, np.uint8)
        slots = np.frombuffer(article.features.terms, "<u4").take(places) & _TERM_SLOTS - 1
        weights = self._query[slots]
        self._query[slots] = 0
        similarity = self._nearest(article, profile)
        self._query[slots] = weights
        return similarity

    def _buckets(self, terms: NDArray[np.uint32], weeks: NDArray[np.uint32] | int) -> NDArray[np.uint32]:
        keys: NDArray[np.uint32] = np.concatenate((terms, terms ^ weeks), axis=-1)
        keys &= np.uint32(len(self._postings) - 1)
        return keys

    def _candidates(self, buckets: NDArray[np.uint32], weights: NDArray[np.uint8]) -> list[Story]:
        """The stories that are indexed under the largest share of the article's term weights."""
        numbers = self._postings.take(buckets, axis=0).ravel()
        shares = np.concatenate((weights, weights), dtype=np.float32).repeat(_WAYS)
        slots = (numbers & _VOTE_SLOTS - 1).astype(np.intp)
        np.add.at(self._votes, slots, shares)
        ranked = numbers.take((-self._votes.take(slots)).argsort())
        self._votes[slots] = 0
        return list(islice(filter(None, map(self._stories.get, dict.fromkeys(ranked.tolist()))), _CANDIDATES))

    def _cosines(self, article: Article, vectors: Sequence[Vector]) -> list[float]:
        """The article's cosine with each vector. Its weights must already be in ``_query``."""
        terms, weights, lengths = zip(*vectors, strict=True)
        shared = self._query.take(np.frombuffer(b"".join(terms), "<u4") & _TERM_SLOTS - 1)
        products = np.multiply(shared, np.frombuffer(b"".join(weights), np.uint8), dtype=np.int32)
        sums = np.add.reduce(products.reshape(-1, TERMS), axis=1).tolist()
        return [product / (length * article.length) for product, length in zip(sums, lengths, strict=True)]


def _week(article: Article) -> int:
    return int(article.day // _PERIOD_DAYS) * _WEEK_HASH % 2**32


class Criteria(NamedTuple):
    """When an article may join a story: the threshold of similarity, and how similarity decays with time."""

    threshold: float
    decay_rate: float
    gap_power: float

    @classmethod
    def of(cls, words: int, cosines: Sequence[float]) -> "Criteria":
        """The criteria for a text, from its length and its cosines with the centroids of its candidate stories."""
        size = math.log(min(max(words, _FEWEST_WORDS), _MOST_WORDS) / _USUAL_WORDS)
        shorter, longer = -min(size, 0), max(size, 0)
        background = sum(sorted(cosines, reverse=True)[_BACKGROUND]) / (_BACKGROUND.stop - _BACKGROUND.start)
        bar = _THRESHOLD - _THRESHOLD_SHORTER * shorter - _THRESHOLD_LONGER * longer + _BACKGROUND_WEIGHT * background
        return cls(bar, _DECAY_RATE + _DECAY_RATE_LONGER * longer, _GAP_POWER + _GAP_POWER_SHORTER * shorter)

    def decay(self, gap: float, active_days: int) -> float:
        """The factor, from 1 down, on the similarity to a story whose nearest article is ``gap`` days away."""
        gap = min(gap, max(2 * gap - 1, 0.0), _LONGEST_GAP)  # Up to half a day counts as no gap.
        return 1 / (1 + self.decay_rate * math.pow(gap, self.gap_power) / math.pow(active_days, _ACTIVE_DAYS_POWER))
