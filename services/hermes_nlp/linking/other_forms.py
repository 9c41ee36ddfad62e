"""Look a town up with the region that follows it, and an unknown name without what is often left off."""

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import NameTables
from hermes_nlp.kb.search import UNKNOWN, extend_key
from hermes_nlp.kernels import Codes, Ints, step
from hermes_nlp.linking.names import NameTable, adopt_key, key_of
from hermes_nlp.linking.spellings import BLANK, COMMA, DOT, Spellings, before_legal_form, word_end
from hermes_nlp.linking.spots import END, FIRST, NO_CAPITALS, ONE_WORD, ORGANISATION, PERSON, PLACE

_A, _Z = b"az"


@step
def try_other_forms(names: NameTable, spellings: Spellings, codes: Codes, spots: Ints, known: NameTables) -> None:
    text, letters = spellings.text, known.names.letters
    for place in range(len(names)):
        name, start, end = names[place], spellings.starts[place], spellings.starts[place + 1]
        if name.type == PLACE and name.spot + 1 < len(spots) and spots[name.spot + 1, FIRST] == name.stop + 1:
            after = spots[name.spot, END]
            if (codes[after], codes[after + 1]) in ((COMMA, BLANK), (BLANK, COMMA)):
                town = key_of(text, start, end, letters)
                adopt_key(name, known, extend_key(town, codes, after, spots[name.spot + 1, END], letters))
        elif name.number != UNKNOWN or name.cues & ONE_WORD:
            continue
        elif name.type == PERSON and not name.cues & NO_CAPITALS:
            surname = _after_initials(text, start, end)
            name.is_changed = adopt_key(name, known, _key_without_initials(text, surname, end, letters))
            name.initial = codes[name.start] if name.is_changed and surname > start else 0
        elif name.type == ORGANISATION:
            while not name.is_changed:
                shorter = before_legal_form(text, start, end)
                if shorter == end:
                    break
                name.is_changed, end = adopt_key(name, known, key_of(text, start, shorter, letters)), shorter


@step
def _after_initials(text: Codes, start: int, end: int) -> int:
    """Where a word begins after any initials such as "j. r.". If none follows them, ``start``."""
    at = start
    while at + 2 < end and _A <= text[at] <= _Z and text[at + 1] == DOT:
        at += 2 + (text[at + 2] == BLANK)
    return at if at + 1 < end and text[at + 1] >= _A else start


@step
def _key_without_initials(text: Codes, at: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    key = np.uint64(EMPTY_KEY)
    while at < end:
        stop = word_end(text, at, end)
        key, at = extend_key(key, text, at, stop, letters), _after_initials(text, stop + 1, end)
    return key
