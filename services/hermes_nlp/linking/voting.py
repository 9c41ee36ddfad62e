"""Voting: each name votes for the candidates of the others, by how related they are to its own.

The relatedness of two entities is Milne and Witten's, from the pages that link to both. The three modes differ only in
how they count those pages: exactly, by MinHash, or by MinHash for just the pairs that share an LSH bucket.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.layout import SIGNATURE_LENGTH, Graph
from hermes_nlp.kb.minhash import SEEDS, sign_entities
from hermes_nlp.kernels import Codes, Floats, Ints, kernel
from hermes_nlp.linking.ballot import Ballot

Mode = Literal["exact", "minhash", "lsh"]
Signatures = NDArray[np.uint16]

REACH = 24
"""A name hears from this many names on each side, in the order they first appear. So a book takes linear time."""
LEAST_SHARE = 0.15
"""A candidate with a smaller share of its name's links is voted on, but does not vote."""
BANDS = 32
"""Each is one row of the signature. In-link sets overlap so little that bands of two rows would seldom collide."""

_BUCKETS = 256  # In each band's index. Signatures that merely share one are told apart by comparing them.
# The rows of a plan: the ballot's rows that vote; and for each of its rows, the range of those that it hears.
_VOTER, _LOW, _HIGH = range(3)
# The rows of the sizes: each candidate's in-links, their logarithm, and the weight of its vote.
_SIZE, _LOG_SIZE, _WEIGHT = range(3)


def vote(ballot: Ballot, graph: Graph, pages: int, mode: Mode) -> Floats:
    """Return ``votes``, in which ``votes[row, REACH + d]`` is what the name ``d`` places on gives to that row."""
    rows = len(ballot.name)
    plan, sizes = np.empty((3, rows), np.int32), np.zeros((3, rows), np.float32)
    signatures = np.empty((rows, SIGNATURE_LENGTH), np.uint16)
    widest = _prepare(ballot.name, ballot.entity, ballot.share, graph, SEEDS, plan, sizes, signatures)
    shared = np.zeros((rows, widest), np.float32)
    if mode == "exact":
        _count_exactly(ballot.entity, graph.starts, graph.in_links, plan, sizes, shared)
    elif mode == "minhash":
        _estimate_all(signatures, plan, sizes, shared)
    else:
        newest, older = np.full((BANDS, _BUCKETS), -1, np.int32), np.empty((rows, BANDS), np.int32)
        _estimate_colliding(signatures, plan, sizes, newest, older, shared)
    votes = np.zeros((rows, 2 * REACH + 1), np.float32)
    _tally(ballot.name, ballot.entity, plan, sizes, shared, math.log(pages + 1), votes)
    return votes


@kernel
def _prepare(
    name: Ints,
    entity: Ints,
    share: Floats,
    graph: Graph,
    seeds: Codes,
    plan: Ints,
    sizes: Floats,
    signatures: Signatures,
) -> int:
    """Return the most voters that any row hears."""
    starts, in_links, stored = graph
    voters, first = 0, 0
    for row in range(len(name)):
        number = entity[row]
        if number < len(starts) - 1 and starts[number] < starts[number + 1]:
            sizes[_SIZE, row] = starts[number + 1] - starts[number]
            sizes[_LOG_SIZE, row] = math.log(sizes[_SIZE, row])
            if number < len(stored):
                for band in range(SIGNATURE_LENGTH):
                    signatures[row, band] = stored[number, band]
            else:  # It has so few in-links that signing them is quick.
                sign_entities(starts[number:], in_links, seeds, signatures[row : row + 1])
        if share[row] >= LEAST_SHARE:
            plan[_VOTER, voters] = row
            voters += 1
        if row + 1 == len(name) or name[row + 1] != name[row]:
            for voter in range(first, voters):
                sizes[_WEIGHT, plan[_VOTER, voter]] = share[plan[_VOTER, voter]] / (voters - first)
            first = voters

    low, high, widest = 0, 0, 0
    for row in range(len(name)):
        while low < voters and name[plan[_VOTER, low]] < name[row] - REACH:
            low += 1
        while high < voters and name[plan[_VOTER, high]] <= name[row] + REACH:
            high += 1
        plan[_LOW, row], plan[_HIGH, row], widest = low, high, max(widest, high - low)
    return widest


