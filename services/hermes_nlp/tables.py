"""A hash table with linear probing, in one array, which Python fills and kernels read.

A slot holds the high bits of a key's hash and the key's value, so that one read finds both.
"""

from collections.abc import Mapping

import numpy as np

from hermes_nlp.kernels import Hashes, step
from hermes_nlp.simd import prefetch

LARGEST_VALUE = 0xFFFF  # A value takes the low 16 bits of a slot, which leaves 48 to tell keys apart.
MULTIPLIER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, the multiplier of Fibonacci hashing.


def build_table(items: Mapping[int, int], slots_each: int = 4) -> Hashes:
    """Make a table of 64-bit keys, and values from 1 to ``LARGEST_VALUE``. More slots to an item mean fewer probes."""
    size = 1 << (slots_each * len(items)).bit_length()
    taken: dict[int, int] = {}
    for key, value in items.items():
        mixed = key * MULTIPLIER % 2**64
        slot = (mixed >> 32) % size
        while slot in taken:
            slot = (slot + 1) % size
        taken[slot] = mixed & ~LARGEST_VALUE | value
    table = np.zeros(size, np.uint64)
    table[list(taken)] = np.array(list(taken.values()), np.uint64)
    table.flags.writeable = False  # As a mapped table is, so that one compiled kernel serves both.
    return table


@step
def expect(table: Hashes, key: np.uint64) -> None:
    """Begin to fetch a key's slot from memory, since it will soon be looked up."""
    prefetch(table, key * np.uint64(MULTIPLIER) >> np.uint64(32) & np.uint64(len(table) - 1))


@step
def look_up(table: Hashes, key: np.uint64) -> int:
    """The key's value, or 0."""
    mixed, last, values = key * np.uint64(MULTIPLIER), np.uint64(len(table) - 1), np.uint64(LARGEST_VALUE)
    slot = mixed >> np.uint64(32) & last
    # One test for both an empty slot and the right one: the processor cannot guess which of the two it will be.
    while min(table[slot], table[slot] ^ mixed) > values:
        slot = (slot + np.uint64(1)) & last
    return int(np.int64(table[slot] & values))
