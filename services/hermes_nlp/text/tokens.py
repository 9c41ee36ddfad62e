"""A document as arrays: cut into tokens and sentences once, and read by every annotator."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel, step
from hermes_nlp.text.languages import DEFAULT_LANGUAGE, WORD_LISTS
from hermes_nlp.text.words import (
    DIGITS,
    GLUED,
    LINE,
    LOWER,
    PARAGRAPH,
    PUNCTUATION,
    TITLE,
    UNCASED,
    UPPER,
    TokenArrays,
    contains,
    split_words,
    word_set,
)

LONGEST_SENTENCE = 300
"""In tokens. Longer runs are cut, so that work which is quadratic in a sentence stays linear in the text."""

_SHORT_LINE = 50  # Characters. Wrapped prose has longer lines; headings, lists and greetings do not.

_LONGEST_ORDINAL = 3  # Digits. A year before a full stop ends its sentence.
_STOPS = word_set(". ! ? … ؟ ।")
_UNSPACED_STOPS = word_set("。 ！ ？")
_FULL_STOP, _DOT = ord("."), word_set(".")[0]
_BOUND, _START, _END = range(3)  # The rows of the kernel's table.


class _Lists(NamedTuple):
    """One language's words. ``languages/en.toml`` explains them."""

    abbreviations: Hashes
    sentence_starters: Hashes
    number_abbreviations: Hashes
    titles: Hashes
    particles: Hashes
    one_letter_words: Hashes
    before_ordinals: Hashes
    after_ordinals: Hashes
    closers: Hashes
    never_openers: Hashes
    elisions: Hashes


class Tokens(NamedTuple):
    """The title's tokens, then the body's. ``words.py`` says what a token is, and names the shapes and gaps."""

    text: str
    """The title, a blank line, and the body; or the body alone."""
    arrays: TokenArrays
    bounds: Ints
    """Sentence ``s`` is the tokens from ``bounds[s]`` up to ``bounds[s + 1]``."""
    body_offset: int
    body_token: int
    body_sentence: int
    """Where the body begins: in ``text``, in tokens and in sentences. A document's own numbers count from there."""
    sentence_offsets: Ints
    """A row of the starts of the body's sentences, and a row of their ends."""

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets that a run of tokens has in the document's text, or in its title if it lies there."""
        offset = self.body_offset if first >= self.body_token else 0
        return self.arrays.start.item(first) - offset, self.arrays.end.item(stop - 1) - offset

    def words(self, first: int, stop: int) -> str:
        return self.text[self.arrays.start.item(first) : self.arrays.end.item(stop - 1)]

    def sentence_spans(self) -> list[tuple[int, int]]:
        """The offsets of the body's sentences."""
        return list(zip(*self.sentence_offsets.tolist(), strict=True))


def tokenise(body: str, title: str | None = None, language: str | None = None) -> Tokens:
    """Cut a text by the rules of its language, or by English rules if that is not given or has none."""
    lists = _lists(language if language in WORD_LISTS else DEFAULT_LANGUAGE)
    text = f"{title}\n\n{body}" if title else body
    arrays, offset = split_words(text, lists.elisions), len(text) - len(body)
    bounds, offsets, sentence = _find_sentences(arrays, lists, offset)
    return Tokens(text, arrays, bounds, offset, bounds.item(sentence), sentence, offsets)


@cache
def _lists(language: str) -> _Lists:
    return _Lists(*(word_set(WORD_LISTS[language].get(name, "")) for name in _Lists._fields))


def _find_sentences(tokens: TokenArrays, lists: _Lists, body_offset: int) -> tuple[Ints, Ints, int]:
    """Return the bounds, the offsets in the body, and the number of the body's first sentence: see ``Tokens``."""
    table = np.empty((3, len(tokens.word) + 1), np.int32)
    count, in_title = _find(*tokens, tuple(lists), body_offset, table)
    return table[_BOUND, : count + 1], table[_START:, in_title:count], in_title


@kernel
def _find(
    codes: Codes,
    start: Ints,
    end: Ints,
    word: Hashes,
    shape: Bytes,
    gap: Bytes,
    word_sets: tuple[Hashes, ...],
    body_offset: int,
    table: Ints,
) -> tuple[int, int]:
    tokens, count, first, line = TokenArrays(codes, start, end, word, shape, gap), 0, 0, 0
    lists = _Lists(*word_sets)  # Numba is slow to take a named tuple from Python.
    for token in range(len(word)):
        begins = gap[token] == PARAGRAPH or token - first >= LONGEST_SENTENCE
        if not begins and shape[token - 1] == PUNCTUATION:
            begins = _ends_before(tokens, lists, token, first)
        if gap[token] >= LINE:
            begins = begins or (shape[token] != LOWER and end[token - 1] - start[line] < _SHORT_LINE)
            line = token
        if begins:
            table[_BOUND, count], first = token, token
            count += 1
    table[_BOUND, count], in_title = len(word), 0
    for sentence in range(count):
        table[_START, sentence] = start[table[_BOUND, sentence]] - body_offset
        table[_END, sentence] = end[table[_BOUND, sentence + 1] - 1] - body_offset
        in_title += table[_START, sentence] < 0
    return count, in_title


