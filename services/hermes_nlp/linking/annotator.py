"""Fill in a document's mentions and entities."""

import math

import numpy as np
from numpy.typing import NDArray

from hermes.messages import Entity, EntityType, Mention
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Codes, Ints, kernel
from hermes_nlp.linking.linker import Reading
from hermes_nlp.linking.linkers import Linkers
from hermes_nlp.linking.names import TYPE_NAMES
from hermes_nlp.linking.spots import END, FIRST, START, STOP

_OPENING = 60  # Tokens. A name that first appears this far into the body gets half the credit for its position.
_DROPPED = -1
_SLASH = ord("/")

_Answer = tuple[str | None, str | None, EntityType, float]
"""A mention's entity, Wikidata id, type and score."""


class LinkAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._linkers = Linkers(settings)
        self.version = self._linkers.version

    def annotate(self, analysis: Analysis) -> None:
        tokens, document = analysis.tokens, analysis.document
        reading = self._linkers.for_language(document.language).read(tokens, analysis.targets)
        document.versions["linking"] = self.version = self._linkers.version
        entities, places, answers = _entities(reading)
        is_kept = places[reading.owners] != _DROPPED
        spots, owners = reading.spots[is_kept], reading.owners[is_kept]
        document.mentions = _mentions(answers, spots, owners, tokens.body_offset)

        places = places[owners]
        salience = np.zeros(len(entities))
        _weigh(places, spots, tokens.codes, tokens.body_token, np.zeros(len(entities), np.int32), salience)
        for entity, value in zip(entities, salience.tolist(), strict=True):
            entity.salience = value
        order = (-salience).argsort(kind="stable")
        document.entities = [entities[place] for place in order.tolist()]
        analysis.mention_tokens = spots[:, FIRST : STOP + 1].copy()
        analysis.mention_entities = order.argsort().astype(np.int32)[places]


def _entities(reading: Reading) -> tuple[list[Entity], Ints, list[_Answer]]:
    """One for each linked entity, however many names it has, and one for each unlinked name.

    With them come each name's place among them, and what its mentions say.
    """
    entities: list[Entity] = []
    linked: dict[str, int] = {}
    unlinked: dict[str, int] = {}
    places = [_DROPPED] * len(reading.names)
    answers: list[_Answer] = [(None, None, "other", 0.0)] * len(places)
    for at, (name, link) in enumerate(zip(reading.names, reading.links, strict=True)):
        if link:
            if (place := linked.get(link.title)) is None:
                place = linked[link.title] = len(entities)
                entities.append(Entity(link.title, link.qid, link.type or TYPE_NAMES[name.type]))
            places[at], answers[at] = place, (link.title, link.qid, entities[place].type, link.score)
        elif name.stands_alone():
            text, kind = " ".join(name.text.split()), TYPE_NAMES[name.type]
            if (place := unlinked.get(text)) is None:
                place = unlinked[text] = len(entities)
                entities.append(Entity(text, None, kind, linked=False))
            places[at], answers[at] = place, (None, None, kind, 0.0)
    return entities, np.array(places, np.int32), answers


def _mentions(answers: list[_Answer], spots: Ints, owners: Ints, body: int) -> list[Mention]:
    mentions = []
    for start, end, owner in zip(spots[:, START].tolist(), spots[:, END].tolist(), owners.tolist(), strict=True):
        title, qid, kind, score = answers[owner]
        if start >= body:
            mentions.append(Mention(start - body, end - body, title, qid, kind, score))
        else:
            mentions.append(Mention(start, end, title, qid, kind, score, None, True))
    return mentions


@kernel
def _weigh(
    places: Ints, spots: Ints, codes: Codes, body_token: int, counts: Ints, salience: NDArray[np.float64]
) -> None:
    """Half of salience is for frequency, three tenths for coming early, and a fifth for being in the title."""
    most = 0
    for spot in range(len(places)):
        place, start, end, position = (
            places[spot],
            spots[spot, START],
            spots[spot, END],
            spots[spot, FIRST] - body_token,
        )
        counts[place] += 1
        most = max(most, counts[place])
        # A picture's credit, such as "Name/Agency", comes early without mattering.
        if not ((start > 0 and codes[start - 1] == _SLASH) or (end < len(codes) and codes[end] == _SLASH)):
            salience[place] = max(salience[place], 0.5 if position < 0 else 0.3 * _OPENING / (_OPENING + position))
    for place in range(len(salience)):
        salience[place] = math.ceil((salience[place] + 0.5 * counts[place] / most) * 1000) / 1000
