"""Tiny random checkpoints, laid out as the hub's are, and what they compute, in plain NumPy."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

from hermes_answers.models.catalogue import MULTILINGUAL_RANKER, RANKER, READER
from tests.answers.made_up import tokenizer

WIDTH, HEADS, LAYERS = 16, 2, 2
VOCABULARY = ["[CLS]", "[SEP]", "[UNK]", "who", "bought", "the", "harbour", "shipyard", "norvik"]
KINDS = {
    RANKER: ("bert", "BertForSequenceClassification", {"bert.pooler.dense": WIDTH, "classifier": 1}),
    READER: ("roberta", "RobertaForQuestionAnswering", {"qa_outputs": 2}),
    MULTILINGUAL_RANKER: (
        "xlm-roberta",
        "XLMRobertaForSequenceClassification",
        {"classifier.dense": WIDTH, "classifier.out_proj": 1},
    ),
}
_DENSE = [*(f"attention.self.{part}" for part in ("query", "key", "value")), "attention.output.dense"]
_DENSE += ["intermediate.dense", "output.dense"]


def write_checkpoint(model, folder):
    kind, architecture, heads = KINDS[model]
    body, chance, tensors = "bert" if kind == "bert" else "roberta", np.random.default_rng(0), {}

    def add(name, *shape, around=0.0):
        tensors[name] = chance.normal(around, 0.3, shape).astype(np.float32)

    for name, rows in (("word", len(VOCABULARY)), ("position", 514), ("token_type", 2)):
        add(f"{body}.embeddings.{name}_embeddings.weight", rows, WIDTH)
    layers = [f"{body}.encoder.layer.{number}" for number in range(LAYERS)]
    for name, rows in ({f"{layer}.{name}": WIDTH for layer in layers for name in _DENSE} | heads).items():
        add(f"{name}.weight", rows, WIDTH)
        add(f"{name}.bias", rows)
    for name in [
        f"{body}.embeddings",
        *(f"{layer}.{end}" for layer in layers for end in ("attention.output", "output")),
    ]:
        add(f"{name}.LayerNorm.weight", WIDTH, around=1.0)
        add(f"{name}.LayerNorm.bias", WIDTH)
    folder.mkdir(parents=True)
    config = {"model_type": kind, "architectures": [architecture], "layer_norm_eps": 1e-5, "pad_token_id": 1}
    (folder / "config.json").write_text(
        json.dumps(config | {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS})
    )
    save_file(tensors, folder / "model.safetensors")
    tokenizer({word: number for number, word in enumerate(VOCABULARY)}).save(str(folder / "tokenizer.json"))
    return tensors


def computed(model, tensors, ids, types):
    kind, _, heads = KINDS[model]
    body, first = ("bert", 0) if kind == "bert" else ("roberta", 2)

    def dense(x, name):
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": first + np.arange(len(ids)), "token_type": types}
    x = sum(tensors[f"{body}.embeddings.{name}_embeddings.weight"][at] for name, at in rows.items())
    x = normalised(x, f"{body}.embeddings")
    for layer in (f"{body}.encoder.layer.{number}" for number in range(LAYERS)):
        q, k, v = (dense(x, f"{layer}.{name}").reshape(len(ids), HEADS, -1).swapaxes(0, 1) for name in _DENSE[:3])
        attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
        mixed = (attention / attention.sum(2, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = normalised(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = normalised(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    *pooler, head = heads
    return dense(np.tanh(dense(x[:1], pooler[0])) if pooler else x, head)
