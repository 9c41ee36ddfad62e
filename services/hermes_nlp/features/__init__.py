"""Reduce a document to what the stories stage compares, so that the one writer of a language has little to do."""

import numpy as np

from hermes.features import TERMS, StoryFeatures
from hermes_nlp.analysis import Analysis
from hermes_nlp.features.signature import signature
from hermes_nlp.features.terms import terms_of


def story_features(analysis: Analysis) -> StoryFeatures:
    document = analysis.document
    hashes, weights, of_token = terms_of(analysis)
    best = np.argsort(-weights)[:TERMS]
    terms, levels = np.zeros(TERMS, "<u4"), np.zeros(TERMS, np.uint8)
    if len(best):
        terms[: len(best)] = hashes[best]
        levels[: len(best)] = weights[best] * (255 / max(weights[best[0]], 1e-6))
    # A reply that quotes a mail, or a contract with one figure changed, is no copy: folding would hide it.
    exact = document.kind in ("mail", "document")
    words = int(np.count_nonzero(of_token >= 0))
    return StoryFeatures(terms.tobytes(), levels.tobytes(), signature(analysis.tokens, exact), words)
