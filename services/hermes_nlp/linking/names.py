"""Gather a document's spots into distinct names, and look each one up in the knowledge base."""

import itertools
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from hermes.messages import EntityType
from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import Candidates, Names
from hermes_nlp.kb.search import extend_key, find_key, slot
from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.linking import english
from hermes_nlp.linking.spots import (
    AFTER_MR,
    AFTER_MS,
    CAPITAL_ANYWAY,
    CROWDED,
    CUES,
    END,
    FIRST,
    GREETED,
    MANY_WORDS,
    NO_CAPITALS,
    NO_SMALLS,
    ONE_WORD,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    SHORT,
    START,
    STOP,
    TAGGED,
    TYPE,
    UNREAD,
    UNTYPED,
    WANTED,
)
from hermes_nlp.text.characters import code_points
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import GLUED, LOWER, MIXED, TITLE

if TYPE_CHECKING:
    from hermes_nlp.linking.own import Rules

UNKNOWN = -1
# How a name had to be changed before the knowledge base knew it.
AS_WRITTEN, TRIMMED, BY_SURNAME = range(3)
TYPE_NAMES: tuple[EntityType, ...] = ("person", "organisation", "place", "other", "other", "other")

_AT, _HASH = map(ord, "@#")
# The columns of the table of names. From _PLACE on they are the fields of a Name.
_START, _END, _PLACE, _TYPE, _CUES, _FIRST, _STOP, _SPOT, _BODY_SPOT, _NUMBER, _KIND, _COLUMNS = range(12)


class Name(Struct, gc=False, eq=False):
    """A name as the document spells it best."""

    text: str
    place: int
    """Among the document's names, before any has followed another."""
    type: int
    cues: int
    first: int
    stop: int
    """The tokens of its first spot."""
    spot: int
    body_spot: int
    """Its first spot, and its first outside the title; or the number of spots."""
    number: int
    """In the knowledge base."""
    usual_kind: int
    """The kind of its commonest sense."""
    change: int = AS_WRITTEN
    rules: "Rules | None" = None

    def stands_alone(self) -> bool:
        """Whether it is worth keeping without a link. Titles of works, adjectives and stray anchors are not."""
        return self.type < OTHER or self.cues & WANTED > 0


def gather_names(tokens: Tokens, spots: Ints, base: KnowledgeBase) -> tuple[list[Name], Ints]:
    """Return the names, and each spot's place among them. Letter case, accents, dots and spaces make no difference."""
    size = len(spots)
    keys, found = _look_up(tokens.codes, spots, base)
    table, owners = np.empty((size, _COLUMNS), np.int32), np.empty(size, np.int32)
    scratch = np.zeros(2 * size + 1, np.int32), np.zeros((size, UNREAD + 2), np.int32)
    count = _gather(
        tokens.codes, tokens.shape, tokens.gap, tokens.body_token, spots, keys, found, *scratch, table, owners
    )
    text, (starts, ends, *fields) = tokens.text, table[:count].T.tolist()
    return list(map(Name, [text[start:end] for start, end in zip(starts, ends, strict=True)], *fields)), owners


def try_other_forms(names: list[Name], text: str, spots: Ints, base: KnowledgeBase) -> None:
    """Look a town up with the region that follows it, and an unknown name without what is often left off."""
    tries = []
    for name in names:
        if name.type == PLACE:
            end, after = spots.item(name.spot, END), name.spot + 1
            if text[end : end + 2] in (", ", " ,") and after < len(spots) and spots.item(after, FIRST) == name.stop + 1:
                tries.append((name, f"{name.text}{text[end : spots.item(after, END)]}", AS_WRITTEN))
        elif name.number == UNKNOWN and not name.cues & ONE_WORD:
            tries += [(name, form, change) for form, change in _shorter_forms(name)]
    if tries:
        found = _look_up_texts([form for _, form, _ in tries], base)[1].tolist()
        for (name, _, change), (number, kind) in reversed([*zip(tries, found, strict=True)]):
            if number != UNKNOWN:
                name.number, name.usual_kind, name.change = number, kind, change


def keys_of(texts: list[str], base: KnowledgeBase) -> list[int]:
    keys: list[int] = _look_up_texts(texts, base)[0].tolist()
    return keys


def _look_up_texts(texts: list[str], base: KnowledgeBase) -> tuple[Hashes, Ints]:
    spots, bounds = np.zeros((len(texts), END + 1), np.int32), [0, *itertools.accumulate(map(len, texts))]
    spots[:, START], spots[:, END] = bounds[:-1], bounds[1:]
    return _look_up(code_points("".join(texts) + " "), spots, base)


