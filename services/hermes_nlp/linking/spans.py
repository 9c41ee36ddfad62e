"""Step 4: list the spans that may be linked: found names, anchors between them, and those that the caller asks for."""

from collections.abc import Iterable

import numpy as np

from hermes.errors import BadItemError
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import WHOLE, NameTables
from hermes_nlp.kb.search import UNKNOWN, extend_key, find_name
from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel, step
from hermes_nlp.linking.anchors import FIELDS, LABEL, STOP_UNIT, UNIT, find_anchors, is_firm
from hermes_nlp.linking.credits import mask_credits
from hermes_nlp.linking.finder import (
    FIRST_KIND,
    IN_HEADER,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    TYPES,
    correct_names,
    find_names,
    is_imposed,
)
from hermes_nlp.linking.firms import impose_firms
from hermes_nlp.linking.headers import read_headers
from hermes_nlp.linking.languages.word_lists import (
    EVERYDAY_FIRM,
    FIRM_ENDING,
    FIRM_NOUN,
    PERSON_NOUN,
    VERB,
    WordLists,
    is_listed,
    list_keys,
)
from hermes_nlp.linking.repeats import add_repeats
from hermes_nlp.linking.units import (
    CAPITALS,
    CLASS,
    COMMON_GIVEN_NAMES,
    COMMON_SURNAMES,
    EMPTY,
    FORM,
    INITIAL,
    KNOWN,
    MARGIN,
    OFTEN_SMALL,
    OPENER,
    ROLE,
    RULED,
    SELDOM_CAPITAL,
    SETTING,
    STYLE,
    Units,
    add_lexicon_traits,
    is_capitalised,
    is_lower_case_nearby,
    split_units,
)
from hermes_nlp.linking.word_parts import read_word_parts
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, LINE, LOWER, PUNCTUATION, UPPER, TokenArrays, word_set

UNTYPED, UNCHECKED = TYPES, TYPES + 1
"""A span's type, beyond the name finder's four: the finder saw no name there, or was not asked."""
# The columns of an array of spans. FIRST and STOP count tokens; START and END are offsets in ``Tokens.text``.
FIRST, STOP, START, END, TYPE, CUES, COLUMNS = range(7)

# The bits of CUES. Each of the first RANKED_CUES, except TARGET, is a feature of the ranker.
TARGET = 1 << 0  # The caller asked for the span.
CAPITAL_ANYWAY = 1 << 1  # Any word would have a capital there.
BESIDE_CAPITAL = 1 << 2  # Another capitalised word is next to it.
GIVEN_NAME, SURNAME = 1 << 3, 1 << 4  # It starts with a common given name; it ends with a common surname.
ONE_WORD, MANY_WORDS, SHORT = 1 << 5, 1 << 6, 1 << 7  # It has one word; three or more; three characters or fewer.
NO_LOWER_CASE, NO_CAPITALS, TAGGED = 1 << 8, 1 << 9, 1 << 10  # It has no lower case; no capital; a "#" or "@".
AS_PLACE = 1 << 11  # It is a place after a word such as "in".
AS_FIRM = 1 << 12  # A rule took it for a firm, or the text calls it one.
EVERYDAY = 1 << 13  # Its words are all mostly written without a capital.
BEFORE_CAPITAL = 1 << 14  # A capitalised word follows that is no title, so it may be the start of a longer name.
AFTER_ARTICLE, AFTER_TITLE = 1 << 15, 1 << 16  # It follows "the"; a word such as "Senator" or "spokesman".
QUOTED, BEFORE_VERB = 1 << 17, 1 << 18  # It follows a quotation mark and ends at one; a verb follows it.
CORRESPONDENT = 1 << 19  # It is in a mail's header.
RANKED_CUES = 20
AFTER_MR, AFTER_MS = 1 << 20, 1 << 21  # It follows "Mr"; "Ms" or "Mrs".
GREETED = 1 << 22  # It is a given name in a greeting.
INVERTED = 1 << 23  # It is written as "Surname, Given".
FIXED = 1 << 24  # The user has fixed its meaning.

