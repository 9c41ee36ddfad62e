"""Step 6: merge each surname, short name or acronym into the full name that the document gives, known or not."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kb.search import UNKNOWN, chain, slot
from hermes_nlp.kernels import Codes, Hashes, Ints, allocating_step, step
from hermes_nlp.linking.finder import ORGANISATION, OTHER, PERSON, PLACE
from hermes_nlp.linking.grouping import (
    BLANK,
    DOT,
    NONE,
    Name,
    NameTable,
    Spellings,
    before_comma,
    before_legal_form,
    continue_hash,
    hash_of,
    undotted_hash,
    word_end,
    word_start,
)
from hermes_nlp.linking.languages.word_lists import WordLists, is_listed, list_keys
from hermes_nlp.linking.spans import (
    AFTER_MR,
    AFTER_MS,
    AS_FIRM,
    AS_PLACE,
    CUES,
    END,
    FIRST,
    FIXED,
    GIVEN_NAME,
    MANY_WORDS,
    NO_LOWER_CASE,
    ONE_WORD,
    START,
    TARGET,
    UNTYPED,
)
from hermes_nlp.text.words import EMPTY_HASH, GLUED, MIXED, TITLE, TokenArrays, extend_hash, fold, word_set

# How a short form comes from its full name. A man's and another's surname are each also listed as _OF_PERSON.
_OF_PERSON, _GIVEN, _OF_MAN, _OF_NO_MAN, _OF_BODY, _INITIALS = range(6)

_LONGEST = 12  # Words in a name that has short forms. It bounds the size of the table.
_ROOM = 2 * (_LONGEST + 3)  # Slots for each name: twice the most short forms that one has.
_LONGEST_PHRASE = 120  # Characters that an acronym may stand for: ten for each of its letters, at most.
_A_PERSON, _AN_ORGANISATION, _A_PLACE = int(Kind.PERSON), int(Kind.ORGANISATION), int(Kind.PLACE)
_LONGEST_PARTICLE = 3  # Letters, of one that takes a hyphen.
_HASH, _BRACKET, _DASH = b"#(-"
_AROUND_BRACKET = tuple(map(ord, ' "“'))
_HYPHEN = word_set("-")[0]
_GENERATIONS, _MENS_NAMES, _ARTICLES, _OF = list_keys("generations mens_names articles of")
_PARTS, _ATTRIBUTES, _ORGANISATION_HEADS, _OTHER_BODIES = list_keys("parts attributes organisation_heads other_bodies")
_TEAM_ENDINGS, _ACRONYM_SKIPS, _PARTICLES = list_keys("team_endings acronym_skips particles")


class _ShortForms(NamedTuple):
    """A hash table from each possible short form to its full name. Of two names with the same, the first has it."""

    keys: Hashes
    names: Ints
    """The index of the full name, counted from 1."""


@allocating_step
def merge_short_forms(
    lists: WordLists,
    names: NameTable,
    span_names: Ints,
    spellings: Spellings,
    spans: Ints,
    tokens: TokenArrays,
    folded: Codes,
    has_two_surnames: bool,
) -> NameTable:
    """Return the names that are short for no other, and point each span at its name among them."""
    table, text = _list_short_forms(lists, names, spellings, has_two_surnames), spellings.text
    for index in range(len(names)):
        name, start, end = names[index], spellings.starts[index], spellings.starts[index + 1]
        while start < end and text[start] == _HASH:
            start += 1
        span, full = min(name.body_span, len(spans) - 1), NONE
        if name.cues & (NO_LOWER_CASE | ONE_WORD | FIXED) == NO_LOWER_CASE | ONE_WORD:
            defined = span_names[span - 1] if _is_bracketed(tokens.codes, spans, span) else NONE
            full = _spelled_out(name, names, table, text[start:end], span, defined)
        if full == NONE and not name.cues & FIXED:
            full = _shortened(lists, name, names, table, spellings, start, end)
        first = spans[span, FIRST]
        if full != NONE:
            _mark_short_for(names, index, full)
        elif name.cues & NO_LOWER_CASE and _abbreviates_phrase(lists, text[start:end], tokens, folded, first):
            name.type, name.number = OTHER, UNKNOWN
    return names[: _drop_short_forms(names, span_names, spans, np.empty(len(names), np.int32))]


@step
def _mark_short_for(names: NameTable, index: int, full: int) -> None:
    """Note that a name is short for another. A surname's spans as a place, as in "born in Jordan", stay apart."""
    short = names[index]
    names[full].cues |= short.cues & TARGET
    if _fullest_name(names, full) != index:
        names[full].spans += short.spans
        short.full_name, may_be_place = full, short.type == PLACE or short.usual_kind == _A_PLACE
        if may_be_place and short.cues & AS_PLACE and names[full].type == PERSON:
            short.type = PLACE
        else:
            short.cues &= ~AS_PLACE


