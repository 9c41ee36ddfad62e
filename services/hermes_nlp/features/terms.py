"""Weigh a document's terms: by how often and how early they stand in it, and how rare they are elsewhere."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Floats, Ints, kernel, step
from hermes_nlp.models import MODELS
from hermes_nlp.simd import prefetch
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, FOLDED, GLUED, LAST_CODE, LOWER, UNCASED, TokenArrays

RARITY_FILE = MODELS / "stories" / "rarity-en.v1.npy"
RARITY_SCALE = 32  # The table holds each term's inverse document frequency times this, to fit a byte.

_STEM = 6  # Letters. Cutting words short joins their inflections in most languages.
# News says first what it is about. A word of the title counts _TITLE. One of the body counts _BODY, plus a _LEAD that
# has halved after _LEAD_TOKENS.
_TITLE, _LEAD, _LEAD_TOKENS, _BODY = 3.0, 1.0, 60.0, 0.1
_NAME = 1.4  # The factor for a word with a capital: names tell events apart.
_S = ord("s")
# For languages with no table: short words are common ones.
_RARITY_BY_LENGTH = np.array([0, *(min(length - 0.9, 6.0) ** 0.8 for length in range(1, 8))])
_NO_TABLE = np.empty(0, np.uint8)
_NO_TABLE.flags.writeable = False  # As the mapped table is, so that one compiled kernel serves both.


class Terms(NamedTuple):
    """A document's distinct terms, in the order in which they first appear."""

    hashes: Codes
    weights: Floats
    of_token: Ints
    """Each token's place among the terms, or -1 for punctuation and symbols."""


def weigh_terms(tokens: Tokens, language: str | None) -> Terms:
    """A text's terms with their TF-IDF weights. Without a table for the language, long words count as rare."""
    size = len(tokens.arrays.word)
    hashes, weights, of_token = np.empty(size, np.uint32), np.zeros(size, np.float32), np.empty(size, np.int32)
    slots, lengths = np.zeros(2 << size.bit_length(), np.int32), np.empty(size, np.int32)
    table = rarity_table(language)
    count = _weigh(tokens.arrays, tokens.body_token, FOLDED, table, slots, lengths, hashes, weights, of_token)
    return Terms(hashes[:count], weights[:count], of_token)


def rarity_table(language: str | None) -> Bytes:
    """The rarity of each term, at the low bits of its hash. It is empty if the language has none."""
    file = _rarity_files().get(language)
    return _mapped(file) if file else _NO_TABLE


@functools.cache
def _rarity_files() -> dict[str | None, Path]:
    return {
        file.name.split(".")[0].removeprefix("rarity-"): file for file in RARITY_FILE.parent.glob("rarity-*.v1.npy")
    }


@functools.cache
def _mapped(file: Path) -> Bytes:
    return np.asarray(np.load(file, mmap_mode="r"))


@kernel
def _weigh(
    text: TokenArrays,
    body: int,
    folded: Codes,
    table: Bytes,
    slots: Ints,
    lengths: Ints,
    hashes: Codes,
    weights: Floats,
    of_token: Ints,
) -> int:
    """Fill in the last three arrays, and return the number of terms. Arithmetic replaces unpredictable branches."""
    shape = text.shape
    for token in range(len(shape)):  # Each term later takes the place of a token that has been read.
        hashes[token], lengths[token] = stem(text, folded, token)
        prefetch(table, hashes[token] & len(table) - 1)

    count = 0
    for token in range(len(shape)):
        if shape[token] > DIGITS:
            of_token[token] = -1
            continue
        lengths[count] = lengths[token]
        term, count = place_term(hashes[token] + 0, slots, hashes, count)
        of_token[token] = term
        weights[term] += token_weight(token, body, is_capitalised(shape[token]))

    for term in range(count):
        if len(table):
            rarity = table[hashes[term] & len(table) - 1] / RARITY_SCALE
        else:
            rarity = _RARITY_BY_LENGTH[min(lengths[term], len(_RARITY_BY_LENGTH) - 1)]
        weights[term] = np.sqrt(weights[term]) * np.float32(rarity)
    return count


@step
def place_term(value: int, slots: Ints, hashes: Codes, count: int) -> tuple[int, int]:
    """A term's place among the ``count`` distinct ``hashes``, to which it is added if new, and their new count."""
    last = len(slots) - 1
    hashes[count], slot = value, value & last
    while min(slots[slot], hashes[max(slots[slot] - 1, 0)] ^ value):  # The slot is taken, and by another term.
        slot = (slot + 1) & last
    is_new = slots[slot] == 0
    count += is_new
    slots[slot] += count * is_new
    return slots[slot] - 1, count


@step
def token_weight(token: int, body: int, is_name: bool) -> float:
    weight = _TITLE if token < body else _BODY + _LEAD * _LEAD_TOKENS / (_LEAD_TOKENS + token - body)
    return weight * (_NAME if is_name else 1.0)


@step
def is_capitalised(shape: int) -> bool:
    return (shape > LOWER) & (shape < UNCASED)


@step
def stem(text: TokenArrays, folded: Codes, token: int) -> tuple[int, int]:
    """The 32-bit FNV-1a hash of a word's first letters, less a final s, and the word's length."""
    codes, start, end, _, shape, gap = text
    first, stop = start[token], end[token]
    length = stop - first
    if shape[token] == UNCASED and token and gap[token] == GLUED and shape[token - 1] == UNCASED:
        first, length = start[token - 1], 5  # Where words are not spaced, a pair of characters stands for one.
    else:
        stop -= (length > 3) & (folded[min(codes[stop - 1], LAST_CODE)] == _S)
    value = 0x811C9DC5
    for place in range(np.uint32(first), np.uint32(min(stop, first + _STEM))):
        value = (value ^ folded[min(codes[place], LAST_CODE)]) * 0x01000193 & 0xFFFFFFFF
    return value ^ value >> 15, length
