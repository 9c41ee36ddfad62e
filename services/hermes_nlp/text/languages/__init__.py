"""Word lists, in a TOML file for each language. ``en.toml`` explains them."""

import tomllib
from pathlib import Path

DEFAULT_LANGUAGE = "en"
"""Its lists serve a text whose language is not known, or has no file."""
WORD_LISTS = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in Path(__file__).parent.glob("*.toml")}


def in_any_language(name: str) -> str:
    """One list, joined over all languages. Give it to a kernel as an argument: the kernel cache does not watch data."""
    return " ".join(lists.get(name, "") for lists in WORD_LISTS.values())
