"""Correct the kernels' first guesses at tone by the careful reader's scores."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from hermes_nlp.findings import Sentence
from hermes_nlp.kernels import Floats, Ints

_SURE = 0.6  # From this score on, the first guess has no say.


class Blend(NamedTuple):
    """How the reader's score and the first guess are joined."""

    readers_share: float
    power: float
    """The result is raised to this. Below 1, it strengthens faint scores."""

    def of(self, readers: float, guess: float) -> float:
        share = 1 if abs(readers) >= _SURE else self.readers_share
        joint = share * readers + (1 - share) * guess
        return math.copysign(abs(joint) ** self.power, joint)


# Chosen on held-out training rows. Outside English the first guess is rougher, and the reader leans to neutral.
IN_ENGLISH, GLOSSED = Blend(0.6, 1), Blend(0.9, 0.65)


class Items(NamedTuple):
    """The scores of a document's mentions, and then of its passages."""

    scores: Floats
    sentences: Ints
    groups: Ints
    """What each counts toward: an entity's place, or the place after the last for the document itself."""
    short: bool
    """Whether the body is one passage. Otherwise each sentence is one."""


def corrected(
    first: Items, read: Mapping[int, Sentence], boilerplate: Collection[int], entity_of: Ints, blend: Blend
) -> tuple[Floats, Items]:
    """The new score of each item; and the items that count, less boilerplate and with references such as "she"."""
    scores, body = first.scores.copy(), len(entity_of) - first.sentences.item(len(entity_of))
    added = []
    for number, sentence in read.items():
        if number < 0 or not first.short:
            scores[body + number] = blend.of(sentence.tone, scores.item(body + number))
        for mention, verdict, traced in sentence.findings:
            if traced:
                added.append((verdict.tone, number, entity_of.item(mention)))
            else:
                scores[mention] = blend.of(verdict.tone, scores.item(mention))
    counts = ~np.isin(first.sentences, list(boilerplate)) if boilerplate else np.ones(len(scores), bool)
    scores[~counts] = 0
    if first.short and (tones := np.array([sentence.tone for number, sentence in read.items() if number >= 0])).any():
        # Each sentence weighs as much as its tone is strong, so that a plain one does not water down the rest.
        scores[body] = blend.of(float(np.average(tones, weights=np.abs(tones))), first.scores.item(body))
        counts[body] = True
    columns = zip((scores, first.sentences, first.groups), np.array(added).reshape(-1, 3).T, strict=True)
    joined = [np.concatenate([old[counts], new.astype(old.dtype)]) for old, new in columns]
    return scores, Items(joined[0], joined[1], joined[2], first.short)
