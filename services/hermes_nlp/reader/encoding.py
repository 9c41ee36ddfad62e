"""Turn a sentence into the reader's input. Training and annotating both go through here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.reader.wording import is_authority

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LONGEST = 128
"""Word pieces. The encoder was trained on no more, and the rest of a longer sentence is not read."""

STAND_INS = ("Smith", "Miller", "Wilson", "Taylor", "Jones", "Brown", "Davis", "Moore", "Clark", "Lewis", "Walker")
"""What the reader sees in place of names, so that it judges what is said and not of whom. Each is one word piece."""


class Subject(NamedTuple):
    """A stretch of a sentence about which the reader is asked. A place or a pronoun is not ``hidden``."""

    start: int
    end: int
    hidden: bool = True


class Encoded(NamedTuple):
    pieces: NDArray[np.int64]
    pooling: NDArray[np.float32]
    """For each subject, its share of each piece. The row of one that lies past ``LONGEST`` is all zeros."""


def encode(tokenizer: "Tokenizer", text: str, subjects: Sequence[Subject], first_stand_in: int = 0) -> Encoded:
    """``subjects`` must be in order, and not overlap. An authority keeps its name, which shows its part in a case."""
    shown, reached, spans = "", 0, []
    names: dict[str, int] = {}
    for start, end, hidden in subjects:
        words = text[start:end]
        if hidden and not is_authority(words):
            words = STAND_INS[names.setdefault(words, first_stand_in + len(names)) % len(STAND_INS)]
        shown += text[reached:start]
        spans.append((len(shown), len(shown) + len(words)))
        shown, reached = shown + words, end
    encoding = tokenizer.encode(shown + text[reached:])
    offsets, bounds = np.array(encoding.offsets), np.array(spans).reshape(-1, 2)
    inside = (offsets[:, 0] < bounds[:, 1:]) & (offsets[:, 1] > bounds[:, :1])
    pooling = inside / np.maximum(inside.sum(1, keepdims=True), 1)
    return Encoded(np.array(encoding.ids, np.int64), pooling.astype(np.float32))
