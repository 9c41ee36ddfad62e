"""Step 9: give each candidate a probability with a small neural network, and link each name to its best.

The network has one hidden layer, and ``weights`` has a column for each hidden unit::

    score = relu(features @ weights[:FEATURES]) @ weights[OUTPUT]

A softmax over a name's candidates, and over "none of these" with a score of zero, makes the scores probabilities.

To add a feature, name it below, before ``SOURCE``, lengthen the range, and fill it in one of the ``_describe`` steps.
Training calls this same code. Then raise the format number in ``steps.RANKER`` and retrain, as docs/linking.md says.
"""

import math

import numpy as np

from hermes_nlp.kb import Kind, Source
from hermes_nlp.kb.layout import WHOLE, EntityTables, NameTables
from hermes_nlp.kb.search import UNKNOWN
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints, kernel, step
from hermes_nlp.linking.candidates import OWN, CandidateTable
from hermes_nlp.linking.finder import FIRST_KIND, OTHER, PERSON
from hermes_nlp.linking.grouping import NONE, THOUSANDTHS, Name, NameTable
from hermes_nlp.linking.spans import ONE_WORD, RANKED_CUES, TARGET, UNCHECKED, UNTYPED
from hermes_nlp.linking.voting import REACH
from hermes_nlp.simd import WIDTH, load, maximum, prefetch, store, vecmat
from hermes_nlp.text.words import EMPTY_HASH, TokenArrays, extend_hash

# A candidate's features, which are the rows of the weights. A lead is over the best other candidate of its name.
(
    BIAS,  # Always 1.
    SHARE,  # Its commonness.
    LOG_SHARE,
    LINKS,  # How often the name links to it.
    NAME_LINKS,  # How often the name links to anything.
    LINK_PROBABILITY,  # The share of the pages with the name that make it a link.
    NAME_LOWER_CASE,  # The share of the name's uses that have no capital.
    SENSE_LOWER_CASE,  # The same, of its links to this candidate.
    POPULARITY,  # The logarithm of its in-links.
    POPULARITY_LEAD,
    RIVALS,  # How many candidates the name has.
    VOTE,  # The mean of the other names' votes.
    BEST_VOTE,
    VOTE_LEAD,
    VOTERS,  # How many names could vote.
    CONTEXT,  # How many words from its page are near the name.
    CONTEXT_LEAD,
    CHANGED,  # The name was known only once something was left off.
    QUALIFIED,  # Its title has a bracket or a comma.
    TITLE_CAPITALS,  # Its title's second letter is a capital, as an acronym's is.
    SAME_TYPE,  # Its kind is the type that the name finder gave.
    OTHER_TYPE,  # It is not.
    NEXT_VOTE,  # The vote of the name that follows, which is often a town's region or a person's employer.
    MENTIONS,  # How often the document has the name.
    KNOWN_NAMES,  # The share of the document's names that have a candidate. It is low in private mail.
    KNOWN_PEOPLE,  # The same, of its people.
    SPELLED_AS_TITLE,  # The name is its title, less any qualifier, letter for letter.
    INITIALS_OF_TITLE,  # The name is the capitals of its title.
    TITLE_NEAR,  # The share of its title's other words that are near the name: "Ohio" for "Dayton, Ohio".
    TITLE_FAR,  # The share that are not.
    TITLE_NEAR_LEAD,
    SOURCE,  # The first of one feature for each bit of ``Source``.
) = range(32)
CUE = SOURCE + len(Source)  # One for each of the name's cues.
KIND = CUE + RANKED_CUES  # One for each kind of entity.
FOUND_TYPE = KIND + len(Kind)  # One for each type of span.
FEATURES = FOUND_TYPE + UNCHECKED + 1
HIDDEN = 2 * WIDTH  # Two vectors, which is what ``vecmat`` returns.
OUTPUT = FEATURES  # The row of the weights that sums the hidden units.

# The weights were trained with the numbers below, so a change to one needs a new model.
# These bring the features to like sizes, since training has one learning rate for all.
_LOG_SCALE, _VOTE_SCALE, _BEST_VOTE_SCALE, _CONTEXT_SCALE = 3, 5, 2, 0.5
_VOTE_SMOOTHING = 0.2  # Keeps a lead small when both votes are.
# A larger knowledge base, a longer text or more candidates must not give counts beyond those seen in training.
_MOST_LINKS, _MOST_VOTERS, _MOST_RIVALS, _MOST_MENTIONS = 300, 20, 8, 10
_SHORTEST_TITLE_WORD = 4  # Letters. Shorter ones, such as "of" and "the", are near every name.
_MOST_POPULAR = 11.0  # A smaller Wikipedia's popularities are all raised until its highest is this.
_CONTEXT_REACH = 400  # Tokens on each side of a name's first span: most of a news article.

