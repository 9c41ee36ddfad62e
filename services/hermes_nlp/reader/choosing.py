"""Choose the sentences of a document that are worth the reader's time."""

from collections import Counter
from itertools import islice

from hermes_nlp.analysis import Analysis
from hermes_nlp.reader.reading import Reading
from hermes_nlp.reader.wording import STRONG, WEAK

_SHORT_TEXT = 120  # Tokens: a post, or a news brief of three or four sentences.
# These two are what the time allows: with its title and its evidence, an article has about three sentences read.
_CUED_SENTENCES = 2
_SENTENCES_FOR_ONE_MORE = 60
_WEIGHTS = {STRONG: 3, WEAK: 1}  # What a cue counts for.
_PLAIN_ENOUGH = 2  # Beyond the opening, one weak cue alone is not worth a reading.
_OPENING = 3  # Sentences. News states its matter first, so a cue there counts double.


def every_sentence(analysis: Analysis) -> range:
    return range(-analysis.tokens.body_sentence, len(analysis.document.sentences))


def choose(analysis: Analysis, reading: Reading) -> set[int]:
    """All of a short text. Of a longer one: the title, each sentence about a watched party, and the best cued."""
    tokens, entity_of = analysis.tokens, analysis.mention_entities.tolist()
    if len(tokens.arrays.word) - tokens.body_token <= _SHORT_TEXT:
        sentences = every_sentence(analysis)
        # A post with no party has only its tone to give, and on held-out tweets the kernels judge that better.
        is_chat = analysis.document.kind == "post" and not any(map(reading.parties, sentences))
        return set() if is_chat else set(sentences)
    weights: Counter[int] = Counter()
    for kind, weight in _WEIGHTS.items():
        for sentence in reading.cued(kind):
            weights[sentence] += weight * (2 if sentence < _OPENING else 1)
    chosen = {sentence for sentence in range(-tokens.body_sentence, 0) if reading.parties(sentence)}
    if watched := reading.watched:
        for sentence, mentions in reading.mentions_in.items():
            if any(entity_of[number] in watched for number in mentions):
                chosen.add(sentence)
        chosen.update(sentence for sentence in weights if watched & reading.parties(sentence))
    allowed = _CUED_SENTENCES + len(analysis.document.sentences) // _SENTENCES_FOR_ONE_MORE
    cued = [
        sentence
        for sentence, weight in sorted(weights.items(), key=lambda item: (-item[1], item[0]))
        if weight >= _PLAIN_ENOUGH and sentence >= 0 and sentence not in reading.boilerplate
    ]
    return chosen.union(islice(filter(reading.parties, cued), allowed))
