"""Find English names and their types: a linear model over hashed features, scored only where a name could be."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.units import (
    ADDRESS,
    CAPITALS,
    CASUAL,
    CLUSTER,
    FAMILY,
    FORM,
    HANDLE,
    INITIAL,
    KNOWN,
    MARGIN,
    MOSTLY_CAPITAL,
    NEVER_CAPITAL,
    NOTHING,
    OPENER,
    PREFIX,
    ROLE,
    SEEN,
    SELDOM_CAPITAL,
    SETTING,
    STYLE,
    SUFFIX,
    WORD,
    Units,
    is_capitalised,
)
from hermes_nlp.text.words import DIGITS, LOWER, PUNCTUATION, TITLE, UNCASED

TYPES = 4
"""Person, organisation, place and other, in that order."""
# A label is ``position * TYPES + type``, or OUTSIDE, whose score is always zero.
ALONE, FIRST, INNER, LAST = range(4)
OUTSIDE = 4 * TYPES
ROWS = 1 << 17
ZERO = 128
"""A weight is stored as a byte, with this added."""

# Whose trait a feature reads. A run is a stretch of neighbouring units that may all be part of a name.
BEFORE_2, BEFORE, HERE, AFTER, AFTER_2, BEFORE_RUN, RUN_FIRST, RUN_LAST, AFTER_RUN = range(9)

_FEATURES = [
    [(HERE, WORD)],
    [(HERE, WORD), (HERE, FORM), (HERE, SETTING)],
    [(HERE, FORM), (HERE, SETTING), (HERE, CAPITALS)],
    [(HERE, SEEN), (HERE, SETTING), (HERE, CAPITALS)],
    [(HERE, PREFIX), (HERE, FORM)],
    [(HERE, SUFFIX), (HERE, FORM)],
    [(HERE, CLUSTER), (HERE, FORM)],
    [(HERE, FAMILY), (HERE, SETTING), (HERE, FORM)],
    [(HERE, ROLE), (HERE, CAPITALS)],
    [(HERE, KNOWN), (HERE, CAPITALS)],
    [(HERE, KNOWN), (HERE, FORM), (HERE, SETTING)],
    [(HERE, KNOWN), (BEFORE, FORM), (AFTER, FORM)],
    [(BEFORE, KNOWN), (HERE, KNOWN)],
    [(HERE, KNOWN), (AFTER, KNOWN)],
    [(BEFORE, FORM), (HERE, FORM), (AFTER, FORM)],
    [(BEFORE_2, FORM), (BEFORE, FORM), (HERE, FORM)],
    [(HERE, FORM), (AFTER, FORM), (AFTER_2, FORM)],
    [(BEFORE, CAPITALS), (HERE, CAPITALS), (HERE, SETTING)],
    [(HERE, CAPITALS), (AFTER, CAPITALS), (AFTER, SETTING)],
    [(BEFORE, WORD), (BEFORE, FORM)],
    [(AFTER, WORD), (AFTER, FORM)],
    [(BEFORE_2, WORD)],
    [(AFTER_2, WORD)],
    [(BEFORE, WORD), (HERE, WORD)],
    [(HERE, WORD), (AFTER, WORD)],
    [(BEFORE, CLUSTER), (BEFORE, FORM)],
    [(AFTER, CLUSTER), (AFTER, FORM)],
    [(BEFORE_2, CLUSTER)],
    [(AFTER_2, CLUSTER)],
    [(BEFORE, FAMILY), (HERE, FAMILY)],
    [(HERE, FAMILY), (AFTER, FAMILY)],
    [(BEFORE, ROLE), (BEFORE, FORM), (HERE, FORM)],
    [(AFTER, ROLE), (AFTER, FORM), (HERE, FORM)],
    [(HERE, WORD), (BEFORE, FORM), (AFTER, FORM)],
    [(BEFORE_RUN, WORD), (RUN_FIRST, FORM)],
    [(AFTER_RUN, WORD), (RUN_LAST, FORM)],
    [(RUN_LAST, WORD), (AFTER, FORM)],
    [(RUN_LAST, CLUSTER), (AFTER, FORM)],
    [(RUN_FIRST, CLUSTER), (BEFORE, FORM)],
]
FEATURES = np.array([[*parts, *[(HERE, NOTHING)] * (3 - len(parts))] for parts in _FEATURES], np.int32)

_MIX = np.uint64(0x9E3779B97F4A7C15)
_EVEN_BYTES = np.uint64(0x00FF00FF00FF00FF)
_NEVER = np.float32(-1e9)


class Candidates(NamedTuple):
    """The units that may be part of a name, and for each the rows of weights that its features select."""

    units: Ints
    rows: Ints


def find_candidates(units: Units) -> Candidates:
    size = len(units.first)
    chosen = np.empty(size, np.int32)
    chosen = chosen[: _choose(units.traits, np.zeros(size, np.uint8), chosen)]
    rows = np.empty((len(chosen), len(FEATURES)), np.int32)
    _hash_features(units.traits, chosen, FEATURES, np.empty(AFTER_RUN + 1, np.int32), rows)
    return Candidates(chosen, rows)


def find_names(units: Units, weights: Bytes) -> Ints:
    """Return a row for each name, in order: its first unit, its stop unit and its type."""
    chosen, rows = find_candidates(units)
    size = len(chosen)
    names, trail = np.empty((size, 3), np.int32), np.empty((size, TYPES + 1), np.uint8)
    scores = np.empty(OUTSIDE + TYPES, np.float32)
    return names[_decode(units.traits, chosen, rows, weights.view("<u8"), scores, trail, names) :]


@kernel
def _choose(traits: Codes, likely: Bytes, chosen: Ints) -> int:
    for unit in range(MARGIN, len(traits) - MARGIN):
        form, capitals = traits[unit, FORM], traits[unit, CAPITALS]
        if form == LOWER:
            is_casual = traits[unit, SETTING] & STYLE == CASUAL
            likely[unit] = capitals >= MOSTLY_CAPITAL or (is_casual and (capitals == 0 or capitals > SELDOM_CAPITAL))
        elif form == TITLE and capitals == NEVER_CAPITAL and traits[unit, SETTING] == OPENER:
            likely[unit] = traits[unit + 1, FORM] != LOWER  # "But" or "They", at the start of a sentence.
        else:
            likely[unit] = form < UNCASED or INITIAL <= form < ADDRESS
    count = 0
    for unit in range(MARGIN, len(traits) - MARGIN):
        form = traits[unit, FORM]
        # Small words such as "of the" may stand between two that are likely; a number may end a name.
        bridges = likely[unit - 1] and (
            likely[unit + 1] or form == DIGITS or (likely[unit + 2] and form != PUNCTUATION)
        )
        lands = likely[unit + 1] and count > 0 and chosen[count - 1] == unit - 1
        is_in_anchor = traits[unit, KNOWN] and (traits[unit, KNOWN] % 4 or traits[unit, CAPITALS] != NEVER_CAPITAL)
        if form < ADDRESS and (likely[unit] or bridges or lands or is_in_anchor):
            chosen[count] = unit
            count += 1
    return count


@kernel
def _hash_features(traits: Codes, chosen: Ints, features: Ints, places: Ints, rows: Ints) -> None:
    run_first, run_last = 0, 0
    for at in range(len(chosen)):
        unit = chosen[at] + 0
        if unit > run_last:
            run_first, run_last = unit, unit
            while is_capitalised(traits[run_last, FORM]) and is_capitalised(traits[run_last + 1, FORM]):
                run_last += 1
        for place in range(BEFORE_RUN):
            places[place] = unit + place - HERE
        places[BEFORE_RUN], places[RUN_FIRST] = run_first - 1, run_first
        places[RUN_LAST], places[AFTER_RUN] = run_last, run_last + 1
        for feature in range(len(features)):
            value = np.uint64(feature + 1) * _MIX
            for part in range(3):
                row = np.uint32(places[np.uint32(features[feature, part, 0])])
                value = (value + traits[row, np.uint32(features[feature, part, 1])]) * _MIX
            rows[at, feature] = (value >> np.uint64(40)) & np.uint64(ROWS - 1)


@kernel
def _decode(traits: Codes, chosen: Ints, rows: Ints, weights: Hashes, scores: Floats, trail: Bytes, names: Ints) -> int:
    """Viterbi. A state is inside a name of some type (``scores[OUTSIDE + type]``), or between names, at zero."""
    for at in range(len(chosen)):
        # Eight weights are read at once, and summed in 16-bit lanes: the even labels apart from the odd.
        for half in range(2):
            even, odd = np.uint64(0), np.uint64(0)
            for feature in range(rows.shape[1]):
                eight = weights[np.uint32(rows[at, feature]), half]
                even, odd = even + (eight & _EVEN_BYTES), odd + (eight >> np.uint64(8) & _EVEN_BYTES)
            for label in range(8):
                lane = (odd if label & 1 else even) >> np.uint64(label // 2 * 16) & np.uint64(0xFFFF)
                scores[8 * half + label] = np.int64(lane) - ZERO * rows.shape[1]
        unit = chosen[at]
        may_continue = at > 0 and chosen[at - 1] == unit - 1
        may_continue = may_continue and traits[unit, FORM] != HANDLE and traits[unit - 1, FORM] != HANDLE
        best, trail[at, TYPES] = np.float32(0), OUTSIDE
        for kind in range(TYPES):
            inside = scores[OUTSIDE + kind] if may_continue else _NEVER
            alone, first = scores[ALONE * TYPES + kind], scores[FIRST * TYPES + kind]
            inner, last = inside + scores[INNER * TYPES + kind], inside + scores[LAST * TYPES + kind]
            if max(alone, last) > best:
                best, trail[at, TYPES] = max(alone, last), (ALONE if alone >= last else LAST) * TYPES + kind
            scores[OUTSIDE + kind] = max(first, inner)
            trail[at, kind] = (FIRST if first >= inner else INNER) * TYPES + kind
        for kind in range(TYPES):
            scores[OUTSIDE + kind] -= best  # Scores stay small, and so exact, however long the text.

    count, state = len(chosen), TYPES
    for at in range(len(chosen) - 1, -1, -1):
        position, kind = trail[at, state] // TYPES, trail[at, state] % TYPES
        if position in (ALONE, LAST):
            count -= 1
            names[count, 1], names[count, 2] = chosen[at] + 1, kind
        if position in (ALONE, FIRST):
            names[count, 0] = chosen[at]
        state = kind if position in (INNER, LAST) else TYPES
    return count
