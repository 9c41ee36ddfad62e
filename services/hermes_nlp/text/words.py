"""Cut text into tokens.

A token is a run of letters, a run of digits, one ideograph, or one other character. So "5pm" is two tokens and
"U.S." is four; ``gap`` says which tokens touch. The clitics 's, 're, 've, 'll, 'd and 'm are tokens of their own, and
n't stays with its verb.
"""

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.text.characters import (
    BLANK,
    CAPITAL,
    CASELESS,
    CLASSES,
    DIGIT,
    FOLDED,
    IDEOGRAPH,
    INVISIBLE,
    LAST_CODE,
    MARK,
    NEWLINE,
    SMALL,
    code_points,
)

# Shapes. Words come first, so that ``shape <= UNCASED`` tests for one. A lone capital is UPPER.
LOWER, TITLE, UPPER, MIXED, UNCASED, DIGITS, PUNCTUATION, OTHER = range(8)
# What stands before a token.
GLUED, SPACE, LINE, PARAGRAPH = range(4)

_FNV_START = 0xCBF29CE484222325
_FNV_PRIME = 0x100000001B3
_APOSTROPHE, _D, _E, _L, _M, _N, _R, _S, _T, _V = map(ord, "'delmnrstv")


def word_hash(word: str) -> int:
    """The hash that a token with this text has, in any letter case: 64-bit FNV-1a over folded code points."""
    value = _FNV_START
    for code in word:
        folded = FOLDED.item(ord(code)) if ord(code) < LAST_CODE else ord(code)
        value = (value ^ folded) * _FNV_PRIME % 2**64
    return value


def word_set(words: str) -> Hashes:
    """Hash words that are separated by spaces, for ``contains``."""
    return np.array(sorted({word_hash(word) for word in words.split()}), np.uint64)


@kernel
def contains(words: Hashes, word: np.uint64) -> bool:
    low, high = 0, len(words)
    while low < high:
        middle = (low + high) // 2
        if words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low < len(words) and words[low] == word


def split_words(text: str) -> tuple[Codes, Ints, Ints, Hashes, Bytes, Bytes]:
    """Return the text's code points, and each token's start, end, hash, shape and gap."""
    codes = code_points(text)
    size = len(codes)
    start, end, word = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64)
    shape, gap = np.empty(size, np.uint8), np.empty(size, np.uint8)
    count = _split(codes, CLASSES, FOLDED, start, end, word, shape, gap)
    return codes, start[:count], end[:count], word[:count], shape[:count], gap[:count]


@kernel
def _split(
    codes: Codes, classes: Bytes, folded: Codes, start: Ints, end: Ints, word: Hashes, shape: Bytes, gap: Bytes
) -> int:
    size = len(codes)

    def kind_at(at: int) -> int:
        return classes[min(codes[at], LAST_CODE)] if at < size else BLANK

    def small_at(at: int) -> int:
        return 0 if at >= size else folded[codes[at]] if codes[at] < LAST_CODE else codes[at]

    count, at, before = 0, 0, PARAGRAPH
    while at < size:
        kind = kind_at(at)
        if kind >= INVISIBLE:
            if kind == NEWLINE:
                before = PARAGRAPH if before >= LINE else LINE
            elif kind == BLANK:
                before = max(before, SPACE)
            at += 1
            continue

        stop = at + 1
        if kind <= CASELESS:
            capitals, smalls = int(kind == CAPITAL), int(kind == SMALL)
            while kind_at(stop) <= CASELESS:
                capitals += kind_at(stop) == CAPITAL
                smalls += kind_at(stop) == SMALL
                stop += 1
            negated = small_at(stop) == _APOSTROPHE and small_at(stop - 1) == _N and small_at(stop + 1) == _T
            if negated and kind_at(stop + 2) > CASELESS:
                stop += 2
            if capitals == 0:
                form = LOWER if smalls else UNCASED
            else:
                form = UPPER if smalls == 0 else TITLE if capitals == 1 and kind == CAPITAL else MIXED
        elif kind == DIGIT:
            while kind_at(stop) == DIGIT:
                stop += 1
            form = DIGITS
        else:
            form = UNCASED if kind == IDEOGRAPH else PUNCTUATION if kind == MARK else OTHER
            if before == GLUED and small_at(at) == _APOSTROPHE:
                first, second = small_at(at + 1), small_at(at + 2)
                if first in (_S, _D, _M) and kind_at(at + 2) > CASELESS:
                    stop, form = at + 2, LOWER
                elif ((first in (_R, _V) and second == _E) or first == second == _L) and kind_at(at + 3) > CASELESS:
                    stop, form = at + 3, LOWER

        value = np.uint64(_FNV_START)
        for place in range(at, stop):
            value = (value ^ np.uint64(small_at(place))) * np.uint64(_FNV_PRIME)
        start[count], end[count], word[count], shape[count], gap[count] = at, stop, value, form, before
        count, at, before = count + 1, stop, GLUED
    return count
