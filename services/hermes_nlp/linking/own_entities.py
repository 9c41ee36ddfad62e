"""Apply a user's own entities: find their names in a text, add them as candidates, and decide when they win."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes.names.languages import Grammar
from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.pages import TYPE_OF_KIND, Identity, find_page, identify
from hermes_nlp.kb.search import extend_key
from hermes_nlp.kernels import Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.anchors import FIELDS, STOP_UNIT, UNIT
from hermes_nlp.linking.candidates import OWN, CandidateTable, ScoredCandidate
from hermes_nlp.linking.entity_file import OwnEntity
from hermes_nlp.linking.finder import ORGANISATION, OTHER
from hermes_nlp.linking.grouping import NONE, THOUSANDTHS, NameTable, key_of, unpack
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE, legal_form_pattern
from hermes_nlp.linking.spans import FIRST, STOP, TAGGED, TYPE, UNCHECKED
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
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import PUNCTUATION, TokenArrays, code_points, contains

_log = logging.getLogger(__name__)

_WORD = re.compile(r"[^\W\d_]+|\d+|\S")
_LONGEST = 64  # Units in a name. It bounds the search from each unit.
_LONGEST_ACRONYM = 3  # Letters. Longer ones are often written as words: "Nato", "Ikea".
_MOST_RELATED = _MOST_MEANINGS = 16  # Each adds rows to the vote, whose cost grows with their square.
# A meaning's log odds are _HEAD_START + _LEAD_WEIGHT * lead. Its lead in the vote runs from -1 to 1, and is smoothed so
# that faint votes count for little. So it wins with no votes at all (0.92), and loses once its lead is below -0.5.
_HEAD_START, _LEAD_WEIGHT, _LEAD_SMOOTHING = 2.5, 5, 0.1
_LEAST_SCORE = 0.5  # A meaning must be likelier than all else together, whatever the link threshold.


class Meaning(NamedTuple):
    """An entity of the user's, or one of the knowledge base's to which they gave a name."""

    entity: int
    proxies: list[int]
    """The entities that vote and are voted for in its place: itself, and those related to it."""


@dataclass(slots=True)
class Rules:
    """What the user said of one name."""

    meanings: list[Meaning] = field(default_factory=list)
    are_binding: bool = False
    """The name has its one meaning, or none, whatever the document says."""
    blocked: set[int] = field(default_factory=set)
    is_lower_case: bool = False
    """The user wrote it without capitals."""
    is_acronym: bool = True
    """The user wrote it only as a few capitals, which in small letters may be any word: "US", or the ticker "BEN"."""


class OwnEntities:
    """The rows of the entities file, resolved against one knowledge base."""

    def __init__(self, rows: list[OwnEntity], base: KnowledgeBase, grammar: Grammar) -> None:
        self._base, self._grammar = base, grammar
        self._rules: dict[int, Rules] = {}
        self._blocked: set[int] = set()
        self._identities: dict[int, Identity] = {}
        texts = list({text for row in rows for text in _spellings((row.name, *row.aliases), grammar)})
        self._keys = dict(zip(texts, _keys_of(texts, base), strict=True))
        meanings = self._meanings(rows)
        for row in rows:
            self._add(row, meanings.get(row.name))
        self._sought = np.array(sorted(key for key, rules in self._rules.items() if rules.meanings), np.uint64)
        self.fixed = np.array(sorted(key for key, rules in self._rules.items() if rules.are_binding), np.uint64)
        starts = [text[: word.end()] for text in texts for word in _WORD.finditer(text)]
        self._starts = np.unique(np.array(_keys_of(starts, base), np.uint64))

    def find(self, tokens: Tokens, units: Units, spans: Ints) -> Ints:
        """A span for each of the user's names in the text, unless it is a common word or part of a longer name."""
        matches, keys = np.empty((len(units.first), FIELDS), np.int32), np.empty(len(units.first), np.uint64)
        count = _match(tokens.arrays, units, self._base.names.letters, self._starts, self._sought, matches, keys)
        matches, keys, names = matches[:count], keys[:count], spans[spans[:, TYPE] < OTHER]
        following = names[:, STOP].searchsorted(units.first[matches[:, UNIT]], "right").tolist()
        found = []
        for (unit, stop_unit, _), key, name in zip(matches.tolist(), keys.tolist(), following, strict=True):
            first, stop = units.first.item(unit), units.first.item(stop_unit)
            is_inside = name < len(names) and names[name, FIRST] <= first and stop <= names[name, STOP]
            if not is_inside and _is_meant(self._rules[key], tokens.words(first, stop), units.traits[unit:stop_unit]):
                found.append((first, stop, tokens.arrays.start[first], tokens.arrays.end[stop - 1], UNCHECKED, 0))
        return np.array(found, np.int32)

    def identify(self, entity: int) -> Identity:
        return self._identities.get(entity) or identify(self._base, entity)

    def rules_for(self, names: NameTable, text: str) -> dict[int, Rules]:
        """The rules of each name that has any, by its index."""
        found, listed = {}, unpack(names)
        texts = [text[name.start : name.end] for name in listed]
        for index, (name, written, key) in enumerate(zip(listed, texts, _keys_of(texts, self._base), strict=True)):
            rules = self._rules.get(key)
            if rules and rules.is_acronym and rules.meanings and not rules.are_binding and written[1:].islower():
                rules = rules if name.cues & TAGGED else None
            if not rules and name.type == ORGANISATION and (firm := legal_form_pattern().search(written)):
                rules = self._rules.get(_keys_of([written[: firm.start()]], self._base)[0])
                rules = rules if rules and not rules.are_binding else None
            if rules:
                found[index] = rules
        return found

    def edit_candidates(self, candidates: CandidateTable, rules: dict[int, Rules]) -> CandidateTable:
        """Remove the candidates that are ruled out, and add rows for the user's meanings."""
        if not self._blocked and not rules:
            return candidates
        rows = [
            (index, entity, sense, share)
            for index, entity, sense, share in zip(*(column.tolist() for column in candidates), strict=True)
            if entity not in self._blocked
            and not (index in rules and (rules[index].are_binding or entity in rules[index].blocked))
        ]
        for index, of_name in rules.items():
            rows += [(index, entity, OWN, 1.0) for meaning in of_name.meanings for entity in meaning.proxies]
        table = np.array(sorted(rows, key=lambda row: row[0])).reshape(-1, 4).T
        numbers = np.ascontiguousarray(table[:3], np.int32)
        return CandidateTable(numbers[0], numbers[1], numbers[2], np.ascontiguousarray(table[3], np.float32))

    def choose_meanings(self, names: NameTable, rules: dict[int, Rules], table: CandidateTable, votes: Floats) -> None:
        """Link each name to the best of the user's meanings, where that wins."""
        for index, of_name in rules.items():
            name = names[index]
            rival = None if name["row"] == NONE else int(name["row"])
            links = self.score_meanings(of_name, table.rows_of(index), table, votes, rival)
            if (best := max(links, key=lambda link: link.score, default=None)) and best.score >= _LEAST_SCORE:
                name["entity"], name["row"], name["score"] = best.entity, best.row, round(THOUSANDTHS * best.score)
                name["kind"] = TYPE_OF_KIND.index(self.identify(best.entity)[2])

    def score_meanings(
        self, rules: Rules, rows: range, table: CandidateTable, votes: Floats, rival: int | None
    ) -> list[ScoredCandidate]:
        """Score the user's meanings of a name. They start ahead: it takes clearly more support to beat one.

        ``rival`` is the row of the sense that the name would have without them.
        """
        support = dict(zip(rows, np.square(votes[rows.start : rows.stop]).sum(axis=1).tolist(), strict=True))
        own_rows = {table.entity.item(row): row for row in rows if table.sense[row] == OWN}
        rival_title = None if rival is None else self._base.title(table.entity.item(rival))
        odds = []
        for meaning in rules.meanings:
            row = max((own_rows[entity] for entity in meaning.proxies), key=support.__getitem__)
            title, qid, _ = self.identify(meaning.entity)
            can_be_judged = len(meaning.proxies) > 1 or qid is not None
            against = support[rival] if rival is not None and can_be_judged and rival_title != title else 0.0
            lead = (support[row] - against) / (support[row] + against + _LEAD_SMOOTHING)
            odds.append(ScoredCandidate(meaning.entity, math.exp(_HEAD_START + _LEAD_WEIGHT * lead), row))
        total = sum(link.score for link in odds) + (not rules.are_binding)
        return [link._replace(score=round(link.score / total, 3)) for link in odds]

    def _meanings(self, rows: list[OwnEntity]) -> dict[str, Meaning]:
        """Find each name's page, or number it as a new entity; and look up the entities related to it."""
        base, meanings = self._base, {}
        aliases: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            aliases[row.name] += row.aliases
        types = {row.name: row.type for row in rows if row.type}
        for number, name in enumerate(dict.fromkeys(row.name for row in rows if row.name), len(base)):
            kind = types.get(name)
            if (entity := find_page(base, name, kind, aliases[name])) is not None:
                meanings[name] = Meaning(entity, [entity])
            else:
                meanings[name], self._identities[number] = Meaning(number, [number]), (name, None, kind)
        by_key = {
            self._keys[text]: meanings[row.name].entity for row in rows if row.name for text in (*row.aliases, row.name)
        }
        for row in rows:
            if row.name and row.related:
                proxies = meanings[row.name].proxies
                proxies += self._related(row.related, row.name, by_key)
                proxies[:] = list(dict.fromkeys(proxies))[: 1 + _MOST_RELATED]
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
            elif self._base.language == DEFAULT_LANGUAGE:  # Another Wikipedia has other titles.
                _log.warning(
                    "%r, given as related to %r, is in neither the knowledge base nor your entities.", name, owner
                )
        return found

    def _add(self, row: OwnEntity, meaning: Meaning | None) -> None:
        """Apply one row to the rules of each name that it gives."""
        is_known = meaning is not None and meaning.entity < len(self._base)
        only_aliases = row.aliases and (row.rule == "never" or (row.rule == "always" and is_known))
        if meaning and row.rule == "never" and not row.aliases:
            self._blocked.add(meaning.entity)
        for text in _spellings(row.aliases if only_aliases else (row.name, *row.aliases), self._grammar):
            rules = self._rules.setdefault(self._keys[text], Rules())
            rules.is_lower_case |= text.islower()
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


def _spellings(names: Iterable[str], grammar: Grammar) -> list[str]:
    """Each name in each case; a firm's both with and without a comma before its "Inc."."""
    spellings = []
    for name in names:
        declined = [name, *map(" ".join, grammar.declined(name.split()))]
        spellings += declined + [
            each + ending for each in declined for ending in grammar.genitives if name[-1:].islower()
        ]
        if form := legal_form_pattern().search(name):
            spellings.append(name[: form.start()] + (form[0][1:] if form[0][0] == "," else f",{form[0]}"))
    return spellings


def _is_meant(rules: Rules, written: str, traits: Codes) -> bool:
    """Whether words that spell one of the user's names are written as that name."""
    if rules.is_acronym and written[0] not in "#@":
        return written.isupper() and not (traits[0, SETTING] & STYLE == SHOUTED and _is_common(written, traits))
    return rules.is_lower_case or not _is_common(written, traits)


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
    """Note the longest ``sought`` key at each unit, and return how many. ``starts`` has their prefixes' keys."""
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
                matches[count, UNIT], matches[count, STOP_UNIT], keys[count], done = unit, last + 1, key, last + 1
        count += done > unit
    return count
