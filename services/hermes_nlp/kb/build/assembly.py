"""Join shards of evidence into a knowledge base, adding up their claims into each name's candidates."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes.errors import HermesError
from hermes_nlp.kb.build.catalogue import Catalogue, read_catalogue
from hermes_nlp.kb.build.dump import NO_LINKS, NO_PROPS, EnglishLinks, PageProps
from hermes_nlp.kb.build.evidence import RANGES, Rows, Shard
from hermes_nlp.kb.build.graph import invert
from hermes_nlp.kb.build.tables import key_table, share, starts_of
from hermes_nlp.kb.build.threads import Threads
from hermes_nlp.kb.build.usage import count_usage, prefix_bits
from hermes_nlp.kb.keys import letter_table
from hermes_nlp.kb.layout import WHOLE, Candidates, Counts, English, Entities, Kind, Names, Source
from hermes_nlp.kb.storage import About, write_file
from hermes_nlp.kernels import Bytes, Hashes, Ints

MOST_CANDIDATES = 32  # For a name. It bounds the linker's work on a name such as "Smith".

_LEAST_COMMONNESS = 0.002  # A rarer sense is dropped if only link texts give it.
_CLAIMS_A_TASK = 2**20  # It bounds a thread's memory.
_ENTITY_BITS = 32  # A name and an entity are packed into one int64.

_CONCEPT_SHARE = 0.3  # Lists and infoboxes give even common nouns a capital.


class Senses(NamedTuple):
    """The first four have a row for each name, and the rest for each candidate."""

    keys: Hashes
    name_links: Counts
    links_in_text: Counts
    candidate_counts: Counts
    entity: Ints
    links: Counts
    lower_case: Bytes
    sources: Bytes

    def candidates(self) -> Candidates:
        return Candidates(starts_of(self.candidate_counts), self.entity, self.links, self.lower_case, self.sources)


def add_up(shards: Sequence[Shard], catalogue: Catalogue, popularity: NDArray[np.float32], threads: Threads) -> Senses:
    claims = sum(shard.read("ranges").item(-1) for shard in shards)
    step = max(1, RANGES // (claims // _CLAIMS_A_TASK + 1))

    def add_range(first: int) -> Senses:
        rows = np.concatenate([shard.claims(first, min(first + step, RANGES)) for shard in shards])
        return _senses(rows, catalogue.resolve(rows["target"]), popularity)

    parts = list(threads.map("Adding up names", add_range, range(0, RANGES, step)))
    return Senses(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def _senses(claims: Rows, entities: Ints, popularity: NDArray[np.float32]) -> Senses:
    """Add up some claims. Links to missing pages stay in a name's total, as the chance that it means something else."""
    keys, names = np.unique(claims["name"], return_inverse=True)
    name_links = _sums(names, claims["links"], len(keys))
    links_in_text = _sums(names, claims["in_text"], len(keys))

    claims, names, entities = claims.compress(entities >= 0), names[entities >= 0], entities[entities >= 0]
    pairs, pair = np.unique(names.astype(np.int64) << _ENTITY_BITS | entities, return_inverse=True)
    name, entity = pairs >> _ENTITY_BITS, pairs.astype(np.int32)
    links = _sums(pair, claims["links"], len(pairs))
    lower_case = share(_sums(pair, claims["links"] * claims["lower_case"], len(pairs)), links)
    sources = np.zeros(len(pairs), np.uint8)
    np.bitwise_or.at(sources, pair, claims["source"])

    # Popularity orders the senses that have equal counts, and is scaled so that it can do no more.
    order = np.lexsort((-(links + popularity[entity] / np.float64(64)), name))
    order = order[(sources[order] != Source.ANCHOR) | (links[order] >= _LEAST_COMMONNESS * name_links[name[order]])]
    firsts = starts_of(np.bincount(name[order], minlength=len(keys)))
    is_title = sources[order] & Source.TITLE.value > 0
    order = order[is_title | (np.arange(len(order)) - firsts[name[order]] < MOST_CANDIDATES)]

    counts = np.bincount(name[order], minlength=len(keys)).astype(np.uint32)
    by_name = keys[counts > 0], name_links[counts > 0], links_in_text[counts > 0], counts[counts > 0]
    return Senses(*by_name, entity[order], links[order], lower_case[order], sources[order])


def _sums(groups: NDArray[np.intp], values: Rows, size: int) -> Counts:
    return np.bincount(groups, values, size).astype(np.uint32)


class Recipe(NamedTuple):
    language: str
    origin: str
    props: PageProps = NO_PROPS
    english: EnglishLinks = NO_LINKS
    least_signed: int = 3
    """The fewest in-links for which an entity gets a MinHash signature."""


def assemble(shards: Sequence[Shard], recipe: Recipe, out: Path, threads: Threads) -> None:
    catalogue = read_catalogue(shards, recipe.props, recipe.english)
    if not len(catalogue.articles):
        raise HermesError(f"There are no articles in {recipe.origin}.")
    graph, order, pages = invert(shards, catalogue, recipe.least_signed, threads)
    catalogue = catalogue.reordered(order)
    articles = catalogue.articles
    popularity = np.maximum(articles["popularity"], np.log1p(np.diff(graph.starts), dtype=np.float32))
    senses = add_up(shards, catalogue, popularity, threads)
    names = _names(shards, senses, threads)
    kinds = _mark_concepts(articles["kind"], senses, names)
    groups: dict[str, NamedTuple] = {
        "names": names,
        "candidates": senses.candidates(),
        "entities": Entities(kinds, articles["qid"], popularity, catalogue.context()),
        "graph": graph,
        "titles": catalogue.titles(),
    }
    if catalogue.english.any():
        groups["english"] = English(catalogue.english)
    write_file(out, About(recipe.language, recipe.origin, max(pages, 1)), groups)


def _names(shards: Sequence[Shard], senses: Senses, threads: Threads) -> Names:
    table, prefixes = key_table(senses.keys), prefix_bits(shards, len(senses.keys))
    usage = count_usage(shards, table, prefixes, threads)
    # Half a link is added, so that a name which no page writes has even odds.
    probability = share(2 * senses.links_in_text + 1, 2 * usage.pages + 2)
    lower_case = share(usage.lower_case, usage.lower_case + usage.capitalised)
    return Names(letter_table(), *table, prefixes, senses.name_links, probability, lower_case)


def _mark_concepts(kinds: Bytes, senses: Senses, names: Names) -> Bytes:
    """An entity of no known kind is a concept if its own title is written in lower case, in links or else in text."""
    in_text = np.repeat(names.lower_case, senses.candidate_counts)
    is_title, is_short = (senses.sources & source.value > 0 for source in (Source.TITLE, Source.SHORTENED))
    linked = (is_title | is_short) & (senses.lower_case > _CONCEPT_SHARE * WHOLE)
    written = is_title & (senses.links == 0) & (in_text > WHOLE // 2)
    concept = np.zeros(len(kinds), np.bool_)
    concept[senses.entity[linked | written]] = True
    return np.where(concept & (kinds == Kind.UNKNOWN), np.uint8(Kind.CONCEPT), kinds)
