"""Fill in a document's times and its validity."""

from collections.abc import Sequence

import numpy as np

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.times.guessing import reconsider_language
from hermes_nlp.times.lexicon import LANGUAGES
from hermes_nlp.times.reader import Readers

_RULES_VERSION = 5  # Raise it when a change to the code changes answers. The checksum covers only the data.
_DETECTABLE = 40  # Tokens. The cleaner may mistake the language of a shorter text, so the lexicons judge it again.


class TimeAnnotator(Annotator):
    """It takes every document, since a short one may be in another language than the one detected."""

    def __init__(self, settings: Settings) -> None:
        self._readers = Readers(settings.time_model, settings.locale)
        self.version = f"{_RULES_VERSION}-{self._readers.checksum[:8]}"

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            document, tokens = analysis.document, analysis.tokens
            language = document.language
            if len(tokens.arrays.word) <= _DETECTABLE:
                language = reconsider_language(tokens, language)
            if language is None or language not in LANGUAGES:
                document.skipped.append("times")
                continue
            reading = self._readers[language].read(tokens, document.written, document.quotes)
            document.times, document.validity = reading.times, reading.validity
            if reading.times:
                analysis.time_tokens = np.array(reading.time_tokens, np.int32).reshape(-1, 2)
