"""Spell the tagger's labels out word by word. It labels whole terms, such as 11:59 or "limited time"."""

from msgspec import Struct

from hermes_nlp.kernels import Ints
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, GLUED
from hermes_nlp.times.labels import LABELS, role_of
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.tagging.forms import LABEL


class LabelledWord(Struct, gc=False):
    start: int
    end: int
    text: str
    label: str


def labelled_words(tokens: Tokens, terms: Ints) -> list[LabelledWord]:
    pieces: list[tuple[int, int, str]] = []
    for first, stop, number, meaning, *_ in terms[terms[:, LABEL] > 0].tolist():
        label = LABELS[number]
        digits = [token for token in range(first, stop) if tokens.arrays.shape[token] == DIGITS]
        if role_of(label) == "TPHN" and len(digits) > 1:
            pieces += [(digits[0], digits[0] + 1, label), (digits[1], stop, f"{label[0]}TPmN")]
        elif meaning == forms.NTH and digits:
            pieces.append((first, first + 1, label))
        else:
            starts = [first, *(token for token in range(first + 1, stop) if tokens.arrays.gap[token] != GLUED)]
            for start, end in zip(starts, [*starts[1:], stop], strict=True):
                pieces.append((start, end, "TDPS" if label == "TDSS" and end < stop else label))
    return [LabelledWord(*tokens.span(first, stop), tokens.words(first, stop), label) for first, stop, label in pieces]
