"""Build the lexicon: for each word, how often it has a capital, its part in names, and which words it behaves like."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from hermes_nlp.kernels import Codes
from hermes_nlp.linking import units
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import LOWER, MIXED, TITLE, UPPER
from training.names.linker_steps import split_units

SLOTS = 1 << 18  # Of four bytes each: a megabyte.
WORDS = 180_000  # About 70% of the slots, so that a search ends soon.
FAMILY_SIZE = 2 ** (units.FAMILY_SHIFT - units.CLUSTER_SHIFT)  # In clusters. Family 0 is for words with no cluster.
CLUSTERS = 2 ** (units.CHECK_SHIFT - units.CLUSTER_SHIFT) - FAMILY_SIZE
CLUSTERED_COUNT = 6  # A rarer word has too few neighbours to be clustered by.
CONTEXT_WORDS = 2000  # Only the commonest words are told apart as neighbours.
_DIMENSIONS = 80  # The counts of neighbours are reduced to this many, for k-means.
CAPITAL_SHARES = (0.02, 0.15, 0.5, 0.85, 0.98)  # The bounds between the six levels of ``units.CAPITALS``.
_ACRONYM_SHARE = 0.7  # A word that is in upper case more often than this is an acronym.


def build_lexicon(texts: Iterable[str], names: Mapping[str, int]) -> Codes:
    """An open-addressed hash table of the commonest words. ``names`` gives the type of each known name."""
    columns = [units.WORD, units.FORM, units.SETTING]
    traits = np.concatenate([_traits(text)[:, columns] for text in texts])
    words, stream, counts = np.unique(traits[:, 0], return_inverse=True, return_counts=True)
    entries = capitals(stream, traits[:, 1], traits[:, 2]) | _clusters(stream, counts) << units.CLUSTER_SHIFT
    known = dict(zip(words.tolist(), entries.tolist(), strict=True))
    weight = Counter(dict(zip(words.tolist(), counts.tolist(), strict=True)))
    for word, role in roles(names).items():
        known[word] = known.get(word, 0) | role << units.ROLE_SHIFT
        weight[word] += 2  # So that a part of a known name is kept before a word that was seen once.
    return as_table({word: known[word] for word, _ in weight.most_common(WORDS)}, SLOTS)


def as_table(entries: Mapping[int, int], slots: int) -> Codes:
    """The lexicon of these entries, by their ``WORD`` traits. The first are found soonest."""
    lexicon = np.zeros(slots, np.uint32)
    for word, entry in entries.items():
        slot = word % slots
        while lexicon[slot]:
            slot = (slot + 1) % slots
        lexicon[slot] = word >> units.CHECK_SHIFT << units.CHECK_SHIFT | entry
    return lexicon


def capitals(stream: np.ndarray, form: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """For each word, the level of how often it has a capital where the sentence does not force one."""

    def count(*forms: int) -> np.ndarray:
        return np.bincount(stream, np.isin(form, forms) & (setting & units.OPENER == 0))

    small, title, upper = count(LOWER), count(TITLE, MIXED, units.INITIAL), count(UPPER, units.DOTTED)
    total = small + title + upper
    level = 1 + np.digitize((title + upper) / np.maximum(total, 1), CAPITAL_SHARES)
    return np.where(total == 0, 0, np.where(upper > _ACRONYM_SHARE * total, units.ACRONYM, level))


def _clusters(stream: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Group words by their neighbours."""
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    size = int((counts >= CLUSTERED_COUNT).sum())
    ranks = rank[stream].astype(np.int32)
    blocks = []
    for offset in (-1, 1, -2, 2):
        neighbours = np.minimum(np.roll(ranks, offset), CONTEXT_WORDS)[ranks < size]
        pairs = (np.ones(len(neighbours), np.float32), (ranks[ranks < size], neighbours))
        blocks.append(normalize(sparse.csr_matrix(pairs).sqrt()) / abs(offset))
    vectors, strengths, _ = randomized_svd(sparse.hstack(blocks).tocsr(), _DIMENSIONS, n_iter=2, random_state=0)
    vectors = normalize(vectors * np.sqrt(strengths))
    numbers = cluster(vectors, CLUSTERS, np.log(np.sort(counts)[::-1][:size])) + FAMILY_SIZE
    return np.where(rank < size, numbers[np.minimum(rank, size - 1)], 0)


def cluster(vectors: np.ndarray, count: int, weights: np.ndarray) -> np.ndarray:
    """Number each vector's cluster. Like clusters get near numbers, so that the high bits name a family."""
    if len(vectors) <= 1:
        return np.zeros(len(vectors), np.int64)
    means = MiniBatchKMeans(min(count, len(vectors)), batch_size=4096, n_init=1, random_state=0)
    means.fit(vectors, sample_weight=weights)
    numbers: np.ndarray = np.argsort(hierarchy.leaves_list(hierarchy.ward(means.cluster_centers_)))[means.labels_]
    return numbers


def _traits(text: str) -> Codes:
    return split_units(tokenise(text)).traits


def roles(names: Mapping[str, int]) -> dict[int, int]:
    """Number each word by the type of name that it is most often in, at which end, how often and how reliably."""
    uses: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for name, kind in names.items():
        words = _traits(name)[units.MARGIN : -units.MARGIN - 1, units.WORD].tolist()
        for place, word in enumerate(words, 1):
            uses[word][kind * 2 + (place == len(words))] += 1
    roles = {}
    for word, parts in uses.items():
        [(part, count)] = parts.most_common(1)
        roles[word] = 1 + part * 6 + ((count > 1) + (count > 7)) * 2 + (count > 0.7 * parts.total())
    return roles
