"""Voting: each name votes for the candidates of the others, by how related they are to its own.

The relatedness of two entities is Milne and Witten's, from the pages that link to both. The three modes differ only in
how they count those pages: exactly, by MinHash, or by MinHash for just the pairs that share an LSH bucket.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.layout import SIGNATURE_LENGTH, Graph
from hermes_nlp.kernels import Bytes, Floats, Ints, kernel
from hermes_nlp.linking.ballot import Ballot

Mode = Literal["exact", "minhash", "lsh"]

REACH = 32
"""A name hears from this many names on each side, in the order they first appear. So a book takes linear time."""
LEAST_SHARE = 0.15
"""A candidate with a smaller share of its name's links is voted on, but does not vote."""
BANDS = 32
"""Each is one row of the signature. In-link sets overlap so little that bands of two rows would seldom collide."""

_BUCKETS = 256  # In each band's index. Signatures that merely share one are told apart by comparing them.


def vote(ballot: Ballot, graph: Graph, pages: int, mode: Mode) -> Floats:
    """Return ``votes``, in which ``votes[row, REACH + d]`` is what the name ``d`` places on gives to that row."""
    voters = (ballot.share >= LEAST_SHARE).nonzero()[0]
    voter_names = ballot.name[voters]
    low, high = voter_names.searchsorted(ballot.name - REACH), voter_names.searchsorted(ballot.name + REACH, "right")
    pairs = np.full((len(ballot.name), (high - low).max(initial=0)), mode != "lsh", np.uint8)
    if mode == "lsh":
        newest, older = np.full((BANDS + 1, _BUCKETS), -1, np.int32), np.empty((len(voters), BANDS + 1), np.int32)
        _collide(ballot.entity, voters, low, high, graph.signatures, newest, older, pairs)
    weights = ballot.share[voters] / np.bincount(voter_names)[voter_names]
    votes = np.zeros((len(ballot.name), 2 * REACH + 1), np.float32)
    signed = 0 if mode == "exact" else len(graph.signatures)
    sizes = np.zeros((2, len(ballot.name)))
    _vote(ballot.name, ballot.entity, voters, weights, low, high, pairs, graph, pages, signed, sizes, votes)
    return votes


@kernel
def _vote(
    name: Ints,
    entity: Ints,
    voters: NDArray[np.intp],
    weights: NDArray[np.float64],
    low: NDArray[np.intp],
    high: NDArray[np.intp],
    pairs: Bytes,
    graph: Graph,
    pages: int,
    signed: int,
    sizes: NDArray[np.float64],
    votes: Floats,
) -> None:
    starts, in_links, signatures = graph
    size, log_size, log_pages = sizes[0], sizes[1], math.log(pages + 1)
    for row in range(len(name)):
        if entity[row] < len(starts) - 1:
            size[row] = starts[entity[row] + 1] - starts[entity[row]]
            log_size[row] = math.log(max(size[row], 1.0))

    for row in range(len(name)):
        for voter in range(low[row], high[row]):
            other = voters[voter]
            if name[other] == name[row] or not pairs[row, voter - low[row]]:
                continue
            # Entities are numbered from the most linked to the least.
            larger, smaller = min(entity[row], entity[other]), max(entity[row], entity[other])
            fewest, shared = min(size[row], size[other]), 0.0
            if smaller < signed:
                same = np.uint8(0)
                for band in range(signatures.shape[1]):
                    same = np.uint8(same + (signatures[larger, band] == signatures[smaller, band]))
                shared = min(same / (SIGNATURE_LENGTH + same) * (size[row] + size[other]), fewest)
            elif fewest and larger != smaller:
                shared = _count_shared(
                    in_links, starts[smaller], starts[smaller + 1], starts[larger], starts[larger + 1]
                )
            relatedness = 1.0 if larger == smaller else 0.0
            if shared and larger != smaller:
                apart = max(log_size[row], log_size[other]) - math.log(shared)
                relatedness = max(0.0, 1 - apart / (log_pages - min(log_size[row], log_size[other])))
            votes[row, REACH + name[other] - name[row]] += relatedness * weights[voter]


@kernel
def _count_shared(in_links: Ints, first: int, stop: int, other_first: int, other_stop: int) -> float:
    """Look for each item of the shorter sorted list in the longer, in steps that double."""
    shared, at = 0.0, np.int64(other_first)
    for place in range(np.int64(first), np.int64(stop)):
        page, step = in_links[place], 1
        while at + step < other_stop and in_links[at + step] <= page:
            step *= 2
        while step > 1:
            step //= 2
            if at + step < other_stop and in_links[at + step] <= page:
                at += step
        shared += in_links[at] == page
    return shared


@kernel
def _collide(
    entity: Ints,
    voters: NDArray[np.intp],
    low: NDArray[np.intp],
    high: NDArray[np.intp],
    signatures: NDArray[np.uint16],
    newest: Ints,
    older: Ints,
    pairs: Bytes,
) -> None:
    """Mark the pairs that share a bucket. An entity with no signature is in an extra band, which everyone reads."""
    indexed = 0
    for row in range(len(entity)):
        while indexed < high[row]:
            other = entity[voters[indexed]]
            for band in range(BANDS) if other < len(signatures) else range(BANDS, BANDS + 1):
                bucket = signatures[other, band] % _BUCKETS if band < BANDS else 0
                older[indexed, band], newest[band, bucket] = newest[band, bucket], indexed
            indexed += 1
        if entity[row] >= len(signatures):
            for voter in range(high[row] - low[row]):
                pairs[row, voter] = 1
            continue
        for band in range(BANDS + 1):
            voter = newest[band, signatures[entity[row], band] % _BUCKETS if band < BANDS else 0]
            while voter >= low[row]:
                if band == BANDS or signatures[entity[voters[voter]], band] == signatures[entity[row], band]:
                    pairs[row, voter - low[row]] = 1
                voter = older[voter, band]
