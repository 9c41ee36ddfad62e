"""The stretches of a text that may be linked: found names, anchors that the finder passed over, and those asked for."""

from collections.abc import Iterable

import numpy as np

from hermes.errors import BadItemError
from hermes_nlp.kernels import Codes, Hashes, Ints, step
from hermes_nlp.linking import english
from hermes_nlp.linking.anchors import is_firm
from hermes_nlp.linking.units import (
    CAPITALS,
    COMMON_GIVEN_NAMES,
    COMMON_SURNAMES,
    FORM,
    INITIAL,
    KNOWN,
    MARGIN,
    MOSTLY_CAPITAL,
    OPENER,
    ROLE,
    SEEN,
    SEEN_SMALL,
    SELDOM_CAPITAL,
    SETTING,
    STYLE,
    WORD,
    Units,
    is_capitalised,
)
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import LOWER, TITLE, TokenArrays, contains, word_set

PERSON, ORGANISATION, PLACE, OTHER, UNTYPED, UNREAD = range(6)
"""A spot's type. The name finder gives the first four; it saw no name if UNTYPED, and had no say if UNREAD."""
# The columns of an array of spots. START and END are offsets in ``Tokens.text``.
FIRST, STOP, START, END, TYPE, CUES, COLUMNS = range(7)
# The bits of CUES: the caller asked for the spot; any word would have a capital there; another capitalised word is next
# to it; it starts with a common given name, or ends with a common surname; and how its name is spelled.
WANTED, CAPITAL_ANYWAY, CROWDED, GIVEN_NAME, SURNAME = 1, 2, 4, 8, 16
ONE_WORD, MANY_WORDS, SHORT, NO_SMALLS, NO_CAPITALS, TAGGED = 32, 64, 128, 256, 512, 1024
CUE_BITS = 11
"""The ranker reads that many."""
# More bits: it follows "Mr", or "Ms" or "Mrs"; it is a given name in a greeting; it is a place after a word such as
# "in"; the user has fixed its meaning.
AFTER_MR, AFTER_MS, GREETED, AS_PLACE, BOUND = 2048, 4096, 8192, 16384, 32768

_NEARBY = 200  # Units.
_NOT_ALONE = word_set(f"{english.HONORIFICS} {english.CALENDAR} {english.OFFICE_WORDS}")
_BEFORE_PLACES = word_set(english.BEFORE_PLACES)
_MR, _MRS, _MS = (word_set(word)[0] for word in ("mr", "mrs", "ms"))


def target_spots(tokens: Tokens, targets: Iterable[tuple[int, int]]) -> Ints:
    rows = []
    for start, end in sorted({(start + tokens.body_offset, end + tokens.body_offset) for start, end in targets}):
        first, stop = tokens.arrays.end.searchsorted(start, "right"), tokens.arrays.start.searchsorted(end)
        if not tokens.body_offset <= start < end <= len(tokens.text) or first >= stop:
            place = f"from {start - tokens.body_offset} to {end - tokens.body_offset}"
            raise BadItemError(f"the target {place} is not a stretch of words in the text")
        rows.append((first, stop, start, end, UNREAD, WANTED))
    return np.array(rows, np.int32)


def impose(spots: Ints, wanted: Ints) -> Ints:
    """Add spots in place of those that they overlap. One that covers just the same tokens passes on its type."""
    covering = np.zeros(max(spots[:, STOP].max(initial=0), wanted[:, STOP].max(initial=0)) + 1, np.int32)
    for first, stop in wanted[:, :START].tolist():
        covering[first + 1 : stop + 1] = 1
    covered = covering.cumsum()
    is_overlapped = covered[spots[:, STOP]] > covered[spots[:, FIRST]]
    typed = {(spot[FIRST], spot[STOP]): spot for spot in spots[is_overlapped].tolist() if spot[TYPE] < UNTYPED}
    for spot in wanted:
        if same := typed.get((spot[FIRST], spot[STOP])):
            spot[TYPE], spot[CUES] = same[TYPE], spot[CUES] | (same[CUES] & AS_PLACE)
    both = np.concatenate([spots[~is_overlapped], wanted])
    return both[both[:, START].argsort(kind="stable")]


