"""How each language changes a name, and the words that stand around one. A TOML file here is named for its code."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec

_FOLDER = Path(__file__).parent
_SHORTEST_STEM = 3  # Letters. "Aas" is no genitive of "Aa".


class Grammar(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One file, in lower case. The files that set a field explain it."""

    openers: frozenset[str] = frozenset()
    kinds_of_firm: tuple[str, ...] = ()
    has_two_surnames: bool = False
    has_apostrophe_endings: bool = False
    nouns_have_capitals: bool = False
    determiners: frozenset[str] = frozenset()
    genitive_articles: frozenset[str] = frozenset()
    genitives: tuple[str, ...] = ()
    adjective_stems: tuple[str, ...] = ()
    adjective_endings: tuple[str, ...] = ()
    plain_endings: tuple[str, ...] = ()

    def is_kind_of_firm(self, word: str) -> bool:
        return word.lower().endswith(self.kinds_of_firm)

    def without_genitive(self, word: str) -> list[str]:
        """The words of which this may be the genitive."""
        stems = (word.removesuffix(ending) for ending in self.genitives if word.endswith(ending))
        return [stem for stem in stems if len(stem) >= _SHORTEST_STEM]

    def declined(self, words: Sequence[str], endings: Sequence[str] = ()) -> Iterator[list[str]]:
        """A name with each ending on its adjectives: "Deutschen Bank" among those of "Deutsche Bank"."""
        stems = [self._adjective_stem(word) if word.endswith(self.adjective_endings) else "" for word in words[:-1]]
        for ending in endings or self.adjective_endings if any(stems) else ():
            yield [stem + ending if stem else word for stem, word in zip([*stems, ""], words, strict=True)]

    def _adjective_stem(self, word: str) -> str:
        stems = (word.removesuffix(ending) for ending in self.adjective_endings if word.endswith(ending))
        return next((stem for stem in stems if stem.lower().endswith(self.adjective_stems)), "")


@cache
def grammar_of(language: str | None) -> Grammar:
    """A language with no file changes no name."""
    path = next((path for path in _FOLDER.glob("*.toml") if path.stem == language), None)
    fields = tomllib.loads(path.read_text(encoding="utf-8")) if path else {}
    return msgspec.convert(
        {key: each.split() if isinstance(each, str) else each for key, each in fields.items()}, Grammar
    )
