"""Describe a capitalised word that the lexicon lacks by a part of it that the lexicon has.

"Volkswagens" is then like "Volkswagen", and "Geldwäscheverdacht" like "Verdacht". A code such as "A51" is like the
others with its letter. The name finder learns how far to trust each kind of part, whose traits have their own values.
"""

import numpy as np

from hermes_nlp.kernels import Codes, step
from hermes_nlp.linking.units import (
    CAPITALS,
    CLUSTER,
    CLUSTER_SHIFT,
    FAMILY,
    FAMILY_SHIFT,
    FORM,
    MARGIN,
    PREFIX,
    ROLE,
    ROLE_SHIFT,
    SUFFIX,
    Units,
    lexicon_entry,
    word_trait,
)
from hermes_nlp.text.words import DIGITS, EMPTY_HASH, TITLE, UPPER, TokenArrays, extend_hash, fold

_STEM, _LONG_END, _SHORT_END, _CODE = range(1, 5)  # The kinds of part.
_KIND_SHIFT = 12  # The kind is added to each trait above the bits that the lexicon can set.
_LONGEST_INFLECTION, _LONG_ENDING = 2, 5  # Letters.
_SHORTEST_PART, _LONG_PART, _LONGEST_PART = 4, 6, 16  # Letters. A short part is often there by chance.


@step
def read_word_parts(tokens: TokenArrays, folded: Codes, units: Units, lexicon: Codes) -> None:
    """Change the traits of unknown words and of codes, whose ``CAPITALS`` is 0."""
    first, traits = units
    for unit in range(MARGIN, len(traits) - MARGIN):
        if traits[unit, FORM] == TITLE and traits[unit, CAPITALS] == 0:
            start, end = tokens.start[first[unit]] + 0, tokens.end[first[unit + 1] - 1] + 0
            kind, entry = _known_part(tokens.codes, folded, start, end, lexicon)
            ending = _word(tokens.codes, folded, max(start, end - _LONG_ENDING), end)
            traits[unit, PREFIX] = ending  # It says more of an unknown word than the first letters do.
            traits[unit, ROLE] = (kind << _KIND_SHIFT) + entry % (1 << ROLE_SHIFT)
            traits[unit, CLUSTER] = (kind << _KIND_SHIFT) + (entry >> CLUSTER_SHIFT)
            traits[unit, FAMILY] = (kind << _KIND_SHIFT) + (entry >> FAMILY_SHIFT)
        elif traits[unit, FORM] == UPPER and _is_code(tokens, first[unit] + 0, first[unit + 1] + 0):
            letter = (_CODE << _KIND_SHIFT) + tokens.codes[tokens.start[first[unit]]]
            traits[unit, CAPITALS], traits[unit, PREFIX], traits[unit, SUFFIX] = 0, letter, letter
            traits[unit, ROLE], traits[unit, CLUSTER], traits[unit, FAMILY] = letter, letter, letter


@step
def _is_code(tokens: TokenArrays, first: int, stop: int) -> bool:
    return bool(stop - first == 2 and tokens.end[first] - tokens.start[first] == 1 and tokens.shape[stop - 1] == DIGITS)


@step
def _known_part(codes: Codes, folded: Codes, start: int, end: int, lexicon: Codes) -> tuple[int, int]:
    """The kind and the entry of the word's stem, or else of its longest known end. Both are 0 if it has neither."""
    for stop in range(end - 1, max(end - _LONGEST_INFLECTION, start + _SHORTEST_PART) - 1, -1):
        entry = lexicon_entry(lexicon, _word(codes, folded, start, stop))
        if entry:
            return _STEM, entry
    for at in range(max(start + _LONGEST_INFLECTION, end - _LONGEST_PART), end - _SHORTEST_PART + 1):
        entry = lexicon_entry(lexicon, _word(codes, folded, at, end))
        if entry:
            return _LONG_END if end - at >= _LONG_PART else _SHORT_END, entry
    return 0, 0


@step
def _word(codes: Codes, folded: Codes, start: int, end: int) -> int:
    """The ``WORD`` trait that these letters would have."""
    value = EMPTY_HASH
    for at in range(start, end):
        value = extend_hash(value, fold(folded, codes[np.uint64(at)]))
    return word_trait(value)
