"""The arrays of a knowledge base, in groups that a kernel can take whole.

Entities and names are numbered from 0. A ``starts`` array has one more item than there are rows: row ``n`` owns the
items from ``starts[n]`` up to ``starts[n + 1]``. A share is a byte, in which 255 stands for all. Counts are of pages:
a link that a page repeats counts once.
"""

from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIGNATURE_LENGTH = 64  # MinHash values. The standard error of a Jaccard estimate is then at most 1/16.
CONTEXT_WORDS = 8  # For each entity: 16 bytes, as there may be millions.
WHOLE = 255  # The share that stands for all.

Counts = NDArray[np.uint32]


class Kind(IntEnum):
    """What an entity is. ``OTHER`` is a named work, event or product; ``CONCEPT`` is a common noun."""

    UNKNOWN = 0
    PERSON = 1
    ORGANISATION = 2
    PLACE = 3
    OTHER = 4
    CONCEPT = 5


class Source(IntFlag):
    """How it is known that a name can mean an entity."""

    ANCHOR = 1
    TITLE = 2
    REDIRECT = 4
    ALIAS = 8
    DISAMBIGUATION = 16
    CURATED = 32
    SHORTENED = 64
    """The title less its qualifier: "Mercury" for "Mercury (planet)", "Austin" for "Austin, Texas"."""
    SURNAME = 128


class KeyTable(NamedTuple):
    """Sorted keys. Those whose top bits make the number ``n`` are row ``n`` of ``starts``."""

    keys: NDArray[np.uint64]
    starts: NDArray[np.uint32]


class Names(NamedTuple):
    """A name's number is the place of its key. ``keys.py`` says how a key is made."""

    letters: NDArray[np.uint16]
    """What each code point counts as in a key; 0 if it is ignored."""
    keys: NDArray[np.uint64]
    starts: NDArray[np.uint32]
    """These two are a ``KeyTable``."""
    prefixes: NDArray[np.uint8]
    """A bit is set for each run of tokens that a longer name begins with, and by chance for a few others."""
    links: NDArray[np.uint32]
    """The sum of the counts of its candidates, including any that were too rare to keep."""
    probability: NDArray[np.uint8]
    """The share of the pages holding the name, in any letter case, that make it a link."""
    lower_case: NDArray[np.uint8]
    """The share of its uses that have no capital. A capital that only begins a sentence counts for neither side."""


class Candidates(NamedTuple):
    """What each name can mean, commonest first."""

    starts: NDArray[np.uint32]
    entity: NDArray[np.int32]
    links: NDArray[np.uint32]
    """0 for a sense that is known only from a title, redirect or list."""
    lower_case: NDArray[np.uint8]
    """The share of those links that have no capital: "apple" is the fruit, and "Apple" mostly the company."""
    sources: NDArray[np.uint8]


class Entities(NamedTuple):
    """Entities are numbered from the most linked to the least."""

    kind: NDArray[np.uint8]
    qid: NDArray[np.uint32]
    """The number in the Wikidata id, or 0."""
    popularity: NDArray[np.float32]
    """The logarithm of 1 + the in-links in all of Wikipedia. The starter, which saw a part, holds an estimate."""
    context: NDArray[np.uint16]
    """Words from the start of its page, padded with 0. Each is the low 16 bits of a token's ``word`` hash."""


class Graph(NamedTuple):
    """The pages that link to each entity, in order. They are numbered apart from entities, up to ``pages``."""

    starts: NDArray[np.uint32]
    in_links: NDArray[np.int32]
    signatures: NDArray[np.uint16]
    """MinHash of the in-links. Only the first entities have a row: the rest have too few in-links to need one.

    LSH has one row a band, so ``signatures[entity, band]`` is also the entity's bucket in that band.
    """


class Titles(NamedTuple):
    """Each entity's title in UTF-8, and a ``KeyTable`` from titles and redirects to entities."""

    text: NDArray[np.uint8]
    text_starts: NDArray[np.uint32]
    keys: NDArray[np.uint64]
    starts: NDArray[np.uint32]
    entity: NDArray[np.int32]


class English(NamedTuple):
    """Only a knowledge base that was built with its wiki's ``langlinks`` has this."""

    title_keys: NDArray[np.uint64]
    """The key of each entity's title on English Wikipedia, or 0."""


class NameTables(NamedTuple):
    """All that a kernel needs to look a name up."""

    names: Names
    candidates: Candidates
    kinds: NDArray[np.uint8]


class EntityTables(NamedTuple):
    """All else that a kernel needs to judge a candidate."""

    popularity: NDArray[np.float32]
    context: NDArray[np.uint16]
    titles: NDArray[np.uint8]
    title_starts: NDArray[np.uint32]
