"""Gloss each language's common words in English: ``python -m training.dictionaries WORK``.

WORK is a folder for the words' vectors. With them, a second run embeds only what is new.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from hermes_nlp.dictionary import ENTRY_BITS, FOLDER, NUMBER_BITS, SHORTEST_SPLIT, first_slot
from hermes_nlp.features.terms import weigh_terms
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import word_hash
from training.arguments import add_models, add_scale, output_path, scaled
from training.dictionaries import languages
from training.dictionaries.languages import Language, commonest, read_languages
from training.dictionaries.matching import Matches, Words, match
from training.dictionaries.vectors import WordVectors
from training.stories.rarity import as_rarity, share_of_documents
from training.words.encoder import add_encoder
from training.words.storage import save_model

_ENCODER = "sentence-transformers/LaBSE"
_ENGLISH_WORDS = 28_000  # Rarer ones are mostly names, which draw wrong matches.
# Below this, most matches in the samples that were read are wrong. The encoder's usual error is a word that sounds
# alike, so one with another first letter needs less.
_LEAST_COSINE, _LEAST_IF_UNLIKE = 0.72, 0.6
_SURE_COSINE = 0.85  # Where nouns have capitals, a word's letter case is in doubt up to here.
# A word is taken for a form of one in the glossary if it is this near in meaning, and differs only in its ending.
_FORM_COSINE, _SHORTEST_STEM, _LONGEST_ENDING = 0.7, 5, 2
_COMMON = 1e-5  # The frequency above which a word with no gloss is listed for its rarity, and is not split.
_FULLNESS = 0.7  # Of a table. A fuller one makes the search for an unknown word much longer.

Glossed = dict[str, list[str]]


def listed(code: str, language: Language, count: int, vectors: WordVectors) -> Words:
    frequencies = commonest(code, count)
    embedded = vectors.of(code, [language.forms(word) for word in frequencies])
    return Words(list(frequencies), np.array(list(frequencies.values())), embedded)


def in_either_case(code: str, language: Language, words: Words, english: Words, vectors: WordVectors) -> Matches:
    """The better of each word's matches with a capital and without. wordfreq has no capitals."""
    places, cosines = match(words, english)
    if len(unsure := np.flatnonzero(cosines < (_SURE_COSINE if language.capital_nouns else _LEAST_COSINE))):
        spellings = [words.spellings[place] for place in unsure]
        embedded = vectors.of(code, list(map(language.forms, spellings)), other_case=True)
        other = match(Words(spellings, words.frequencies[unsure], embedded), english)
        is_better = other.cosines > cosines[unsure]
        places[unsure[is_better]], cosines[unsure[is_better]] = other.places[is_better], other.cosines[is_better]
    return Matches(places, cosines)


def forms_of_glossary(words: Words, glossary: Glossed) -> Glossed:
    """The glossary's meanings, for the inflections of its words."""
    by_stem, forms = defaultdict(list), {}
    for place, word in enumerate(words.spellings):
        if glossary.get(word):
            by_stem[word[:_SHORTEST_STEM]].append(place)
    for word, vector in zip(words.spellings, words.vectors, strict=True):
        near = [
            (cosine, other)
            for place in by_stem.get(word[:_SHORTEST_STEM], ())
            if _is_form(word, other := words.spellings[place])
            and (cosine := vector @ words.vectors[place]) >= _FORM_COSINE
        ]
        if near:
            forms[word] = glossary[max(near)[1]]
    return forms


def _is_form(word: str, other: str) -> bool:
    stem = max(len(word), len(other)) - _LONGEST_ENDING
    return word[:stem] == other[:stem]


