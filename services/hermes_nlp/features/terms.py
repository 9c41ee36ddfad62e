"""Weigh a document's terms: by how often and how early they stand in it, and how rare they are elsewhere."""

import functools
from typing import NamedTuple

import numpy as np

from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Bytes, Codes, Floats, Ints, kernel
from hermes_nlp.models import MODELS
from hermes_nlp.text.characters import FOLDED, LAST_CODE
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, GLUED, LOWER, UNCASED

RARITY_FILE = MODELS / "stories" / "rarity-en.v1.npy"
RARITY_SLOTS = 2**18
RARITY_SCALE = 32
"""The table holds each term's rarity, times this."""

_STEM = 6  # Letters. Cutting words short joins their inflections in most languages.
_TITLE, _LEAD, _LEAD_TOKENS, _BODY = 3.0, 1.0, 60.0, 0.1
_NAME = 1.4
_NO_TABLE = np.empty(0, np.uint8)
_NO_TABLE.flags.writeable = False  # As the mapped table is, so that one compiled kernel serves both.


class Terms(NamedTuple):
    """A document's distinct terms, in the order in which they first appear."""

    hashes: Codes
    weights: Floats
    of_token: Ints
    """Each token's place among the terms, or -1 for punctuation and symbols."""


def terms_of(analysis: Analysis) -> Terms:
    if analysis.terms is None:
        analysis.terms = weigh_terms(analysis.tokens, analysis.document.language)
    return analysis.terms


def weigh_terms(tokens: Tokens, language: str | None) -> Terms:
    """Without a table for the language, a word's length stands for its rarity."""
    size = len(tokens.word)
    hashes, weights, rarities = np.empty(size, np.uint32), np.empty(size, np.float32), np.empty(size, np.float32)
    of_token, slots = np.empty(size, np.int32), np.zeros(2 << size.bit_length(), np.int32)
    table = _english_rarity() if language == "en" else _NO_TABLE
    arrays = tokens.codes, tokens.start, tokens.end, tokens.shape, tokens.gap
    count = _weigh(*arrays, tokens.body_token, FOLDED, table, slots, hashes, weights, rarities, of_token)
    return Terms(hashes[:count], weights[:count], of_token)


@functools.cache
def _english_rarity() -> Bytes:
    return np.asarray(np.load(RARITY_FILE, mmap_mode="r"))


@kernel
def _weigh(
    codes: Codes,
    start: Ints,
    end: Ints,
    shape: Bytes,
    gap: Bytes,
    body: int,
    folded: Codes,
    table: Bytes,
    slots: Ints,
    hashes: Codes,
    weights: Floats,
    rarities: Floats,
    of_token: Ints,
) -> int:
    count, mask = 0, len(slots) - 1
    for token in range(len(start)):
        of_token[token] = -1
        if shape[token] > DIGITS:
            continue
        first, stop = start[token], end[token]
        length = stop - first
        if shape[token] == UNCASED and token and gap[token] == GLUED and shape[token - 1] == UNCASED:
            first, length = start[token - 1], 5  # Where words are not spaced, a pair of characters stands for one.
        elif length > 3 and folded[min(codes[stop - 1], LAST_CODE)] == 115:  # A final s.
            stop -= 1
        value = 0x811C9DC5
        for place in range(first, min(stop, first + _STEM)):
            value = (value ^ folded[min(codes[place], LAST_CODE)]) * 0x01000193 & 0xFFFFFFFF
        value ^= value >> 15

        slot = value & mask
        while slots[slot] and hashes[slots[slot] - 1] != value:
            slot = (slot + 1) & mask
        if not slots[slot]:
            hashes[count], weights[count] = value, 0.0
            rarities[count] = (
                table[value % RARITY_SLOTS] / RARITY_SCALE if len(table) else min(length - 0.9, 6.0) ** 0.8
            )
            count += 1
            slots[slot] = count
        term = slots[slot] - 1
        weight = _TITLE if token < body else _BODY + _LEAD * _LEAD_TOKENS / (_LEAD_TOKENS + token - body)
        weights[term] += weight * (_NAME if LOWER < shape[token] < UNCASED else 1.0)
        of_token[token] = term
    for term in range(count):
        weights[term] = np.sqrt(weights[term]) * rarities[term]
    return count
