"""Find the topics of a document."""

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.topics.standard import StandardTopics
from hermes_nlp.vocabulary import LANGUAGE, load_vocabulary


class TopicAnnotator:
    def __init__(self, settings: Settings) -> None:
        vocabulary = load_vocabulary()
        self._standard = StandardTopics(vocabulary)
        self.version = self._standard.version
        self._own = None
        if settings.topics:
            from hermes_nlp.topics.own import OwnTopics

            self._own = OwnTopics(settings.topics, vocabulary, self._standard.labels)
            self.version += f"+{self._own.version}"

    def annotate(self, analysis: Analysis) -> None:
        document, tokens = analysis.document, analysis.tokens
        if document.language != LANGUAGE:
            return
        topics = self._standard.find(tokens)
        if self._own:
            topics += self._own.find(tokens)
        document.topics = sorted(topics, key=lambda topic: -topic.score)
