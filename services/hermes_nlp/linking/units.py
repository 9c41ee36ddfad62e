"""Step 1: join tokens into the units that names are made of, and describe each one for the name finder.

A unit is what a reader would call a word: "U.S.", "O'Brien", "AT&T", "@some_one" and a web address are one each. The
name finder was trained on the traits as they are computed here, so a change to one needs a new model.
"""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Ints, allocating_step, step
from hermes_nlp.linking.languages.word_lists import (
    FIRM_NOUN,
    PERSON_NOUN,
    QUOTATION_MARK,
    WordLists,
    classes_of,
    is_listed,
    list_keys,
)
from hermes_nlp.simd import prefetch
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
    TokenArrays,
    word_hash,
)

# Forms of a unit, beyond the shapes of a token: "J", "U.S.", "@some_one", "#topic", a web or mail address, and no unit.
INITIAL, DOTTED, HANDLE, HASHTAG, ADDRESS, EMPTY = range(OTHER + 1, OTHER + 7)
# The bits of SETTING: how the sentence uses capitals, whether any word would have one here, and whether the unit
# touches the one before.
STYLE, OPENER, TOUCHING = 3, 4, 8
PROSE, HEADLINE, SHOUTED, CASUAL = range(STYLE + 1)
# The columns of ``Units.traits``. NOTHING is always zero, and WORD a hash. CLUSTER (words that are used alike), FAMILY
# (clusters that are alike), CAPITALS and ROLE (the word's usual part in names) come from the lexicon. CLASS has the
# bits of ``word_lists``. KNOWN is set by ``anchors``, and RULED by ``firms`` and ``headers``.
NOTHING, WORD, FORM, SETTING, PREFIX, SUFFIX, CLUSTER, FAMILY, CAPITALS, ROLE, SEEN, CLASS, KNOWN, RULED = range(14)
TRAITS = RULED + 1
# The bits of SEEN: how else the document writes the word.
SEEN_LOWER_CASE, SEEN_CAPITAL = 1, 2
MARGIN = 2  # Empty units before the first unit and after the last, so that a unit's neighbours always exist.

# A lexicon entry, from its low bits up: CAPITALS, ROLE, CLUSTER (whose high bits are FAMILY), and bits of the hash.
ROLE_SHIFT, CLUSTER_SHIFT, FAMILY_SHIFT, CHECK_SHIFT = 3, 9, 13, 18
# Values of CAPITALS: 0 is an unknown word, and 1 to 6 go from never capitalised to always.
NEVER_CAPITAL, SELDOM_CAPITAL, OFTEN_SMALL, MOSTLY_CAPITAL, ACRONYM = 1, 2, 3, 5, 7
# The values of ROLE for words that begin, and that end, the names of many people. training/names/lexicon.py sets them.
COMMON_GIVEN_NAMES, COMMON_SURNAMES = (5, 6), (11, 12)
MIX = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio. Multiplying by it spreads a number over the high bits.

_STOP, _COMMA, _COLON, _AT, _HASH, _UNDERSCORE, _AMPERSAND = map(ord, ".,:@#_&")
_APOSTROPHE, _CURLY, _QUOTE, _CURLY_QUOTE = map(ord, "'’\"“")
_HTTP, _HTTPS, _WWW = (np.uint64(word_hash(word)) for word in ("http", "https", "www"))
_PLAIN_QUOTE, _GUILLEMET = np.uint64(word_hash('"')), ord("«")
_ABBREVIATIONS, _ELIDED_ARTICLES, _DETERMINERS = list_keys("abbreviations elided_articles determiners")
_LONGEST_DESCRIPTION = 7  # Units from a name's comma to the noun that says what it is.
_NEARBY = 200  # Units on each side that are searched for the same word. A bound keeps a book's time linear.
_AHEAD = 16  # A lexicon entry is prefetched this many units before it is read.
_SEEN_SLOTS = 16  # For each unit, so that few words share a slot in the table behind SEEN.
_LONG_WORD = 4  # Characters. Shorter words say little of a sentence's style, as headlines leave many in lower case.
_LONGEST_ABBREVIATION = 5  # Characters. Inside a sentence, a capitalised word up to this long keeps its dot: "Calif.".
_AFFIX, _AFFIX_BASE = 3, 1021  # An affix is three characters, as digits in a prime base whose cube fits in 32 bits.
_LOWER_CASE_BIT = 32  # Of an ASCII letter.
# A sentence is SHOUTED, or a HEADLINE, if enough of its long words are in upper, or title, case: at least a few, so
# that one name cannot decide it, and more than some times as many as those in lower (or, for SHOUTED, title) case.
_LEAST_UPPER, _UPPER_RATIO, _LEAST_TITLE, _TITLE_RATIO = 2, 2, 3, 6


