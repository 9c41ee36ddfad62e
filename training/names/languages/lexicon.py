"""Build a language's lexicon. Its texts are few, so most of what it says of a word comes from an encoder's embeddings.

The entries have the layout of the English lexicon. A small network guesses from a word's embedding whether it is in
a name, and of which type. That guess is the family of a likely name; other words are clustered by their embeddings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.preprocessing import normalize
from torch import nn

from hermes_nlp.kernels import Codes
from hermes_nlp.linking import units
from hermes_nlp.linking.finder import OUTSIDE, TYPES
from hermes_nlp.linking.languages import load_language
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import MIXED, TITLE, UPPER
from training.names.corpus import PERSON, Example
from training.names.crf import allowed_labels
from training.names.lexicon import CAPITAL_SHARES, CLUSTERS, FAMILY_SIZE, as_table, capitals, cluster, roles
from training.names.linker_steps import split_units
from training.words.encoder import load_encoder

_LOAD = 0.72  # The share of the slots that is filled, so that a search ends soon.
_CAPITALISED = (TITLE, UPPER, MIXED)
_VOCABULARY_WORD = re.compile(r"[A-ZÀ-Þ][A-Za-zÀ-ɏ]+")
_FREQUENT = 6  # A word seen this often is judged by its own labels. A rarer one's would give the answer away.
_SURENESS = (0.6, 0.85)  # The bounds between the three families of each type of name.
_NAME_FAMILIES = TYPES * (len(_SURENESS) + 1)
_NOUN_LISTS = ("honorifics roles", "firm_nouns")  # Each is a family too, which a compound of its words then shares.
_FIXED_CLUSTERS = (_NAME_FAMILIES + len(_NOUN_LISTS)) * FAMILY_SIZE
_DIMENSIONS = 64  # Embeddings are reduced to this many, for k-means.
_FOLDS, _EPOCHS, _HIDDEN, _BATCH = 3, 4, 64, 128
_TABLE_WEIGHT = 0.2  # Of a word from the tables of names, beside one from a text.


class _Seen(NamedTuple):
    """A language's words, by their ``WORD`` traits."""

    spellings: dict[int, str]
    counts: Counter[int]
    capitals: dict[int, int]
    uses: defaultdict[int, np.ndarray]
    """How often it is, with a capital, in a name of each type, and last in none."""


class Embeddings:
    """The embeddings of an encoder's word pieces."""

    def __init__(self, encoder: str) -> None:
        self._tokenizer, model = load_encoder(encoder)
        table = model.get_input_embeddings().weight.detach()
        self._table = nn.functional.normalize(table - table.mean(0))

    def whole_words(self) -> list[str]:
        """The capitalised words that are one piece, the commonest first."""
        numbers = self._tokenizer.get_vocab()
        return sorted(filter(_VOCABULARY_WORD.fullmatch, numbers), key=numbers.__getitem__)

    def of(self, words: Sequence[str]) -> torch.Tensor:
        """For each word, the mean of its pieces and then its last piece."""
        pieces = [each or [0] for each in self._tokenizer(list(words), add_special_tokens=False)["input_ids"]]
        ends = torch.tensor([len(each) for each in pieces]).cumsum(0)
        flat = torch.tensor([piece for each in pieces for piece in each])
        means = nn.functional.embedding_bag(flat, self._table, ends.roll(1) % len(flat))
        return torch.cat([means, self._table[flat[ends - 1]]], 1)


def build_lexicon(
    examples: Iterable[Example],
    names: Mapping[str, int],
    embeddings: Embeddings,
    language: str,
    slots: int,
    *,
    capitalises_nouns: bool,
) -> tuple[Codes, Codes]:
    """The lexicon, and a copy to train with. ``names`` gives the type of each known name, as a bit.

    The copy lacks the words that only one text has, so that the name finder meets unknown words as it learns.
    """
    seen = _read(examples, language)
    weight = seen.counts.copy()
    for word, spelling in _words("\n\n".join(embeddings.whole_words()), language):
        seen.spellings.setdefault(word, spelling)
        weight[word] += 2
    for name, kind in names.items():
        for word, spelling in _words(name, language):
            seen.spellings.setdefault(word, spelling)
            weight[word] += 1
            if word not in seen.counts and (kind == PERSON or spelling == name):
                seen.uses[word] = _TABLE_WEIGHT * np.eye(TYPES + 1)[kind.bit_length() - 1]
    for listed in _listed_nouns(language):
        for word, spelling in listed.items():
            seen.spellings.setdefault(word, spelling)
            weight[word] += _FREQUENT
    words = [word for word, _ in weight.most_common(int(_LOAD * slots))]
    vectors = embeddings.of([seen.spellings[word] for word in words])
    guesses = _guess(seen, embeddings, words, vectors)
    levels = np.array([_level(seen, *each, capitalises_nouns) for each in zip(words, 1 - guesses[:, -1], strict=True)])
    clusters = _clusters(
        vectors, _families(words, guesses, levels, language), np.log([1 + weight[word] for word in words])
    )
    role = roles({name: kind.bit_length() - 1 for name, kind in names.items()})
    entries = levels | np.array([role.get(word, 0) for word in words]) << units.ROLE_SHIFT
    lexicon = dict(zip(words, (entries | clusters << units.CLUSTER_SHIFT).tolist(), strict=True))
    common = {word: entry for word, entry in lexicon.items() if not weight[word] == seen.counts[word] == 1}
    return as_table(lexicon, slots), as_table(common, slots)


