"""Find a name again wherever the document repeats it, since the name finder judges each place by itself.

So the "Albares" that opens a headline is a person, as the text has a José Manuel Albares.
"""

import numpy as np

from hermes_nlp.kernels import Codes, Ints, allocating_step, step
from hermes_nlp.linking.anchors import FIELDS, LABEL, STOP_UNIT, UNIT, is_in_longer_anchor
from hermes_nlp.linking.finder import OTHER, PERSON
from hermes_nlp.linking.units import CAPITALS, FORM, KNOWN, MARGIN, OFTEN_SMALL, WORD
from hermes_nlp.text.words import MIXED, TITLE

_SLOTS = 8  # For each name, so that few share a slot. Of those that do, the first is kept.


@allocating_step
def add_repeats(traits: Codes, names: Ints) -> Ints:
    """Return the names, in order, with the repeats of each and of each surname."""
    table, both = np.zeros((_SLOTS * len(names) + 1, FIELDS), np.int32), np.empty((len(traits), FIELDS), np.int32)
    for name in range(len(names)):
        unit, stop, kind = names[name, UNIT] + 0, names[name, STOP_UNIT] + 0, names[name, LABEL] + 0
        if kind != OTHER:
            _enter(traits, table, unit, stop, kind)
        if kind == PERSON:
            _enter(traits, table, stop - 1, stop, kind)
    return both[: _merge(traits, table, names, both)]


@step
def _enter(traits: Codes, table: Ints, unit: int, stop: int, kind: int) -> None:
    """Note a name under its first word, unless it is one everyday word."""
    slot = traits[unit, WORD] % len(table)
    if table[slot, UNIT] == 0 and (stop - unit > 1 or not 0 < traits[unit, CAPITALS] <= OFTEN_SMALL):
        table[slot, UNIT], table[slot, STOP_UNIT], table[slot, LABEL] = unit, stop, kind


@step
def _merge(traits: Codes, table: Ints, names: Ints, both: Ints) -> int:
    count, name, unit = 0, 0, MARGIN
    while unit < len(traits) - MARGIN:
        limit, stop, kind = names[name, UNIT] if name < len(names) else len(traits), unit, OTHER
        if unit == limit:
            stop, kind, name = names[name, STOP_UNIT] + 0, names[name, LABEL] + 0, name + 1
        elif TITLE <= traits[unit, FORM] <= MIXED and not is_in_longer_anchor(traits[unit, KNOWN]):
            slot = traits[unit, WORD] % len(table)
            stop, kind = (
                _repeat_end(traits, table[slot, UNIT], table[slot, STOP_UNIT], unit, limit),
                table[slot, LABEL] + 0,
            )
        both[count, UNIT], both[count, STOP_UNIT], both[count, LABEL] = unit, stop, kind
        count, unit = count + (stop > unit), max(stop, unit + 1)
    return count


@step
def _repeat_end(traits: Codes, first: int, stop: int, unit: int, limit: int) -> int:
    """Where the name from ``first`` to ``stop`` ends if it is repeated from ``unit``, before ``limit``; or ``unit``."""
    for nth in range(stop - first):
        if unit + nth >= limit or traits[unit + nth, WORD] != traits[first + nth, WORD]:
            return unit
    return unit + stop - first
