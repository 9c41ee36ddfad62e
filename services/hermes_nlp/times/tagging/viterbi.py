"""Label terms with the likeliest path through the model's states."""

import numpy as np

from hermes_nlp.kernels import Bytes, Hashes, Ints, kernel
from hermes_nlp.times.lexicon import Lexicon
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.tagging.forms import FIRST, LABEL, MEANING
from hermes_nlp.times.tagging.model import NA, Model
from hermes_nlp.times.tagging.tables import MISSING, look_up

UNKNOWN = 0
"""The symbol of a class that training never met."""
STATE_BITS = 16

_LONGEST_STRETCH = 256
_BEAM = 72  # Paths that cost this much more than the best are dropped.
_MOST_PATHS = 24


class Tagger:
    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        numbers = {symbol: number for number, symbol in enumerate(model.header.symbols)}
        self._symbols = np.array([numbers.get(f"<{name}>", UNKNOWN) for name in lexicon.classes], np.int32)
        self._arrays = model.arrays
        self._window = model.header.window if model.header.window >= 0 else _LONGEST_STRETCH

    def label(self, terms: Ints, word: Hashes) -> bool:
        """Fill in the terms' labels, and say whether a path was found. ``word`` has the hash of each token."""
        choices, emissions, triggers, pairs, backoffs, triple_keys, triples, word_keys, word_symbols = self._arrays
        symbols, stretches = np.empty(len(terms), np.int32), np.empty((len(terms), 2), np.int32)
        count = _find_stretches(
            terms, word, self._symbols, word_keys, word_symbols, triggers, self._window, symbols, stretches
        )
        paths = np.empty((_LONGEST_STRETCH * _MOST_PATHS + 1, 5), np.int32)
        return _decode(
            terms, symbols, stretches[:count], choices, emissions, pairs, backoffs, triple_keys, triples, paths
        )


@kernel
def _find_stretches(
    terms: Ints,
    word: Hashes,
    class_symbols: Ints,
    word_keys: Hashes,
    word_symbols: Ints,
    triggers: Bytes,
    window: int,
    symbols: Ints,
    stretches: Ints,
) -> int:
    """Give each term its symbol, and list the runs of terms that lie within the window of a possible time word."""
    size, count, covered = len(terms), 0, 0
    for at in range(size):
        symbol = class_symbols[terms[at, MEANING]]
        if terms[at, MEANING] < forms.BREAK:
            known = look_up(word_keys, word_symbols, word[terms[at, FIRST]])
            symbol = symbol if known == MISSING else known
        symbols[at] = symbol
        if not triggers[symbol]:
            continue
        stop = min(at + window + 1, size)
        if count and at - window <= covered and stop - stretches[count - 1, 0] <= _LONGEST_STRETCH:
            stretches[count - 1, 1] = covered = stop
        elif stop > covered:
            first = max(at - min(window, _LONGEST_STRETCH // 2), covered)
            covered = min(stop, first + _LONGEST_STRETCH)
            stretches[count, 0], stretches[count, 1] = first, covered
            count += 1
    return count


_BEFORE, _STATE, _COST, _PARENT, _LABEL = range(5)


@kernel
def _decode(
    terms: Ints,
    symbols: Ints,
    stretches: Ints,
    choices: Ints,
    emissions: Ints,
    pair_costs: Bytes,
    backoff_costs: Bytes,
    triple_keys: Hashes,
    triple_costs: Ints,
    paths: Ints,
) -> bool:
    """There is a path as long as every symbol has a state, which training sees to: no transition is impossible."""
    for stretch in range(len(stretches)):
        first, stop = stretches[stretch, 0], stretches[stretch, 1]
        paths[0, _BEFORE], paths[0, _STATE], paths[0, _COST] = NA, NA, 0
        low, high, best = 0, 1, 0
        for at in range(first, stop):
            limit, top, cheapest = paths[best, _COST] + _BEAM, high, high
            is_forced = high - low == 1 and choices[symbols[at] + 1] - choices[symbols[at]] == 1
            for path in range(low, high):
                if paths[path, _COST] > limit:
                    continue
                before, last = paths[path, _BEFORE], paths[path, _STATE]
                backoff = 0 if is_forced else backoff_costs[before, last]
                for choice in range(choices[symbols[at]], choices[symbols[at] + 1]):
                    state, cost = emissions[choice, 0], MISSING
                    if backoff:
                        key = (((np.int64(before) << STATE_BITS) | last) << STATE_BITS) | state
                        cost = look_up(triple_keys, triple_costs, np.uint64(key))
                    if cost == MISSING and not is_forced:
                        cost = int(np.int64(backoff) + np.int64(pair_costs[last, state]))
                    cost += paths[path, _COST] + emissions[choice, 2]

                    # Of paths that end in the same two states, or of too many paths, the dearest gives way.
                    slot, dearest = high, high
                    while slot < top and (paths[slot, _STATE] != state or paths[slot, _BEFORE] != last):
                        dearest = slot if paths[slot, _COST] > paths[dearest, _COST] else dearest
                        slot += 1
                    if slot == high + _MOST_PATHS:
                        slot = dearest
                    if slot == top:
                        top += 1
                    elif paths[slot, _COST] <= cost:
                        continue
                    paths[slot, _BEFORE], paths[slot, _STATE], paths[slot, _COST] = last, state, cost
                    paths[slot, _PARENT], paths[slot, _LABEL] = path, emissions[choice, 1]
                    cheapest = slot if cost < paths[cheapest, _COST] else cheapest
            if top == high:
                return False
            low, high, best = high, top, cheapest
        for at in range(stop - 1, first - 1, -1):
            terms[at, LABEL] = paths[best, _LABEL]
            best = paths[best, _PARENT]
    return True
