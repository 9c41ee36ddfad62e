"""Lay out a document's entities and mentions as tables, from which only the objects remain to be made."""

import math

import numpy as np

from hermes_nlp.kb.search import chain, first_with_key
from hermes_nlp.kernels import Codes, Hashes, Ints, allocating_step, kernel, step
from hermes_nlp.linking.names import NOBODY, Name, NameTable, stands_alone
from hermes_nlp.linking.spots import END, FIRST, OTHER, START, STOP

_OPENING = 60  # Tokens. A name that first appears this far into the body gets half the credit for its position.
_SLASH = ord("/")
_THOUSANDTHS = 1000

# The columns of the entities: the number, or NOBODY; type; salience in thousandths; and the offsets of the first name.
_NUMBER, _ENTITY_TYPE, _SALIENCE, _NAME_START, _NAME_END, _ENTITY_FIELDS = range(6)
# The rows of the mentions. The score is in thousandths.
_START, _END, _TYPE, _SCORE, _IN_TITLE, _MENTION_FIELDS = range(6)


@kernel
def lay_out(
    names: NameTable, owners: Ints, spots: Ints, codes: Codes, body_token: int, body_offset: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the entities, the most salient first; the mentions; and the two arrays of them that ``Analysis`` keeps.

    There is one entity for each that is linked, however many names it has, and one for each unlinked name.
    """
    groups, heads = np.empty(len(names), np.int32), np.empty(len(names), np.int32)
    count = _group(names, codes, np.empty(len(names), np.uint64), np.zeros(2 * len(names) + 1, np.int32), groups, heads)
    salience, mentioned = _weigh(groups, count, owners, spots, codes, body_token)
    places, entities = _rank(salience), np.empty((count, _ENTITY_FIELDS), np.int32)
    for group in range(count):
        name, entity = names[heads[group]], entities[places[group]]
        entity[_NUMBER], entity[_ENTITY_TYPE], entity[_SALIENCE] = name.entity, _type_of(name), salience[group]
        entity[_NAME_START], entity[_NAME_END] = name.start, name.end

    mentions, tokens = np.empty((_MENTION_FIELDS, mentioned), np.int32), np.empty((mentioned, 2), np.int32)
    of_mentions, at = np.empty(mentioned, np.int32), 0
    for spot in range(len(spots)):
        name, group = names[owners[spot]], groups[owners[spot]]
        if group != NOBODY:
            in_title = spots[spot, START] < body_offset
            offset, mention = 0 if in_title else body_offset, mentions[:, at]
            mention[_START], mention[_END] = spots[spot, START] - offset, spots[spot, END] - offset
            mention[_TYPE] = _type_of(name if name.entity == NOBODY else names[heads[group]])
            mention[_SCORE], mention[_IN_TITLE] = name.score, in_title
            tokens[at, 0], tokens[at, 1], of_mentions[at] = spots[spot, FIRST], spots[spot, STOP], places[group]
            at += 1
    return entities, mentions, tokens, of_mentions


@step
def _type_of(name: Name) -> int:
    return min(name.kind - 1 if name.kind else name.type, OTHER)


@step
def _group(names: NameTable, codes: Codes, keys: Hashes, seen: Ints, groups: Ints, heads: Ints) -> int:
    """Give each name its group, or ``NOBODY`` if it is dropped; and each group its first name."""
    count = 0
    for place in range(len(names)):
        name, groups[place] = names[place], NOBODY
        if name.entity == NOBODY and not stands_alone(name):
            continue
        keys[place] = chain(np.uint64(name.entity), 1)
        for at in range(name.start, name.end if name.entity == NOBODY else name.start):
            keys[place] = chain(keys[place], codes[at])
        twin = first_with_key(seen, keys, place)
        groups[place], heads[count] = count if twin == place else groups[twin], place
        count += twin == place
    return count


@allocating_step
def _weigh(groups: Ints, count: int, owners: Ints, spots: Ints, codes: Codes, body_token: int) -> tuple[Ints, int]:
    """Return each group's salience, and the number of mentions.

    Half of salience is for frequency, three tenths for coming early, and a fifth for being in the title.
    """
    counts, standing, most, total = np.zeros(count, np.int32), np.zeros(count), 0, 0
    for spot in range(len(spots)):
        group, start, end = groups[owners[spot]], spots[spot, START], spots[spot, END]
        if group == NOBODY:
            continue
        counts[group] += 1
        most, total, position = max(most, counts[group]), total + 1, spots[spot, FIRST] - body_token
        # A picture's credit, such as "Name/Agency", comes early without mattering.
        if not ((start > 0 and codes[start - 1] == _SLASH) or (end < len(codes) and codes[end] == _SLASH)):
            standing[group] = max(standing[group], 0.5 if position < 0 else 0.3 * _OPENING / (_OPENING + position))
    for group in range(count):
        counts[group] = math.ceil((standing[group] + 0.5 * counts[group] / most) * _THOUSANDTHS)
    return counts, total


@allocating_step
def _rank(salience: Ints) -> Ints:
    """Each group's place from the most salient down, by a counting sort. Of equals, the first comes first."""
    ahead, places, total = np.zeros(_THOUSANDTHS + 1, np.int32), np.empty(len(salience), np.int32), 0
    for value in salience:
        ahead[value] += 1
    for value in range(_THOUSANDTHS, -1, -1):
        ahead[value], total = total, total + ahead[value]
    for group in range(len(salience)):
        places[group] = ahead[salience[group]]
        ahead[salience[group]] += 1
    return places
