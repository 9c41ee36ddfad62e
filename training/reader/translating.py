"""Carry English labels over to the other languages: by real translations, and by swapping words for foreign ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np

from hermes_nlp.dictionary import AS_SPELT, gloss
from hermes_nlp.reader.wording import load_wordings
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import word_hash
from training.data import read_rows, train_file
from training.reader.examples import Example, apart
from training.reader.sources import LANGUAGE_FILES, Document
from training.reader.unlabelled import examples_in

PARALLEL_FILE = train_file("languages/text/ntrex")
_SWAPPED = 0.7  # The share of a sentence's words that are swapped, of those that can be.
_MOST_CHOICES = 6  # Of the words that share a gloss, the commonest. The rare ones are more often glossed wrongly.

Lexicon = Mapping[int, list[tuple[str, int]]]
"""By the hash of an English word, the words that may translate it, each with its count."""


def english_originals(data: Path) -> list[Example]:
    texts = dict.fromkeys(row["english"] for row in read_rows(data / PARALLEL_FILE))
    found = examples_in((Document("", text, "", text) for text in texts), "original")
    return [each for each in found if each.text in texts]


def translations(data: Path, originals: Iterable[Example]) -> Iterator[Example]:
    """Each translation, with the labels of the sentence and of those names that it spells the same."""
    by_text = {each.text: each for each in originals}
    for row in read_rows(data / PARALLEL_FILE):
        if row["language"] in load_wordings() and (original := by_text.get(row["english"])):
            asked = [
                each._replace(subject=each.subject._replace(start=match.start(), end=match.end()))
                for each in original.asked
                if each.subject.hidden
                and (match := re.search(rf"\b{re.escape(original.text[slice(*each.subject[:2])])}", row["text"]))
            ]
            yield Example("translated", row["text"], apart(asked), original.tone, document=original.text)


def swapped_examples(data: Path, examples: Sequence[Example], count: int) -> Iterator[Example]:
    """``count`` of the examples, each with most of its words in one other language. The word order stays English."""
    random, lexicons = Random(0), [_lexicon(data / file, language) for language, file in LANGUAGE_FILES.items()]
    for example in random.choices(examples, k=count):
        yield swap_words(example, random.choice(lexicons), random)


def swap_words(example: Example, lexicon: Lexicon, random: Random) -> Example:
    def swap(match: re.Match[str]) -> str:
        choices = lexicon.get(word_hash(match[0]))
        if not choices or random.random() > _SWAPPED:
            return match[0]
        [word] = random.choices(*zip(*choices, strict=True))
        return word[0].upper() + word[1:] if match[0].istitle() else word

    def swapped(words: str) -> str:
        return re.sub(r"(?<![\w'’])[A-Za-z][a-z]+(?![\w'’])", swap, words)

    text, reached, asked = "", 0, []
    for each in example.asked:
        start, end, hidden = each.subject
        text += swapped(example.text[reached:start])
        words = example.text[start:end] if hidden else swapped(example.text[start:end])
        asked.append(each._replace(subject=each.subject._replace(start=len(text), end=len(text) + len(words))))
        text, reached = text + words, end
    text += swapped(example.text[reached:])
    return example._replace(source="swapped", text=text, asked=asked, document=example.document or example.text)


def _lexicon(file: Path, language: str) -> Lexicon:
    tokens = tokenise("\n\n".join(row["text"] for row in read_rows(file)), None, language)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    if glosses := gloss(tokens, language):
        first = np.diff(glosses.token, prepend=-1).astype(bool) & (glosses.number != AS_SPELT)
        for token, english in zip(glosses.token[first].tolist(), glosses.word[first].tolist(), strict=True):
            counts[english][tokens.words(token, token + 1)] += 1
    return {english: words.most_common(_MOST_CHOICES) for english, words in counts.items()}
