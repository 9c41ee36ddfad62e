"""The network that judges tone.

Two small LSTMs read each passage, one from each end, and a layer finds patterns in their states. That is done once,
however many names the passage has. To judge a name, each pattern counts where it is strongest, allowing for its
distance from the name and for the commas and other names between them. A passage is judged as a name that covers it.
"""

import math
from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Floats, Ints, kernel
from hermes_nlp.vocabulary import Quantised

# The sizes are constants, so that the compiler can turn each loop into a few vector instructions.
MEMORY = 16
PATTERNS = 32
REACH = 30
"""How many tokens on each side of a name are searched for patterns."""
CLAUSES = 6
"""What can lie between a token and a name: 0, 1 or more pauses, with or without another name."""

_GATES = 4 * MEMORY
_STATE = 2 * MEMORY
_SUMMARY = PATTERNS + _STATE
_WHOLE = 2 * REACH + 1
_ZERO, _HALF = np.float32(0), np.float32(0.5)


class Network(NamedTuple):
    """The weights. A layer's bias is its last row."""

    words: Quantised
    """What each row adds to the gates of each LSTM, in units of ``scales``."""
    scales: Floats
    pauses: Bytes
    """Whether each row ends a clause."""
    recur: Floats
    detect: Floats
    places: Floats
    clauses: Floats
    combine: Floats
    decide: Floats

    def judge(self, rows: Ints, bounds: Ints, mentions: Ints) -> tuple[Floats, Floats]:
        """Score each passage and each mention: the probability of positive less that of negative."""
        passages = len(bounds) - 1
        states, found = np.empty((len(rows), _STATE), np.float32), np.empty((len(rows), PATTERNS), np.float32)
        summaries = np.empty((passages + len(mentions), _SUMMARY), np.float32)
        hidden, scores = np.empty((len(summaries), PATTERNS), np.float32), np.empty(len(summaries), np.float32)
        _read(self.words.take(rows, 0), self.scales, self.recur, bounds, np.empty((2, 3, _GATES), np.float32), states)
        _multiply(states, self.detect, found)
        _pool(found, states, rows, self.pauses, self.places, self.clauses, bounds, mentions, summaries)
        _multiply(summaries, self.combine, hidden)
        _decide(hidden, self.combine, self.decide, passages, scores)
        return scores[:passages], scores[passages:]


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, cut short: within 0.002 of tanh, and several times as fast."""
    x = min(max(x, np.float32(-3.6)), np.float32(3.6))
    square = x * x
    above = x * (np.float32(945) + square * (np.float32(105) + square))
    return above / (np.float32(945) + square * (np.float32(420) + square * np.float32(15)))


@kernel
def _read(words: Quantised, scales: Floats, recur: Floats, bounds: Ints, scratch: Floats, states: Floats) -> None:
    """Run both LSTMs over each passage. They take their steps together, so that one works while the other waits."""
    gates, cells, outputs = 0, 1, 2
    for passage in range(len(bounds) - 1):
        for side in range(2):
            for unit in range(MEMORY):
                scratch[side, cells, unit] = scratch[side, outputs, unit] = _ZERO
        first, stop = bounds[passage], bounds[passage + 1]
        for step in range(stop - first):
            for side in range(2):
                token = stop - 1 - step if side else first + step
                for gate in range(_GATES):
                    total = np.float32(words[token, side, gate]) * scales[side, gate]
                    for unit in range(MEMORY):
                        total += scratch[side, outputs, unit] * recur[side, unit, gate]
                    scratch[side, gates, gate] = _tanh(total)
            for side in range(2):
                token = stop - 1 - step if side else first + step
                for unit in range(MEMORY):
                    admit = _HALF + _HALF * scratch[side, gates, unit]
                    keep = _HALF + _HALF * scratch[side, gates, MEMORY + unit]
                    show = _HALF + _HALF * scratch[side, gates, 3 * MEMORY + unit]
                    cell = keep * scratch[side, cells, unit] + admit * scratch[side, gates, 2 * MEMORY + unit]
                    scratch[side, cells, unit] = cell
                    scratch[side, outputs, unit] = states[token, side * MEMORY + unit] = show * _tanh(cell)


@kernel
def _multiply(inputs: Floats, weights: Floats, products: Floats) -> None:
    """A matrix product. BLAS would start threads, which cost more than they save at this size."""
    for row in range(len(inputs)):
        for column in range(PATTERNS):
            products[row, column] = _ZERO
        for block in range(inputs.shape[1] // 8):
            for column in range(PATTERNS):
                total = _ZERO
                for offset in range(8):
                    total += inputs[row, block * 8 + offset] * weights[block * 8 + offset, column]
                products[row, column] += total


@kernel
def _pool(
    found: Floats,
    states: Floats,
    rows: Ints,
    pauses: Bytes,
    places: Floats,
    clauses: Floats,
    bounds: Ints,
    mentions: Ints,
    summaries: Floats,
) -> None:
    """Summarise each passage and then each mention: its strongest patterns, and the states at its two ends."""
    passages, name, passage = len(bounds) - 1, len(pauses) - 1, 0
    for item in range(len(summaries)):
        if item < passages:
            first, stop = begin, end = bounds[item], bounds[item + 1]
        else:
            first = mentions[item - passages, 0]
            while passage + 1 < passages and bounds[passage + 1] <= first:
                passage += 1
            while bounds[passage] > first:
                passage -= 1
            stop = min(mentions[item - passages, 1], bounds[passage + 1])
            begin, end = max(bounds[passage], first - REACH), min(bounds[passage + 1], stop + REACH)
        for unit in range(PATTERNS):
            summaries[item, unit] = _ZERO
        for unit in range(MEMORY):
            summaries[item, PATTERNS + unit] = states[stop - 1, unit]
            summaries[item, PATTERNS + MEMORY + unit] = states[first, MEMORY + unit]
        for side in range(2):
            paused, named = 0, 0
            for step in range(end - stop if side else stop - begin):
                token = stop + step if side else stop - 1 - step
                distance = step + 1 if side else min(token - first, 0)
                if distance:
                    paused, named = min(paused + pauses[rows[token]], 2), named | (rows[token] == name)
                place = _WHOLE if item < passages else REACH + distance
                clause = side * CLAUSES + 2 * paused + named
                for unit in range(PATTERNS):
                    strength = found[token, unit] + places[place, unit] + clauses[clause, unit]
                    summaries[item, unit] = max(summaries[item, unit], strength)


@kernel
def _decide(hidden: Floats, combine: Floats, decide: Floats, passages: int, scores: Floats) -> None:
    for item in range(len(hidden)):
        head = 3 if item < passages else 0
        negative, neutral, positive = decide[PATTERNS, head], decide[PATTERNS, head + 1], decide[PATTERNS, head + 2]
        for unit in range(PATTERNS):
            value = max(hidden[item, unit] + combine[_SUMMARY, unit], _ZERO)
            negative += value * decide[unit, head]
            neutral += value * decide[unit, head + 1]
            positive += value * decide[unit, head + 2]
        top = max(negative, neutral, positive)
        negative, neutral, positive = math.exp(negative - top), math.exp(neutral - top), math.exp(positive - top)
        scores[item] = (positive - negative) / (negative + neutral + positive)