_LEAST_LINK_PROBABILITY = 13  # Of 255: 5%. With no name finder, an anchor that is linked less is an everyday phrase.
_COMMA, _FULL_STOP = word_set(",")[0], word_set(".")[0]
_QUOTE, _APOSTROPHE = word_set('"')[0], word_set("'")[0]
_HONORIFICS, _CALENDAR, _OFFICE_WORDS, _BEFORE_PLACES = list_keys("honorifics calendar office_words before_places")
_MR, _MS, _GREETINGS, _ALSO_GIVEN_NAMES, _AND = list_keys("mr ms greetings also_given_names and")
_TIME_ZONES, _CLOCK, _SHORT_DAYS = list_keys("time_zones clock short_days")
_ARTICLES, _INSTITUTIONS = list_keys("articles institutions")


@kernel
def find_spans(
    lists: WordLists,
    tokens: TokenArrays,
    folded: Codes,
    bounds: Ints,
    body_token: int,
    known: NameTables,
    lexicon: Codes,
    weights: Bytes,
    finds_names: bool,
    may_end_lower: bool,
    reads_word_parts: bool,
    finds_repeats: bool,
    is_foreign: bool,
) -> tuple[Ints, Ints, Codes]:
    """Run steps 1 to 4. Return the spans, and the two arrays of the ``Units`` that they were found in."""
    units = split_units(lists, tokens, bounds)
    found = np.empty((0, FIELDS), np.int32)
    if finds_names:
        add_lexicon_traits(units.traits, lexicon)
        if reads_word_parts:
            read_word_parts(tokens, folded, units, lexicon)
        mask_credits(lists, tokens, units, body_token)
    anchors = find_anchors(tokens, units, known, may_end_lower)
    if finds_names:
        impose_firms(lists, tokens, units, anchors)
        read_headers(lists, tokens, units)
        found = find_names(units.traits, weights, may_end_lower)
        found = found[: correct_names(lists, found, tokens.word, units)]
        if finds_repeats:
            found = add_repeats(units.traits, found)
        if is_foreign:
            _widen_to_local_names(found, anchors, known)
    elif not is_foreign:  # ``candidates`` has a stricter test for the names of another language.
        count = 0
        for anchor in range(len(anchors)):
            anchors[count, UNIT], anchors[count, STOP_UNIT] = anchors[anchor, UNIT], anchors[anchor, STOP_UNIT]
            count += known.names.probability[anchors[anchor, LABEL]] >= _LEAST_LINK_PROBABILITY
        anchors = anchors[:count]

    spans = np.empty((len(found) + len(anchors), COLUMNS), np.int32)
    spans = spans[: _merge(lists, tokens, units, found, anchors, spans)]
    if finds_names:
        _mark_greeted(lists, spans, tokens)
        _add_institutions(lists, spans, tokens, known)
    else:
        for span in range(len(spans)):
            spans[span, TYPE] = UNCHECKED
    return spans, units.first, units.traits


def target_spans(tokens: Tokens, targets: Iterable[tuple[int, int]]) -> Ints:
    """Make a span of each pair of offsets in the body that the caller asked for."""
    rows = []
    for start, end in sorted({(start + tokens.body_offset, end + tokens.body_offset) for start, end in targets}):
        first, stop = tokens.arrays.end.searchsorted(start, "right"), tokens.arrays.start.searchsorted(end)
        if not tokens.body_offset <= start < end <= len(tokens.text) or first >= stop:
            where = f"from {start - tokens.body_offset} to {end - tokens.body_offset}"
            raise BadItemError(f"the target {where} is not a stretch of words in the text")
        rows.append((first, stop, start, end, UNCHECKED, TARGET))
    return np.array(rows, np.int32)