@step
def _fullest_name(names: NameTable, index: int) -> int:
    while names[index].full_name != NONE:
        index = names[index].full_name
    return index


@step
def _drop_short_forms(names: NameTable, span_names: Ints, spans: Ints, indices: Ints) -> int:
    """Move each short form's spans to its full name, close up the table, and return how many names are left."""
    for span in range(len(spans)):
        if not spans[span, CUES] & names[span_names[span]].cues & AS_PLACE:
            span_names[span] = _fullest_name(names, np.int64(span_names[span]))  # type: ignore[arg-type]
    count = 0
    for index in range(len(names)):
        if names[index].full_name == NONE or names[index].cues & AS_PLACE:
            names[count], indices[index] = names[index], count
            count += 1
    for span in range(len(spans)):
        span_names[span] = indices[span_names[span]]
    return count


@step
def _shortened(
    lists: WordLists, short: Name, names: NameTable, table: _ShortForms, spellings: Spellings, start: int, end: int
) -> int:
    """The person or body that a name is short for. It is spelled from ``start`` up to ``end``."""
    text, starts = spellings
    form = hash_of(text, start, end)
    person, body = _full_name(table, _OF_PERSON, form), _full_name(table, _OF_BODY, form)
    is_surname = person != NONE
    if is_surname and short.cues & (AFTER_MR | AFTER_MS):
        return _addressed(short, person, _full_name(table, _OF_MAN, form), _full_name(table, _OF_NO_MAN, form))
    person = person if is_surname else _full_name(table, _GIVEN, form)
    if person != NONE:
        tail = max(starts[person], starts[person + 1] - (end - start))
        has_initial = end > start + 1 and text[start + 1] == DOT
        lacks_only_given = has_initial or hash_of(text, tail, starts[person + 1]) == form
        person = person if _shortens_person(short, names[person], is_surname, lacks_only_given) else NONE
    if body != NONE and (person == NONE or short.type == ORGANISATION):
        head = starts[body]
        lacks_only_legal_form = before_legal_form(lists, text, head, starts[body + 1]) - head == end - start
        return body if _shortens_body(short, names[body], lacks_only_legal_form) else person
    return person


@step
def _addressed(short: Name, anyone: int, man: int, no_man: int) -> int:
    """Which person with this surname "Mr" or "Mrs" means. If none fits, it is someone the text does not name."""
    if short.cues & AFTER_MR or man == no_man == NONE:
        return anyone if man == NONE else man
    if no_man == NONE:
        short.number = UNKNOWN
    return no_man


@step
def _shortens_person(short: Name, full: Name, is_surname: bool, lacks_only_given: bool) -> bool:
    """Whether a name that is spelled as a short form of this person's really is one."""
    if short.number == UNKNOWN or short.is_changed:
        return True
    if not is_surname and full.number == UNKNOWN and full.cues & MANY_WORDS:
        return short.cues & GIVEN_NAME > 0  # Otherwise it may be two names, run together.
    if short.type == PERSON:
        # Known both with and without a middle name, they may be two people. The ranker judges each.
        return short.cues & ONE_WORD > 0 or lacks_only_given
    if short.cues & AS_FIRM:
        return False
    return (is_surname or (short.cues & GIVEN_NAME > 0 and not short.cues & AS_PLACE)) and full.span < short.body_span