@step
def _is_small_nearby(traits: Codes, unit: int) -> bool:
    """Whether the document's own spelling shows an everyday word: "Apple pie is best if the apple is sharp"."""
    if traits[unit, SEEN] == SEEN_SMALL and traits[unit, FORM] == TITLE and 0 < traits[unit, CAPITALS] < MOSTLY_CAPITAL:
        for other in range(max(unit - _NEARBY, 0), min(unit + _NEARBY, len(traits))):  # SEEN is hashed, and may err.
            if traits[other, WORD] == traits[unit, WORD] and traits[other, FORM] == LOWER:
                return True
    return False


@step
def merge_spots(tokens: TokenArrays, units: Units, names: Ints, anchors: Ints, spots: Ints) -> int:
    """Keep the found names, and the anchors that lie between them. Return how many there are."""
    word, (first, traits) = tokens.word, units
    count, name, anchor, done = 0, 0, 0, 0
    while name < len(names) or anchor < len(anchors):
        if anchor == len(anchors) or (name < len(names) and names[name, 0] < anchors[anchor, 1]):
            unit, stop, kind = names[name, 0], names[name, 1], names[name, 2] + 0
            name += 1
            # A work or event that is not known is worth less than a known name inside it.
            is_inside = anchor < len(anchors) and unit <= anchors[anchor, 0] and anchors[anchor, 1] <= stop
            if kind == OTHER and is_inside and anchors[anchor, 1] - anchors[anchor, 0] < stop - unit:
                continue
        else:
            unit, stop, kind = anchors[anchor, 0], anchors[anchor, 1], UNTYPED
            anchor += 1
        setting = traits[unit, SETTING] & (OPENER | STYLE)
        # Firms take everyday words for names, so there the ranker decides.
        is_everyday = setting and 0 < traits[unit, CAPITALS] <= SELDOM_CAPITAL and not is_firm(traits[unit, KNOWN])
        is_slight = is_everyday or traits[unit, FORM] in (LOWER, INITIAL)
        is_no_name = (kind == UNTYPED and is_slight) or (kind >= OTHER and contains(_NOT_ALONE, word[first[unit]]))
        is_no_name = is_no_name or (setting == OPENER and _is_small_nearby(traits, unit))
        if unit < done or (is_no_name and stop - unit == 1):
            continue
        spots[count, FIRST], spots[count, STOP], spots[count, TYPE] = first[unit], first[stop], kind
        spots[count, START], spots[count, END] = tokens.start[first[unit]], tokens.end[first[stop] - 1]
        spots[count, CUES] = _cues(word, units, unit, stop, kind)
        count, done = count + 1, stop
    return count


@step
def _cues(word: Hashes, units: Units, unit: int, stop: int, kind: int) -> int:
    first, traits = units
    setting = traits[unit, SETTING] & (OPENER | STYLE)
    before = is_capitalised(traits[unit - 1, FORM]) and not traits[unit - 1, SETTING] & OPENER
    crowded = before or is_capitalised(traits[stop, FORM])
    cues = CAPITAL_ANYWAY * (setting > 0) + CROWDED * (crowded and not setting & STYLE)
    cues += GIVEN_NAME * (traits[unit, ROLE] in COMMON_GIVEN_NAMES)
    cues += SURNAME * (traits[stop - 1, ROLE] in COMMON_SURNAMES)
    if stop - unit == 1 and unit > MARGIN:
        title = word[first[unit - 1]]
        cues += AFTER_MR * (title == _MR) + AFTER_MS * (title in (_MRS, _MS))
    if kind == PLACE and unit > MARGIN:
        cues += AS_PLACE * contains(_BEFORE_PLACES, word[first[unit] - 1])
    return int(cues)
