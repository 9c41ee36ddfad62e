"""The linker's steps that training needs one at a time, as kernels that Python can call."""

import random
from functools import cache

from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kernels import Codes, kernel
from hermes_nlp.linking import anchors, finder, units, word_parts
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE, load_language
from hermes_nlp.linking.languages.word_lists import WordLists, build_word_lists
from hermes_nlp.linking.units import CAPITALS, FORM, KNOWN, WORD, Units
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import FOLDED, TITLE

extract_features = kernel(finder.extract_features)
_split_units = kernel(units.split_units)
_add_lexicon_traits = kernel(units.add_lexicon_traits)
_read_word_parts = kernel(word_parts.read_word_parts)
_find_anchors = kernel(anchors.find_anchors)

_HIDDEN_NAMES = 0.25  # The share of known names of several words that are shown as unknown.


@cache
def _lists(language: str) -> WordLists:
    return build_word_lists(load_language(language))


def split_units(tokens: Tokens, language: str = DEFAULT_LANGUAGE) -> Units:
    return _split_units(_lists(language), tokens.arrays, tokens.bounds)


def describe(tokens: Tokens, language: str, lexicon: Codes, base: KnowledgeBase, rng: random.Random) -> Units:
    """The units, with the traits that the name finder reads."""
    described, settings = split_units(tokens, language), load_language(language)
    _add_lexicon_traits(described.traits, lexicon)
    if settings.reads_word_parts:
        _read_word_parts(tokens.arrays, FOLDED, described, lexicon)
        # Or the model would learn its texts' rare words by heart, and not how to judge a new one.
        traits = described.traits
        unknown = (traits[:, FORM] == TITLE) & (traits[:, CAPITALS] == 0)
        traits[unknown, WORD] = [rng.getrandbits(32) for _ in range(unknown.sum())]
    found = _find_anchors(tokens.arrays, described, base.name_tables, not settings.names_end_in_capital)
    # The knowledge base knows nearly every name in Wikipedia's own text, but not in the news.
    for first, stop, _ in found.tolist():
        if stop - first > 1 and rng.random() < _HIDDEN_NAMES:
            described.traits[first:stop, KNOWN] = 0
    return described
