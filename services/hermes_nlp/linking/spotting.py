"""The kernel that goes from tokens to spots."""

import numpy as np

from hermes_nlp.kb.layout import NameTables
from hermes_nlp.kernels import Bytes, Codes, Ints, kernel
from hermes_nlp.linking.anchors import find_anchors
from hermes_nlp.linking.edges import mend_edges
from hermes_nlp.linking.finder import find_names
from hermes_nlp.linking.greetings import mark_greeted
from hermes_nlp.linking.spots import COLUMNS, TYPE, UNREAD, merge_spots
from hermes_nlp.linking.units import consult_lexicon, split_units
from hermes_nlp.text.words import TokenArrays

_LEAST_LINK_PROBABILITY = 13  # Of 255. With no name finder, an anchor that is linked less often is an everyday phrase.


@kernel
def find_spots(
    tokens: TokenArrays,
    bounds: Ints,
    known: NameTables,
    lexicon: Codes,
    weights: Bytes,
    finds_names: bool,
    uses_base: bool,
    may_end_small: bool,
) -> tuple[Ints, Ints, Codes]:
    """Return the spots, and the two arrays of the ``Units`` that they were found in.

    ``may_end_small`` lets a name end in a word with no capital, as it may in languages other than English.
    """
    units = split_units(tokens, bounds)
    anchors = found = np.empty((0, 3), np.int32)
    if finds_names:
        consult_lexicon(units.traits, lexicon)
    if uses_base:
        anchors = find_anchors(tokens, units, known, may_end_small)
    if finds_names:
        found = find_names(units.traits, weights)
        found = found[: mend_edges(found, tokens.word, units)]
    else:
        count = 0
        for anchor in range(len(anchors)):
            anchors[count, 0], anchors[count, 1] = anchors[anchor, 0], anchors[anchor, 1]
            count += known.names.probability[anchors[anchor, 2]] >= _LEAST_LINK_PROBABILITY
        anchors = anchors[:count]

    spots = np.empty((len(found) + len(anchors), COLUMNS), np.int32)
    spots = spots[: merge_spots(tokens, units, found, anchors, spots)]
    if finds_names:
        mark_greeted(spots, tokens)
    else:
        for spot in range(len(spots)):
            spots[spot, TYPE] = UNREAD
    return spots, units.first, units.traits
