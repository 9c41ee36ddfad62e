"""A language's words, read from ``languages/``. ``languages/common.toml`` explains the files."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from hermes.errors import UsageError
from hermes_nlp.kernels import Codes, Hashes, Ints
from hermes_nlp.tables import build_table
from hermes_nlp.text.words import LINE, code_points, split_words
from hermes_nlp.times import forms

PHRASE_STEP = 0x100000001B3  # A phrase's key is that of all but its last word, times this, plus the last word's hash.

Senses = dict[str, Any]
"""What a term can mean: for each kind of word that it can be, its value as that kind."""

_DATA = Path(__file__).parent / "languages"
_DOUBT = "?"
_CASES = ("lower", "title", "upper")
_SWITCHES = ("half_is_before", "twelve_hours", "capital_months", "verb_last", "perfect_with_be")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_LEADING = (
    "the step edge about fiscal every in ago_before within for begin from until before after between only on at same"
)
_KINDS_BY_FLAG = {
    forms.NUMBER: "number",
    forms.ORDINAL: "ordinal",
    forms.NUMBER_JOINER: "number_joiner",
    forms.ORDINAL_SUFFIX: "ordinal_suffix",
    forms.DECADE_SUFFIX: "decade_suffix",
    forms.CURRENCY: "currency",
    forms.PERCENT: "percent scale",
    forms.ADDRESS: "address",
    forms.BEFORE_CODE: "password",
    forms.MERIDIAN: "meridian",
    forms.PAST: "past_tense",
    forms.FUTURE: "future_tense",
    forms.OFFER: "offer validity",
    forms.VALIDITY: "validity",
    forms.LEADS: _LEADING,
    forms.JOINS: f"{_LEADING} of to and or dash slash comma aside plus minus step_after ago later more",
    forms.TRAILS: "step_after ago later onwards lasting ended before after only dash",
}
_FLAGS = {
    kind: sum(flag for flag, kinds in _KINDS_BY_FLAG.items() if kind in kinds.split())
    for kind in " ".join(_KINDS_BY_FLAG.values()).split()
}
_HIDDEN_FROM_TAGGER = {
    *(_DOUBT, "number_joiner", "ordinal_suffix", "decade_suffix", "anchored", "final", "rolling", "weak", "ended"),
    *("past_tense", "future_tense", "offer", "validity", "password", "common", "possessive", "plural", "meridian"),
    *("scale", "before_hour"),
}


class WordTables(NamedTuple):
    """What the kernels need of a lexicon."""

    entries: Hashes
    """A table from a phrase's key to twice its meaning, plus one if a longer phrase begins this way."""
    flags: Ints
    numbers: Ints
    """Each meaning's bits from ``forms``, and its value if it is a number."""
    past_ending: Codes
    """Last letter first."""
    ordinal_dot: bool


class Lexicon(Struct, frozen=True, eq=False):
    """A language's meanings by number, and the tables that lead from its words to them."""

    country: str
    """Whose holidays and order of day and month hold when no locale is set."""
    half_is_before: bool
    """Whether "half three" is 2:30."""
    twelve_hours: bool
    """Whether 3:30 may be in the afternoon."""
    marks_hours: bool
    """Whether an hour has a word such as the "las" of "a las tres", which a count lacks."""
    capital_months: bool
    verb_last: bool
    """Whether a participle ends its clause, far from its auxiliary."""
    perfect_with_be: bool
    """Whether "is died" is past."""
    surroundings: dict[str, str]
    senses: list[Senses]
    classes: list[str]
    """The name by which the tagger knows each meaning. Meanings that behave alike share one, in any language."""
    phrases: dict[str, int]
    tables: WordTables

    def senses_of(self, word: str) -> Senses:
        return self.senses[self.phrases.get(word.lower(), forms.LOWER_WORD)]


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / f"{name}.toml").read_text("utf-8"))


_COMMON = read_data("common")
_HAVE_FILES = sorted(file.stem for file in _DATA.glob("*.toml") if file.stem not in ("common", "holidays"))
LANGUAGES = tuple(dict.fromkeys([*_COMMON.pop("preferred"), *_HAVE_FILES]))


def checked_language(code: str) -> str:
    if (language := code.strip().lower()) not in LANGUAGES:
        raise UsageError(f"Times are not read in {code!r}. Choose from {', '.join(LANGUAGES)}.")
    return language


