"""Find an earlier copy of a text, by locality-sensitive hashing of MinHash signatures."""

from collections.abc import Mapping, Sequence

import numpy as np

from hermes.messages.features import HASHES, StoryFeatures
from hermes_stories.articles import Article, cosine

SHARED_SHINGLES = 0.5
"""The least Jaccard similarity of two copies' shingles. Another site's boilerplate may be a third of a page."""
SHARED_TERMS = 0.6  # The least cosine of their terms. It tells two copies from two texts that share only boilerplate.

_BANDS = HASHES // 2  # Each band is two hashes, read as one uint32.


class CopyIndex:
    """An LSH index of fixed size. Each bucket holds the arrival number of the latest article that hashed to it."""

    def __init__(self, articles: Mapping[int, Article], capacity: int) -> None:
        """Index ``articles``, which the caller keeps up to date, with a ``capacity`` that is a power of two."""
        self._articles = articles
        self._buckets = np.zeros(capacity * _BANDS, np.int64)
        self.add(list(articles.values()))

    def add(self, articles: Sequence[Article]) -> None:
        bands = np.frombuffer(b"".join([article.features.signature for article in articles]), "<u4")
        arrivals = np.array([article.arrival for article in articles], np.int64)
        self._buckets[bands & len(self._buckets) - 1] = arrivals.repeat(_BANDS)

    def find(self, features: StoryFeatures, language: str) -> Article | None:
        """The article in this language that is most like this one, if it is a copy."""
        bands = np.frombuffer(features.signature, "<u4")
        arrivals = set(self._buckets.take(bands & len(self._buckets) - 1).tolist())
        found = [article for article in map(self._articles.get, arrivals) if article and article.language == language]
        if not found:
            return None
        signatures = np.frombuffer(b"".join([article.features.signature for article in found]), "<u2")
        agreed = (signatures.reshape(-1, HASHES) == bands.view("<u2")).sum(axis=1)
        best = int(agreed.argmax())
        if agreed[best] >= SHARED_SHINGLES * HASHES and cosine(features, found[best].features) >= SHARED_TERMS:
            return found[best]
        return None
