"""Choose the two or three sentences that best stand for a document."""

import numpy as np

from hermes_nlp.analysis import Analysis
from hermes_nlp.features.weighing import terms_of
from hermes_nlp.kernels import Floats, Hashes, Ints, kernel, step
from hermes_nlp.text.languages import in_any_language
from hermes_nlp.text.words import LINE, LOWER, PUNCTUATION, TokenArrays, contains, word_set

_LONG_TEXT = 12  # Sentences. From here on, the summary has three.
_USUAL_TOKENS = 30  # Added to a sentence's length when dividing by it, so that very short ones do not win.
_FRAGMENT_TOKENS = 8  # A shorter sentence is taken for a heading or a byline.
_FEWEST_NEW_TERMS = 3  # Terms that the title lacks. With fewer, a sentence only repeats it.
_REPEAT_DISCOUNT = 0.3  # The factor on a term's weight once it is in the summary, so that sentences differ.
_CREDITS = word_set(in_any_language("photo_credits"))


def summarise(analysis: Analysis) -> list[int]:
    """The numbers of the chosen sentences of the body, in order."""
    tokens = analysis.tokens
    bounds = tokens.bounds[tokens.body_sentence :]
    count = len(bounds) - 1
    if count <= 2:
        return list(range(count))
    _, weights, of_token = terms_of(analysis)
    chosen = np.empty(3 if count >= _LONG_TEXT else 2, np.int32)
    if not len(weights):
        return list(range(len(chosen)))
    seen, scores = np.zeros(len(weights), np.int32), np.empty(count, np.float32)
    _choose(tokens.arrays, _CREDITS, bounds, of_token, weights.copy(), seen, scores, chosen)
    return sorted(chosen.tolist())


@kernel
def _choose(
    text: TokenArrays,
    cues: Hashes,
    bounds: Ints,
    of_token: Ints,
    weights: Floats,
    seen: Ints,
    scores: Floats,
    chosen: Ints,
) -> None:
    """Greedily pick the sentence with the most term weight for its length, discount its terms, and repeat."""
    shape, title_terms = text.shape, 0
    for token in range(bounds[0]):
        title_terms = max(title_terms, of_token[token] + 1)
    for sentence in range(len(scores)):
        scores[sentence] = np.inf

    visit = 0
    for turn in range(len(chosen)):
        best, best_score = 0, -1.0
        for sentence in range(len(bounds) - 1):
            if scores[sentence] <= best_score:  # Scores only fall.
                continue
            first, stop = bounds[sentence], bounds[sentence + 1]
            visit += 1
            score, new_terms = 0.0, 0
            for token in range(first, stop):
                term = max(of_token[token], 0)
                counts = (of_token[token] >= 0) & (seen[term] != visit)
                seen[term] += (visit - seen[term]) * counts
                score += weights[term] * weights[term] * np.float32(counts)
                new_terms += counts & (term >= title_terms)
            score *= (1 + 2 / (2 + sentence)) / (_USUAL_TOKENS + stop - first)
            if stop - first < _FRAGMENT_TOKENS or shape[stop - 1] != PUNCTUATION:  # A heading or a byline.
                score *= 0.3
            elif shape[first] == PUNCTUATION:  # A quotation seldom stands alone.
                score *= 0.6
            scores[sentence] = score
            if score > best_score and (new_terms < _FEWEST_NEW_TERMS or _is_caption(text, cues, bounds, sentence)):
                score *= 0.1
            if score > best_score:
                best, best_score = sentence, score
        chosen[turn], scores[best] = best, -1.0
        for token in range(bounds[best], bounds[best + 1]):
            if of_token[token] >= 0:
                weights[of_token[token]] *= _REPEAT_DISCOUNT


@step
def _is_caption(text: TokenArrays, cues: Hashes, bounds: Ints, sentence: int) -> bool:
    """Whether a photo credit stands in the sentence, or just after it."""
    first, stop = bounds[sentence], bounds[sentence + 1]
    if sentence + 2 < len(bounds) and (text.gap[stop] < LINE or bounds[sentence + 2] - stop < _FRAGMENT_TOKENS):
        stop = bounds[sentence + 2]
    found = False
    for token in range(first, stop):
        found = found or (text.shape[token] != LOWER and contains(cues, text.word[token]))
    return found
