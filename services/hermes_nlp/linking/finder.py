"""Step 3: find names and their types with a linear-chain conditional random field, and correct them by rule.

Each unit gets a label: outside any name, or a position in a name and the name's type (the BIOES scheme). A feature is
up to three traits of the unit or its neighbours, hashed together to a row of the weights. A row has a weight for each
label, and a label's score is the sum over the unit's features. There are no weights for transitions: Viterbi's
algorithm finds the best sequence in which every name is whole and of one type. Most units cannot be part of a name,
and are never scored. A rule that is sure of a unit's label imposes it, and the model labels the rest to fit.

To add a feature, add a line to ``_FEATURES``; a new trait is a column in ``units``. Training calls this same code, so
nothing else changes. Then retrain this model and the ranker, as docs/linking.md says.
"""

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, allocating_step, step
from hermes_nlp.linking.anchors import FIELDS, LABEL, STOP_UNIT, UNIT, begins_anchor, is_in_longer_anchor
from hermes_nlp.linking.languages.word_lists import FIRM_ENDING, NAME_OPENER, WordLists, is_listed, list_keys
from hermes_nlp.linking.units import (
    ADDRESS,
    CAPITALS,
    CASUAL,
    CLASS,
    CLUSTER,
    COMMON_GIVEN_NAMES,
    EMPTY,
    FAMILY,
    FORM,
    HANDLE,
    INITIAL,
    KNOWN,
    MARGIN,
    MIX,
    MOSTLY_CAPITAL,
    NEVER_CAPITAL,
    NOTHING,
    OPENER,
    PREFIX,
    ROLE,
    RULED,
    SEEN,
    SELDOM_CAPITAL,
    SETTING,
    STYLE,
    SUFFIX,
    TOUCHING,
    WORD,
    Units,
    is_capitalised,
)
from hermes_nlp.simd import broadcast, load, store
from hermes_nlp.text.words import DIGITS, LOWER, PUNCTUATION, TITLE, UNCASED, UPPER, word_set

PERSON, ORGANISATION, PLACE, OTHER, TYPES = range(5)
FIRST_KIND = int(Kind.PERSON)  # Added to a type, it gives the knowledge base's ``Kind`` for the same.
# A unit's position in a name. Its label is ``position * TYPES + type``, or OUTSIDE, whose score is always zero.
ALONE, FIRST, INNER, LAST = range(4)
OUTSIDE = 4 * TYPES  # Also the number of other labels. It equals ``simd.WIDTH``, so a row of weights is one vector.
ZERO = 128  # A weight is stored as a byte, with this added.
# A unit's RULED trait has 1 + the label that a rule imposed, if any, and this bit if it is in a mail's header.
IN_HEADER = 32

# Whose trait a feature reads. A run is the capitalised units that stand together with this one.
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
    [(HERE, CLASS), (HERE, FORM), (AFTER, FORM)],
    [(BEFORE_RUN, CLASS), (BEFORE_RUN, FORM), (BEFORE, FORM)],
    [(AFTER_RUN, CLASS), (AFTER_RUN, FORM), (AFTER, FORM)],
    [(RUN_LAST, CLASS), (AFTER, FORM)],
    [(HERE, KNOWN), (AFTER, CLASS), (HERE, SETTING)],
    [(RUN_FIRST, ROLE), (BEFORE, FORM), (AFTER, FORM)],
]
_PARTS = 3  # The most that a feature has. Shorter ones are padded.
_WHOSE, _TRAIT = range(2)
FEATURES = np.array([[*parts, *[(HERE, NOTHING)] * (_PARTS - len(parts))] for parts in _FEATURES], np.int32)

_ROW_SHIFT = np.uint64(40)  # A row is taken from the high bits of a feature's hash, which are the best mixed.
_NEVER = np.float32(-1e9)  # The score of a label that is not allowed.
_IMPOSED = np.float32(1e5)  # Added to a label that a rule imposed. It is more than all the weights can give.
_BETWEEN = TYPES  # The decoder's state between names. Its other states are inside a name of each type.

_LOWER_CASE_TAIL = 3  # Where names may end in small words, so many after a capital are scored.
_LONGEST = 20  # Units. Anything longer is a list or a heading.
_HYPHEN = word_set("-")[0]
_ARTICLES, _HONORIFICS, _PARTICLES, _ORGANISATION_HEADS = list_keys("articles honorifics particles organisation_heads")
_OFFICE_WORDS, _ONE_LETTER_NAMES, _DEALINGS = list_keys("office_words one_letter_names dealings")
_LEADING_ARTICLES, _OF, _GREETINGS, _MR, _MS = list_keys("leading_articles of greetings mr ms")


