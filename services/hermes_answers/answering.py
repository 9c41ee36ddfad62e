"""From a question to its answer: find documents, cut and rank passages, read the best, and weigh what they say."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hermes.query.tree import Query
from hermes.search import Search
from hermes_answers import spans, timing
from hermes_answers.agreement import DOUBTFUL, SURE, Outcome, weigh
from hermes_answers.languages import ENGLISH
from hermes_answers.models.catalogue import MULTILINGUAL_RANKER, RANKER, READER
from hermes_answers.models.loading import MissingModelError, Models
from hermes_answers.models.running import Ranker, Reader
from hermes_answers.passages import Candidate
from hermes_answers.questions import Question
from hermes_answers.quoting import quoted
from hermes_answers.ranking import by_model, by_words
from hermes_answers.results import Answer, Claim
from hermes_answers.retrieval import Retrieved, Retriever

_MOST_READ = 3
_WORTH_READING = 2.5  # Log odds below a sure answer's passage. One that is further below could not dispute it.
_HOPELESS = -6.0  # Log odds. Reading such passages gave no more answers.
_RELEVANT = 0.0  # Even odds.
_OWN_LANGUAGE = 3.0  # Log odds. Of two passages about as good, the asker would rather read this one.
_UNREAD = "were found by their words alone, and were not read."


class _Found(NamedTuple):
    passages: list[Candidate]
    outcome: Outcome = Outcome()
    missing: str | None = None
    """Why a model could not be used."""

    @property
    def fit(self) -> float:
        return self.passages[0].fit if self.passages else -math.inf


def answer(question: Question, search: Search, within: Query, models: Models, limit: int) -> Answer:
    """Other languages' documents are tried only if those of its own have no answer."""
    retriever = Retriever(search, within, question)
    retrieved = retriever.in_its_language()
    language = question.language or next((each.language for each in retrieved.documents), None) or ENGLISH
    found = _look(question, retrieved, models, is_english=language == ENGLISH)
    if found.missing:  # Then no further download is begun.
        passages = found.passages + by_words(question, retriever.in_other_languages())
        found = _Found(passages, missing=f"These passages {_UNREAD} {found.missing}")
    elif not found.outcome.claims and found.fit < _RELEVANT:
        foreign = _look(question, retriever.in_other_languages(), models, is_english=False)
        is_better = foreign.outcome.claims or (not foreign.missing and foreign.fit > found.fit + _OWN_LANGUAGE)
        outcome = foreign.outcome if is_better else found.outcome
        missing = foreign.missing and f"Passages in other languages {_UNREAD} {foreign.missing}"
        first, second = (foreign, found) if is_better else (found, foreign)
        found = _Found(first.passages + second.passages, outcome, missing)
    return _presented(question, found, search, limit)


def _look(question: Question, retrieved: Retrieved, models: Models, *, is_english: bool) -> _Found:
    if not (passages := by_words(question, retrieved)):
        return _Found([])
    ranker = RANKER if is_english else MULTILINGUAL_RANKER
    try:
        models.require([ranker, READER] if is_english else [ranker])
        ranked = by_model(question, passages, models.open(ranker, Ranker))
        passages = ranked + [each for each in passages if each not in ranked]
        if not question.expects:
            return _Found(passages)
        if is_english:
            return _Found(passages, _read(question, ranked, models.open(READER, Reader)))
    except MissingModelError as error:
        return _Found(passages, missing=str(error))
    outcome = weigh([offer for each in ranked if (offer := spans.by_type(question, each))])
    return _Found(passages, outcome if outcome.score >= SURE or not outcome.claims else Outcome())


def _read(question: Question, passages: Sequence[Candidate], reader: Reader) -> Outcome:
    """Reading is slow, so once there is a sure answer it is spent on the passages that might give another."""
    offers: list[spans.Offer] = []
    outcome, left = Outcome(), _MOST_READ
    waiting = list(passages)
    while waiting:
        sure = outcome.claims[0] if outcome.score >= SURE else None
        waiting.remove(passage := max(waiting, key=lambda each: each.fit if sure else each.score))
        if not passage.named or passage.fit < (sure.relevance - _WORTH_READING if sure else _HOPELESS):
            continue
        if sure and (places := sure.places(passage)) and not timing.is_later(passage.published, sure.published):
            offers.append(spans.unread(question, passage, *places[0]))
        elif left:
            left -= 1
            offers += filter(None, [spans.read(question, passage, reader)])
        outcome = weigh(offers)
    return outcome


def _presented(question: Question, found: _Found, search: Search, limit: int) -> Answer:
    """Each claim's best passage is shown, whatever the limit, and so is one that puts the answer in doubt."""
    agreed, score, doubted = found.outcome
    score = min(score, DOUBTFUL) if doubted else score
    leading = list(dict.fromkeys(each.passage for each in (*(claim.leading for claim in agreed), doubted) if each))
    shown = leading + [each for each in found.passages if each not in leading][: max(0, limit - len(leading))]
    marks = [[place for claim in agreed for place in claim.places(each)] for each in shown]
    claims = [
        Claim(
            answer=" ".join(claim.leading.text.split()),
            time=claim.leading.time.value if claim.leading.time else None,
            sources=claim.sources,
            published=claim.published,
            is_overtaken=timing.is_later(agreed[0].published, claim.published),
            passages=[at for at, each in enumerate(shown) if any(offer.passage is each for offer in claim.offers)],
        )
        for claim in agreed
    ]
    return Answer(
        question=question.text,
        answer=claims[0].answer if score else None,
        score=round(score, 2),
        is_sure=score >= SURE,
        claims=claims,
        passages=quoted(shown, marks, search),
        notes=list(_notes(question, found)),
    )


def _notes(question: Question, found: _Found) -> Iterator[str]:
    """Why there is no short answer, or no sure one, where that is not plain."""
    if (doubted := found.outcome.doubted) and doubted.doubt:
        yield doubted.doubt.note
    elif found.missing:
        yield found.missing
    elif found.passages and not found.outcome.claims:
        best = found.passages[0]
        if not question.expects:
            yield "Only a question of who, what, when, where, why or how gets a short answer."
        elif not any(each.named for each in found.passages):
            names = " or ".join(name.typed for name in question.names if name.is_party)
            yield f"None of these documents names {names}."
        elif best.mismatch >= timing.OF_ANOTHER_TIME:
            yield f"The nearest passage is of another time than “{question.periods[0].words}”."
        elif not {best.document.language, question.language} <= {ENGLISH, None}:
            yield "Outside English, a short answer is given only when a sentence leaves no doubt."
