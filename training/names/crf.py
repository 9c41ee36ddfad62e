"""Fit the name finder's weights: a conditional random field that learns from partly labelled text."""

import itertools
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kernels import Codes, Floats, Ints, kernel
from hermes_nlp.linking import units as traits
from hermes_nlp.linking.finder import ALONE, FIRST, INNER, LAST, OUTSIDE, TYPES, ZERO
from hermes_nlp.linking.languages import load_language
from hermes_nlp.linking.units import Units
from hermes_nlp.text.tokens import Tokens, tokenise
from hermes_nlp.text.words import DIGITS, LOWER, PUNCTUATION
from training.names.corpus import NO_NAME, Example
from training.names.linker_steps import describe, extract_features

_NONE = 1 << OUTSIDE
_RATE, _DROPOUT = 0.06, 0.2  # AdaGrad's rate, and the share of features that each step leaves out.
_INITIAL_SQUARE = 0.3  # AdaGrad's sums start here, which keeps a rare feature's first steps small.
_RUNS_AT_ONCE = 10_000  # Bounds the memory of one call of the kernel.
_LEAST_ERROR = 1e-5  # A unit with a smaller squared error is already right, and its update is skipped.

# A step for one label also moves those of the same position or type, so that rare labels learn from common ones.
_SHARING = np.hstack(
    [np.eye(OUTSIDE), np.repeat(np.eye(4), TYPES, 0), np.tile(np.eye(TYPES), (4, 1)), np.ones((OUTSIDE, 1))]
).astype(np.float32)
_COUPLING = _SHARING @ _SHARING.T / 3


class Encoded(NamedTuple):
    """For each candidate unit: whether it touches the one before, its features, and a bit for each allowed label."""

    touches: np.ndarray
    rows: Ints
    allowed: Ints


@dataclass(frozen=True)
class Encoder:
    """Turns one language's examples into features, for weights that have ``size`` rows."""

    language: str
    lexicon: Codes
    base: KnowledgeBase
    size: int
    rng: random.Random

    def encode(self, example: Example, recase: Callable[[str], str] = str) -> Encoded | None:
        """Label the text as it was written, and take its features from its recased form."""
        tokens, units = self._describe(example.text)
        allowed = allowed_labels(example, tokens, units)
        if (text := recase(example.text)) != example.text:
            original, (_, units) = units, self._describe(text)
            if not np.array_equal(units.first, original.first):
                return None
        chosen, rows = extract_features(units.traits, self.size, not load_language(self.language).names_end_in_capital)
        return Encoded(np.diff(chosen, prepend=0) == 1, rows, allowed[chosen]) if len(chosen) else None

    def _describe(self, text: str) -> tuple[Tokens, Units]:
        tokens = tokenise(text, language=self.language)
        return tokens, describe(tokens, self.language, self.lexicon, self.base, self.rng)