class Units(NamedTuple):
    """Each sentence is followed by an ``EMPTY`` unit, and there are ``MARGIN`` more at each end."""

    first: Ints
    """Unit ``u`` is the tokens from ``first[u]`` up to ``first[u + 1]``."""
    traits: Codes


@allocating_step
def split_units(lists: WordLists, tokens: TokenArrays, bounds: Ints) -> Units:
    """Return the units, with the traits that need no lexicon."""
    rows = len(tokens.word) + len(bounds) + 2 * MARGIN
    first, traits = np.zeros(rows, np.int32), np.zeros((rows, TRAITS), np.uint32)
    rows = _join(lists, tokens, bounds, first, traits) + MARGIN
    for margin in range(MARGIN):
        traits[margin, FORM] = traits[rows - 1 - margin, FORM] = EMPTY
    _class_descriptions(lists, tokens, first, traits[:rows])
    return Units(first[:rows], traits[:rows])


@allocating_step
def add_lexicon_traits(traits: Codes, lexicon: Codes) -> None:
    """Add how Wikipedia uses each word, and how the rest of the document writes it."""
    size = _SEEN_SLOTS
    while size <= _SEEN_SLOTS * len(traits):
        size *= 2
    _read_lexicon(traits, lexicon, np.zeros(size, np.uint8))


@step
def word_trait(value: np.uint64) -> int:
    """The ``WORD`` trait of the word with this hash."""
    return int(np.int64((value * MIX) >> np.uint64(32)))


@step
def lexicon_entry(lexicon: Codes, word: int | np.int64) -> int:
    """What the lexicon has for a ``WORD`` trait, or 0."""
    slot = word & (len(lexicon) - 1)
    while lexicon[slot] and lexicon[slot] >> CHECK_SHIFT != word >> CHECK_SHIFT:
        slot = (slot + 1) & (len(lexicon) - 1)
    return int(lexicon[slot] & ((1 << CHECK_SHIFT) - 1))


@step
def is_capitalised(form: int) -> bool:
    return TITLE <= form <= MIXED or INITIAL <= form <= DOTTED


@step
def is_lower_case_nearby(traits: Codes, unit: int) -> bool:
    """Whether the document's own spelling shows an everyday word: "Apple pie is best if the apple is sharp"."""
    is_everyday = traits[unit, FORM] == TITLE and 0 < traits[unit, CAPITALS] < MOSTLY_CAPITAL
    if is_everyday and traits[unit, SEEN] == SEEN_LOWER_CASE:
        for other in range(max(unit - _NEARBY, 0), min(unit + _NEARBY, len(traits))):  # SEEN is hashed, and may err.
            if traits[other, WORD] == traits[unit, WORD] and traits[other, FORM] == LOWER:
                return True
    return False


@step
def is_written_alone_nearby(traits: Codes, unit: int) -> bool:
    """Whether a capitalised word also stands nearby without the word that follows it here."""
    for other in range(max(unit - _NEARBY, 0), min(unit + _NEARBY, len(traits) - 1)):
        is_same = traits[other, WORD] == traits[unit, WORD] and is_capitalised(traits[other, FORM])
        if is_same and traits[other + 1, WORD] != traits[unit + 1, WORD]:
            return True
    return False


@step
def lead_of(tokens: TokenArrays, units: Units, unit: int) -> int:
    """A unit's first character, or 0 between sentences."""
    return 0 if units.traits[unit, FORM] == EMPTY else int(tokens.codes[tokens.start[units.first[unit]]])


@step
def mask(traits: Codes, unit: int, stop: int) -> None:
    """Keep these units out of every name, as web addresses are."""
    for inside in range(unit, stop):
        if traits[inside, FORM] != EMPTY:
            traits[inside, FORM] = ADDRESS


