"""Measure taggers of several orders and windows on sentences that they were not trained on."""

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from hermes.messages import Validity
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.times.corpus import Sentence, Window
from hermes_nlp.times.forms import LABEL
from hermes_nlp.times.reader import TimeReader
from hermes_nlp.times.tagging.model import NO_PATH
from hermes_nlp.times.tagging.terms import read_terms
from hermes_nlp.times.tagging.training import Observed, estimate, given_labels, observe
from hermes_nlp.times.translation.periods import midnight

_ANY_DAY = datetime(2025, 1, 15, tzinfo=UTC)  # The reference of a sentence that gives none.
_TOLERANCE = timedelta(minutes=1)  # So that 11:59 pm and midnight are the same end.


class Outcome(Struct):
    """One test sentence. An open begin is given as the reference."""

    reference: datetime
    actual: Window
    predicted: Window
    labels: list[tuple[int, int]]
    """The given and the found label of each term that should have one."""
    is_decoded: bool


class Score(Struct):
    """One row of the table. Accuracies are in percent, and that of labels counts only words that have one."""

    order: int
    window: int
    label_accuracy: float
    begin_accuracy: float
    end_accuracy: float
    nothing_found: float
    """Labelled sentences in which the tagger labelled nothing."""
    decoding_failed: float


class Evaluation:
    """Cross-validation: each sentence is tested once, by a model that was trained on the other folds."""

    def __init__(self, sentences: Sequence[Sentence], folds: int, locale: str | None = None) -> None:
        self._sentences = random.Random(0).sample(list(sentences), len(sentences))
        self._observed: list[list[Observed]] = [observe(sentence) for sentence in self._sentences]
        self._languages = sorted({sentence.language for sentence in sentences})
        self._folds, self._locale = folds, locale

    def run(self, order: int, window: int) -> tuple[Score, list[Outcome]]:
        outcomes = []
        for fold in range(self._folds):
            training = [row for at, row in enumerate(self._observed) if at % self._folds != fold]
            model = estimate(training, self._languages, order, window)
            readers = {language: TimeReader(model, language, self._locale) for language in self._languages}
            outcomes += [_test(found, readers[found.language]) for found in self._sentences[fold :: self._folds]]
        score = Score(
            order,
            window,
            _percent([given == found for outcome in outcomes for given, found in outcome.labels]),
            _percent([_same(outcome.actual.begin, outcome.predicted.begin) for outcome in outcomes]),
            _percent([_same(outcome.actual.end, outcome.predicted.end) for outcome in outcomes]),
            _percent([not any(found for _, found in outcome.labels) for outcome in outcomes if outcome.labels]),
            _percent([not outcome.is_decoded for outcome in outcomes]),
        )
        return score, outcomes


def _test(sentence: Sentence, reader: TimeReader) -> Outcome:
    tokens, reference = tokenise(sentence.text, None, sentence.language), sentence.reference or _ANY_DAY
    terms = read_terms(tokens, reader.lexicon)
    is_decoded = reader.tagger.label(terms, tokens.arrays.word) != NO_PATH
    found = reader.translate(tokens, terms, reference)
    given = given_labels(sentence, tokens, terms)
    pairs = [pair for pair in zip(given, terms[:, LABEL].tolist(), strict=True) if pair[0]]
    actual = sentence.window
    if actual is None:  # The right window is then the one that the given labels lead to.
        terms[:, LABEL] = given
        actual = _sides(reader.translate(tokens, terms, reference).validity)
    predicted = _sides(found.validity)
    if sentence.is_local:
        predicted = Window(*(side and side.replace(tzinfo=reference.tzinfo) for side in predicted))
    return Outcome(reference, _opened(actual, reference), _opened(predicted, reference), pairs, is_decoded)


def _sides(validity: Validity | None) -> Window:
    return Window(validity.begin, validity.end) if validity else Window(None, None)


def _opened(window: Window, reference: datetime) -> Window:
    return window._replace(begin=reference) if window.begin in (None, midnight(reference)) else window


def _same(one: datetime | None, other: datetime | None) -> bool:
    return abs(one - other) <= _TOLERANCE if one and other else one is other


def _percent(marks: list[bool]) -> float:
    return round(100 * sum(marks) / max(len(marks), 1), 1)
