"""Give each quotation of an outline its verb of speech, and trace that verb's subject to a name."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel, step
from hermes_nlp.quotations.outline import NONE, Mentions, Outline, ends_sentence, last_sign, outline, runs_on
from hermes_nlp.quotations.subjects import UNSPOKEN, head, is_pronoun, is_role, subject_of
from hermes_nlp.quotations.wording import (
    COLON,
    COMMA,
    CONJUNCTION,
    DEFINITE,
    FIRM,
    FORMER,
    HE,
    MANS_NAME,
    OF,
    ORGANISATION,
    OTHER_VOICE,
    PERSON,
    PREPOSITION,
    QUOTATION,
    RELATIVE,
    SENTENCE,
    SOURCE,
    VERB,
    WORD,
    Wording,
)
from hermes_nlp.tables import look_up
from hermes_nlp.text.words import DIGITS, LOWER, TITLE, TokenArrays

_NOT_SPEECH = -2
_REACH = 3  # Sentences of narration that name nobody, after which "she" may be anyone.
_FARTHEST_VERB = 30  # Items between a quotation and its verb.
_FARTHEST_ROLE = 5  # Items between a name and its role: "minister for the economy Ana Varn".
_ROLES_REMEMBERED = 2000  # Items, which is several articles' length. It keeps the work linear in a book.
_SHORTEST_FRAGMENT = 4  # Words. Fewer within a sentence are as often a term, or scare quotes.
_SMALL_WORD = 4  # Letters. A title gives capitals to all longer words.


class _Text(NamedTuple):
    tokens: TokenArrays
    items: Outline
    mentions: Mentions
    speaker: Ints
    """For each verb and quotation among the items, its speaker's mention or ``NONE``."""
    pronoun: Bytes
    """For each entity, ``HE`` or ``SHE`` once that is known."""


@kernel
def find_quotations(
    codes: Codes,
    start: Ints,
    end: Ints,
    word: Hashes,
    shape: Bytes,
    gap: Bytes,
    bounds: Ints,
    mention_tokens: Ints,
    mention_entities: Ints,
    mention_symbols: Bytes,
    entities: int,
    symbols: Hashes,
    marks: Ints,
    asides: Ints,
    inverts: bool,
    drops_subject: bool,
) -> Ints:
    """Return a row for each quotation: its offsets in ``codes``, and its speaker's mention or ``NONE``."""
    tokens, wording = TokenArrays(codes, start, end, word, shape, gap), Wording(symbols, marks, asides, inverts, False)
    mentions = Mentions(mention_tokens, mention_entities, mention_symbols)
    items = outline(tokens, bounds, mentions, wording)
    text = _Text(tokens, items, mentions, np.empty(len(items.symbol), np.int32), np.empty(entities, np.uint8))
    found = np.empty((len(items.symbol), 3), np.int32)
    _note_men(text, symbols)
    return found[: _read(text, inverts, drops_subject, found)]


@step
def _note_men(text: _Text, symbols: Hashes) -> None:
    for entity in range(len(text.pronoun)):
        text.pronoun[entity] = 0
    for mention in range(len(text.mentions.entity)):
        if look_up(symbols, text.tokens.word[text.mentions.tokens[mention, 0]]) == MANS_NAME:
            text.pronoun[text.mentions.entity[mention]] = HE


@step
def _read(text: _Text, inverts: bool, drops_subject: bool, found: Ints) -> int:
    """The focus is the mention of whom the text is about just now. ``voice`` spoke in the sentence before."""
    symbols, count, first, focus, idle, voice = text.items.symbol, 0, 1, NONE, 0, NONE
    for stop in range(1, len(symbols)):
        if symbols[stop] > SENTENCE:
            continue
        if first < stop:
            opening = head(symbols, first)
            spoke, speaker = _read_verbs(text, first, stop, opening, focus, inverts, drops_subject)
            count, quoted = _read_quotations(text, first, stop, voice, found, count)
            voice = NONE if symbols[stop] != SENTENCE else speaker if quoted == _NOT_SPEECH else quoted
            if spoke or _names_anyone(text, first, stop, opening):
                focus, idle = speaker if spoke else _subject_in_focus(text, first, stop, opening, focus), 0
            elif symbols[first] != QUOTATION:
                focus, idle = focus if idle < _REACH else NONE, idle + 1
        first = stop + 1
    return count


