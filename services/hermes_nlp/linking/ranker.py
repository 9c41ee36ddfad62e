"""Give each candidate a probability: a small network scores it, and "none of these" competes with a score of zero."""

import math

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kb.layout import WHOLE, Candidates, Entities, Names
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.ballot import NAME_CHANGE, NAME_CUES, NAME_FIRST, NAME_NUMBER, NAME_STOP, NAME_TYPE, OWN, Ballot
from hermes_nlp.linking.spots import CUE_BITS, UNREAD, UNTYPED, WANTED
from hermes_nlp.linking.voting import REACH
from hermes_nlp.text.tokens import Tokens

# A candidate's features. A lead is over its best rival. SOURCE, CUE, KIND and FOUND_TYPE are each the first of several.
BIAS, SHARE, LOG_SHARE, LINKS, NAME_LINKS, LINK_PROBABILITY, NAME_SMALL, SENSE_SMALL, POPULARITY = range(9)
POPULARITY_LEAD, RIVALS, VOTE, BEST_VOTE, VOTE_LEAD, VOTERS, CONTEXT, CONTEXT_LEAD = range(9, 17)
CHANGED, QUALIFIED, TITLE_CAPITALS, SAME_TYPE, OTHER_TYPE, SOURCE = range(17, 23)
CUE = SOURCE + 8
KIND = CUE + CUE_BITS
FOUND_TYPE = KIND + len(Kind)
FEATURES = FOUND_TYPE + UNREAD + 1

_CONTEXT_REACH = 400  # Tokens on each side of a name's first spot.
_COUNT_CAP = 300  # A larger knowledge base has larger counts than any that the ranker was trained on.
_MOST_POPULAR = 11.0
_LOG_COUNTS = (np.log1p(np.arange(_COUNT_CAP + 1)) / 3).astype(np.float32)
_BRACKET, _COMMA, _A, _Z = b"(,AZ"


def describe(ballot: Ballot, votes: Floats, about: Ints, tokens: Tokens, base: KnowledgeBase) -> Floats:
    """Return a row of features for each row of the ballot; all zero for the user's own."""
    features, near = np.zeros((len(ballot.name), FEATURES), np.float32), np.zeros(2**16, np.uint8)
    known = (base.names, base.candidates, base.entities, base.titles.text, base.titles.text_starts)
    # In a smaller Wikipedia, fewer in-links make an entity as well known.
    lift = max(0.0, _MOST_POPULAR - base.entities.popularity.item(0))
    _describe(ballot.name, ballot.entity, ballot.sense, ballot.share, about, *known, lift, features)
    _weigh_evidence(ballot.name, ballot.entity, votes, about, tokens.word, base.entities.context, near, features)
    return features


def probabilities(ballot: Ballot, features: Floats, weights: Floats) -> Floats:
    """``weights`` has a row for each feature, and a last one that sums the hidden layer."""
    chances = np.empty(len(features), np.float32)
    _score(ballot.name, ballot.sense, features, weights, np.zeros(weights.shape[1], np.float32), chances)
    return chances


@kernel
def _score(name: Ints, sense: Ints, features: Floats, weights: Floats, hidden: Floats, chances: Floats) -> None:
    """A product of matrices would wake BLAS's threads, which then spin for longer than all of linking takes."""
    first, total = 0, 1.0
    for row in range(len(name)):
        for feature in range(FEATURES):
            value = features[row, feature]
            if value != 0:
                for unit in range(len(hidden)):
                    hidden[unit] += value * weights[feature, unit]
        score = 0.0
        for unit in range(len(hidden)):
            score += max(hidden[unit], np.float32(0)) * weights[FEATURES, unit]
            hidden[unit] = 0
        chances[row] = math.exp(min(score, 15.0)) if sense[row] != OWN else 0
        total += chances[row]
        if row + 1 == len(name) or name[row + 1] != name[row]:
            for rival in range(first, row + 1):
                chances[rival] /= total
            first, total = row + 1, 1.0


