"""Find the topics of a document."""

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.topics.bag import bag_of_words
from hermes_nlp.topics.standard import StandardTopics
from hermes_nlp.vocabulary import LANGUAGE, load_vocabulary


class TopicAnnotator:
    def __init__(self, settings: Settings) -> None:
        self._vocabulary = load_vocabulary()
        self._standard = StandardTopics()
        self.version = self._standard.version

    def annotate(self, analysis: Analysis) -> None:
        document, tokens = analysis.document, analysis.tokens
        if document.language != LANGUAGE:
            return
        bag = bag_of_words(self._vocabulary.rows(tokens.word), self._vocabulary.rarity, tokens.body_token)
        document.topics = sorted(self._standard.find(bag), key=lambda topic: -topic.score)
