"""Step 7: list the entities that each of a document's names could mean."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind
from hermes_nlp.kb.layout import EntityTables, NameTables
from hermes_nlp.kb.search import UNKNOWN
from hermes_nlp.kernels import Codes, Floats, Hashes, Ints, allocating_step, kernel, step
from hermes_nlp.linking.finder import FIRST_KIND, ORGANISATION, PERSON
from hermes_nlp.linking.genitives import without_genitives
from hermes_nlp.linking.grouping import NameTable, group_spans, spell_names, stands_alone, try_other_forms
from hermes_nlp.linking.languages.word_lists import WordLists
from hermes_nlp.linking.short_forms import merge_short_forms
from hermes_nlp.linking.spans import (
    AFTER_MR,
    AFTER_MS,
    AS_FIRM,
    CAPITAL_ANYWAY,
    NO_CAPITALS,
    NO_LOWER_CASE,
    ONE_WORD,
    UNCHECKED,
)
from hermes_nlp.simd import prefetch
from hermes_nlp.text.words import TokenArrays

MOST_CANDIDATES = 8  # For one name. More gave no better F1 in benchmarks/voting.py.
OWN = -1  # The ``sense`` of a row that stands for one of the user's entities.

# A safe name is seldom in lower case (of 255). If it is one word, it has as many links as the least curated name has.
_MOST_LOWER_CASE, _LEAST_LINKS = 64, 6
_SHORTEST, _SHORTEST_OPENER = 3, 5  # Letters. The shorter a name, the likelier it is a word of some language.
_PERSON, _PLACE, _CONCEPT = int(Kind.PERSON), int(Kind.PLACE), int(Kind.CONCEPT)
# A sense with a smaller share of the commonest's links is kept only if it has the type found, or is a famous person
# or place: one whose popularity, the logarithm of their in-links, shows more than about 1,100.
_LEAST_SHARE, _FAMOUS = 0.025, 7.0
# A sense that was never seen as a link still has a chance, the more so if it is well known. These add a fiftieth of a
# link to an obscure sense, and half a link to a famous one.
_UNSEEN_LINKS, _UNSEEN_LINKS_BY_FAME = 0.02, 0.0002


class CandidateTable(NamedTuple):
    """A row for each candidate, in the order of the names."""

    name: Ints
    entity: Ints
    """Numbers past the knowledge base's last are the user's own entities, which have no in-links."""
    sense: Ints
    """Its row in the knowledge base's candidates."""
    share: Floats
    """Its commonness: how likely the name is to mean it, before anything else is known."""

    def rows_of(self, name: int) -> range:
        return range(*self.name.searchsorted(np.array([name, name + 1], np.int32)).tolist())


class ScoredCandidate(NamedTuple):
    entity: int
    score: float
    row: int


@kernel
def find_candidates(
    lists: WordLists,
    tokens: TokenArrays,
    folded: Codes,
    body_token: int,
    spans: Ints,
    known: NameTables,
    entities: EntityTables,
    fixed: Hashes,
    most_candidates: int,
    is_foreign: bool,
    genitives: Hashes,
    has_two_surnames: bool,
) -> tuple[NameTable, Ints, tuple[Ints, Ints, Ints, Floats]]:
    """Run steps 5 to 7. Return the names, the index of each span's name, and the arrays of their ``CandidateTable``."""
    spans = without_genitives(genitives, tokens, spans, known)
    names, span_names = group_spans(tokens, body_token, spans, known, fixed)
    spellings = spell_names(names, spans, tokens, folded)
    try_other_forms(lists, names, spellings, tokens.codes, spans, known, is_foreign)
    names = merge_short_forms(lists, names, span_names, spellings, spans, tokens, folded, has_two_surnames)
    if is_foreign:
        _forget_unsafe(names, known)
    name, entity, sense, share = _list_candidates(names, known, entities, most_candidates)
    return names, span_names, (name, entity, sense, share)