@step
def _shortens_body(short: Name, full: Name, lacks_only_legal_form: bool) -> bool:
    """Whether a name that is spelled as a short form of this organisation's really is one."""
    if short.number == UNKNOWN:
        return True
    if lacks_only_legal_form:
        return short.type != PLACE
    if short.usual_kind == _A_PLACE and short.type != ORGANISATION:
        return False  # "China" is not China Mobile, nor "American" American Airlines.
    if short.usual_kind == _AN_ORGANISATION and full.number != UNKNOWN:
        return False  # Both are known, and the vote will find whether they are the same.
    # A headline may use a short form before the text gives the full one.
    return (short.type == ORGANISATION or short.usual_kind != _A_PERSON) and full.span < short.body_span


@step
def _spelled_out(acronym: Name, names: NameTable, table: _ShortForms, text: Codes, span: int, defined: int) -> int:
    """The name that an acronym stands for, or ``NONE``.

    ``span`` is the acronym's first in the body, and ``defined`` the name that it follows there in brackets.
    """
    letters = 0
    for code in text:
        letters += code != DOT
    full = _full_name(table, _INITIALS, undotted_hash(text, 0, len(text))) if letters > 1 else NONE
    if full in (NONE, defined) or acronym.number == UNKNOWN:
        return full
    return full if letters > 2 and names[full].type < UNTYPED and names[full].span < span else NONE


@step
def _is_bracketed(codes: Codes, spans: Ints, span: int) -> bool:
    """Whether only an opening bracket stands between a span and the one before."""
    brackets = 0
    for at in range(spans[span - 1, END], spans[span, START]):
        if codes[at] != _BRACKET and codes[at] not in _AROUND_BRACKET:
            return False
        brackets += codes[at] == _BRACKET
    return brackets == 1


@step
def _abbreviates_phrase(lists: WordLists, letters: Codes, tokens: TokenArrays, folded: Codes, first: int) -> bool:
    """Whether the text defines the acronym at this token by everyday words, as in "blood pressure (BP)"."""
    codes, start, _, word, shape, gap = tokens
    if first == 0 or codes[start[first] - 1] != _BRACKET or not 1 < len(letters) <= _LONGEST:
        return False
    for skips_words in range(2):
        left, token, is_everyday = len(letters), first - 1, True
        while left and token > 0 and start[token - 1] >= start[first] - _LONGEST_PHRASE:
            token -= 1
            is_lower = not TITLE <= shape[token] <= MIXED
            begins_word = word[token] != _HYPHEN and (gap[token] != GLUED or word[token - 1] == _HYPHEN)
            if not begins_word or (skips_words and is_lower and is_listed(lists, _ACRONYM_SKIPS, word[token])):
                continue
            if fold(folded, codes[start[token]]) != letters[left - 1]:
                break
            is_everyday &= not _is_kind_of_body(lists, word[token]) if is_lower else left < len(letters)
            left -= 1
        if not left:
            return is_everyday
    return False


@step
def _is_kind_of_body(lists: WordLists, word: np.uint64) -> bool:
    is_head = is_listed(lists, _ORGANISATION_HEADS, word)
    return is_head or is_listed(lists, _PARTS, word) or is_listed(lists, _OTHER_BODIES, word)


@allocating_step
def _list_short_forms(lists: WordLists, names: NameTable, spellings: Spellings, has_two_surnames: bool) -> _ShortForms:
    size = _ROOM * len(names) + 1
    table, text = _ShortForms(np.empty(size, np.uint64), np.zeros(size, np.int32)), spellings.text
    for index in range(len(names) - 1, -1, -1):
        name, start, end = names[index], spellings.starts[index], spellings.starts[index + 1]
        if name.cues & ONE_WORD or _count_words(text, start, end) > _LONGEST:
            continue
        if name.type == PERSON or (name.type >= OTHER and name.usual_kind == _A_PERSON):
            _add_person(lists, table, index, text, start, end, has_two_surnames)
            continue
        first_end = word_end(text, start, end)
        start = first_end + 1 if is_listed(lists, _ARTICLES, hash_of(text, start, first_end)) else start
        _add_acronyms(lists, table, index, text, start, end)
        if name.type == ORGANISATION:
            _add_body(lists, table, index, text, start, end, name.usual_kind == _AN_ORGANISATION)
    return table


@step
def _full_name(table: _ShortForms, role: int, form: np.uint64) -> int:
    """The index of the name that has this short form, or ``NONE``."""
    return int(table.names[_find(table, chain(form, role))] + NONE)


