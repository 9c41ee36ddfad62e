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

# The columns of the table that ``tabulate`` makes.
NAME_NUMBER, NAME_TYPE, NAME_CUES, NAME_FIRST, NAME_STOP, NAME_CHANGE, NAME_INITIAL = range(7)

_PERSON = int(Kind.PERSON)
# A sense with a smaller share of the commonest's links stands only if it is a famous person, or has the type found.
_LEAST_SHARE, _FAMOUS = 0.025, 7.0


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


def tabulate(names: list[Name]) -> Ints:
    """What kernels need to know of each name: see the columns above."""
    facts: list[int] = []
    for name in names:
        initial = ord(name.text[0]) if name.change == BY_SURNAME else 0
        facts += (name.number, name.type, name.cues, name.first, name.stop, name.change, initial)
    return np.array(facts, np.int32).reshape(len(names), NAME_INITIAL + 1)


def draw_ballot(about: Ints, base: KnowledgeBase, most: int) -> Ballot:
    rows, share = np.empty((3, most * len(about)), np.int32), np.empty(most * len(about), np.float32)
    known = (base.candidates, base.names.links, base.entities, base.titles.text, base.titles.text_starts)
    count = _draw(about, most, *known, rows, share)
    return Ballot(rows[0, :count], rows[1, :count], rows[2, :count], share[:count])


@kernel
def _draw(
    about: Ints,
    most: int,
    candidates: Candidates,
    links: Codes,
    entities: Entities,
    titles: Bytes,
    title_starts: Codes,
    rows: Ints,
    share: Floats,
) -> int:
    starts, sense_entity, sense_links, kinds, popularity = (
        candidates.starts,
        candidates.entity,
        candidates.links,
        entities.kind,
        entities.popularity,
    )
    count = 0
    for name in range(len(about)):
        number, initial, first = about[name, NAME_NUMBER], about[name, NAME_INITIAL], count
        if number == UNKNOWN:
            continue
        total, has_type = 0.0 if initial else float(links[number]), False
        for sense in range(np.int64(starts[number]), np.int64(starts[number + 1])):
            entity = sense_entity[sense]
            if count - first == most:
                break
            if initial and (kinds[entity] != _PERSON or titles[title_starts[entity]] != initial):
                continue
            # A sense that was never seen as a link still has a chance, the more so if it is well known.
            unseen = 0.02 + 0.0002 * popularity[entity] ** 4
            weight, is_of_type = sense_links[sense] + unseen, kinds[entity] == about[name, NAME_TYPE] + 1
            total += weight if initial else unseen
            is_rare = count > first and weight < _LEAST_SHARE * share[first]
            if (
                not is_rare
                or (is_of_type and not has_type)
                or (kinds[entity] == _PERSON and popularity[entity] > _FAMOUS)
            ):
                rows[0, count], rows[1, count], rows[2, count], share[count] = name, entity, sense, weight
                count, has_type = count + 1, has_type or (is_of_type and not is_rare)
        for row in range(first, count):
            share[row] /= total
    return count
