"""The 17 top-level IPTC Media Topics.

Two kinds of evidence are blended. A classifier trained on short news summaries is best on short texts. In an article,
its many small weights add up to "politics", and it is better to ask how many words are close to a topic's own.
"""

import math

import numpy as np

from hermes.messages import Topic
from hermes_nlp.models import MODELS
from hermes_nlp.topics.bag import Bag
from hermes_nlp.vocabulary import load_model

# The weights of the classifier and of closeness, for a text of few distinct words and for one of many.
_FEW_WORDS, _SHORT_BLEND = 25, (1.0, 1.5)
_MANY_WORDS, _LONG_BLEND = 150, (0.25, 7.0)

_LEAST = 0.2


class StandardTopics:
    def __init__(self) -> None:
        card, (self._words, self._scales, self._bias) = load_model(MODELS / "topics", ("words", "scales", "bias"))
        self.version: str = card["version"]
        self.labels: list[str] = card["labels"]

    def find(self, bag: Bag) -> list[Topic]:
        """The likely topics with their probabilities, or none if the text points nowhere."""
        if not len(bag.rows):
            return []
        learnt, closeness = (bag.total(self._words) * self._scales).reshape(2, -1)
        length = min(max(math.log(len(bag.rows) / _FEW_WORDS) / math.log(_MANY_WORDS / _FEW_WORDS), 0), 1)
        trust, pull = (short + length * (long - short) for short, long in zip(_SHORT_BLEND, _LONG_BLEND, strict=True))
        odds = np.exp(trust * (learnt + self._bias) + pull * closeness, dtype=np.float64).tolist()
        if odds[-1] == max(odds):  # The last class is that of texts with no topic, such as greetings.
            return []
        total = sum(odds)
        return [
            Topic(label, round(odd / total, 3))
            for label, odd in zip(self.labels, odds[:-1], strict=True)
            if odd >= _LEAST * total
        ]
