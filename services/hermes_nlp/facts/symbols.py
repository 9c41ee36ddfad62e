"""Spell a document with one character for each word, name, time or number, so that ``re`` can match word patterns."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.text.words import DIGITS, GLUED, LOWER, split_words, word_hash

Symbols = NDArray[np.uint16]

END, PERSON, ORGANISATION, PLACE, OTHER, TIME, NUMBER, MARK = map(ord, "\nPOLXTNM")
INFLECTED, PLAIN, CAPITALISED = range(0xFD, 0x100)
"""Words that no pattern spells out. Those that one does have the symbols above these."""

_WORDS_START = CAPITALISED + 1
_MARKS, _WORDS = range(0x80, INFLECTED), range(_WORDS_START, 0xD600)
PAST_TENSES = range(_WORDS.stop, 0xD700)
"""For the words ending in "ed" that patterns spell out, so that they still count as inflected."""
_NAME_SYMBOLS = {"person": PERSON, "organisation": ORGANISATION, "place": PLACE, "other": OTHER}
_ONE_TOKEN = re.compile(r".|[a-z]+(n't)?|['’](s|re|ve|ll|d|m)", re.IGNORECASE)
_COMMA, _FULL_STOP, _D, _E, _S = map(ord, ",.des")


class Spelling(NamedTuple):
    """A document's body in symbols. Each sentence ends in a line break."""

    text: str
    first: Ints
    """Each symbol's first token, and one more to end the last."""
    sentence: Ints
    item: Ints
    """For a name or a time, its place in the document's mentions or times."""


class Alphabet:
    """Gives a symbol to each word that a pattern uses."""

    def __init__(self, never_names: str) -> None:
        """A mention that is only one of ``never_names`` is spelt as that word."""
        self._symbols: dict[int, int] = {}
        self._marks, self._words, self._past_tenses = iter(_MARKS), iter(_WORDS), iter(PAST_TENSES)
        self._last_never_name = max((ord(self.symbols(word)) for word in never_names.split()), default=0)
        self._table: tuple[Hashes, Symbols] | None = None

    def symbols(self, word: str) -> str:
        """One symbol for each of the word's tokens: three for "co-founder", and one that any number has."""
        if _ONE_TOKEN.fullmatch(word):
            return self._symbol(word)
        _, start, end, *_ = split_words(word)
        if not len(start):
            raise ValueError(f"{word!r} is no word")
        return "".join(self._symbol(word[first:stop]) for first, stop in zip(start.tolist(), end.tolist(), strict=True))

    def spell(self, analysis: Analysis) -> Spelling:
        tokens, document = analysis.tokens, analysis.document
        self._table = self._table or self._build_table()
        size = len(tokens.word) + len(tokens.bounds)
        symbols, places = np.zeros(size, np.uint16), np.empty((3, size), np.int32)
        names = np.array([_NAME_SYMBOLS[mention.type] for mention in document.mentions], np.int32)
        times = np.array([TIME * (time.type in ("DATE", "TIME")) for time in document.times], np.int32)
        spans = np.zeros((len(tokens.word), 3), np.int32)
        _mark(analysis.time_tokens, times, spans)
        _mark(analysis.mention_tokens, names, spans)
        arrays = tokens.codes, tokens.end, tokens.word, tokens.shape, tokens.gap, tokens.bounds[tokens.body_sentence :]
        count = _spell(*arrays, spans, *self._table, self._last_never_name, symbols, places)
        return Spelling(symbols[:count].tobytes().decode("utf-16-le"), places[0], places[1], places[2])

    def _symbol(self, token: str) -> str:
        if token.isdigit():
            return chr(NUMBER)
        key = word_hash(token)
        if key not in self._symbols:
            unused = self._words if len(token) > 1 or token.isalpha() else self._marks
            symbol = (token.endswith("ed") and next(self._past_tenses, None)) or next(unused, None)
            if symbol is None:
                raise ValueError("the patterns use too many different words or signs")
            self._symbols[key], self._table = symbol, None
        return chr(self._symbols[key])

    def _build_table(self) -> tuple[Hashes, Symbols]:
        size = 8 << len(self._symbols).bit_length()
        keys, symbols = np.zeros(size, np.uint64), np.zeros(size, np.uint16)
        for key, symbol in self._symbols.items():
            slot = key % size
            while symbols[slot]:
                slot = (slot + 1) % size
            keys[slot], symbols[slot] = key, symbol
        return keys, symbols


@kernel
def _mark(tokens: Ints, symbols: Ints, spans: Ints) -> None:
    """At the first token of each name or time, note its symbol, its stop token and its number."""
    for item in range(len(symbols)):
        first, stop = tokens[item, 0], tokens[item, 1]
        if symbols[item] and first < stop:
            spans[first, 0], spans[first, 1], spans[first, 2] = symbols[item], stop, item


@kernel
def _spell(
    codes: Codes,
    end: Ints,
    word: Hashes,
    shape: Bytes,
    gap: Bytes,
    bounds: Ints,
    spans: Ints,
    keys: Hashes,
    known: Symbols,
    last_never_name: int,
    symbols: Symbols,
    places: Ints,
) -> int:
    count, mask = 0, np.uint64(len(keys) - 1)
    for sentence in range(len(bounds) - 1):
        token, last = bounds[sentence], bounds[sentence + 1]
        while token < last:
            slot = word[token] & mask
            while known[slot] and keys[slot] != word[token]:
                slot = (slot + np.uint64(1)) & mask
            symbol, stop, span = int(known[slot]), token + 1, spans[token, 0]
            is_word = _WORDS_START <= symbol <= last_never_name and spans[token, 1] == stop
            # "Chapter 11" and "earthquake" may be linked, but patterns want them as words.
            if span and not is_word and not (span == OTHER and (symbol or shape[token] == LOWER)):
                symbol, stop = span, min(spans[token, 1], last)
            elif shape[token] == DIGITS:
                symbol = NUMBER
                while stop + 1 < last and shape[stop + 1] == DIGITS and gap[stop] == GLUED and gap[stop + 1] == GLUED:
                    if codes[end[stop] - 1] != _COMMA and codes[end[stop] - 1] != _FULL_STOP:
                        break
                    stop += 2
            elif not symbol and shape[token] == LOWER:
                ending, before = codes[end[token] - 1], codes[max(end[token] - 2, 0)]
                symbol = INFLECTED if (ending == _S and before != _S) or (ending == _D and before == _E) else PLAIN
            elif not symbol:
                symbol = CAPITALISED if shape[token] < DIGITS else MARK
            symbols[count], places[0, count], places[1, count], places[2, count] = (
                symbol,
                token,
                sentence,
                spans[token, 2],
            )
            count, token = count + 1, stop
        symbols[count], places[0, count], places[1, count] = END, last, sentence
        count += 1
    return count
