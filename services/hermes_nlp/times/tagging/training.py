"""Estimate the hidden Markov model from labelled sentences.

A state is a label with the class of its word, or a context word, or <NA>. Transitions are smoothed after Witten and
Bell: from triples of states to pairs, then to pairs of bare labels, then to single states.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kernels import Bytes, Ints
from hermes_nlp.tables import build_table
from hermes_nlp.text.tokens import Tokens, tokenise
from hermes_nlp.text.words import word_hash
from hermes_nlp.times import forms
from hermes_nlp.times.corpus import Sentence
from hermes_nlp.times.forms import FIRST, MEANING, STOP
from hermes_nlp.times.labels import DEPENDENT_ROLES, LABELS, role_of
from hermes_nlp.times.lexicon import load_lexicon
from hermes_nlp.times.tagging.model import FORMAT, NA, STATE_BITS, Arrays, Header, Model, checksum
from hermes_nlp.times.tagging.terms import read_terms

Table = NDArray[np.float64]

_MOST_WORDS = 600  # Context words are states, and the table of pairs grows with the square of their number.
_LEAST_SHARE = 1 / 2000  # Of the sentences. A rarer word is known only by its shape.
_MOST_TRIPLES = 130_000  # Just under 2**17, so that their table takes 2 MB.
_WELL_KNOWN = 100  # A symbol that was seen this often, and always as a time, is never <NA>.
_STRAY_SHARE = 1 / 200  # A word that is unlabelled more rarely than this is taken to be always a time.
_COST_SCALE = 8  # Costs are in eighths of a nat, so that they fit in a byte.


class Observed(NamedTuple):
    """A term in training. Only a word that no lexicon lists has ``word``."""

    word_class: str
    word: str | None
    label: int


def observe(sentence: Sentence) -> list[Observed]:
    lexicon = load_lexicon(sentence.language)
    tokens = tokenise(sentence.text, None, sentence.language)
    terms = read_terms(tokens, lexicon)
    return [
        Observed(
            f"<{lexicon.classes[term[MEANING]]}>",
            tokens.words(term[FIRST], term[STOP]).lower() if term[MEANING] < forms.BREAK else None,
            label,
        )
        for term, label in zip(terms.tolist(), given_labels(sentence, tokens, terms), strict=True)
    ]


def given_labels(sentence: Sentence, tokens: Tokens, terms: Ints) -> list[int]:
    """Each term's label. Where its words have several, as in 2/15 or "limited time", the main one stands for all."""
    labels = [0] * len(terms)
    firsts = np.append(tokens.arrays.start, len(tokens.text))[terms[:, FIRST]]
    for span in sorted(sentence.labels, key=lambda span: role_of(span.label) in ("TDSS", "TPDN", "TPHN")):
        for term in range(int(firsts.searchsorted(span.start, "right")) - 1, int(firsts.searchsorted(span.end))):
            if terms[term, MEANING] != forms.BREAK and not (labels[term - 1] and terms[term, MEANING] == forms.MARK):
                labels[term] = LABELS.index(span.label)
    return labels


def train(sentences: Sequence[Sentence], order: int = 2, window: int = 2) -> Model:
    """``window`` is how many words on each side of a possible time are states of their own; -1 makes all of them so."""
    languages = sorted({sentence.language for sentence in sentences})
    return estimate([observe(sentence) for sentence in sentences], languages, order, window)


def estimate(observed: Sequence[list[Observed]], languages: list[str], order: int, window: int) -> Model:
    words = _vocabulary(observed)
    sequences = [[(word if word in words else kind, label) for kind, word, label in row] for row in observed]
    triggers = {
        symbol for row in sequences for symbol, label in row if label and role_of(LABELS[label]) not in DEPENDENT_ROLES
    }
    states = {("<NA>", 0): NA}
    far: Counter[str] = Counter()
    path = [NA, NA]
    for row in sequences:
        for (symbol, label), is_near in zip(row, _near([s in triggers for s, _ in row], window), strict=True):
            if is_near:
                path.append(states.setdefault((symbol, label), len(states)))
            else:
                far[symbol] += 1
                path += [NA] * (path[-2] != NA)
        path += [NA, NA]

    symbols = ["<NA>", *sorted({symbol for symbol, _ in states} - {"<NA>"})]
    pairs = _pair_probabilities(np.array(path), list(states))
    backoff, triples = _triple_costs(path if order == 2 else [], pairs)
    arrays = Arrays(
        *_emissions(symbols, states, far, Counter(state for row in sequences for state in row)),
        np.array([symbol in triggers for symbol in symbols], np.uint8),
        _costs(pairs),
        backoff,
        build_table({key: cost + 1 for key, cost in triples.items()}, slots_each=2),
        build_table({word_hash(symbol): number for number, symbol in enumerate(symbols) if symbol in words}),
    )
    for array in arrays:
        array.flags.writeable = False  # As a loaded model's are, so that both use the same compiled kernels.
    return Model(Header(FORMAT, order, window, languages, symbols, checksum(arrays)), arrays)


