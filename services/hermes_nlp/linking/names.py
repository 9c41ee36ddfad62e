"""Gather a document's spots into distinct names, and look each one up in the knowledge base."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hermes.messages import EntityType
from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import Candidates, Names
from hermes_nlp.kb.search import extend_key, find_key
from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.linking import english
from hermes_nlp.linking.spots import CAPITAL_ANYWAY, ORGANISATION, OTHER, PERSON, PLACE, TYPE, UNTYPED, WANTED
from hermes_nlp.text.characters import code_points

if TYPE_CHECKING:
    from hermes_nlp.linking.own import Rules

UNKNOWN = -1
# How a name had to be changed before the knowledge base knew it.
AS_WRITTEN, TRIMMED, BY_SURNAME = range(3)

_SEPARATOR = "\n"
_TYPE_NAMES: tuple[EntityType, ...] = ("person", "organisation", "place", "other")


@dataclass(slots=True, eq=False)
class Name:
    """A name as the document spells it best, with the spots that mean the same."""

    text: str
    spots: list[int]
    type: int
    cues: int
    """Those that all its spots have; and WANTED, if any has."""
    key: int = EMPTY_KEY
    number: int = UNKNOWN
    """In the knowledge base."""
    usual_kind: int = 0
    """The kind of its commonest sense."""
    change: int = AS_WRITTEN
    rules: "Rules | None" = None


def found_type(name: Name) -> EntityType:
    return _TYPE_NAMES[min(name.type, OTHER)]


def stands_alone(name: Name) -> bool:
    """Whether a name is worth keeping without a link. Titles of works, adjectives and stray anchors are not."""
    return name.type < OTHER or bool(name.cues & WANTED)


def gather_names(text: str, spots: list[list[int]], base: KnowledgeBase) -> list[Name]:
    """Spellings that differ only in letter case, accents, dots and spaces are one name."""
    spellings: dict[str, Name] = {}
    for place, (_, _, start, end, kind, cues) in enumerate(spots):
        words = text[start:end]
        if name := spellings.get(words):
            _absorb(name, [place], cues)
        else:
            spellings[words] = Name(" ".join(words.split()), [place], kind, cues)

    names: dict[int, Name] = {}
    queries = [name.text.lstrip("#@") for name in spellings.values()]
    for name, (key, number, kind) in zip(spellings.values(), look_up(queries, base), strict=True):
        name.key, name.number, name.usual_kind = key, number, kind
        if (same := names.setdefault(key, name)) is not name:
            if _plainness(name) > _plainness(same):
                same.text = name.text
            _absorb(same, name.spots, name.cues)
            same.spots.sort()
    for name in names.values():
        if len(name.spots) > 1:
            types = [spots[place][TYPE] for place in name.spots]
            # The finder is surest in the body, which comes last; and any type is better than none.
            name.type = max(dict.fromkeys(reversed(types)), key=lambda kind: types.count(kind) * (kind < UNTYPED))
    return list(names.values())


def try_other_forms(names: list[Name], text: str, spots: list[list[int]], base: KnowledgeBase) -> None:
    """Look a town up with the region that follows it, and an unknown name without what is often left off."""
    tries = []
    for name in names:
        if name.type == PLACE and (after := name.spots[0] + 1) < len(spots) and spots[after][TYPE] == PLACE:
            (_, _, start, end, _, _), (_, _, region_start, region_end, _, _) = spots[after - 1 : after + 1]
            if text[end:region_start].strip() == ",":
                tries.append((name, text[start:region_end], AS_WRITTEN))
        elif name.number == UNKNOWN and " " in name.text:
            tries += [(name, form, change) for form, change in _shorter_forms(name)]
    if tries:
        found = look_up([form for _, form, _ in tries], base)
        for (name, _, change), (_, number, kind) in reversed([*zip(tries, found, strict=True)]):
            if number != UNKNOWN:
                name.number, name.usual_kind, name.change = number, kind, change


def look_up(texts: list[str], base: KnowledgeBase) -> list[tuple[int, int, int]]:
    """The key of each text, its number as a name, and the kind of its commonest sense."""
    codes = code_points("".join([text.replace(_SEPARATOR, " ") + _SEPARATOR for text in texts]))
    keys, found = np.empty(len(texts), np.uint64), np.empty((2, len(texts)), np.int32)
    _look_up(codes, base.names, base.candidates, base.entities.kind, keys, found)
    return list(zip(keys.tolist(), *found.tolist(), strict=True))


def _absorb(name: Name, spots: list[int], cues: int) -> None:
    name.spots += spots
    name.cues = (name.cues & cues) | ((name.cues | cues) & WANTED)


def _plainness(name: Name) -> tuple[bool, bool, bool]:
    return name.text[0] not in "#@", not name.text.islower(), not name.cues & CAPITAL_ANYWAY


def _shorter_forms(name: Name) -> list[tuple[str, int]]:
    """Best first."""
    if name.type == PERSON:
        if match := english.INITIAL_AND_SURNAME.fullmatch(name.text):
            return [(match[2], BY_SURNAME)]
        plain, changes = english.MIDDLE_INITIALS.subn(" ", name.text)
        return [(plain, TRIMMED)] if changes else []
    form = english.ARTICLE.sub("", name.text)
    forms = [(form, TRIMMED)] if form != name.text else []
    while name.type == ORGANISATION and (match := english.LEGAL_FORM.search(form)):
        form = form[: match.start()]
        forms.append((form, TRIMMED))
    return forms


@kernel
def _look_up(codes: Codes, names: Names, candidates: Candidates, kinds: Bytes, keys: Hashes, found: Ints) -> None:
    start, count = 0, 0
    for end in range(len(codes)):
        if codes[end] == ord(_SEPARATOR):
            keys[count] = extend_key(np.uint64(EMPTY_KEY), codes, start, end, names.letters)
            name = find_key(names.keys, names.starts, keys[count])
            is_known = name >= 0 and candidates.starts[name] < candidates.starts[name + 1]
            found[0, count] = name if is_known else UNKNOWN
            found[1, count] = kinds[candidates.entity[candidates.starts[name]]] if is_known else 0
            start, count = end + 1, count + 1