def add_spans(spans: Ints, added: Ints) -> Ints:
    """Add spans in place of those that they overlap. One that covers just the same tokens passes on its type."""
    covering = np.zeros(max(spans[:, STOP].max(initial=0), added[:, STOP].max(initial=0)) + 1, np.int32)
    for first, stop in added[:, :START].tolist():
        covering[first + 1 : stop + 1] = 1
    covered = covering.cumsum()
    is_overlapped = covered[spans[:, STOP]] > covered[spans[:, FIRST]]
    typed = {(span[FIRST], span[STOP]): span for span in spans[is_overlapped].tolist() if span[TYPE] < UNTYPED}
    for span in added:
        if same := typed.get((span[FIRST], span[STOP])):
            span[TYPE], span[CUES] = same[TYPE], span[CUES] | (same[CUES] & AS_PLACE)
    both = np.concatenate([spans[~is_overlapped], added])
    return both[both[:, START].argsort(kind="stable")]


@step
def _is_plain_word(lists: WordLists, tokens: TokenArrays, units: Units, unit: int, kind: int) -> bool:
    """Whether one word, which the finder or the knowledge base has as a name, is none here."""
    first, traits = units
    word, form, setting = tokens.word[first[unit]], traits[unit, FORM], traits[unit, SETTING] & (OPENER | STYLE)
    if is_imposed(traits, unit, ORGANISATION):
        return False
    is_slight = form in (LOWER, INITIAL)
    if kind == UNTYPED and (is_slight or _has_capital_anyway(traits, unit) or _is_in_longer_title(traits, unit)):
        return True
    if kind >= OTHER:
        is_title = is_listed(lists, _HONORIFICS, word) or is_listed(lists, _OFFICE_WORDS, word)
        if is_title or is_listed(lists, _CALENDAR, word) or (traits[unit, CLASS] & FIRM_ENDING and form != UPPER):
            return True
    return (setting == OPENER and is_lower_case_nearby(traits, unit)) or _is_in_time(lists, tokens, first[unit])


@step
def _has_capital_anyway(traits: Codes, unit: int) -> bool:
    """Whether an everyday word has its capital only for coming first, or for being in a headline."""
    capitals, setting = traits[unit, CAPITALS], traits[unit, SETTING]
    if setting & STYLE:  # Firms take everyday words for names, so there the ranker decides.
        return 0 < capitals <= SELDOM_CAPITAL and not is_firm(traits[unit, KNOWN])
    return bool(0 < capitals <= OFTEN_SMALL and setting & OPENER and not traits[unit, CLASS] & EVERYDAY_FIRM)


@step
def _is_in_longer_title(traits: Codes, unit: int) -> bool:
    """Whether a word is one of several with capitals, as in "Big Eden". A firm's name counts even so."""
    before, after = traits[unit - 1], traits[unit + 1]
    follows = is_capitalised(before[FORM]) and not before[SETTING] & OPENER and not before[CLASS] & PERSON_NOUN
    is_followed = is_capitalised(after[FORM]) and not after[CLASS] & PERSON_NOUN
    is_brand = is_firm(traits[unit, KNOWN]) and not 0 < traits[unit, CAPITALS] <= OFTEN_SMALL
    return (follows or is_followed) and not traits[unit, SETTING] & STYLE and not is_brand


@step
def _is_in_time(lists: WordLists, tokens: TokenArrays, token: int) -> bool:
    """Whether a token is the zone in "5 p.m. CT", or the day in "Sun, 31 Jan"."""
    word, shape = tokens.word, tokens.shape
    if shape[token] == UPPER:
        before = token - 1 - (token > 1 and word[token - 1] == _FULL_STOP)
        is_after_clock = token > 0 and (shape[before] == DIGITS or is_listed(lists, _CLOCK, word[before]))
        return is_after_clock and is_listed(lists, _TIME_ZONES, word[token])
    after = token + 1 + (token + 1 < len(word) and shape[token + 1] == PUNCTUATION)
    if after >= len(word) or not is_listed(lists, _SHORT_DAYS, word[token]):
        return False
    return bool(shape[after] == DIGITS or is_listed(lists, _CALENDAR, word[after]))


