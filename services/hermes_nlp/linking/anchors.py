"""Step 2: find the anchors, which are the runs of units that the knowledge base has as names. The longest wins.

All runs of one length are looked up together, so that the waits for the knowledge base's memory overlap.
"""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind, Source
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import WHOLE, Names, NameTables
from hermes_nlp.kb.search import UNKNOWN, extend_key, find_name, is_marked, slot
from hermes_nlp.kernels import Codes, Hashes, Ints, allocating_step, step
from hermes_nlp.linking.languages.word_lists import PERSON_NOUN
from hermes_nlp.linking.units import (
    ADDRESS,
    CAPITALS,
    CLASS,
    COMMON_GIVEN_NAMES,
    FORM,
    HANDLE,
    KNOWN,
    MARGIN,
    MOSTLY_CAPITAL,
    ROLE,
    Units,
    is_capitalised,
    is_written_alone_nearby,
)
from hermes_nlp.simd import prefetch
from hermes_nlp.text.words import DIGITS, LOWER, OTHER, PUNCTUATION, TokenArrays, word_set

UNIT, STOP_UNIT, LABEL, FIELDS = range(4)
"""The columns of an array of anchors or of found names. LABEL is an anchor's name number, or a found name's type."""

_LONGEST = 12  # Units. It bounds the rounds of look-ups.
_SHORTEST_LAST_WORD = 4  # Letters, if it has no capital. Keys ignore spaces, so "Rom e" would spell "Rome".
_HYPHEN = ord("-")
_ORGANISATION, _PLACE = int(Kind.ORGANISATION), int(Kind.PLACE)
POSSESSIVE = word_set("'s")[0]
_OWN_NAME = int(Source.TITLE | Source.SHORTENED | Source.CURATED)  # Editors also link "Apple's", which is not its name.
# A unit's KNOWN trait is 0 outside an anchor. Inside, it is 1 + position + _POSITIONS * (trust + _TRUSTS * kind), where
# kind is that of the anchor's commonest sense. The name finder was trained on these values.
_BEGINS, _ENDS, _POSITIONS = 1, 2, 4
_MOSTLY_LOWER_CASE, _SELDOM_LINKED, _TRUSTED, _TRUSTS = range(4)
_TRUSTED_LINKS = 3  # A name with fewer links than this is seldom linked.


class _Prefixes(NamedTuple):
    """The runs of units that may yet grow into a name."""

    anchor: Ints
    """The row of ``anchors`` that has its first unit, and the longest name found from there."""
    key: Hashes


@allocating_step
def find_anchors(tokens: TokenArrays, units: Units, known: NameTables, may_end_lower: bool) -> Ints:
    """Return a row for each anchor, and set the ``KNOWN`` trait of its units.

    ``may_end_lower`` lets a name that begins with a capital end in a word with none.
    """
    size = len(units.first)
    anchors = np.empty((size, FIELDS), np.int32)
    prefixes = _Prefixes(np.empty(size, np.int32), np.empty(size, np.uint64))
    count = begun = _begin(units.traits, anchors, prefixes)
    for length in range(1, _LONGEST + 1):
        count = _lengthen(tokens, units, known.names, anchors, prefixes, count, length)
        count = _look_up(tokens, units, known, anchors, prefixes, count, length, may_end_lower)
    return anchors[: _keep_longest(units.traits, known, anchors, begun)]


