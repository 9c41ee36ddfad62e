"""Read the data files that say how relations and events are worded."""

import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from hermes.decoding import decode
from hermes.errors import BadItemError, UsageError
from hermes_nlp.facts.assembly import Assembler, Part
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


class Rule(msgspec.Struct, frozen=True, eq=False):
    """A type of relation or event, with the numbers that its patterns have in the program."""

    name: str
    reach: int
    is_event: bool
    group: int
    patterns: range
    claims: range
    """The patterns that doubt cancels."""
    details: list[int]
    """A group for each."""
    triggers: Part | None


class Clauses(NamedTuple):
    """The groups that look for the shipped phrases of these names."""

    doubt: int
    later_doubt: int
    clause_end: int
    aside: int
    opening: int
    event_time: int
    event_place: int


class Rules:
    """The shipped types, and the user's own, which replace any of the same name."""

    def __init__(self, own_file: Path | None) -> None:
        words, relations, events = files = [_read(path) for path in _SHIPPED]
        self.alphabet, self._assembler = Alphabet(words.words["never_names"].replace("|", " ")), Assembler()
        phrases = words.words | relations.words | events.words
        translator = Translator(self.alphabet, self._assembler, phrases)
        self.clauses = Clauses(*(self._group(translator.translate(f"<{name}>")) for name in Clauses._fields))
        relation_rules = [self._rule(name, each, translator, False) for name, each in relations.relations.items()]
        event_rules = {name: self._rule(name, each, translator, True) for name, each in events.events.items()}
        if own_file:
            files.append(_read(own_file))
            event_rules |= {rule.name: rule for rule in self._own_rules(own_file, files[-1], phrases)}

        types = [*relation_rules, *event_rules.values()]
        self.by_pattern = {pattern: rule for rule in types for pattern in rule.patterns}
        triggers = {rule.group: rule.triggers for rule in types if rule.triggers}
        waking, _ = self._assembler.add_group(list(triggers.values()), wakes=list(triggers))
        self.everywhere = [waking, *(rule.group for rule in types if not rule.triggers)]
        """The groups to look for in the whole of a document."""
        self.program, self.roles = self._assembler.program(len(self.alphabet)), self._assembler.roles
        self.version = f"{zlib.crc32(msgspec.json.encode(files)):08x}"

    def _rule(self, name: str, wording: Wording, translator: Translator, is_event: bool) -> Rule:
        patterns = [translator.translate(pattern) for pattern in wording.patterns + wording.descriptions]
        if not patterns:
            raise ValueError("it has no patterns")
        group, numbers = self._assembler.add_group(patterns)
        details = [self._group(translator.translate(pattern)) for pattern in wording.details]
        triggers = self._assembler.choice(list(map(translator.literal, wording.triggers))) if wording.triggers else None
        name = name if is_event else name.partition("/")[0]
        return Rule(name, wording.reach, is_event, group, numbers, numbers[: len(wording.patterns)], details, triggers)

    def _group(self, pattern: Part) -> int:
        return self._assembler.add_group([pattern])[0]

    def _own_rules(self, path: Path, file: _File, phrases: dict[str, str]) -> Iterator[Rule]:
        if file.relations or not file.events:
            raise UsageError(f"{path} must hold event types only, each under a heading such as [events.recall].")
        translator = Translator(self.alphabet, self._assembler, phrases | file.words)
        for name, wording in file.events.items():
            try:
                yield self._rule(name, wording, translator, True)
            except ValueError as error:
                raise UsageError(f"{path}, event {name!r}: {error}") from None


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