@allocating_step
def extract_features(traits: Codes, size: int, may_end_lower: bool) -> tuple[Ints, Ints]:
    """Return the units that may be part of a name, and for each the rows of weights that its features select.

    ``size`` is the number of rows that the weights have, which is a power of two.
    """
    chosen = np.empty(len(traits), np.int32)
    chosen = chosen[: _choose_units(traits, may_end_lower, np.zeros(len(traits), np.uint8), chosen)]
    rows = np.empty((len(chosen), len(FEATURES)), np.int32)
    _hash_features(traits, chosen, size, np.empty(AFTER_RUN + 1, np.int32), rows)
    return chosen, rows


@allocating_step
def find_names(traits: Codes, weights: Bytes, may_end_lower: bool) -> Ints:
    """Return a row for each name, in order, with the columns ``UNIT``, ``STOP_UNIT`` and ``LABEL``."""
    chosen, rows = extract_features(traits, len(weights), may_end_lower)
    size = len(chosen)
    scores, best_labels = np.empty((size, OUTSIDE), np.float32), np.empty((size, TYPES + 1), np.int32)
    _score_labels(rows, weights, scores)
    _score_imposed(traits, chosen, scores)
    _viterbi(traits, chosen, scores, np.empty(TYPES, np.float32), best_labels)
    names = np.empty((size, FIELDS), np.int32)
    return names[_trace_back(chosen, best_labels, names) :]


@step
def impose(traits: Codes, unit: int, position: int, kind: int) -> None:
    """Make a unit take this position in a name of this type."""
    traits[unit, RULED] = (traits[unit, RULED] & IN_HEADER) + 1 + position * TYPES + kind


@step
def impose_name(traits: Codes, unit: int, stop: int, kind: int) -> None:
    """Make these units one name of this type."""
    for inside in range(unit, stop):
        impose(traits, inside, INNER, kind)
    impose(traits, stop - 1, LAST, kind)
    impose(traits, unit, FIRST if stop - unit > 1 else ALONE, kind)


@step
def is_imposed(traits: Codes, unit: int, kind: int) -> bool:
    """Whether a rule put this unit in a name of this type."""
    label = traits[unit, RULED] % IN_HEADER
    return bool(label > 0 and (label - 1) % TYPES == kind)


@step
def _choose_units(traits: Codes, may_end_lower: bool, likely: Bytes, chosen: Ints) -> int:
    """List the units that may be part of a name, and return how many there are. All others are ``OUTSIDE``.

    The tests use ``&`` and ``|``, since a processor cannot guess how ``and`` and ``or`` would branch here.
    """
    for unit in range(MARGIN, len(traits) - MARGIN):
        form, capitals, setting = traits[unit, FORM], traits[unit, CAPITALS], traits[unit, SETTING]
        may_lack_capital = (setting & STYLE == CASUAL) & ((capitals == 0) | (capitals > SELDOM_CAPITAL))
        is_lower_name = (form == LOWER) & ((capitals >= MOSTLY_CAPITAL) | may_lack_capital)
        has_capital = ((form > LOWER) & (form < UNCASED)) | ((form >= INITIAL) & (form < ADDRESS))
        # "But" or "They", at the start of a sentence.
        only_opens = (form == TITLE) & (capitals == NEVER_CAPITAL) & (setting == OPENER)
        only_opens &= traits[unit + 1, FORM] == LOWER
        likely[unit] = is_lower_name | (has_capital & (not only_opens)) | (traits[unit, RULED] % IN_HEADER > 0)
    if may_end_lower:
        _add_small_words(traits, likely)
    count, follows = 0, False
    for unit in range(MARGIN, len(traits) - MARGIN):
        form, known = traits[unit, FORM], traits[unit, KNOWN]
        # Small words such as "of the" may stand between two that are likely; a number may end a name.
        bridges = likely[unit - 1] & (likely[unit + 1] | (form == DIGITS) | (likely[unit + 2] & (form != PUNCTUATION)))
        is_in_anchor = is_in_longer_anchor(known) | ((known > 0) & (traits[unit, CAPITALS] != NEVER_CAPITAL))
        follows = (form < ADDRESS) & (likely[unit] | bridges | (likely[unit + 1] & follows) | is_in_anchor > 0)
        chosen[count] = unit
        count += follows
    return count


