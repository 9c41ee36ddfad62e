"""Topics that a user adds, each from a description or examples."""

import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from hermes.errors import UsageError
from hermes.messages import Topic
from hermes.parsing.own_files import read_definitions
from hermes_nlp.dictionary import RAREST, gloss_any
from hermes_nlp.kernels import Floats, Hashes, Ints
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import UNCASED
from hermes_nlp.topics.bag import EnglishWords, bag_of_words
from hermes_nlp.vocabulary import UNKNOWN, VECTOR_LENGTH, Vocabulary, closeness

MOST_TOPICS = 200  # Each topic adds a byte for every word and term to the table of relevance, so both are limited.
_MOST_TERMS = 10_000  # Far above a hand-written file, and still quick to load.
_KEY_WORDS = 60  # Of a definition. Each is compared with the whole vocabulary at start-up.
_THRESHOLD = 0.2  # The weight of a topic's words in a text at which the topic is given, with a score of 0.5.


class _Definition(msgspec.Struct, forbid_unknown_fields=True):
    description: str = ""
    examples: list[str] = []


class _Passage(NamedTuple):
    """A topic's name with its description, or one example, in English."""

    rows: Ints
    unknown: set[int]


class OwnTopics:
    """Gives each word a relevance to each topic. A text has every topic that enough of its words are relevant to.

    A *term* is a word of a definition that the vocabulary lacks, such as a product's name. It is matched as spelt.
    """

    def __init__(self, path: Path, vocabulary: Vocabulary, taken: list[str]) -> None:
        definitions = _read(path, taken)
        self.version = f"{zlib.crc32(msgspec.json.encode(definitions)):08x}"
        self._labels, self._vocabulary = list(definitions), vocabulary
        passages = [
            [_read_passage(text, vocabulary) for text in (f"{label}\n\n{each.description}", *each.examples)]
            for label, each in definitions.items()
        ]
        terms = list(map(_terms, passages))
        self._terms: Hashes = np.array(sorted(set().union(*terms)), np.uint64)
        if len(self._terms) > _MOST_TERMS:
            advice = "Is it in a language that has topics?"
            raise UsageError(f"{path} has more than {_MOST_TERMS:,} words that Hermes does not know. {advice}")
        self._rarity = np.append(vocabulary.rarity, np.ones(len(self._terms), np.float32))

        vectors = np.divide(vocabulary.vectors, VECTOR_LENGTH, dtype=np.float32)
        self._relevance = np.zeros((len(self._rarity), len(definitions)), np.int8)
        for number, label in enumerate(definitions):
            rows = np.concatenate([passage.rows for passage in passages[number]])
            of_words = _relevance(rows, vocabulary.rarity, vectors)
            of_terms = np.isin(self._terms, np.array(list(terms[number]), np.uint64))
            self._relevance[:, number] = np.rint(127 * np.minimum(np.append(of_words, of_terms), 1))
            if not self._relevance[:, number].any():
                raise UsageError(f"{path}: the topic {label!r} has no words. Describe it in a sentence.")
        for table in (self._rarity, self._relevance):
            table.flags.writeable = False  # As the shipped ones are, so that the same compiled kernels serve.

    def find(self, text: EnglishWords) -> list[Topic]:
        rows = self._vocabulary.rows(text.word)
        spellings = [text.word] if text.spelt is text.word else [text.word, text.spelt]
        for words in spellings if len(self._terms) else ():
            places = self._terms.searchsorted(words).clip(max=len(self._terms) - 1)
            term_rows = places.astype(np.int32) + (len(self._rarity) - len(self._terms))
            rows = np.where(self._terms[places] == words, term_rows, rows)
        weights = bag_of_words(rows, self._rarity, text.body).total(self._relevance) / 127
        return [
            Topic(label, round(weight**2 / (weight**2 + _THRESHOLD**2), 3))
            for label, weight in zip(self._labels, weights.tolist(), strict=True)
            if weight >= _THRESHOLD
        ]


def _relevance(rows: Ints, rarity: Floats, vectors: Floats) -> Floats:
    """How close each word is to a key word of a definition: one that is rare, and typical of the rest."""
    bag = bag_of_words(rows, rarity)
    if not len(bag.rows):
        return np.zeros(len(vectors), np.float32)
    own = vectors[bag.rows]
    importance = rarity[bag.rows] * np.maximum(own @ (bag.weights @ own), 0) ** 2
    keys = importance.argsort()[-_KEY_WORDS:]
    relevance: Floats = (closeness(own[keys] @ vectors.T) * importance[keys, None]).max(0) / importance.max()
    return relevance


def _read_passage(text: str, vocabulary: Vocabulary) -> _Passage:
    tokens = tokenise(text)
    words, is_word, unlisted = tokens.arrays.word, tokens.arrays.shape <= UNCASED, []
    if glosses := gloss_any(tokens):
        is_word = is_word[glosses.token]
        spelt = words[glosses.token[is_word & (glosses.rarity == RAREST)]]  # Perhaps a name, wrongly split.
        words, unlisted = glosses.word, spelt[vocabulary.rows(spelt) == UNKNOWN].tolist()
    rows = vocabulary.rows(words)
    return _Passage(rows, {*words[(rows == UNKNOWN) & is_word].tolist(), *unlisted})


def _terms(passages: list[_Passage]) -> set[int]:
    """A topic's words that the vocabulary lacks. One found in just one example is likely a name, and is left out."""
    description, *examples = passages
    counts = Counter(word for example in examples for word in example.unknown)
    return description.unknown | {word for word, count in counts.items() if count > 1}


def _read(path: Path, taken: list[str]) -> dict[str, _Definition]:
    tables = read_definitions(path, "topics")
    if len(tables) > MOST_TOPICS:
        raise UsageError(f"{path} has {len(tables)} topics. The most is {MOST_TOPICS}.")

    definitions: dict[str, _Definition] = {}
    for name, table in tables.items():
        label = " ".join(name.split())
        if not label or label.casefold() in map(str.casefold, [*taken, *definitions]):
            raise UsageError(f"{path}: the topic {name!r} needs a name that no other topic has.")
        definitions[label] = _definition(table, f"{path}: the topic {name!r}")
    return definitions


def _definition(table: object, where: str) -> _Definition:
    advice = 'Under its [name], write description = "..." or examples = ["...", "..."], or both.'
    try:
        definition = msgspec.convert(table, _Definition)
    except msgspec.ValidationError as error:
        raise UsageError(f"{where}: {error}. {advice}") from None
    if not "".join([definition.description, *definition.examples]).strip():
        raise UsageError(f"{where} is empty. {advice}")
    return definition