@step
def _widen_to_local_names(names: Ints, anchors: Ints, known: NameTables) -> None:
    """A name that is always a link wins over a part of it that the finder saw: "Golf von Mexiko", not "Mexiko"."""
    anchor = 0
    for name in range(len(names)):
        while anchor < len(anchors) and anchors[anchor, STOP_UNIT] < names[name, STOP_UNIT]:
            anchor += 1
        if anchor == len(anchors):
            return
        unit, stop, number = anchors[anchor, UNIT], anchors[anchor, STOP_UNIT], anchors[anchor, LABEL]
        is_part = unit <= names[name, UNIT] and stop - unit > names[name, STOP_UNIT] - names[name, UNIT]
        kind = known.kinds[known.candidates.entity[known.candidates.starts[number]]]
        if is_part and known.names.probability[number] == WHOLE and FIRST_KIND <= kind <= FIRST_KIND + OTHER:
            names[name, UNIT], names[name, STOP_UNIT], names[name, LABEL] = unit, stop, kind - FIRST_KIND


@step
def _merge(lists: WordLists, tokens: TokenArrays, units: Units, names: Ints, anchors: Ints, spans: Ints) -> int:
    """Keep the found names, and the anchors that lie between them. Return how many there are."""
    word, (first, traits) = tokens.word, units
    count, name, anchor, done = 0, 0, 0, 0
    while name < len(names) or anchor < len(anchors):
        if anchor == len(anchors) or (name < len(names) and names[name, UNIT] < anchors[anchor, STOP_UNIT]):
            unit, stop, kind = names[name, UNIT], names[name, STOP_UNIT], names[name, LABEL] + 0
            name += 1
            # A work or event that is not known is worth less than a known name inside it.
            if kind == OTHER and anchor < len(anchors):
                inner, inner_stop = anchors[anchor, UNIT], anchors[anchor, STOP_UNIT]
                if unit <= inner and inner_stop <= stop and inner_stop - inner < stop - unit:
                    continue
        else:
            unit, stop, kind = anchors[anchor, UNIT], anchors[anchor, STOP_UNIT], UNTYPED
            anchor += 1
        if unit < done or (stop - unit == 1 and _is_plain_word(lists, tokens, units, unit, kind)):
            continue
        spans[count, FIRST], spans[count, STOP], spans[count, TYPE] = first[unit], first[stop], kind
        spans[count, START], spans[count, END] = tokens.start[first[unit]], tokens.end[first[stop] - 1]
        spans[count, CUES] = _cues(lists, word, units, unit, stop, kind) | _class_cues(traits, unit, stop, kind)
        count, done = count + 1, stop
    return count


@step
def _cues(lists: WordLists, word: Hashes, units: Units, unit: int, stop: int, kind: int) -> int:
    """The bits of ``CUES`` that come from the words around a span."""
    first, traits = units
    setting = traits[unit, SETTING] & (OPENER | STYLE)
    before = is_capitalised(traits[unit - 1, FORM]) and not traits[unit - 1, SETTING] & OPENER
    is_beside = before or is_capitalised(traits[stop, FORM])
    cues = CAPITAL_ANYWAY * (setting > 0) + BESIDE_CAPITAL * (is_beside and not setting & STYLE)
    cues += GIVEN_NAME * (traits[unit, ROLE] in COMMON_GIVEN_NAMES)
    cues += SURNAME * (traits[stop - 1, ROLE] in COMMON_SURNAMES)
    if stop - unit == 1 and unit > MARGIN:
        title = word[first[unit - 1]]
        cues += AFTER_MR * is_listed(lists, _MR, title) + AFTER_MS * is_listed(lists, _MS, title)
    if kind == PLACE and unit > MARGIN:
        cues += AS_PLACE * is_listed(lists, _BEFORE_PLACES, word[first[unit] - 1])
    if traits[unit - 1, FORM] != EMPTY:
        opening, closing = word[first[unit] - 1], first[stop]
        cues += AFTER_ARTICLE * is_listed(lists, _ARTICLES, opening)
        closing += closing + 1 < len(word) and word[closing] in (_COMMA, _FULL_STOP)
        cues += QUOTED * (opening in (_QUOTE, _APOSTROPHE) and closing < len(word) and word[closing] == opening)
    return int(cues)


