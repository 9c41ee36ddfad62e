"""Open a knowledge base, and look names and titles up in it."""

import functools
import re
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb import layout
from hermes_nlp.kb.aliases import Aliases, Entry
from hermes_nlp.kb.keys import name_key, title_key
from hermes_nlp.kb.layout import WHOLE, Kind, Source
from hermes_nlp.kb.storage import StoredFile
from hermes_nlp.models import MODELS

STARTER = MODELS / "kb-en"

_ALIASES = Aliases(STARTER)
_QID = re.compile(r"[Qq]([1-9][0-9]{0,8})")


class Sense(NamedTuple):
    """One thing that a name can mean."""

    entity: int
    title: str
    links: int
    commonness: float
    sources: Source


class Joined(Protocol):
    """What ``joining.Join`` knows of a knowledge base of another language."""

    english: "KnowledgeBase"

    def in_english(self, entity: int) -> int | None: ...


class KnowledgeBase:
    """Read-only arrays that all processes share. ``layout.py`` describes them."""

    def __init__(self, folder: Path) -> None:
        self.file = StoredFile(folder)
        self.pages = self.file.manifest.about.pages
        self.names = self.file.group("names", layout.Names)
        self.candidates = self.file.group("candidates", layout.Candidates)
        self.entities = self.file.group("entities", layout.Entities)
        self.graph = self.file.group("graph", layout.Graph)
        self.titles = self.file.group("titles", layout.Titles)
        self.name_tables = layout.NameTables(self.names, self.candidates, self.entities.kind)
        self.entity_tables = layout.EntityTables(
            self.entities.popularity, self.entities.context, self.titles.text, self.titles.text_starts
        )
        self.join: Joined | None = None
        self._title_text = self.titles.text.data

    @property
    def language(self) -> str:
        return self.file.manifest.about.language

    @property
    def version(self) -> str:
        return f"{self.language}-{self.file.checksum >> 32:08x}"

    def __len__(self) -> int:
        return len(self.entities.kind)

    def title(self, entity: int) -> str:
        starts = self.titles.text_starts
        return str(self._title_text[starts.item(entity) : starts.item(entity + 1)], "utf-8")

    def qid(self, entity: int) -> str | None:
        number = self.entities.qid.item(entity)
        return f"Q{number}" if number else None

    def kind(self, entity: int) -> Kind:
        return Kind(self.entities.kind.item(entity))

    def in_links(self, entity: int) -> NDArray[np.int32]:
        return self.graph.in_links[self.graph.starts.item(entity) : self.graph.starts.item(entity + 1)]

    def find_title(self, title: str) -> int | None:
        """The entity that has this title, or that it redirects to."""
        return self.find_title_key(title_key(title))

    def find_title_key(self, key: int) -> int | None:
        place = _find(self.titles.keys, key)
        return None if place is None else self.titles.entity.item(place)

    def find_qid(self, qid: str) -> int | None:
        """The entity with this Wikidata id, such as ``Q42``."""
        if not (match := _QID.fullmatch(qid)):
            return None
        place = _find(self._by_qid[0], int(match[1]))
        return None if place is None else self._by_qid[1].item(place)

    def find_ticker(self, ticker: str) -> list[int]:
        """The companies with this ticker, the one that has it exactly first: ``BA`` is Boeing's, and then ``BA.L``."""
        return [entity for title in _ALIASES.titles(ticker) if (entity := self.find_title(title)) is not None]

    def tickers(self, entity: int) -> list[str]:
        return self._aliases(entity).tickers

    def names_of(self, entity: int) -> list[str]:
        """An entity's title, then its other known names. Any but the title may also mean something else."""
        entry = self._aliases(entity)
        return [entry.title, *entry.names]

    def _aliases(self, entity: int) -> Entry:
        title = self.title(entity)
        return _ALIASES.entry(title) if self.language == "en" else Entry(title, [], [])

    @functools.cached_property
    def _by_qid(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """The ids in order, and the entity of each."""
        qids = self.entities.qid
        entities = np.flatnonzero(qids)
        entities = entities[qids[entities].argsort()]
        return qids[entities].astype(np.uint64), entities

    def find_name(self, name: str) -> int | None:
        return self.find_key(name_key(name, self.names.letters))

    def find_key(self, key: int) -> int | None:
        return _find(self.names.keys, key)

    def link_probability(self, name: int) -> float:
        return float(self.names.probability[name]) / WHOLE

    def senses(self, name: str) -> list[Sense]:
        """What a name can mean, commonest first."""
        number = self.find_name(name)
        if number is None:
            return []
        starts, entities, counts, _, sources = self.candidates
        rows, total = slice(starts[number], starts[number + 1]), max(1, self.names.links.item(number))
        found = zip(entities[rows].tolist(), counts[rows].tolist(), sources[rows].tolist(), strict=True)
        return [Sense(entity, self.title(entity), n, n / total, Source(source)) for entity, n, source in found]


def _find(keys: NDArray[np.uint64], key: int) -> int | None:
    place = int(keys.searchsorted(np.uint64(key)))
    return place if place < len(keys) and keys.item(place) == key else None
