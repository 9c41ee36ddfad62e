"""Mend the edges and types of found names, where English leaves no doubt."""

from hermes_nlp.kernels import Hashes, Ints, step
from hermes_nlp.linking import english
from hermes_nlp.linking.anchors import begins_anchor
from hermes_nlp.linking.spots import ORGANISATION, PERSON
from hermes_nlp.linking.units import EMPTY, FORM, INITIAL, KNOWN, SETTING, TOUCHING, Units
from hermes_nlp.text.words import LOWER, contains, word_set

_LONGEST = 20  # Units. Anything longer is a list or a heading.
_HONORIFICS, _PARTICLES = word_set(english.HONORIFICS), word_set(english.PARTICLES)
_HEADS, _OFFICE_WORDS = word_set(english.HEADS_OF_ORGANISATIONS), word_set(english.OFFICE_WORDS)
_DEALINGS = word_set(english.DEALINGS)
_THE, _HYPHEN, _X = (word_set(word)[0] for word in ("the", "-", "x"))


@step
def mend_edges(names: Ints, word: Hashes, units: Units) -> int:
    """Change the names in place, and return how many are left. Anchors inside the others may still be linked."""
    first, traits = units
    count, done = 0, 0
    for name in range(len(names)):
        unit, stop, kind = names[name, 0] + 0, names[name, 1], names[name, 2] + 0
        if stop - unit > 1 and word[first[unit]] == _THE and not begins_anchor(traits[unit, KNOWN]):
            unit += 1
        while unit < stop and contains(_HONORIFICS, word[first[unit]]):
            if kind != PERSON and stop - unit > 1 + (not begins_anchor(traits[unit, KNOWN])):
                break  # As in "Dr Pepper".
            unit, kind = unit + 1, PERSON
        if unit == stop or (stop - unit == 1 and traits[unit, FORM] == INITIAL and word[first[unit]] != _X):
            continue
        if stop - unit > _LONGEST or (first[stop] - first[unit] == 1 and contains(_OFFICE_WORDS, word[first[unit]])):
            continue
        is_hyphenated = stop - unit == 3 and word[first[unit + 1]] == _HYPHEN and traits[stop, FORM] != EMPTY
        if kind == PERSON and is_hyphenated and contains(_DEALINGS, word[first[stop]]):
            continue
        if stop - unit > 1 and contains(_HEADS, word[first[stop - 1]]):
            kind = ORGANISATION
        while kind == PERSON:
            before = unit - 1 - (word[first[unit - 1]] == _HYPHEN and traits[unit, SETTING] & TOUCHING > 0)
            if before < done or traits[before, FORM] != LOWER or not contains(_PARTICLES, word[first[before]]):
                break
            unit = before
        names[count, 0], names[count, 1], names[count, 2] = unit, stop, kind
        count, done = count + 1, stop
    return count
