"""Fill in a document's mentions and entities."""

from dataclasses import dataclass

import numpy as np

from hermes.messages import Entity, Mention
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.linking.linker import Reading
from hermes_nlp.linking.linkers import Linkers
from hermes_nlp.linking.names import found_type, stands_alone
from hermes_nlp.linking.spots import FIRST, START
from hermes_nlp.text.tokens import Tokens

_OPENING = 60  # Tokens. A name that first appears this far into the body gets half the credit for its position.


@dataclass(slots=True)
class _Named:
    """An entity, with its spots and the score of each."""

    entity: Entity
    spots: list[tuple[int, float]]


class LinkAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._linkers = Linkers(settings)
        self.version = self._linkers.version

    def annotate(self, analysis: Analysis) -> None:
        tokens, document = analysis.tokens, analysis.document
        reading = self._linkers.for_language(document.language).read(tokens, analysis.targets)
        document.versions["linking"] = self.version = self._linkers.version
        named = _entities(reading)
        _weigh(named, reading.spots, tokens)
        named.sort(key=lambda item: -item.entity.salience)
        document.entities = [item.entity for item in named]

        placed = sorted([(spot, place, score) for place, item in enumerate(named) for spot, score in item.spots])
        mentions, body_offset = [], tokens.body_offset
        numbers: list[int] = []
        for spot, place, score in placed:
            entity, (first, stop, start, end, _, _) = document.entities[place], reading.spots[spot]
            offset = body_offset if start >= body_offset else 0
            title = entity.name if entity.linked else None
            mentions.append(
                Mention(start - offset, end - offset, title, entity.qid, entity.type, score, None, start < body_offset)
            )
            numbers += (first, stop, place)
        table = np.array(numbers, np.int32).reshape(-1, START + 1)
        document.mentions = mentions
        analysis.mention_tokens, analysis.mention_entities = table[:, :START].copy(), table[:, START].copy()


def _entities(reading: Reading) -> list[_Named]:
    """One for each linked entity, however many names it has, and one for each unlinked name."""
    named: dict[str | int, _Named] = {}
    for place, (name, link) in enumerate(zip(reading.names, reading.links, strict=True)):
        if link:
            if link.title not in named:
                named[link.title] = _Named(Entity(link.title, link.qid, link.type or found_type(name)), [])
            score = round(link.score, 3)
            named[link.title].spots += [(spot, score) for spot in name.spots]
        elif stands_alone(name):
            named[place] = _Named(
                Entity(name.text, None, found_type(name), linked=False), [(spot, 0.0) for spot in name.spots]
            )
    return list(named.values())


def _weigh(named: list[_Named], spots: list[list[int]], tokens: Tokens) -> None:
    """Half of salience is for frequency, three tenths for coming early, and a fifth for being in the title."""
    most = max([len(item.spots) for item in named], default=1)
    for item in named:
        position = spots[min(item.spots)[0]][FIRST] - tokens.body_token
        early = _OPENING / (_OPENING + max(position, 0))
        item.entity.salience = round(0.5 * len(item.spots) / most + 0.3 * early + 0.2 * (position < 0), 3)
