"""The labels, times and window of one text, in one call."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from hermes.messages import Grain, Time
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.times.guessing import guess_language
from hermes_nlp.times.readers import Readers
from hermes_nlp.times.spelling import LabelledWord, labelled_words

_readers = lru_cache(maxsize=8)(Readers)


class When(Struct, kw_only=True):
    """``begin`` and ``end`` are None for an open side; ``grain`` is None too if the text has no window."""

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
    tokens = tokenise(text)
    language = language or guess_language(tokens)
    reading = _readers(model, locale)[language].read(tokens, reference)
    labels = labelled_words(tokens, reading.terms)
    answer = When(text=text, language=language, reference=reference, labels=labels, times=reading.times)
    if window := reading.validity:
        answer.begin, answer.end, answer.grain, answer.vague = window.begin, window.end, window.grain, window.vague
    return answer