@kernel
def _describe(
    name: Ints,
    entity: Ints,
    sense: Ints,
    share: Floats,
    about: Ints,
    names: Names,
    candidates: Candidates,
    entities: Entities,
    titles: Bytes,
    title_starts: Codes,
    lift: float,
    out: Floats,
) -> None:
    _, _, _, _, name_links, link_probability, name_small = names
    _, _, sense_links, sense_small, sources = candidates
    kinds, _, popularity, _ = entities
    for row in range(len(name)):
        if sense[row] == OWN:
            continue
        number, found, kind = about[name[row], NAME_NUMBER], about[name[row], NAME_TYPE], kinds[entity[row]]
        out[row, BIAS], out[row, SHARE], out[row, LOG_SHARE] = 1, share[row], math.log(share[row]) / 3
        out[row, LINKS] = _LOG_COUNTS[min(sense_links[sense[row]], _COUNT_CAP)]
        out[row, NAME_LINKS] = _LOG_COUNTS[min(name_links[number], _COUNT_CAP)]
        out[row, LINK_PROBABILITY], out[row, NAME_SMALL] = link_probability[number] / WHOLE, name_small[number] / WHOLE
        out[row, SENSE_SMALL] = sense_small[sense[row]] / WHOLE
        out[row, POPULARITY] = (popularity[entity[row]] + lift) / 3
        out[row, CHANGED] = about[name[row], NAME_CHANGE] > 0
        first, stop = np.int64(title_starts[entity[row]]), np.int64(title_starts[entity[row] + 1])
        for at in range(first, stop):
            if titles[at] == _BRACKET or titles[at] == _COMMA:
                out[row, QUALIFIED] = 1
        out[row, TITLE_CAPITALS] = stop - first > 1 and _A <= titles[first + 1] <= _Z
        if found < UNTYPED and kind:
            out[row, SAME_TYPE if kind == found + 1 else OTHER_TYPE] = 1
        bits = sources[sense[row]] | (about[name[row], NAME_CUES] & ~WANTED) << (CUE - SOURCE)
        for bit in range(KIND - SOURCE):
            out[row, SOURCE + bit] = bits >> bit & 1
        out[row, KIND + kind] = out[row, FOUND_TYPE + found] = 1


@kernel
def _weigh_evidence(
    name: Ints,
    entity: Ints,
    votes: Floats,
    about: Ints,
    word: Hashes,
    context: NDArray[np.uint16],
    near: Bytes,
    out: Floats,
) -> None:
    """Sum up the votes and the context words, and how far each candidate leads its best rival."""
    entered, left = 0, 0
    for row in range(len(name)):
        if not out[row, BIAS]:
            continue
        first, stop = about[name[row], NAME_FIRST], about[name[row], NAME_STOP]
        while entered < min(first + _CONTEXT_REACH, len(word)):
            near[np.uint16(word[entered])] += 1
            entered += 1
        while left < first - _CONTEXT_REACH:
            near[np.uint16(word[left])] -= 1
            left += 1
        for place in range(context.shape[1]):
            is_met = context[entity[row], place] > 0 and near[context[entity[row], place]] > 0
            for token in range(first, stop if is_met else first):
                is_met = is_met and np.uint16(word[token]) != context[entity[row], place]
            out[row, CONTEXT] += 0.5 * is_met
        total, best = np.float32(0), np.float32(0)
        for place in range(votes.shape[1]):
            total, best = total + votes[row, place], votes[row, place] if votes[row, place] > best else best
        voters = min(name[row], REACH) + min(len(about) - 1 - name[row], REACH)
        out[row, VOTE], out[row, BEST_VOTE] = 5 * total / (voters + 1), 2 * best
        out[row, VOTERS] = _LOG_COUNTS[min(voters, 20)]

    first = 0
    for row in range(len(name)):
        first = first if name[first] == name[row] else row
        popularity, vote, met, rival = np.float32(0), np.float32(0), np.float32(0), first
        while rival < len(name) and name[rival] == name[row]:
            if rival != row:
                popularity, vote = max(popularity, out[rival, POPULARITY]), max(vote, out[rival, VOTE])
                met = max(met, out[rival, CONTEXT])
            rival += 1
        out[row, POPULARITY_LEAD], out[row, CONTEXT_LEAD] = out[row, POPULARITY] - popularity, out[row, CONTEXT] - met
        out[row, VOTE_LEAD] = (out[row, VOTE] - vote) / (out[row, VOTE] + vote + 0.2)
        out[row, RIVALS] = _LOG_COUNTS[min(rival - first, 8)]