def _words(text: str, language: str) -> Iterator[tuple[int, str]]:
    """The ``WORD`` trait and the spelling of each word of a text."""
    tokens = tokenise(text, language=language)
    first, traits = split_units(tokens, language)
    for unit in np.flatnonzero(traits[:, units.FORM] <= MIXED).tolist():
        yield traits.item(unit, units.WORD), tokens.words(first.item(unit), first.item(unit + 1))


def _read(examples: Iterable[Example], language: str) -> _Seen:
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    rows, labels = [], []
    for example in examples:
        for word, spelling in _words(example.text, language):
            spellings[word][spelling] += 1
        tokens = tokenise(example.text, language=language)
        described = split_units(tokens, language)
        rows.append(described.traits[:, [units.WORD, units.FORM, units.SETTING]])
        labels.append(allowed_labels(example, tokens, described))
    (words, forms, settings), allowed = np.concatenate(rows).T, np.concatenate(labels)
    distinct, stream = np.unique(words, return_inverse=True)
    uses = defaultdict(lambda: np.zeros(TYPES + 1))
    bits = allowed[:, None] >> np.arange(OUTSIDE + 1) & 1
    kinds = np.c_[bits[:, :OUTSIDE].reshape(len(bits), -1, TYPES).max(1) * (1 - bits[:, OUTSIDE:]), bits[:, OUTSIDE]]
    for at in np.flatnonzero(np.isin(forms, _CAPITALISED)):
        uses[words.item(at)] += kinds[at] / kinds[at].sum()
    return _Seen(
        {word: each.most_common(1)[0][0] for word, each in spellings.items()},
        Counter({word: each.total() for word, each in spellings.items()}),
        dict(zip(distinct.tolist(), capitals(stream, forms, settings).tolist(), strict=True)),
        uses,
    )


def _guess(seen: _Seen, embeddings: Embeddings, words: Sequence[int], vectors: torch.Tensor) -> np.ndarray:
    """The probability that each word is in a name of each type, or in none, by a network that did not learn from it."""
    torch.manual_seed(0)
    inputs = embeddings.of([seen.spellings[word] for word in seen.uses])
    uses = torch.tensor(np.array(list(seen.uses.values())), dtype=torch.float32)
    targets = uses / uses.sum(1, keepdim=True).clamp(min=1).sqrt()  # A common word counts more, but not in proportion.
    guesses = torch.empty(len(words), TYPES + 1)
    for fold in range(_FOLDS):
        network = nn.Sequential(nn.Linear(inputs.shape[1], _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, TYPES + 1))
        optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1, fused=True)
        others = torch.nonzero(torch.tensor(list(seen.uses)) % _FOLDS != fold)[:, 0]
        for _ in range(_EPOCHS):
            for batch in others[torch.randperm(len(others))].split(_BATCH):
                nn.functional.cross_entropy(network(inputs[batch]), targets[batch].clamp(max=3)).backward()
                optimiser.step()
                optimiser.zero_grad()
        held_out = torch.tensor(words) % _FOLDS == fold
        guesses[held_out] = network(vectors[held_out]).softmax(1).detach()
    return guesses.numpy()


def _level(seen: _Seen, word: int, guess: float, capitalises_nouns: bool) -> int:
    """The ``CAPITALS`` trait. Where every noun has a capital, it tells how often the word is part of a name."""
    level, spelling = seen.capitals.get(word, 0), seen.spellings[word]
    if level == units.ACRONYM or (not level and spelling.isupper()):
        return units.ACRONYM
    if level and not capitalises_nouns:
        return level
    if spelling.islower():
        return min(level, units.OFTEN_SMALL) or units.NEVER_CAPITAL
    if seen.counts[word] >= _FREQUENT:
        guess = 1 - seen.uses[word][-1] / seen.uses[word].sum()
    return min(level or units.ACRONYM, 1 + int(np.digitize(guess, CAPITAL_SHARES)))


def _listed_nouns(language: str) -> list[dict[int, str]]:
    lists = load_language(language).words
    return [dict(_words(" ".join(lists.get(name, "") for name in names.split()), language)) for names in _NOUN_LISTS]


def _families(words: Sequence[int], guesses: np.ndarray, levels: np.ndarray, language: str) -> np.ndarray:
    """The family of each likely name and listed noun, and -1 for other words."""
    types = guesses[:, :TYPES]
    families = types.argmax(1) * (len(_SURENESS) + 1) + np.digitize(types.max(1), _SURENESS)
    is_name = (guesses[:, -1] < 0.5) & (levels > units.OFTEN_SMALL)
    families[~is_name] = -1
    for family, nouns in enumerate(_listed_nouns(language), _NAME_FAMILIES):
        families[np.isin(words, list(nouns))] = family
    return np.asarray(families)


def _clusters(vectors: torch.Tensor, families: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sample = vectors[::5]
    reduced = normalize((vectors @ torch.pca_lowrank(sample, min(_DIMENSIONS, *sample.shape))[2]).numpy())
    numbers = np.empty(len(vectors), np.int64)
    for family in np.unique(families):
        first = family * FAMILY_SIZE if family >= 0 else _FIXED_CLUSTERS
        count = FAMILY_SIZE if family >= 0 else CLUSTERS - _FIXED_CLUSTERS
        members = families == family
        numbers[members] = FAMILY_SIZE + first + cluster(reduced[members], count, weights[members])
    return numbers
