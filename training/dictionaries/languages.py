"""Read what is written about each language: a TOML file, which ``docs/languages.md`` describes."""

import tomllib
from itertools import islice
from pathlib import Path

import msgspec
import wordfreq

FOLDER = Path(__file__).with_name("glossaries")


class Language(msgspec.Struct, forbid_unknown_fields=True):
    words: int
    capital_nouns: bool = False
    spellings: dict[str, str] = {}
    glossary: str = ""

    def forms(self, word: str) -> list[str]:
        """A word as wordfreq lists it, and as it may be written."""
        return [word] + [
            word[:at] + written + word[at + len(listed) :]
            for listed, written in self.spellings.items()
            for at in range(len(word))
            if word.startswith(listed, at)
        ]

    def glosses(self) -> dict[str, list[str]]:
        """The glossary's English words for each word. There are none for a word that stands for itself."""
        glosses = {}
        for entry in self.glossary.split():
            words, equals, english = entry.casefold().partition("=")
            meanings = english.split("+") if english else []
            if not equals or len(meanings) > 2 or not all(map(str.isalpha, [*words.split(","), *meanings])):
                raise SystemExit(f"The glossary's entry {entry!r} is not like word,words=english or word=two+words.")
            glosses |= dict.fromkeys(words.split(","), meanings)
        return glosses


def read_languages(folder: Path) -> dict[str, Language]:
    files = sorted(folder.glob("*.toml"))
    if unlisted := [file for file in files if file.stem not in wordfreq.available_languages()]:
        raise SystemExit(f"{unlisted[0]} is not named after a language that wordfreq has.")
    return {file.stem: msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8")), Language) for file in files}


def commonest(language: str, count: int) -> dict[str, float]:
    """A language's commonest words of letters alone, with their frequencies."""
    return dict(islice((each for each in wordfreq.get_frequency_dict(language).items() if each[0].isalpha()), count))
