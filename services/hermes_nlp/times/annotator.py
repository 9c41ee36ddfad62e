"""Fill in a document's times and its validity."""

import numpy as np

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.times.lexicon import LANGUAGES
from hermes_nlp.times.readers import Readers, guess_language

_RULES_VERSION = 1
_FEW_TOKENS = 40  # In a text this short, the detected language is too often wrong to be taken as it is.


class TimeAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._readers = Readers(settings.time_model, settings.locale)
        self.version = f"{_RULES_VERSION}-{self._readers.checksum[:8]}"

    def annotate(self, analysis: Analysis) -> None:
        document, tokens = analysis.document, analysis.tokens
        language = document.language
        if len(tokens.word) <= _FEW_TOKENS and (language is None or language in LANGUAGES):
            language = guess_language(tokens, language or "en")
        if language is None or language not in LANGUAGES:
            return
        reading = self._readers[language].read(tokens, document.written, document.quotes)
        document.times, document.validity = reading.times, reading.validity
        analysis.time_tokens = np.array(reading.time_tokens, np.int32).reshape(-1, 2)
