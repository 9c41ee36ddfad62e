"""Judge the tone of a document, of each mention and toward each entity."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hermes.messages import Sentiment, Tone
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.dictionary import glosses_of, load_dictionaries
from hermes_nlp.findings import Findings
from hermes_nlp.kernels import Bytes, Floats, Hashes, Ints, kernel, step
from hermes_nlp.models import MODELS
from hermes_nlp.sentiment.correcting import GLOSSED, IN_ENGLISH, Items, corrected
from hermes_nlp.sentiment.network import Network, hide_names, is_short, judge, passage_bounds
from hermes_nlp.vocabulary import load_model, load_vocabulary, look_up, vocabulary_languages

Scores = NDArray[np.float64]

THRESHOLD = 0.35
"""A score nearer to zero than this is neutral: one tone must lead the other by about a third in probability."""

_TITLE_WEIGHT = 3.0  # A title states the slant of the whole text, so it counts for several sentences.
_PLAIN_WEIGHT = 0.5  # Neutral sentences count for less, so that they do not drown the few that have a tone.
# Most sentences of even a hostile article are plain, so a mean of many scores grows by the root of their number.
_MOST_GROWTH = 1.4  # The growth is capped, so that length alone makes no tone.
# A long text names many in passing. Scaling down leaves them neutral unless the one sentence about them is clear.
_CAUTION = 0.55


class SentimentAnnotator(Annotator):
    def __init__(self, settings: Settings) -> None:
        card, arrays = load_model(MODELS / "sentiment", Network._fields)
        dictionaries = load_dictionaries()
        self.version = f"{card['version']}-{dictionaries.version}"
        self.languages = [*vocabulary_languages(), *dictionaries.tables]
        self._network = Network(*arrays)
        self._slots = load_vocabulary().slots

    def annotate(self, batch: Sequence[Analysis]) -> None:
        for analysis in batch:
            document, tokens = analysis.document, analysis.tokens
            if not len(tokens.arrays.word):
                continue
            mentions, entities = document.mentions, document.entities
            overall, evidence = np.empty(len(entities) + 1), np.empty(len(entities) + 1, np.int32)
            text = (_english_words(analysis), tokens.arrays.shape, tokens.bounds, tokens.body_sentence)
            names = (analysis.mention_tokens, analysis.mention_entities)
            scored = _judge(self._network, self._slots, *text, *names, overall, evidence)
            scores = scored[0]
            if analysis.reading:
                scores = _reconsider(analysis, analysis.reading, Items(*scored), overall, evidence)
            *of_entities, whole = overall.tolist()
            document.sentiment = Sentiment(tone_of(whole), whole)
            if mentions:
                for mention, score in zip(mentions, scores.tolist(), strict=False):
                    mention.sentiment = tone_of(score)
                for entity, score, sentence in zip(entities, of_entities, evidence.tolist(), strict=False):
                    entity.sentiment = Sentiment(tone_of(score), score)
                    entity.evidence = sentence if sentence >= 0 else None


def tone_of(score: float) -> Tone:
    """The label for a score from -1 to 1."""
    return "negative" if score <= -THRESHOLD else "positive" if score >= THRESHOLD else "neutral"


def _english_words(analysis: Analysis) -> Hashes:
    """The network knows only English, so a token of another language is read as its first gloss."""
    words = analysis.tokens.arrays.word
    if glosses := glosses_of(analysis):
        return glosses.word[glosses.token.searchsorted(np.arange(len(words)))]
    return words


def _reconsider(analysis: Analysis, reading: Findings, first: Items, overall: Scores, evidence: Ints) -> Floats:
    """Sum up again with the reader's scores, and return them. It also checks the evidence on the most salient party."""
    read, entities = dict(reading.sentences), analysis.document.entities
    scratch = np.empty((4, len(overall)), np.float32)
    blend = GLOSSED if glosses_of(analysis) else IN_ENGLISH

    def sum_up() -> Floats:
        scores, counted = corrected(first, read, reading.boilerplate, analysis.mention_entities, blend)
        _sum_up_items(*counted, scratch, overall, evidence)
        return scores

    scores = sum_up()
    parties = [place for place, entity in enumerate(entities) if entity.type in ("person", "organisation")]
    if parties:
        main = max(parties, key=lambda place: entities[place].salience)
        if abs(overall[main]) >= THRESHOLD and (sentence := evidence.item(main)) >= 0 and sentence not in read:
            read[sentence] = reading.read(sentence)
            return sum_up()
    return scores


@kernel
def _judge(
    network: Network,
    slots: Hashes,
    word: Hashes,
    shape: Bytes,
    bounds: Ints,
    body_sentence: int,
    mentions: Ints,
    entities: Ints,
    overall: Scores,
    evidence: Ints,
) -> tuple[Floats, Ints, Ints, bool]:
    """Return the fields of ``Items``, and fill in the last two: an item for each entity, then one for the document."""
    rows, of_mentions = np.empty(len(word), np.int32), np.empty(len(mentions), np.float32)
    look_up(slots, word, rows)
    hide_names(rows, shape, mentions, len(network.words))
    of_passages = judge(network, rows, passage_bounds(bounds, body_sentence), mentions, of_mentions)

    count = len(mentions) + len(of_passages)
    scores, sentences, groups = np.empty(count, np.float32), np.empty(count, np.int32), np.empty(count, np.int32)
    sentence = 0
    for item in range(len(mentions)):
        while bounds[sentence + 1] <= mentions[item, 0]:
            sentence += 1
        scores[item], sentences[item], groups[item] = of_mentions[item], sentence - body_sentence, entities[item]
    for passage in range(len(of_passages)):
        item = len(mentions) + passage
        scores[item], sentences[item], groups[item] = of_passages[passage], passage - body_sentence, len(overall) - 1
    scratch = np.empty((4, len(overall)), np.float32)
    short = is_short(bounds, body_sentence)
    _sum_up(scores, sentences, groups, short, scratch, overall, evidence)
    return scores, sentences, groups, short


@step
def _sum_up(
    scores: Floats, sentences: Ints, groups: Ints, short: bool, scratch: Floats, overall: Scores, evidence: Ints
) -> None:
    """Combine each group's scores, and choose the sentence that shows its tone. The title's are numbered below 0."""
    weights, lowest, highest, best = scratch[0], scratch[1], scratch[2], scratch[3]
    for group in range(len(overall)):
        weights[group], lowest[group], highest[group], best[group] = 0, 0, 0, 0
        overall[group], evidence[group] = 0, -1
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
        # It is rounded to three places, and adding 0 turns -0.0 into 0.0.
        overall[group] = np.rint(1000 * min(max(scaled, lowest[group]), highest[group])) / 1000 + 0.0
    for item in range(len(scores)):
        group = groups[item]
        is_neutral = abs(overall[group]) < THRESHOLD
        fit = 1 - abs(scores[item]) if is_neutral else scores[item] if overall[group] > 0 else -scores[item]
        if sentences[item] >= 0 and np.float32(fit) > best[group] and (is_neutral or fit >= THRESHOLD):
            best[group], evidence[group] = fit, sentences[item]


_sum_up_items = kernel(_sum_up)  # The same step, for Python to call.
