"""A document's terms. In a language with a dictionary they are English ones, which reports in other languages share."""

import re
from typing import NamedTuple

import numpy as np

from hermes_nlp.analysis import Analysis
from hermes_nlp.dictionary import AS_SPELT, RAREST, Glosses, glosses_of, load_dictionaries
from hermes_nlp.features.terms import (
    RARITY_SCALE,
    Terms,
    is_capitalised,
    place_term,
    rarity_table,
    stem,
    token_weight,
    weigh_terms,
)
from hermes_nlp.kernels import Bytes, Codes, Floats, Ints, kernel, step
from hermes_nlp.text.words import DIGITS, FOLDED, LINE, UPPER, TokenArrays, split_words

_QUALIFIER = re.compile(r"( \(|, |[\n\f\x85\u2028\u2029]).*", re.DOTALL)  # As in "Mercury (planet)" and "Paris, Texas".
# How a token is read: by its glosses; the same, but as part of a name; as it is spelt; or by its entity's title alone.
_WORD, _NAME, _SPELT, _TITLE_ONLY = range(4)


class _Names(NamedTuple):
    mentions: Ints
    entities: Ints
    """As ``Analysis.mention_tokens`` and ``mention_entities``."""
    is_person: Bytes
    titles: TokenArrays
    """A line for each entity: a dash, and its English title if it is linked."""


def terms_of(analysis: Analysis) -> Terms:
    """The document's terms, weighed once for both the summary and the story features."""
    return analysis.cached(_weigh_document)


def _weigh_document(analysis: Analysis) -> Terms:
    tokens, entities = analysis.tokens, analysis.document.entities
    if (glosses := glosses_of(analysis)) is None:
        return weigh_terms(tokens, analysis.document.language)
    titles = split_words("\n".join(["- " + _QUALIFIER.sub("", each.name * each.linked) for each in entities]))
    is_person = np.array([each.type == "person" for each in entities], np.uint8)
    mentions = np.ascontiguousarray(analysis.mention_tokens), np.ascontiguousarray(analysis.mention_entities)
    tables = FOLDED, load_dictionaries().terms, rarity_table("en")
    names = _Names(*mentions, is_person, titles)
    return Terms(*_weigh(tokens.arrays, tokens.body_token, glosses, names, *tables))


@kernel
def _weigh(
    text: TokenArrays, body: int, glosses: Glosses, names: _Names, folded: Codes, english: Codes, table: Bytes
) -> tuple[Codes, Floats, Ints]:
    readings, in_titles = np.zeros(len(text.word), np.uint8), np.zeros((len(text.word), 2), np.int32)
    lines = np.empty(len(names.is_person) + 1, np.int32)
    size = len(glosses.token) + _read_names(text, names, folded, lines, readings, in_titles)
    slots = 2
    while slots < 2 * size:
        slots *= 2
    terms = Terms(np.empty(size, np.uint32), np.zeros(size, np.float32), np.empty(len(text.word), np.int32))
    tables, scratch = (folded, english, table), np.zeros(slots, np.int32)
    count = _add_terms(text, body, glosses, names.titles, readings, in_titles, tables, scratch, terms)
    return terms.hashes[:count], terms.weights[:count], terms.of_token


@step
def _read_names(text: TokenArrays, names: _Names, folded: Codes, lines: Ints, readings: Bytes, in_titles: Ints) -> int:
    """Fill in how each token is read, and which words of a title it stands for. Return how many those are.

    "Mailand" is read as "Milan", and "Poutine" as "Putin", but "Müller" never as "miller".
    """
    titles, count, added = names.titles, 0, 0
    for token in range(len(titles.word)):
        lines[count] = token
        count += titles.gap[token] >= LINE
    lines[count] = len(titles.word)
    for mention in range(len(names.entities)):
        first, stop, entity = names.mentions[mention, 0], names.mentions[mention, 1], names.entities[mention]
        begin, end = lines[entity] + 1, lines[entity + 1] + 0
        if not is_capitalised(text.shape[first]):
            continue
        reading = _SPELT if begin < end or names.is_person[entity] else _NAME
        if begin < end and not _is_part_of(text, first + 0, stop + 0, titles, begin, end, folded):
            begin = max(begin, end - (stop - first)) if names.is_person[entity] else begin
            reading, in_titles[first, 0], in_titles[first, 1] = _TITLE_ONLY, begin, end
            added += end - begin
        for token in range(first, stop):
            is_acronym = text.shape[token] == UPPER and stop - first == 1  # English texts may have the same one.
            readings[token] = _SPELT if is_acronym and reading == _TITLE_ONLY else reading
    return added


@step
def _is_part_of(
    text: TokenArrays, first: int, stop: int, titles: TokenArrays, begin: int, end: int, folded: Codes
) -> bool:
    """Whether each of these tokens has the term of a word of the title."""
    found = 0
    for token in range(first, stop):
        value, is_there = stem(text, folded, token)[0], False
        for word in range(begin, end):
            is_there |= stem(titles, folded, word)[0] == value
        found += is_there
    return found == stop - first


@step
def _add_terms(
    text: TokenArrays,
    body: int,
    glosses: Glosses,
    titles: TokenArrays,
    readings: Bytes,
    in_titles: Ints,
    tables: tuple[Codes, Codes, Bytes],
    slots: Ints,
    terms: Terms,
) -> int:
    """Fill in the terms, and return their number. A gloss is no rarer than the word that it stands for."""
    (folded, english, table), (hashes, weights, of_token) = tables, terms
    count, term = 0, 0
    for place in range(len(glosses.token)):
        token, number, rarity = glosses.token[place] + 0, glosses.number[place], glosses.rarity[place] + 0
        reading, is_first = readings[token], place == 0 or glosses.token[place - 1] != token
        is_spelt = number == AS_SPELT or reading == _SPELT or (reading == _NAME and rarity == RAREST)
        if text.shape[token] > DIGITS:
            of_token[token] = -1
            continue
        weight = token_weight(token, body, reading != _WORD or (is_spelt and is_capitalised(text.shape[token])))
        for word in range(in_titles[token, 0], in_titles[token, 1] * is_first):
            if titles.shape[word] <= DIGITS:
                term, count = place_term(stem(titles, folded, word)[0], slots, hashes, count)
                weights[term] += weight * _rarity(table, hashes[term], RAREST) ** 2
        if reading != _TITLE_ONLY and (is_first or not is_spelt):
            term, count = place_term(
                stem(text, folded, token)[0] if is_spelt else english[number] + 0, slots, hashes, count
            )
            weights[term] += weight * _rarity(table, hashes[term], RAREST if reading == _SPELT else rarity) ** 2
        if is_first:
            of_token[token] = term if count else -1
    for term in range(count):
        weights[term] = np.sqrt(weights[term])
    return count


@step
def _rarity(table: Bytes, term: np.uint32, most: int) -> float:
    return min(int(table[term & len(table) - 1]) + 0, most) / RARITY_SCALE
