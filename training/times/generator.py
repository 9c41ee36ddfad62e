"""Draw labelled sentences from ``grammar.txt``, with the words of each language's lexicon.

A rule is a name and a colon, then one choice on each indented line, perhaps after a weight. In a choice:

    <rule>  <rule@B>      another rule; its points are begins
    {kind}  {kind:value}  a word from the lexicon; {kind!} leaves out doubtful ones, such as "may"
    {doubtful}            a doubtful word in lower case; {Doubtful} has a capital; {doubtful:kind} is of that kind
    #name                 a number or a made-up word, from ``_draw``
    &en                   nothing, but the choice is for this language only; &!en is for all the others
    anything else         itself

After an item, =ROLE labels it and ? makes it optional. A ~ before or after it leaves out the space there.
"""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hermes_nlp.text.tokens import tokenise
from hermes_nlp.times import forms
from hermes_nlp.times.corpus import Sentence, Span
from hermes_nlp.times.labels import POINT_ROLES
from hermes_nlp.times.lexicon import load_lexicon, read_data
from hermes_nlp.times.tagging.terms import read_terms

_ITEM = re.compile(r"(~?)(<[^>]+>|\{[^}]+\}|[^\s=~?]+)(~?)(?:=(\w+)(@B)?)?(\??)")
_EVENNESS = 0.8  # Below 1, so that rare choices are drawn often enough to be learnt.
_GLUE = ("", "")  # A piece that stands for "no space here".
_STYLES = {str: 24, str.lower: 2, str.upper: 2, string.capwords: 1}  # Letter cases, by weight. Most text is plain.
_OMITTED = 0.55  # How often an optional item is left out.
_TRIES = 20  # Choices drawn before a rule is taken to have none for this language.
_DOUBTFUL_KINDS = {"month", "weekday", "season", "unit"}


class _Item(NamedTuple):
    glued_before: str
    name: str
    glued_after: str
    role: str
    begins: str
    optional: str


class _NoSuchWordError(Exception):
    """The language has no word of a kind, so the choice does not apply to it."""


def _read_grammar() -> dict[str, tuple[list[list[_Item]], list[float]]]:
    """Each rule's choices, and their weights."""
    rules: dict[str, tuple[list[list[_Item]], list[float]]] = {}
    for line in Path(__file__).with_name("grammar.txt").read_text("utf-8").splitlines():
        if line.startswith(" "):
            weight, _, rest = line.strip().partition(" ")
            is_weighted = re.fullmatch(r"[\d.]+", weight)
            choices, weights = rules[next(reversed(rules))]
            choices.append([_Item(*found) for found in _ITEM.findall(rest if is_weighted else line)])
            weights.append(float(weight) ** _EVENNESS if is_weighted else 1.0)
        elif line.endswith(":"):
            rules[line[:-1]] = ([], [])
    return rules


