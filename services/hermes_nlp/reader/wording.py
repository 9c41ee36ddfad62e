"""The cues and patterns of each language that the reader serves. ``languages/en.toml`` explains them."""

import re
import tomllib
import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from hermes_nlp.kernels import Bytes
from hermes_nlp.text.tokens import Tokens

PLAIN, BOILERPLATE, WEAK, STRONG = range(4)
"""The kinds of cue that a word can be."""

_MOST_REMEMBERED = 100_000  # Words of one language, which take about 10 MB.
_NAMES_REMEMBERED = 4096


class _Words:
    """A list of words, in which a ``*`` at either end stands for any letters."""

    def __init__(self, listed: str) -> None:
        words = listed.lower().split()
        self._whole = {word for word in words if "*" not in word}
        self._starts = tuple(word[:-1] for word in words if word.endswith("*") and not word.startswith("*"))
        self._ends = tuple(word[1:] for word in words if word.startswith("*") and not word.endswith("*"))
        self._parts = [word[1:-1] for word in words if word.startswith("*") and word.endswith("*")]

    def __contains__(self, word: str) -> bool:
        if word in self._whole or word.startswith(self._starts) or word.endswith(self._ends):
            return True
        return any(map(word.__contains__, self._parts))

    def any_in(self, text: str) -> bool:
        return any(word in self for word in re.findall(r"\w+", text.lower()))


class Wording:
    def __init__(self, given: Mapping[str, str]) -> None:
        self.boilerplate, self.person, self.organisation, self.unnamed, self.victim = (
            re.compile(given[name]) for name in ("boilerplate", "person", "organisation", "unnamed", "victim")
        )
        kinds = {STRONG: "strong_cues", WEAK: "weak_cues", BOILERPLATE: "boilerplate_cues"}
        self._cues = {kind: _Words(given[name]) for kind, name in kinds.items()}
        self._known: dict[int, int] = {}

    def cues(self, tokens: Tokens) -> Bytes:
        """The kind of cue that each token is. A word is looked up in the lists once, and after that by its hash."""
        if len(known := self._known) > _MOST_REMEMBERED:
            known.clear()
        hashes = tokens.arrays.word.tolist()
        kinds = list(map(known.get, hashes))
        for token in [token for token, kind in enumerate(kinds) if kind is None]:
            word = tokens.words(token, token + 1).lower()
            kinds[token] = known[hashes[token]] = next((at for at, each in self._cues.items() if word in each), PLAIN)
        return np.array(kinds, np.uint8)


@cache
def _files() -> dict[str, dict[str, str]]:
    files = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


@cache
def load_wordings() -> dict[str, Wording]:
    return {language: Wording(given) for language, given in _files().items()}


def wordings_checksum() -> str:
    return f"{zlib.crc32(repr(_files()).encode()):08x}"


@cache
def _in_any_language(name: str) -> _Words:
    return _Words(" ".join(given[name] for given in _files().values()))


@lru_cache(_NAMES_REMEMBERED)
def is_authority(name: str) -> bool:
    """Whether this is the name of a body that polices, judges or regulates."""
    return _in_any_language("authorities").any_in(name)


@lru_cache(_NAMES_REMEMBERED)
def may_be_firm(name: str) -> bool:
    return not is_authority(name) and not _in_any_language("not_firms").any_in(name)