@step
def _class_descriptions(lists: WordLists, tokens: TokenArrays, first: Ints, traits: Codes) -> None:
    """Give the comma in "Zorvex, a shipping firm" the class of the noun, which the finder could not see so far off."""
    for comma in range(MARGIN, len(traits) - MARGIN - 1):
        if not ((traits[comma, FORM] == PUNCTUATION) & is_capitalised(traits[comma - 1, FORM])):
            continue
        if tokens.codes[tokens.start[first[comma]]] != _COMMA or traits[comma + 1, FORM] != LOWER:
            continue
        if is_listed(lists, _DETERMINERS, tokens.word[first[comma + 1]]):
            for unit in range(comma + 2, comma + 1 + _LONGEST_DESCRIPTION):
                if traits[unit, FORM] == EMPTY or tokens.codes[tokens.start[first[unit]]] == _COMMA:
                    break
                noun = traits[unit, CLASS] & (FIRM_NOUN | PERSON_NOUN)
                if noun and not traits[unit + 1, CLASS] & PERSON_NOUN:  # Not "a company spokesman".
                    traits[comma, CLASS] = noun
                    break


@step
def _join(lists: WordLists, tokens: TokenArrays, bounds: Ints, first: Ints, traits: Codes) -> int:
    """Fill in the units of each sentence, and return the row after the last."""
    codes, start, end, word, _, gap = tokens
    unit = MARGIN
    for sentence in range(len(bounds) - 1):
        token, limit, opening, is_opener = bounds[sentence] + 0, bounds[sentence + 1] + 0, unit, True
        lower, title, upper = 0, 0, 0
        while token < limit:
            stop, form, value = _read_unit(lists, tokens, token, limit)
            head, tail, lead = start[token], end[stop - 1], codes[start[token]]
            first[unit], traits[unit, FORM], traits[unit, WORD] = token, form, word_trait(value)
            traits[unit, PREFIX], traits[unit, SUFFIX] = _affixes(codes, head, tail)
            traits[unit, SETTING] = is_opener * OPENER + (gap[token] == GLUED) * TOUCHING
            traits[unit, CLASS] = classes_of(lists, value)
            is_long = tail - head >= _LONG_WORD
            lower, title = lower + (is_long & (form == LOWER)), title + (is_long & (form == TITLE))
            upper += is_long & (form == UPPER)
            # A word after a colon or an opening quotation mark has a capital for the same reason as the first.
            opens = lead == _COLON or (lead in (_QUOTE, _CURLY_QUOTE) and gap[token] != GLUED)
            if traits[unit, CLASS] & QUOTATION_MARK:  # All are one word to the model, whichever its texts had.
                traits[unit, WORD], traits[unit, FORM] = word_trait(_PLAIN_QUOTE), PUNCTUATION
                opens = gap[token] != GLUED and (lead == _GUILLEMET or (stop < limit and gap[stop] == GLUED))
            is_opener = opens or (is_opener and (DIGITS <= form <= OTHER or form >= HANDLE))
            token, unit = stop, unit + 1
        style = _style(lower, title, upper, traits[opening, FORM])
        for row in range(opening, unit):
            traits[row, SETTING] += style
        first[unit], traits[unit, FORM] = limit, EMPTY
        unit += 1
    first[unit] = len(word)
    return unit


@step
def _read_unit(lists: WordLists, tokens: TokenArrays, token: int, limit: int) -> tuple[int, int, np.uint64]:
    """The stop token, form and hash of the unit that begins at this token, in a sentence that ends at ``limit``."""
    codes, start, end, word, shape, gap = tokens
    lead, form, value, stop = codes[start[token]], shape[token] + 0, word[token], token + 1
    if value in (_HTTP, _HTTPS, _WWW):
        form = ADDRESS
    elif lead in (_AT, _HASH) and stop < limit and gap[stop] == GLUED and shape[stop] != PUNCTUATION:
        form, value, stop = HANDLE if lead == _AT else HASHTAG, word[stop], stop + 1
    elif form == UPPER and end[token] - start[token] == 1:
        form = INITIAL

    while stop < limit and gap[stop] == GLUED and form != PUNCTUATION and form != OTHER:
        if not _joins(lists, tokens, token, stop, limit, form):
            break
        mark = codes[start[stop]]
        if mark != _STOP:
            value = value * MIX + word[stop]
            if mark == _AT:
                form = ADDRESS
            elif form == INITIAL and shape[stop] <= DIGITS:
                is_dotted = codes[start[stop - 1]] == _STOP and shape[stop] == UPPER
                form = DOTTED if is_dotted else TITLE if shape[stop] == TITLE else UPPER
            elif form in (LOWER, DIGITS) and TITLE <= shape[stop] <= MIXED:
                form = MIXED
        stop += 1
    return stop, form, value


