"""Cut text into tokens, by tables of each character's class and lower case.

A token is a run of letters, a run of digits, one ideograph, or one other character. So "5pm" is two tokens and
"U.S." is four; ``gap`` says which tokens touch. The clitics 's, 're, 've, 'll, 'd and 'm are tokens of their own, and
n't stays with its verb.
"""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel, step

# Letters come first, so that ``kind <= CASELESS`` tests for one.
SMALL, CAPITAL, CASELESS, DIGIT, IDEOGRAPH, MARK, SYMBOL, INVISIBLE, BLANK, NEWLINE = range(10)

LAST_CODE = 0x20000  # Code points past this one, nearly all of them rare ideographs, are classed as it is.

# Ranges whose marks belong to a word (accents, and Hebrew, Arabic and Indic vowels), and scripts without spaces.
_COMBINING = ((0x300, 0x370), (0x591, 0x5BE), (0x64B, 0x660), (0x900, 0x964), (0x970, 0xE00))
_UNSPACED = ((0xE01, 0xE50), (0x3041, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (LAST_CODE, LAST_CODE + 1))
_PUNCTUATION = "!\"'(),-./:;?[]{}¡¿«»‐‑‒–—―‘’‚“”„…‹›、。，！？：；（）「」『』،؟।"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"

# Shapes. Words come first, so that ``shape <= UNCASED`` tests for one. A lone capital is UPPER.
LOWER, TITLE, UPPER, MIXED, UNCASED, DIGITS, PUNCTUATION, OTHER = range(8)
# What stands before a token.
GLUED, SPACE, LINE, PARAGRAPH = range(4)

EMPTY_HASH = np.uint64(0xCBF29CE484222325)  # The offset basis of 64-bit FNV-1a.
_FNV_PRIME = 0x100000001B3  # And its prime.
_SPACE, _APOSTROPHE, _D, _E, _L, _M, _N, _R, _S, _T, _V = map(ord, " 'delmnrstv")


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _classes() -> Bytes:
    characters = np.arange(LAST_CODE + 1, dtype=np.uint32).view("U1")
    table = np.full(LAST_CODE + 1, SYMBOL, np.uint8)
    for first, last in _COMBINING:
        table[first:last] = CASELESS
    letters = np.flatnonzero(np.strings.isalpha(characters))
    table[letters] = CASELESS
    table[letters[np.strings.islower(characters[letters])]] = SMALL
    table[letters[np.strings.isupper(characters[letters])]] = CAPITAL
    for first, last in _UNSPACED:
        table[first:last] = IDEOGRAPH
    table[code_points("0123456789")] = DIGIT
    table[code_points(_PUNCTUATION)] = MARK
    table[code_points(_INVISIBLE)] = INVISIBLE
    table[np.strings.isspace(characters)] = BLANK
    table[:32] = BLANK
    table[code_points("\n\f\x85\u2028\u2029")] = NEWLINE
    return table


def _folded() -> Codes:
    codes = np.arange(LAST_CODE + 1, dtype=np.uint32)
    codes[ord("İ")] = ord("i")  # The one capital whose lower case is two characters.
    table = code_points(codes.tobytes().decode("utf-32-le", "surrogatepass").lower()).copy()
    table[code_points("’‘ʼ“”„‐‑ς")] = code_points("'''\"\"\"--σ")
    return table


CLASSES = _classes()
FOLDED = _folded()


class TokenArrays(NamedTuple):
    """A text's code points, and each token's offsets, hash, shape and gap. A kernel can take them whole."""

    codes: Codes
    start: Ints
    end: Ints
    word: Hashes
    shape: Bytes
    gap: Bytes


def word_hash(word: str) -> int:
    """The hash that a token with this text has, in any letter case: 64-bit FNV-1a over folded code points."""
    value = int(EMPTY_HASH)
    for code in word:
        folded = FOLDED.item(ord(code)) if ord(code) < LAST_CODE else ord(code)
        value = (value ^ folded) * _FNV_PRIME % 2**64
    return value


def word_set(words: str) -> Hashes:
    """Hash words that are separated by spaces, for ``contains``."""
    return np.array(sorted({word_hash(word) for word in words.split()}), np.uint64)


@step
def contains(words: Hashes, word: np.uint64) -> bool:
    """Whether a ``word_set`` holds the word: a branchless binary search."""
    low, size = 0, len(words)
    while size > 1:
        low += (size >> 1) * (words[low + (size >> 1)] <= word)
        size -= size >> 1
    return size > 0 and words[low] == word


@step
def extend_hash(value: np.uint64, code: int) -> np.uint64:
    """A word's hash, with one more folded character. It begins as ``EMPTY_HASH``."""
    return (value ^ np.uint64(code)) * np.uint64(_FNV_PRIME)


@step
def fold(folded: Codes, code: int) -> int:
    return folded[code] if code < LAST_CODE else code


_NO_WORDS = word_set("")


def split_words(text: str, elisions: Hashes = _NO_WORDS) -> TokenArrays:
    """``elisions`` is a ``word_set`` of the words, such as the l of "l'Italie", that no clitic follows."""
    codes = code_points(text)
    size = len(codes)
    start, end, word = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64)
    shape, gap = np.empty(size, np.uint8), np.empty(size, np.uint8)
    count = _split(codes, CLASSES, FOLDED, elisions, start, end, word, shape, gap)
    return TokenArrays(codes, start[:count], end[:count], word[:count], shape[:count], gap[:count])


