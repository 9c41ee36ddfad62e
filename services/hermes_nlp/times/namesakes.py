"""Tell a month, day, season or feast that stands alone from a name or a word that is spelt like it."""

import re

from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import GLUED, LINE, TITLE
from hermes_nlp.times.lexicon import Lexicon, Senses

_ARTICLES = frozenset(("the", "one", "to"))  # German's "zum" is a preposition and an article.
_PARTICLES = frozenset(("the", "of"))
_PREPOSITIONS = frozenset(("on", "in", "for", "begin", "until", "edge", "step", "every"))
_BARE_PHRASE = 3  # Tokens. In so short a text, "Mo" is Monday.
_NOUN_PHRASE = 4  # Tokens: an article, two adjectives and the noun.


class Namesakes:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._names = frozenset(lexicon.surroundings.get("names", "").split())
        self._short_forms = frozenset(lexicon.surroundings.get("short_forms", "").split())
        self._noun = re.compile(rf"\b(?:{lexicon.surroundings.get('nouns', '(?!)')})$")

    def is_morning(self, tokens: Tokens, stop: int) -> bool:
        """Whether the word for "tomorrow" that ends here is the noun: "ein kalter Morgen", "una mañana"."""
        return bool(self._noun.search(tokens.words(max(stop - _NOUN_PHRASE, 0), stop)))

    def is_no_time(self, tokens: Tokens, first: int, stop: int) -> bool:
        word = tokens.words(first, stop).lower()
        is_short_form = word.rstrip(".") in self._short_forms
        if not is_short_form and word not in self._names:
            return False
        if _starts_hyphenated_name(tokens, stop):
            return True
        leading = self._senses(tokens, first - 1)
        if not _PREPOSITIONS.isdisjoint(leading):
            return False
        if is_short_form:
            return len(tokens.arrays.word) > _BARE_PHRASE or self._is_other_name(tokens, stop)
        return _ARTICLES.isdisjoint(leading) and _is_capitalised(tokens, first) and self._is_name(tokens, first, stop)

    def _is_name(self, tokens: Tokens, first: int, stop: int) -> bool:
        if self._is_other_name(tokens, stop):
            return True
        if first in tokens.bounds:
            return False
        if not self._lexicon.capital_months and "holiday" not in self._senses(tokens, first):
            return True
        # A noun has an article, and a given name has none: "teilte die Polizei Freitag mit".
        return self._is_other_name(tokens, first - 1) and _ARTICLES.isdisjoint(self._senses(tokens, first - 2))

    def _is_other_name(self, tokens: Tokens, at: int) -> bool:
        if not _is_capitalised(tokens, at):
            return False
        word = tokens.words(at, at + 1).lower()
        if not _PARTICLES.isdisjoint(self._lexicon.senses_of(word)):  # "Noël Le Goff".
            return _is_capitalised(tokens, at + 1) and at not in tokens.bounds
        return word in self._names or word in self._short_forms or not self._lexicon.senses_of(word)

    def _senses(self, tokens: Tokens, at: int) -> Senses:
        return self._lexicon.senses_of(tokens.words(at, at + 1)) if at >= 0 else {}


def _is_capitalised(tokens: Tokens, at: int) -> bool:
    arrays = tokens.arrays
    return at < len(arrays.word) and bool(arrays.shape[at] == TITLE and (at == 0 or arrays.gap[at] < LINE))


def _starts_hyphenated_name(tokens: Tokens, stop: int) -> bool:
    """As in "Mar-a-Lago" and "Do-It-Yourself"."""
    gaps = tokens.arrays.gap[stop : stop + 4]
    return len(gaps) == 4 and bool((gaps == GLUED).all()) and tokens.words(stop, stop + 4).count("-") == 2