@step
def _joins(lists: WordLists, tokens: TokenArrays, first: int, token: int, limit: int, form: int) -> bool:
    """Whether a token belongs to the unit that it touches, which began at ``first`` and has this form so far."""
    codes, start, end, word, shape, gap = tokens
    mark, last, after = codes[start[token]], token - 1, token + 1
    touches = after < limit and gap[after] == GLUED
    bridges = touches and shape[after] <= DIGITS and codes[start[after]] != _APOSTROPHE
    if mark == _STOP:
        is_letter = end[last] - start[last] == 1 and shape[last] <= UPPER
        is_letter = is_letter and (last == first or codes[start[last - 1]] != _AMPERSAND)  # "PG&E." ends a sentence.
        is_inside = after < limit and (not touches or codes[start[after]] == _COMMA)
        return bool(
            form == ADDRESS
            or (bridges and (is_letter or shape[after] == LOWER or form == DIGITS))
            or (is_letter and form == DOTTED)
            or (is_inside and ((form == TITLE and end[last] - start[first] <= _LONGEST_ABBREVIATION) or is_letter))
            or (form != LOWER and is_listed(lists, _ABBREVIATIONS, word[last]))
        )
    if mark in (_APOSTROPHE, _CURLY, _AMPERSAND, _AT):
        is_article = mark not in (_AT, _AMPERSAND) and (form == LOWER or is_listed(lists, _ELIDED_ARTICLES, word[last]))
        return bool(bridges and shape[token] > DIGITS and not is_article)
    is_word = shape[token] <= DIGITS and shape[token] != UNCASED and form != UNCASED
    return bool(is_word or mark == _UNDERSCORE or form == ADDRESS)


@step
def _affixes(codes: Codes, head: int, tail: int) -> tuple[int, int]:
    """The first three and the last three characters as numbers, in any letter case."""
    prefix, suffix = 0, 0
    for at in range(_AFFIX):
        is_inside, inside = at < tail - head, min(at, tail - head - 1)
        first, last = codes[head + inside] | _LOWER_CASE_BIT, codes[tail - 1 - inside] | _LOWER_CASE_BIT
        prefix, suffix = (prefix * _AFFIX_BASE + first, suffix * _AFFIX_BASE + last) if is_inside else (prefix, suffix)
    return prefix, suffix


@step
def _style(lower: int, title: int, upper: int, opening_form: int) -> int:
    """A sentence's style, from how many of its longer words are in lower, title and upper case."""
    if upper >= _LEAST_UPPER and upper > _UPPER_RATIO * (lower + title):
        return SHOUTED
    if title >= _LEAST_TITLE and title > _TITLE_RATIO * lower:
        return HEADLINE
    return CASUAL if title + upper == 0 and opening_form != TITLE else PROSE


@step
def _read_lexicon(traits: Codes, lexicon: Codes, seen: Bytes) -> None:
    for unit in range(min(len(traits), MARGIN + _AHEAD)):
        prefetch(lexicon, traits[unit, WORD] & (len(lexicon) - 1))
    for unit in range(MARGIN, len(traits) - MARGIN):
        word, form = np.int64(traits[unit, WORD]), traits[unit, FORM]
        prefetch(lexicon, traits[min(unit + _AHEAD, len(traits) - 1), WORD] & (len(lexicon) - 1))
        if form == EMPTY:
            continue
        entry = lexicon_entry(lexicon, word)
        traits[unit, CAPITALS] = entry & ((1 << ROLE_SHIFT) - 1)
        traits[unit, ROLE] = (entry & ((1 << CLUSTER_SHIFT) - 1)) >> ROLE_SHIFT
        traits[unit, CLUSTER], traits[unit, FAMILY] = entry >> CLUSTER_SHIFT, entry >> FAMILY_SHIFT
        is_chosen = is_capitalised(form) & (traits[unit, SETTING] & (OPENER | STYLE) == PROSE)
        seen[word & (len(seen) - 1)] |= SEEN_LOWER_CASE * (form == LOWER) + SEEN_CAPITAL * is_chosen
    for unit in range(MARGIN, len(traits) - MARGIN):
        traits[unit, SEEN] = seen[traits[unit, WORD] & (len(seen) - 1)]