def _vocabulary(observed: Sequence[list[Observed]]) -> set[str]:
    """The commonest words, and labelled ones however rare: their shape alone must not pass for a time."""
    counts = Counter(term.word for row in observed for term in row if term.word)
    least = max(3, len(observed) * _LEAST_SHARE)
    common = {word for word, count in counts.most_common(_MOST_WORDS) if count >= least}
    labelled = Counter(term.word for row in observed for term in row if term.word and term.label)
    return common | {word for word, _ in labelled.most_common(_MOST_WORDS)}


def _near(is_trigger: list[bool], window: int) -> list[bool]:
    if window < 0:
        return [True] * len(is_trigger)
    return [any(is_trigger[max(at - window, 0) : at + window + 1]) for at in range(len(is_trigger))]


def _emissions(
    symbols: list[str], states: dict[tuple[str, int], int], far: Counter[str], seen: Counter[tuple[str, int]]
) -> tuple[Ints, Ints]:
    """<NA> emits, with add-one smoothing, each symbol that is no context word, unless it is well known to be a time."""
    choices, rows = [0], []
    for symbol in symbols:
        total = sum(seen[symbol, label] for label in range(len(LABELS)))
        labels = range(seen[symbol, 0] < total * _STRAY_SHARE, len(LABELS))
        rows += [(states[symbol, label], label, 0) for label in labels if (symbol, label) in states]
        if (symbol, 0) not in states and (total < _WELL_KNOWN or len(rows) == choices[-1]):
            rows.append((NA, 0, int(_costs(np.array((far[symbol] + 1) / (far.total() + len(symbols)))))))
        choices.append(len(rows))
    return np.array(choices, np.int32), np.array(rows, np.int32)


def _pair_probabilities(path: NDArray[np.int64], states: list[tuple[str, int]]) -> Table:
    size = len(states)
    single = np.bincount(path, minlength=size) / len(path)
    # All the states of one label form a group. A context word is a group by itself.
    group = np.array([size + label if label else state for state, (_, label) in enumerate(states)])
    group_share = np.bincount(group, single, size + len(LABELS)).astype(np.float64)
    group_pairs = _smoothed(_count_pairs(group[path], len(group_share)), group_share)
    emission = single / group_share[group]
    return _smoothed(_count_pairs(path, size), group_pairs[np.ix_(group, group)] * emission)


def _count_pairs(path: NDArray[np.int64], size: int) -> Table:
    return np.bincount(path[:-1] * size + path[1:], minlength=size * size).reshape(size, size).astype(np.float64)


def _smoothed(counts: Table, fallback: Table) -> Table:
    kinds = np.maximum(np.count_nonzero(counts, axis=1, keepdims=True), 1)
    smoothed: Table = (counts + kinds * fallback) / (counts.sum(axis=1, keepdims=True) + kinds)
    return smoothed


def _triple_costs(path: list[int], pairs: Table) -> tuple[Bytes, dict[int, int]]:
    counts = Counter(zip(path, path[1:], path[2:], strict=False))
    a, b, c = np.array(list(counts), np.int64).reshape(-1, 3).T
    seen = np.array(list(counts.values()), np.float64)
    totals, kinds = np.zeros_like(pairs), np.zeros_like(pairs)
    np.add.at(totals, (a, b), seen)
    np.add.at(kinds, (a, b), 1)
    costs = _costs((seen + kinds[a, b] * pairs[b, c]) / (totals + kinds)[a, b])
    backoff = np.where(kinds > 0, np.maximum(_costs((kinds + 1e-9) / (totals + kinds + 1e-9)), 1), 0).astype(np.uint8)
    keys = (a << STATE_BITS | b) << STATE_BITS | c
    worth = np.sqrt(seen) * (backoff[a, b] + _costs(pairs[b, c]).astype(np.float64) - costs)
    kept = np.argsort(-worth, kind="stable")[:_MOST_TRIPLES]
    return backoff, dict(zip(keys[kept].tolist(), costs[kept].tolist(), strict=True))


def _costs(probabilities: Table) -> Bytes:
    costs: Bytes = np.minimum(np.rint(-_COST_SCALE * np.log(probabilities)), 255).astype(np.uint8)
    return costs
