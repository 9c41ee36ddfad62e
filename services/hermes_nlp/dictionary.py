"""Gloss a text in English, word by word, so that the English models of topics and stories serve other languages."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel, step
from hermes_nlp.models import MODELS
from hermes_nlp.simd import prefetch
from hermes_nlp.tables import MULTIPLIER
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import EMPTY_HASH, FOLDED, UNCASED, TokenArrays, extend_hash, fold
from hermes_nlp.vocabulary import load_model

FOLDER = MODELS / "dictionaries"
AS_SPELT = 0
"""In place of an English word's number: the word stands for itself, as a name does."""
ENTRY_BITS, NUMBER_BITS = 40, 16
"""A slot's low bits hold an entry: a byte of rarity, and the numbers of two English words. The rest is of the hash."""
RAREST = 255

_ENTRY_MASK, _NUMBER_MASK = 2**ENTRY_BITS - 1, 2**NUMBER_BITS - 1
_MOST_GLOSSES = 4  # Of one token: two for each part of a compound.
_SURELY_FOREIGN = 0.9  # Names and loanwords are about as rare in any language, and must not decide against English.
_AHEAD = 8  # How many words ahead their slots are prefetched, to hide the wait for memory.
# An unknown word is read by its known beginning and end. These are in letters.
SHORTEST_SPLIT, _LONGEST_SPLIT = 7, 40  # Shorter ones are mostly names, and longer ones no words.
_SHORTEST_PART = 3  # As in "Gaspreis".
_CHANCE_PART, _COMMON = 4, 130  # A part this short must be less rare than this, as about 5,000 words are.
_SURE_PART = 6  # A part this long is seldom there by chance, so it counts even if the rest is unknown.
_JOINT = 2  # What may be left over: an inflection, or the "s" of "Arbeitsmarkt".


class Dictionaries(NamedTuple):
    version: str
    words: Hashes
    """The hash of each English word, by its number."""
    terms: Codes
    """And its term, as stories compare it."""
    rarity: Bytes
    """And its rarity in English."""
    tables: dict[str, Hashes]
    """For each language, an open-addressed table of its words."""


class Glosses(NamedTuple):
    """One or more English words for each token, in order."""

    token: Ints
    number: Ints
    word: Hashes
    """The hash of the English word, or of the token if that is ``AS_SPELT``."""
    rarity: Bytes
    """That of the word in its own language, on the scale of the tables of stories."""


@cache
def load_dictionaries() -> Dictionaries:
    card, (words, terms, rarity) = load_model(FOLDER, ("words", "terms", "rarity"))
    tables = load_model(FOLDER, tuple(card["languages"]))[1]
    return Dictionaries(card["version"], words, terms, rarity, dict(zip(card["languages"], tables, strict=True)))


def glosses_of(analysis: Analysis) -> Glosses | None:
    """The document's glosses, worked out once, or None if its language has no dictionary."""
    return analysis.cached(_gloss_document)


def _gloss_document(analysis: Analysis) -> Glosses | None:
    return gloss(analysis.tokens, analysis.document.language)


def gloss(tokens: Tokens, language: str | None) -> Glosses | None:
    dictionaries = load_dictionaries()
    if (table := dictionaries.tables.get(language or "")) is None:
        return None
    size = _MOST_GLOSSES * len(tokens.arrays.word)
    room = Glosses(
        np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64), np.empty(size, np.uint8)
    )
    count = _gloss(tokens.arrays, FOLDED, table, dictionaries.words, room)
    return Glosses._make([array[:count] for array in room])


def gloss_any(tokens: Tokens) -> Glosses | None:
    """Gloss a text from the language in which its words are commonest. None if that is English."""
    dictionaries, rarity = load_dictionaries(), _english_rarity()
    is_word = tokens.arrays.shape <= UNCASED
    in_english = [rarity.get(word, RAREST) for word in tokens.arrays.word[is_word].tolist()]
    if RAREST not in in_english:  # "Die casting" is likelier in German, word by word.
        return None
    best, least = None, sum(in_english) * _SURELY_FOREIGN
    for glosses in filter(None, (gloss(tokens, language) for language in dictionaries.tables)):
        total = glosses.rarity[np.unique(glosses.token, return_index=True)[1]][is_word].sum()
        if total < least:
            best, least = glosses, total
    return best