_LOG_COUNTS = (np.log1p(np.arange(_MOST_LINKS + 1)) / _LOG_SCALE).astype(np.float32)
_CONTEXT_HASHES = 2**16  # The knowledge base keeps 16 bits of each context word's hash.
_HIGHEST_SCORE = 15.0  # Keeps the exponential finite. Against "none", it is already a probability of 1.000.
_LEAST_THRESHOLD = 1e-9  # The user's own entities have a probability of zero here, and must not pass.
_TRUSTED = 0.85  # A judgment, not a fit: about one use in seven of a listed local name may mean something unlisted.
_BRACKET, _COMMA, _A, _Z = b"(,AZ"
_LOWER_CASE_BIT = 32  # Of an ASCII letter.
_CONCEPT = int(Kind.CONCEPT)


@kernel
def rank(
    names: NameTable,
    candidates: CandidateTable,
    votes: Floats,
    tokens: TokenArrays,
    known: NameTables,
    entities: EntityTables,
    weights: Floats,
    threshold: float,
    is_foreign: bool,
) -> tuple[Floats, Floats]:
    """Link the names. Return each candidate's features and probability, which are zero for the user's own entities."""
    rows = len(candidates.name)
    features, probabilities = np.zeros((rows, FEATURES), np.float32), np.empty(rows, np.float32)
    for entity in candidates.entity:
        prefetch(entities.titles, entities.title_starts[min(entity, len(known.kinds))])
    _describe_context(names, candidates, tokens, entities, np.zeros(_CONTEXT_HASHES, np.uint8), features)
    _describe_senses(names, candidates, known, entities, features)
    _describe_votes(candidates, votes, len(names), features)
    _describe_document(names, candidates, features)
    _describe_leads(candidates.name, features)
    _score(candidates, features, weights, np.empty(HIDDEN, np.float32), probabilities)
    if is_foreign:
        _trust_local_names(names, candidates, known, probabilities)
    _choose(names, candidates, known.kinds, probabilities, np.float32(max(threshold, _LEAST_THRESHOLD)))
    return features, probabilities


@step
def _trust_local_names(names: NameTable, table: CandidateTable, known: NameTables, scores: Floats) -> None:
    """Take most of the chance from "none of these", for a name that is always a link and has the type that was found.

    The network learned on English, mail included, to doubt an acronym that nothing votes for. It would doubt "AMF" too,
    and think too well of the rare English senses of "BCE".
    """
    first, total = 0, 0.0
    for row in range(len(scores)):
        total += scores[row]
        if row + 1 < len(scores) and table.name[row + 1] == table.name[row]:
            continue
        name = names[table.name[row]]
        is_sure = name.number != UNKNOWN and known.names.probability[name.number] == WHOLE and not name.is_changed
        if is_sure and name.type < OTHER and name.usual_kind == name.type + FIRST_KIND and total > 0:
            is_usual = True  # Whether the text, too, favours the commonest sense.
            for rival in range(first, row + 1):
                scores[rival] *= max(1.0, _TRUSTED / total)
                is_usual &= scores[rival] <= scores[first]
            if is_usual and scores[first] < _TRUSTED * table.share[first]:
                for rival in range(first, row + 1):
                    scores[rival] = _TRUSTED * table.share[rival]
        first, total = row + 1, 0.0


@step
def _choose(names: NameTable, table: CandidateTable, kinds: Bytes, scores: Floats, threshold: np.float32) -> None:
    """Link each name to its likeliest candidate that reaches the threshold and is no common noun."""
    for row in range(len(scores)):
        name, entity, score = names[table.name[row]], table.entity[row], np.rint(float(THOUSANDTHS) * scores[row])
        if scores[row] >= threshold and kinds[entity] != _CONCEPT and (name.row == NONE or score > name.score):
            name.entity, name.kind, name.row, name.score = entity, kinds[entity], row, score


