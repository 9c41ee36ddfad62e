"""One reader for each language, made when first needed, and the choice among them for a short text."""

from pathlib import Path

from hermes.errors import UsageError
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.times.lexicon import LANGUAGES, load_lexicon
from hermes_nlp.times.reader import TimeReader
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.tagging.model import SHIPPED, load_model
from hermes_nlp.times.tagging.terms import read_terms
from hermes_nlp.times.translation.points import DOTTED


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


def guess_language(tokens: Tokens, likeliest: str = "en") -> str:
    """The language whose lexicon knows most of the text. A general detector cannot tell from "Fr. 3.5. um 9"."""
    scores = {}
    for language in (likeliest, *(other for other in LANGUAGES if other != likeliest)):
        scores[language], unknown = _known_letters(tokens, language)
        if language == likeliest and scores[language] > 3 and unknown == 0:
            break
    return max(scores, key=scores.__getitem__)


def _known_letters(tokens: Tokens, language: str) -> tuple[int, int]:
    """How many letters stand in words that the lexicon has, and how many words it lacks."""
    known = unknown = 0
    lexicon = load_lexicon(language)
    for first, stop, _, meaning, *_ in read_terms(tokens, lexicon).tolist():
        if lexicon.ordinal_dot and (meaning in DOTTED or meaning == forms.NTH):
            known += 1
        if meaning >= len(forms.FORMS) or meaning in (forms.SPELLED, forms.NTH, forms.YEAR):
            letters = sum(map(str.isalpha, tokens.words(first, stop)))
            known += letters
        else:
            unknown += meaning in (forms.LOWER_WORD, forms.PLURAL_WORD, forms.TITLE_WORD, forms.UPPER_WORD, forms.CODE)
    return known, unknown
