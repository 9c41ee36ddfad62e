"""Find the stretches of a text that the knowledge base has as names, longest first."""

import numpy as np

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import WHOLE, Candidates, Names
from hermes_nlp.kb.search import extend_key, find_key, is_prefix
from hermes_nlp.kernels import Bytes, Codes, Ints, kernel
from hermes_nlp.linking.units import (
    ADDRESS,
    CAPITALS,
    FORM,
    HANDLE,
    KNOWN,
    MARGIN,
    MOSTLY_CAPITAL,
    Units,
)
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, LOWER, OTHER, PUNCTUATION

_LONGEST = 12  # Units.
_HYPHEN = ord("-")
_ORGANISATION = int(Kind.ORGANISATION)


def find_anchors(tokens: Tokens, units: Units, base: KnowledgeBase) -> Ints:
    """Return a row for each anchor: its first unit, its stop unit and its name's number. Mark them as ``KNOWN``."""
    anchors = np.empty((len(units.first), 3), np.int32)
    text = (tokens.codes, tokens.start, tokens.end, *units)
    count = _match(*text, base.names, base.candidates, base.entities.kind, base.language != "en", anchors)
    return anchors[:count]


@kernel
def begins_anchor(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is the first of an anchor that has more."""
    return known % 4 == 2


@kernel
def is_firm(known: int) -> bool:
    """Whether a unit with this ``KNOWN`` trait is in an anchor that mostly means an organisation."""
    return (known - 1) // 12 == _ORGANISATION


@kernel
def _match(
    codes: Codes,
    start: Ints,
    end: Ints,
    first: Ints,
    traits: Codes,
    names: Names,
    candidates: Candidates,
    kinds: Bytes,
    may_end_small: bool,
    anchors: Ints,
) -> int:
    letters, keys, key_starts, prefixes, links, _, lower_case = names
    senses, entities = candidates.starts, candidates.entity
    count, done = 0, 0
    for unit in range(MARGIN, len(first) - MARGIN):
        lead = traits[unit, FORM]
        if unit < done or DIGITS <= lead <= OTHER or lead >= ADDRESS:
            continue
        if lead == LOWER and traits[unit, CAPITALS] < MOSTLY_CAPITAL:
            continue
        key, name = np.uint64(EMPTY_KEY), -1
        for last in range(unit, unit + _LONGEST):
            form, before = traits[last, FORM], key
            if form >= ADDRESS or (form >= HANDLE and last > unit):
                break
            head = start[first[last]] + (form >= HANDLE)
            key = extend_key(key, codes, head, end[first[last + 1] - 1], letters)
            if key == before and codes[head] != _HYPHEN:
                break
            follows_hyphen = codes[head - 1] == _HYPHEN  # As in "Ban Ki-moon".
            if form != PUNCTUATION and (form != LOWER or lead == LOWER or may_end_small or follows_hyphen):
                found = find_key(keys, key_starts, key)
                if found >= 0 and senses[found] < senses[found + 1]:
                    name, done = found, last + 1
            if not is_prefix(prefixes, key):
                break
        if name >= 0:
            anchors[count, 0], anchors[count, 1], anchors[count, 2] = unit, done, name
            count += 1
            kind = kinds[entities[senses[name]]]
            trust = 0 if lower_case[name] > WHOLE // 2 else 1 if links[name] < 3 else 2
            for inside in range(unit, done):  # Its place in the anchor, how far that can be trusted, and its kind.
                traits[inside, KNOWN] = 1 + (inside == unit) + 2 * (inside == done - 1) + 4 * (trust + 3 * kind)
    return count
