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
from hermes.query.tree import AnyOf, Keys, Query, Words, all_of
from hermes.search import Search
from hermes_answers.languages import ENGLISH, AnswerType, Wording, likely_languages, wording

TimeReader = Callable[[str, datetime, str], Sequence[Time]]
"""Finds the times in a text, given when it was written and its language."""

MOST_CHARACTERS = 500  # The models must have room for a passage beside it.
YEARS = range(1000, 9000)  # Times are counted forwards and back from these, and must stay in the calendar.
LATELY = timedelta(days=30)

WORD = re.compile(r"(?:[^\W\d_]\.){2,}|\d+(?:[.,]\d+)+|\w+(?:&\w+)?")
_CAPITALISED = r"(?:(?:[A-Z]\.){2,}|[^\W\da-zß-ÿ][\w&]*(?:-[A-Z]\w*)*)"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: (?:& )?{_CAPITALISED})*")
_JOINED_RUNS = re.compile(rf"\b{_CAPITALISED}(?: (?:(?:of|the|for|&|de|van|von) )*{_CAPITALISED})*")
_SENTENCE_END = re.compile(r"(?<=[\w)]{3}[.?!])[\"”’]? +(?=[¿A-Z])")
_SHORTEST_NAME = 3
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

    def forms(self, word: str) -> tuple[str, ...]:
        """A word, and its forms that have another stem."""
        return _wording(self).forms.get(word, (word,))

    @property
    def offers_choices(self) -> bool:
        return bool(_wording(self).choice.search(self.text))


def read_words(text: str, asked: datetime, language: str | None = None) -> Question:
    """A question, less its names and times, which need the knowledge base and the time parser."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if not WORD.search(text):
        raise UsageError("Give a question, such as: Who bought the shipyard?")
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"The question is longer than {MOST_CHARACTERS} characters.")
    language = language or next(iter(likely_languages(text)), None)
    words = {fold(word): word for word in WORD.findall(text) if not _is_common(word, text, language)}
    return Question(text, asked, language, tuple(words.values()), _expected(text, language))


def read_question(text: str, asked: datetime, search: Search, read_times: TimeReader) -> Question:
    question = read_words(text, asked)
    if len(languages := likely_languages(question.text)) > 1:  # As for "Was kaufte Zorvex?". The documents decide.
        words = AnyOf(tuple(Words(word) for word in question.words if word.islower()))
        counts = search.backend.index.facets(
            all_of(words, Keys("language", tuple(languages)), search.scope), {"language": len(languages)}
        )
        question = read_words(text, asked, max(languages, key=lambda each: counts["language"].get(each, 0)))
    question = replace(question, periods=tuple(_periods(question, read_times)))
    return replace(question, names=tuple(dict.fromkeys(_names(question, search))))


def _wording(question: Question) -> Wording:
    return wording(question.language or ENGLISH)


def _is_common(word: str, text: str, language: str | None) -> bool:
    is_acronym = len(word) > 1 and word.isupper() and not text.isupper()  # US and WHO.
    return not is_acronym and language is not None and fold(word) in wording(language).common


def _expected(text: str, language: str | None) -> AnswerType | None:
    """The last sentence asks, and any before it set the scene. If it asks for two things, the first is answered."""
    known, last = wording(language or ENGLISH), _SENTENCE_END.split(text)[-1].strip("¿?! ")
    if known.yes_or_no.match(last):
        return "other" if known.choice.search(last) else None
    kinds = [kind for kind, pattern in known.asks.items() if pattern.match(last)]
    kinds += [kind for kind, pattern in known.asks.items() if pattern.search(last)]
    return next(iter(kinds), "other" if language and text.endswith("?") else None)


def _names(question: Question, search: Search) -> Iterator[Name]:
    """A run of capitalised words is taken whole, or without a first word that has its capital from the sentence."""
    text, dates = question.text, " ".join(period.words for period in question.periods)
    has_lower_case = any(word.islower() for word in text.split())
    for run in _runs(text, search):
        words = run[0].split()
        opens = text[: run.start()].rstrip(' ¿"“”')[-1:] in ("", ".", "?", "!")
        for some in (words, words[1:])[: 1 + opens]:
            typed = " ".join(some)
            if typed in dates or typed in _wording(question).forms or _is_common(some[0], text, question.language):
                continue
            has_capital_anyway = _wording(question).capital_nouns or (opens and typed == run[0])
            is_marked = has_lower_case and (len(some) > 1 or not has_capital_anyway)
            if name := _name(typed, question, search, is_marked=is_marked):
                yield name
                break


def _runs(text: str, search: Search) -> Iterator[re.Match[str]]:
    """ "Bank of England" is one, as the knowledge base has it, and "Chair of Zorvex" is two."""
    for run in _JOINED_RUNS.finditer(text):
        is_one = _RUN.fullmatch(run[0]) or search.backend.resolver.resolve(run[0]).meanings
        yield from [run] if is_one else _RUN.finditer(text, *run.span())


def _name(typed: str, question: Question, search: Search, *, is_marked: bool) -> Name | None:
    """``is_marked`` is whether its capital shows a name. If not, the knowledge base must know it as one."""
    resolver, own = search.backend.resolver, set(map(fold, WORD.findall(typed)))
    if not (words := tuple(word for word in question.words if fold(word) in own)):
        return None
    party = resolver.resolve(typed)
    is_everyday = len(own) == 1 and not typed.isupper() and resolver.directory.usage(typed).lower_case >= _MOSTLY_A_WORD
    meant = party.meanings[0] if len(party.meanings) == 1 and party.how != "ticker" and not is_everyday else None
    if meant and meant.type:
        entities = frozenset((fold(typed), fold(meant.title)))
        return Name(typed, words, entities, naming(search.parties.sought(typed)), is_party=meant.type != "place")
    is_term = typed.isupper() and (bool(party.meanings) or len(typed) < _SHORTEST_NAME)  # Such as GDP, or TV.
    if is_marked and not is_term:
        documents = AnyOf((Words(typed), naming(search.parties.sought(typed))))
        return Name(typed, words, frozenset([fold(typed)]), documents, is_party=True)
    return None


def _periods(question: Question, read_times: TimeReader) -> Iterator[Period]:
    language = question.language or ENGLISH
    for time in read_times(question.text, question.asked, language):
        if time.begin and time.until and time.until.year in YEARS:
            yield Period(question.text[time.start : time.end], time.begin, time.until)
    if lately := wording(language).lately.search(question.text):
        yield Period(lately[0], question.asked - LATELY, question.asked)
