"""The teacher: a multilingual encoder that learns names from all languages' sets, and labels other text."""

import itertools
import random
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

from hermes_nlp.linking.finder import TYPES
from training.names.corpus import Example

_LAYERS, _FROZEN = 8, 3  # Of the encoder's layers, how many are kept, and how many of those stay as they are.
_LONGEST = 192  # Word pieces. The rest of a longer text is left out.
_BATCH_PIECES = 700
_RATE, _HEAD_RATE, _WARM_UP = 1e-4, 2e-3, 15
# A word's tag is 0 outside a name, 1 + type at its beginning, and 1 + TYPES + type further in.
_BEGINS, _GOES_ON, _TAGS = 1, 1 + TYPES, 1 + 2 * TYPES
_PLAUSIBLE = 0.5  # A name may have any type that is at least this likely, beside its likeliest.

Words = list[tuple[int, int, int]]
"""Each word's first piece, and its offsets."""


class Teacher:
    def __init__(self, encoder: str) -> None:
        torch.manual_seed(0)
        layers = min(_LAYERS, AutoConfig.from_pretrained(encoder).num_hidden_layers)
        self._tokenizer = AutoTokenizer.from_pretrained(encoder)
        self._network = AutoModelForTokenClassification.from_pretrained(
            encoder, num_labels=_TAGS, num_hidden_layers=layers, attention_probs_dropout_prob=0, hidden_dropout_prob=0
        )
        body = self._network.base_model
        for frozen in (body.embeddings, *body.encoder.layer[: min(_FROZEN, layers - 1)]):
            frozen.requires_grad_(False)

    def fit(self, examples: Sequence[Example], checkpoint: Path) -> None:
        """Read the examples once, unless the checkpoint has the weights already."""
        trained = {name: weights for name, weights in self._network.named_parameters() if weights.requires_grad}
        if checkpoint.exists():
            self._network.load_state_dict(torch.load(checkpoint), strict=False)
            return
        batches = list(self._batches([example.text for example in examples]))
        random.Random(0).shuffle(batches)
        groups = [[each for name, each in trained.items() if ("classifier" in name) == side] for side in (False, True)]
        optimiser = torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), fused=True)
        for step, (places, pieces, words) in enumerate(batches):
            for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
                group["lr"] = rate * min((step + 1) / _WARM_UP, 1.5 * (1 - step / len(batches)), 1)
            allowed = np.concatenate([_allowed(examples[at], each) for at, each in zip(places, words, strict=True)])
            chances = self._log_probabilities(pieces, words).masked_fill(~torch.from_numpy(allowed), -torch.inf)
            loss = -chances.logsumexp(1).mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            if step % 25 == 0:
                print(f"step {step} of {len(batches)}: loss {loss.item():.3f}, {time.process_time():.0f} s", flush=True)
        torch.save(trained, checkpoint)

    def label(self, texts: Sequence[str]) -> list[Example]:
        """An example for each text, in order. One that is too long is cut short."""
        self._network.bfloat16()
        examples = {}
        for places, pieces, words in self._batches(texts):
            with torch.inference_mode():
                chances = self._log_probabilities(pieces, words).exp().split([len(each) for each in words])
            for at, each, tags in zip(places, words, chances, strict=True):
                examples[at] = Example(texts[at][: each[-1][2]], list(_names(each, tags.numpy())))
        return [examples.get(at, Example("", [])) for at in range(len(texts))]

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], list[list[int]], list[Words]]]:
        """Texts of about one length: their places in ``texts``, their pieces and their words."""
        encoded = self._tokenizer(list(texts), truncation=True, max_length=_LONGEST).encodings
        words = [_words(each.word_ids, each.offsets) for each in encoded]
        order = sorted((at for at in range(len(texts)) if words[at]), key=lambda at: -len(encoded[at]))
        while order:
            size = max(1, _BATCH_PIECES // len(encoded[order[0]]))
            places, order = order[:size], order[size:]
            yield places, [encoded[at].ids for at in places], [words[at] for at in places]

    def _log_probabilities(self, pieces: list[list[int]], words: list[Words]) -> Tensor:
        """A row for each word of the batch."""
        padded = self._tokenizer.pad({"input_ids": pieces}, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            logits: Tensor = self._network(**padded).logits
        rows, columns = zip(*((row, word[0]) for row, each in enumerate(words) for word in each), strict=True)
        return logits[list(rows), list(columns)].float().log_softmax(1)


def _words(numbers: Sequence[int | None], offsets: Sequence[tuple[int, int]]) -> Words:
    runs = (list(run) for word, run in itertools.groupby(range(len(numbers)), numbers.__getitem__) if word is not None)
    return [(run[0], offsets[run[0]][0], offsets[run[-1]][1]) for run in runs]


def _allowed(example: Example, words: Words) -> np.ndarray:
    """For each word, which tags agree with the example."""

    def bits(types: int) -> list[int]:
        return [types >> kind & 1 for kind in range(TYPES)]

    allowed = np.tile([1, *bits(example.unlabelled) * 2], (len(words), 1))
    for start, end, types in example.labels:
        inside = [at for at, (_, head, tail) in enumerate(words) if head < end and start < tail]
        allowed[inside], allowed[inside[:1]] = [0, *bits(0), *bits(types)], [0, *bits(types), *bits(0)]
    return allowed > 0


def _names(words: Words, chances: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """The offsets and plausible types of each name, from the probabilities of each word's tags."""
    begins, goes_on = chances[:, _BEGINS:_GOES_ON], chances[:, _GOES_ON:]
    places = np.stack([chances[:, 0], begins.sum(1), goes_on.sum(1)], 1).argmax(1).tolist()
    for run in re.finditer("[12]2*", "".join(map(str, places))):
        types = (begins + goes_on)[run.start() : run.end()].mean(0)
        plausible = np.flatnonzero(types >= _PLAUSIBLE * types.max()).tolist()
        yield words[run.start()][1], words[run.end() - 1][2], sum(1 << kind for kind in plausible)
