"""The short answers that one passage offers: those that the reader finds, or else the only words of the right type."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from hermes.messages import EntityType, Mention, Time
from hermes.query import analysis
from hermes.query.keys import fold
from hermes_answers.doubts import Doubt, doubt_at
from hermes_answers.languages import ENGLISH, LANGUAGES, AnswerType, Wording, wording
from hermes_answers.passages import Candidate, Span
from hermes_answers.questions import Question

if TYPE_CHECKING:
    from hermes_answers.models.running import Reader

_NAMED: dict[AnswerType | None, tuple[EntityType, ...]] = {
    "party": ("person", "organisation"),
    "organisation": ("organisation",),
    "place": ("place",),
    "location": ("place",),
}
_MARGIN_SCALE = 4.0  # The reader is far surer than it is right, so its log odds are divided by this.
_MARGIN_SHIFT = 4.0  # It learnt on sets in which a third of the questions have no answer, and declines too readily.
_BY_TYPE, _UNREAD = 0.8, 0.5  # The belief in words that were not read.
_NEARLY_ALL = 0.7  # Of the question's words. With fewer, a sentence may be about another party.
_REASON = 0.6  # The reader gives whatever stands near as a reason, so none is sure by itself.
_ALLOWANCE = (-4.0, 1.5, 6.0)  # Log odds: for no word, for each, and at most. Tuned on half of the quiz.
_LONGEST_NAME = 6  # Words.
_VERB = re.compile(r" (?:is|was|has|had|\w+ed) ")  # The reader is English.
_EITHER_WAY = Doubt("Outside English, Hermes cannot tell which of two parties did what. Read the passage.")
_EDGES = " \n\t,;:.!?-–—\"'“”‘’«»„"


class Offer(NamedTuple):
    """A short answer, with its offsets in the document."""

    passage: Candidate
    start: int
    end: int
    belief: float
    """From 0 to 1: that these words answer the question, if the passage is about the right thing."""
    allowance: float = 0.0
    """Log odds to add to the passage's. The ranker learnt from short questions, and marks a long one down."""
    doubt: Doubt | None = None

    @property
    def text(self) -> str:
        return self.passage.document.text[self.start : self.end]

    @property
    def entity(self) -> str | None:
        """What it is linked to, if it is a name."""
        mentions = _mentions(self.passage, self.start, self.end)
        return mentions[0].entity if len(mentions) == 1 and _is_most_of(mentions[0], self.start, self.end) else None

    @property
    def time(self) -> Time | None:
        """The day or period that it is, if it is one."""
        times = (each for each in self.passage.document.times if each.type in ("DATE", "TIME") and each.begin)
        return next((each for each in times if _is_most_of(each, self.start, self.end)), None)

    @property
    def sort(self) -> str:
        """Roughly what it is. Answers of different sorts, such as a name and a description, do not disagree."""
        if any(_numbers(self.text, self.passage.document.language)):
            return "number"
        return "name" if 2 * sum(not word.islower() for word in self.text.split()) > len(self.text.split()) else "words"


def read(question: Question, passage: Candidate, reader: "Reader") -> Offer | None:
    """The reader's likeliest span that is of the right type, and is not just words of the question."""
    reading = reader.read(question.text, passage.text)
    spans = [(*_trimmed(passage, span.start, span.end), span.share) for span in reading.spans]
    while spans:
        first, last, _ = spans[0]
        # A word more or less is the same answer.
        share = sum(share for start, end, share in spans if first < end and start < last)
        spans = [each for each in spans[1:] if not (first < each[1] and each[0] < last)]
        start, end = _as_name(question, passage, first, last)
        if _says_something(question, passage, start, end) and _is_of_type(question, passage, start, end):
            belief = share * logistic((reading.margin + _MARGIN_SHIFT) / _MARGIN_SCALE)
            return _offer(question, passage, (start, end), belief * (_REASON if question.expects == "reason" else 1))
    return None


def by_type(question: Question, passage: Candidate) -> Offer | None:
    """For a language with no reader: the one new name, time or number of the right type in the telling sentence."""
    found = {
        fold(passage.document.text[start:end]): (start, end)
        for start, end in _of_type(question, passage)
        if _is_new(passage, start, end)
    }
    if len(found) != 1 or passage.coverage < _NEARLY_ALL:
        return None
    offer = _offer(question, passage, found.popitem()[1], _BY_TYPE)
    has_two_parties = question.expects in ("party", "organisation") and any(
        each.type in _NAMED["party"] and not _is_new(passage, each.start, each.end)
        for each in _mentions(passage, *passage.focus)
    )
    return offer._replace(doubt=offer.doubt or _EITHER_WAY) if has_two_parties else offer


def unread(question: Question, passage: Candidate, start: int, end: int) -> Offer:
    """For a passage that only has the words of another's answer."""
    return _offer(question, passage, _as_name(question, passage, start, end), _UNREAD)


def _offer(question: Question, passage: Candidate, span: Span, belief: float) -> Offer:
    least, for_a_word, most = _ALLOWANCE
    allowance = min(least + for_a_word * len(question.words), most)
    return Offer(passage, *span, belief, allowance, doubt_at(question, passage, span[0]))


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def telling_stems(text: str, language: str | None) -> frozenset[str]:
    """A text's terms, less its common words."""
    common = _wording(language).common
    words = " ".join(word for word in re.findall(r"\w+", text) if fold(word) not in common or word.isupper())
    return frozenset(analysis.terms(words, analysis.analyser_name(language or ENGLISH)))


