"""Fill in a document's relations, events and summary."""

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.events import EventFinder
from hermes_nlp.facts.relations import RelationFinder
from hermes_nlp.facts.rules import Rules
from hermes_nlp.facts.summary import summarise


class FactAnnotator:
    def __init__(self, settings: Settings) -> None:
        rules = Rules(settings.events)
        self.version = f"1-{rules.version}"
        self._alphabet = rules.alphabet
        self._relations, self._events = RelationFinder(rules), EventFinder(rules)

    def annotate(self, analysis: Analysis) -> None:
        document = analysis.document
        document.summary = summarise(analysis)
        if document.language == "en":
            spelling = self._alphabet.spell(analysis)
            document.relations = self._relations.find(analysis, spelling)
            document.events = self._events.find(analysis, spelling)
