"""Index the parts of compounds, so that "Geldwäsche" finds "Geldwäscheverdachts".

A language is split if it has two files here: ``CODE.toml``, with its affixes, and the list of words that
``training.compounds`` counts.
"""

import re
import tomllib
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from pathlib import Path

from hermes.query import analysis
from hermes.query.compounds.splitting import Splitter

FOLDER = Path(__file__).parent
PART = "~"
"""What comes before a term in the key of a document that has it within a compound."""

# Nouns as long as "Bußgeld". Verbs and adjectives would be cut wrongly: "verbrennen" has no "Rennen".
_WORD = re.compile(r"[A-ZÀ-Þ][^\W\d_]{6,}")


def words_file(language: str) -> str:
    return f"{language}.v1.txt"


@cache
def is_split(analyser: str) -> bool:
    return (FOLDER / words_file(analyser)).exists()


def keys(text: str, analyser: str) -> set[str]:
    if not is_split(analyser):
        return set()
    return {key for word in set(_WORD.findall(text)) for key in _keys_of(word, analyser)}


@lru_cache(maxsize=2**17)
def _keys_of(written: str, analyser: str) -> tuple[str, ...]:
    """Each run of a compound's parts, short of the whole."""
    word = "".join(analysis.unstemmed(written, analyser))
    pairs = combinations_with_replacement(splitter(analyser).split(word), 2)
    runs = [word[start:end] for (start, _), (_, end) in pairs if end - start < len(word)]
    return tuple(PART + term for term in analysis.terms(" ".join(runs), analyser)) if runs else ()


@cache
def splitter(language: str) -> Splitter:
    affixes = tomllib.loads((FOLDER / f"{language}.toml").read_text("utf-8"))
    return Splitter(counted_words(language), affixes)


def counted_words(language: str) -> dict[str, int]:
    """A language's everyday words, each with the number of bits in its count."""
    fields = (FOLDER / words_file(language)).read_text("utf-8").split()
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))
