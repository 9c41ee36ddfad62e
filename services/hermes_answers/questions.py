"""What a question asks: its language, its telling words, the names and times in it, and the type of its answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from hermes.errors import UsageError
from hermes.messages import Time
from hermes.query.filters import naming
from hermes.query.keys import fold
from hermes.query.tree import Query
from hermes.search import Search
from hermes_answers.languages import ENGLISH, AnswerType, Wording, guess_language, wording

TimeReader = Callable[[str, datetime, str], Sequence[Time]]
"""Finds the times in a text, given when it was written and its language."""

MOST_CHARACTERS = 500  # The models must have room for a passage beside it.
YEARS = range(1000, 9000)  # Times are counted forwards and back from these, and must stay in the calendar.
LATELY = timedelta(days=30)

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|\d+(?:[.,]\d+)+|\w+(?:&\w+)?")
_CAPITALISED = r"(?:(?:[A-Z]\.){2,}|[^\W\da-zß-ÿ][\w&]*(?:-[A-Z]\w*)*)"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: (?:(?:of|the|for|&|de|van|von) )*{_CAPITALISED})*")
_SENTENCE_END = re.compile(r"(?<=[\w)]{3}[.?!])[\"”’]? +(?=[¿A-Z])")
_SHORTEST_NAME = 3  # Unless it is known. TV and AI are not names.
_MOSTLY_A_WORD = 0.5  # The share of its uses that have no capital.


class Name(NamedTuple):
    typed: str
    words: tuple[str, ...]
    entities: frozenset[str]
    """What a document's mentions of it may be called, folded."""
    documents: Query
    """It finds those that name it, in any spelling or language."""
    is_party: bool
    """A text about a place often leaves it unsaid, and one about anything else does not."""


class Period(NamedTuple):
    words: str
    begin: datetime
    until: datetime


@dataclass(frozen=True)
class Question:
    text: str
    asked: datetime
    language: str | None
    """None if it has no common word of any, as when it is only keywords."""
    words: tuple[str, ...]
    """Those that are not common, each once."""
    expects: AnswerType | None
    """None if no quotation could be a short answer: for keywords, or a question of yes or no."""
    names: tuple[Name, ...] = ()
    periods: tuple[Period, ...] = ()

    @property
    def offers_choices(self) -> bool:
        return bool(_wording(self).choice.search(self.text))


def read_words(text: str, asked: datetime) -> Question:
    """A question, less its names and times, which need the knowledge base and the time parser."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if not WORD.search(text):
        raise UsageError("Give a question, such as: Who bought the shipyard?")
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"The question is longer than {MOST_CHARACTERS} characters.")
    language = guess_language(text)
    words = {fold(word): word for word in WORD.findall(text) if not _is_common(word, text, language)}
    return Question(text, asked, language, tuple(words.values()), _expected(text, language))


def read_question(text: str, asked: datetime, search: Search, read_times: TimeReader) -> Question:
    question = read_words(text, asked)
    question = replace(question, periods=tuple(_periods(question, read_times)))
    return replace(question, names=tuple(dict.fromkeys(_names(question, search))))


def _wording(question: Question) -> Wording:
    return wording(question.language or ENGLISH)


def _is_common(word: str, text: str, language: str | None) -> bool:
    is_acronym = len(word) > 1 and word.isupper() and not text.isupper()  # US and WHO.
    return not is_acronym and language is not None and fold(word) in wording(language).common


def _expected(text: str, language: str | None) -> AnswerType | None:
    """The last sentence asks. Any before it set the scene."""
    known, last = wording(language or ENGLISH), _SENTENCE_END.split(text)[-1].strip("¿?! ")
    kind = next((kind for kind, pattern in known.asks.items() if pattern.search(last)), None)
    if known.yes_or_no.match(last):
        return "other" if known.choice.search(last) else None
    return kind or ("other" if language and text.endswith("?") else None)


def _names(question: Question, search: Search) -> Iterator[Name]:
    """A run of capitalised words is taken whole, or without a first word that has its capital from the sentence."""
    dates = {period.words for period in question.periods}
    for run in _RUN.finditer(question.text):
        words = run[0].split()
        opens = not question.text[: run.start()].strip("¿") or question.text.endswith((". ", "? "), 0, run.start())
        for some in (words, words[1:])[: 1 + opens]:
            must_be_known = opens and some is words and len(words) == 1
            if some and " ".join(some) not in dates and (name := _name(some, question, search, must_be_known)):
                yield name
                break


def _name(words: Sequence[str], question: Question, search: Search, must_be_known: bool) -> Name | None:
    typed, resolver = " ".join(words), search.backend.resolver
    if _is_common(words[0], question.text, question.language):
        return None
    if len(words) == 1 and not typed.isupper() and resolver.directory.usage(typed).lower_case >= _MOSTLY_A_WORD:
        return None
    party = resolver.resolve(typed)
    if len(party.meanings) > 1 or party.how == "ticker":
        return None
    kind = party.meanings[0].type if party.meanings else None
    if not kind and (
        party.meanings or must_be_known or len(typed) < _SHORTEST_NAME or _wording(question).capital_nouns
    ):
        return None
    entities = frozenset(map(fold, (typed, *(each.title for each in party.meanings))))
    own = set(map(fold, WORD.findall(typed)))
    telling = tuple(word for word in question.words if fold(word) in own)
    return Name(typed, telling, entities, naming(search.parties.sought(typed)), kind != "place") if telling else None


def _periods(question: Question, read_times: TimeReader) -> Iterator[Period]:
    language = question.language or ENGLISH
    for time in read_times(question.text, question.asked, language):
        if time.begin and time.until and time.until.year in YEARS:
            yield Period(question.text[time.start : time.end], time.begin, time.until)
    if lately := wording(language).lately.search(question.text):
        yield Period(lately[0], question.asked - LATELY, question.asked)
