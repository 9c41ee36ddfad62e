"""Fill in a document's relations, events and summary."""

from collections.abc import Sequence

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.facts.learned import add_events, add_relations
from hermes_nlp.facts.matching import Matcher, find_events, find_relations
from hermes_nlp.facts.rules import load_rules
from hermes_nlp.facts.summary import summarise

_VERSION = "2"  # Raise it when a change to the code changes answers. The rules have checksums of their own.


class FactAnnotator(Annotator):
    """Every document gets a summary. Relations and events need rules for its language, or the reader."""

    def __init__(self, settings: Settings) -> None:
        self._rules = load_rules(settings.events)
        self._own_types = {name for rules in self._rules.values() for name in rules.own_types}
        self.version = "-".join([_VERSION, *(rules.version for rules in self._rules.values())])

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            document = analysis.document
            document.summary = summarise(analysis)
            if rules := self._rules.get(document.language or ""):
                matcher = Matcher(rules, rules.encoder.encode(analysis))
                relations, events = matcher.statements()
                document.relations = find_relations(analysis, matcher.encoded, relations) if relations else []
                document.events = find_events(analysis, matcher, events) if events else []
            if analysis.reading:
                add_relations(analysis, analysis.reading)
                add_events(analysis, analysis.reading, self._own_types)
