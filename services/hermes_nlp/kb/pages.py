"""A knowledge base and its pages as users see them: found by a typed name, and described. No Numba is imported."""

from collections.abc import Iterable

import msgspec

from hermes.messages import EntityType
from hermes_nlp.kb.layout import WHOLE, Kind, Source
from hermes_nlp.kb.reader import KnowledgeBase, Sense

TYPE_OF_KIND: tuple[EntityType | None, ...] = (None, "person", "organisation", "place", "other", "other")

Identity = tuple[str, str | None, EntityType | None]
"""An entity's title, Wikidata id and type."""


def find_page(
    base: KnowledgeBase, name: str, kind: EntityType | None = None, aliases: Iterable[str] = ()
) -> int | None:
    """The page that a user means by a title, typed in any letter case. A type that it lacks marks a namesake.

    A page of another Wikipedia also answers to the English title that it is shown with, by its id or by an alias.
    """
    if base.join and (english := find_page(base.join.english, name, kind)) is not None:
        by_id = base.find_qid(base.join.english.qid(english) or "")
        for entity in [by_id, *(sense.entity for text in (name, *aliases) for sense in base.senses(text))]:
            if entity is not None and base.join.in_english(entity) == english:
                return entity
    titled = base.find_title(name)
    if titled is not None and not kind:
        return titled
    others = [sense.entity for sense in base.senses(name) if base.kind(sense.entity) != Kind.CONCEPT]
    for entity in others if titled is None else [titled, *others]:
        if base.title(entity).casefold() == name.casefold() and kind in (None, TYPE_OF_KIND[base.kind(entity)]):
            return entity
    return None


def identify(base: KnowledgeBase, entity: int) -> Identity:
    """A page of another Wikipedia is the English entity that it joins, if there is one."""
    if base.join and (english := base.join.in_english(entity)) is not None:
        title, qid, kind = identify(base.join.english, english)
        return title, qid or base.qid(entity), kind or TYPE_OF_KIND[base.kind(entity)]
    return base.title(entity), base.qid(entity), TYPE_OF_KIND[base.entities.kind.item(entity)]


class Contents(msgspec.Struct):
    path: str
    language: str
    version: str
    origin: str
    bytes: int
    entities: int
    with_qid: int
    names: int
    links: int


class Candidate(msgspec.Struct):
    entity: str
    qid: str | None
    type: str
    commonness: float
    links: int
    in_links: int
    sources: list[str]
    language: str
    link_probability: float
    lower_case: float
    """These three are the name's, and so the same for all its candidates in one language."""


def contents(base: KnowledgeBase) -> Contents:
    return Contents(
        path=str(base.file.path.parent),
        language=base.language,
        version=base.version,
        origin=base.file.manifest.about.origin,
        bytes=base.file.size,
        entities=len(base),
        with_qid=int((base.entities.qid > 0).sum()),
        names=len(base.names.keys),
        links=len(base.graph.in_links),
    )


def candidates(base: KnowledgeBase, name: str) -> list[Candidate]:
    """What a name can mean. A full title such as "Mercury (planet)" is no name, but finds its entity too."""
    number, senses = base.find_name(name), base.senses(name)
    if number is None and (entity := base.find_title(name)) is not None:
        senses = [Sense(entity, base.title(entity), 0, 1.0, Source.TITLE)]
    return [
        Candidate(
            entity=identify(base, sense.entity)[0],
            qid=identify(base, sense.entity)[1],
            type=base.kind(sense.entity).name.lower(),
            commonness=round(sense.commonness, 3),
            links=sense.links,
            in_links=len(base.in_links(sense.entity)),
            sources=[str(source.name).lower() for source in sense.sources],
            language=base.language,
            link_probability=0 if number is None else round(base.link_probability(number), 3),
            lower_case=0 if number is None else round(base.names.lower_case.item(number) / WHOLE, 3),
        )
        for sense in senses
    ]
