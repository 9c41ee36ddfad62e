"""Find the English words nearest in meaning to each word of another language."""

from typing import NamedTuple

import numpy as np

# These were set by reading samples of German words with their matches.
_HUB_PENALTY = 0.4  # Some English words lie near a great many others, and would be chosen too often.
_FREQUENCY_PENALTY = 0.03  # For each power of ten between two words' frequencies. A translation is about as common.
_COMMONER = 0.3  # Powers of ten. English has fewer forms of each word, so each is commoner.
# An English word that is many times rarer, as "domingo" is in English texts, loses this for each further power of ten.
_MUCH_RARER, _RARER_PENALTY = 0.8, 0.15
_SECOND_GAIN = 0.1  # How much nearer two words must be than one, as "Christmas" and "market" are to "Weihnachtsmarkt".
_PAIR_DOUBT = 0.08  # Two words come near by chance more easily than one does.

_CANDIDATES, _HUB_SAMPLE, _HUB_NEIGHBOURS, _WORDS_AT_ONCE = 16, 4000, 5, 2000


class Words(NamedTuple):
    spellings: list[str]
    frequencies: np.ndarray
    vectors: np.ndarray


class Matches(NamedTuple):
    """For each word: the places of one or two English words, with -1 for no second, and how sure that is."""

    places: np.ndarray
    cosines: np.ndarray


def match(words: Words, english: Words) -> Matches:
    sample = words.vectors[:: len(words.vectors) // _HUB_SAMPLE + 1]
    hubness = np.partition(english.vectors @ sample.T, -_HUB_NEIGHBOURS)[:, -_HUB_NEIGHBOURS:].mean(1)
    parts = [
        _match_some(words.vectors[first : first + _WORDS_AT_ONCE], words.frequencies[first:], english, hubness)
        for first in range(0, len(words.vectors), _WORDS_AT_ONCE)
    ]
    return Matches(*map(np.concatenate, zip(*parts, strict=True)))


def _match_some(vectors: np.ndarray, frequencies: np.ndarray, english: Words, hubness: np.ndarray) -> Matches:
    rows, scores = np.arange(len(vectors)), vectors @ english.vectors.T - _HUB_PENALTY * hubness
    near = scores.argpartition(-_CANDIDATES)[:, -_CANDIDATES:]
    scores = np.take_along_axis(scores, near, 1)
    cosines = scores + _HUB_PENALTY * hubness[near]
    rarer = np.log10(frequencies[rows, None] / english.frequencies[near])
    scores -= _FREQUENCY_PENALTY * np.abs(rarer + _COMMONER) + _RARER_PENALTY * np.maximum(rarer - _MUCH_RARER, 0)
    first = scores.argmax(1)
    alone, best = cosines[rows, first], near[rows, first]
    between = np.einsum("wcd,wd->wc", english.vectors[near], english.vectors[best])
    together = (alone[:, None] + cosines) / np.sqrt(2 + 2 * between)
    is_pair = together.max(1) - alone >= _SECOND_GAIN
    second = np.where(is_pair, near[rows, together.argmax(1)], -1)
    return Matches(np.stack([best, second], 1), np.where(is_pair, together.max(1) - _PAIR_DOUBT, alone))
