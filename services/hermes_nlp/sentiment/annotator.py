"""Judge the tone of a document, of each mention and toward each entity."""

import math

import numpy as np
from numpy.typing import NDArray

from hermes.messages import Sentiment, Tone
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Floats, Ints, kernel
from hermes_nlp.models import MODELS
from hermes_nlp.sentiment.network import Network
from hermes_nlp.sentiment.reading import is_short, passage_bounds, token_rows
from hermes_nlp.vocabulary import LANGUAGE, load_model, load_vocabulary

THRESHOLD = 0.35
"""A score nearer to zero than this is neutral."""

_TITLE_WEIGHT = 3.0
_PLAIN_WEIGHT = 0.5
# Most sentences of even a hostile article are plain, so a mean of many scores grows by the root of their number.
_MOST_GROWTH = 1.4
# A long text names many in passing. Scaling down leaves them neutral unless the one sentence about them is clear.
_CAUTION = 0.55


class SentimentAnnotator:
    def __init__(self, settings: Settings) -> None:
        card, arrays = load_model(MODELS / "sentiment", Network._fields)
        self.version: str = card["version"]
        self._network = Network(*arrays)
        self._vocabulary = load_vocabulary()

    def annotate(self, analysis: Analysis) -> None:
        document, tokens, mentions = analysis.document, analysis.tokens, analysis.mention_tokens
        if document.language != LANGUAGE or not len(tokens.word):
            return
        rows = token_rows(self._vocabulary, len(self._network.words), tokens, mentions)
        of_passages, of_mentions = self._network.judge(rows, passage_bounds(tokens), mentions)
        for mention, score in zip(document.mentions, of_mentions.tolist(), strict=True):
            mention.sentiment = tone_of(score)

        short = is_short(tokens)
        passages = np.arange(len(of_passages), dtype=np.int32) - tokens.body_sentence
        (document.sentiment,), _ = _sum_up(of_passages, passages, np.zeros_like(passages), 1, short)
        sentences = tokens.bounds.searchsorted(mentions[:, 0], "right").astype(np.int32) - (1 + tokens.body_sentence)
        tones, evidence = _sum_up(of_mentions, sentences, analysis.mention_entities, len(document.entities), short)
        for entity, tone, sentence in zip(document.entities, tones, evidence, strict=True):
            entity.sentiment, entity.evidence = tone, sentence if sentence >= 0 else None


def tone_of(score: float) -> Tone:
    return "negative" if score <= -THRESHOLD else "positive" if score >= THRESHOLD else "neutral"


def _sum_up(
    scores: Floats, sentences: Ints, groups: Ints, count: int, short: bool
) -> tuple[list[Sentiment], list[int]]:
    """The tone of each group of scores, and the sentence that shows it best. The title's sentences are negative."""
    overall, evidence = np.zeros(count), np.full(count, -1, np.int32)
    _weigh(scores, sentences, groups, short, np.zeros((4, count), np.float32), overall, evidence)
    return [Sentiment(tone_of(score), score) for score in overall.tolist()], evidence.tolist()


@kernel
def _weigh(
    scores: Floats,
    sentences: Ints,
    groups: Ints,
    short: bool,
    scratch: Floats,
    overall: NDArray[np.float64],
    evidence: Ints,
) -> None:
    weights, lowest, highest, best = scratch[0], scratch[1], scratch[2], scratch[3]
    for item in range(len(scores)):
        group, weight = groups[item], _TITLE_WEIGHT if sentences[item] < 0 else 1.0
        if short or abs(scores[item]) >= THRESHOLD:
            weights[group] += weight
            overall[group] += weight * scores[item]
        else:  # Many faint leanings do not make a tone.
            weights[group] += weight * _PLAIN_WEIGHT
        lowest[group], highest[group] = min(lowest[group], scores[item]), max(highest[group], scores[item])
    for group in range(len(overall)):
        growth = min(math.sqrt(weights[group]) * (1.0 if short else _CAUTION), _MOST_GROWTH)
        scaled = overall[group] / max(weights[group], 1) * growth
        # The whole is never stronger than its strongest part, so a tone always has something to show for it.
        overall[group] = np.rint(1000 * min(max(scaled, lowest[group]), highest[group])) / 1000 + 0.0
    for item in range(len(scores)):
        group = groups[item]
        is_neutral = abs(overall[group]) < THRESHOLD
        fit = 1 - abs(scores[item]) if is_neutral else scores[item] if overall[group] > 0 else -scores[item]
        if sentences[item] >= 0 and fit > best[group] and (is_neutral or fit >= THRESHOLD):
            best[group], evidence[group] = fit, sentences[item]