@step
def _read_verbs(
    text: _Text, first: int, stop: int, opening: int, focus: int, inverts: bool, drops_subject: bool
) -> tuple[bool, int]:
    """Note who is behind each verb of a sentence. Return whether it has one, and who spoke if only one party did."""
    symbols, spoke, speaker = text.items.symbol, False, NONE
    for verb in range(first, stop):
        text.speaker[verb] = NONE
        if symbols[verb] != VERB and symbols[verb] != SOURCE:
            continue
        subject = subject_of(symbols, verb, inverts)
        if symbols[verb] == SOURCE and subject < 0:
            symbols[verb] = WORD
            continue
        is_further = subject == UNSPOKEN and symbols[first] != QUOTATION and verb > first + 2
        if is_further and not spoke and opening != NONE and opening < verb:  # As in "Varn left and said".
            subject = opening
        if subject >= 0:
            text.speaker[verb] = _traced(text, subject, first, opening, focus)
        elif subject == UNSPOKEN and (spoke or drops_subject):
            text.speaker[verb] = speaker if spoke else NONE if is_further else focus
        is_other = spoke and text.speaker[verb] != NONE and not _is_same(text, speaker, text.speaker[verb] + 0)
        spoke, speaker = True, NONE if is_other else speaker if spoke else text.speaker[verb] + 0
    return spoke, speaker


@step
def _is_same(text: _Text, one: int, other: int) -> bool:
    return one != NONE and other != NONE and text.mentions.entity[one] == text.mentions.entity[other]


@step
def _traced(text: _Text, subject: int, first: int, opening: int, focus: int) -> int:
    """The mention that a subject is, or safely stands for."""
    symbols, mentions = text.items.symbol, text.mentions
    symbol = symbols[subject]
    if symbol in (PERSON, ORGANISATION):
        return int(text.items.mention[subject])
    focus = _subject_in_focus(text, first, subject, opening if opening < subject else NONE, focus)
    if focus == NONE or not (is_pronoun(symbol) or _is_definite(symbols, subject)):
        return NONE
    if symbol == FIRM:
        return focus if _is_main_organisation(mentions, focus) else NONE
    if mentions.symbol[focus] != PERSON:
        return NONE
    if is_role(symbol):
        return focus if _has_role(text, focus, subject) else NONE
    if not text.pronoun[mentions.entity[focus]]:
        text.pronoun[mentions.entity[focus]] = symbol
    return focus if text.pronoun[mentions.entity[focus]] == symbol else NONE


@step
def _is_definite(symbols: Bytes, noun: int) -> bool:
    """ "The minister" may be someone who was named. "The French minister" or "the minister of trade" may be new."""
    return bool(symbols[noun - 1] == DEFINITE and symbols[noun + 1] != OF)


@step
def _is_main_organisation(mentions: Mentions, mention: int) -> bool:
    """Entities are in the order of their salience."""
    for other in range(len(mentions.entity)):
        if mentions.symbol[other] == ORGANISATION and mentions.entity[other] < mentions.entity[mention]:
            return False
    return bool(mentions.symbol[mention] == ORGANISATION)


@step
def _has_role(text: _Text, mention: int, role: int) -> bool:
    """Whether the text has called this person so, before or after the name."""
    items = text.items
    for name in range(max(role - _ROLES_REMEMBERED, _FARTHEST_ROLE), role):
        if items.symbol[name] == PERSON and _is_same(text, items.mention[name] + 0, mention):
            for way in range(-1, 2, 2):
                is_apposed = items.symbol[name + 1] == COMMA
                item = name + way + (way > 0 and is_apposed)
                while (
                    abs(item - name) <= _FARTHEST_ROLE and items.symbol[item] > CONJUNCTION and (way < 0 or is_apposed)
                ):
                    if items.symbol[item - 1] != FORMER and _ends_with(
                        text.tokens, items.first[item], items.first[role]
                    ):
                        return True
                    item += way
    return False


@step
def _ends_with(tokens: TokenArrays, word: int, ending: int) -> bool:
    """A "Finanzminister" is a "Minister". The first letter is left out, as it may be a capital."""
    length = tokens.end[ending] - tokens.start[ending]
    is_same = tokens.end[word] - tokens.start[word] >= length
    for back in range(1, length if is_same else 1):
        is_same &= tokens.codes[tokens.end[word] - back] == tokens.codes[tokens.end[ending] - back]
    return bool(is_same)


@step
def _names_anyone(text: _Text, first: int, stop: int, opening: int) -> bool:
    found = opening != NONE
    for item in range(first, stop):
        found |= text.items.symbol[item] == PERSON
    return found


@step
def _subject_in_focus(text: _Text, first: int, stop: int, opening: int, focus: int) -> int:
    """Who is in focus after these items: the name that opens them, or else the same as before; nobody if in doubt."""
    items = text.items
    if opening != NONE and is_pronoun(items.symbol[opening]):
        return focus
    if opening != NONE:
        focus = items.mention[opening] + 0
    rival = PERSON if focus == NONE else text.mentions.symbol[focus] + 0
    for item in range(first, stop):
        if PERSON <= items.symbol[item] <= rival and not _is_same(text, focus, items.mention[item] + 0):
            return NONE
    return focus


