"""The marks and words by which each language reports speech. ``languages/en.toml`` explains them."""

import tomllib
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Hashes, Ints
from hermes_nlp.linking.languages import load_language
from hermes_nlp.tables import build_table
from hermes_nlp.text.words import word_hash

# The symbols of an outline. Those up to CONJUNCTION end a noun phrase, and those up to SENTENCE a sentence too.
PARAGRAPH, SENTENCE, QUOTATION, COLON, COMMA, VERB, SOURCE, OTHER_VOICE, RELATIVE, AND, CONJUNCTION = range(1, 12)
HE, SHE, PERSON, ORGANISATION, NAME, ROLE, SPOKESPERSON, FIRM, MANS_NAME = range(12, 21)
DEFINITE, INDEFINITE, OF, PREPOSITION, POSSESSIVE, FORMER, FILLER, CAPITALISED, WORD = range(21, 30)

_FILES = {file.stem: file for file in sorted(Path(__file__).with_name("languages").glob("*.toml"))}
LANGUAGES = tuple(_FILES)

# The linker's lists, and then this package's. Of two lists that have a word, the later holds.
_LINKERS = {"mens_names": MANS_NAME, "firm_nouns": FIRM, "roles": ROLE, "honorifics": ROLE, "calendar": FILLER}
_OWN = {
    "roles": ROLE,
    "spokespeople": SPOKESPERSON,
    "former": FORMER,
    "fillers": FILLER,
    "prepositions": PREPOSITION,
    "of": OF,
    "possessives": POSSESSIVE,
    "definite": DEFINITE,
    "indefinite": INDEFINITE,
    "conjunctions": CONJUNCTION,
    "and": AND,
    "relatives": RELATIVE,
    "he": HE,
    "she": SHE,
    "other_voices": OTHER_VOICE,
    "sources": SOURCE,
    "verbs": VERB,
}
_SIGNS = {":": COLON, ";": CONJUNCTION, **dict.fromkeys(",-–—", COMMA)}


class Wording(NamedTuple):
    symbols: Hashes
    """A table from a word's hash to its symbol."""
    marks: Ints
    """Rows of an opening mark, and one that may close it."""
    asides: Ints
    """The signs that set "he said" off within the marks."""
    inverts: bool
    drops_subject: bool


@cache
def load_wording(language: str) -> Wording:
    given, linkers = tomllib.loads(_FILES[language].read_text("utf-8")), load_language(language).words
    symbols = {
        word: symbol
        for words, lists in ((linkers, _LINKERS), (given["words"], _OWN))
        for name, symbol in lists.items()
        for word in words.get(name, "").split()
    }
    return Wording(
        build_table({word_hash(word): symbol for word, symbol in (symbols | _SIGNS).items()}),
        np.array([list(map(ord, pair)) for pair in given["marks"].split()], np.int32),
        np.array(list(map(ord, given.get("asides", ""))), np.int32),
        given.get("inverts", False),
        given.get("drops_subject", False),
    )


def checksum() -> str:
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in _FILES.values())):08x}"
