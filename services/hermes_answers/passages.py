"""Cut from each document the few passages that have most of a question's words."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from itertools import islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from hermes.messages import TaggedDocument
from hermes.names.words import LEGAL_FORMS, TITLES
from hermes.query import analysis, compounds
from hermes.query.keys import fold
from hermes_answers.namesakes import names_only_a_namesake
from hermes_answers.questions import Name, Question

Span = tuple[int, int]

LONGEST = 600  # Characters: about a paragraph, which a person takes in at a glance.
_HEADING = 80  # So short a paragraph says little without the next.
_FROM_ONE_DOCUMENT = 2
_NEARBY = 0.7
_ELSEWHERE = 0.1
"""What a word counts for in another sentence of the passage, and in the rest of the document."""
_MISMATCH, _FRESH = 6.0, 6.0  # Log odds. They were tuned, in round numbers, on half of the quiz.
_AS_RARE = 0.6
_NO_PART_OF_A_NAME = TITLES | LEGAL_FORMS  # In a small archive they may be the rarest words.
_MOST_PLACES = 2000  # Of one word in one document. One that is commoner says nothing of where to look.
_SHORTEST_PART, _LONGEST_ACRONYM = 6, 3
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
_LAST_ACCENTED = 0x530  # Latin, Greek and Cyrillic come before this code point.


@dataclass(eq=False)
class Candidate:
    """A passage, and what is known so far of how well it answers."""

    document: TaggedDocument
    start: int
    end: int
    focus: Span
    """The sentence that has most of the question's words."""
    coverage: float
    """From 0 to 1: the share of those words, by weight, that it has."""
    marks: list[Span]
    """Where they are."""
    named: float
    """From 0 to 1: the share of the question's parties that its document names anywhere."""
    is_on_subject: bool = True
    """Whether it has any word of the question beside the names."""
    mismatch: float = 0.0
    freshness: float = 0.0
    """From 0 to 1, as ``timing`` gives them."""
    relevance: float = 0.0
    """The log odds that it answers the question, by its words alone."""

    @property
    def published(self) -> datetime | None:
        """What a mail quotes is as old as the mail that it comes from."""
        quotes = [each for each in self.document.quotes if each.start <= self.focus[0] < each.end]
        return max(quotes, key=lambda each: each.start).written if quotes else self.document.published

    @property
    def sentence(self) -> str:
        """Its focus, as its copies would have it too."""
        return " ".join(self.document.text[slice(*self.focus)].casefold().split())

    @property
    def fit(self) -> float:
        """Its relevance, less for being of another time."""
        return self.relevance - _MISMATCH * self.mismatch

    @property
    def score(self) -> float:
        return self.fit + _FRESH * self.freshness

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


def passages(question: Question, weights: Mapping[str, float], documents: Iterable[TaggedDocument]) -> list[Candidate]:
    return [each for document in documents for each in _Document(question, weights, _with_text(document)).best()]


def is_only_title(document: TaggedDocument) -> bool:
    """Whether its passages were cut from its title."""
    return document.text is document.title


def _with_text(document: TaggedDocument) -> TaggedDocument:
    """A headline with nothing under it is read as if it were the text."""
    if document.text or not document.title:
        return document
    mentions = [replace(mention, in_title=False) for mention in document.mentions]
    return replace(document, text=document.title, mentions=mentions, sentences=[(0, len(document.title))])


