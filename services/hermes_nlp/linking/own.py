"""A user's own entities, ready for the linker: where their names stand in a text, and their part in the vote."""

import logging
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.search import extend_key
from hermes_nlp.kernels import Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.ballot import OWN, Ballot
from hermes_nlp.linking.english import LEGAL_FORM
from hermes_nlp.linking.entity_file import OwnEntity
from hermes_nlp.linking.links import TYPE_OF_KIND, Identity, Link, find_page, identify
from hermes_nlp.linking.names import NOBODY, NameTable, key_of, unpack
from hermes_nlp.linking.spots import FIRST, ORGANISATION, OTHER, STOP, TAGGED, TYPE, UNREAD
from hermes_nlp.linking.units import (
    ADDRESS,
    CAPITALS,
    FORM,
    HANDLE,
    MARGIN,
    MOSTLY_CAPITAL,
    OPENER,
    SETTING,
    SHOUTED,
    STYLE,
    Units,
)
from hermes_nlp.text.characters import code_points
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import PUNCTUATION, TokenArrays, contains

_log = logging.getLogger(__name__)

_WORD = re.compile(r"[^\W\d_]+|\d+|\S")
_LONGEST = 64  # Units.
_LONGEST_ACRONYM = 3  # Letters. Longer ones are often written as words: "Nato", "Ikea".
_MOST_RELATED = _MOST_MEANINGS = 16


class Meaning(NamedTuple):
    """An entity of the user's, or one of the knowledge base's to which they gave a name."""

    entity: int
    stand_ins: list[int]
    """The entities that vote and are voted for in its place: itself, and those related to it."""


@dataclass(slots=True)
class Rules:
    """What the user said of one name."""

    meanings: list[Meaning] = field(default_factory=list)
    are_binding: bool = False
    """The name has its one meaning, or none, whatever the document says."""
    blocked: set[int] = field(default_factory=set)
    is_small: bool = False
    """The user wrote it without capitals."""
    is_acronym: bool = True
    """The user wrote it only as a few capitals, which in small letters may be any word: "US", or the ticker "BEN"."""


