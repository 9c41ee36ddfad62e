"""Rebuild the starter's tables of local names: ``python -m training.local_names DATA``."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hermes.names.languages import Grammar, grammar_of
from hermes_nlp.kb import STARTER, Kind, KnowledgeBase, Source
from hermes_nlp.kb.build.tables import key_table, starts_of
from hermes_nlp.kb.keys import name_key
from hermes_nlp.kb.layout import WHOLE, Candidates, Names
from hermes_nlp.kb.local import Prefixes, table_name
from hermes_nlp.kb.storage import About, write_file
from training.arguments import input_path, training_parser
from training.kb.starter import CURATED_LINKS
from training.local_names.everyday import everyday_shares
from training.local_names.translations import (
    TABLE_FILES,
    Claim,
    languages,
    listed_everyday,
    public_claims,
    text_files,
    written_claims,
)

NEEDS = (*TABLE_FILES, *(file for language in languages() for file in text_files(language)))

_LEFT_TO_OTHERS = 0.15  # Of a main local sense's links: the most that a table's sense has, or all the English ones.
_EVERYDAY = 0.5  # A name is an everyday word if at least this share of its uses are.
# The ``lower_case`` of an everyday word that is also a name. It is so high that a name finder must vouch for it.
_ALSO_EVERYDAY = 80
_SHORTEST_INFLECTED = 6  # Letters. A shorter name with an ending is often another name: "Roms", "Vans", "UPS".
_SURE_LINKS = CURATED_LINKS[2]  # A main name this prominent is always a link, and the ranker trusts it.
_WORD = re.compile(r"[^\W\d_]+|\d+|\S")
_PARTIES = (Kind.PERSON, Kind.ORGANISATION, Kind.PLACE)


class Sense(NamedTuple):
    links: int
    lower_case: int
    sources: int


class Entry(NamedTuple):
    """A row of ``Names``, with its candidates by entity."""

    links: int
    probability: int
    lower_case: int
    senses: dict[int, Sense]


def main() -> None:
    arguments = training_parser(__doc__, NEEDS).parse_args()
    folder = input_path(arguments.models, STARTER, "kb")
    base = KnowledgeBase(folder)
    for language in languages():
        grammar = grammar_of(language)
        claims = [*public_claims(arguments.data, base, language), *written_claims(base, language)]
        claims += _inflected(claims, base, grammar)
        entries = _entries(base, claims, arguments.data, language)
        _write(folder, base, language, entries, {claim.name for claim in claims})
        size = (folder / table_name(language)).stat().st_size
        meant = {claim.entity for claim in claims}
        print(f"{language}: {len(entries):,} names of {len(meant):,} entities, {size:,} bytes")


def _inflected(claims: list[Claim], base: KnowledgeBase, grammar: Grammar) -> list[Claim]:
    """The declined forms of these names, and of the starter's own titles: "Deutschen Bahn".

    The linker strips a genitive by itself, but a name finder is helped by knowing it for a name.
    """
    forms = []
    for claim in [*claims, *_titles(base, grammar)]:
        words = claim.name.split()
        names = [] if base.kind(claim.entity) == Kind.PERSON else [*map(" ".join, grammar.declined(words))]
        forms += [claim._replace(name=name + ending) for name in names for ending in ("", *grammar.genitives)]
        if claim.is_main and len(claim.name) >= _SHORTEST_INFLECTED:
            forms += [claim._replace(name=claim.name + ending) for ending in grammar.genitives[:1]]
    return forms


def _titles(base: KnowledgeBase, grammar: Grammar) -> Iterator[Claim]:
    for entity in np.flatnonzero(base.entities.kind == Kind.ORGANISATION).tolist() if grammar.adjective_stems else ():
        title = base.title(entity)
        if "(" not in title and any(grammar.declined(title.split())):
            yield from (Claim(title, entity, each.links) for each in base.senses(title) if each.entity == entity)


def _entries(base: KnowledgeBase, claims: list[Claim], data: Path, language: str) -> dict[int, Entry]:
    """The entries that differ from the starter's, by key."""
    letters, by_key = base.names.letters, defaultdict(list)
    for claim in claims:
        by_key[name_key(claim.name, letters)].append(claim)
    shares = everyday_shares(
        [data / file for file in text_files(language)], language, letters, {*by_key, *base.names.keys.tolist()}
    )
    everyday = {key for key, share in shares.items() if share >= _EVERYDAY}
    everyday.update(name_key(word, letters) for word in listed_everyday(language))
    entries = {}
    for key in {*by_key, *everyday}:
        old = _in_starter(base, key)
        new = _with_claims(old, by_key[key])
        if key in everyday:
            listed = {entity for entity, sense in old.senses.items() if _is_curated_party(base, entity, sense)}
            new = _as_everyday(new, listed | {claim.entity for claim in by_key[key] if claim.is_written})
        if new != old:
            entries[key] = new
    return entries


