"""Rebuild the name finders of other languages: ``python -m training.names.languages DATA WORK``.

``recipes.toml`` says what each is trained on. Build the starter knowledge base and its local names first.
"""

import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from hermes_nlp.kb import STARTER, KnowledgeBase, in_language
from hermes_nlp.linking.steps import CHECKSUM, LEXICON, NAME_WEIGHTS
from training.arguments import add_scale, input_path, output_path, scaled, training_parser
from training.data import read_rows, table_file, train_file
from training.names import corpus
from training.names.corpus import Example
from training.names.crf import Encoded, Encoder, fit
from training.names.languages import sets
from training.names.languages.lexicon import Embeddings, build_lexicon
from training.names.languages.teacher import Teacher
from training.words.encoder import add_encoder


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    labelled: list[str] = []
    taught: list[str] = []
    capitalises_nouns: bool = False
    lexicon_size: int = 1


class Recipes(msgspec.Struct, forbid_unknown_fields=True):
    teacher: dict[str, int]
    languages: dict[str, Recipe]


_FOLDER = Path(__file__).parent
RECIPES = msgspec.toml.decode((_FOLDER / "recipes.toml").read_bytes(), type=Recipes)
NEEDS = (
    *(sets.labelled_file(name) for name in RECIPES.teacher),
    *(sets.labelled_file(name) for recipe in RECIPES.languages.values() for name in recipe.labelled),
    *(train_file(f"languages/{name}") for recipe in RECIPES.languages.values() for name in recipe.taught),
    *sets.NAME_FILES,
    *map(table_file, ("descriptions-2020", "types")),
)

_ENCODER = "google-bert/bert-base-multilingual-cased"
_ROWS, _SLOTS = 1 << 16, 1 << 17  # Of the weights and the lexicon: a megabyte, and half of one. More rows gain little.
_EPOCHS = 6
_PARTY_READINGS = 2
_WRITTEN = 6000  # Sentences made from a language's CODE.txt.
_RENAMED = 0.5  # The share of texts that are also shown with other names. With more, German nouns are taken for names.
_SHOUTED = 0.03  # The share of texts that are also shown in capitals.


def taught(data: Path, work: Path, encoder: str, texts: Sequence[str]) -> list[Example]:
    """The texts with the teacher's labels. The teacher and its labels are kept in ``work``, and made if missing."""
    path = work / "names-teacher.json"
    labelled = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    if new := [text for text in texts if text not in labelled]:
        work.mkdir(parents=True, exist_ok=True)
        teacher = Teacher(encoder)
        lessons = [each for name, length in RECIPES.teacher.items() for each in sets.sample(data, name, length)]
        teacher.fit(lessons, path.with_suffix(".pt"))
        labelled |= {text: [each.text, each.labels] for text, each in zip(new, teacher.label(new), strict=True)}
        path.write_text(json.dumps(labelled), encoding="utf-8")
    return [Example(*labelled[text]) for text in texts]


def real_examples(data: Path, work: Path, encoder: str, language: str) -> list[Example]:
    recipe = RECIPES.languages[language]
    rows = (row for name in recipe.taught for row in read_rows(data / train_file(f"languages/{name}")))
    texts = list(dict.fromkeys(row["text"] for row in rows if row["language"] == language))
    labelled = [example for name in recipe.labelled for example in sets.labelled(data, name)]
    return labelled + taught(data, work, encoder, texts)


def made_up_examples(
    real: Sequence[Example], names: Mapping[str, int], language: str, scale: float
) -> Iterator[Example]:
    rng, written = random.Random(0), _FOLDER / f"{language}.txt"
    yield from sets.renamed(rng.sample(real, int(_RENAMED * len(real))), names, rng)
    yield from [*sets.parties(language)] * _PARTY_READINGS
    if written.exists():
        yield from corpus.written(written, language, names, scaled(_WRITTEN, scale), rng)


def encoded(examples: Iterable[Example], encoder: Encoder) -> Iterator[Encoded]:
    for example in examples:
        cases = [str, str.upper] if encoder.rng.random() < _SHOUTED else [str]
        yield from filter(None, (encoder.encode(example, case) for case in cases))


def save(models: Path, language: str, lexicon: np.ndarray, weights: np.ndarray) -> None:
    folder = LEXICON.parent / language
    np.save(output_path(models, folder / LEXICON.name), lexicon)
    np.save(output_path(models, folder / NAME_WEIGHTS.name), weights)
    checksum = xxhash.xxh3_64_hexdigest(lexicon.tobytes() + weights.tobytes())
    output_path(models, folder / CHECKSUM).write_text(f"{checksum}\n", encoding="ascii")


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    parser.add_argument("work", type=Path, help="a folder in which to keep the teacher and its labels")
    parser.add_argument("--language", action="append", choices=RECIPES.languages, help="only this one; may be repeated")
    add_encoder(parser, _ENCODER)
    add_scale(parser)
    arguments = parser.parse_args()
    data, starter = arguments.data, KnowledgeBase(input_path(arguments.models, STARTER, "kb"))
    embeddings, types = Embeddings(arguments.encoder), corpus.title_types(data)
    for language in arguments.language or RECIPES.languages:
        recipe, names = RECIPES.languages[language], sets.known_names(data, language, types)
        real = real_examples(data, arguments.work, arguments.encoder, language)
        slots = _SLOTS * recipe.lexicon_size
        lexicon, sparse = build_lexicon(
            real, names, embeddings, language, slots, capitalises_nouns=recipe.capitalises_nouns
        )
        encoder = Encoder(language, sparse, in_language(starter, language), _ROWS, random.Random(0))
        examples = [*real, *made_up_examples(real, names, language, arguments.scale)]
        save(arguments.models, language, lexicon, fit(encoded(examples, encoder), _ROWS, _EPOCHS))


if __name__ == "__main__":
    main()
