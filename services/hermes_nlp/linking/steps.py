"""Run the steps from a document's tokens to its links, with the models and knowledge base of its language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
import xxhash

from hermes.names.languages import grammar_of
from hermes.settings import Settings
from hermes_nlp.kb import (
    STARTER,
    KnowledgeBase,
    in_language,
    knowledge_bases,
    local_languages,
    local_names,
    starter_among,
)
from hermes_nlp.kb.pages import Identity, identify
from hermes_nlp.kernels import Bytes, Codes, Floats, Hashes, Ints
from hermes_nlp.linking.candidates import MOST_CANDIDATES, CandidateTable, find_candidates
from hermes_nlp.linking.entity_file import FollowedFile, OwnEntity
from hermes_nlp.linking.grouping import NameTable
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE, described_languages, load_language
from hermes_nlp.linking.languages.word_lists import WordLists, build_word_lists
from hermes_nlp.linking.ranker import rank
from hermes_nlp.linking.spans import add_spans, find_spans, target_spans
from hermes_nlp.linking.units import Units
from hermes_nlp.linking.voting import Mode, vote
from hermes_nlp.models import MODELS
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import FOLDED, word_set

if TYPE_CHECKING:
    from hermes_nlp.linking.own_entities import OwnEntities, Rules

THRESHOLD = 0.6  # A wrong link costs more than none, since an unlinked name can still be searched for.
MODE: Mode = "minhash"  # The quickest, and as accurate as the others in benchmarks/voting.py.
# The English name finder and the ranker. The number in a file's name is its format.
LEXICON = MODELS / "names" / "lexicon-1.npy"
NAME_WEIGHTS = MODELS / "names" / "weights-2.npy"
RANKER = MODELS / "linking" / "ranker-2.npy"
CHECKSUM = "checksum.txt"  # Beside another language's finder, which then need not be read at start-up.

_VERSION = 7  # Raise it when a change to the code or to a language's file changes the links.
_KEPT_IDENTITIES = 2**14  # The news keeps returning to the same few thousand entities.
_NO_KEYS = np.empty(0, np.uint64)


class Models(NamedTuple):
    lexicon: Codes
    name_weights: Bytes
    ranker: Floats

    def checksum(self) -> str:
        return xxhash.xxh32_hexdigest(b"".join(xxhash.xxh3_64_digest(array.data) for array in self))


def load_models(name_finder: str) -> Models:
    """Map the name finder in this folder of the models, and the ranker, which all languages share."""
    paths = (MODELS / name_finder / LEXICON.name, MODELS / name_finder / NAME_WEIGHTS.name, RANKER)
    return Models(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))


class LinkResult(NamedTuple):
    """Everything that the linker made of one document."""

    spans: Ints
    span_names: Ints  # For each span, the index of its name.
    names: NameTable
    candidates: CandidateTable
    votes: Floats
    features: Floats
    probabilities: Floats
    rules: "dict[int, Rules]"  # What the user said of the names, by their indices.


@dataclass(frozen=True)
class Linker:
    """Links the documents of one language."""

    base: KnowledgeBase
    models: Models
    own: "OwnEntities | None" = None
    finds_names: bool = True
    """False if the language has no name finder, and so only the knowledge base's names are found."""
    language: str | None = DEFAULT_LANGUAGE
    """None stands for every language of which nothing is known."""
    is_foreign: bool = False
    """True if the knowledge base was built from English, and the language is another."""
    threshold: float = THRESHOLD
    mode: Mode = MODE
    most_candidates: int = MOST_CANDIDATES
    version: str = ""

    @cached_property
    def identify(self) -> Callable[[int], Identity]:
        """Gives an entity's title, Wikidata id and type."""
        return lru_cache(_KEPT_IDENTITIES)(self.own.identify if self.own else partial(identify, self.base))

    @cached_property
    def _lists(self) -> WordLists:
        return build_word_lists(load_language(self.language))

    @cached_property
    def _inflection(self) -> tuple[Hashes, bool]:
        grammar = grammar_of(self.language)
        return word_set(" ".join(grammar.genitives)), grammar.has_two_surnames

    def link(self, tokens: Tokens, targets: Sequence[tuple[int, int]] = ()) -> LinkResult:
        """Run every step on one document. ``targets`` are offsets in the body that must become mentions."""
        base, own, spans = self.base, self.own, self._find_spans(tokens, targets)
        known, entities = base.name_tables, base.entity_tables
        fixed = own.fixed if own else _NO_KEYS
        choices = (self.most_candidates, self.is_foreign, *self._inflection)
        names, span_names, columns = find_candidates(
            self._lists, tokens.arrays, FOLDED, tokens.body_token, spans, known, entities, fixed, *choices
        )
        candidates, rules = CandidateTable(*columns), {}
        if own:
            rules = own.rules_for(names, tokens.text)
            candidates = own.edit_candidates(candidates, rules)
        votes = vote(candidates, base.graph, base.pages, self.mode)
        features, probabilities = rank(
            names,
            candidates,
            votes,
            tokens.arrays,
            known,
            entities,
            self.models.ranker,
            float(self.threshold),
            self.is_foreign,
        )
        if own:
            own.choose_meanings(names, rules, candidates, votes)
        return LinkResult(spans, span_names, names, candidates, votes, features, probabilities, rules)

    def _find_spans(self, tokens: Tokens, targets: Sequence[tuple[int, int]]) -> Ints:
        tables = (self.base.name_tables, self.models.lexicon, self.models.name_weights)
        language = load_language(self.language)
        choices = (
            self.finds_names,
            not language.names_end_in_capital,
            language.reads_word_parts,
            language.finds_repeats,
            self.is_foreign,
        )
        spans, first, traits = find_spans(
            self._lists, tokens.arrays, FOLDED, tokens.bounds, tokens.body_token, *tables, *choices
        )
        if self.own and len(own_spans := self.own.find(tokens, Units(first, traits), spans)):
            spans = add_spans(spans, own_spans)
        return add_spans(spans, target_spans(tokens, targets)) if targets else spans


