"""The labels, times and window of one text, in one call."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hermes.messages import Grain, Time
from hermes_nlp.accents import Joined
from hermes_nlp.kernels import Ints
from hermes_nlp.text.tokens import Tokens, tokenise
from hermes_nlp.text.words import DIGITS, GLUED
from hermes_nlp.times import forms
from hermes_nlp.times.forms import LABEL
from hermes_nlp.times.guessing import guess_language
from hermes_nlp.times.labels import LABELS, role_of
from hermes_nlp.times.lexicon import checked_language
from hermes_nlp.times.reader import Readers

_readers = lru_cache(maxsize=8)(Readers)  # A program seldom uses more than a few models and locales.


class LabelledWord(Struct, gc=False):
    start: int
    end: int
    text: str
    label: str


class When(Struct, kw_only=True):
    """What ``when`` found. ``begin`` and ``end`` are None for an open side, and ``grain`` too if there is no window."""

    text: str
    language: str
    reference: datetime
    begin: datetime | None = None
    end: datetime | None = None
    grain: Grain | None = None
    vague: bool = False
    labels: list[LabelledWord]
    times: list[Time]


def when(
    text: str,
    reference: datetime | None = None,
    *,
    language: str | None = None,
    locale: str | None = None,
    model: Path | None = None,
) -> When:
    """Read the times in a text that was written at ``reference``: by default, now.

    A reference with no zone is local time. ``language`` is guessed if it is not given, ``locale`` (such as ``en-GB``)
    decides the order of day and month, and ``model`` is a folder made by ``hermes time train``.
    """
    reference = reference if reference and reference.tzinfo else (reference or datetime.now()).astimezone()  # noqa: DTZ005
    joined = Joined(text)
    language = checked_language(language) if language else guess_language(tokenise(joined.text))
    tokens = tokenise(joined.text, None, language)
    found = _readers(model, locale)[language].read(tokens, reference)
    labels = _labelled_words(tokens, found.terms)
    move = joined.to_written
    labels = [replace(each, start=move(each.start), end=move(each.end)) for each in labels]
    times = [replace(each, start=move(each.start), end=move(each.end)) for each in found.times]
    answer = When(text=text, language=language, reference=reference, labels=labels, times=times)
    if window := found.validity:
        answer.begin, answer.end, answer.grain, answer.vague = window.begin, window.end, window.grain, window.vague
    return answer


def _labelled_words(tokens: Tokens, terms: Ints) -> list[LabelledWord]:
    """The labels word by word. The tagger labels whole terms, such as 11:59 or "limited time"."""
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
