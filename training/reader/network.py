"""The reader's network: the first layers of a pretrained encoder, and heads on the subjects of a sentence."""

from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import gelu
from transformers import PreTrainedModel

from hermes_nlp.reader.encoding import LONGEST
from training.reader.labelled import RISKS, ROLES, STAGES, TONES
from training.reader.relations import RELATIONS
from training.words.encoder import load_encoder

EVENT_ROLES = tuple((kind, role) for kind, roles in ROLES.items() for role in roles)
_PAIR_WIDTH = 128
_HEADS = (len(TONES), 1, len(RISKS), len(STAGES), len(EVENT_ROLES))


class Logits(NamedTuple):
    """By sentence; after the first, by subject too; and ``relations`` by head and by tail."""

    sentence_tone: Tensor
    tone: Tensor
    at_risk: Tensor
    risks: Tensor
    """The types of risk, given that there is one."""
    stage: Tensor
    roles: Tensor
    relations: Tensor


class Depth(NamedTuple):
    """How many of the encoder's layers are used."""

    frozen: int
    """The first ones, which training leaves alone to save time."""
    whole: int
    """Those that read every word piece, the frozen ones among them. They decide the time that a sentence takes."""
    narrow: int
    """The next ones, in which only the subjects and the sentence's mean go on. Each costs a fifth as much."""


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, depth: Depth) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.attention_heads = encoder.config.num_attention_heads
        self.embeddings = encoder.embeddings.requires_grad_(False)
        self.first_place = getattr(encoder.embeddings, "padding_idx", -1) + 1  # RoBERTa's positions start at 2.
        self.layers, self.whole_layers = encoder.encoder.layer[: depth.whole + depth.narrow], depth.whole
        self.layers[: depth.frozen].requires_grad_(False)
        self.query = nn.Linear(width, width)
        self.subject = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, sum(_HEADS)))
        self.sentence = nn.Linear(width, len(TONES))
        self.head, self.tail = nn.Linear(width, _PAIR_WIDTH), nn.Linear(width, _PAIR_WIDTH)
        self.pair = nn.Linear(2 * _PAIR_WIDTH, len(RELATIONS))
        with torch.no_grad():  # Most answers are "no", and starting there saves the steps that would learn it.
            self.pair.bias.fill_(-4)
            self.subject[-1].bias[-len(EVENT_ROLES) :] = -4

    def forward(self, pieces: Tensor, pooling: Tensor, padding: Tensor | None = None) -> Logits:
        """``padding`` is added to the attention's scores: zero for a piece, and minus infinity for a gap."""
        given = self.embeddings
        places = given.position_embeddings.weight[self.first_place :][: pieces.shape[1]]
        states = given.LayerNorm(given.word_embeddings(pieces) + places + given.token_type_embeddings.weight[0])
        for layer in self.layers[: self.whole_layers]:
            states = self._apply_layer(layer, states, states, padding)
        gaps = torch.zeros_like(states[:, None, :, 0]) if padding is None else padding[:, None]
        pooled = torch.cat([gaps.softmax(-1), pooling], 1) @ states
        for layer in self.layers[self.whole_layers :]:
            pooled = self._apply_layer(layer, pooled, states, padding)
        whole, subjects = pooled[:, :1], pooled[:, 1:]
        scores = self.query(subjects) @ states.transpose(1, 2) * self.query.in_features**-0.5
        seen = torch.cat([subjects, (scores + gaps).softmax(-1) @ states, whole.expand_as(subjects)], -1)
        head, tail = self.head(subjects)[:, :, None], self.tail(subjects)[:, None]
        relations = self.pair(torch.cat([gelu(head + tail), head * tail], -1))
        return Logits(self.sentence(whole[:, 0]), *self.subject(seen).split(_HEADS, -1), relations)

    def _apply_layer(self, layer: nn.Module, asking: Tensor, states: Tensor, padding: Tensor | None) -> Tensor:
        """The next state of each of ``asking``, which attend to ``states``."""
        attention, size = layer.attention.self, self.query.in_features // self.attention_heads
        query, key, value = (
            projected.reshape(states.shape[0], -1, self.attention_heads, size).transpose(1, 2)
            for projected in (attention.query(asking), attention.key(states), attention.value(states))
        )
        scores = query @ key.transpose(2, 3) * size**-0.5
        weights = (scores if padding is None else scores + padding[:, None, None]).softmax(-1)
        attended = layer.attention.output((weights @ value).transpose(1, 2).flatten(2), asking)
        return layer.output(layer.intermediate(attended), attended)


def start_from(name: str, depth: Depth) -> tuple[Network, Tokenizer]:
    """A network on the pretrained encoder of this name, with untrained heads."""
    torch.manual_seed(0)
    wrapped, encoder = load_encoder(name)
    tokenizer = wrapped.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST)
    return Network(encoder, depth), tokenizer
