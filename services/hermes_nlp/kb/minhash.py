"""MinHash signatures of in-link lists. The share of places where two agree estimates the lists' Jaccard similarity."""

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.layout import SIGNATURE_LENGTH
from hermes_nlp.kernels import Ints, kernel

Counts = NDArray[np.uint32]

SEEDS = np.arange(1, SIGNATURE_LENGTH + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)


@kernel
def _mix(value: np.uint32) -> np.uint32:
    """MurmurHash3's finaliser, which permutes the 32-bit numbers."""
    value = np.uint32((value ^ value >> 16) * 0x85EBCA6B)
    value = np.uint32((value ^ value >> 13) * 0xC2B2AE35)
    return np.uint32(value ^ value >> 16)


@kernel
def sign_entities(starts: Counts, in_links: Ints, seeds: Counts, signatures: NDArray[np.uint16]) -> None:
    least = np.empty_like(seeds)
    for entity in range(len(signatures)):
        least[:] = 0xFFFFFFFF
        for link in range(np.int64(starts[entity]), np.int64(starts[entity + 1])):
            page = _mix(np.uint32(in_links[link]))
            for band in range(len(seeds)):
                least[band] = min(least[band], _mix(np.uint32(page ^ seeds[band])))
        for band in range(len(seeds)):
            # The least of many hashes is a small number. Mixing it again spreads it over all 16 bits.
            signatures[entity, band] = _mix(least[band]) & 0xFFFF
