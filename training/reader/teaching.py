"""A larger English model learns the same labels first, and then labels many more sentences for the reader."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer

from training.reader.examples import Example
from training.reader.fitting import Plan, predict, shown_length
from training.reader.network import Depth, Logits, Network
from training.sentiment.examples import Probabilities
from training.words.encoder import batches_by_length

TEACHER = "FacebookAI/roberta-base"
TEACHERS_DEPTH = Depth(frozen=3, whole=9, narrow=2)
TEACHERS_PLAN = Plan(
    steps=1700,
    rate=5e-5,
    shares={
        "own": 1.0,
        "own relations": 1.5,
        "written": 0.15,
        "written relations": 0.3,
        "written tone": 0.06,
        "newsmtsc": 0.9,
        "sentfin": 0.55,
        "finentity": 1.0,
        "vader-nyt": 0.15,
    },
)
_AT_ONCE = 32
_GOLDS_SHARE = 0.5  # Of a public label of tone, beside the teacher's. The crowd's labels are noisy.


@torch.inference_mode()
def teach(teacher: Network, tokenizer: Tokenizer, examples: Sequence[Example]) -> list[Example]:
    """The examples with the teacher's probabilities of tone, of being at risk and of relations."""
    taught, teacher = list(examples), teacher.bfloat16()
    for batch in batches_by_length(list(map(shown_length, examples)), _AT_ONCE):
        logits = predict(teacher, tokenizer, [examples[number] for number in batch])
        for row, number in enumerate(batch):
            taught[number] = _taught(examples[number], Logits(*(each[row] for each in logits)))
    return taught


def _taught(example: Example, logits: Logits) -> Example:
    size, at_risk = len(example.asked), logits.at_risk[:, 0].sigmoid().tolist()
    asked = [
        each._replace(tone=_joined(each.tone, logits.tone[place]), at_risk=at_risk[place])
        for place, each in enumerate(example.asked)
    ]
    likely = logits.relations[:size, :size].sigmoid().half().numpy()
    return example._replace(asked=asked, tone=_joined(example.tone, logits.sentence_tone), likely_relations=likely)


def _joined(gold: Probabilities, logits: torch.Tensor) -> Probabilities:
    given = torch.tensor(gold) * _GOLDS_SHARE
    return tuple((given + (1 - given.sum()) * logits.softmax(-1)).tolist())