class OwnEntities:
    def __init__(self, rows: list[OwnEntity], base: KnowledgeBase) -> None:
        self._base = base
        self._rules: dict[int, Rules] = {}
        self._blocked: set[int] = set()
        self._identities: dict[int, Identity] = {}
        texts = list({text for row in rows for text in _spellings((row.name, *row.aliases))})
        self._keys = dict(zip(texts, _keys_of(texts, base), strict=True))
        meanings = self._meanings(rows)
        for row in rows:
            self._add(row, meanings.get(row.name))
        self._sought = np.array(sorted(key for key, rules in self._rules.items() if rules.meanings), np.uint64)
        self.bound = np.array(sorted(key for key, rules in self._rules.items() if rules.are_binding), np.uint64)
        starts = [text[: word.end()] for text in texts for word in _WORD.finditer(text)]
        self._starts = np.unique(np.array(_keys_of(starts, base), np.uint64))

    def find(self, tokens: Tokens, units: Units, spots: Ints) -> Ints:
        """A spot for each of the user's names in the text, unless it is a common word or part of a longer name."""
        matches, keys = np.empty((len(units.first), 2), np.int32), np.empty(len(units.first), np.uint64)
        count = _match(tokens.arrays, units, self._base.names.letters, self._starts, self._sought, matches, keys)
        names = spots[spots[:, TYPE] < OTHER]
        following = names[:, STOP].searchsorted(units.first[matches[:count, 0]], "right").tolist()
        found = []
        for (unit, stop_unit), key, name in zip(
            matches[:count].tolist(), keys[:count].tolist(), following, strict=True
        ):
            first, stop = units.first.item(unit), units.first.item(stop_unit)
            is_inside = name < len(names) and names[name, FIRST] <= first and stop <= names[name, STOP]
            if not is_inside and _is_meant(self._rules[key], tokens.words(first, stop), units.traits[unit:stop_unit]):
                found.append((first, stop, tokens.arrays.start[first], tokens.arrays.end[stop - 1], UNREAD, 0))
        return np.array(found, np.int32)

    def identify(self, entity: int) -> Identity:
        return self._identities.get(entity) or identify(self._base, entity)

    def rules_for(self, names: NameTable, text: str) -> dict[int, Rules]:
        """By the places of the names that have any."""
        found, listed = {}, unpack(names)
        texts = [text[name.start : name.end] for name in listed]
        for place, (name, written, key) in enumerate(zip(listed, texts, _keys_of(texts, self._base), strict=True)):
            rules = self._rules.get(key)
            if rules and rules.is_acronym and rules.meanings and not rules.are_binding and written[1:].islower():
                rules = rules if name.cues & TAGGED else None
            if not rules and name.type == ORGANISATION and (firm := LEGAL_FORM.search(written)):
                rules = self._rules.get(_keys_of([written[: firm.start()]], self._base)[0])
                rules = rules if rules and not rules.are_binding else None
            if rules:
                found[place] = rules
        return found

    def amend(self, ballot: Ballot, rules: dict[int, Rules]) -> Ballot:
        """Strike out the senses that are ruled out, and add rows for the user's meanings."""
        if not self._blocked and not rules:
            return ballot
        rows = [
            (place, entity, sense, share)
            for place, entity, sense, share in zip(*(column.tolist() for column in ballot), strict=True)
            if entity not in self._blocked
            and not (place in rules and (rules[place].are_binding or entity in rules[place].blocked))
        ]
        for place, of_name in rules.items():
            rows += [(place, entity, OWN, 1.0) for meaning in of_name.meanings for entity in meaning.stand_ins]
        table = np.array(sorted(rows, key=lambda row: row[0])).reshape(-1, 4).T
        numbers = np.ascontiguousarray(table[:3], np.int32)
        return Ballot(numbers[0], numbers[1], numbers[2], np.ascontiguousarray(table[3], np.float32))

    def overrule(self, names: NameTable, rules: dict[int, Rules], ballot: Ballot, votes: Floats) -> None:
        """Link each name to the best of the user's meanings, where that wins."""
        for place, of_name in rules.items():
            name = names[place]
            rival = None if name["row"] == NOBODY else int(name["row"])
            links = self.contest(of_name, ballot.rows_of(place), ballot, votes, rival)
            if (best := max(links, key=lambda link: link.score, default=None)) and best.score >= 0.5:
                name["entity"], name["row"], name["score"] = best.entity, best.row, round(1000 * best.score)
                name["kind"] = TYPE_OF_KIND.index(self.identify(best.entity)[2])

    def contest(self, rules: Rules, rows: range, ballot: Ballot, votes: Floats, rival: int | None) -> list[Link]:
        """Score the user's meanings of a name. They start ahead: it takes clearly more support to beat one.

        ``rival`` is the row of the sense that the name would have without them.
        """
        support = dict(zip(rows, np.square(votes[rows.start : rows.stop]).sum(axis=1).tolist(), strict=True))
        own_rows = {ballot.entity.item(row): row for row in rows if ballot.sense[row] == OWN}
        rival_title = None if rival is None else self._base.title(ballot.entity.item(rival))
        odds = []
        for meaning in rules.meanings:
            row = max((own_rows[entity] for entity in meaning.stand_ins), key=support.__getitem__)
            title, qid, _ = self.identify(meaning.entity)
            can_be_judged = len(meaning.stand_ins) > 1 or qid is not None
            against = support[rival] if rival is not None and can_be_judged and rival_title != title else 0.0
            lead = (support[row] - against) / (support[row] + against + 0.1)
            odds.append(Link(meaning.entity, math.exp(2.5 + 5 * lead), row))
        total = sum(link.score for link in odds) + (not rules.are_binding)
        return [link._replace(score=round(link.score / total, 3)) for link in odds]

    def _meanings(self, rows: list[OwnEntity]) -> dict[str, Meaning]:
        base, meanings = self._base, {}
        types = {row.name: row.type for row in rows if row.type}
        for number, name in enumerate(dict.fromkeys(row.name for row in rows if row.name), len(base)):
            kind = types.get(name)
            if (entity := find_page(base, name, kind)) is not None:
                meanings[name] = Meaning(entity, [entity])
            else:
                meanings[name], self._identities[number] = Meaning(number, [number]), (name, None, kind)
        by_key = {
            self._keys[text]: meanings[row.name].entity for row in rows if row.name for text in (*row.aliases, row.name)
        }
        for row in rows:
            if row.name and row.related:
                stand_ins = meanings[row.name].stand_ins
                stand_ins += self._related(row.related, row.name, by_key)
                stand_ins[:] = list(dict.fromkeys(stand_ins))[: 1 + _MOST_RELATED]
        return meanings

    def _related(self, names: Iterable[str], owner: str, by_key: dict[int, int]) -> list[int]:
        found = []
        for name in names:
            entity = by_key.get(_keys_of([name], self._base)[0], self._base.find_title(name))
            if entity is None:
                entity = next((sense.entity for sense in self._base.senses(name)), None)
            if entity is not None:
                found.append(entity)
            elif "," in name:
                found += self._related(filter(None, map(str.strip, name.split(","))), owner, by_key)
            elif self._base.language == "en":
                _log.warning(
                    "%r, given as related to %r, is in neither the knowledge base nor your entities.", name, owner
                )
        return found

    def _add(self, row: OwnEntity, meaning: Meaning | None) -> None:
        is_known = meaning is not None and meaning.entity < len(self._base)
        only_aliases = row.aliases and (row.rule == "never" or (row.rule == "always" and is_known))
        if meaning and row.rule == "never" and not row.aliases:
            self._blocked.add(meaning.entity)
        for text in _spellings(row.aliases if only_aliases else (row.name, *row.aliases)):
            rules = self._rules.setdefault(self._keys[text], Rules())
            rules.is_small |= text.islower()
            rules.is_acronym &= text.isupper() and text.isalpha() and len(text) <= _LONGEST_ACRONYM
            if row.rule == "never" and meaning and row.aliases:
                rules.blocked.add(meaning.entity)
                if meaning in rules.meanings:
                    rules.meanings.remove(meaning)
                    rules.are_binding = False
            elif row.rule == "vote" and meaning:
                others = [] if rules.are_binding else [other for other in rules.meanings if other is not meaning]
                rules.meanings, rules.are_binding = [*others, meaning][-_MOST_MEANINGS:], False
            else:
                rules.meanings, rules.are_binding = [meaning] if meaning and row.rule == "always" else [], True