def _look_up(codes: Codes, spots: Ints, base: KnowledgeBase) -> tuple[Hashes, Ints]:
    """The key of each spot; and its number as a name, with the kind of its commonest sense."""
    keys, found = np.empty(len(spots), np.uint64), np.empty((len(spots), 2), np.int32)
    _find(codes, spots, base.names, base.candidates, base.entities.kind, keys, found)
    return keys, found


def _shorter_forms(name: Name) -> list[tuple[str, int]]:
    """Best first."""
    if name.type == PERSON:
        if "." not in name.text:
            return []
        if match := english.INITIAL_AND_SURNAME.fullmatch(name.text):
            return [(match[2], BY_SURNAME)]
        return [(english.MIDDLE_INITIALS.sub(" ", name.text), TRIMMED)]
    form, forms = name.text, []
    while name.type == ORGANISATION and (match := english.LEGAL_FORM.search(form)):
        form = form[: match.start()]
        forms.append((form, TRIMMED))
    return forms


@kernel
def _find(
    codes: Codes, spots: Ints, names: Names, candidates: Candidates, kinds: Bytes, keys: Hashes, found: Ints
) -> None:
    letters, name_keys, key_starts, senses, entities = (
        names.letters,
        names.keys,
        names.starts,
        candidates.starts,
        candidates.entity,
    )
    for spot in range(len(spots)):
        start = spots[spot, START] + (codes[spots[spot, START]] in (_AT, _HASH))
        keys[spot] = extend_key(np.uint64(EMPTY_KEY), codes, start, spots[spot, END], letters)
        name = find_key(name_keys, key_starts, keys[spot])
        is_known = name >= 0 and senses[name] < senses[name + 1]
        found[spot, 0] = name if is_known else UNKNOWN
        found[spot, 1] = kinds[entities[senses[name]]] if is_known else 0


@kernel
def _gather(
    codes: Codes,
    shape: Bytes,
    gap: Bytes,
    body_token: int,
    spots: Ints,
    keys: Hashes,
    found: Ints,
    seen: Ints,
    tally: Ints,
    table: Ints,
    owners: Ints,
) -> int:
    """``seen`` is a hash table of spots, counted from 1. ``tally`` has votes for each type, then the best spelling."""
    count = 0
    for spot in range(len(spots)):
        first, stop, start, kind = spots[spot, FIRST], spots[spot, STOP], spots[spot, START], spots[spot, TYPE]
        keys[spot] += np.uint64(spots[spot, CUES] & (AFTER_MR | AFTER_MS))  # Mr Smith is not Mrs Smith.
        at = slot(keys[spot], len(seen))
        while seen[at] and keys[seen[at] - 1] != keys[spot]:
            at = (at + 1) % len(seen)
        if seen[at]:
            name = np.int64(owners[seen[at] - 1])
        else:
            name, seen[at], count = np.int64(count), spot + 1, count + 1
            table[name, _PLACE], table[name, _TYPE], table[name, _CUES] = name, kind, CAPITAL_ANYWAY | CROWDED
            table[name, _FIRST], table[name, _STOP] = first, stop
            table[name, _SPOT], table[name, _BODY_SPOT] = spot, len(spots)
            table[name, _NUMBER], table[name, _KIND] = found[spot, 0], found[spot, 1]
        owners[spot] = name
        if first >= body_token and table[name, _BODY_SPOT] > spot:
            table[name, _BODY_SPOT] = spot

        # The finder is surest in the body, and any type is better than none.
        tally[name, kind] = 1 if kind >= UNTYPED else tally[name, kind] + 2 + (first >= body_token)
        if tally[name, kind] > tally[name, table[name, _TYPE]]:
            table[name, _TYPE] = kind

        words, cues = 1, spots[spot, CUES] | NO_SMALLS | NO_CAPITALS | TAGGED * (codes[start] in (_AT, _HASH))
        for token in range(first, stop):
            words += token > first and gap[token] != GLUED
            cues &= ~(NO_SMALLS * (shape[token] in (LOWER, TITLE, MIXED)))
            cues &= ~(NO_CAPITALS * (TITLE <= shape[token] <= MIXED))
        cues |= ONE_WORD * (words == 1) | MANY_WORDS * (words > 2) | SHORT * (spots[spot, END] - start < 4)
        before = table[name, _CUES]
        spelling = 8 - 4 * (cues & TAGGED > 0) - 2 * (cues & NO_CAPITALS > 0) - (cues & CAPITAL_ANYWAY > 0)
        best = before
        if spelling > tally[name, -1]:
            tally[name, -1], table[name, _START], table[name, _END], best = spelling, start, spots[spot, END], cues
        always = CAPITAL_ANYWAY | CROWDED
        table[name, _CUES] = (best & ~always) | (before & cues & always) | ((before | cues) & (WANTED | GREETED))
        if table[name, _CUES] & GREETED:
            table[name, _TYPE], table[name, _NUMBER], table[name, _KIND] = PERSON, UNKNOWN, 0
    return count
