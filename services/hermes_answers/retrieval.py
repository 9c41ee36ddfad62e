"""The few documents in which to look for an answer. Their number does not grow with the index."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from hermes.messages import TaggedDocument
from hermes.query.keys import seconds
from hermes.query.tree import AnyOf, Between, Keys, Not, Query, Words, all_of
from hermes.search import Search
from hermes_answers.languages import LANGUAGES
from hermes_answers.questions import LATELY, Question
from hermes_answers.timing import reporting_time

_DOCUMENTS, _NAMING = 24, 6  # From each search, and from that for the names. Half as many missed 2% of the answers.
_MOST_WORDS = 12  # The rarest are searched for. Each costs time, and the others hardly change the order.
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
        counts = {word: backend.index.count(all_of(Words(word), scope)) for word in question.words}
        self._weights = {word: math.log(1 + (total - count + 0.5) / (count + 0.5)) for word, count in counts.items()}
        rarest = sorted(filter(counts.get, counts), key=counts.__getitem__)[:_MOST_WORDS]
        self._words = AnyOf(tuple(map(Words, rarest)))

    def in_its_language(self) -> Retrieved:
        """The best matches of all time, those of the time that is asked about, and those that have the names."""
        question = self._question
        own = all_of(self._words, self._within, Not(self._other_languages()))
        spans = [reporting_time(period, question.asked) for period in question.periods] or [
            (question.asked - LATELY, question.asked)
        ]
        timely = AnyOf(tuple(Between("published", seconds(begin), seconds(until) + 1) for begin, until in spans))
        searches = [(own, _DOCUMENTS), (all_of(own, timely), _DOCUMENTS)]
        if question.names:
            searches.append((all_of(own, *(name.documents for name in question.names)), _NAMING))
        return self._best(searches)

    def in_other_languages(self) -> Retrieved:
        """Those that have all the question's names. Any words that they share with it decide their order."""
        names = [name.documents for name in self._question.names]
        others = all_of(self._within, self._other_languages(), *names)
        if not names or not self._backend.index.count(others):
            return Retrieved([], self._weights)
        return self._best([(all_of(AnyOf((self._words, others)), others), _DOCUMENTS)])

    def _other_languages(self) -> Query:
        language = self._question.language
        return Keys("language", tuple(each for each in LANGUAGES if language not in (each, None)))

    def _best(self, searches: Sequence[tuple[Query, int]]) -> Retrieved:
        lists = [self._backend.index.search(query, "relevance", most) for query, most in searches]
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