def _keys_of(texts: list[str], base: KnowledgeBase) -> list[int]:
    bounds, keys = np.array([0, *accumulate(map(len, texts))], np.int32), np.empty(len(texts), np.uint64)
    _find_keys(code_points("".join(texts) + " "), bounds, base.names.letters, keys)
    return keys.tolist()


def _spellings(names: Iterable[str]) -> list[str]:
    """Each name; a firm's both with and without a comma before its "Inc."."""
    spellings = []
    for name in names:
        spellings.append(name)
        if form := LEGAL_FORM.search(name):
            spellings.append(name[: form.start()] + (form[0][1:] if form[0][0] == "," else f",{form[0]}"))
    return spellings


def _is_meant(rules: Rules, written: str, traits: Codes) -> bool:
    """Whether words that spell one of the user's names are written as that name."""
    if rules.is_acronym and written[0] not in "#@":
        return written.isupper() and not (traits[0, SETTING] & STYLE == SHOUTED and _is_common(written, traits))
    return rules.is_small or not _is_common(written, traits)


def _is_common(written: str, traits: Codes) -> bool:
    """Whether these are everyday words, with no capital that the writer chose."""
    is_forced = traits[0, SETTING] & STYLE or (len(traits) == 1 and traits[0, SETTING] & OPENER)
    are_everyday = all(0 < capitals < MOSTLY_CAPITAL for capitals in traits[:, CAPITALS].tolist())
    return are_everyday and (written.islower() or bool(is_forced and len(traits) == 1))


@kernel
def _find_keys(codes: Codes, bounds: Ints, letters: NDArray[np.uint16], keys: Hashes) -> None:
    for text in range(len(keys)):
        keys[text] = key_of(codes, bounds[text], bounds[text + 1], letters)


@kernel
def _match(
    tokens: TokenArrays,
    units: Units,
    letters: NDArray[np.uint16],
    starts: Hashes,
    sought: Hashes,
    matches: Ints,
    keys: Hashes,
) -> int:
    codes, start, end, (first, traits) = tokens.codes, tokens.start, tokens.end, units
    count, done = 0, 0
    for unit in range(MARGIN, len(first) - MARGIN):
        if unit < done or traits[unit, FORM] == PUNCTUATION:
            continue
        key = np.uint64(EMPTY_KEY)
        for last in range(unit, unit + _LONGEST):
            form = traits[last, FORM]
            if form >= ADDRESS:
                break
            head, before = start[first[last]] + (form >= HANDLE), key
            key = extend_key(key, codes, head, end[first[last + 1] - 1], letters)
            if not contains(starts, key):
                break
            if key != before and contains(sought, key):
                matches[count, 0], matches[count, 1], keys[count], done = unit, last + 1, key, last + 1
        count += done > unit
    return count
