"""Answer "What did X say about Y?" with X's quotations. It needs no model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from hermes.messages import Quotation, TaggedDocument
from hermes.query.choices import QUOTATION
from hermes.query.filters import naming
from hermes.query.keys import SPOKE, fold, key, seconds
from hermes.query.tree import AnyOf, Between, Keys, Query, Words, all_of
from hermes.search import Search
from hermes.search.wanted import Wanted
from hermes_answers import timing
from hermes_answers.agreement import DOUBTFUL
from hermes_answers.languages import LANGUAGES, wording
from hermes_answers.passages import LONGEST, Candidate, Span, places
from hermes_answers.questions import WORD, Question
from hermes_answers.quoting import quoted
from hermes_answers.results import Answer, Claim

WithQuotations = Callable[[TaggedDocument], TaggedDocument]
"""Gives a document its quotations, if it was stored without."""

_DOCUMENTS = 16  # The best matches, and as many of the newest.
_LONGEST_DOCUMENT = 200_000  # Characters. Finding the quotations of a longer one would hold up the answer.
_BESIDE = 0.6  # What a word counts for just outside the marks, as in "Asked about rates, she said".
_ENOUGH = 0.5  # More than this share of the topic must be there.
_IN_ITS_WORDS, _IN_CONTEXT = 0.9, 0.5  # The scores of a quotation that has the whole topic, and of one that has not.
_ALL_WORDS = 12.0  # Log odds. So coverage counts for more than freshness, which decides among equals.


class Speech(NamedTuple):
    speaker: str
    topic: Question
    """The question, with only the words and names of what was spoken of. It may have none."""


class _Said(NamedTuple):
    speaker: str
    passage: Candidate
    """Its ``focus`` is the quotation."""


def asked_speech(question: Question) -> Speech | None:
    """Whose words a question asks for, if it does."""
    text = question.text
    for period in question.periods:
        text = text.replace(period.words, "")
    text = " ".join(text.strip("¿?!. ").split())
    for known in map(wording, LANGUAGES):
        for found in filter(None, (pattern.fullmatch(text) for pattern in known.said)):
            about = set(map(fold, WORD.findall(found["topic"] or ""))) - known.common
            words = tuple(word for word in question.words if fold(word) in about)
            names = tuple(name for name in question.names if set(name.words) <= set(words))
            return Speech(_name(found["speaker"], known.common), replace(question, words=words, names=names))
    return None


def answer_speech(speech: Speech, search: Search, within: Query, complete: WithQuotations, limit: int) -> Answer | None:
    """None if there is no such quotation. A bare surname is taken for any of its bearers only if it finds nobody."""
    sought = search.parties.sought(speech.speaker)
    spoke, unsought = naming(sought, tied_to=SPOKE), Keys("key", (key("skipped", "quotations"),))

    def said(among: Query, pick: Callable[[TaggedDocument], list[Quotation]]) -> list[_Said]:
        documents = map(complete, _documents(speech.topic, search, all_of(within, among)))
        return [each for document in documents for each in _on_topic(speech.topic, document, pick(document))]

    found = said(AnyOf((spoke, all_of(naming(sought), unsought))), lambda document: Wanted(document, spoke).quotations)
    if not found and " " not in speech.speaker:
        any_speech = AnyOf((Keys("key", (key("has", QUOTATION),)), unsought))
        found = said(all_of(Words(speech.speaker), any_speech), lambda document: _by_surname(document, speech.speaker))
    return _presented(speech, _best(speech.topic, found)[:limit], search) if found else None


def unquoted(speech: Speech, found: Answer) -> Answer:
    """An ordinary answer, given for want of a quotation. Its words may be someone else's, so it is never sure."""
    if speech.speaker.split()[-1] != speech.speaker.split()[-1].lower():  # "The contract" is no speaker.
        found.is_sure, found.score = False, min(found.score, DOUBTFUL)
        found.notes.append(f"No direct quotation of {speech.speaker} fits the question.")
    return found


def _name(words: str, common: frozenset[str]) -> str:
    """Without the article or post before it: "the Fed chair Jerome Powell". "A lawyer for Powell" stays whole."""
    first, *rest = words.replace("’", "'").removeprefix("l'").split() or [words]
    kept = rest if rest and first.islower() and fold(first) in common else [first, *rest]
    small = [at for at, word in enumerate(kept) if word.islower()]
    is_post = small and all(fold(kept[at]) not in common for at in small) and len(kept) - small[-1] > 2
    return " ".join(kept[small[-1] + 1 :] if is_post else kept)


def _by_surname(document: TaggedDocument, surname: str) -> list[Quotation]:
    people = (at for at, entity in enumerate(document.entities) if entity.type == "person")
    bearers = {at for at in people if fold(document.entities[at].name).partition(" (")[0].endswith(f" {fold(surname)}")}
    return [each for each in document.quotations if each.entity in bearers]


