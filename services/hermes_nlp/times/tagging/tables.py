"""A hash table in two arrays, which Python fills and kernels read."""

from collections.abc import Mapping

import numpy as np

from hermes_nlp.kernels import Hashes, Ints, kernel

MISSING = -1
_SPREAD = 0x9E3779B97F4A7C15


def build_table(items: Mapping[int, int]) -> tuple[Hashes, Ints]:
    """Keys are 64-bit numbers, and values are not negative."""
    size = 1 << (2 * len(items)).bit_length()
    keys, values = [0] * size, [MISSING] * size
    for key, value in items.items():
        slot = (key * _SPREAD >> 32) % size
        while values[slot] != MISSING:
            slot = (slot + 1) % size
        keys[slot], values[slot] = key, value
    return np.array(keys, np.uint64), np.array(values, np.int32)


@kernel
def look_up(keys: Hashes, values: Ints, key: np.uint64) -> int:
    mask = len(keys) - 1
    slot = np.int64((key * np.uint64(_SPREAD)) >> np.uint64(32)) & mask
    while values[slot] != MISSING and keys[slot] != key:
        slot = (slot + 1) & mask
    return int(values[slot])
