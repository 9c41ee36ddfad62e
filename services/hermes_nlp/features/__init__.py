"""Reduce a document to what the stories stage compares, so that the one writer of a language has little to do."""

import numpy as np

from hermes.features import TERMS, StoryFeatures
from hermes_nlp.analysis import Analysis
from hermes_nlp.features.signature import signature
from hermes_nlp.features.terms import terms_of
from hermes_nlp.kernels import Bytes, Codes, Floats, Ints, kernel


def story_features(analysis: Analysis) -> StoryFeatures:
    best, terms, levels = np.empty(TERMS + 1, np.int32), np.zeros(TERMS, "<u4"), np.zeros(TERMS, np.uint8)
    words = _weightiest(*terms_of(analysis), best, terms, levels)
    # A reply that quotes a mail, or a contract with one figure changed, is no copy: folding would hide it.
    exact = analysis.document.kind in ("mail", "document")
    return StoryFeatures(terms.tobytes(), levels.tobytes(), signature(analysis.tokens, exact), words)


@kernel
def _weightiest(hashes: Codes, weights: Floats, of_token: Ints, best: Ints, terms: Codes, levels: Bytes) -> int:
    """Fill in the weightiest terms, the earlier of equals first, and return how many words the document has."""
    for term in range(len(weights)):
        place = min(term, TERMS)
        while place and weights[best[place - 1]] < weights[term]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = term
    for place in range(min(len(weights), TERMS)):
        terms[place] = hashes[best[place]]
        levels[place] = weights[best[place]] * (np.float32(255) / max(weights[best[0]], np.float32(1e-6)))
    words = 0
    for token in range(len(of_token)):
        words += of_token[token] >= 0
    return words