def fit(examples: Iterable[Encoded], size: int, epochs: int) -> np.ndarray:
    """Train the weights, and return their mean over the later epochs, scaled to bytes."""
    runs = [run for example in examples for run in _runs(example)]
    weights, squares = np.zeros((size, OUTSIDE), np.float32), np.full(size, _INITIAL_SQUARE, np.float32)
    rng, dropout_rng = random.Random(0), np.random.default_rng(0)
    total = np.zeros_like(weights)
    for epoch in range(epochs):
        rng.shuffle(runs)
        for at in range(0, len(runs), _RUNS_AT_ONCE):
            touches, rows, allowed = map(np.concatenate, zip(*runs[at : at + _RUNS_AT_ONCE], strict=True))
            kept = dropout_rng.random(rows.shape, np.float32) >= _DROPOUT
            _train_runs(np.flatnonzero(np.append(~touches, True)), rows, kept, allowed, _COUPLING, weights, squares)
            total += weights * (epoch >= epochs // 2)
    return np.round(total * (127 / np.abs(total).max()) + ZERO).astype(np.uint8)


def _runs(example: Encoded) -> Iterable[Encoded]:
    """Cut an example where candidates do not touch, and drop the stretches that teach nothing."""
    bounds = [*np.flatnonzero(~example.touches).tolist(), len(example.touches)]
    for first, stop in itertools.pairwise(bounds):
        if example.allowed[first:stop].min() < 2 * _NONE - 1:
            yield Encoded(*(part[first:stop] for part in example))


def allowed_labels(example: Example, tokens: Tokens, units: Units) -> Ints:
    """For each unit, a bit for every label that agrees with what the example says of it."""
    form, capitals = units.traits[:, traits.FORM], units.traits[:, traits.CAPITALS]
    is_opener = units.traits[:, traits.SETTING] & traits.OPENER > 0
    is_small = (form == LOWER) | (form == PUNCTUATION) | (form == DIGITS)
    is_common = is_opener & (capitals > 0) & (capitals <= traits.SELDOM_CAPITAL) & np.roll(is_small, -1)
    anywhere = sum(example.unlabelled << TYPES * position for position in range(4))
    allowed = np.where(is_small | is_common, _NONE | example.unlabelled << TYPES * INNER, _NONE | anywhere)
    allowed[form == DIGITS] |= example.unlabelled << TYPES * LAST

    starts = np.append(tokens.arrays.start, len(example.text))[units.first]
    starts[: traits.MARGIN], starts[-traits.MARGIN :] = -1, len(example.text)
    for start, end, types in example.labels:
        first, stop = np.searchsorted(starts, start, "right") - 1, np.searchsorted(starts, end)
        stop -= form[stop - 1] == traits.EMPTY
        if types == NO_NAME:
            allowed[first:stop] = _NONE
        elif stop - first == 1:
            allowed[first] = types << TYPES * ALONE
        else:
            allowed[first:stop] = types << TYPES * INNER
            allowed[first], allowed[stop - 1] = types << TYPES * FIRST, types << TYPES * LAST
    return allowed.astype(np.int32)


@kernel
def _train_runs(
    bounds: Ints, rows: Ints, kept: Ints, allowed: Ints, coupling: Floats, weights: Floats, squares: Floats
) -> None:
    """One step of AdaGrad for each run, which raises the total probability of the labellings that are allowed."""
    for run in range(len(bounds) - 1):
        first, size = bounds[run], bounds[run + 1] - bounds[run]
        potentials = np.ones((size, OUTSIDE + 1))
        for at in range(size):
            scores = np.zeros(OUTSIDE, np.float32)
            for feature in range(rows.shape[1]):
                if kept[first + at, feature]:
                    for label in range(OUTSIDE):
                        scores[label] += weights[rows[first + at, feature], label]
            for label in range(OUTSIDE):
                potentials[at, label] = np.exp(scores[label])
        predicted = _marginals(potentials)
        for at in range(size):
            for label in range(OUTSIDE + 1):
                potentials[at, label] *= allowed[first + at] >> label & 1
        target = _marginals(potentials)
        if not np.isfinite(target.sum() + predicted.sum()):
            continue  # The labels contradict each other, or lie on units that are not candidates.
        for at in range(size):
            error = (target[at, :OUTSIDE] - predicted[at, :OUTSIDE]).astype(np.float32)
            square = (error * error).sum()
            if square < _LEAST_ERROR:
                continue
            step = (coupling * error).sum(axis=1)
            for feature in range(rows.shape[1]):
                if kept[first + at, feature]:
                    row = rows[first + at, feature]
                    squares[row] += square
                    rate = _RATE / np.sqrt(squares[row])
                    for label in range(OUTSIDE):
                        weights[row, label] += rate * step[label]


@kernel
def _marginals(potentials: np.ndarray) -> np.ndarray:
    """Each label's probability at each unit, by forward-backward. The states: in a name of each type, or in none."""
    size = len(potentials)
    source, target = np.full(OUTSIDE + 1, TYPES), np.full(OUTSIDE + 1, TYPES)
    for kind in range(TYPES):
        source[INNER * TYPES + kind] = source[LAST * TYPES + kind] = kind
        target[FIRST * TYPES + kind] = target[INNER * TYPES + kind] = kind
    forward, backward = np.zeros((size + 1, TYPES + 1)), np.zeros((size + 1, TYPES + 1))
    forward[0, TYPES] = backward[size, TYPES] = 1
    for at in range(size):
        back = size - 1 - at
        for label in range(OUTSIDE + 1):
            forward[at + 1, target[label]] += forward[at, source[label]] * potentials[at, label]
            backward[back, source[label]] += backward[back + 1, target[label]] * potentials[back, label]
    shares = np.empty_like(potentials)
    for at in range(size):
        for label in range(OUTSIDE + 1):
            paths = forward[at, source[label]] * potentials[at, label] * backward[at + 1, target[label]]
            shares[at, label] = paths / forward[size, TYPES]
    return shares
