"""Write the trained network as the product reads it: int8 ONNX, with only the word pieces of the languages served."""

import copy
import json
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from hermes_nlp.reader import model
from hermes_nlp.reader.encoding import STAND_INS
from hermes_nlp.reader.model import Card, Model, Outputs, Thresholds
from training.reader.examples import Example
from training.reader.labelled import RISKS, STAGES
from training.reader.network import EVENT_ROLES, Network
from training.reader.relations import RELATIONS

_MOST_PIECES = 44_000  # Each adds 384 bytes to the model, and to the time that it takes to load.
_LAST_LETTER = "\u024f"  # Every Latin letter is kept, so that any word of these languages can be spelt.
_CHOICES = np.arange(0.3, 0.91, 0.05).round(2).tolist()
# The weight of recall against precision. A false one costs more: patterns find the plainest events and relations, and
# risks are far rarer in real text than among the labels.
_BETAS = {"risk": 0.7, "event": 0.7, "relation": 0.5}


class _Probabilities(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pieces: Tensor, pooling: Tensor) -> tuple[Tensor, ...]:
        logits = self.network(pieces, pooling)._asdict()
        choices = ("sentence_tone", "tone", "stage")
        return tuple(
            logits[name].softmax(-1) if name in choices else logits[name].sigmoid() for name in Outputs._fields
        )


def export(
    network: Network, tokenizer: Tokenizer, texts: Iterable[str], held_out: Sequence[Example], folder: Path
) -> None:
    """``texts`` decide which word pieces are kept, and ``held_out`` the thresholds."""
    folder.mkdir(parents=True, exist_ok=True)
    pruned, kept = _prune(tokenizer, texts)
    pruned.save(str(folder / model.PIECES), pretty=False)
    network = copy.deepcopy(network)
    network.embeddings.word_embeddings = nn.Embedding.from_pretrained(network.embeddings.word_embeddings.weight[kept])
    _write_network(network, folder / model.NETWORK)
    card = Card(model.FORMAT, "", Thresholds(0.5, 0.5, 0.5), RISKS, STAGES, EVENT_ROLES, RELATIONS)
    (folder / model.CARD).write_bytes(msgspec.json.encode(card))
    card.thresholds = _thresholds(Model(folder), held_out)
    card.version = f"{zlib.crc32((folder / model.NETWORK).read_bytes() + msgspec.json.encode(card)):08x}"
    (folder / model.CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")


def _prune(tokenizer: Tokenizer, texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """A unigram tokenizer with only the commonest pieces, and the number that each of those had."""
    counts = Counter(piece for text in texts for piece in tokenizer.encode(text).ids)
    saved = json.loads(tokenizer.to_str())
    pieces = saved["model"]["vocab"]
    needed = {*tokenizer.encode(" ".join(STAND_INS)).ids, *(token["id"] for token in saved["added_tokens"])}
    needed.update(
        number
        for number, (piece, _) in enumerate(pieces)
        if len(bare := piece.lstrip("▁")) < 2 and bare <= _LAST_LETTER
    )
    # The marks of a sentence's start and end come first, and so keep their numbers.
    kept = sorted(needed.union(piece for piece, _ in counts.most_common(_MOST_PIECES)))
    saved["model"]["vocab"] = [pieces[number] for number in kept]
    saved["added_tokens"] = []  # Or a text that holds "</s>" would end there.
    return Tokenizer.from_str(json.dumps(saved)), kept


def _write_network(network: Network, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic  # Only after hermes.process.inference, which model imports.

    sample = (torch.zeros(1, 9, dtype=torch.int64), torch.zeros(1, 2, 9))
    axes = {"pieces": {1: "pieces"}, "pooling": {1: "subjects", 2: "pieces"}}
    names = {"input_names": list(axes), "output_names": list(Outputs._fields)}
    with tempfile.TemporaryDirectory() as work:
        whole = Path(work, "float.onnx")
        torch.onnx.export(
            _Probabilities(network).eval(), sample, whole, dynamic_axes=axes, opset_version=20, dynamo=False, **names
        )
        # Seven bits, since with eight the sums overflow on processors that have AVX2 but not VNNI.
        quantize_dynamic(whole, path, ["MatMul", "Gather"], per_channel=True, reduce_range=True)


def _thresholds(reader: Model, held_out: Sequence[Example]) -> Thresholds:
    scored: dict[str, list[tuple[float, bool]]] = {name: [] for name in _BETAS}
    for example in held_out:
        found, reached = reader.outputs(example.text, [each.subject for each in example.asked])
        for place in reached:
            if party := example.asked[place].party:
                scored["risk"].append((found.at_risk.item(place, 0), bool(party.risks)))
                scored["event"] += zip(found.roles[place], (role in party.events for role in EVENT_ROLES), strict=True)
        if example.relations is not None:
            scored["relation"] += (
                (score, (RELATIONS[kind], head, tail) in example.relations)
                for (head, tail, kind), score in np.ndenumerate(found.relations)
            )
    return Thresholds(**{name: _best_threshold(name, pairs) for name, pairs in scored.items()})


def _best_threshold(name: str, pairs: list[tuple[float, bool]]) -> float:
    scores, truths = np.array(pairs).reshape(-1, 2).T
    weight = _BETAS[name] ** 2

    def merit(threshold: float) -> float:
        given = scores >= threshold
        return float(truths[given].sum() / max(weight * truths.sum() + given.sum(), 1))

    # There are few rows, so each threshold is judged together with its neighbours.
    best: float = max(_CHOICES, key=lambda choice: sum(merit(choice + shift) for shift in (-0.1, -0.05, 0, 0.05, 0.1)))
    right, given = truths[scores >= best].sum(), (scores >= best).sum()
    print(f"{name}: threshold {best}; held out, {right:.0f} right of {given} given and {truths.sum():.0f} labelled")
    return best
