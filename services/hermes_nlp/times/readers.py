"""One reader for each language, made when first needed."""

from pathlib import Path

from hermes.errors import UsageError
from hermes_nlp.times.lexicon import LANGUAGES
from hermes_nlp.times.reader import TimeReader
from hermes_nlp.times.tagging.model import SHIPPED, load_model


class Readers:
    """A user's own model reads the languages that it was trained on, and the shipped one reads the rest."""

    def __init__(self, model: Path | None = None, locale: str | None = None) -> None:
        self._models = [load_model(folder) for folder in (model, SHIPPED) if folder]
        self._locale = locale
        self._readers: dict[str, TimeReader] = {}
        self.checksum = self._models[0].header.checksum

    def __getitem__(self, language: str) -> TimeReader:
        if language not in self._readers:
            if language not in LANGUAGES:
                raise UsageError(f"Times are not read in {language!r}. Choose from {', '.join(LANGUAGES)}.")
            model = next(model for model in self._models if language in model.header.languages)
            self._readers[language] = TimeReader(model, language, self._locale)
        return self._readers[language]