@kernel
def _split(
    codes: Codes,
    classes: Bytes,
    folded: Codes,
    elisions: Hashes,
    start: Ints,
    end: Ints,
    word: Hashes,
    shape: Bytes,
    gap: Bytes,
) -> int:
    count, at, before = 0, 0, PARAGRAPH
    while at < len(codes):
        kind = _kind_at(codes, classes, at)
        if kind >= INVISIBLE:
            if kind == NEWLINE:
                before = PARAGRAPH if before >= LINE else LINE
            elif kind == BLANK:
                before = max(before, SPACE)
            at += 1
            continue

        hashed, value = at, EMPTY_HASH
        if kind <= CASELESS:
            hashed, value, form = _read_letters(codes, classes, folded, at)
            stop = hashed + _negation_length(codes, classes, folded, hashed)
        elif kind == DIGIT:
            stop, form = at + 1, DIGITS
            while _kind_at(codes, classes, stop) == DIGIT:
                stop += 1
        else:
            length = _clitic_length(codes, classes, folded, at) if before == GLUED else 0
            if length and contains(elisions, word[count - 1]):
                length = 0
            stop = at + max(length, 1)
            form = LOWER if length else UNCASED if kind == IDEOGRAPH else PUNCTUATION if kind == MARK else OTHER
        for place in range(hashed, stop):
            value = extend_hash(value, fold(folded, codes[place]))
        start[count], end[count], word[count], shape[count], gap[count] = at, stop, value, form, before
        is_spaced = stop < len(codes) and codes[stop] == _SPACE  # The commonest gap, passed without a turn of the loop.
        count, at, before = count + 1, stop + is_spaced, SPACE * is_spaced
    return count


@step
def _read_letters(codes: Codes, classes: Bytes, folded: Codes, start: int) -> tuple[int, np.uint64, int]:
    """The end, the hash and the shape of the run of letters that begins at ``start``."""
    at, value, capitals, smalls = start, EMPTY_HASH, 0, 0
    while _kind_at(codes, classes, at) <= CASELESS:
        kind = _kind_at(codes, classes, at)
        value = extend_hash(value, _small_at(codes, folded, at))
        at, capitals, smalls = at + 1, capitals + (kind == CAPITAL), smalls + (kind == SMALL)
    if capitals == 0:
        return at, value, LOWER if smalls else UNCASED
    is_title = capitals == 1 and _kind_at(codes, classes, start) == CAPITAL
    return at, value, UPPER if smalls == 0 else TITLE if is_title else MIXED


@step
def _negation_length(codes: Codes, classes: Bytes, folded: Codes, at: int) -> int:
    """2 where the 't of an n't begins, and otherwise 0."""
    if _small_at(codes, folded, at) != _APOSTROPHE:
        return 0
    is_spelled = _small_at(codes, folded, at - 1) == _N and _small_at(codes, folded, at + 1) == _T
    return 2 if is_spelled and _kind_at(codes, classes, at + 2) > CASELESS else 0


@step
def _clitic_length(codes: Codes, classes: Bytes, folded: Codes, at: int) -> int:
    """The length of the 's, 're or the like that begins here, or 0."""
    if _small_at(codes, folded, at) != _APOSTROPHE:
        return 0
    first, second = _small_at(codes, folded, at + 1), _small_at(codes, folded, at + 2)
    is_long = (first in (_R, _V) and second == _E) or first == second == _L
    length = 2 if first in (_S, _D, _M) else 3 if is_long else 0
    return length if _kind_at(codes, classes, at + length) > CASELESS else 0


@step
def _kind_at(codes: Codes, classes: Bytes, at: int) -> int:
    # An unsigned index spares Numba the test for one that counts from the end.
    return classes[np.uint32(min(codes[np.uint64(at)], LAST_CODE))] if at < len(codes) else BLANK


@step
def _small_at(codes: Codes, folded: Codes, at: int) -> int:
    return fold(folded, codes[np.uint64(at)]) if at < len(codes) else 0
