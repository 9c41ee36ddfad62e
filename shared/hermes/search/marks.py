"""Where a text has the words of a query. It follows the same readings as the indexes."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from hermes.query import analysis, compounds, spellings
from hermes.query.readings import Pattern, Reading, names, patterns, readings
from hermes.query.tree import Words

Span = tuple[int, int]

_CONTEXT = 4  # Characters on either side of a word that decide its keys: its symbols, or the "1," of 1,250,000.


def word_marks(text: str, language: str | None, wanted: Sequence[Words]) -> list[Span]:
    """The offsets of each match, in no order. They may overlap."""
    read = _Text(text, language)
    return [span for words in wanted for span in read.matches(words)]


class _Text:
    def __init__(self, text: str, language: str | None) -> None:
        self._text, self._language, self._analyser = text, language, analysis.analyser_name(language)
        self._terms = analysis.terms(text, self._analyser)

    def matches(self, words: Words) -> Iterator[Span]:
        for reading in readings(words, self._analyser, self._written(words)):
            if words.slop:
                yield from (self._spans[at] for at, term in enumerate(self._terms) if term in reading.terms)
            elif not reading.terms:
                part = reading.spellings[0].removeprefix(compounds.PART)
                yield from (self._spans[at] for at, word in enumerate(self._unstemmed) if part in word)
            elif reading.terms[0] in self._terms:
                yield from self._runs(reading)
        for pattern in patterns(words, self._analyser):
            terms = self._unstemmed if pattern.is_unstemmed else self._terms
            yield from (self._spans[at] for at, term in enumerate(terms) if _fits(term, pattern))

    def _runs(self, reading: Reading) -> Iterator[Span]:
        for at in range(len(self._terms)):
            stop = at + len(reading.terms)
            if self._terms[at] != reading.terms[0] or tuple(self._terms[at:stop]) != reading.terms:
                continue
            start, end = self._spans[at][0], self._spans[stop - 1][1]
            if set(reading.unstemmed).issubset(self._unstemmed[at:stop]) and self._has_keys(reading, start, end):
                yield self._with_symbols(reading, start, end)

    def _has_keys(self, reading: Reading, start: int, end: int) -> bool:
        """An identifier may depend on words further off, so it is enough that the text has its key."""
        needed = {key for key in reading.spellings if ":" not in key}
        around = self._text[max(0, start - _CONTEXT) : end + _CONTEXT]
        return not needed or needed <= spellings.keys(around, self._analyser, ())

    def _with_symbols(self, reading: Reading, start: int, end: int) -> Span:
        for key in reading.spellings:
            start -= key[0] in "$#." and self._text.endswith(key[0], 0, start)
            ending = key[len(key.rstrip("+#")) :]
            end += len(ending) if self._text.startswith(ending, end) else 0
        return start, end

    def _written(self, words: Words) -> set[str]:
        identifiers = []
        if any(":" in name for name in names(words, [self._analyser])):
            from hermes.identifiers import find

            identifiers = find(self._text, self._language)
        return spellings.keys(self._text, self._analyser, identifiers)

    @cached_property
    def _unstemmed(self) -> list[str]:
        return analysis.unstemmed(self._text, self._analyser)

    @cached_property
    def _spans(self) -> list[Span]:
        tokens = analysis.analyser(self._analyser).pre_tokenize(analysis.prepared(self._text)).tokens
        return [(token.char_offset_from, token.char_offset_to) for token in tokens]


def _fits(term: str, pattern: Pattern) -> bool:
    return _is_within(term, pattern.term, pattern.edits) if pattern.edits else term.startswith(pattern.term)


def _is_within(one: str, other: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two neighbours."""
    if one == other or not edits or abs(len(one) - len(other)) > edits:
        return one == other
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] if one[:2] == other[:2][::-1] else []
    return any(_is_within(*rest, edits - 1) for rest in rests)
