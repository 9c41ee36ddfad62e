"""The Tantivy index's fields, and a query in its terms."""

from collections.abc import Iterator
from functools import lru_cache
from typing import get_args

import tantivy
from tantivy import FieldType, Occur

from hermes.query import analysis, phrases
from hermes.query.readings import Reading, names, patterns, readings
from hermes.query.spellings import PARTS
from hermes.query.tree import All, AnyOf, Between, Facet, Keys, Not, NumberField, Part, Query, Words

TITLE_WEIGHT = 2.0
"""A title says what its text is about, so a word counts for more there. The figure was not tuned."""
_MOST_SINGLE_TERMS = 16
"""A set of terms is compiled into an automaton, which is worth its cost only for a long list."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    facets = get_args(Facet)
    for name in ("id", "parent", "about", "key", *facets):
        stored = name in ("id", "group")
        builder.add_text_field(name, stored=stored, fast=name in facets, tokenizer_name="raw", index_option="basic")
    for name in (*get_args(NumberField), "newest", "expiring"):
        builder.add_integer_field(name, fast=True)
    builder.add_integer_field("version", stored=True)
    builder.add_boolean_field("deleted", indexed=True)
    # A pair of fields for each analyser lets Tantivy's own threads do the stemming.
    for name in analysis.ANALYSERS:
        builder.add_text_field(f"title_{name}", tokenizer_name=name)
        builder.add_text_field(f"text_{name}", tokenizer_name=name)
    for part in ("title", "text"):
        builder.add_text_field(f"{part}_unstemmed", tokenizer_name=analysis.PLAIN, index_option="basic")
        builder.add_text_field(f"{part}_spellings", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def live(query: Query, searcher: tantivy.Searcher) -> tantivy.Query:
    """The query, less tombstones."""
    tombstones = tantivy.Query.term_query(SCHEMA, "deleted", True, index_option="basic")
    return tantivy.Query.boolean_query([(Occur.Must, translate(query, searcher)), (Occur.MustNot, tombstones)])


def translate(query: Query, searcher: tantivy.Searcher | None = None) -> tantivy.Query:
    """Words need the ``searcher``, which knows how its documents spell them."""
    match query:
        case Words():
            assert searcher
            written = frozenset(_written(query, searcher))
            return _either([_words(query, part, written) for part in query.parts])
        case Keys(field, values) if len(values) <= _MOST_SINGLE_TERMS:
            terms = [tantivy.Query.term_query(SCHEMA, field, value, index_option="basic") for value in values]
            return _unscored(_either(terms))
        case Keys(field, values):
            return _unscored(tantivy.Query.term_set_query(SCHEMA, field, values))
        case Between(field, low, high):
            low, high = -(2**62) if low is None else low, 2**62 if high is None else high
            return _unscored(tantivy.Query.range_query(SCHEMA, field, FieldType.Integer, low, high - 1))
        case AnyOf(parts):
            return _either([translate(part, searcher) for part in parts])
        case Not():
            return translate(All((query,)), searcher)
        case All(parts):
            wanted = [translate(part, searcher) for part in parts if not isinstance(part, Not)]
            clauses = [(Occur.Must, part) for part in wanted or [_unscored(tantivy.Query.all_query())]]
            clauses += [(Occur.MustNot, translate(part.part, searcher)) for part in parts if isinstance(part, Not)]
            return tantivy.Query.boolean_query(clauses)
    raise AssertionError(query)


def both(one: tantivy.Query, other: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Must, one), (Occur.Must, other)])


def count_matches(searcher: tantivy.Searcher, query: tantivy.Query) -> int:
    return int(searcher.search(query, 1, order_by_field="newest").count)  # type: ignore[attr-defined]


def stored_matches(searcher: tantivy.Searcher, query: tantivy.Query) -> Iterator[tantivy.Document]:
    hits = searcher.search(query, max(1, count_matches(searcher, query)), count=False).hits
    # In the order of storage, so that each compressed block is read once.
    addresses = sorted((address for _, address in hits), key=lambda address: (address.segment_ord, address.doc))
    return map(searcher.doc, addresses)


@lru_cache(maxsize=512)  # One search or question runs its words in several queries.
def _words(words: Words, part: Part, written: frozenset[str]) -> tantivy.Query:
    found, loose = [], set()
    for name in analysis.ANALYSERS:
        found += [_reading(each, words.slop, part, name) for each in readings(words, name, written)]
        for term, edits, is_unstemmed in patterns(words, name):
            loose.add((f"{part}_{'unstemmed' if is_unstemmed else name}", term, edits))
    fuzzy = [tantivy.Query.fuzzy_term_query(SCHEMA, *each, prefix=words.prefix) for each in sorted(loose)]
    either = _either([*found, tantivy.Query.const_score_query(_either(fuzzy), 1.0)] if fuzzy else found)
    return tantivy.Query.boost_query(either, TITLE_WEIGHT) if part == "title" else either


def _written(words: Words, searcher: tantivy.Searcher) -> set[str]:
    """How the index's documents spell the words."""
    starts = ((f"{part}_spellings", name + PARTS) for name in names(words) for part in get_args(Part))
    return {key for start in starts for key, _ in searcher.terms_with_prefix(*start)}


def _reading(reading: Reading, slop: int, part: Part, analyser: str) -> tantivy.Query:
    needed = [(f"{part}_spellings", key) for key in reading.spellings]
    needed += [(f"{part}_unstemmed", word) for word in reading.unstemmed]
    clauses = [_phrase(f"{part}_{analyser}", reading.terms, slop)] if reading.terms else []
    clauses += [_unscored(tantivy.Query.term_query(SCHEMA, *each, index_option="basic")) for each in needed]
    return clauses[0] if len(clauses) == 1 else tantivy.Query.boolean_query([(Occur.Must, each) for each in clauses])


def _phrase(field: str, terms: tuple[str, ...], slop: int) -> tantivy.Query:
    if phrases.needs_spacings(terms, slop):
        spacings = phrases.spacings(terms, slop)
        return _either([tantivy.Query.phrase_query(SCHEMA, field, list(spaced)) for spaced in spacings])
    if len(terms) > 1:
        return tantivy.Query.phrase_query(SCHEMA, field, list(terms), slop)
    return tantivy.Query.term_query(SCHEMA, field, terms[0], index_option="freq")


def _either(parts: list[tantivy.Query]) -> tantivy.Query:
    if not parts:
        return tantivy.Query.empty_query()
    return parts[0] if len(parts) == 1 else tantivy.Query.boolean_query([(Occur.Should, part) for part in parts])


def _unscored(query: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.const_score_query(query, 0.0)
