"""A text in outline: a symbol for each word of the narration, and one for each whole name and quotation."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Ints, allocating_step, step
from hermes_nlp.quotations.wording import (
    CAPITALISED,
    COLON,
    COMMA,
    CONJUNCTION,
    FILLER,
    HE,
    MANS_NAME,
    PARAGRAPH,
    QUOTATION,
    SENTENCE,
    SHE,
    VERB,
    WORD,
    Wording,
)
from hermes_nlp.tables import look_up
from hermes_nlp.text.words import GLUED, LINE, LOWER, PUNCTUATION, UNCASED, TokenArrays
from hermes_nlp.text.words import PARAGRAPH as BLANK_LINE

NONE = -1
_MARGIN = 3  # Paragraph ends on either side, so that rules may look this far without a test.
_LONGEST_QUOTATION = 1000  # Tokens. A mark that is open for longer was never closed.
_DEEPEST = 3  # Quotations within quotations. More such marks were never closed.
_LONGEST_BRACKET = 15  # Tokens: a party, an age or a ticker.
_LONGEST_ASIDE = 25  # Tokens: a verb, and a name with its post.
_APOSTROPHE, _CURLY_APOSTROPHE, _BRACKET, _CLOSING_BRACKET, _HYPHEN, _COMMA, _STOP = map(ord, "'’()-,.")
_QUESTION, _EXCLAMATION = map(ord, "?!")


class Outline(NamedTuple):
    """Each item's symbol, its first and stop token, and its mention if it is a name."""

    symbol: Bytes
    first: Ints
    stop: Ints
    mention: Ints


class Mentions(NamedTuple):
    """Each one's first and stop token, its place among the entities, and its symbol."""

    tokens: Ints
    entity: Ints
    symbol: Bytes


@allocating_step
def outline(tokens: TokenArrays, bounds: Ints, mentions: Mentions, wording: Wording) -> Outline:
    """``bounds`` are those of the body's sentences."""
    size = 2 * len(tokens.word) + 2 * _MARGIN
    symbol, first, stop = np.empty(size, np.uint8), np.empty(size, np.int32), np.empty(size, np.int32)
    mention = np.empty(size, np.int32)
    count = _fill(tokens, bounds, mentions, wording, Outline(symbol, first, stop, mention))
    return Outline(symbol[:count], first[:count], stop[:count], mention[:count])


@step
def last_sign(tokens: TokenArrays, stop: int) -> int:
    return int(tokens.codes[tokens.start[stop - 1]])


@step
def runs_on(sign: int) -> bool:
    """Whether a quotation that ends so may go on with "he said"."""
    return sign in (_COMMA, _QUESTION, _EXCLAMATION)


@step
def ends_sentence(sign: int) -> bool:
    return sign in (_STOP, _QUESTION, _EXCLAMATION)


@step
def _fill(tokens: TokenArrays, bounds: Ints, mentions: Mentions, wording: Wording, items: Outline) -> int:
    count, token, sentence, mention = 0, bounds[0] + 0, 0, 0
    resume, close = NONE, NONE  # Where an interrupted quotation goes on, and its closing mark.
    for _ in range(_MARGIN):
        count = _add(items, count, PARAGRAPH, token, token, NONE)
    while token < len(tokens.word):
        while bounds[sentence] < token:
            sentence += 1
        while mention < len(mentions.entity) and mentions.tokens[mention, 0] < token:
            mention += 1
        if bounds[sentence] == token and _is_break(tokens, items, count, token):
            count = _add(items, count, PARAGRAPH if tokens.gap[token] >= LINE else SENTENCE, token, token, NONE)
        if token > resume and tokens.shape[token] == PUNCTUATION:
            close = _closing_mark(tokens, wording.marks, token)
            resume = token + 1 if close > token + 1 else NONE
        elif token == resume:
            stop, resume = _next_aside(tokens, wording, token, close)
            count = _add(items, count, QUOTATION, token, stop, NONE)
            token = stop + (stop == close)
            continue
        if mention < len(mentions.entity) and mentions.tokens[mention, 0] == token:
            stop = mentions.tokens[mention, 1] + 0
            count, token = _add(items, count, mentions.symbol[mention] + 0, token, stop, mention), stop
        else:
            symbol = _symbol(tokens, wording, token)
            if symbol:
                count = _add(items, count, symbol, token, token + 1, NONE)
            token = _after_brackets(tokens, token) if token > resume else token + 1
    for _ in range(_MARGIN):
        count = _add(items, count, PARAGRAPH, token, token, NONE)
    return count


@step
def _add(items: Outline, count: int, symbol: int, first: int, stop: int, mention: int) -> int:
    items.symbol[count], items.first[count], items.stop[count], items.mention[count] = symbol, first, stop, mention
    return count + 1


@step
def _is_break(tokens: TokenArrays, items: Outline, count: int, token: int) -> bool:
    """A sentence goes on from a colon to a mark, and after the question in ``"Why?" Ana asked``."""
    if items.symbol[count - 1] == QUOTATION and tokens.gap[token] < LINE and items.symbol[count - 2] <= SENTENCE:
        return not runs_on(last_sign(tokens, items.stop[count - 1] + 0))
    is_introduced = items.symbol[count - 1] == COLON and tokens.shape[token] == PUNCTUATION
    return bool(items.symbol[count - 1] > SENTENCE and not is_introduced)


