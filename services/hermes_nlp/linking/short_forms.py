"""Let a surname, short name or acronym follow the full name that the document gives, known or not."""

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kb.search import UNKNOWN
from hermes_nlp.kernels import Codes, Ints, allocating_step, step
from hermes_nlp.linking import english
from hermes_nlp.linking.names import NOBODY, Name, NameTable
from hermes_nlp.linking.shortenings import (
    GIVEN,
    INITIALS,
    LONGEST,
    OF_BODY,
    OF_MAN,
    OF_NO_MAN,
    OF_PERSON,
    SMALL_WORDS,
    Shortenings,
    full_name,
    list_shortenings,
)
from hermes_nlp.linking.spellings import DOT, Spellings, before_legal_form, hash_of, undotted_hash
from hermes_nlp.linking.spots import (
    AFTER_MR,
    AFTER_MS,
    AS_PLACE,
    BOUND,
    CUES,
    END,
    FIRST,
    GIVEN_NAME,
    MANY_WORDS,
    NO_SMALLS,
    ONE_WORD,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    START,
    UNTYPED,
    WANTED,
)
from hermes_nlp.text.words import GLUED, MIXED, TITLE, TokenArrays, contains, fold, word_set

_LONGEST_PHRASE = 120  # Characters that an acronym may stand for.
_KINDS_OF_BODY, _HYPHEN = word_set(english.KINDS_OF_BODY), word_set("-")[0]
_A_PERSON, _AN_ORGANISATION, _A_PLACE = int(Kind.PERSON), int(Kind.ORGANISATION), int(Kind.PLACE)
_HASH, _BRACKET = b"#("
_AROUND_BRACKET = tuple(map(ord, ' "“'))


@allocating_step
def follow_full_names(
    names: NameTable, owners: Ints, spellings: Spellings, spots: Ints, tokens: TokenArrays, folded: Codes
) -> NameTable:
    """Return the names that follow no other, and change each spot's owner to its place among them."""
    table, text = list_shortenings(names, spellings), spellings.text
    for place in range(len(names)):
        name, start, end = names[place], spellings.starts[place], spellings.starts[place + 1]
        while start < end and text[start] == _HASH:
            start += 1
        spot, full = min(name.body_spot, len(spots) - 1), NOBODY
        if name.cues & (NO_SMALLS | ONE_WORD | BOUND) == NO_SMALLS | ONE_WORD:
            defined = owners[spot - 1] if _is_bracketed(tokens.codes, spots, spot) else NOBODY
            full = _spelled_out(name, names, table, text[start:end], spot, defined)
        if full == NOBODY and not name.cues & BOUND:
            full = _shortened(name, names, table, spellings, start, end)
        if full != NOBODY:
            _follow(names, place, full)
        elif name.cues & NO_SMALLS and _abbreviates_phrase(text[start:end], tokens, folded, spots[spot, FIRST]):
            name.type, name.number = OTHER, UNKNOWN
    return names[: _drop_followers(names, owners, spots, np.empty(len(names), np.int32))]


@step
def _follow(names: NameTable, place: int, full: int) -> None:
    """Where a person's surname is also used as a place, as in "born in Jordan", only its other spots follow."""
    short = names[place]
    names[full].cues |= short.cues & WANTED
    if _last_leader(names, full) != place:
        short.leader, may_be_place = full, short.type == PLACE or short.usual_kind == _A_PLACE
        if may_be_place and short.cues & AS_PLACE and names[full].type == PERSON:
            short.type = PLACE
        else:
            short.cues &= ~AS_PLACE


@step
def _last_leader(names: NameTable, place: int) -> int:
    while names[place].leader != NOBODY:
        place = names[place].leader
    return place


@step
def _drop_followers(names: NameTable, owners: Ints, spots: Ints, places: Ints) -> int:
    for spot in range(len(spots)):
        if not spots[spot, CUES] & names[owners[spot]].cues & AS_PLACE:
            owners[spot] = _last_leader(names, np.int64(owners[spot]))  # type: ignore[arg-type]
    count = 0
    for place in range(len(names)):
        if names[place].leader == NOBODY or names[place].cues & AS_PLACE:
            names[count], places[place] = names[place], count
            count += 1
    for spot in range(len(spots)):
        owners[spot] = places[owners[spot]]
    return count