@step
def _add(table: _ShortForms, role: int, form: np.uint64, index: int) -> None:
    at = _find(table, chain(form, role))
    table.keys[at], table.names[at] = chain(form, role), index + 1


@step
def _find(table: _ShortForms, key: np.uint64) -> int:
    at = slot(key, len(table.keys))
    while table.names[at] and table.keys[at] != key:
        at = at + 1 if at + 1 < len(table.keys) else 0
    return at


@step
def _count_words(text: Codes, start: int, end: int) -> int:
    count = 1
    for at in range(start, end):
        count += text[at] == BLANK
    return count


@step
def _add_person(
    lists: WordLists, table: _ShortForms, index: int, text: Codes, start: int, end: int, has_two_surnames: bool
) -> None:
    """List "John", "Smith", "J. Smith", "John Smith" and "Paul Smith" for John Paul Smith.

    With two surnames, also "García" and "Juan García" for Juan García López.
    """
    given_end, last = word_end(text, start, end), word_start(text, start, end)
    given, surname = hash_of(text, start, given_end), hash_of(text, last, end)
    last_but_one = word_start(text, start, last - 1)
    if is_listed(lists, _GENERATIONS, surname):  # The son does not take the surname from a father who is named too.
        _add(table, _GIVEN, hash_of(text, last_but_one, before_comma(text, start, last - 1)), index)
        return
    if given == surname:  # Two mentions that a web page ran together.
        return
    _add(table, _GIVEN, given, index)
    _add(table, _OF_PERSON, surname, index)
    _add(table, _OF_MAN if is_listed(lists, _MENS_NAMES, given) else _OF_NO_MAN, surname, index)
    for at in range(last + 1, min(last + _LONGEST_PARTICLE + 1, end - 1)):
        if text[at] == _DASH and is_listed(lists, _PARTICLES, hash_of(text, last, at)):  # "Maliki" for "al-Maliki".
            _add(table, _GIVEN, hash_of(text, at + 1, end), index)
    if given_end - start > 2:
        initial = extend_hash(extend_hash(EMPTY_HASH, text[start]), DOT)
        _add(table, _OF_PERSON, continue_hash(initial, text, last - 1, end), index)
    if last_but_one > start:
        _add(table, _OF_PERSON, continue_hash(given, text, last - 1, end), index)
        _add(table, _OF_PERSON, hash_of(text, last_but_one, end), index)
        _add(table, _OF_PERSON, hash_of(text, given_end + 1, end), index)
        if has_two_surnames:
            _add(table, _OF_PERSON, hash_of(text, last_but_one, last - 1), index)
            _add(table, _OF_PERSON, hash_of(text, start, last - 1), index)


@step
def _add_acronyms(lists: WordLists, table: _ShortForms, index: int, text: Codes, at: int, end: int) -> None:
    """List a name's initials, with and without those of words such as "of"."""
    of_all = of_main_words = EMPTY_HASH
    while at < end:
        stop = word_end(text, at, end)
        of_all = extend_hash(of_all, text[at])
        if not is_listed(lists, _ACRONYM_SKIPS, hash_of(text, at, stop)):
            of_main_words = extend_hash(of_main_words, text[at])
        at = stop + 1
    _add(table, _INITIALS, of_all, index)
    _add(table, _INITIALS, of_main_words, index)


@step
def _add_body(
    lists: WordLists, table: _ShortForms, index: int, text: Codes, start: int, end: int, is_known: bool
) -> None:
    """List each start of an organisation's name; and for a team, such as the Chicago Bulls, its end."""
    last = word_start(text, start, end)
    if last == start or is_listed(lists, _PARTS, hash_of(text, last, end)):
        return
    at, may_be_team = start, is_known and is_listed(lists, _TEAM_ENDINGS, hash_of(text, end - 1, end))
    while at < last:
        stop = word_end(text, at, end)
        word = hash_of(text, at, stop)
        if at > start or not is_listed(lists, _ATTRIBUTES, word):
            _add(table, _OF_BODY, hash_of(text, start, before_comma(text, start, stop)), index)
        at, may_be_team = stop + 1, may_be_team and not is_listed(lists, _OF, word)
    if may_be_team:
        _add(table, _OF_BODY, hash_of(text, last, end), index)
        _add(table, _OF_BODY, hash_of(text, word_end(text, start, end) + 1, end), index)