@step
def _score(table: CandidateTable, features: Floats, weights: Floats, hidden: Floats, scores: Floats) -> None:
    """Run the network on each candidate, and take the softmax of each name's outputs and a zero for none of them."""
    name, first, total = table.name, 0, 1.0
    for row in range(len(name)):
        low, high = vecmat(features[row], FEATURES, weights)
        store(hidden, 0, maximum(low, 0) * load(weights, (OUTPUT, 0)))
        store(hidden, WIDTH, maximum(high, 0) * load(weights, (OUTPUT, WIDTH)))
        score = 0.0
        for unit in range(HIDDEN):
            score += hidden[unit]
        scores[row] = math.exp(min(score, _HIGHEST_SCORE)) if table.sense[row] != OWN else 0
        total += scores[row]
        if row + 1 == len(name) or name[row + 1] != name[row]:
            for rival in range(first, row + 1):
                scores[rival] /= total
            first, total = row + 1, 1.0


@step
def _describe_senses(
    names: NameTable, table: CandidateTable, known: NameTables, entities: EntityTables, out: Floats
) -> None:
    """Fill in the features that come from the name and the knowledge base alone."""
    _, entity, sense, share = table
    senses = known.candidates
    popularity = entities.popularity
    lift = max(0.0, _MOST_POPULAR - popularity[0])
    for row in range(len(entity)):
        if sense[row] == OWN:
            continue
        name, kind = names[table.name[row]], known.kinds[entity[row]]
        number, found = name.number, name.type
        out[row, BIAS], out[row, SHARE], out[row, LOG_SHARE] = 1, share[row], math.log(share[row]) / _LOG_SCALE
        out[row, LINKS] = _LOG_COUNTS[min(senses.links[sense[row]], _MOST_LINKS)]
        out[row, NAME_LINKS] = _LOG_COUNTS[min(known.names.links[number], _MOST_LINKS)]
        out[row, LINK_PROBABILITY] = known.names.probability[number] / WHOLE
        out[row, NAME_LOWER_CASE] = known.names.lower_case[number] / WHOLE
        out[row, SENSE_LOWER_CASE] = senses.lower_case[sense[row]] / WHOLE
        out[row, POPULARITY] = (popularity[entity[row]] + lift) / _LOG_SCALE
        out[row, CHANGED] = name.is_changed
        out[row, MENTIONS] = _LOG_COUNTS[min(name.spans, _MOST_MENTIONS)]
        if found < UNTYPED and kind:
            out[row, SAME_TYPE if kind == found + FIRST_KIND else OTHER_TYPE] = 1
        bits = senses.sources[sense[row]] | (name.cues & ~TARGET) << (CUE - SOURCE)
        for bit in range(KIND - SOURCE):
            out[row, SOURCE + bit] = bits >> bit & 1
        out[row, KIND + kind] = out[row, FOUND_TYPE + found] = 1


@step
def _describe_context(
    names: NameTable, table: CandidateTable, tokens: TokenArrays, entities: EntityTables, near: Bytes, out: Floats
) -> None:
    """Fill in the features that compare the text with a candidate. ``near`` counts the words in a sliding window."""
    word, (_, context, titles, title_starts), entered, left = tokens.word, entities, 0, 0
    for row in range(len(out)):
        if table.sense[row] == OWN:
            continue
        name, entity = names[table.name[row]], table.entity[row]
        first = name.first
        while entered < min(first + _CONTEXT_REACH, len(word)):
            near[np.uint16(word[entered])] += 1
            entered += 1
        while left < first - _CONTEXT_REACH:
            near[np.uint16(word[left])] -= 1
            left += 1
        for typical in context[entity]:
            if (typical > 0) & (near[typical] > 0) and not _has_word(word, name, typical):
                out[row, CONTEXT] += _CONTEXT_SCALE
        title = titles[title_starts[entity] : title_starts[entity + 1]]
        _describe_spelling(tokens.codes[name.start : name.end], title, out[row])
        _describe_title_words(word, name, title, near, out[row])


@step
def _has_word(word: Hashes, name: Name, low_bits: np.uint16) -> bool:
    found = False
    for token in range(name.first, name.stop):
        found |= np.uint16(word[token]) == low_bits
    return found


