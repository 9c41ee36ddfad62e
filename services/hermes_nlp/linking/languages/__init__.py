"""What the linker knows of each language: a TOML file here, named for its code. Nothing here imports Numba."""

import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec

DEFAULT_LANGUAGE = "en"
"""It always has a knowledge base, and lends its word lists to the languages that have none."""

_FOLDER = Path(__file__).parent


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One file. ``en.toml`` explains the fields."""

    words: dict[str, str]
    name_finder: str | None = None
    names_end_in_capital: bool = False
    reads_word_parts: bool = False
    finds_repeats: bool = False


def described_languages() -> list[str]:
    """The codes of the languages that have a file."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def load_language(code: str | None) -> Language:
    path = _FOLDER / f"{code}.toml"
    if code != DEFAULT_LANGUAGE and not path.exists():
        return Language(load_language(DEFAULT_LANGUAGE).words)
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Language)


@cache
def legal_form_pattern() -> re.Pattern[str]:
    """Matches the ", Inc." or " & Co" that ends a firm's name in the entities file, which has no language."""
    words = load_language(DEFAULT_LANGUAGE).words
    joined = [f"{link} {word}" for link in ("&", *words["and"].split()) for word in words["partners"].split()]
    return re.compile(r",? (?:{})\.?$".format("|".join(joined + words["legal_forms"].replace(".", r"\.?").split())))
