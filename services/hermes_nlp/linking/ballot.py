"""List what each of a document's names could mean."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kb.layout import Candidates, Entities
from hermes_nlp.kernels import Bytes, Codes, Floats, Ints, kernel
from hermes_nlp.linking.names import BY_SURNAME, UNKNOWN, Name

MOST_CANDIDATES = 8
OWN = -1
"""The ``sense`` of a row that stands for one of the user's entities."""

_PERSON = int(Kind.PERSON)


class Ballot(NamedTuple):
    """A row for each candidate, in the order of the names."""

    name: Ints
    entity: Ints
    """Numbers past the knowledge base's last are the user's own entities, which have no in-links."""
    sense: Ints
    """Its place in the knowledge base's candidates."""
    share: Floats
    """How likely the name is to mean it, before anything else is known."""

    def rows_of(self, name: int) -> range:
        return range(*self.name.searchsorted(np.array([name, name + 1], np.int32)).tolist())


def draw_ballot(names: list[Name], base: KnowledgeBase, most: int = MOST_CANDIDATES) -> Ballot:
    numbers = np.array([name.number for name in names], np.int32)
    initials = np.array([ord(name.text[0]) if name.change == BY_SURNAME else 0 for name in names], np.int32)
    rows, share = np.empty((3, most * len(names)), np.int32), np.empty(most * len(names), np.float32)
    known = (base.candidates, base.names.links, base.entities, base.titles.text, base.titles.text_starts)
    count = _draw(numbers, initials, most, *known, rows, share)
    return Ballot(rows[0, :count], rows[1, :count], rows[2, :count], share[:count])


@kernel
def _draw(
    numbers: Ints,
    initials: Ints,
    most: int,
    candidates: Candidates,
    links: Codes,
    entities: Entities,
    titles: Bytes,
    title_starts: Codes,
    rows: Ints,
    share: Floats,
) -> int:
    count = 0
    for name in range(len(numbers)):
        number, first = numbers[name], count
        if number == UNKNOWN:
            continue
        total = 0.0 if initials[name] else float(links[number])
        for sense in range(np.int64(candidates.starts[number]), np.int64(candidates.starts[number + 1])):
            entity = candidates.entity[sense]
            if count - first == most:
                break
            if initials[name] and (entities.kind[entity] != _PERSON or titles[title_starts[entity]] != initials[name]):
                continue
            # A sense that was never seen as a link still has a chance, the more so if it is well known.
            unseen = 0.1 + 0.05 * entities.popularity[entity]
            rows[0, count], rows[1, count], rows[2, count] = name, entity, sense
            share[count] = candidates.links[sense] + unseen
            total += share[count] if initials[name] else unseen
            count += 1
        for row in range(first, count):
            share[row] /= total
    return count
