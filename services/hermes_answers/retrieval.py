"""The few documents in which to look for an answer. Their number is bounded, whatever the size of the index."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import accumulate, zip_longest
from typing import NamedTuple

from hermes.messages import TaggedDocument
from hermes.ports.index import Hit
from hermes.query.keys import seconds
from hermes.query.tree import AnyOf, Between, Keys, Not, Query, Words, all_of
from hermes.search import Search
from hermes_answers.languages import LANGUAGES
from hermes_answers.questions import LATELY, Question
from hermes_answers.timing import reporting_time

_DOCUMENTS, _NAMING = 24, 6  # From each search, and from that for the names. Half as many missed 2% of the answers.
_DEEPEST, _ONE_IN = 96, 1000  # In a large index more documents have the words by chance, so more are read.
_FEWEST_WORDS, _MOST_WORDS, _MOST_MATCHES = 3, 12, 300_000
"""The rarest words are searched for, while their matches add up to no more. A search takes time for each match."""
_MOST_CHARACTERS = 10_000_000  # Of all the documents together, which only books reach.


class Retrieved(NamedTuple):
    documents: list[TaggedDocument]
    weights: dict[str, float]
    """How rare each of the question's words is, as BM25 has it."""


class Retriever:
    """Searches among the matches of ``within``."""

    def __init__(self, search: Search, within: Query, question: Question) -> None:
        backend, scope = search.backend, search.scope
        self._backend, self._question = backend, question
        self._within = within
        # Only what the user may see is counted, so no score tells of a hidden collection.
        total = backend.index.count(scope)
        self._depth = min(max(_DOCUMENTS, total // _ONE_IN), _DEEPEST)
        words = {word: AnyOf(tuple(map(Words, question.forms(word)))) for word in question.words}
        counts = {word: backend.index.count(all_of(query, scope)) for word, query in words.items()}
        self._weights = {word: math.log(1 + (total - count + 0.5) / (count + 0.5)) for word, count in counts.items()}
        rarest = sorted(filter(counts.get, counts), key=counts.__getitem__)[:_MOST_WORDS]
        affordable = sum(total <= _MOST_MATCHES for total in accumulate(counts[word] for word in rarest))
        self._words = AnyOf(tuple(words[word] for word in rarest[: max(affordable, _FEWEST_WORDS)]))

    def in_its_language(self) -> Retrieved:
        """The best matches of all time, those of the time that is asked about, and those that have the names."""
        search, names = self._backend.index.search, [name.documents for name in self._question.names]
        own = all_of(self._words, self._within, Not(self._other_languages()))
        naming = search(all_of(own, *names), "relevance", _NAMING) if names else []
        return self._retrieved(search(own, "relevance", self._depth), self._timely(own), naming)

    def in_other_languages(self) -> Retrieved:
        """Of those that have all the question's names: those that share most words with it, and the newest."""
        search, names = self._backend.index.search, [name.documents for name in self._question.names]
        others = all_of(self._within, self._other_languages(), *names)
        newest = search(others, "newest", _DOCUMENTS) if names else []
        return self._retrieved(search(all_of(self._words, others), "relevance", _DOCUMENTS) if newest else [], newest)

    def _timely(self, query: Query) -> list[Hit]:
        """With no time in the question, those of the last month, which in an archive is the last that has any."""

        def during(*spans: tuple[datetime, datetime]) -> list[Hit]:
            published = (Between("published", seconds(begin), seconds(until) + 1) for begin, until in spans)
            return self._backend.index.search(all_of(query, AnyOf(tuple(published))), "relevance", self._depth)

        asked = self._question.asked
        if periods := self._question.periods:
            return during(*(reporting_time(period, asked) for period in periods))
        if hits := during((asked - LATELY, asked)):
            return hits
        dated = all_of(self._within, Between("published", None, seconds(asked)))
        last = Search(self._backend, dated).last_written(asked)
        return during((last - LATELY, last)) if last else []

    def _other_languages(self) -> Query:
        language = self._question.language
        return Keys("language", tuple(each for each in LANGUAGES if language not in (each, None)))

    def _retrieved(self, *lists: Sequence[Hit]) -> Retrieved:
        """A text and its copies are read once."""
        groups: dict[str, str] = {}
        for hit in filter(None, (hit for row in zip_longest(*lists) for hit in row)):
            groups.setdefault(hit.group, hit.id)
        return Retrieved(list(self._read(list(groups.values()))), self._weights)

    def _read(self, ids: Sequence[str]) -> Iterator[TaggedDocument]:
        room = _MOST_CHARACTERS
        for document in self._backend.documents.stream(ids):
            if len(document.text) <= room:
                room -= len(document.text)
                yield document
