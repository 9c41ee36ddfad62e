"""How names and titles become 64-bit keys. ``search.py`` does the same inside kernels.

A name's key ignores letter case, accents, spaces, dots and hyphens, so "U.S." is "US", and "Wal-Mart" and the
hashtag "walmart" are "Walmart". A title's key ignores only what MediaWiki does.
"""

import functools
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

EMPTY_KEY = 0
MULTIPLIER = 0x9E3779B97F4A7C15
"""Odd, with well-mixed bits, so that even the last character moves a key's top bits."""

_IGNORED = '._-‐‑‒–—−·"“”„ʻʿʾ\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff'
_PLAIN = dict(zip("øłđðıħς’‘ʼ`´", "olddihσ'''''", strict=True))
_ACCENTS = range(0x300, 0x370)
_LATIN_AND_GREEK = (range(0xC0, 0x400), range(0x1E00, 0x2000))


def name_key(name: str, letters: NDArray[np.uint16]) -> int:
    codes = (letters.item(code) if code < len(letters) else code for code in map(ord, name))
    return _chain(code for code in codes if code)


def title_key(title: str) -> int:
    title = " ".join(title.replace("_", " ").split())
    return _chain(map(ord, capital(title[:1]) + title[1:]))


def capital(letter: str) -> str:
    return letter.upper() if len(letter.upper()) == 1 else letter


@functools.cache
def letter_table() -> NDArray[np.uint16]:
    """Each knowledge base stores its own copy, so that a newer Unicode cannot change its keys."""
    return np.array([_letter(code) for code in range(2**16)], np.uint16)


def _letter(code: int) -> int:
    character = chr(code)
    if character.isspace() or character in _IGNORED or code in _ACCENTS:
        return 0
    if any(code in block for block in _LATIN_AND_GREEK):
        character = unicodedata.normalize("NFD", character)[0]
    small = character.lower()[0]
    return ord(_PLAIN.get(small, small))


def _chain(codes: Iterable[int]) -> int:
    key = EMPTY_KEY
    for code in codes:
        key = (key ^ key >> 32 ^ code) * MULTIPLIER % 2**64
    return key
