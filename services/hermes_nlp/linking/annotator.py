"""Fill in a document's mentions and entities."""

import numpy as np

from hermes.messages import Entity, EntityType, Mention
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.linking.finder import find_names
from hermes_nlp.linking.models import LEXICON, NAME_WEIGHTS
from hermes_nlp.linking.units import consult_lexicon, split_units

_TYPES: tuple[EntityType, ...] = ("person", "organisation", "place", "other")


class LinkAnnotator:
    version = "names-1"

    def __init__(self, settings: Settings) -> None:
        self._lexicon, self._weights = (np.asarray(np.load(path, mmap_mode="r")) for path in (LEXICON, NAME_WEIGHTS))

    def annotate(self, analysis: Analysis) -> None:
        tokens, document = analysis.tokens, analysis.document
        spots = []
        if document.language == "en":
            units = split_units(tokens)
            consult_lexicon(units, self._lexicon)
            for first, stop, kind in find_names(units, self._weights).tolist():
                first, stop = units.first.item(first), units.first.item(stop)
                if kind < 3:
                    spots.append((first, stop, *tokens.span(first, stop), kind))
        for start, end in set(analysis.targets):
            first = int(tokens.end.searchsorted(start + tokens.body_offset, "right"))
            stop = int(tokens.start.searchsorted(end + tokens.body_offset))
            kinds = [spot[4] for spot in spots if spot[0] < stop and first < spot[1]]
            spots = [spot for spot in spots if spot[0] >= stop or first >= spot[1]]
            spots.append((first, stop, start, end, (*kinds, 3)[0]))
        spots.sort()
        numbers: dict[str, int] = {}
        owners = []
        for first, stop, start, end, kind in spots:
            words = tokens.words(first, stop)
            if words not in numbers:
                numbers[words] = len(document.entities)
                document.entities.append(Entity(words, None, _TYPES[kind], 1 / (2 + len(owners)), linked=False))
                if kind == 0:
                    numbers.setdefault(words.split()[-1], numbers[words])
            owners.append(numbers[words])
            entity = document.entities[numbers[words]]
            document.mentions.append(Mention(start, end, None, None, entity.type, 0.0, None, first < tokens.body_token))
        analysis.mention_tokens = np.array([spot[:2] for spot in spots], np.int32).reshape(-1, 2)
        analysis.mention_entities = np.array(owners, np.int32)
