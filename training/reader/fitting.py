"""Train the reader's network, and keep a checkpoint from which training can go on."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from hermes_nlp.reader.encoding import STAND_INS, encode
from training.reader.examples import Example
from training.reader.labelled import RISKS, STAGES
from training.reader.network import EVENT_ROLES, Logits, Network
from training.reader.relations import RELATIONS
from training.words.encoder import batches_by_length

_BATCH = 16
_HEAD_RATE = 1e-3
_WARM_UP = 40  # Steps.
_COOL_DOWN = 0.35  # The share of the steps over which the rate falls to nothing.
_AVERAGE_EVERY, _AVERAGED = 10, 20  # What is kept is a moving average of about 20 sets of weights, 10 steps apart.
_SAVE_EVERY = 200


class Plan(NamedTuple):
    steps: int
    rate: float
    shares: Mapping[str, float]
    """How much of each source one round draws. A source that is not here is left out."""


def fit(network: Network, tokenizer: Tokenizer, examples: Sequence[Example], plan: Plan, checkpoint: Path) -> None:
    """Train until the steps have been taken, those in the checkpoint included. The network ends as their average."""
    trained = {name: weights for name, weights in network.named_parameters() if weights.requires_grad}
    groups = [[each for name, each in trained.items() if name.startswith("layers") == side] for side in (True, False)]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), fused=True)
    step, average = 0, {name: weights.detach().clone() for name, weights in trained.items()}
    if checkpoint.exists():
        step, latest, average, moments = torch.load(checkpoint)
        network.load_state_dict(latest, strict=False)
        optimiser.load_state_dict(moments)
    random, losses, steps = np.random.default_rng(step), [], plan.steps
    batches = _batches(examples, plan.shares, random)
    while step < steps:
        step += 1
        for group, rate in zip(optimiser.param_groups, (plan.rate, _HEAD_RATE), strict=True):
            group["lr"] = rate * min(1, step / _WARM_UP, (steps - step + 1) / (_COOL_DOWN * steps))
        batch = next(batches)
        loss = _loss(predict(network, tokenizer, batch, int(random.integers(len(STAND_INS)))), batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % _AVERAGE_EVERY == 0 or step == steps:
            for name, weights in trained.items():
                average[name].lerp_(weights.detach(), max(1 / _AVERAGED, min(1, 4 * _AVERAGE_EVERY / step)))
        if step % _SAVE_EVERY == 0 or step == steps:
            torch.save((step, trained, average, optimiser.state_dict()), draft := checkpoint.with_suffix(".part"))
            draft.replace(checkpoint)
            print(f"step {step}: loss {np.mean(losses[-_SAVE_EVERY:]):.3f}, {time.process_time():.0f} s", flush=True)
    network.load_state_dict(average, strict=False)


def predict(network: Network, tokenizer: Tokenizer, batch: Sequence[Example], first_stand_in: int = 0) -> Logits:
    encoded = [encode(tokenizer, each.text, [one.subject for one in each.asked], first_stand_in) for each in batch]
    pieces = pad_sequence([torch.from_numpy(each.pieces) for each in encoded], batch_first=True)
    pooling = torch.zeros(len(batch), max(1, *(len(each.asked) for each in batch)), pieces.shape[1])
    padding = torch.full(pieces.shape, -torch.inf)
    for row, each in enumerate(encoded):
        pooling[row, : len(each.pooling), : len(each.pieces)] = torch.from_numpy(each.pooling)
        padding[row, : len(each.pieces)] = 0
    with torch.autocast("cpu", torch.bfloat16):
        return Logits(*(logits.float() for logits in network(pieces, pooling, padding)))


def _batches(
    examples: Sequence[Example], shares: Mapping[str, float], random: np.random.Generator
) -> Iterator[list[Example]]:
    by_source: Mapping[str, list[Example]] = defaultdict(list)
    for example in examples:
        if example.source in shares and not example.held_out:
            by_source[example.source].append(example)
    queues = {source: _shuffled(rows, random) for source, rows in by_source.items()}
    while True:
        drawn = [
            next(queues[source])
            for source, rows in by_source.items()
            for _ in range(1 + int(len(rows) * shares[source]))
        ]
        lengths = list(map(shown_length, drawn))
        for batch in batches_by_length(lengths, _BATCH, random):
            yield [drawn[number] for number in batch]


def shown_length(example: Example) -> int:
    names = [each.subject.end - each.subject.start for each in example.asked if each.subject.hidden]
    return len(example.text) - sum(names) + len(STAND_INS[0]) * len(names)


def _shuffled(rows: list[Example], random: np.random.Generator) -> Iterator[Example]:
    while True:
        yield from (rows[number] for number in random.permutation(len(rows)))


def _loss(logits: Logits, batch: Sequence[Example]) -> Tensor:
    wanted = Logits(*(np.zeros(each.shape, np.float32) for each in logits))
    parties, judged, pairs = map(np.zeros_like, (wanted.at_risk, wanted.at_risk, wanted.relations))
    for row, example in enumerate(batch):
        wanted.sentence_tone[row] = example.tone
        for column, (_, tone, party, at_risk) in enumerate(example.asked):
            wanted.tone[row, column] = tone
            if party or at_risk is not None:
                judged[row, column], wanted.at_risk[row, column] = 1, bool(party.risks) if party else at_risk
            if party:
                parties[row, column] = 1
                for kind, stage in party.risks:
                    wanted.risks[row, column, RISKS.index(kind)] = 1
                    wanted.stage[row, column, STAGES.index(stage)] += 1 / len(party.risks)
                wanted.roles[row, column, [EVENT_ROLES.index(event) for event in party.events]] = 1
        both = (row, slice(len(example.asked)), slice(len(example.asked)))
        if example.likely_relations is not None:
            pairs[both], wanted.relations[both] = 1, example.likely_relations
        elif example.relations is not None:
            pairs[both] = 1
            for kind, head, tail in example.relations:
                wanted.relations[row, head, tail, RELATIONS.index(kind)] = 1

    def choice(name: str) -> Tensor:
        return -(torch.from_numpy(getattr(wanted, name)) * getattr(logits, name).log_softmax(-1)).sum()

    def yes_or_no(name: str, weight: np.ndarray) -> Tensor:
        target, weights = torch.from_numpy(getattr(wanted, name)), torch.from_numpy(weight)
        return binary_cross_entropy_with_logits(getattr(logits, name), target, weights, reduction="sum")

    tones = choice("sentence_tone") + choice("tone")
    risks = yes_or_no("at_risk", 1.5 * judged) + yes_or_no("risks", parties * wanted.at_risk) + 0.5 * choice("stage")
    return (tones + risks + yes_or_no("roles", parties) + yes_or_no("relations", pairs)) / len(batch)