class Generator:
    def __init__(self, language: str, seed: int = 0) -> None:
        self._language = language
        self._lexicon = load_lexicon(language)
        self._habits = read_data(language)["habits"]
        self._rules = _read_grammar()
        self._random = random.Random(f"{language}{seed}")
        self._words: dict[str, list[str]] = {}

    def sentences(self, count: int) -> Iterator[Sentence]:
        for _ in range(count):
            while not self._is_well_formed(sentence := self._sentence()):
                pass
            yield sentence

    def _sentence(self) -> Sentence:
        style = self._random.choices(list(_STYLES), list(_STYLES.values()))[0]
        text, labels, glued = "", [], True
        for word, label in self._expand("sentence", "E"):
            if not word:
                glued = True
                continue
            word = style(word) if text or self._random.random() < 0.5 else word[0].upper() + style(word)[1:]
            is_word_break = text[-1:].isalpha() and word[0].isalpha()
            text += ("" if glued and not is_word_break else " ") + word
            glued = False
            if label:
                labels.append(Span(len(text) - len(word), len(text), label))
        return Sentence(text, labels, self._language)

    def _is_well_formed(self, sentence: Sentence) -> bool:
        """Whether each labelled piece is one term. By chance, neighbours can run together into another."""
        tokens = tokenise(sentence.text, None, self._language)
        terms = read_terms(tokens, self._lexicon)
        spans = {tokens.span(first, stop) for first, stop, _, meaning, *_ in terms.tolist() if meaning > forms.AMOUNT}
        return all((span.start, span.end) in spans for span in sentence.labels)

    def _expand(self, rule: str, side: str) -> list[tuple[str, str]]:
        """Draw the words of a rule, each with its label. ``side`` is B for a begin and E for an end."""
        choices, weights = self._rules[rule]
        for _ in range(_TRIES):
            try:
                return [piece for item in self._random.choices(choices, weights)[0] for piece in self._item(item, side)]
            except _NoSuchWordError:
                continue
        raise _NoSuchWordError

    def _item(self, item: _Item, side: str) -> list[tuple[str, str]]:
        if item.optional and self._random.random() < _OMITTED:
            return []
        name = item.name
        if name.startswith("&"):
            if (name.lstrip("&!") == self._language) == ("!" in name):
                raise _NoSuchWordError
            return []
        if name.startswith("<"):
            rule, _, begins = name[1:-1].partition("@")
            pieces = self._expand(rule, begins or side)
        else:
            word = self._word(name[1:-1]) if name[0] == "{" else self._draw(name[1:]) if name[0] == "#" else name
            prefix = ("B" if item.begins else side) if item.role in POINT_ROLES else ""
            pieces = [(word, prefix + item.role)]
        return [_GLUE] * len(item.glued_before) + pieces + [_GLUE] * len(item.glued_after)

    def _word(self, kind: str) -> str:
        if kind not in self._words:
            self._words[kind] = self._words_of(kind)
        if not self._words[kind]:
            raise _NoSuchWordError
        word = self._random.choice(self._words[kind])
        if kind.startswith("Doubtful") or (kind in ("month", "weekday") and self._lexicon.capital_months):
            return word.title()
        return word.upper() if kind == "zone" else word

    def _words_of(self, wanted: str) -> list[str]:
        """Words of the kind, repeated so that a class with few words is not drowned by one with many."""
        kind, _, value = wanted.removesuffix("!").partition(":")
        by_class = defaultdict(list)
        for phrase, meaning in self._lexicon.phrases.items():
            senses = self._lexicon.senses[meaning]
            if kind.lower() == "doubtful":
                fits = "?" in senses and not _DOUBTFUL_KINDS.isdisjoint(senses) and (not value or value in senses)
            elif kind == "common":  # Not "this", which would make a decoy of "this fall".
                fits = senses.keys() == {kind}
            else:
                fits = kind in senses and value in ("", str(senses[kind])) and not ("!" in wanted and "?" in senses)
            if fits:
                by_class[self._lexicon.classes[meaning]].append(phrase)
        return [word for words in by_class.values() for word in words * round(12 / len(words) ** 0.5 + 0.5)]

    def _spelled(self, low: int, high: int) -> str:
        """A random number, in words."""
        number = self._random.randint(low, high)
        if number > 20 and number % 10 and self._habits.get("hyphens_in_numbers"):
            return f"{self._word(f'number:{number - number % 10}')}-{self._word(f'number:{number % 10}')}"
        return self._word(f"number:{number}")

    def _draw(self, name: str) -> str:
        """A random number or made-up word, for the item ``#name``."""
        pick, between = self._random.choice, self._random.randint
        if name in ("lower", "plural", "title", "upper", "past"):
            word = "".join(self._random.choices("bcfgjklmnpqvwxz", k=6))
            ending = "".join(map(chr, self._lexicon.tables.past_ending[::-1]))
            return {"plural": word + "s", "title": word.title(), "upper": word.upper(), "past": word + ending}.get(
                name, word
            )
        day, month, year, hour, minute = (
            between(1, 31),
            between(1, 12),
            between(1950, 2035),
            between(0, 23),
            between(0, 59),
        )
        match name:
            case "spelled_day":
                return self._spelled(1, 31)
            case "spelled_hour":
                return self._spelled(1, 12)
            case "spelled_minute":
                return self._spelled(5, 59)
            case "spelled_year":
                return f"{self._word('number:2')} {self._word('number:1000')} {self._spelled(1, 19)}"
        suffix = self._habits["ordinal_mark"]
        spellings = {
            "day": [f"{day}"],
            "month": [f"{month}"],
            "nth": [f"{day}{suffix}"],
            "small_nth": [f"{between(1, 4)}{suffix}"],
            "year": [f"{year}"],
            "old_year": [f"{between(100, 189)}{pick((1, 2, 3, 4, 6, 7, 8, 9))}"],
            "short_year": [f"{year % 100:02}"],
            "late_year": [f"{between(32, 99)}"],
            "decade": [f"{year // 10}0s", f"{year // 10 % 10}0s"] if self._language == "en" else [],
            "tens": [f"{between(2, 9)}0"],
            "stamp": [f"{hour:02}:{minute:02}:00"],
            "week": [f"{between(1, 52)}"],
            "hour": [f"{month}"],
            "hour24": [f"{hour}"],
            "minute": [f"{minute:02}"],
            "clock": [f"{hour}:{minute:02}"],
            "dotted_clock": [f"{hour}.{minute:02}", f"{hour}.{pick(('00', '30', '10'))}"],
            "hhmm": [f"{between(0, 14):02}{minute // 5 * 5:02}", f"{month}{minute // 5 * 5:02}"],
            "any_hhmm": [f"{hour:02}{minute // 5 * 5:02}"],
            "slashed": [f"{month}/{day}", f"{month}/{between(1, 12)}"],
            "date": [f"{month}/{day}/{year}"],
            "dotted": [f"{day}.{month:02}", f"{day}.{month}"],
            "closed": [f"{day}.{month:02}."],
            "dotted_date": [f"{day}.{month}.{year}"],
            "dotted_short": [f"{day}.{month}.{year % 100:02}"],
            "month_year": [f"{month}/{year}"],
            "fraction": ["1/2", "1/3", "3/4"],
            "count": [f"{month}", f"{month}", f"{day}", f"{between(1, 99)}", f"{between(1, 200)}"],
            "decimal": [f"{between(0, 60)}.{between(1, 9)}", f"{between(0, 99)}.{between(10, 99)}"],
            "large": [f"{between(100, 999)}", f"{month},{between(100, 999)}", f"{between(2500, 99999)}"],
            "amount": [f"${day}", f"{between(5, 90)}%"],
            "code": [f"XQ{day}Z"],
            "mark": ['"', '"', "*", "[", "]", "★"],
        }[name]
        if not spellings:
            raise _NoSuchWordError
        return pick(spellings)
