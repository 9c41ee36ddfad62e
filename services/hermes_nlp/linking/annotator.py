"""Fill in a document's mentions and entities."""

import numpy as np
from numpy.typing import NDArray

from hermes.messages import Entity, Mention
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Ints
from hermes_nlp.linking.linker import Reading
from hermes_nlp.linking.linkers import Linkers
from hermes_nlp.linking.names import TYPE_NAMES
from hermes_nlp.linking.spots import END, FIRST, START, STOP

_OPENING = 60  # Tokens. A name that first appears this far into the body gets half the credit for its position.
_DROPPED = -1


class LinkAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._linkers = Linkers(settings)
        self.version = self._linkers.version

    def annotate(self, analysis: Analysis) -> None:
        tokens, document = analysis.tokens, analysis.document
        reading = self._linkers.for_language(document.language).read(tokens, analysis.targets)
        document.versions["linking"] = self.version = self._linkers.version
        entities, places = _entities(reading)
        is_kept = places[reading.owners] != _DROPPED
        spots, owners = reading.spots[is_kept], reading.owners[is_kept]
        document.mentions = _mentions(reading, entities, places, spots, owners, tokens.body_offset)

        places = places[owners]
        salience = _salience(places, spots[:, FIRST] - tokens.body_token, len(entities))
        for entity, value in zip(entities, salience.tolist(), strict=True):
            entity.salience = value
        order = (-salience).argsort(kind="stable")
        document.entities = [entities[place] for place in order.tolist()]
        analysis.mention_tokens = spots[:, FIRST : STOP + 1].copy()
        analysis.mention_entities = order.argsort().astype(np.int32)[places]


def _entities(reading: Reading) -> tuple[list[Entity], Ints]:
    """One for each linked entity, however many names it has, and one for each unlinked name; and each name's place."""
    entities: list[Entity] = []
    known: dict[tuple[str, bool], int] = {}
    places = []
    for name, link in zip(reading.names, reading.links, strict=True):
        if link:
            entity = Entity(link.title, link.qid, link.type or TYPE_NAMES[name.type])
        elif name.stands_alone():
            entity = Entity(" ".join(name.text.split()), None, TYPE_NAMES[name.type], linked=False)
        else:
            places.append(_DROPPED)
            continue
        places.append(known.setdefault((entity.name, entity.linked), len(entities)))
        if places[-1] == len(entities):
            entities.append(entity)
    return entities, np.array(places, np.int32)


def _mentions(
    reading: Reading, entities: list[Entity], places: Ints, spots: Ints, owners: Ints, body: int
) -> list[Mention]:
    answers = [
        (link.title, link.qid, entities[place].type, link.score) if link else (None, None, TYPE_NAMES[name.type], 0.0)
        for name, link, place in zip(reading.names, reading.links, places.tolist(), strict=True)
    ]
    mentions = []
    for start, end, owner in zip(spots[:, START].tolist(), spots[:, END].tolist(), owners.tolist(), strict=True):
        title, qid, kind, score = answers[owner]
        if start >= body:
            mentions.append(Mention(start - body, end - body, title, qid, kind, score))
        else:
            mentions.append(Mention(start, end, title, qid, kind, score, None, True))
    return mentions


def _salience(places: Ints, positions: Ints, size: int) -> NDArray[np.float64]:
    """Half is for frequency, three tenths for coming early, and a fifth for being in the title."""
    counts, first = np.bincount(places, minlength=size), np.empty(size)
    first[places[::-1]] = positions[::-1]
    early = np.where(first < 0, 0.5, 0.3 * _OPENING / (_OPENING + np.abs(first)))
    salience: NDArray[np.float64] = np.ceil((0.5 / counts.max(initial=1) * counts + early) * 1000) / 1000
    return salience
