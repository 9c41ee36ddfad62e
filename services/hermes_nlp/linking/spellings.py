"""Names as plain text that kernels can take apart: in small letters, with one space between words.

A stretch of such text is known by its hash. That of one word is the hash that ``word_set`` gives it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kernels import Codes, Ints, allocating_step, step
from hermes_nlp.linking import english
from hermes_nlp.linking.names import NameTable
from hermes_nlp.linking.spots import FIRST, STOP
from hermes_nlp.text.words import EMPTY_HASH, GLUED, TokenArrays, contains, extend_hash, fold, word_set

BLANK, DOT, COMMA = map(ord, " .,")

_FIRST_LETTER = ord("a")
_LEGAL_FORMS = word_set(english.LEGAL_FORMS.replace(".", ""))
_CO, _AND, _AMPERSAND = (word_set(word)[0] for word in ("co", "and", "&"))


class Spellings(NamedTuple):
    text: Codes
    starts: NDArray[np.int64]
    """Name ``n`` is the text from ``starts[n]`` up to ``starts[n + 1]``."""


@allocating_step
def spell_names(names: NameTable, spots: Ints, tokens: TokenArrays, folded: Codes) -> Spellings:
    size = 0
    for name in names:
        size += name.end - name.start
    text, starts, at = np.empty(size, np.uint32), np.zeros(len(names) + 1, np.int64), 0
    for place in range(len(names)):
        name, spot = names[place], names[place].best_spot
        for token in range(spots[spot, FIRST], spots[spot, STOP]):
            if token > spots[spot, FIRST] and tokens.gap[token] != GLUED:
                text[at], at = BLANK, at + 1
            for offset in range(max(tokens.start[token], name.start), min(tokens.end[token], name.end)):
                small = fold(folded, tokens.codes[offset])
                text[at], at = small if small >= _FIRST_LETTER else tokens.codes[offset], at + 1  # Marks stay as typed.
        starts[place + 1] = at
    return Spellings(text, starts)


@step
def continue_hash(value: np.uint64, text: Codes, start: int, end: int) -> np.uint64:
    for at in range(start, end):
        value = extend_hash(value, text[at])
    return value


@step
def undotted_hash(text: Codes, start: int, end: int) -> np.uint64:
    value = EMPTY_HASH
    for at in range(start, end):
        value = value if text[at] == DOT else extend_hash(value, text[at])
    return value


@step
def hash_of(text: Codes, start: int, end: int) -> np.uint64:
    return continue_hash(EMPTY_HASH, text, start, end)


@step
def word_end(text: Codes, at: int, end: int) -> int:
    """The end of the word that begins at ``at``. The next begins one further on."""
    while at < end and text[at] != BLANK:
        at += 1
    return at


@step
def word_start(text: Codes, start: int, at: int) -> int:
    """The start of the word that ends at ``at``."""
    while at > start and text[at - 1] != BLANK:
        at -= 1
    return at


@step
def before_comma(text: Codes, start: int, end: int) -> int:
    return end - (end > start and text[end - 1] == COMMA)


@step
def before_legal_form(text: Codes, start: int, end: int) -> int:
    """Where a firm's name ends without its "Inc." or "& Co"; ``end`` if it has none."""
    last = word_start(text, start, end)
    form = undotted_hash(text, last, end)
    if last == start or not contains(_LEGAL_FORMS, form):
        return end
    before = word_start(text, start, last - 1)
    if form == _CO and before > start and hash_of(text, before, last - 1) in (_AND, _AMPERSAND):
        last = before
    return before_comma(text, start, last - 1)
