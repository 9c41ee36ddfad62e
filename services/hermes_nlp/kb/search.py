"""Kernels that look names up, for other kernels to call.

To find the names that begin at a token::

    key = np.uint64(EMPTY_KEY)
    for token in range(first, last):
        key = extend_key(key, codes, start[token], end[token], names.letters)
        name = find_key(names.keys, names.starts, key)
        ...
        if not is_prefix(names.prefixes, key):
            break

A dot or a hyphen leaves the key as it was, so the caller decides whether a name may begin or end with one.
"""

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.keys import MULTIPLIER
from hermes_nlp.kernels import Bytes, Codes, Hashes, kernel


@kernel
def chain(key: np.uint64, code: int) -> np.uint64:
    return (key ^ (key >> np.uint64(32)) ^ np.uint64(code)) * np.uint64(MULTIPLIER)


@kernel
def extend_key(key: np.uint64, codes: Codes, start: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    """The key of a name, once the characters from ``start`` up to ``end`` are added to it."""
    for at in range(start, end):
        letter = np.int64(letters[codes[at]]) if codes[at] < len(letters) else np.int64(codes[at])
        if letter:
            key = chain(key, letter)  # type: ignore[arg-type]
    return key


@kernel
def slot(key: np.uint64, slots: int) -> int:
    """Scale a key's top bits to a number below ``slots``."""
    return np.int64(((key >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def find_key(keys: Hashes, starts: NDArray[np.uint32], key: np.uint64) -> int:
    """The place of a key in a ``KeyTable``, or -1."""
    row = slot(key, len(starts) - 1)
    for place in range(np.int64(starts[row]), np.int64(starts[row + 1])):
        if keys[place] == key:
            return place
    return -1


@kernel
def is_marked(bits: Bytes, key: np.uint64) -> bool:
    bit = slot(key, 8 * len(bits))
    return bool(bits[bit >> 3] >> (bit & 7) & 1)


@kernel
def is_prefix(prefixes: Bytes, key: np.uint64) -> bool:
    """Whether a longer name may begin with this one. It is wrongly true about one time in twenty."""
    return is_marked(prefixes, key)