@cache
def load_lexicon(language: str) -> Lexicon:
    data = read_data(language)
    habits, surroundings = data.pop("habits"), data.pop("surroundings", {})
    senses: list[Senses] = [{} for _ in forms.FORMS]
    # Where decimals have a comma, 3.10 is far likelier to be a time, so the tagger learns it apart.
    classes = [f"{form}," if "." in form and habits.get("decimal_comma") else form for form in forms.FORMS]
    flags = [forms.PAST if form == forms.PAST_FORM else 0 for form in range(len(senses))]
    meanings: dict[tuple[tuple[str, Any], ...], int] = {}
    phrases = {}
    for phrase, meant in _senses_by_phrase(_COMMON, data).items():
        key = tuple(meant.items())
        if key not in meanings:
            meanings[key] = len(senses)
            name = "+".join(sorted(meant.keys() - _HIDDEN_FROM_TAGGER)) or "function"
            bits = forms.CASED if _DOUBT in meant else 0
            for kind in meant:
                bits |= _FLAGS.get(kind, 0)
            # A doubtful word has a meaning for each letter case, and the kernel steps from the first to the right one.
            for variant in [f"{name}?{case}" for case in _CASES] if _DOUBT in meant else [name]:
                senses.append(meant | {"lower": 1} if variant.endswith("?lower") else meant)
                classes.append(variant)
                flags.append(bits)
        phrases[phrase] = meanings[key]
    numbers = [meant.get("number", meant.get("ordinal", 0)) for meant in senses]
    tables = WordTables(
        build_table(_entries(phrases)),
        np.array(flags, np.int32),
        np.array(numbers, np.int32),
        code_points(habits["past_ending"][::-1]),
        habits.get("ordinal_dot", False),
    )
    switches = {name: habits.get(name, False) for name in _SWITCHES}
    return Lexicon(
        country=habits["country"],
        marks_hours="before_hour" in data,
        **switches,
        surroundings=surroundings,
        senses=senses,
        classes=classes,
        phrases=phrases,
        tables=tables,
    )


def _senses_by_phrase(*sources: dict[str, Any]) -> dict[str, Senses]:
    found: dict[str, Senses] = {}
    for source in sources:
        for kind, lists in source.items():
            for value, listed in lists.items() if isinstance(lists, dict) else [("1", lists)]:
                sense = {kind: int(value) if value.lstrip("-").isdigit() else value}
                for phrase in _spellings(listed):
                    if phrase.startswith(_DOUBT) and len(phrase) > 1:
                        found.setdefault(phrase[1:], {}).update(sense, **{_DOUBT: 1})
                    else:
                        found.setdefault(phrase, {}).update(sense)
    unaccented = {_without_accents(phrase): meant for phrase, meant in found.items() if not phrase.isascii()}
    return {phrase: meant for phrase, meant in unaccented.items() if len(phrase) > 2} | found


def _spellings(listed: str) -> Iterator[str]:
    waiting = re.split(r",\s+", listed.strip())[::-1]
    while waiting:
        phrase = waiting.pop()
        if "|" in phrase and (choice := _CHOICE.search(phrase)):
            waiting += [phrase[: choice.start()] + option + phrase[choice.end() :] for option in choice[1].split("|")]
        else:
            yield phrase.strip()


def _without_accents(phrase: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", phrase) if not unicodedata.combining(letter))


def _entries(phrases: dict[str, int]) -> dict[int, int]:
    # Each phrase follows a digit that is then skipped, because 's is one token only when it touches another.
    lines = (f"0{phrase}" if phrase[0] == "'" else f"0 {phrase}" for phrase in phrases)
    *_, words, _, gaps = split_words("\n".join(lines))
    hashes = words.tolist()
    firsts = [*np.flatnonzero(gaps >= LINE).tolist(), len(hashes)]
    entries: dict[int, int] = {}
    for first, stop, meaning in zip(firsts[:-1], firsts[1:], phrases.values(), strict=True):
        key = hashes[first + 1]
        for word in hashes[first + 2 : stop]:
            entries[key] = entries.get(key, 0) | 1
            key = (key * PHRASE_STEP + word) % 2**64
        entries[key] = entries.get(key, 0) & 1 | meaning << 1
    return entries
