"""Run the converted models. Each passage is encoded alone, so that no score depends on the others."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from hermes.process.inference import open_session
from hermes_answers.models.catalogue import GRAPH, TOKENIZER

_MOST_TOKENS = 384  # The length at which the reader was trained.
_LONGEST_ANSWER = 30  # Tokens, as is usual for SQuAD.
_MOST_SPANS = 8  # The others are too unlikely to matter.


class Span(NamedTuple):
    """A stretch of a passage that may be the answer."""

    start: int
    end: int
    share: float
    """Its probability, if the passage has an answer at all."""


class Reading(NamedTuple):
    spans: list[Span]
    """The likeliest first."""
    margin: float
    """The log odds of the best span against there being no answer."""


class _Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True  # A text that has "[SEP]" is only text.
        self._session = open_session(folder / GRAPH)

    def _run(self, question: str, passage: str) -> tuple[Encoding, NDArray[np.float32]]:
        pair = self._tokenizer.encode(question, passage)
        inputs = {"ids": np.array([pair.ids], np.int64), "types": np.array([pair.type_ids], np.int64)}
        return pair, self._session.run(None, inputs)[0][0]


class Ranker(_Encoder):
    def score(self, question: str, passage: str) -> float:
        """The log odds that the passage answers the question."""
        return float(self._run(question, passage)[1].item())


class Reader(_Encoder):
    def read(self, question: str, passage: str) -> Reading:
        pair, scores = self._run(question, passage)
        inside = [at for at, side in enumerate(pair.sequence_ids) if side == 1]
        if not inside:
            return Reading([], -np.inf)
        offsets, (starts, ends) = pair.offsets[inside[0] :], scores[inside].T
        lengths = np.arange(len(inside)) - np.arange(len(inside))[:, None]
        totals = np.where((lengths >= 0) & (lengths < _LONGEST_ANSWER), starts[:, None] + ends, -np.inf).ravel()
        shares = np.exp(totals - totals.max())
        shares /= shares.sum()
        most = min(_MOST_SPANS, len(inside))
        best = sorted(np.argpartition(-totals, most - 1)[:most].tolist(), key=lambda at: (-totals[at], at))
        spans = [Span(offsets[at // len(inside)][0], offsets[at % len(inside)][1], float(shares[at])) for at in best]
        return Reading(spans, float(totals.max() - scores[0].sum()))