@kernel
def _tally(
    name: Ints, entity: Ints, plan: Ints, sizes: Floats, shared: Floats, log_pages: float, votes: Floats
) -> None:
    """``shared[row, n]`` is how many pages link both to that row and to the ``n``-th voter that it hears."""
    for row in range(len(name)):
        for heard in range(plan[_HIGH, row] - plan[_LOW, row]):
            other = plan[_VOTER, plan[_LOW, row] + heard]
            if (shared[row, heard] or entity[row] == entity[other]) and name[row] != name[other]:
                relatedness = 1.0
                if entity[row] != entity[other]:
                    fewest, most = sizes[_LOG_SIZE, row], sizes[_LOG_SIZE, other]
                    if fewest > most:
                        fewest, most = most, fewest
                    relatedness -= (most - min(math.log(shared[row, heard]), fewest)) / (log_pages - fewest)
                votes[row, REACH + name[other] - name[row]] += max(relatedness, 0.0) * sizes[_WEIGHT, other]


@kernel
def _count_exactly(entity: Ints, starts: Codes, in_links: Ints, plan: Ints, sizes: Floats, shared: Floats) -> None:
    """Look for each page of the shorter sorted list in the longer, in steps that double."""
    for row in range(len(entity)):
        for heard in range(plan[_HIGH, row] - plan[_LOW, row]):
            other = plan[_VOTER, plan[_LOW, row] + heard]
            if not sizes[_SIZE, row] or not sizes[_SIZE, other] or entity[row] == entity[other]:
                continue
            # Entities are numbered from the most linked to the least.
            longer, shorter = min(entity[row], entity[other]), max(entity[row], entity[other])
            at, stop = np.int64(starts[longer]), np.int64(starts[longer + 1])
            for place in range(np.int64(starts[shorter]), np.int64(starts[shorter + 1])):
                page, step = in_links[place], 1
                while at + step < stop and in_links[at + step] <= page:
                    step *= 2
                while step > 1:
                    step //= 2
                    if at + step < stop and in_links[at + step] <= page:
                        at += step
                shared[row, heard] += in_links[at] == page


@kernel
def _estimate(signatures: Signatures, sizes: Floats, row: int, other: int) -> float:
    """If a share J of the hashes agree, J / (1 + J) of the two sets' pages are shared."""
    same = np.uint8(0)
    for band in range(signatures.shape[1]):
        same = np.uint8(same + (signatures[row, band] == signatures[other, band]))
    size, other_size = sizes[_SIZE, row], sizes[_SIZE, other]
    return float(same / (SIGNATURE_LENGTH + same) * (size + other_size) * (size * other_size > 0))


@kernel
def _estimate_all(signatures: Signatures, plan: Ints, sizes: Floats, shared: Floats) -> None:
    for row in range(len(signatures)):
        for heard in range(plan[_HIGH, row] - plan[_LOW, row] if sizes[_SIZE, row] else 0):
            shared[row, heard] = _estimate(signatures, sizes, row, plan[_VOTER, plan[_LOW, row] + heard])


@kernel
def _estimate_colliding(
    signatures: Signatures, plan: Ints, sizes: Floats, newest: Ints, older: Ints, shared: Floats
) -> None:
    """Each bucket is a chain of voters, from ``newest`` through ``older``."""
    indexed = 0
    for row in range(len(signatures)):
        while indexed < plan[_HIGH, row]:
            for band in range(BANDS if sizes[_SIZE, plan[_VOTER, indexed]] else 0):
                bucket = signatures[plan[_VOTER, indexed], band] % _BUCKETS
                older[indexed, band], newest[band, bucket] = newest[band, bucket], indexed
            indexed += 1
        for band in range(BANDS if sizes[_SIZE, row] else 0):
            voter = newest[band, signatures[row, band] % _BUCKETS]
            while voter >= plan[_LOW, row]:
                other, heard = plan[_VOTER, voter], voter - plan[_LOW, row]
                if signatures[other, band] == signatures[row, band] and not shared[row, heard]:
                    shared[row, heard] = _estimate(signatures, sizes, row, other)
                voter = older[voter, band]
