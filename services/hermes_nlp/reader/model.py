"""Load the reader's model, and ask it about one sentence."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hermes.errors import HermesError
from hermes.messages import RiskStage, RiskType
from hermes.process.inference import open_session
from hermes_nlp.findings import Verdict
from hermes_nlp.reader.encoding import Subject, encode

FORMAT = 1
CARD, NETWORK, PIECES = "model.json", "network.onnx", "pieces.json"

_LONGEST_TEXT = 2000  # Characters. The word pieces that are read lie well within these, so no more need be cut up.
_FURTHER_TYPE = 0.5  # A party at risk has its likeliest type, and any other that is more likely than not.
_RIVAL_TAIL = 0.1  # A head has a second tail only if that is this nearly as likely. Most others are another head's.

Probabilities = NDArray[np.float32]


class Thresholds(msgspec.Struct):
    """The least probability at which each is reported."""

    risk: float
    event: float
    relation: float


class Card(msgspec.Struct):
    """The lists name the network's outputs, in their order."""

    format: int
    version: str
    thresholds: Thresholds
    risks: list[RiskType]
    stages: list[RiskStage]
    roles: list[tuple[str, str]]
    relations: list[str]


class Outputs(NamedTuple):
    """What the network gives. A tone is three probabilities: negative, neutral and positive."""

    sentence_tone: Probabilities
    tone: Probabilities
    at_risk: Probabilities
    risks: Probabilities
    stage: Probabilities
    roles: Probabilities
    relations: Probabilities


class Answer(NamedTuple):
    tone: float
    verdicts: dict[int, Verdict]
    """By the subject's place. One that lies too far into a long sentence has none."""
    relations: list[tuple[str, int, int]]
    """The type, and the places of the head and the tail among the subjects."""


class Model:
    def __init__(self, folder: Path) -> None:
        self.card = msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
        if self.card.format != FORMAT:
            found = f"has format {self.card.format}, not {FORMAT}"
            raise HermesError(f"The model in {folder} {found}. Install Hermes again.")
        self._tokenizer, self._session = Tokenizer.from_file(str(folder / PIECES)), open_session(folder / NETWORK)

    def outputs(self, text: str, subjects: Sequence[Subject]) -> tuple[Outputs, list[int]]:
        """The probabilities, and the places of the subjects that were reached.

        Each sentence is run alone: in int8, the others in a batch would change its rounding.
        """
        near = [subject for subject in subjects if subject.end <= _LONGEST_TEXT]
        pieces, pooling = encode(self._tokenizer, text[:_LONGEST_TEXT], near)
        reached = np.flatnonzero(pooling.any(1)).tolist()
        if not near:  # The graph cannot take an empty dimension.
            pooling = np.zeros((1, len(pieces)), np.float32)
        results = self._session.run(None, {"pieces": pieces[None], "pooling": pooling[None]})
        return Outputs(*(result[0] for result in results)), reached

    def ask(self, text: str, subjects: Sequence[Subject]) -> Answer:
        (found, reached), card = self.outputs(text, subjects), self.card
        least = np.maximum(found.relations.max(1, keepdims=True) - _RIVAL_TAIL, card.thresholds.relation)
        relations = [
            (card.relations[kind], head, tail)
            for head, tail, kind in np.argwhere(found.relations >= least).tolist()
            if head in reached and tail in reached
        ]
        return Answer(_score(found.sentence_tone), {at: self._verdict(found, at) for at in reached}, relations)

    def _verdict(self, found: Outputs, subject: int) -> Verdict:
        card, risks = self.card, []
        if (score := found.at_risk.item(subject, 0)) >= card.thresholds.risk:
            types, stage = found.risks[subject], card.stages[int(found.stage[subject].argmax())]
            likely = np.flatnonzero(types >= min(types.max(), _FURTHER_TYPE)).tolist()
            risks = [(card.risks[kind], stage, round(score, 3)) for kind in likely]
        roles = [card.roles[role] for role in np.flatnonzero(found.roles[subject] >= card.thresholds.event).tolist()]
        return Verdict(_score(found.tone[subject]), risks, roles)


def _score(tone: Probabilities) -> float:
    return float(tone[2] - tone[0])