class Linkers:
    """Keeps a linker for each language and collection, and keeps them up with changes to the user's entities file."""

    def __init__(self, settings: Settings) -> None:
        self._bases = knowledge_bases(settings)
        self._translated = [code for code in local_languages(STARTER) if code not in self._bases]
        self._languages = {*self._bases, *self._translated, *described_languages()}
        self._base_versions = [base.version for base in self._bases.values()]
        self._base_versions += [local_names(self._starter, code).version for code in self._translated]
        self._english = load_models(LEXICON.parent.name)
        others = b"".join(path.read_bytes().strip() for path in sorted(LEXICON.parent.glob(f"*/{CHECKSUM}")))
        self._checksums = xxhash.xxh32_hexdigest(self._english.checksum().encode() + others)
        self._threshold = THRESHOLD if settings.link_threshold is None else settings.link_threshold
        self._mode = settings.link_mode or MODE
        self._file = FollowedFile(settings)
        self._reset()

    def for_language(self, language: str | None, collection: str | None = None) -> Linker:
        """It follows the rows that hold everywhere, and those that name the collection."""
        if self._file.reread():
            self._reset()
        # Collections that no row names share one linker.
        key = (language if language in self._languages else None, collection if collection in self._named else None)
        if key not in self._linkers:
            self._linkers[key] = self._make(*key)
        return self._linkers[key]

    @cached_property
    def _starter(self) -> KnowledgeBase:
        return starter_among(self._bases)

    def _base(self, language: str | None) -> tuple[KnowledgeBase, bool]:
        """The knowledge base that serves a language, and whether it is foreign to it."""
        if language in self._translated:
            if language not in self._bases:
                self._bases[language] = in_language(self._starter, language)
            return self._bases[language], True
        return (self._bases[language], False) if language in self._bases else (self._bases[DEFAULT_LANGUAGE], True)

    def _reset(self) -> None:
        self._named = {collection for row in self._file.rows for collection in row.collections}
        self._linkers: dict[tuple[str | None, str | None], Linker] = {}
        self.version = self._version(self._rows_in(None))

    def _rows_in(self, collection: str | None) -> list[OwnEntity]:
        return [row for row in self._file.rows if not row.collections or collection in row.collections]

    def _make(self, language: str | None, collection: str | None) -> Linker:
        (base, is_foreign), own, rows = self._base(language), None, self._rows_in(collection)
        if rows:
            from hermes_nlp.linking.own_entities import OwnEntities  # Most users have none.

            own = OwnEntities(rows, base, grammar_of(language))
        folder = load_language(language).name_finder
        # The kernel takes a name finder even where it uses none.
        models = load_models(folder) if folder and language != DEFAULT_LANGUAGE else self._english
        finds_names = folder is not None
        return Linker(
            base,
            models,
            own,
            finds_names,
            language,
            is_foreign,
            self._threshold,
            self._mode,
            version=self._version(rows),
        )

    def _version(self, rows: list[OwnEntity]) -> str:
        said = [msgspec.structs.replace(row, collections=()) for row in rows]  # Where else a row holds is not told.
        choices = (self._base_versions, self._threshold, self._mode, said)
        return f"{_VERSION}-{self._checksums}-{xxhash.xxh32_hexdigest(msgspec.json.encode(choices))}"