@step
def _describe_spelling(written: Codes, title: Bytes, out: Floats) -> None:
    """Compare a name with a title in UTF-8. One with an accent is spelled as no name is."""
    same, initials, length = 0, 0, 0
    while length < len(title) and title[length] not in (_BRACKET, _COMMA):
        letter = title[length]
        same += length < len(written) and written[length] == letter
        initials += _A <= letter <= _Z and initials < len(written) and written[initials] == letter
        length += 1
    out[QUALIFIED] = length < len(title)
    out[TITLE_CAPITALS] = len(title) > 1 and _A <= title[1] <= _Z
    out[SPELLED_AS_TITLE] = same == len(written) == length - (length < len(title) and title[length] == _BRACKET)
    out[INITIALS_OF_TITLE] = initials == len(written)


@step
def _describe_title_words(word: Hashes, name: Name, title: Bytes, near: Bytes, out: Floats) -> None:
    """Fill in ``TITLE_NEAR`` and ``TITLE_FAR``, from the title's longer words that are not in the name."""
    value, letters, words, found = EMPTY_HASH, 0, 0, 0
    for at in range(len(title) + 1):
        small = title[at] | _LOWER_CASE_BIT if at < len(title) else 0
        if _A | _LOWER_CASE_BIT <= small <= _Z | _LOWER_CASE_BIT:
            value, letters = extend_hash(value, small), letters + 1
            continue
        if letters >= _SHORTEST_TITLE_WORD and not _has_word(word, name, np.uint16(value)):
            words, found = words + 1, found + (near[np.uint16(value)] > 0)
        value, letters = EMPTY_HASH, 0
    if words:
        out[TITLE_NEAR], out[TITLE_FAR] = found / words, 1 - found / words


@step
def _describe_document(names: NameTable, table: CandidateTable, out: Floats) -> None:
    """Fill in ``KNOWN_NAMES`` and ``KNOWN_PEOPLE``. Each starts from one of two, so that a short text says little."""
    kept, known, people, known_people = 2, 1, 2, 1
    for name in names:
        is_known, is_person = name.number != UNKNOWN, name.type == PERSON and not name.cues & ONE_WORD
        kept, known = kept + (name.type < OTHER), known + (name.type < OTHER and is_known)
        people, known_people = people + is_person, known_people + (is_person and is_known)
    for row in range(len(out)):
        if table.sense[row] != OWN:
            out[row, KNOWN_NAMES], out[row, KNOWN_PEOPLE] = known / kept, known_people / people


@step
def _describe_votes(table: CandidateTable, votes: Floats, name_count: int, out: Floats) -> None:
    """Fill in ``VOTE``, ``BEST_VOTE``, ``NEXT_VOTE`` and ``VOTERS``."""
    for row in range(len(out)):
        if table.sense[row] == OWN:
            continue
        total, best = np.float32(0), np.float32(0)
        for vote in votes[row]:
            total, best = total + vote, vote if vote > best else best
        voters = min(table.name[row], REACH) + min(name_count - 1 - table.name[row], REACH)
        out[row, VOTE], out[row, BEST_VOTE] = _VOTE_SCALE * total / (voters + 1), _BEST_VOTE_SCALE * best
        out[row, NEXT_VOTE] = _BEST_VOTE_SCALE * votes[row, REACH + 1]
        out[row, VOTERS] = _LOG_COUNTS[min(voters, _MOST_VOTERS)]


@step
def _describe_leads(name: Ints, out: Floats) -> None:
    """Fill in ``RIVALS``, and how far each candidate leads the best other one of its name."""
    first = 0
    for row in range(len(name)):
        first = first if name[first] == name[row] else row
        popularity, vote, context, rival = np.float32(0), np.float32(0), np.float32(0), first
        title = np.float32(0)
        while rival < len(name) and name[rival] == name[row]:
            if rival != row:
                popularity, vote = max(popularity, out[rival, POPULARITY]), max(vote, out[rival, VOTE])
                context, title = max(context, out[rival, CONTEXT]), max(title, out[rival, TITLE_NEAR])
            rival += 1
        out[row, POPULARITY_LEAD] = out[row, POPULARITY] - popularity
        out[row, CONTEXT_LEAD] = out[row, CONTEXT] - context
        out[row, TITLE_NEAR_LEAD] = out[row, TITLE_NEAR] - title
        out[row, VOTE_LEAD] = (out[row, VOTE] - vote) / (out[row, VOTE] + vote + _VOTE_SMOOTHING)
        out[row, RIVALS] = _LOG_COUNTS[min(rival - first, _MOST_RIVALS)]