@step
def _read_quotations(text: _Text, first: int, stop: int, voice: int, found: Ints, count: int) -> tuple[int, int]:
    """Add a sentence's quotations to ``found``. Return their count, and the last one's speaker or ``_NOT_SPEECH``."""
    tokens, items, last = text.tokens, text.items, _NOT_SPEECH
    for item in range(first, stop):
        speaker = _speaker(text, item, first, stop, voice) if items.symbol[item] == QUOTATION else _NOT_SPEECH
        if speaker != _NOT_SPEECH:
            sign = last_sign(tokens, items.stop[item] + 0)
            end = items.stop[item] - 1 - (runs_on(sign) and not ends_sentence(sign))
            found[count, 0], found[count, 1], found[count, 2] = (
                tokens.start[items.first[item]],
                tokens.end[end],
                speaker,
            )
            count, last = count + 1, speaker
    return count, last


@step
def _speaker(text: _Text, item: int, first: int, stop: int, voice: int) -> int:
    """A quotation's speaker, ``NONE`` or ``_NOT_SPEECH``."""
    tokens, symbols = text.tokens, text.items.symbol
    begin, end = text.items.first[item] + 0, text.items.stop[item] + 0
    words, is_title = _count_words(tokens, begin, end)
    sign = last_sign(tokens, end)
    if is_title or not words:
        return _NOT_SPEECH
    if item == first and item + 1 == stop:
        return voice if ends_sentence(sign) or words >= 2 * _SHORTEST_FRAGMENT else _NOT_SPEECH
    is_whole = item == first or symbols[item - 1] == COLON or (symbols[item - 1] == COMMA and words > 1)
    is_cased = tokens.shape[begin] == LOWER or (symbols[item - 1] == VERB and (ends_sentence(sign) or runs_on(sign)))
    if not is_whole and (words < _SHORTEST_FRAGMENT or not is_cased):
        return _NOT_SPEECH
    verb = _verb_before(text, item, first)
    if verb == NONE and (runs_on(sign) or symbols[item + 1] == COMMA or item == first):
        verb = _verb_after(symbols, item, first, stop)
    if verb == NONE and item >= first + 2 and _is_label(symbols, first, item - 1):
        return int(text.items.mention[item - 2])
    if verb == NONE or symbols[verb] == OTHER_VOICE:
        return NONE if is_whole and ends_sentence(sign) and words >= _SHORTEST_FRAGMENT else _NOT_SPEECH
    return int(text.speaker[verb]) if is_whole or text.speaker[verb] != NONE else _NOT_SPEECH


@step
def _count_words(tokens: TokenArrays, first: int, stop: int) -> tuple[int, bool]:
    """How many words there are, and whether they have the capitals of a title."""
    words, capitals, is_title = 0, 0, tokens.shape[first] != LOWER
    for token in range(first, stop):
        words += tokens.shape[token] <= DIGITS
        capitals += token > first and tokens.shape[token] == TITLE
        is_title &= tokens.shape[token] != LOWER or tokens.end[token] - tokens.start[token] <= _SMALL_WORD
    return words, bool(is_title and capitals > 0 and 3 * (capitals + 1) > words + 1)


@step
def _is_label(symbols: Bytes, first: int, colon: int) -> bool:
    """As in ``Minister Varn: "…"``."""
    is_label = symbols[colon] == COLON and symbols[colon - 1] == PERSON
    for item in range(first, colon - 1):
        is_label &= symbols[item] > PERSON and symbols[item] != WORD and not OF <= symbols[item] <= PREPOSITION
    return bool(is_label)


@step
def _verb_before(text: _Text, item: int, first: int) -> int:
    """The nearest verb of speech, unless someone other than its subject comes between, whose words these may be."""
    symbols, between = text.items.symbol, NONE
    for verb in range(item - 1, max(first, item - _FARTHEST_VERB) - 1, -1):
        if VERB <= symbols[verb] <= OTHER_VOICE:
            return verb if between == NONE or _is_same(text, between, text.speaker[verb] + 0) else NONE
        is_governed = OF <= symbols[verb - 1] <= PREPOSITION and symbols[verb + 1] != RELATIVE
        if symbols[verb] == PERSON and not is_governed:
            if between != NONE:
                return NONE
            between = text.items.mention[verb] + 0
    return NONE


@step
def _verb_after(symbols: Bytes, item: int, first: int, stop: int) -> int:
    """The verb of the clause that follows. Words within a sentence that names someone may be that person's."""
    for before in range(first, item):
        if HE <= symbols[before] <= PERSON or VERB <= symbols[before] <= OTHER_VOICE:
            return NONE
    opener = symbols[item + 1 + (symbols[item + 1] == COMMA)]
    if opener in (QUOTATION, PREPOSITION) or RELATIVE <= opener <= CONJUNCTION:
        return NONE
    for verb in range(item + 1, min(stop, item + _FARTHEST_VERB)):
        if VERB <= symbols[verb] <= OTHER_VOICE and symbols[verb - 1] != RELATIVE:
            return verb
    return NONE