@step
def _class_cues(traits: Codes, unit: int, stop: int, kind: int) -> int:
    """The bits of ``CUES`` that come from the classes of those words, and from rules."""
    before, after, cues = (
        traits[unit - 1, CLASS] * (traits[unit - 1, FORM] != PUNCTUATION),
        traits[stop, CLASS],
        EVERYDAY,
    )
    for inside in range(unit, stop):
        cues *= 0 < traits[inside, CAPITALS] <= OFTEN_SMALL
    is_called_firm = before & FIRM_NOUN or (traits[stop, FORM] == PUNCTUATION and after & FIRM_NOUN)
    cues += AS_FIRM * (kind == ORGANISATION and (is_called_firm > 0 or is_imposed(traits, stop - 1, ORGANISATION)))
    is_continued = is_capitalised(traits[stop, FORM]) and not traits[stop, SETTING] & STYLE
    cues += BEFORE_CAPITAL * (is_continued and not after & PERSON_NOUN)
    cues += AFTER_TITLE * (before & PERSON_NOUN > 0) + BEFORE_VERB * (after & VERB > 0)
    cues += CORRESPONDENT * (traits[unit, RULED] & IN_HEADER > 0) + INVERTED * is_imposed(traits, unit, PERSON)
    return int(cues)


@step
def _add_institutions(lists: WordLists, spans: Ints, tokens: TokenArrays, known: NameTables) -> None:
    """Lengthen "U.S." to "U.S. military", where the knowledge base has the whole as a name."""
    for span in range(len(spans)):
        stop = spans[span, STOP]
        is_free = stop < (spans[span + 1, FIRST] if span + 1 < len(spans) else len(tokens.word))
        if is_free and tokens.shape[stop] == LOWER and is_listed(lists, _INSTITUTIONS, tokens.word[stop]):
            end = tokens.end[stop]
            key = extend_key(np.uint64(EMPTY_KEY), tokens.codes, spans[span, START], end, known.names.letters)
            if find_name(known, key) != UNKNOWN:
                spans[span, STOP], spans[span, END], spans[span, TYPE] = stop + 1, end, ORGANISATION
                spans[span, CUES] &= ~AS_PLACE


@step
def _mark_greeted(lists: WordLists, spans: Ints, tokens: TokenArrays) -> None:
    """Mark the given names that open and close a letter: in "Dear Georgia," she is no state, nor anyone famous."""
    word, shape, gap = tokens.word, tokens.shape, tokens.gap
    greeted = -1  # The token after the last name that was marked.
    for span in range(len(spans)):
        first, stop = spans[span, FIRST], spans[span, STOP]
        if first == 0 or stop - first > 1:
            continue
        before = first - 1 - (first > 1 and word[first - 1] == _COMMA)
        # Not "as regards Georgia", nor "Best Paris hotels".
        opens = shape[before] != LOWER or gap[before] >= LINE or gap[first] >= LINE
        follows = opens and is_listed(lists, _GREETINGS, word[before])
        if not follows and not (before == greeted and is_listed(lists, _AND, word[before])):
            continue
        closes = stop == len(word) or gap[stop] >= LINE or shape[stop] == PUNCTUATION
        closes = closes or is_listed(lists, _AND, word[stop])
        if closes and (spans[span, CUES] & GIVEN_NAME or is_listed(lists, _ALSO_GIVEN_NAMES, word[first])):
            spans[span, CUES] |= GREETED
            greeted = stop