@step
def _add_small_words(traits: Codes, likely: Bytes) -> None:
    """Mark as likely the small words that may begin or end a name: "ministère de l'Intérieur", "Union européenne"."""
    left = 0
    for unit in range(MARGIN, len(traits) - MARGIN):
        is_small = traits[unit, FORM] == LOWER
        begins = likely[unit] | (is_small & (traits[unit, CLASS] & NAME_OPENER > 0))
        left = _LOWER_CASE_TAIL + 1 if begins else (left - 1) * ((left > 0) & is_small)
        likely[unit] = left > 0


@step
def _hash_features(traits: Codes, chosen: Ints, size: int, sources: Ints, rows: Ints) -> None:
    """Fill in ``rows``. ``sources`` is room for the unit that each of ``BEFORE_2`` to ``AFTER_RUN`` stands for."""
    run_first, run_last = 0, 0
    for at in range(len(chosen)):
        unit = chosen[at] + 0
        if unit > run_last:
            run_first, run_last = unit, unit
            while is_capitalised(traits[run_last, FORM]) and is_capitalised(traits[run_last + 1, FORM]):
                run_last += 1
        for whose in range(BEFORE_RUN):
            sources[whose] = unit + whose - HERE
        sources[BEFORE_RUN], sources[RUN_FIRST] = run_first - 1, run_first
        sources[RUN_LAST], sources[AFTER_RUN] = run_last, run_last + 1
        for feature in range(len(FEATURES)):
            value = np.uint64(feature + 1) * MIX
            for part in range(_PARTS):
                row = np.uint32(sources[np.uint32(FEATURES[feature, part, _WHOSE])])
                value = (value + traits[row, np.uint32(FEATURES[feature, part, _TRAIT])]) * MIX
            rows[at, feature] = (value >> _ROW_SHIFT) & np.uint64(size - 1)


@step
def _score_labels(rows: Ints, weights: Bytes, scores: Floats) -> None:
    """Sum the rows of weights of each unit's features, which gives a score for each label."""
    for at in range(len(rows)):
        total = broadcast(-ZERO * len(FEATURES))
        for feature in range(len(FEATURES)):
            total += load(weights, (rows[at, feature], 0))
        store(scores, (at, 0), total)


@step
def _score_imposed(traits: Codes, chosen: Ints, scores: Floats) -> None:
    for at in range(len(chosen)):
        label = traits[chosen[at], RULED] % IN_HEADER
        if label:
            scores[at, label - 1] += _IMPOSED


@step
def _viterbi(traits: Codes, chosen: Ints, scores: Floats, so_far: Floats, best_labels: Ints) -> None:
    """Note the best label by which each unit reaches each state.

    ``so_far[type]`` is the best score inside a name of that type, less the best score between names.
    """
    for at in range(len(chosen)):
        unit = chosen[at]
        may_continue = at > 0 and chosen[at - 1] == unit - 1
        may_continue = may_continue and traits[unit, FORM] != HANDLE and traits[unit - 1, FORM] != HANDLE
        best, best_labels[at, _BETWEEN] = np.float32(0), OUTSIDE
        for kind in range(TYPES):
            inside = so_far[kind] if may_continue else _NEVER
            alone, first = scores[at, ALONE * TYPES + kind], scores[at, FIRST * TYPES + kind]
            inner, last = inside + scores[at, INNER * TYPES + kind], inside + scores[at, LAST * TYPES + kind]
            if max(alone, last) > best:
                best, best_labels[at, _BETWEEN] = max(alone, last), (ALONE if alone >= last else LAST) * TYPES + kind
            so_far[kind] = max(first, inner)
            best_labels[at, kind] = (FIRST if first >= inner else INNER) * TYPES + kind
        for kind in range(TYPES):
            so_far[kind] -= best  # Scores stay small, and so exact, however long the text.


@step
def _trace_back(chosen: Ints, best_labels: Ints, names: Ints) -> int:
    """Fill in the names from the last row back, and return the row of the first."""
    count, state = len(chosen), _BETWEEN
    for at in range(len(chosen) - 1, -1, -1):
        position, kind = best_labels[at, state] // TYPES, best_labels[at, state] % TYPES
        if position in (ALONE, LAST):
            count -= 1
            names[count, STOP_UNIT], names[count, LABEL] = chosen[at] + 1, kind
        if position in (ALONE, FIRST):
            names[count, UNIT] = chosen[at]
        state = kind if position in (INNER, LAST) else _BETWEEN
    return count


