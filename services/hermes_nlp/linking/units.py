"""Join tokens into the units that names are made of, and describe each one for the name finder.

A unit is what a reader would call a word: "U.S.", "O'Brien", "AT&T", "@some_one" and a web address are one each.
"""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.linking.english import ABBREVIATIONS
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import (
    DIGITS,
    GLUED,
    LOWER,
    MIXED,
    OTHER,
    PUNCTUATION,
    TITLE,
    UNCASED,
    UPPER,
    contains,
    word_hash,
    word_set,
)

# Forms of a unit, beyond the shapes of a token.
INITIAL, DOTTED, HANDLE, HASHTAG, ADDRESS, EMPTY = range(OTHER + 1, OTHER + 7)
# The bits of SETTING: how the sentence uses capitals, whether any word would have one here, and what it touches.
STYLE, OPENER, TOUCHING = 3, 4, 8
PROSE, HEADLINE, SHOUTED, CASUAL = range(STYLE + 1)
# The columns of ``Units.traits``. NOTHING is always zero.
NOTHING, WORD, FORM, SETTING, PREFIX, SUFFIX, CLUSTER, FAMILY, CAPITALS, ROLE, SEEN, KNOWN, TRAITS = range(13)
# The bits of SEEN: how else the document writes the word.
SEEN_SMALL, SEEN_CAPITAL = 1, 2
MARGIN = 2
"""Empty units before the first unit and after the last, so that a unit's neighbours always exist."""

# A lexicon entry, from its low bits up: CAPITALS, ROLE, CLUSTER (whose high bits are FAMILY), and bits of the hash.
ROLE_SHIFT, CLUSTER_SHIFT, FAMILY_SHIFT, CHECK_SHIFT = 3, 9, 13, 18
# Values of CAPITALS: 0 is an unknown word, and 1 to 6 go from never capitalised to always.
NEVER_CAPITAL, SELDOM_CAPITAL, MOSTLY_CAPITAL, ACRONYM = 1, 2, 5, 7
# The values of ROLE for words that begin, and that end, the names of many people.
COMMON_GIVEN_NAMES, COMMON_SURNAMES = (5, 6), (11, 12)

_STOP, _COMMA, _COLON, _AT, _HASH, _UNDERSCORE, _AMPERSAND = map(ord, ".,:@#_&")
_APOSTROPHE, _CURLY, _QUOTE, _CURLY_QUOTE = map(ord, "'’\"“")
_HTTP, _HTTPS, _WWW, _L = (np.uint64(word_hash(word)) for word in ("http", "https", "www", "l"))
_ABBREVIATIONS = word_set(ABBREVIATIONS)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Units(NamedTuple):
    """Each sentence is followed by an ``EMPTY`` unit, and there are ``MARGIN`` more at each end."""

    first: Ints
    """Unit ``u`` is the tokens from ``first[u]`` up to ``first[u + 1]``."""
    traits: Codes


def split_units(tokens: Tokens) -> Units:
    """Return the units, with the traits that need no lexicon."""
    rows = len(tokens.word) + len(tokens.bounds) + 2 * MARGIN
    first, traits = np.zeros(rows, np.int32), np.zeros((rows, TRAITS), np.uint32)
    traits[:, FORM] = EMPTY
    arrays = (tokens.codes, tokens.start, tokens.end, tokens.word, tokens.shape, tokens.gap, tokens.bounds)
    rows = _join(*arrays, _ABBREVIATIONS, first, traits) + MARGIN
    return Units(first[:rows], traits[:rows])


def consult_lexicon(units: Units, lexicon: Codes) -> None:
    """Add how Wikipedia uses each word, and how the rest of the document writes it."""
    _consult(units.traits, lexicon, np.zeros(16 << len(units.first).bit_length(), np.uint8))


@kernel
def is_capitalised(form: int) -> bool:
    return TITLE <= form <= MIXED or INITIAL <= form <= DOTTED


