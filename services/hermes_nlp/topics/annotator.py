"""Find the topics of a document."""

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.topics.bag import bag_of_words
from hermes_nlp.topics.own import OwnTopics
from hermes_nlp.topics.standard import StandardTopics
from hermes_nlp.vocabulary import LANGUAGE, load_vocabulary


class TopicAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._vocabulary = load_vocabulary()
        self._standard = StandardTopics()
        self._own = OwnTopics(settings.topics, self._vocabulary, self._standard.labels) if settings.topics else None
        self.version = f"{self._standard.version}+{self._own.version}" if self._own else self._standard.version

    def annotate(self, analysis: Analysis) -> None:
        document, tokens = analysis.document, analysis.tokens
        if document.language != LANGUAGE:
            return
        rows = self._vocabulary.rows(tokens.word)
        topics = self._standard.find(bag_of_words(rows, self._vocabulary.rarity, tokens.body_token))
        if self._own:
            topics += self._own.find(tokens, rows)
        document.topics = sorted(topics, key=lambda topic: -topic.score)