def _documents(topic: Question, search: Search, among: Query) -> Iterator[TaggedDocument]:
    """Those with all of the topic. A name finds those in other languages too."""
    named = {word for name in topic.names for word in name.words}
    names = (AnyOf((name.documents, Words(name.typed))) for name in topic.names)
    query = all_of(among, *names, *(Words(word) for word in topic.words if word not in named))
    spans = (timing.reporting_time(period, topic.asked) for period in topic.periods)
    query = all_of(query, *(Between("written", seconds(begin), seconds(until) + 1) for begin, until in spans))
    results = (*search.results(query, "newest", _DOCUMENTS), *search.results(query, "relevance", _DOCUMENTS))
    documents = {document.id: document for document, _ in results}.values()
    return (each for each in documents if "quotations" in each.versions or len(each.text) <= _LONGEST_DOCUMENT)


def _on_topic(topic: Question, document: TaggedDocument, quotations: Sequence[Quotation]) -> Iterator[_Said]:
    found = list(places(topic, document)) if quotations else []
    for quotation in quotations:
        focus = _excerpt(document, quotation, [start for _, start, _ in found])
        start, end = _sentences_around(document, focus)
        inside, near = ({word for word, at, _ in found if left <= at < right} for left, right in (focus, (start, end)))
        coverage = (len(inside) + _BESIDE * len(near - inside)) / len(topic.words) if topic.words else 1.0
        if coverage > _ENOUGH and quotation.entity is not None:
            marks = [(left, right) for _, left, right in found if start <= left < end]
            passage = Candidate(document, start, end, focus, coverage, marks, 1.0, relevance=_ALL_WORDS * coverage)
            yield _Said(document.entities[quotation.entity].name, passage)


def _excerpt(document: TaggedDocument, quotation: Quotation, hits: Sequence[int]) -> Span:
    """The quotation, or of a long one the sentences from its first word of the topic."""
    start, end = quotation.start, quotation.end
    if end - start > LONGEST:
        first = min((at for at in hits if start <= at < end), default=start)
        start = max([start, *(left for left, _ in document.sentences if left <= first)])
        ends = [min(right, end) for _, right in document.sentences if right > first]
        end = max((right for right in ends if right - start <= LONGEST), default=ends[0])
    return start, end


def _sentences_around(document: TaggedDocument, span: Span) -> Span:
    """Those that it touches, and the one before if that is in the same paragraph, since it may name the speaker."""
    touched = [at for at, (left, right) in enumerate(document.sentences) if left < span[1] and span[0] < right]
    (start, _), (_, end) = document.sentences[touched[0]], document.sentences[touched[-1]]
    before, reached = document.sentences[max(touched[0] - 1, 0)]
    return before if "\n" not in document.text[reached:start] and end - before <= LONGEST else start, end


def _best(topic: Question, found: Sequence[_Said]) -> list[_Said]:
    """Many sources repeat one quotation, and it is given once. Of equals, the longer says more."""
    newest = max((each.passage.document.published for each in found if each.passage.document.published), default=None)
    for _, passage in found:
        passage.freshness = timing.freshness(topic, passage.published, newest or topic.asked)
        passage.mismatch = timing.mismatch(topic, passage)
    kept: list[_Said] = []
    for each in sorted(found, key=lambda each: (-each.passage.score, -len(_words(each)), each.passage.document.id)):
        if not any(_repeats(each, other) for other in kept):
            kept.append(each)
    return kept


def _repeats(one: _Said, other: _Said) -> bool:
    first, second = one.passage, other.passage
    overlaps = first.document is second.document and first.start < second.end and second.start < first.end
    return overlaps or _words(one).casefold().strip(".") in _words(other).casefold()


def _words(said: _Said) -> str:
    return " ".join(said.passage.document.text[slice(*said.passage.focus)].split())


def _presented(speech: Speech, shown: Sequence[_Said], search: Search) -> Answer:
    passages = quoted([each.passage for each in shown], ([each.passage.focus] for each in shown), search)
    speakers = search.parties.distinct(each.speaker for each in shown)
    if len(speakers) > 1:
        note = f"These quote several speakers: {'; '.join(speakers)}. Name one of them in full."
        return Answer(question=speech.topic.text, passages=passages, notes=[note])
    words, is_whole = _words(shown[0]), shown[0].passage.coverage == 1
    return Answer(
        question=speech.topic.text,
        answer=words,
        score=_IN_ITS_WORDS if is_whole else _IN_CONTEXT,
        is_sure=is_whole,
        claims=[Claim(answer=words, sources=1, published=passages[0].published, is_overtaken=False, passages=[0])],
        passages=passages,
        notes=[f"These are direct quotations of {speakers[0]}. What was only reported is not among them."],
    )