def gloss_words(words: Words, matches: Matches, english: Words, glossary: Glossed) -> Glossed:
    """A long, rare word with no good match is left out, so that the product reads it by its parts."""
    glossed: Glossed = {}
    for word, frequency, places, cosine in zip(words.spellings, words.frequencies, *matches, strict=True):
        if cosine >= (_LEAST_COSINE if word[0] == english.spellings[places[0]][0] else _LEAST_IF_UNLIKE):
            glossed[word] = [english.spellings[place] for place in places if place >= 0]
        elif frequency >= _COMMON or len(word) < SHORTEST_SPLIT:
            glossed[word] = []
    return glossed | forms_of_glossary(words, glossary) | glossary


def rarities(words: Words, spellings: list[str]) -> np.ndarray:
    frequencies = dict(zip(words.spellings, words.frequencies, strict=True))
    return as_rarity(share_of_documents(np.array([frequencies.get(word, 0) for word in spellings])))


def hash_table(language: Language, words: Words, glossed: Glossed, numbers: dict[str, int]) -> np.ndarray:
    """The table that ``hermes_nlp.dictionary`` reads. Common words are placed first, and so are found soonest."""
    entries = {}
    for (word, meanings), rarity in zip(glossed.items(), rarities(words, list(glossed)).tolist(), strict=True):
        entry = sum(numbers[meaning] << NUMBER_BITS * place for place, meaning in enumerate(meanings))
        entries |= dict.fromkeys(map(word_hash, language.forms(word)), entry | max(rarity, 1) << 2 * NUMBER_BITS)
    table = [0] * (int(len(entries) / _FULLNESS) + 1)
    with np.errstate(over="ignore"):
        for key, entry in entries.items():
            slot = first_slot(np.uint64(key), len(table))
            while table[slot]:
                slot = (slot + 1) % len(table)
            table[slot] = key >> ENTRY_BITS << ENTRY_BITS | entry
    return np.array(table, np.uint64)


def english_arrays(english: Words, spellings: list[str]) -> dict[str, np.ndarray]:
    """The arrays of ``Dictionaries``, by each word's number. The first word stands in the place of ``AS_SPELT``."""
    tokens = tokenise("\n".join(spellings))
    hashes, _, of_token = weigh_terms(tokens, None)
    firsts = tokens.arrays.start.searchsorted(np.cumsum([0, *(len(word) + 1 for word in spellings[:-1])]))
    words = np.array(list(map(word_hash, spellings)), np.uint64)
    return {"words": words, "terms": hashes[of_token[firsts]], "rarity": rarities(english, spellings)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--glossaries", type=Path, default=languages.FOLDER, help="a TOML file for each language")
    add_models(parser)
    add_encoder(parser, _ENCODER)
    add_scale(parser, "use only this share of each language's words, for a trial")
    arguments = parser.parse_args()
    chosen, vectors = read_languages(arguments.glossaries), WordVectors(arguments.encoder, arguments.work)
    glossaries = {code: language.glosses() for code, language in chosen.items()}
    english = listed("en", Language(_ENGLISH_WORDS), scaled(_ENGLISH_WORDS, arguments.scale), vectors)
    written = {word for glossary in glossaries.values() for meanings in glossary.values() for word in meanings}
    spellings = ["0", *english.spellings, *sorted(written.difference(english.spellings))]
    arrays, numbers = english_arrays(english, spellings), {word: number for number, word in enumerate(spellings)}
    for code, language in chosen.items():
        words = listed(code, language, scaled(language.words, arguments.scale), vectors)
        glossed = gloss_words(words, in_either_case(code, language, words, english, vectors), english, glossaries[code])
        arrays[code] = hash_table(language, words, glossed, numbers)
        lines = (f"{word}={'+'.join(meanings)}\n" for word, meanings in glossed.items())
        (arguments.work / f"glossary-{code}.txt").write_text("".join(lines), encoding="utf-8")
        print(f"{code}: {sum(map(bool, glossed.values())):,} words have glosses.")
    save_model(output_path(arguments.models, FOLDER), arrays, languages=list(chosen))


if __name__ == "__main__":
    main()
