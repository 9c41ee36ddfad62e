"""What the starter's entities are called in other languages: by public tables, by CLDR, and by the files here."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kb.build.evidence import unqualified
from training.data import read_rows, train_file
from training.kb.curated import items
from training.kb.starter import CURATED_LINKS, MINOR_SHARE

FOLDER = Path(__file__).parent
TABLE_FILES = tuple(train_file(f"languages/names/{name}") for name in ("natural-earth", "dbpedia", "wikikge"))

_LEAST_LINKS = 3  # For a name from a table, whose entity the sample may never link to.
_WELL_KNOWN = 10  # Links. With fewer, a table's name for a work or an event is more often a phrase of the language.
_SHORTEST = 4  # Letters. A shorter name from a table is more often a word or an acronym of the language.


class Claim(NamedTuple):
    """That a name can mean an entity, with a made-up count of links."""

    name: str
    entity: int
    links: int
    is_main: bool = False
    """It outweighs what the name means in English."""
    is_written: bool = False
    """It comes from a file here, and holds even if the name is an everyday word."""


def languages() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def written_claims(base: KnowledgeBase, language: str) -> Iterator[Claim]:
    for line in _lines(language):
        if line[0].isdigit():
            title, _, names = line[2:].partition(" | ")
            if (entity := base.find_title(title)) is None:
                print(f"{language}.txt: left out {title!r}, which the starter lacks")
                continue
            links = CURATED_LINKS[int(line[0])]
            for name in items(names):
                is_main = not name.startswith("?")
                share = 1 if is_main else MINOR_SHARE
                yield Claim(name.removeprefix("?"), entity, max(1, round(links * share)), is_main, is_written=True)


def listed_everyday(language: str) -> list[str]:
    return _listed(language, "- ")


def text_files(language: str) -> list[str]:
    return [train_file(name) for name in _listed(language, "+ ")]


def public_claims(data: Path, base: KnowledgeBase, language: str) -> Iterator[Claim]:
    """A name gets as many links as its entity's English name has."""
    yield from _countries(base, language)
    for row in _table_rows(data):
        if row["language"] != language or (entity := _entity(base, row)) is None:
            continue
        name, kind, english = unqualified(row["name"]), base.kind(entity), unqualified(base.title(entity))
        links = _links(base, entity)
        is_party = kind in (Kind.PERSON, Kind.ORGANISATION, Kind.PLACE)
        is_named = is_party or (kind != Kind.CONCEPT and " " in name and links >= _WELL_KNOWN)
        is_surname = kind == Kind.PERSON and " " not in name and " " in english
        if is_named and not is_surname and len(name) >= _SHORTEST and not name.islower() and name != english:
            yield Claim(name, entity, max(links, _LEAST_LINKS) if name == row["name"] else 1)


def _countries(base: KnowledgeBase, language: str) -> Iterator[Claim]:
    """The countries and continents of CLDR."""
    local = Locale(language).territories
    for code, english in Locale("en").territories.items():
        places = [each for each in base.senses(english.replace("&", "and")) if base.kind(each.entity) == Kind.PLACE]
        countries = [each for each in places if not each.title.endswith("state)")]  # Georgia.
        if countries and code in local:
            yield Claim(local[code], countries[0].entity, max(countries[0].links, _LEAST_LINKS), is_main=True)


def _listed(language: str, mark: str) -> list[str]:
    return [item for line in _lines(language) if line.startswith(mark) for item in items(line.removeprefix(mark))]


def _lines(language: str) -> list[str]:
    return list(filter(None, (FOLDER / f"{language}.txt").read_text(encoding="utf-8").splitlines()))


@cache
def _table_rows(data: Path) -> list[dict[str, Any]]:
    return [row for name in TABLE_FILES for row in read_rows(data / name)]


def _entity(base: KnowledgeBase, row: dict[str, Any]) -> int | None:
    """By id or title; or else by its English label, if that is the title of a place with no other id."""
    if row["qid"] and (entity := base.find_qid(row["qid"])) is not None:
        return entity
    if row["title"]:
        return base.find_title(row["title"])
    entity = base.find_title(row["label"]) if row["label"] else None
    return entity if entity is not None and base.kind(entity) == Kind.PLACE and not base.qid(entity) else None


def _links(base: KnowledgeBase, entity: int) -> int:
    return next((each.links for each in base.senses(unqualified(base.title(entity))) if each.entity == entity), 0)
