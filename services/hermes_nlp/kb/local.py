"""The starter in another language: the same entities, under the names that they have there.

A language's table is ``names-CODE.bin``, beside the starter, and ``training.local_names`` writes it. A name in it
takes the place of the starter's. One with no candidates is an everyday word there, and so means nothing.
"""

import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes.errors import HermesError
from hermes_nlp.kb.layout import Candidates, Names, NameTables
from hermes_nlp.kb.reader import KnowledgeBase
from hermes_nlp.kb.storage import StoredFile

_PREFIX, _SUFFIX = "names-", ".bin"
_HALF = np.uint64(32)  # Of a key's bits.


class Prefixes(NamedTuple):
    """The keys of the runs of tokens that a longer name begins with. A table has no ``letters`` or ``prefixes``."""

    keys: NDArray[np.uint64]


def table_name(language: str) -> str:
    return f"{_PREFIX}{language}{_SUFFIX}"


def local_languages(folder: Path) -> list[str]:
    """The languages that have a table beside the knowledge base in this folder."""
    return sorted(path.stem.removeprefix(_PREFIX) for path in folder.glob(table_name("*")))


def local_names(base: KnowledgeBase, language: str) -> KnowledgeBase:
    """The base's entities, under only the names in the language's table. It opens at once."""
    file = StoredFile(base.file.path.parent, table_name(language))
    if file.manifest.about.origin != base.version:
        raise HermesError(f"{file.path} was made for another {base.file.path.name}. Install Hermes again.")
    names = file.group("names", Names)._replace(letters=base.names.letters)
    return _renamed(base, file, names, file.group("candidates", Candidates))


def in_language(base: KnowledgeBase, language: str) -> KnowledgeBase:
    """The base with the language's table laid over its names. With no table, it is the base itself."""
    if language not in local_languages(base.file.path.parent):
        return base
    local = local_names(base, language)
    old, new = base.names, local.names
    # Both tables are put end to end, and ``rows`` picks from them in the order of the keys.
    places = old.keys.searchsorted(new.keys).clip(max=len(old.keys) - 1)
    kept = np.delete(np.arange(len(old.keys)), places[old.keys[places] == new.keys])
    rows = np.insert(kept, old.keys[kept].searchsorted(new.keys), len(old.keys) + np.arange(len(new.keys)))
    keys = np.concatenate([old.keys, new.keys])[rows]
    names = Names(
        old.letters,
        keys,
        _row_starts(keys, len(old.starts) - 1),
        _marked(old.prefixes, local.file.group("prefixes", Prefixes).keys),
        np.concatenate([old.links, new.links])[rows],
        np.concatenate([old.probability, new.probability])[rows],
        np.concatenate([old.lower_case, new.lower_case])[rows],
    )
    candidates = _pick(base.candidates, local.candidates, rows)
    for array in (*names, *candidates):
        array.flags.writeable = False  # As mapped arrays are, so that one compiled kernel serves both.
    return _renamed(base, local.file, names, candidates)


def _renamed(base: KnowledgeBase, file: StoredFile, names: Names, candidates: Candidates) -> KnowledgeBase:
    renamed = copy.copy(base)
    renamed.file, renamed.names, renamed.candidates = file, names, candidates
    renamed.name_tables = NameTables(names, candidates, base.entities.kind)
    return renamed


def _slots(keys: NDArray[np.uint64], slots: int) -> NDArray[np.intp]:
    """What ``search.slot`` gives for each key."""
    return ((keys >> _HALF) * np.uint64(slots) >> _HALF).astype(np.intp)


def _marked(bits: NDArray[np.uint8], keys: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """A copy of a Bloom filter, with these keys added."""
    marked, places = bits.copy(), _slots(keys, 8 * len(bits))
    np.bitwise_or.at(marked, places >> 3, (1 << (places & 7)).astype(np.uint8))
    return marked


def _row_starts(keys: NDArray[np.uint64], rows: int) -> NDArray[np.uint32]:
    """The ``starts`` of a ``KeyTable``."""
    return np.insert(np.bincount(_slots(keys, rows), minlength=rows).cumsum(dtype=np.uint32), 0, 0)


def _pick(first: Candidates, second: Candidates, rows: NDArray[np.intp]) -> Candidates:
    """These rows of two tables that are put end to end."""
    starts = np.concatenate([first.starts[:-1], second.starts + first.starts[-1]]).astype(np.intp)
    counts = np.diff(starts)[rows]
    picked = np.insert(counts.cumsum(), 0, 0)
    senses = np.repeat(starts[rows] - picked[:-1], counts) + np.arange(picked[-1])
    columns = (np.concatenate([getattr(first, name), getattr(second, name)])[senses] for name in first._fields[1:])
    return Candidates(picked.astype(np.uint32), *columns)