@step
def _symbol(tokens: TokenArrays, wording: Wording, token: int) -> int:
    """0 for a sign that means nothing here, such as the hyphen of "dit-il"."""
    symbol, shape = look_up(wording.symbols, tokens.word[token]), tokens.shape[token]
    if shape >= PUNCTUATION:
        return 0 if last_sign(tokens, token + 1) == _HYPHEN and tokens.gap[token] == GLUED else symbol
    return symbol if symbol and symbol != MANS_NAME else CAPITALISED if LOWER < shape < UNCASED else WORD


@step
def _after_brackets(tokens: TokenArrays, token: int) -> int:
    if last_sign(tokens, token + 1) == _BRACKET:
        for at in range(token + 1, min(token + _LONGEST_BRACKET, len(tokens.word))):
            if last_sign(tokens, at + 1) == _CLOSING_BRACKET:
                return at + 1
    return token + 1


@step
def _closing_mark(tokens: TokenArrays, marks: Ints, opening: int) -> int:
    """The token that closes a quotation which opens here, or ``NONE``.

    One that does not begin in mid-sentence may run over paragraphs, each of which may open it again.
    """
    if not _opens(tokens, marks, opening):
        return NONE
    opener, depth, is_reopened = last_sign(tokens, opening + 1), 1, True
    is_whole = tokens.gap[opening] >= LINE or tokens.shape[opening - 1] == PUNCTUATION
    for token in range(opening + 1, min(opening + _LONGEST_QUOTATION, len(tokens.word))):
        sign = last_sign(tokens, token + 1)
        if tokens.gap[token] == BLANK_LINE or (tokens.gap[token] == LINE and sign == opener):
            if not is_whole or depth > 1 or (sign == opener and not is_reopened):
                return NONE
            is_reopened = is_reopened and sign == opener
        elif tokens.shape[token] != PUNCTUATION:
            continue
        elif _opens(tokens, marks, token):
            is_nested = _share_a_closer(marks, opener, sign)
            if is_nested and (depth == _DEEPEST or not is_reopened):
                return NONE
            depth += is_nested
        elif _closes(marks, opener, sign):
            is_apostrophe = sign in (_APOSTROPHE, _CURLY_APOSTROPHE)
            depth -= not is_apostrophe or tokens.shape[token - 1] == PUNCTUATION
            if not depth:
                return token
    return NONE


@step
def _closes(marks: Ints, opener: int, sign: int) -> bool:
    found = False
    for row in range(len(marks)):
        found |= marks[row, 0] == opener and marks[row, 1] == sign
    return found


@step
def _share_a_closer(marks: Ints, opener: int, other: int) -> bool:
    found = False
    for row in range(len(marks)):
        found |= marks[row, 0] == other and _closes(marks, opener, marks[row, 1] + 0)
    return found


@step
def _opens(tokens: TokenArrays, marks: Ints, token: int) -> bool:
    """A mark that can also close opens only with a word right after it, and none right before."""
    sign, can_open, can_close = last_sign(tokens, token + 1), False, False
    for row in range(len(marks)):
        can_open, can_close = can_open or marks[row, 0] == sign, can_close or marks[row, 1] == sign
    if not can_open or token + 1 == len(tokens.word):
        return False
    if not can_close:
        return True
    is_word_next = tokens.shape[token - 1] == PUNCTUATION and tokens.shape[token + 1] != PUNCTUATION
    return bool(tokens.gap[token + 1] == GLUED and (tokens.gap[token] != GLUED or is_word_next))


@step
def _next_aside(tokens: TokenArrays, wording: Wording, first: int, close: int) -> tuple[int, int]:
    """Where the speech stops, and where it resumes, in ``«Siamo pronti - ha detto Neri - a partire»``."""
    for token in range(first + 1, close if len(wording.asides) else first):
        if not _sets_off(tokens, wording, token):
            continue
        verb, symbol = token, FILLER
        while verb + 2 < close and (symbol == 0 or symbol in (FILLER, HE, SHE)):
            verb += 1
            symbol = _symbol(tokens, wording, verb)
        if symbol == VERB and _symbol(tokens, wording, verb + 1) != CONJUNCTION:
            for end in range(verb + 1, min(verb + _LONGEST_ASIDE, close - 1)):
                if _sets_off(tokens, wording, end) or (last_sign(tokens, end + 1) == _STOP and end > verb + 2):
                    while end + 2 < close and tokens.shape[end + 1] == PUNCTUATION:
                        end += 1
                    return token, end + 1
    return close, NONE


@step
def _sets_off(tokens: TokenArrays, wording: Wording, token: int) -> bool:
    found = False
    for sign in wording.asides:
        found |= last_sign(tokens, token + 1) == sign
    return found and _symbol(tokens, wording, token) == COMMA
