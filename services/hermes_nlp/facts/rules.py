"""Read the data files that say how relations and events are worded."""

import functools
import re
import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from hermes.decoding import decode
from hermes.errors import BadItemError, UsageError
from hermes_nlp.facts.patterns import Translator
from hermes_nlp.facts.symbols import Alphabet

_SHIPPED = [Path(__file__).parent / "english" / f"{name}.toml" for name in ("words", "relations", "events")]


class Wording(msgspec.Struct, forbid_unknown_fields=True):
    """One type of relation or event, as its file gives it."""

    triggers: list[str] = []
    """Only a sentence that has one of these words or phrases is looked at."""
    patterns: list[str] = []
    """Statements. They give nothing where the sentence denies or doubts them."""
    descriptions: list[str] = []
    """Phrases that take the fact for granted, whatever the sentence goes on to say."""
    details: list[str] = []
    """Further roles, looked for in the rest of the clause."""
    reach: int = 0
    """Over how many further sentences the roles of one event may be spread."""


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: int = 1
    words: dict[str, str] = {}
    relations: dict[str, Wording] = {}
    events: dict[str, Wording] = {}


class Rule:
    """A type's patterns. Most documents trigger few types, so each is compiled when first needed."""

    def __init__(self, name: str, wording: Wording, translator: Translator) -> None:
        self.name = name
        self.reach = wording.reach
        self.triggers = [translator.literal(phrase) for phrase in wording.triggers]
        self._claims = [translator.translate(pattern) for pattern in wording.patterns]
        self._descriptions = [translator.translate(pattern) for pattern in wording.descriptions]
        self._details = [translator.translate(pattern) for pattern in wording.details]

    @functools.cached_property
    def patterns(self) -> list[tuple[re.Pattern[str], bool]]:
        """Each pattern, and whether doubt cancels it."""
        return [(_compile(source), source in self._claims) for source in self._claims + self._descriptions]

    @functools.cached_property
    def details(self) -> list[re.Pattern[str]]:
        return [_compile(source) for source in self._details]


class Rules:
    """The shipped types, and the user's own, which replace any of the same name."""

    def __init__(self, own_file: Path | None) -> None:
        words, relations, events = files = [_read(path) for path in _SHIPPED]
        self.alphabet = Alphabet(words.words["never_names"].replace("|", " "))
        phrases = words.words | relations.words | events.words
        translator = Translator(self.alphabet, phrases)
        self.relations = [Rule(name.partition("/")[0], each, translator) for name, each in relations.relations.items()]
        self.events = {name: Rule(name, wording, translator) for name, wording in events.events.items()}
        self.doubt, self.later_doubt, self.clause_end, self.aside, self.opening, *self.circumstances = (
            _compile(translator.translate(f"<{name}>"))
            for name in ("doubt", "later_doubt", "clause_end", "aside", "opening", "event_time", "event_place")
        )
        if own_file:
            files.append(_read(own_file))
            self.events |= {rule.name: rule for rule in self._own_rules(own_file, files[-1], phrases)}
        self.version = f"{zlib.crc32(msgspec.json.encode(files)):08x}"

    def _own_rules(self, path: Path, file: _File, phrases: dict[str, str]) -> Iterator[Rule]:
        if file.relations or not file.events:
            raise UsageError(f"{path} must hold event types only, each under a heading such as [events.recall].")
        translator = Translator(self.alphabet, phrases | file.words)
        for name, wording in file.events.items():
            try:
                rule = Rule(name, wording, translator)
                _check(rule)
            except (ValueError, re.error) as error:
                raise UsageError(f"{path}, event {name!r}: {_cause(error)}") from None
            yield rule


def _check(rule: Rule) -> None:
    if not rule.patterns:
        raise ValueError("it has no patterns")
    if any(pattern.match("") for pattern in (*rule.details, *dict(rule.patterns))):
        raise ValueError("a pattern needs at least one part that is not optional")


def _cause(error: Exception) -> str:
    if not isinstance(error, re.error):
        return str(error)
    return "what follows ~ must have a fixed length" if "look-behind" in error.msg else "a pattern names a role twice"


def _compile(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)


def _read(path: Path) -> _File:
    try:
        file = msgspec.convert(tomllib.loads(decode(path.read_bytes())), _File)
    except OSError as error:
        raise UsageError(f"Cannot read the event types in {path}: {error.strerror}") from None
    except (ValueError, BadItemError) as error:
        raise UsageError(f"{path}: {error}") from None
    if file.format != 1:
        raise UsageError(f"{path} has format {file.format}, but this version of Hermes reads format 1.")
    return file
