"""Find a document's topics: those of the 17 top-level IPTC Media Topics, and the user's own.

Two kinds of evidence are blended. A classifier trained on short news summaries is best on short texts. In an article,
its many small weights add up to "politics", and it is better to ask how many words are close to a topic's own.
A text in another language is read by its English glosses.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hermes.messages import Topic
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.dictionary import glosses_of, load_dictionaries
from hermes_nlp.kernels import Floats, Hashes, Ints, kernel, step
from hermes_nlp.models import MODELS
from hermes_nlp.topics.bag import EnglishWords, Places, add_up, english_words, gather
from hermes_nlp.topics.own import OwnTopics
from hermes_nlp.vocabulary import Quantised, load_model, load_vocabulary, look_up, vocabulary_languages

# The weights of the classifier and of closeness, for a text of few distinct words and for one of many.
# They were tuned on the sets of benchmarks/topics.py.
_FEW_WORDS, _SHORT_BLEND = 25, (1.0, 1.5)
_MANY_WORDS, _LONG_BLEND = 150, (0.25, 7.0)
_LEAST_PROBABILITY = 0.2  # Below one half, since a text may have several topics.


class TopicAnnotator(Annotator):
    def __init__(self, settings: Settings) -> None:
        vocabulary = load_vocabulary()
        card, (words, scales, bias) = load_model(MODELS / "topics", ("words", "scales", "bias"))
        self._tables = vocabulary.slots, vocabulary.rarity, words, scales, bias
        self._known_words, self._classes = len(vocabulary.rarity), len(bias)
        self._labels: list[str] = card["labels"]
        self._own = OwnTopics(settings.topics, vocabulary, self._labels) if settings.topics else None
        dictionaries = load_dictionaries()
        self.version = f"{card['version']}-{dictionaries.version}" + (f"+{self._own.version}" if self._own else "")
        self.languages = [*vocabulary_languages(), *dictionaries.tables]

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            text = english_words(analysis.tokens, glosses_of(analysis))
            topics = self._standard(text) + (self._own.find(text) if self._own else [])
            analysis.document.topics = sorted(topics, key=lambda topic: -topic.score)

    def _standard(self, text: EnglishWords) -> list[Topic]:
        """The likely topics with their probabilities, or none if the text points nowhere."""
        size, shares = len(text.word), np.empty(self._classes, np.float64)
        bag = np.empty(size, np.int32), np.zeros(size, np.float32), np.zeros(self._known_words, np.uint16)
        totals = np.zeros(2 * self._classes, np.float32)
        if not _classify(text.word, text.body, *self._tables, *bag, totals, shares):
            return []
        *of_topics, of_none = shares.tolist()  # The last class is that of texts with no topic, such as greetings.
        if of_none >= max(of_topics):
            return []
        return [
            Topic(self._labels[topic], round(share, 3))
            for topic, share in enumerate(of_topics)
            if share >= _LEAST_PROBABILITY
        ]


@kernel
def _classify(
    word: Hashes,
    body_token: int,
    slots: Hashes,
    rarity: Floats,
    table: Quantised,
    scales: Floats,
    bias: Floats,
    rows: Ints,
    weights: Floats,
    places: Places,
    totals: Floats,
    shares: NDArray[np.float64],
) -> int:
    """Fill in each class's probability, and return how many distinct words the text has that carry weight."""
    look_up(slots, word, rows)
    size = gather(rows, rarity, body_token, places, rows, weights)  # The distinct rows overwrite those already read.
    add_up(table, rows[:size], weights, totals)
    _blend(totals, scales, bias, max(size, 1), shares)
    return size


@step
def _blend(totals: Floats, scales: Floats, bias: Floats, words: int, shares: NDArray[np.float64]) -> None:
    """Fill in the softmax of the blend. ``totals`` has each class's logit, and then the closeness to each class."""
    length = min(max(math.log(words / _FEW_WORDS) / math.log(_MANY_WORDS / _FEW_WORDS), 0), 1)
    learnt_weight = np.float32(_SHORT_BLEND[0] + length * (_LONG_BLEND[0] - _SHORT_BLEND[0]))
    closeness_weight = np.float32(_SHORT_BLEND[1] + length * (_LONG_BLEND[1] - _SHORT_BLEND[1]))
    classes, total = len(shares), 0.0
    for topic in range(classes):
        learnt, closeness = totals[topic] * scales[topic], totals[classes + topic] * scales[classes + topic]
        shares[topic] = math.exp(np.float64(learnt_weight * (learnt + bias[topic]) + closeness_weight * closeness))
        total += shares[topic]
    for topic in range(classes):
        shares[topic] /= total
