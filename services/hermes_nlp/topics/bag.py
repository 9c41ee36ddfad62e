"""A document as a bag of weighted words. Training reads texts the same way."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.dictionary import Glosses
from hermes_nlp.kernels import Floats, Hashes, Ints, kernel, step
from hermes_nlp.simd import prefetch
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.vocabulary import Quantised

# News says first what it is about. A word of the title, or the body's first, counts 1 + _LEAD_BONUS times, and the
# bonus has halved after _LEAD tokens.
_LEAD_BONUS = 2.0
_LEAD = 25.0

Places = NDArray[np.uint16]
"""For each word of the vocabulary, its place in a bag, plus 1."""


class EnglishWords(NamedTuple):
    """A text's own words if it is English, and otherwise their glosses."""

    word: Hashes
    spelt: Hashes
    """The word of the text that each stands for."""
    body: int
    """Where the title ends."""


def english_words(tokens: Tokens, glosses: Glosses | None) -> EnglishWords:
    words = tokens.arrays.word
    if glosses is None:
        return EnglishWords(words, words, tokens.body_token)
    return EnglishWords(glosses.word, words.take(glosses.token), int(glosses.token.searchsorted(tokens.body_token)))


class Bag(NamedTuple):
    """The distinct words, each weighted by its count and its rarity. The weights make a unit vector."""

    rows: Ints
    weights: Floats

    def total(self, table: Quantised) -> Floats:
        """The weighted sum of these words' rows of ``table``."""
        totals = np.zeros(table.shape[1], np.float32)
        _add_up(table, self.rows, self.weights, totals)
        return totals


def bag_of_words(rows: Ints, rarity: Floats, body_token: int = 0) -> Bag:
    distinct, weights = np.empty(len(rows), np.int32), np.zeros(len(rows), np.float32)
    count = _gather(rows, rarity, body_token, np.zeros(len(rarity), np.uint16), distinct, weights)
    return Bag(distinct[:count], weights[:count])


@step
def gather(rows: Ints, rarity: Floats, body_token: int, places: Places, distinct: Ints, weights: Floats) -> int:
    """Fill in a bag's rows and weights, and return its size. ``places`` and ``weights`` must hold zeros."""
    size = 0
    for token in range(len(rows)):
        row = rows[token]
        # Arithmetic replaces branches, which the processor would often mispredict.
        is_new = (rarity[row] > 0) & (places[row] == 0)
        distinct[size] = row
        size += is_new
        places[row] += size * is_new
        boost = 1 + _LEAD_BONUS * _LEAD / (_LEAD + max(token - body_token, 0))
        weights[max(places[row] - 1, 0)] += rarity[row] * boost
    squares = 0.0
    for word in range(size):
        squares += weights[word] * weights[word]
    for word in range(size):
        weights[word] /= math.sqrt(squares)
    return size


@step
def add_up(table: Quantised, rows: Ints, weights: Floats, totals: Floats) -> None:
    for word in range(len(rows)):
        prefetch(table, (rows[word], 0))
    for word in range(len(rows)):
        row, weight = table[rows[word]], weights[word]
        for column in range(len(totals)):
            totals[column] += weight * np.float32(row[column])


_gather, _add_up = kernel(gather), kernel(add_up)  # The same steps, for Python to call.
