"""A document as arrays: tokenised once, and read by every annotator."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints
from hermes_nlp.text.sentences import sentence_bounds
from hermes_nlp.text.words import split_words


class Tokens(NamedTuple):
    """The title's tokens, then the body's. ``words.py`` says what a token is, and names the shapes and gaps."""

    text: str
    """The title, a blank line, and the body; or the body alone."""
    codes: Codes
    start: Ints
    end: Ints
    word: Hashes
    shape: Bytes
    gap: Bytes
    bounds: Ints
    """Sentence ``s`` is the tokens from ``bounds[s]`` up to ``bounds[s + 1]``."""
    body_offset: int
    body_token: int
    body_sentence: int
    """Where the body begins: in ``text``, in tokens and in sentences. A document's own numbers count from there."""

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets that a run of tokens has in the document's text, or in its title if it lies there."""
        offset = self.body_offset if first >= self.body_token else 0
        return self.start.item(first) - offset, self.end.item(stop - 1) - offset

    def words(self, first: int, stop: int) -> str:
        return self.text[self.start.item(first) : self.end.item(stop - 1)]

    def sentence_spans(self) -> list[tuple[int, int]]:
        """The offsets of the body's sentences."""
        bounds = self.bounds[self.body_sentence :]
        starts, ends = self.start[bounds[:-1]] - self.body_offset, self.end[bounds[1:] - 1] - self.body_offset
        return list(zip(starts.tolist(), ends.tolist(), strict=True))


def tokenise(body: str, title: str | None = None) -> Tokens:
    text = f"{title}\n\n{body}" if title else body
    codes, start, end, word, shape, gap = split_words(text)
    bounds = sentence_bounds(codes, start, end, word, shape, gap)
    offset = len(text) - len(body)
    token = int(start.searchsorted(np.int32(offset))) if offset else 0
    sentence = int(bounds.searchsorted(np.int32(token))) if offset else 0
    return Tokens(text, codes, start, end, word, shape, gap, bounds, offset, token, sentence)
