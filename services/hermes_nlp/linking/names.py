"""Gather a document's spots into distinct names, and look each one up in the knowledge base."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import NameTables
from hermes_nlp.kb.search import UNKNOWN, extend_key, find_name, first_with_key
from hermes_nlp.kernels import Hashes, Ints, allocating_step, step
from hermes_nlp.linking.spots import (
    AFTER_MR,
    AFTER_MS,
    AS_PLACE,
    BOUND,
    CAPITAL_ANYWAY,
    CROWDED,
    CUES,
    END,
    FIRST,
    GREETED,
    MANY_WORDS,
    NO_CAPITALS,
    NO_SMALLS,
    ONE_WORD,
    OTHER,
    PERSON,
    SHORT,
    START,
    STOP,
    TAGGED,
    TYPE,
    UNREAD,
    UNTYPED,
    WANTED,
)
from hermes_nlp.text.words import GLUED, LOWER, MIXED, TITLE, TokenArrays, contains

NOBODY = -1
"""In place of a name, an entity or a row of the ballot."""

_AT, _HASH = map(ord, "@#")
_OF_EVERY_SPOT, _OF_ANY_SPOT = CAPITAL_ANYWAY | CROWDED, WANTED | GREETED | AS_PLACE | BOUND
_BEST_SPELLING = UNREAD + 1


class Name(Struct):
    """One name of a document. Kernels hold a ``NameTable``, whose records have these fields."""

    start: int
    end: int
    """Where ``Tokens.text`` spells it best."""
    best_spot: int
    """The spot that has that spelling."""
    spot: int
    body_spot: int
    """Its first spot, and its first outside the title; or the number of spots."""
    first: int
    stop: int
    """The tokens of its first spot."""
    type: int
    cues: int
    number: int
    """In the knowledge base."""
    usual_kind: int
    """The kind of its commonest sense."""
    is_changed: int
    """The knowledge base knew it only once something was left off."""
    initial: int
    """If that was an initial, its code point."""
    leader: int
    """The full name that it is short for."""
    entity: int
    kind: int
    row: int
    score: int
    """What it is linked to, with its kind, its row in the ballot, and its score in thousandths."""


NameTable = NDArray[Any]
_RECORD = np.dtype([(field, np.int64) for field in Name.__struct_fields__])


def unpack(names: NameTable) -> list[Name]:
    return [Name(*record) for record in names.tolist()]


@step
def stands_alone(name: Name) -> bool:
    """Whether it is worth keeping without a link. Titles of works, adjectives and stray anchors are not."""
    return name.type < OTHER or name.cues & WANTED > 0


@step
def adopt_key(name: Name, known: NameTables, key: np.uint64) -> bool:
    """Let it be the knowledge base's name that has this key, if there is one."""
    number = find_name(known, key)
    if number != UNKNOWN:
        name.number, name.usual_kind = number, known.kinds[known.candidates.entity[known.candidates.starts[number]]]
    return number != UNKNOWN


@step
def key_of(codes: NDArray[np.uint32], start: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    """The key of a name, a hashtag or a handle."""
    return extend_key(np.uint64(EMPTY_KEY), codes, start + (codes[start] in (_AT, _HASH)), end, letters)


@allocating_step
def gather_names(
    tokens: TokenArrays, body_token: int, spots: Ints, known: NameTables, bound: Hashes
) -> tuple[NameTable, Ints]:
    """Return the names, and each spot's place among them. Letter case, accents, dots and spaces make no difference.

    ``bound`` has the sorted keys of the names whose meaning the user has fixed.
    """
    size = len(spots)
    names, owners, keys = np.empty(size, _RECORD), np.empty(size, np.int32), np.empty(size, np.uint64)
    seen, tally = np.zeros(2 * size + 1, np.int32), np.zeros((size, _BEST_SPELLING + 1), np.int32)
    count = 0
    for spot in range(size):
        key = key_of(tokens.codes, spots[spot, START], spots[spot, END], known.names.letters)
        keys[spot] = key + np.uint64(spots[spot, CUES] & (AFTER_MR | AFTER_MS))  # Mr Smith is not Mrs Smith.
        twin = first_with_key(seen, keys, spot)
        owners[spot] = count if twin == spot else owners[twin]
        if twin == spot:
            _begin(names[count], spots, spot, BOUND * contains(bound, key))
            adopt_key(names[count], known, key)
            count += 1
        _add_spot(names[owners[spot]], tally[owners[spot]], tokens, body_token, spots, spot)
    return names[:count], owners


@step
def _begin(name: Name, spots: Ints, spot: int, cues: int) -> None:
    name.spot, name.body_spot, name.first, name.stop = spot, len(spots), spots[spot, FIRST], spots[spot, STOP]
    name.type, name.cues = spots[spot, TYPE], cues | _OF_EVERY_SPOT
    name.number, name.usual_kind, name.is_changed, name.initial = UNKNOWN, 0, 0, 0
    name.leader, name.entity, name.kind, name.row, name.score = NOBODY, NOBODY, 0, NOBODY, 0


@step
def _add_spot(name: Name, tally: Ints, tokens: TokenArrays, body_token: int, spots: Ints, spot: int) -> None:
    """``tally`` has the name's votes for each type, and then the merit of its best spelling."""
    start, end, kind = spots[spot, START], spots[spot, END], spots[spot, TYPE]
    in_body = spots[spot, FIRST] >= body_token
    if in_body:
        name.body_spot = min(name.body_spot, spot)
    # The finder is surest in the body, and any type is better than none.
    tally[kind] = 1 if kind >= UNTYPED else tally[kind] + 2 + in_body
    if tally[kind] > tally[name.type]:
        name.type = kind

    cues = spots[spot, CUES] | _spelling_cues(tokens, spots[spot, FIRST], spots[spot, STOP])
    cues |= TAGGED * (tokens.codes[start] in (_AT, _HASH)) | SHORT * (end - start < 4)
    merit = 8 - 4 * (cues & TAGGED > 0) - 2 * (cues & NO_CAPITALS > 0) - (cues & CAPITAL_ANYWAY > 0)
    best = name.cues
    if merit > tally[_BEST_SPELLING]:
        tally[_BEST_SPELLING], name.start, name.end, name.best_spot, best = merit, start, end, spot, cues
    name.cues = (best & ~_OF_EVERY_SPOT) | (name.cues & cues & _OF_EVERY_SPOT) | ((name.cues | cues) & _OF_ANY_SPOT)
    if name.cues & GREETED:
        name.type, name.number, name.usual_kind = PERSON, UNKNOWN, 0


@step
def _spelling_cues(tokens: TokenArrays, first: int, stop: int) -> int:
    words, cues = 1, NO_SMALLS | NO_CAPITALS
    for token in range(first, stop):
        words += token > first and tokens.gap[token] != GLUED
        cues &= ~(NO_SMALLS * (tokens.shape[token] in (LOWER, TITLE, MIXED)))
        cues &= ~(NO_CAPITALS * (TITLE <= tokens.shape[token] <= MIXED))
    return cues | ONE_WORD * (words == 1) | MANY_WORDS * (words > 2)
