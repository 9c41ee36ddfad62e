"""The ways in which a document's full names could be shortened. Of two names with the same, the first has it."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kb.search import chain, slot
from hermes_nlp.kernels import Codes, Hashes, Ints, allocating_step, step
from hermes_nlp.linking import english
from hermes_nlp.linking.names import NOBODY, NameTable
from hermes_nlp.linking.spellings import (
    BLANK,
    DOT,
    Spellings,
    before_comma,
    continue_hash,
    hash_of,
    word_end,
    word_start,
)
from hermes_nlp.linking.spots import ONE_WORD, ORGANISATION, OTHER, PERSON
from hermes_nlp.text.words import EMPTY_HASH, contains, extend_hash, word_set

# What a shortening is to its full name. A man's and another's surname are each a person's shortening too.
OF_PERSON, GIVEN, OF_MAN, OF_NO_MAN, OF_BODY, INITIALS = range(6)
LONGEST = 12
"""Words in a name that has short forms."""
SMALL_WORDS = word_set(english.SMALL_WORDS)

_ROOM = 2 * (LONGEST + 3)  # Twice the most that one name has.
_GENERATIONS, _MENS_NAMES = word_set(english.GENERATIONS), word_set(english.MENS_NAMES)
_PARTS, _ATTRIBUTES = word_set(english.PARTS), word_set(english.ATTRIBUTES)
_THE, _OF = (word_set(word)[0] for word in ("the", "of"))
_A_PERSON, _AN_ORGANISATION = int(Kind.PERSON), int(Kind.ORGANISATION)
_S, _X = b"sx"


class Shortenings(NamedTuple):
    """A hash table."""

    keys: Hashes
    names: Ints
    """The place of the full name, counted from 1."""


@allocating_step
def list_shortenings(names: NameTable, spellings: Spellings) -> Shortenings:
    size = _ROOM * len(names) + 1
    table, text = Shortenings(np.empty(size, np.uint64), np.zeros(size, np.int32)), spellings.text
    for place in range(len(names) - 1, -1, -1):
        name, start, end = names[place], spellings.starts[place], spellings.starts[place + 1]
        if name.cues & ONE_WORD or _count_words(text, start, end) > LONGEST:
            continue
        if name.type == PERSON or (name.type >= OTHER and name.usual_kind == _A_PERSON):
            _add_person(table, place, text, start, end)
            continue
        first_end = word_end(text, start, end)
        start = first_end + 1 if hash_of(text, start, first_end) == _THE else start
        _add_acronyms(table, place, text, start, end)
        if name.type == ORGANISATION:
            _add_body(table, place, text, start, end, name.usual_kind == _AN_ORGANISATION)
    return table


@step
def full_name(table: Shortenings, role: int, form: np.uint64) -> int:
    """The place of the name that has this shortening, or ``NOBODY``."""
    return int(table.names[_find(table, chain(form, role))] + NOBODY)


@step
def _add(table: Shortenings, role: int, form: np.uint64, place: int) -> None:
    at = _find(table, chain(form, role))
    table.keys[at], table.names[at] = chain(form, role), place + 1


@step
def _find(table: Shortenings, key: np.uint64) -> int:
    at = slot(key, len(table.keys))
    while table.names[at] and table.keys[at] != key:
        at = at + 1 if at + 1 < len(table.keys) else 0
    return at


@step
def _count_words(text: Codes, start: int, end: int) -> int:
    count = 1
    for at in range(start, end):
        count += text[at] == BLANK
    return count


@step
def _add_person(table: Shortenings, place: int, text: Codes, start: int, end: int) -> None:
    given_end, last = word_end(text, start, end), word_start(text, start, end)
    given, surname = hash_of(text, start, given_end), hash_of(text, last, end)
    last_but_one = word_start(text, start, last - 1)
    if contains(_GENERATIONS, surname):  # The son does not take the surname from a father who is named too.
        _add(table, GIVEN, hash_of(text, last_but_one, before_comma(text, start, last - 1)), place)
        return
    if given == surname:  # Two mentions that a web page ran together.
        return
    _add(table, GIVEN, given, place)
    _add(table, OF_PERSON, surname, place)
    _add(table, OF_MAN if contains(_MENS_NAMES, given) else OF_NO_MAN, surname, place)
    if given_end - start > 2:
        initial = extend_hash(extend_hash(EMPTY_HASH, text[start]), DOT)
        _add(table, OF_PERSON, continue_hash(initial, text, last - 1, end), place)
    if last_but_one > start:
        _add(table, OF_PERSON, continue_hash(given, text, last - 1, end), place)
        _add(table, OF_PERSON, hash_of(text, last_but_one, end), place)
        _add(table, OF_PERSON, hash_of(text, given_end + 1, end), place)


@step
def _add_acronyms(table: Shortenings, place: int, text: Codes, at: int, end: int) -> None:
    of_all = of_main_words = EMPTY_HASH
    while at < end:
        stop = word_end(text, at, end)
        of_all = extend_hash(of_all, text[at])
        if not contains(SMALL_WORDS, hash_of(text, at, stop)):
            of_main_words = extend_hash(of_main_words, text[at])
        at = stop + 1
    _add(table, INITIALS, of_all, place)
    _add(table, INITIALS, of_main_words, place)


@step
def _add_body(table: Shortenings, place: int, text: Codes, start: int, end: int, is_known: bool) -> None:
    last = word_start(text, start, end)
    if last == start or contains(_PARTS, hash_of(text, last, end)):
        return
    at, may_be_team = start, is_known and text[end - 1] in (_S, _X)
    while at < last:
        stop = word_end(text, at, end)
        word = hash_of(text, at, stop)
        if at > start or not contains(_ATTRIBUTES, word):
            _add(table, OF_BODY, hash_of(text, start, before_comma(text, start, stop)), place)
        at, may_be_team = stop + 1, may_be_team and word != _OF
    if may_be_team:
        _add(table, OF_BODY, hash_of(text, last, end), place)
        _add(table, OF_BODY, hash_of(text, word_end(text, start, end) + 1, end), place)