@kernel
def _join(
    codes: Codes,
    start: Ints,
    end: Ints,
    word: Hashes,
    shape: Bytes,
    gap: Bytes,
    bounds: Ints,
    abbreviations: Hashes,
    first: Ints,
    traits: Codes,
) -> int:
    unit = MARGIN
    for sentence in range(len(bounds) - 1):
        token, limit, opening = bounds[sentence] + 0, bounds[sentence + 1], unit
        small, title, upper, is_opener = 0, 0, 0, 1
        while token < limit:
            lead, form, value, stop = codes[start[token]], shape[token] + 0, word[token], token + 1
            if value in (_HTTP, _HTTPS, _WWW):
                form = ADDRESS
            elif lead in (_AT, _HASH) and stop < limit and gap[stop] == GLUED and shape[stop] != PUNCTUATION:
                form, value, stop = HANDLE if lead == _AT else HASHTAG, word[stop], stop + 1
            elif form == UPPER and end[token] - start[token] == 1:
                form = INITIAL

            while stop < limit and gap[stop] == GLUED and form != PUNCTUATION and form != OTHER:
                mark, last = codes[start[stop]], word[stop - 1]
                touches = stop + 1 < limit and gap[stop + 1] == GLUED
                bridges = touches and shape[stop + 1] <= DIGITS and codes[start[stop + 1]] != _APOSTROPHE
                if mark == _STOP:
                    is_letter = end[stop - 1] - start[stop - 1] == 1 and shape[stop - 1] <= UPPER
                    is_inside = stop + 1 < limit and (not touches or codes[start[stop + 1]] == _COMMA)
                    joins = (
                        form == ADDRESS
                        or (bridges and (is_letter or shape[stop + 1] == LOWER or form == DIGITS))
                        or (is_letter and form == DOTTED)
                        or (is_inside and ((form == TITLE and end[stop - 1] - start[token] < 6) or is_letter))
                        or (form != LOWER and contains(abbreviations, last))
                    )
                elif mark in (_APOSTROPHE, _CURLY, _AMPERSAND, _AT):
                    is_article = mark not in (_AT, _AMPERSAND) and (form == LOWER or last == _L)  # As in l'Italie.
                    joins = bridges and shape[stop] > DIGITS and not is_article
                    form = ADDRESS if joins and mark == _AT else form
                else:
                    is_word = shape[stop] <= DIGITS and shape[stop] != UNCASED and form != UNCASED
                    joins = is_word or mark == _UNDERSCORE or form == ADDRESS
                if not joins:
                    break
                if mark != _STOP:
                    value = value * _MIX + word[stop]
                    if form == INITIAL and shape[stop] <= DIGITS:
                        is_dotted = codes[start[stop - 1]] == _STOP and shape[stop] == UPPER
                        form = DOTTED if is_dotted else TITLE if shape[stop] == TITLE else UPPER
                    elif form in (LOWER, DIGITS) and TITLE <= shape[stop] <= MIXED:
                        form = MIXED
                stop += 1

            head, tail = start[token], end[stop - 1]
            prefix, suffix = 0, 0
            for place in range(min(tail - head, 3)):
                prefix = prefix * 1021 + (codes[head + place] | 32)
                suffix = suffix * 1021 + (codes[tail - 1 - place] | 32)
            first[unit] = token
            traits[unit, WORD] = (value * _MIX) >> np.uint64(32)
            traits[unit, FORM], traits[unit, PREFIX], traits[unit, SUFFIX] = form, prefix, suffix
            traits[unit, SETTING] = is_opener * OPENER + (gap[token] == GLUED) * TOUCHING
            if tail - head > 3:
                small, title, upper = small + (form == LOWER), title + (form == TITLE), upper + (form == UPPER)
            # A word after a colon or an opening quotation mark has a capital for the same reason as the first.
            opens = lead == _COLON or (lead in (_QUOTE, _CURLY_QUOTE) and gap[token] != GLUED)
            is_opener = int(opens or (is_opener == 1 and (DIGITS <= form <= OTHER or form >= HANDLE)))
            token, unit = stop, unit + 1

        style = PROSE
        if upper > 1 and upper > 2 * (small + title):
            style = SHOUTED
        elif title > 2 and title > 6 * small:
            style = HEADLINE
        elif title + upper == 0 and traits[opening, FORM] != TITLE:
            style = CASUAL
        for row in range(opening, unit):
            traits[row, SETTING] += style
        first[unit] = limit
        unit += 1
    first[unit] = len(word)
    return unit


@kernel
def _consult(traits: Codes, lexicon: Codes, seen: Bytes) -> None:
    for unit in range(MARGIN, len(traits) - MARGIN):
        word, form = np.int64(traits[unit, WORD]), traits[unit, FORM]
        if form == EMPTY:
            continue
        slot = word & (len(lexicon) - 1)
        while lexicon[slot] and lexicon[slot] >> CHECK_SHIFT != word >> CHECK_SHIFT:
            slot = (slot + 1) & (len(lexicon) - 1)
        entry = lexicon[slot] & ((1 << CHECK_SHIFT) - 1)
        traits[unit, CAPITALS] = entry & ((1 << ROLE_SHIFT) - 1)
        traits[unit, ROLE] = (entry & ((1 << CLUSTER_SHIFT) - 1)) >> ROLE_SHIFT
        traits[unit, CLUSTER], traits[unit, FAMILY] = entry >> CLUSTER_SHIFT, entry >> FAMILY_SHIFT
        if form == LOWER:
            seen[word & (len(seen) - 1)] |= SEEN_SMALL
        elif is_capitalised(form) and traits[unit, SETTING] & (OPENER | STYLE) == PROSE:
            seen[word & (len(seen) - 1)] |= SEEN_CAPITAL
    for unit in range(MARGIN, len(traits) - MARGIN):
        traits[unit, SEEN] = seen[traits[unit, WORD] & (len(seen) - 1)]