@step
def begins_anchor(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is the first of an anchor that has more."""
    return known % _POSITIONS == 1 + _BEGINS


@step
def is_in_longer_anchor(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is in an anchor of several units."""
    return known % _POSITIONS > 0


@step
def is_firm(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is in an anchor that mostly means an organisation."""
    return (known - 1) // (_POSITIONS * _TRUSTS) == _ORGANISATION


@step
def is_place(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is in an anchor that mostly means a place."""
    return (known - 1) // (_POSITIONS * _TRUSTS) == _PLACE


@step
def _begin(traits: Codes, anchors: Ints, prefixes: _Prefixes) -> int:
    """Start an empty prefix at each unit that could begin a name, and return how many there are."""
    count = 0
    for unit in range(MARGIN, len(traits) - MARGIN):
        form = traits[unit, FORM]
        is_lower = (form == LOWER) & (traits[unit, CAPITALS] < MOSTLY_CAPITAL)
        anchors[count, UNIT] = unit
        count += not (is_lower | ((form >= DIGITS) & (form <= OTHER)) | (form >= ADDRESS))
    for anchor in range(count):
        anchors[anchor, LABEL], prefixes.anchor[anchor], prefixes.key[anchor] = UNKNOWN, anchor, EMPTY_KEY
    return count


@step
def _lengthen(
    tokens: TokenArrays, units: Units, names: Names, anchors: Ints, prefixes: _Prefixes, count: int, length: int
) -> int:
    """Add a unit to each prefix, and drop those that cannot take it."""
    kept = 0
    for at in range(count):
        anchor, before = prefixes.anchor[at], prefixes.key[at]
        last = anchors[anchor, UNIT] + length - 1
        form = units.traits[last, FORM]
        if form >= ADDRESS or (form >= HANDLE and length > 1):
            continue
        head = tokens.start[units.first[last]] + (form >= HANDLE)
        key = extend_key(before, tokens.codes, head, tokens.end[units.first[last + 1] - 1], names.letters)
        if key != before or tokens.codes[head] == _HYPHEN:
            prefetch(names.starts, slot(key, len(names.starts) - 1))
            prefetch(names.prefixes, slot(key, len(names.prefixes)))
            prefixes.anchor[kept], prefixes.key[kept] = anchor, key
            kept += 1
    for at in range(kept):
        prefetch(names.keys, names.starts[slot(prefixes.key[at], len(names.starts) - 1)])
    return kept


@step
def _look_up(
    tokens: TokenArrays,
    units: Units,
    known: NameTables,
    anchors: Ints,
    prefixes: _Prefixes,
    count: int,
    length: int,
    may_end_lower: bool,
) -> int:
    """Note each prefix that is a name, and drop those that no longer name begins with."""
    kept = 0
    for at in range(count):
        anchor, key = prefixes.anchor[at], prefixes.key[at]
        unit = anchors[anchor, UNIT]
        form, head = units.traits[unit + length - 1, FORM], tokens.start[units.first[unit + length - 1]]
        follows_hyphen = tokens.codes[head - 1] == _HYPHEN  # As in "Ban Ki-moon".
        is_long = tokens.end[units.first[unit + length] - 1] - head >= _SHORTEST_LAST_WORD
        may_be_lower = (may_end_lower and is_long) or follows_hyphen or units.traits[unit, FORM] == LOWER
        name = UNKNOWN
        if form == LOWER and tokens.word[units.first[unit + length - 1]] == POSSESSIVE:
            name = _possessive_name(units.traits, known, key, unit, length)
        elif form != PUNCTUATION and (form != LOWER or may_be_lower):
            name = find_name(known, key)
        if name != UNKNOWN:
            anchors[anchor, STOP_UNIT], anchors[anchor, LABEL] = unit + length, name
            prefetch(known.candidates.entity, known.candidates.starts[name])
            prefetch(known.names.links, name)
            prefetch(known.names.lower_case, name)
        prefixes.anchor[kept], prefixes.key[kept] = anchor, key
        kept += is_marked(known.names.prefixes, key)
    return kept


@step
def _possessive_name(traits: Codes, known: NameTables, key: np.uint64, unit: int, length: int) -> int:
    """The number of a firm's name that ends in 's, as "Moody's" does; or ``UNKNOWN``, as for "Ashley Moody's"."""
    name = find_name(known, key)
    if name == UNKNOWN:
        return UNKNOWN
    sense = known.candidates.starts[name]
    if known.kinds[known.candidates.entity[sense]] != _ORGANISATION or not known.candidates.sources[sense] & _OWN_NAME:
        return UNKNOWN
    follows_person = traits[unit - 1, ROLE] in COMMON_GIVEN_NAMES or traits[unit - 1, CLASS] & PERSON_NOUN > 0
    follows_person = follows_person and is_capitalised(traits[unit - 1, FORM])
    return UNKNOWN if length == 2 and (follows_person or is_written_alone_nearby(traits, unit)) else name


@step
def _keep_longest(traits: Codes, known: NameTables, anchors: Ints, begun: int) -> int:
    """Keep the anchors that begin after the last one kept, mark their units, and return how many there are."""
    count, done = 0, 0
    for anchor in range(begun):
        unit, stop, name = anchors[anchor, UNIT], anchors[anchor, STOP_UNIT], anchors[anchor, LABEL]
        if name == UNKNOWN or unit < done:
            continue
        anchors[count, UNIT], anchors[count, STOP_UNIT], anchors[count, LABEL] = unit, stop, name
        count, done = count + 1, stop
        kind = known.kinds[known.candidates.entity[known.candidates.starts[name]]]
        trust = _SELDOM_LINKED if known.names.links[name] < _TRUSTED_LINKS else _TRUSTED
        trust = _MOSTLY_LOWER_CASE if known.names.lower_case[name] > WHOLE // 2 else trust
        for inside in range(unit, stop):
            position = _BEGINS * (inside == unit) + _ENDS * (inside == stop - 1)
            traits[inside, KNOWN] = 1 + position + _POSITIONS * (trust + _TRUSTS * kind)
    return count