@step
def _forget_unsafe(names: NameTable, known: NameTables) -> None:
    """English counts cannot tell a name from a foreign word, so one that no finder vouches for must be a sure one."""
    for name in names:
        if name.number == UNKNOWN:
            continue
        links, is_word = known.names.links[name.number], name.cues & ONE_WORD > 0
        if stands_alone(name):  # "Knoblauch" is garlic, whatever a finder and one ballplayer say.
            is_safe = not is_word or links >= _LEAST_LINKS or name.usual_kind > _PERSON
        else:
            is_safe = name.usual_kind != _CONCEPT and known.names.lower_case[name.number] < _MOST_LOWER_CASE
            is_safe = is_safe and not name.cues & NO_CAPITALS and (not is_word or links >= _LEAST_LINKS)
            if is_word and name.type == UNCHECKED:
                opens = name.cues & CAPITAL_ANYWAY and not name.cues & NO_LOWER_CASE
                is_long = name.end - name.start >= (_SHORTEST_OPENER if opens else _SHORTEST)
                is_safe = is_safe and is_long and _PERSON <= name.usual_kind <= _PLACE
        if not is_safe:
            name.number = UNKNOWN


@allocating_step
def _list_candidates(names: NameTable, known: NameTables, entities: EntityTables, most: int) -> CandidateTable:
    size = most * len(names)
    name, entity, sense = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    share = np.empty(size, np.float32)
    _prefetch_senses(names, known, entities)
    count = _choose_senses(names, known, entities, most, CandidateTable(name, entity, sense, share))
    return CandidateTable(name[:count], entity[:count], sense[:count], share[:count])


@step
def _prefetch_senses(names: NameTable, known: NameTables, entities: EntityTables) -> None:
    starts, sense_entity, sense_links, lower_case, sources = known.candidates
    for name in names:
        if name.number != UNKNOWN:
            first = starts[name.number]
            prefetch(known.names.probability, name.number)
            prefetch(sense_links, first)
            prefetch(lower_case, first)
            prefetch(sources, first)
            for sense in range(first, starts[name.number + 1]):
                prefetch(known.kinds, sense_entity[sense])
                prefetch(entities.popularity, sense_entity[sense])


@step
def _choose_senses(names: NameTable, known: NameTables, entities: EntityTables, most: int, out: CandidateTable) -> int:
    """Fill in each name's likeliest senses, and return the number of rows."""
    starts, sense_entity, sense_links, _, _ = known.candidates
    links, kinds, share = known.names.links, known.kinds, out.share
    popularity, _, titles, title_starts = entities
    count = 0
    for name in range(len(names)):
        number, initial, first = names[name].number, names[name].initial, count
        if number == UNKNOWN:
            continue
        is_firm = names[name].cues & AS_FIRM or (names[name].is_changed and names[name].type == ORGANISATION)
        is_addressed = names[name].cues & (AFTER_MR | AFTER_MS) and names[name].type == PERSON  # "M. Dupont".
        total, has_type = 0.0 if initial else float(links[number]), False
        for sense in range(np.int64(starts[number]), np.int64(starts[number + 1])):
            entity = sense_entity[sense]
            if count - first == most:
                break
            if initial and (kinds[entity] != _PERSON or titles[title_starts[entity]] != initial):
                continue
            if is_firm and kinds[entity] in (_PERSON, _PLACE, _CONCEPT):
                continue
            if is_addressed and kinds[entity] != _PERSON:
                continue
            unseen = _UNSEEN_LINKS + _UNSEEN_LINKS_BY_FAME * popularity[entity] ** 4
            weight, is_of_type = sense_links[sense] + unseen, kinds[entity] == names[name].type + FIRST_KIND
            total += weight if initial else unseen
            is_rare = count > first and weight < _LEAST_SHARE * share[first]
            is_famous = kinds[entity] in (_PERSON, _PLACE) and popularity[entity] > _FAMOUS
            if not is_rare or (is_of_type and not has_type) or is_famous:
                out.name[count], out.entity[count] = name, entity
                out.sense[count], share[count] = sense, weight
                count, has_type = count + 1, has_type or (is_of_type and not is_rare)
                prefetch(entities.context, (entity, 0))
                prefetch(title_starts, entity)
        for row in range(first, count):
            share[row] /= total
    return count
