"""The scale of rarity, and the rarity of terms in the languages that wordfreq lists."""

import tomllib
from itertools import islice
from pathlib import Path

import numpy as np
import wordfreq

from hermes_nlp.features.terms import RARITY_SCALE, weigh_terms
from hermes_nlp.text.tokens import tokenise

_FLATTENING = 0.8  # Inverse document frequency is raised to this power, since it trusts one rare word too much.
_DOCUMENT_WORDS = 200  # A word's chances to be in a document: about the length of those counted for English.
_RAREST_SHARE = 3e-4  # Of documents, for a term that is not listed. The English table has about the same.
# Only common terms are listed. Of the rare ones, 8% then share a slot with one, seldom a very common one.
_SLOTS, _LISTED_TERMS, _WORDS_READ = 2**16, 5_000, 20_000


def as_rarity(shares: np.ndarray) -> np.ndarray:
    """The bytes of a table, from the share of documents that hold each term."""
    return np.rint(np.log(1 / shares) ** _FLATTENING * RARITY_SCALE).astype(np.uint8)


def share_of_documents(frequencies: np.ndarray) -> np.ndarray:
    return np.maximum(-np.expm1(-_DOCUMENT_WORDS * frequencies), _RAREST_SHARE)


def listed_languages() -> dict[str, str]:
    """Hermes's code for each language but English that wordfreq has, and wordfreq's."""
    other_codes = tomllib.loads(Path(__file__).with_name("codes.toml").read_text(encoding="utf-8"))
    listed = sorted(wordfreq.available_languages().keys() - {"en"})
    return {code: language for language in listed for code in other_codes.get(language, [language])}


def listed_rarity(language: str) -> np.ndarray:
    """A language's table. The words that make one term add up their frequencies."""
    words = dict(islice(wordfreq.get_frequency_dict(language, "small").items(), _WORDS_READ))
    tokens = tokenise("\n".join(words))
    hashes, _, of_token = weigh_terms(tokens, None)
    line = np.cumsum([len(word) + 1 for word in words]).searchsorted(tokens.arrays.start, "right")
    frequencies = np.bincount(of_token[of_token >= 0], np.array(list(words.values()))[line][of_token >= 0])
    listed = (-frequencies).argsort(kind="stable")[:_LISTED_TERMS]
    return as_rarity(share_of_documents(np.bincount(hashes[listed] % _SLOTS, frequencies[listed], _SLOTS)))
