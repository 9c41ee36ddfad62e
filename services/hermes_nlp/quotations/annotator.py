"""Fill in a document's quotations."""

from collections.abc import Sequence

import numpy as np

from hermes.messages import Quotation
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.quotations.outline import NONE
from hermes_nlp.quotations.speakers import find_quotations
from hermes_nlp.quotations.wording import LANGUAGES, NAME, ORGANISATION, PERSON, checksum, load_wording

_VERSION = "1"  # Raise it when a change to the code changes answers. The words have a checksum of their own.
_SYMBOLS = {"person": PERSON, "organisation": ORGANISATION, "place": NAME, "other": NAME}


class QuotationAnnotator(Annotator):
    languages = LANGUAGES

    def __init__(self, settings: Settings) -> None:
        self.version = f"{_VERSION}-{checksum()}"

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            analysis.document.quotations = _quotations(analysis)


def _quotations(analysis: Analysis) -> list[Quotation]:
    document, tokens, entities = analysis.document, analysis.tokens, analysis.mention_entities
    found = find_quotations(
        *tokens.arrays,
        tokens.bounds[tokens.body_sentence :],
        analysis.mention_tokens,
        entities,
        np.frombuffer(bytes([_SYMBOLS[mention.type] for mention in document.mentions]), np.uint8),
        len(document.entities),
        *load_wording(document.language or ""),
    )
    offset = tokens.body_offset
    return [
        Quotation(
            start - offset, end - offset, *((None, None) if mention == NONE else (entities.item(mention), mention))
        )
        for start, end, mention in found.tolist()
    ]