@step
def _shortened(short: Name, names: NameTable, table: Shortenings, spellings: Spellings, start: int, end: int) -> int:
    """The person or body that a name is short for. It is spelled from ``start`` up to ``end``."""
    text, starts = spellings
    form = hash_of(text, start, end)
    person, body = full_name(table, OF_PERSON, form), full_name(table, OF_BODY, form)
    is_surname = person != NOBODY
    if is_surname and short.cues & (AFTER_MR | AFTER_MS):
        return _addressed(short, person, full_name(table, OF_MAN, form), full_name(table, OF_NO_MAN, form))
    person = person if is_surname else full_name(table, GIVEN, form)
    if person != NOBODY:
        tail = max(starts[person], starts[person + 1] - (end - start))
        has_initial = end > start + 1 and text[start + 1] == DOT
        lacks_only_given = has_initial or hash_of(text, tail, starts[person + 1]) == form
        person = person if _shortens_person(short, names[person], is_surname, lacks_only_given) else NOBODY
    if body != NOBODY and (person == NOBODY or short.type == ORGANISATION):
        head = starts[body]
        lacks_only_legal_form = before_legal_form(text, head, starts[body + 1]) - head == end - start
        return body if _shortens_body(short, names[body], lacks_only_legal_form) else person
    return person


@step
def _addressed(short: Name, anyone: int, man: int, no_man: int) -> int:
    """Which of those with this surname is its Mr or Mrs. If none can be, it is someone the text does not name."""
    if short.cues & AFTER_MR or man == no_man == NOBODY:
        return anyone if man == NOBODY else man
    if no_man == NOBODY:
        short.number = UNKNOWN
    return no_man


@step
def _shortens_person(short: Name, full: Name, is_surname: bool, lacks_only_given: bool) -> bool:
    if short.number == UNKNOWN or short.is_changed:
        return True
    if not is_surname and full.number == UNKNOWN and full.cues & MANY_WORDS:
        return short.cues & GIVEN_NAME > 0  # Otherwise it may be two names, run together.
    if short.type == PERSON:
        # Known both with and without a middle name, they may be two people. The ranker judges each.
        return short.cues & ONE_WORD > 0 or lacks_only_given
    return is_surname and full.spot < short.body_spot


@step
def _shortens_body(short: Name, full: Name, lacks_only_legal_form: bool) -> bool:
    if short.number == UNKNOWN:
        return True
    if lacks_only_legal_form:
        return short.type != PLACE
    if short.usual_kind == _A_PLACE and short.type != ORGANISATION:
        return False  # "China" is not China Mobile, nor "American" American Airlines.
    if short.usual_kind == _AN_ORGANISATION and full.number != UNKNOWN:
        return False  # Both are known, and the vote will find whether they are the same.
    # A headline may use a short form before the text gives the full one.
    return (short.type == ORGANISATION or short.usual_kind != _A_PERSON) and full.spot < short.body_spot


@step
def _spelled_out(acronym: Name, names: NameTable, table: Shortenings, text: Codes, spot: int, defined: int) -> int:
    """``spot`` is the acronym's first in the body, and ``defined`` the name that it follows there in brackets."""
    letters = 0
    for code in text:
        letters += code != DOT
    full = full_name(table, INITIALS, undotted_hash(text, 0, len(text))) if letters > 1 else NOBODY
    if full in (NOBODY, defined) or acronym.number == UNKNOWN:
        return full
    return full if letters > 2 and names[full].type < UNTYPED and names[full].spot < spot else NOBODY


@step
def _is_bracketed(codes: Codes, spots: Ints, spot: int) -> bool:
    """Whether only an opening bracket stands between a spot and the one before."""
    brackets = 0
    for at in range(spots[spot - 1, END], spots[spot, START]):
        if codes[at] != _BRACKET and codes[at] not in _AROUND_BRACKET:
            return False
        brackets += codes[at] == _BRACKET
    return brackets == 1


@step
def _abbreviates_phrase(letters: Codes, tokens: TokenArrays, folded: Codes, first: int) -> bool:
    """Whether the text defines the acronym at this token by everyday words, as in "blood pressure (BP)"."""
    codes, start, _, word, shape, gap = tokens
    if first == 0 or codes[start[first] - 1] != _BRACKET or not 1 < len(letters) <= LONGEST:
        return False
    for skips_small_words in range(2):
        left, token, is_everyday = len(letters), first - 1, True
        while left and token > 0 and start[token - 1] >= start[first] - _LONGEST_PHRASE:
            token -= 1
            is_small = not TITLE <= shape[token] <= MIXED
            begins_word = word[token] != _HYPHEN and (gap[token] != GLUED or word[token - 1] == _HYPHEN)
            if not begins_word or (skips_small_words and is_small and contains(SMALL_WORDS, word[token])):
                continue
            if fold(folded, codes[start[token]]) != letters[left - 1]:
                break
            is_everyday &= not contains(_KINDS_OF_BODY, word[token]) if is_small else left < len(letters)
            left -= 1
        if not left:
            return is_everyday
    return False
