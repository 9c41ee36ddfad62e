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
_MOST_PASSAGES = 500  # A book is judged in parts, as each token takes 400 bytes meanwhile.
_BLOCK = 8  # Products summed in a register before the sum is stored.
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
        if len(bounds) <= _MOST_PASSAGES:
            return self._judge_together(rows, bounds, mentions)
        middle = len(bounds) // 2
        cut = bounds[middle]
        mention = mentions[:, 0].searchsorted(cut)
        early = self.judge(rows[:cut], bounds[: middle + 1], mentions[:mention])
        late = self.judge(rows[cut:], bounds[middle:] - cut, mentions[mention:] - cut)
        return np.append(early[0], late[0]), np.append(early[1], late[1])

    def _judge_together(self, rows: Ints, bounds: Ints, mentions: Ints) -> tuple[Floats, Floats]:
        passages = len(bounds) - 1
        states, found = np.empty((len(rows), _STATE), np.float32), np.empty((len(rows), PATTERNS), np.float32)
        summaries = np.empty((passages + len(mentions), _SUMMARY), np.float32)
        hidden, scores = np.empty((len(summaries), PATTERNS), np.float32), np.empty(len(summaries), np.float32)
        scratch = np.empty((2, _GATES), np.float32), np.empty(_STATE, np.float32), np.empty(_STATE, np.float32)
        _read(self.words.take(rows, 0), self.scales, self.recur, bounds, *scratch, states)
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
def _read(
    words: Quantised,
    scales: Floats,
    recur: Floats,
    bounds: Ints,
    gates: Floats,
    cells: Floats,
    outputs: Floats,
    states: Floats,
) -> None:
    """Run both LSTMs over each passage. They take their steps together, so that one works while the other waits.

    Merging these small loops stops the compiler from using vectors, which makes the kernel seven times slower.
    """
    for passage in range(len(bounds) - 1):
        for unit in range(_STATE):
            cells[unit] = outputs[unit] = _ZERO
        first, stop = bounds[passage], bounds[passage + 1]
        for step in range(stop - first):
            ahead, back = first + step, stop - 1 - step
            for side in range(2):
                token = back if side else ahead
                for gate in range(_GATES):
                    gates[side, gate] = np.float32(words[token, side, gate]) * scales[side, gate]
                for block in range(len(outputs) // 2 // _BLOCK):
                    for gate in range(_GATES):
                        total = _ZERO
                        for offset in range(_BLOCK):
                            unit = block * _BLOCK + offset
                            total += outputs[side * MEMORY + unit] * recur[side, unit, gate]
                        gates[side, gate] += total
            for side in range(2):
                for gate in range(_GATES):
                    gates[side, gate] = _tanh(gates[side, gate])
            for side in range(2):
                for unit in range(MEMORY):
                    kept = (_HALF + _HALF * gates[side, MEMORY + unit]) * cells[side * MEMORY + unit]
                    admitted = (_HALF + _HALF * gates[side, unit]) * gates[side, 2 * MEMORY + unit]
                    cells[side * MEMORY + unit] = kept + admitted
                    outputs[side * MEMORY + unit] = _HALF + _HALF * gates[side, 3 * MEMORY + unit]
            for unit in range(_STATE):
                outputs[unit] *= _tanh(cells[unit])
            for unit in range(MEMORY):
                states[ahead, unit] = outputs[unit]
            for unit in range(MEMORY, _STATE):
                states[back, unit] = outputs[unit]


@kernel
def _multiply(inputs: Floats, weights: Floats, products: Floats) -> None:
    """A matrix product. BLAS would start threads, which cost more than they save at this size."""
    for row in range(len(inputs)):
        for column in range(PATTERNS):
            products[row, column] = _ZERO
        for block in range(inputs.shape[1] // _BLOCK):
            for column in range(PATTERNS):
                total = _ZERO
                for offset in range(_BLOCK):
                    total += inputs[row, block * _BLOCK + offset] * weights[block * _BLOCK + offset, column]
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
