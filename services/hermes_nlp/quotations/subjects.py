"""Find the subject of a verb of speech in an outline: a name, a pronoun, or a noun such as "minister"."""

from hermes_nlp.kernels import Bytes, step
from hermes_nlp.quotations.outline import NONE
from hermes_nlp.quotations.wording import (
    AND,
    CAPITALISED,
    COLON,
    COMMA,
    CONJUNCTION,
    DEFINITE,
    FILLER,
    FIRM,
    HE,
    INDEFINITE,
    NAME,
    OF,
    ORGANISATION,
    PERSON,
    POSSESSIVE,
    PREPOSITION,
    QUOTATION,
    RELATIVE,
    ROLE,
    SENTENCE,
    SHE,
    SOURCE,
    SPOKESPERSON,
    WORD,
)

UNSPOKEN = -2
"""The subject of a verb that has none of its own, as in "dijo" or "and added"."""
_LONGEST_PHRASE = 12  # Items: "the former head of the Office of Management and Budget".


@step
def subject_of(symbols: Bytes, verb: int, inverts: bool) -> int:
    """Its item, ``UNSPOKEN`` or ``NONE``."""
    stop = verb
    while symbols[stop - 1] == FILLER:
        stop -= 1
    if is_pronoun(symbols[stop - 1]) and symbols[verb] != SOURCE:
        return stop - 1
    follows_speech = symbols[stop - 1 - (symbols[stop - 1] == COMMA)] == QUOTATION
    is_inverted = follows_speech or symbols[verb] == SOURCE
    before = NONE if is_inverted else _subject_before(symbols, stop)
    if is_inverted or (inverts and (before < 0 or symbols[before] == ORGANISATION)):
        after = _subject_after(symbols, verb + 1 + (symbols[verb] == SOURCE and symbols[verb + 1] == PREPOSITION))
        if is_inverted or (after >= 0 and symbols[after] <= PERSON):
            return after
    return before


@step
def is_pronoun(symbol: int) -> bool:
    return symbol in (HE, SHE)


@step
def is_role(symbol: int) -> bool:
    return symbol in (ROLE, SPOKESPERSON)


@step
def head(symbols: Bytes, first: int) -> int:
    """Who the noun phrase that begins here is about: its person, or else its first noun, or ``NONE``.

    The person in "the head of Acme Ana Varn" is the head. The one in "an aide to Ana Varn" or "Varn's aide" is not.
    """
    noun, body, outlet, governed, titled = NONE, NONE, NONE, False, False
    for item in range(first, first + _LONGEST_PHRASE):
        symbol, previous = symbols[item], symbols[item - 1]
        if symbol <= CONJUNCTION or (symbol == PREPOSITION and not _is_outlet(symbols, item)):
            break
        if is_pronoun(symbol):
            return item if item == first else NONE
        if symbol == PERSON and not _modifies(symbols, item):
            is_named_post = previous in (CAPITALISED, ORGANISATION, NAME)
            if not governed or (is_named_post and not titled and (noun == NONE or symbols[noun] != SPOKESPERSON)):
                return item
        if symbol == ORGANISATION and body == NONE and item > outlet:
            body = item
        if symbol == PREPOSITION:
            outlet = item + 1 + (symbols[item + 1] == DEFINITE)
        elif symbol == OF:
            governed, titled = True, False
        elif governed:
            titled |= is_role(symbol)
        elif is_role(symbol) or (symbol == FIRM and noun == NONE) or (item == body and not _modifies(symbols, item)):
            noun = item if noun == NONE or symbols[noun] != ORGANISATION else noun
    return body if noun != NONE and symbols[noun] == SPOKESPERSON and body != NONE else noun


@step
def _is_outlet(symbols: Bytes, preposition: int) -> bool:
    """As in "a déclaré à l'AFP Anne Roux", where the subject is yet to come."""
    return bool(symbols[preposition + 1 + (symbols[preposition + 1] == DEFINITE)] == ORGANISATION)