@cache
def _english_rarity() -> dict[int, int]:
    dictionaries = load_dictionaries()
    return dict(zip(dictionaries.words.tolist(), dictionaries.rarity.tolist(), strict=True))


@kernel
def _gloss(text: TokenArrays, folded: Codes, table: Hashes, english: Hashes, glosses: Glosses) -> int:
    count, tokens = 0, len(text.word)
    for token in range(tokens):
        prefetch(table, first_slot(text.word[min(token + _AHEAD, tokens - 1)], len(table)))
        entry, ending = 0, 0
        if text.shape[token] <= UNCASED:
            entry = _look_up(table, text.word[token])
            if not entry and SHORTEST_SPLIT <= text.end[token] - text.start[token] <= _LONGEST_SPLIT:
                entry, ending = _split(text.codes, folded, table, text.start[token] + 0, text.end[token] + 0)
        first = count
        for place in range(_MOST_GLOSSES):
            part = entry if place < 2 else ending
            number = part >> NUMBER_BITS * (place & 1) & _NUMBER_MASK
            if number != AS_SPELT or (count == first and place == _MOST_GLOSSES - 1):
                glosses.token[count], glosses.number[count] = token, number
                glosses.word[count] = text.word[token] if number == AS_SPELT else english[number]
                glosses.rarity[count] = RAREST if ending or not entry else entry >> 2 * NUMBER_BITS
                count += 1
    return count


@step
def _split(codes: Codes, folded: Codes, table: Hashes, start: int, end: int) -> tuple[int, int]:
    """The entries of an unknown word's longest known beginning and end. Either is 0 if it is missing or doubtful."""
    beginning, stop = _longest_beginning(codes, folded, table, start, end)
    if end - stop <= _JOINT:
        return beginning, 0
    ending, middle = 0, start + _SHORTEST_PART
    while not ending and middle <= end - _SHORTEST_PART:
        value = EMPTY_HASH
        for place in range(middle, end):
            value = extend_hash(value, fold(folded, codes[place]))
        ending = _look_up_part(table, value, end - middle)
        middle += ending == 0
    if ending and stop > middle:
        beginning, stop = _longest_beginning(codes, folded, table, start, middle)
    is_whole = beginning > 0 and ending > 0 and middle - stop <= _JOINT
    return beginning * (is_whole or stop - start >= _SURE_PART), ending * (is_whole or end - middle >= _SURE_PART)


@step
def _longest_beginning(codes: Codes, folded: Codes, table: Hashes, start: int, end: int) -> tuple[int, int]:
    """The entry of the longest known word that begins at ``start``, and where it stops."""
    value, longest, stop = EMPTY_HASH, 0, start
    for place in range(start, end):
        value = extend_hash(value, fold(folded, codes[place]))
        entry = _look_up_part(table, value, place + 1 - start)
        if entry:
            longest, stop = entry, place + 1
    return longest, stop


@step
def _look_up_part(table: Hashes, part: np.uint64, letters: int) -> int:
    entry = _look_up(table, part) if letters >= _SHORTEST_PART else 0
    return entry if letters > _CHANCE_PART or entry >> 2 * NUMBER_BITS < _COMMON else 0


@step
def first_slot(word: np.uint64, slots: int) -> int:
    """Where the search for a word starts. A table need not be a power of two long, which saves a third of its size."""
    return int(np.int64((word * np.uint64(MULTIPLIER) >> np.uint64(32)) * np.uint64(slots) >> np.uint64(32)))


@step
def _look_up(table: Hashes, word: np.uint64) -> int:
    """The word's entry, or 0."""
    slot = first_slot(word, len(table))
    while table[slot] and (table[slot] ^ word) > np.uint64(_ENTRY_MASK):
        slot = slot + 1 if slot + 1 < len(table) else 0
    return int(np.int64(table[slot] & np.uint64(_ENTRY_MASK)))
