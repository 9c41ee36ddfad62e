"""Give each candidate a probability: a small network scores it, and "none of these" competes with a score of zero."""

import math

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kb.layout import WHOLE, Candidates, Entities, Names
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.ballot import OWN, Ballot
from hermes_nlp.linking.names import Name
from hermes_nlp.linking.spots import CAPITAL_ANYWAY, CROWDED, FIRST, STOP, UNREAD, UNTYPED
from hermes_nlp.linking.voting import REACH
from hermes_nlp.text.tokens import Tokens

# A candidate's features. SOURCE, KIND and FOUND_TYPE are each the first of several, of which one or more are set.
(
    BIAS,
    SHARE,
    LOG_SHARE,
    LINKS,
    NAME_LINKS,
    LINK_PROBABILITY,
    NAME_SMALL,
    SENSE_SMALL,
    POPULARITY,
    POPULARITY_LEAD,
    RIVALS,
    VOTE,
    BEST_VOTE,
    VOTE_LEAD,
    VOTERS,
    CONTEXT,
    CONTEXT_LEAD,
    ONE_WORD,
    MANY_WORDS,
    SHORT,
    ALL_CAPITALS,
    NO_CAPITALS,
    TAGGED,
    CHANGED,
    FORCED_CAPITAL,
    NEIGHBOURED,
    QUALIFIED,
    TITLE_CAPITALS,
    SAME_TYPE,
    OTHER_TYPE,
    SOURCE,
) = range(31)
KIND = SOURCE + 8
FOUND_TYPE = KIND + len(Kind)
FEATURES = FOUND_TYPE + UNREAD + 1

_CONTEXT_REACH = 400  # Tokens on each side of a name's first spot.
_COUNT_CAP = 300  # A larger knowledge base has larger counts than any that the ranker was trained on.
_BRACKET, _COMMA, _A, _Z = b"(,AZ"
_NUMBER, _TYPE, _CUES, _FIRST, _STOP, _WORDS, _LENGTH, _UPPER, _LOWER, _TAGGED, _CHANGE = range(11)


def describe(
    ballot: Ballot, votes: Floats, names: list[Name], spots: list[list[int]], tokens: Tokens, base: KnowledgeBase
) -> Floats:
    """Return a row of features for each row of the ballot."""
    facts: list[int] = []
    for name in names:
        text, spot = name.text, spots[name.spots[0]]
        facts += (name.number, name.type, name.cues, spot[FIRST], spot[STOP], text.count(" ") + 1, len(text))
        facts += (text.isupper(), text.islower(), text[0] in "#@", name.change)
    features = np.zeros((len(ballot.name), FEATURES), np.float32)
    about = np.array(facts, np.int32).reshape(len(names), _CHANGE + 1)
    known = (base.names, base.candidates, base.entities, base.titles.text, base.titles.text_starts)
    _describe(ballot.name, ballot.entity, ballot.sense, ballot.share, about, *known, features)
    _weigh_evidence(
        ballot.name,
        ballot.entity,
        votes,
        about,
        tokens.word,
        base.entities.context,
        np.zeros(2**16, np.uint16),
        features,
    )
    return features