@step
def _modifies(symbols: Bytes, name: int) -> bool:
    """Whether a name only describes a noun, or is one of several."""
    following, second = symbols[name + 1], symbols[name + 2]
    if following == AND:
        return bool(second == symbols[name] or is_role(second) or second == CAPITALISED)
    is_noun = is_role(following) or following in (CAPITALISED, PERSON)
    return bool(following == POSSESSIVE or is_noun or (following == WORD and is_role(second)))


@step
def _phrase_end(symbols: Bytes, item: int) -> int:
    while symbols[item] > CONJUNCTION:
        item += 1
    return item


@step
def _subject_after(symbols: Bytes, first: int) -> int:
    while symbols[first] == FILLER:
        first += 1
    if symbols[first] <= CONJUNCTION:
        return UNSPOKEN
    found, end = head(symbols, first), _phrase_end(symbols, first)
    if found != NONE and symbols[found] <= PERSON:
        return found
    # As in "said the head of Acme, Ana Varn."
    is_apposed = symbols[end] == COMMA and symbols[end + 1] == PERSON and symbols[end + 2] <= COMMA
    if is_apposed and (symbols[first] != PREPOSITION or found != NONE):
        return end + 1
    return UNSPOKEN if symbols[first] == PREPOSITION and found == NONE and not _names_person(symbols, first) else found


@step
def _names_person(symbols: Bytes, item: int) -> bool:
    while symbols[item] > CONJUNCTION and symbols[item] != PERSON:
        item += 1
    return bool(symbols[item] == PERSON)


@step
def _subject_before(symbols: Bytes, stop: int) -> int:
    """The subject that ends at ``stop``, or that ends before an aside which does: "Ana Varn, 45, said"."""
    last = symbols[stop - 1]
    if last == RELATIVE:
        name = stop - 2 - (symbols[stop - 2] == COMMA)
        return name if symbols[name] == PERSON and symbols[name - 1] != OF else NONE
    if last <= SENTENCE or last == AND:
        return UNSPOKEN
    found, end = NONE, stop - (last == COMMA)
    while True:
        first = end
        while symbols[first - 1] > CONJUNCTION:
            first -= 1
        is_relative = symbols[first - 1] == RELATIVE or (symbols[first - 1] == CONJUNCTION and symbols[first] == WORD)
        subject = NONE if is_relative else _whole_phrase(symbols, first, end)
        if subject != NONE and symbols[first - 1] == AND and symbols[first - 2] == symbols[subject]:
            return NONE
        if last != COMMA:
            return subject
        if subject != NONE and symbols[subject] == PERSON:
            if found != NONE and symbols[found] == PERSON:
                return NONE
            found = subject
        elif found == NONE or symbols[found] != PERSON:
            found = subject if symbols[first - 1] <= QUOTATION else NONE
        if symbols[first - 1] <= COLON or stop - first > 4 * _LONGEST_PHRASE:
            return found
        if symbols[first - 1] != COMMA and found != NONE:
            return found
        end = first - 1


@step
def _whole_phrase(symbols: Bytes, first: int, stop: int) -> int:
    """The head of a phrase, unless more follows it than "of Acme" or "on Monday"."""
    while first < stop and (
        symbols[first] == FILLER or (symbols[first] == PREPOSITION and symbols[first + 1] == FILLER)
    ):
        first += 1
    found = head(symbols, first) if first < stop else NONE
    if found == NONE or found + 1 == stop:
        return found
    following = symbols[found + 1]
    is_spoken_for = symbols[found] == ORGANISATION and symbols[stop - 1] == SPOKESPERSON
    is_placed = (following in (OF, PREPOSITION)) and not _names_person(symbols, found + 1)
    return found if is_spoken_for or (is_placed and symbols[first] != INDEFINITE) else NONE
