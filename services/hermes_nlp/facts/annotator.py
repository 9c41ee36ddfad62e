"""Fill in a document's relations, events and summary."""

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.summary import summarise


class FactAnnotator:
    def __init__(self, settings: Settings) -> None:
        self.version = "1"

    def annotate(self, analysis: Analysis) -> None:
        document = analysis.document
        document.summary = summarise(analysis.tokens, document.language)