@step
def _ends_before(tokens: TokenArrays, lists: _Lists, token: int, first: int) -> bool:
    """Whether the sentence that began at ``first`` ends with the punctuation before this token."""
    codes, start, _, word, shape, gap = tokens
    stop = token - 1
    while stop > first and contains(lists.closers, word[stop]):
        if gap[stop] != GLUED and not contains(lists.never_openers, word[stop]):
            break
        stop -= 1
    if contains(_UNSPACED_STOPS, word[stop]):
        return not contains(lists.closers, word[token])
    if gap[token] == GLUED or not contains(_STOPS, word[stop]) or contains(_STOPS, word[token]):
        return False
    if contains(lists.never_openers, word[token]):
        return False
    if codes[start[stop]] != _FULL_STOP or stop == first or stop < token - 1:
        return bool(shape[token] != LOWER)
    return _is_full_stop(tokens, lists, stop, first)


@step
def _is_full_stop(tokens: TokenArrays, lists: _Lists, dot: int, first: int) -> bool:
    """Whether a dot ends the sentence, and not just an abbreviation or an ordinal. A space and a token follow it."""
    _, start, end, word, shape, _ = tokens
    last, token = dot - 1, dot + 1
    length = end[last] - start[last]
    if contains(lists.titles, word[last]):
        return False
    is_letter = length == 1 and not (shape[last] == LOWER and contains(lists.one_letter_words, word[last]))
    if shape[last] <= UNCASED and (is_letter or contains(lists.abbreviations, word[last])):
        return _begins_sentence(tokens, lists, token) and not (is_letter and _is_in_name(tokens, lists, last))
    if shape[last] == DIGITS and last == first:  # The number of a list item.
        return False
    if len(lists.after_ordinals) and _may_be_ordinal(tokens, lists, last):
        return _begins_sentence(tokens, lists, token)
    if shape[token] == DIGITS:
        return not contains(lists.number_abbreviations, word[last])
    return bool(shape[token] != LOWER or (shape[last] == LOWER and length > 3))


@step
def _begins_sentence(tokens: TokenArrays, lists: _Lists, token: int) -> bool:
    """Whether a sentence starter stands here, with a capital, and perhaps after a quotation mark."""
    codes, start, _, word, shape, _ = tokens
    opener = token
    if shape[token] == PUNCTUATION and token + 1 < len(word) and not contains(lists.sentence_starters, word[token]):
        opener += 1
    is_initial = opener + 1 < len(word) and codes[start[opener + 1]] == _FULL_STOP
    return shape[opener] != LOWER and not is_initial and contains(lists.sentence_starters, word[opener])


@step
def _is_in_name(tokens: TokenArrays, lists: _Lists, letter: int) -> bool:
    """Whether a letter is the initial in "M. Le Maire". The last of "S.A." is none."""
    codes, start, _, word, shape, gap = tokens
    is_initial = shape[letter] == UPPER and (gap[letter] != GLUED or codes[start[letter - 1]] != _FULL_STOP)
    particle, surname = letter + 2, letter + 3
    return is_initial and surname < len(word) and shape[surname] == TITLE and contains(lists.particles, word[particle])


@step
def _may_be_ordinal(tokens: TokenArrays, lists: _Lists, number: int) -> bool:
    """Whether the words around a dotted number are those of "am 10. Juli", "10. 7. 2024" or "II. Weltkrieg"."""
    _, start, end, word, shape, gap = tokens
    if shape[number] not in (DIGITS, UPPER) or end[number] - start[number] > _LONGEST_ORDINAL:
        return False
    if contains(lists.after_ordinals, word[number + 2]):
        return True
    is_whole = shape[number] == DIGITS and gap[number] != GLUED  # Not the end of "2:1" or "3,5".
    has_other_dot = word[number - 1] == _DOT or (number + 3 < len(word) and word[number + 3] == _DOT)
    is_in_date = shape[number + 2] == DIGITS and has_other_dot
    return is_whole and (is_in_date or contains(lists.before_ordinals, word[number - 1]))
