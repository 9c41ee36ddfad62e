"""A language's word lists, as one hash table. Kernels take it as an argument, so no word is compiled into them."""

import numpy as np
import xxhash

from hermes_nlp.kernels import Hashes, step
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE, Language, load_language
from hermes_nlp.tables import build_table, look_up
from hermes_nlp.text.words import word_hash

WordLists = Hashes

# The classes of word that every unit is looked up for, as bits, and the lists that each is made of.
PERSON_NOUN, FIRM_NOUN, OF_FIRM, VERB, FIRM_ENDING, BODY_HEAD, PLACE_HEAD = (1 << bit for bit in range(7))
EVERYDAY_FIRM, HEADER_FIELD, NETWORK, CREDIT, AGENCY, QUOTATION_MARK, NAME_OPENER = (1 << bit for bit in range(7, 14))
_CLASSES = {
    PERSON_NOUN: "honorifics roles",
    FIRM_NOUN: "firm_nouns",
    OF_FIRM: "of_firms",
    VERB: "verbs",
    FIRM_ENDING: "firm_endings",
    BODY_HEAD: "organisation_heads",
    PLACE_HEAD: "place_heads",
    EVERYDAY_FIRM: "everyday_firms vague_firms",
    HEADER_FIELD: "header_fields",
    NETWORK: "networks",
    CREDIT: "by credits",
    AGENCY: "picture_agencies news_agencies",
    QUOTATION_MARK: "quotation_marks",
    NAME_OPENER: "name_openers",
}


def list_keys(names: str) -> list[np.uint64]:
    """The key for ``is_listed`` of each list that is named, as in a language's file."""
    if unknown := set(names.split()) - load_language(DEFAULT_LANGUAGE).words.keys():
        raise KeyError(f"{DEFAULT_LANGUAGE}.toml has no word list {min(unknown)!r}")
    # Not ``word_hash``: the word "of" in the list "of" would then be the same entry as "and" in "and".
    return [np.uint64(xxhash.xxh3_64_intdigest(name.encode())) for name in names.split()]


def build_word_lists(language: Language) -> WordLists:
    """Enter each word of each list, with and without its dots; and under its own hash, its classes."""
    hashes = []
    for key, words in zip(list_keys(" ".join(language.words)), language.words.values(), strict=True):
        hashes += [word_hash(word) - int(key) for word in {*words.split(), *words.replace(".", "").split()}]
    entries = {value % 2**64: 1 for value in hashes}
    for bit, names in _CLASSES.items():
        for word in (word_hash(word) for name in names.split() for word in language.words.get(name, "").split()):
            entries[word] = entries.get(word, 0) | bit
    return build_table(entries)


@step
def classes_of(lists: WordLists, word: np.uint64) -> int:
    """The bits of the classes that the word with this hash is in."""
    return look_up(lists, word)


@step
def is_listed(lists: WordLists, key: np.uint64, word: np.uint64) -> bool:
    """Whether the list with this key has the word with this hash."""
    return look_up(lists, word - key) > 0
