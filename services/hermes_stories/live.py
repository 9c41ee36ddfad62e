"""The live articles of one collection, and the stories that they make."""

import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from itertools import count

from hermes.messages.features import StoryFeatures
from hermes_stories.articles import Article, Story, cosine, length
from hermes_stories.centroids import StoryIndex
from hermes_stories.copies import CopyIndex

_FIRST_CAPACITY = 256  # The indexes start small, and double as they fill.
_EDIT_SIMILARITY = 0.3  # An edit keeps its story if its cosine with the earlier text is at least this.


class LiveArticles:
    """A sliding window of articles for each language, so that a busy one does not push out the others.

    It slides by arrival, not by date, so an archive groups as today's news does.
    """

    def __init__(self, articles: Iterable[Article]) -> None:
        self._articles: dict[str, Article] = {}
        self._by_arrival: dict[int, Article] = {}
        self._windows: defaultdict[str, OrderedDict[str, None]] = defaultdict(OrderedDict)
        self._stories: dict[str, Story] = {}
        self._by_number: dict[int, Story] = {}
        self._numbers = count(1)
        self._arrival = 0
        for article in sorted(articles, key=lambda article: article.arrival):
            self.remove(article.id)  # Two writers at once may have stored it under two languages.
            self._add(article)
        self._build_indexes()

    def __len__(self) -> int:
        return len(self._articles)

    def sizes(self) -> dict[str, int]:
        """How many articles each language has."""
        return {language: len(window) for language, window in self._windows.items()}

    def assign(
        self, document_id: str, language: str, day: float, features: StoryFeatures, former_story: str | None
    ) -> Article:
        """Give a new or edited document its story. ``former_story`` is None only if it never had one."""
        article = Article(document_id, self._arrival + 1, day, features, length(features.weights), language=language)
        if before := self.remove(document_id):
            former_story = before.story
        if features.words and (copied := self._copy_index.find(features, language)):
            original = copied.duplicate_of or copied.id
            article.story, article.duplicate_of = copied.story, None if original == document_id else original
        elif former_story and (not before or cosine(features, before.features) >= _EDIT_SIMILARITY):
            article.story = former_story
        elif story := self._story_index.find(article):
            article.story = story.id
        else:
            article.story = document_id if former_story is None else _new_story_id(article)
        self._index(article, self._add(article))
        return article

    def remove(self, document_id: str) -> Article | None:
        """Remove an article, if it is live. Its entries in the indexes stay, and are ignored."""
        if article := self._articles.pop(document_id, None):
            del self._by_arrival[article.arrival], self._windows[article.language][article.id]
            story = self._stories[article.story]
            story.remove(article)
            if not story.members:
                del self._stories[story.id], self._by_number[story.number]
        return article

    def trim(self, language: str, limit: int) -> list[str]:
        """Evict all but a language's latest ``limit`` arrivals, and return the evicted ids."""
        evicted, window = [], self._windows[language]
        while len(window) > limit:
            evicted.append(next(iter(window)))
            self.remove(evicted[-1])
        return evicted

    def _add(self, article: Article) -> Story:
        self._arrival = article.arrival = max(article.arrival, self._arrival + 1)
        self._articles[article.id] = self._by_arrival[article.arrival] = article
        self._windows[article.language][article.id] = None
        if not (story := self._stories.get(article.story)):
            story = Story(article.story, next(self._numbers))
            self._stories[story.id] = self._by_number[story.number] = story
        story.add(article)
        return story

    def _index(self, article: Article, story: Story) -> None:
        if len(self) > self._capacity:
            self._build_indexes()
        else:
            self._copy_index.add([article])
            self._story_index.add(article, story)

    def _build_indexes(self) -> None:
        self._capacity = max(_FIRST_CAPACITY, 1 << len(self).bit_length())
        self._copy_index = CopyIndex(self._by_arrival, self._capacity)
        self._story_index = StoryIndex(self._by_number, self._capacity)


def _new_story_id(article: Article) -> str:
    """An id for the new story of an edited article, whose own id may still name the story that it left."""
    return hashlib.sha256(f"{article.id}/{article.arrival}".encode(errors="surrogatepass")).hexdigest()[:32]