def _as_name(question: Question, passage: Candidate, start: int, end: int) -> Span:
    """Where a name is asked for, part of one becomes its fullest form in the passage, and a clause is cut to one."""
    document, types = passage.document, _NAMED.get(question.expects)
    if not types:
        return start, end
    in_passage = [each for each in _mentions(passage, passage.start, passage.end) if _holds(passage, each)]
    if whole := next((each for each in in_passage if each.start <= start and end <= each.end), None):
        forms = (each for each in in_passage if whole.entity and whole.entity == each.entity == document.words(each))
        fullest = next(forms, whole)
        return fullest.start, fullest.end
    if len(document.text[start:end].split()) > _LONGEST_NAME:
        names = [(each.start, each.end) for each in in_passage if each.type in types and start <= each.start < end]
        names = [each for each in names if _is_new(passage, *each)]
        if len(names) == 1 or (names and names[0][0] == start and _VERB.match(document.text, names[0][1])):
            return names[0]
    return start, end


def _holds(passage: Candidate, mention: Mention) -> bool:
    return passage.start <= mention.start and mention.end <= passage.end


def _is_new(passage: Candidate, start: int, end: int) -> bool:
    return not any(first < end and start < last for first, last in passage.marks)


def _says_something(question: Question, passage: Candidate, start: int, end: int) -> bool:
    text, language = passage.document.text[start:end], passage.document.language
    if question.expects == "number" and fold(text) == "one":
        return True
    if "\n\n" in text or not (stems := telling_stems(text, language)):
        return False
    if question.offers_choices:
        return True
    asked = {entity for name in question.names for entity in name.entities}
    return (
        not stems <= telling_stems(question.text, language)
        and fold(Offer(passage, start, end, 0).entity or "") not in asked
    )


def _is_of_type(question: Question, passage: Candidate, start: int, end: int) -> bool:
    """Only a plain contradiction counts, since the types of names are sometimes wrong."""
    text, mentions = passage.document.text[start:end], _mentions(passage, start, end)
    is_time = any(time.start < end and start < time.end for time in passage.document.times)
    types = {mention.type for mention in mentions if mention.entity and _is_most_of(mention, start, end)}
    match question.expects:
        case "number":
            return any(_numbers(text, passage.document.language)) or "one" in text.lower().split()
        case "place" | "organisation":
            return not text.islower() and not (is_time and not mentions) and "person" not in types
        case "party" | "location":
            return bool(mentions) or not any(time.start <= start and end <= time.end for time in passage.document.times)
        case "time" | "duration":
            return is_time or types <= {"other"}
    return True


def _of_type(question: Question, passage: Candidate) -> Iterator[Span]:
    document, (start, end) = passage.document, passage.focus
    times = [time for time in document.times if start <= time.start < end]
    if types := _NAMED.get(question.expects):
        yield from ((each.start, each.end) for each in _mentions(passage, start, end) if each.type in types)
    elif question.expects == "time":
        yield from (
            (each.start, each.end) for each in times if each.type in ("DATE", "TIME") and "REF" not in each.value
        )
    elif question.expects == "duration":
        yield from ((each.start, each.end) for each in times if each.type == "DURATION")
    elif question.expects == "number":
        for first, last in _numbers(document.text[start:end], document.language):
            if not any(time.type != "DURATION" and time.start <= start + first < time.end for time in times):
                amounts = (each for each in document.identifiers if each.type == "amount" and not each.in_title)
                sums = (
                    (each.start, each.end) for each in amounts if start <= each.start <= start + first < each.end <= end
                )
                yield next(sums, (start + first, start + last))


def _numbers(text: str, language: str | None) -> Iterator[Span]:
    """Each run of figures and number words, with its currency's or percent sign."""
    words, run = _wording(language).numbers, None
    for found in re.finditer(r"[$€£]?\d+(?:[.,]\d+)*(?: ?[%€$£])?|[^\W\d]+", text):
        if found[0].isalpha() and fold(found[0]) not in words:
            continue
        if run and text[run[1] : found.start()].isspace():
            run = run[0], found.end()
        else:
            yield from [run] if run else []
            run = found.span()
    yield from [run] if run else []


def _trimmed(passage: Candidate, start: int, end: int) -> Span:
    """Offsets in the document, of whole words and without the punctuation around them."""
    text = passage.text
    while start < end and text[start] in _EDGES:
        start += 1
    while end > start and text[end - 1] in _EDGES and not re.search(r"\.\w\.$", text[start:end]):
        end -= 1
    while 0 < start < end and text[start - 1].isalnum() and text[start].isalnum():
        start -= 1
    while start < end < len(text) and text[end - 1].isalnum() and text[end].isalnum():
        end += 1
    return passage.start + start, passage.start + end


def _mentions(passage: Candidate, start: int, end: int) -> list[Mention]:
    return [each for each in passage.document.mentions if not each.in_title and each.start < end and start < each.end]


def _is_most_of(part: Mention | Time, start: int, end: int) -> bool:
    return 2 * (min(end, part.end) - max(start, part.start)) > end - start


def _wording(language: str | None) -> Wording:
    return wording(language if language in LANGUAGES else ENGLISH)
