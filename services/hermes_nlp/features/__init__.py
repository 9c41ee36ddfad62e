"""Reduce a document to the top terms and the MinHash signature that the stories stage compares."""

import numpy as np
from numpy.typing import NDArray

from hermes.messages.features import HASHES, TERMS, StoryFeatures
from hermes_nlp.analysis import Analysis
from hermes_nlp.features.weighing import terms_of
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, kernel, step
from hermes_nlp.text.words import PUNCTUATION

SHINGLE = 4  # Words. Each is shifted 16 bits on by the next, so four fill the 64 bits of a rolling hash.
SHORT_TEXT = 60  # Tokens. In a shorter text one changed word can change the message, so copies must be exact.

_MIX = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, for multiplicative hashing.
# Odd numbers, each of which permutes the 32-bit hashes.
_MULTIPLIERS = np.array([pow(_MIX, n + 1, 2**64) >> 32 | 1 for n in range(HASHES)], np.uint32)


def story_features(analysis: Analysis) -> StoryFeatures:
    tokens = analysis.tokens
    # A reply that quotes a mail, or a contract with one figure changed, is no copy: folding would hide it.
    exact = analysis.document.kind in ("mail", "document")
    terms, levels, signature = np.zeros(TERMS, "<u4"), np.zeros(TERMS, np.uint8), np.empty(HASHES, "<u2")
    scratch = np.empty(max(TERMS + 1, HASHES), np.uint32)
    text = tokens.arrays.word, tokens.arrays.shape, tokens.body_token, exact
    names = np.ascontiguousarray(analysis.mention_tokens), np.ascontiguousarray(analysis.mention_entities)
    words, entity, places = _reduce(*text, *terms_of(analysis), *names, scratch, terms, levels, signature)
    is_organisation = entity >= 0 and analysis.document.entities[entity].type == "organisation"
    subject = places.tobytes() if is_organisation else b""
    return StoryFeatures(terms.tobytes(), levels.tobytes(), signature.tobytes(), words, subject)


@kernel
def _reduce(
    word: Hashes,
    shape: Bytes,
    body: int,
    exact: bool,
    hashes: Codes,
    weights: Floats,
    of_token: Ints,
    mentions: Ints,
    entities: Ints,
    scratch: Codes,
    terms: Codes,
    levels: Bytes,
    signature: NDArray[np.uint16],
) -> tuple[int, int, Bytes]:
    """Fill in the last three, and return the number of words, the weightiest entity, and the places of its terms."""
    _top_terms(hashes, weights, scratch, terms, levels)
    owners, subject = np.full(len(weights), -1, np.int32), np.empty(TERMS, np.uint8)
    entity, size = _subject(of_token, mentions, entities, scratch[: min(len(weights), TERMS)], levels, owners, subject)
    sign(word, shape, body, exact, scratch, signature)
    words = 0
    for token in range(len(of_token)):
        words += of_token[token] >= 0
    return words, entity, subject[:size]


@step
def _subject(
    of_token: Ints, mentions: Ints, entities: Ints, best: Codes, levels: Bytes, owners: Ints, subject: Bytes
) -> tuple[int, int]:
    """Fill in the places of the ``best`` terms that name the weightiest entity. Return it, or -1, and their number."""
    for mention in range(len(entities) - 1, -1, -1):  # A term belongs to the first entity that has it.
        for token in range(mentions[mention, 0], mentions[mention, 1]):
            if of_token[token] >= 0:
                owners[of_token[token]] = entities[mention]
    weightiest, most = -1, 0
    for place in range(len(best)):
        entity, weight = owners[best[place]], 0
        for other in range(place, len(best) * (entity >= 0)):
            weight += (owners[best[other]] == entity) * (levels[other] + 0) ** 2
        if weight > most:
            weightiest, most = entity, weight
    size = 0
    for place in range(len(best) * (weightiest >= 0)):
        if owners[best[place]] == weightiest:
            subject[size] = place
            size += 1
    return weightiest, size


@step
def _top_terms(hashes: Codes, weights: Floats, best: Codes, terms: Codes, levels: Bytes) -> None:
    """Fill in the highest-weighted terms, with weights scaled to a byte. Of equal ones, the earlier comes first."""
    for term in range(len(weights)):
        place = min(term, TERMS)
        while place and weights[best[place - 1]] < weights[term]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = term
    for place in range(min(len(weights), TERMS)):
        terms[place] = hashes[best[place]]
        levels[place] = weights[best[place]] * (np.float32(255) / max(weights[best[0]], np.float32(1e-6)))


@step
def sign(word: Hashes, shape: Bytes, body: int, exact: bool, least: Codes, signature: NDArray[np.uint16]) -> None:
    """Fill in a body's MinHash signature. Two agree in about the share of shingles that the texts have in common.

    A short or ``exact`` text is one shingle, title and all, so it agrees only with the very same words.
    """
    is_one_shingle = exact or len(word) - body < SHORT_TEXT
    for place in range(HASHES):
        least[place] = 0xFFFFFFFF
    run = np.uint64(0)
    for token in range(0 if is_one_shingle else body, len(word)):
        if is_one_shingle:
            run = (run ^ word[token]) * np.uint64(_MIX)
            if token < len(word) - 1:
                continue
        elif shape[token] == PUNCTUATION:
            continue
        else:  # A word has been shifted out by the time that a shingle's worth of others have come.
            run = (run << np.uint64(64 // SHINGLE)) ^ word[token]
        shingle = np.uint32((run ^ run >> np.uint64(32)) * np.uint64(_MIX) >> np.uint64(32))
        for place in range(HASHES):
            least[place] = min(least[place], np.uint32(shingle * _MULTIPLIERS[place]))
    for place in range(HASHES):
        signature[place] = least[place] ^ least[place] >> 16
