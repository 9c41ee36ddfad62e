"""How questions are worded in each language. To add one, add its file here; ``en.toml`` explains the fields."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from hermes.query.keys import fold

AnswerType = Literal["duration", "number", "time", "place", "location", "organisation", "party", "reason", "other"]

ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted({path.stem for path in Path(__file__).parent.glob("*.toml")} - {ENGLISH}))


WORD_ASKED = "@"
"""In the patterns of doubts, it stands for a word of the question."""


class DoubtRule(NamedTuple):
    text: re.Pattern[str]
    unless_asked: re.Pattern[str]


class Wording(NamedTuple):
    common: frozenset[str]
    numbers: frozenset[str]
    """Both are folded."""
    capital_nouns: bool
    forms: Mapping[str, tuple[str, ...]]
    lately: re.Pattern[str]
    yes_or_no: re.Pattern[str]
    choice: re.Pattern[str]
    asks: Mapping[AnswerType, re.Pattern[str]]
    said: tuple[re.Pattern[str], ...]
    doubts: Mapping[str, DoubtRule]


@cache
def wording(language: str) -> Wording:
    table = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
    common, numbers = (frozenset(map(fold, table[name].split())) for name in ("common", "numbers"))
    lines = [tuple(line.split(", ")) for line in table.get("forms", "").splitlines()]
    forms = {word: line for line in lines for word in line}
    asks = {kind: _whole_words(pattern) for kind, pattern in table["asks"].items()}
    lately, yes_or_no, choice = (_whole_words(table[name]) for name in ("lately", "yes_or_no", "choice"))
    said = tuple(re.compile(pattern, re.IGNORECASE | re.VERBOSE) for pattern in table["said"])
    doubts = {
        kind: DoubtRule(
            re.compile(rf"(?<!\w)(?:{rule['text']})", re.IGNORECASE | re.VERBOSE), _whole_words(rule["unless_asked"])
        )
        for kind, rule in table["doubts"].items()
    }
    capital_nouns = table.get("capital_nouns", False)
    return Wording(common, numbers, capital_nouns, forms, lately, yes_or_no, choice, asks, said, doubts)


def likely_languages(text: str) -> list[str]:
    """Those with most common words in the text, English first. A general detector needs more words."""
    # A capital marks a name, such as Los Angeles, unless it opens the text.
    words = [fold(word) for at, word in enumerate(re.findall(r"\w+", text)) if word.islower() or not at]
    signs = {each: (sum(word in wording(each).common for word in words), _asks(text, each)) for each in LANGUAGES}
    return [language for language, sign in signs.items() if sign[0] and sign == max(signs.values())]


def _asks(text: str, language: str) -> bool:
    known = wording(language)
    return any(pattern.match(text.lstrip("¿")) for pattern in (known.yes_or_no, *known.asks.values()))


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
