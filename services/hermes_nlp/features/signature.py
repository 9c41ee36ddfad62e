"""MinHash signatures, by which copies of a text are found."""

import numpy as np
from numpy.typing import NDArray

from hermes.features import HASHES
from hermes_nlp.kernels import Bytes, Codes, Hashes, kernel
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import PUNCTUATION

SHINGLE = 4
"""Words."""
SHORT_TEXT = 60
"""Tokens. In less than this, one changed word can make another message."""

_MIX = 0x9E3779B97F4A7C15
# Odd numbers, each of which permutes the 32-bit hashes.
_MULTIPLIERS = np.array([pow(_MIX, n + 1, 2**64) >> 32 | 1 for n in range(HASHES)], np.uint32)


def signature(tokens: Tokens, exact: bool) -> bytes:
    """Two signatures agree in about the share of their runs of words that the two bodies have in common.

    A short or ``exact`` text is one run, title and all, so it agrees only with the very same words.
    """
    exact = exact or len(tokens.word) - tokens.body_token < SHORT_TEXT
    first = 0 if exact else tokens.body_token
    least, short = np.empty(HASHES, np.uint32), np.empty(HASHES, "<u2")
    _minhash(tokens.word[first:], tokens.shape[first:], exact, least, short)
    return short.tobytes()


@kernel
def _minhash(word: Hashes, shape: Bytes, exact: bool, least: Codes, short: NDArray[np.uint16]) -> None:
    for place in range(HASHES):
        least[place] = 0xFFFFFFFF
    run = np.uint64(0)
    for token in range(len(word)):
        if exact:
            run = (run ^ word[token]) * np.uint64(_MIX)
            if token < len(word) - 1:
                continue
        elif shape[token] == PUNCTUATION:
            continue
        else:  # A word has been shifted out by the time that a shingle's worth of others have come.
            run = (run << np.uint64(64 // SHINGLE)) ^ word[token]
        shingle = np.uint32((run ^ run >> np.uint64(32)) * np.uint64(_MIX) >> np.uint64(32))
        for place in range(HASHES):
            least[place] = min(least[place], np.uint32(shingle * _MULTIPLIERS[place]))
    for place in range(HASHES):
        short[place] = least[place] ^ least[place] >> 16
