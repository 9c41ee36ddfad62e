"""A document as arrays: tokenised once, and read by every annotator."""

from typing import NamedTuple

from hermes_nlp.kernels import Ints
from hermes_nlp.text.sentences import find_sentences
from hermes_nlp.text.words import TokenArrays, split_words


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


def tokenise(body: str, title: str | None = None) -> Tokens:
    text = f"{title}\n\n{body}" if title else body
    arrays, offset = split_words(text), len(text) - len(body)
    bounds, offsets, sentence = find_sentences(arrays, offset)
    return Tokens(text, arrays, bounds, offset, bounds.item(sentence), sentence, offsets)
