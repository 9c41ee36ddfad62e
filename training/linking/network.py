"""Fit the ranker's network by maximum likelihood, so that its scores are probabilities."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Floats
from hermes_nlp.linking.ranker import HIDDEN

_BATCH, _DECAY = 256, 1e-4


class Choice(NamedTuple):
    """One name in one text."""

    features: Floats
    """A row for each candidate."""
    right: int
    """The row, or -1 if none is right."""
    weight: float


def fit(choices: list[Choice], epochs: int) -> Floats:
    """Adam, with a rate that falls to zero."""
    noise = np.random.default_rng(0)
    weights = noise.normal(0, 0.15, (choices[0].features.shape[1] + 1, HIDDEN)).astype(np.float32)
    order = noise.permutation(len(choices))
    batches = [_batch([choices[at] for at in order[first : first + _BATCH]]) for first in range(0, len(order), _BATCH)]
    mean, square, steps = np.zeros_like(weights), np.zeros_like(weights), epochs * len(batches)
    for step in range(1, steps + 1):
        slope = _gradient(weights, *batches[noise.integers(len(batches))]) + _DECAY * weights
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        weights -= 0.01 * (1 - step / steps) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
    return weights


def _batch(choices: list[Choice]) -> tuple[Floats, np.ndarray, Floats, Floats]:
    owner = np.repeat(np.arange(len(choices)), [len(choice.features) for choice in choices])
    is_right = np.concatenate([np.arange(len(choice.features)) == choice.right for choice in choices])
    weight = np.array([choice.weight for choice in choices], np.float32)[owner] / _BATCH
    return np.concatenate([choice.features for choice in choices]), owner, is_right.astype(np.float32), weight


def _gradient(weights: Floats, features: Floats, owner: np.ndarray, is_right: Floats, weight: Floats) -> Floats:
    hidden = np.maximum(features @ weights[:-1], 0)
    odds = np.exp(np.minimum(hidden @ weights[-1], 30))
    error = ((odds / (1 + np.bincount(owner, odds))[owner] - is_right) * weight).astype(np.float32)
    return np.vstack([features.T @ (np.outer(error, weights[-1]) * (hidden > 0)), error @ hidden])