def _in_starter(base: KnowledgeBase, key: int) -> Entry:
    names, (starts, entities, *columns) = base.names, base.candidates
    at = min(int(names.keys.searchsorted(np.uint64(key))), len(names.keys) - 1)
    if names.keys.item(at) != key:
        return Entry(0, WHOLE // 2, 0, {})  # Even odds of being a link, as for any name that no page writes.
    rows = range(starts[at], starts[at + 1])
    senses = {entities.item(row): Sense(*(column.item(row) for column in columns)) for row in rows}
    return Entry(names.links.item(at), names.probability.item(at), names.lower_case.item(at), senses)


def _with_claims(old: Entry, claims: list[Claim]) -> Entry:
    """Add a name's local senses to its English ones, which shrink if one of the local ones is a main sense."""
    local: dict[int, Sense] = {}
    mains = [claim.links for claim in claims if claim.is_main]
    most_lesser = max(1, int(_LEFT_TO_OTHERS * max(mains))) if mains else sys.maxsize  # "Panamá" is seldom the city.
    for claim in sorted(claims, key=lambda claim: (claim.is_written, claim.is_main, claim.links)):  # The last holds.
        before = old.senses.get(claim.entity, Sense(0, 0, 0))
        if claim.is_written or claim.is_main or claim.links > before.links:
            links = claim.links if claim.is_written and not claim.is_main else max(claim.links, before.links)
            links = links if claim.is_written or claim.is_main else min(links, most_lesser)
            local[claim.entity] = Sense(links, 0, before.sources | (Source.CURATED if claim.links else Source.ALIAS))
    if not local:
        return old
    total = sum(sense.links for sense in local.values())
    rest = old.links - sum(sense.links for entity, sense in old.senses.items() if entity in local)
    scale = min(1.0, _LEFT_TO_OTHERS * total / max(rest, 1)) if mains else 1.0
    senses = {entity: sense._replace(links=int(sense.links * scale)) for entity, sense in old.senses.items()} | local
    if not mains:
        is_doubtful = any(claim.is_written for claim in claims)  # It mostly means something that has no page.
        return old._replace(links=total + max(rest, total * is_doubtful), senses=senses)
    is_sure = any(claim.is_main and claim.is_written and claim.links >= _SURE_LINKS for claim in claims)
    return Entry(total + int(rest * scale), WHOLE if is_sure else max(old.probability, WHOLE // 2), 0, senses)


def _is_curated_party(base: KnowledgeBase, entity: int, sense: Sense) -> bool:
    return bool(sense.sources & Source.CURATED) and base.kind(entity) in _PARTIES


def _as_everyday(entry: Entry, listed: set[int]) -> Entry:
    """An everyday word keeps only the senses that are listed for it, in this language or in English."""
    senses = {entity: sense for entity, sense in entry.senses.items() if entity in listed}
    lower_case = max(entry.lower_case, _ALSO_EVERYDAY) if senses else WHOLE
    return Entry(entry.links, min(entry.probability, WHOLE // 2), lower_case, senses)


def _write(folder: Path, base: KnowledgeBase, language: str, entries: dict[int, Entry], texts: Iterable[str]) -> None:
    keys, letters = sorted(entries), base.names.letters
    rows = [entries[key] for key in keys]
    senses = [(entity, *sense) for row in rows for entity, sense in sorted(row.senses.items(), key=_commonest_first)]
    entity, links, lower_case, sources = np.array(senses, np.int64).reshape(-1, 4).T
    starts = {text[: word.end()] for text in texts for word in [*_WORD.finditer(text)][:-1]}
    names = Names(
        letters[:0],
        *key_table(np.array(keys, np.uint64)),
        np.empty(0, np.uint8),
        np.array([row.links for row in rows], np.uint32),
        np.array([row.probability for row in rows], np.uint8),
        np.array([row.lower_case for row in rows], np.uint8),
    )
    groups: dict[str, NamedTuple] = {
        "names": names,
        "candidates": Candidates(
            starts_of([len(row.senses) for row in rows]),
            entity.astype(np.int32),
            links.astype(np.uint32),
            lower_case.astype(np.uint8),
            sources.astype(np.uint8),
        ),
        "prefixes": Prefixes(np.unique(np.array([name_key(start, letters) for start in starts], np.uint64))),
    }
    write_file(folder, About(language, base.version, base.pages), groups, table_name(language))


def _commonest_first(item: tuple[int, Sense]) -> tuple[int, int]:
    return -item[1].links, item[0]


if __name__ == "__main__":
    main()