def probabilities(ballot: Ballot, features: Floats, weights: Floats) -> Floats:
    """``weights`` has a row for each feature, and a last one that sums the hidden layer."""
    scores = np.maximum(features @ weights[:-1], 0) @ weights[-1]
    odds = np.exp(np.minimum(scores, 30)) * (ballot.sense != OWN)
    chances: Floats = odds / (1 + np.bincount(ballot.name, odds))[ballot.name]
    return chances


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
    features: Floats,
) -> None:
    for row in range(len(name)):
        if sense[row] == OWN:
            continue
        out, facts = features[row], about[name[row]]
        number, kind, found = facts[_NUMBER], np.int64(entities.kind[entity[row]]), facts[_TYPE]
        out[BIAS], out[SHARE], out[LOG_SHARE] = 1, share[row], math.log(share[row]) / 3
        out[LINKS] = math.log(1.0 + min(candidates.links[sense[row]], _COUNT_CAP)) / 3
        out[NAME_LINKS] = math.log(1.0 + min(names.links[number], _COUNT_CAP)) / 3
        out[LINK_PROBABILITY], out[NAME_SMALL] = names.probability[number] / WHOLE, names.lower_case[number] / WHOLE
        out[SENSE_SMALL], out[POPULARITY] = (
            candidates.lower_case[sense[row]] / WHOLE,
            entities.popularity[entity[row]] / 5,
        )
        out[ONE_WORD], out[MANY_WORDS], out[SHORT] = facts[_WORDS] == 1, facts[_WORDS] > 2, facts[_LENGTH] < 4
        out[ALL_CAPITALS], out[NO_CAPITALS], out[TAGGED] = facts[_UPPER], facts[_LOWER], facts[_TAGGED]
        out[CHANGED] = facts[_CHANGE] > 0
        out[FORCED_CAPITAL], out[NEIGHBOURED] = facts[_CUES] & CAPITAL_ANYWAY > 0, facts[_CUES] & CROWDED > 0
        first, stop = np.int64(title_starts[entity[row]]), np.int64(title_starts[entity[row] + 1])
        for at in range(first, stop):
            if titles[at] == _BRACKET or titles[at] == _COMMA:
                out[QUALIFIED] = 1
        out[TITLE_CAPITALS] = stop - first > 1 and _A <= titles[first + 1] <= _Z
        if found < UNTYPED and kind:
            out[SAME_TYPE if kind == found + 1 else OTHER_TYPE] = 1
        for bit in range(KIND - SOURCE):
            out[SOURCE + bit] = candidates.sources[sense[row]] >> bit & 1
        out[KIND + kind] = out[FOUND_TYPE + found] = 1


@kernel
def _weigh_evidence(
    name: Ints,
    entity: Ints,
    votes: Floats,
    about: Ints,
    word: Hashes,
    context: NDArray[np.uint16],
    near: NDArray[np.uint16],
    features: Floats,
) -> None:
    """Sum up the votes and the context words, and how far each candidate leads its best rival."""
    entered, left = 0, 0
    for row in range(len(name)):
        if entity[row] >= len(context):
            continue
        out, first, stop = features[row], about[name[row], _FIRST], about[name[row], _STOP]
        while entered < min(first + _CONTEXT_REACH, len(word)):
            near[np.uint16(word[entered])] += 1
            entered += 1
        while left < first - _CONTEXT_REACH:
            near[np.uint16(word[left])] -= 1
            left += 1
        for place in range(context.shape[1]):
            is_met = context[entity[row], place] > 0 and near[context[entity[row], place]] > 0
            for token in range(first, stop):
                is_met = is_met and np.uint16(word[token]) != context[entity[row], place]
            out[CONTEXT] += 0.5 * is_met
        total, best = np.float32(0), np.float32(0)
        for place in range(votes.shape[1]):
            total, best = total + votes[row, place], max(best, votes[row, place])
        voters = min(name[row], REACH) + min(len(about) - 1 - name[row], REACH)
        out[VOTE], out[BEST_VOTE], out[VOTERS] = 5 * total / (voters + 1), best, math.log(1.0 + min(voters, 20)) / 3

    first = 0
    for row in range(len(name)):
        first = first if name[first] == name[row] else row
        popularity, vote, met, rival = np.float32(0), np.float32(0), np.float32(0), first
        while rival < len(name) and name[rival] == name[row]:
            if rival != row and features[rival, BIAS]:
                popularity, vote = max(popularity, features[rival, POPULARITY]), max(vote, features[rival, VOTE])
                met = max(met, features[rival, CONTEXT])
            rival += 1
        out = features[row]
        out[POPULARITY_LEAD], out[CONTEXT_LEAD] = out[POPULARITY] - popularity, out[CONTEXT] - met
        out[VOTE_LEAD], out[RIVALS] = (out[VOTE] - vote) / (out[VOTE] + vote + 0.2), math.log(rival - first) / 2