class _Document:
    def __init__(self, question: Question, weights: Mapping[str, float], document: TaggedDocument) -> None:
        self._document, self._weights, self._total = document, weights, sum(weights.values())
        self._sentences = sentences_of(document)
        starts = [start for start, _ in self._sentences]
        self._words: defaultdict[int, set[str]] = defaultdict(set)
        self._marks: defaultdict[int, list[Span]] = defaultdict(list)
        self._in_title: set[str] = set()
        for word, start, end in places(question, document):
            if start > len(document.text):
                self._in_title.add(word)
            elif (number := bisect_right(starts, start) - 1) >= 0:
                self._words[number].add(word)
                self._marks[number].append((start, end))
        self._anywhere = self._in_title.union(*self._words.values())
        self._subject = set(question.words).difference(*(name.words for name in question.names))
        has = [self._has_name(name) for name in question.names if name.is_party]
        self._named = sum(has) / len(has) if has else 1.0

    def best(self) -> Iterator[Candidate]:
        ranked = sorted(self._words, key=lambda number: (-self._weight(self._words[number]), number))
        taken: set[int] = set()
        made = 0
        for number in ranked or range(min(1, len(self._sentences))):  # Only its title may have the words.
            if number not in taken:
                numbers = self._around(number, taken)
                taken.update(numbers)
                yield self._candidate(number, numbers)
                if (made := made + 1) == _FROM_ONE_DOCUMENT:
                    return

    def _candidate(self, focus: int, numbers: range) -> Candidate:
        near = self._in_title.union(*(self._words.get(number, ()) for number in numbers))
        here, close, far = (self._weight(words) for words in (self._words.get(focus, ()), near, self._anywhere))
        coverage = (here + _NEARBY * (close - here) + _ELSEWHERE * (far - close)) / self._total
        marks = [mark for number in numbers for mark in self._marks.get(number, ())]
        is_on_subject = not self._subject or not near.isdisjoint(self._subject)
        start, end = self._sentences[numbers[0]][0], self._sentences[numbers[-1]][1]
        return Candidate(
            self._document, start, end, self._sentences[focus], coverage, marks, self._named, is_on_subject
        )

    def _around(self, focus: int, taken: set[int]) -> range:
        """Add the neighbour that brings most words, while there is room. Another paragraph must have some."""
        first = last = focus
        words, sentences = set(self._words.get(focus, ())), self._sentences
        asks = self._document.text.endswith("?", 0, sentences[focus][1])  # Then what follows is likely its answer.
        while True:
            choices = []
            for number, edge in ((first - 1, first), (last + 1, last + 1)):
                if number in taken or not 0 <= number < len(sentences):
                    continue
                if sentences[max(last, number)][1] - sentences[min(first, number)][0] > LONGEST:
                    continue
                gain = self._weight(self._words.get(number, set()) - words)
                is_joined = "\n" not in self._document.text[sentences[edge - 1][1] : sentences[edge][0]]
                is_reply = asks and number > last
                is_headed = number > last and sentences[last][1] - sentences[first][0] < _HEADING
                if is_joined or is_reply or is_headed or number in self._words:
                    choices.append((is_reply, is_joined, gain, -abs(number - focus), -number))
            if not choices:
                return range(first, last + 1)
            number = -max(choices)[-1]
            first, last = min(first, number), max(last, number)
            words |= self._words.get(number, set())

    def _has_name(self, name: Name) -> bool:
        """Any of its rarer words will do: Zorvex, and not Holdings."""
        words = [word for word in name.words if fold(word) not in _NO_PART_OF_A_NAME] or name.words
        least = _AS_RARE * max(map(self._weights.__getitem__, words))
        has_word = any(word in self._anywhere and self._weights[word] >= least for word in words)
        return has_word and not names_only_a_namesake(self._document, name)

    def _weight(self, words: Iterable[str]) -> float:
        return sum(sorted(map(self._weights.__getitem__, words)))  # Sorted, so that equal sets tie exactly.


def sentences_of(document: TaggedDocument) -> list[Span]:
    """Its own, or rough ones if it is not tagged yet. One that is too long for a passage is cut between words."""
    text, spans = document.text, []
    for start, end in document.sentences or (found.span() for found in _SENTENCE.finditer(text)):
        while end - start > LONGEST:
            cut = max(text.rfind(" ", start + 1, start + LONGEST), start + LONGEST // 2)
            spans.append((start, cut))
            start = cut + (text[cut] == " ")
        spans.append((start, end))
    return spans


def places(question: Question, document: TaggedDocument) -> Iterator[tuple[str, int, int]]:
    """Each word of the question, or name, wherever the document has it. The title follows the text."""
    analyser, text = analysis.analyser_name(document.language), f"{document.text}\n{document.title or ''}"
    # Stemming all of every text would take longer than the models do, so only words that begin alike are stemmed.
    folded = _folded(text)
    forms = [(word, form) for word in question.words for form in question.forms(word)]
    for word, form in forms:
        for found in islice(_pattern(form, analyser).finditer(folded), _MOST_PLACES):
            start, end = found.span()
            if _is_form_of(form, text[start:end], analyser, is_whole=not folded[start - 1 : start].isalnum()):
                yield word, start, end
    names = {entity: name for name in question.names for entity in name.entities}
    for mention in document.mentions if names else ():
        if mention.entity and (name := names.get(fold(mention.entity))):
            shift = len(document.text) + 1 if mention.in_title else 0
            yield from ((word, mention.start + shift, mention.end + shift) for word in name.words)


@lru_cache(maxsize=4096)
def _pattern(word: str, analyser: str) -> re.Pattern[str]:
    folded, terms = _folded(word), stems(word, analyser)
    if analyser == analysis.UNSPACED or len(terms) != 1:
        return re.compile(re.escape(folded))
    # A stem may end otherwise than its words do, as "compani" does.
    shared = next(size for size in range(len(folded), -1, -1) if terms[0].startswith(folded[:size]))
    return re.compile(re.escape(folded[:shared] or folded) + r"\w*")


def _is_form_of(word: str, written: str, analyser: str, *, is_whole: bool) -> bool:
    """In a language of compounds, a long word counts as part of another too."""
    if analyser == analysis.UNSPACED or (len(word) >= _SHORTEST_PART and compounds.is_split(analyser)):
        return True
    if word.isupper() and len(word) <= _LONGEST_ACRONYM:  # US is not "us".
        return is_whole and written == word
    return is_whole and stems(written, analyser) == stems(word, analyser)


@lru_cache(maxsize=65536)
def stems(word: str, analyser: str) -> tuple[str, ...]:
    return tuple(analysis.terms(word, analyser))


def _folded(text: str) -> str:
    """In lower case and without accents, with every offset kept."""
    points = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    table = _folding()
    return np.where(points < len(table), table.take(points, mode="clip"), points).tobytes().decode("utf-32-le")


@cache
def _folding() -> NDArray[np.uint32]:
    letters = (unicodedata.normalize("NFD", chr(point).lower())[0] for point in range(_LAST_ACCENTED))
    return np.array(list(map(ord, letters)), np.uint32)