@step
def correct_names(lists: WordLists, names: Ints, word: Hashes, units: Units) -> int:
    """Correct the model's edges and types by rule, and drop what is no name. Return how many names are left."""
    first, traits = units
    count, done = 0, 0
    for name in range(len(names)):
        unit, stop, kind = names[name, UNIT] + 0, names[name, STOP_UNIT], names[name, LABEL] + 0
        if not is_imposed(traits, unit, kind):
            unit, kind = _trim_start(lists, word, units, unit, stop, kind)
        if _is_no_name(lists, word, units, unit, stop, kind):
            continue
        if stop - unit == 1 and _is_mr_or_ms(lists, word, units, unit - 1):
            kind = PERSON
        if stop - unit > 1 and is_listed(lists, _ORGANISATION_HEADS, word[first[stop - 1]]):
            kind = ORGANISATION
        while kind == PERSON:  # Take in the particles before a surname: "von der Leyen", "al-Assad".
            before = unit - 1 - (word[first[unit - 1]] == _HYPHEN and traits[unit, SETTING] & TOUCHING > 0)
            if before < done or traits[before, FORM] != LOWER or not _is_particle(lists, word[first[before]]):
                break
            unit = before
        names[count, UNIT], names[count, STOP_UNIT], names[count, LABEL] = unit, stop, kind
        count, done = count + 1, stop
    return count


@step
def _is_mr_or_ms(lists: WordLists, word: Hashes, units: Units, unit: int) -> bool:
    """True of the "Frau" in "Frau Bosch", and not of the "MS" in "MS Teams", nor of the "m" of metres or millions."""
    first, traits = units
    if traits[unit, FORM] not in (LOWER, TITLE) or traits[unit - 1, FORM] == DIGITS:
        return False
    return is_listed(lists, _MR, word[first[unit]]) or is_listed(lists, _MS, word[first[unit]])


@step
def _is_particle(lists: WordLists, word: np.uint64) -> bool:
    """Whether a word can only be part of the surname that follows it, unlike the "de" in "la visite de Macron"."""
    return (
        is_listed(lists, _PARTICLES, word) and not is_listed(lists, _OF, word) and not is_listed(lists, _ARTICLES, word)
    )


@step
def _trim_start(lists: WordLists, word: Hashes, units: Units, unit: int, stop: int, kind: int) -> tuple[int, int]:
    """A name's first unit and type, once its greeting, article and honorifics are left off."""
    first, traits = units
    if kind == PERSON and stop - unit > 1 and traits[unit, SETTING] & OPENER and not begins_anchor(traits[unit, KNOWN]):
        unit += is_listed(lists, _GREETINGS, word[first[unit]]) and traits[unit, ROLE] not in COMMON_GIVEN_NAMES
    if stop - unit > 1 and is_listed(lists, _ARTICLES, word[first[unit]]) and not begins_anchor(traits[unit, KNOWN]):
        unit += traits[unit, FORM] == LOWER or not is_listed(lists, _LEADING_ARTICLES, word[first[unit]])
    while unit < stop and is_listed(lists, _HONORIFICS, word[first[unit]]):
        if kind != PERSON and stop - unit > 1 + (not begins_anchor(traits[unit, KNOWN])):
            break  # As in "Dr Pepper".
        unit, kind = unit + 1, PERSON
    return unit, kind


@step
def _is_no_name(lists: WordLists, word: Hashes, units: Units, unit: int, stop: int, kind: int) -> bool:
    """Whether it is empty, too long, an initial, a lone "FYI" or "Inc.", or two people joined by a hyphen."""
    first, traits = units
    if unit == stop or stop - unit > _LONGEST:
        return True
    head = word[first[unit]]
    if stop - unit == 1 and traits[unit, FORM] == INITIAL and not is_listed(lists, _ONE_LETTER_NAMES, head):
        return True
    if first[stop] - first[unit] == 1 and is_listed(lists, _OFFICE_WORDS, head):
        return True
    if stop - unit == 1 and traits[unit, CLASS] & FIRM_ENDING and traits[unit, FORM] != UPPER:
        return True
    is_hyphenated = stop - unit == 3 and word[first[unit + 1]] == _HYPHEN and traits[stop, FORM] != EMPTY
    return bool(kind == PERSON and is_hyphenated and is_listed(lists, _DEALINGS, word[first[stop]]))
