"""Train the teacher, let it label more text, train the careful reader on all of that, and write it as int8 ONNX."""

import argparse
import pickle
from pathlib import Path

from hermes_nlp.models import MODELS
from training.arguments import add_scale, output_path, scaled, training_parser
from training.data import read_rows, train_file
from training.reader.examples import PUBLIC_FILES, Example, own_examples, relation_examples, tone_examples
from training.reader.exporting import export
from training.reader.fitting import Plan, fit
from training.reader.labelled import LABELS
from training.reader.network import Depth, start_from
from training.reader.patterns import pattern_examples
from training.reader.sources import LANGUAGE_FILES, SOURCE_FILES
from training.reader.teaching import TEACHER, TEACHERS_DEPTH, TEACHERS_PLAN, teach
from training.reader.translating import PARALLEL_FILE, english_originals, swapped_examples, translations
from training.reader.unlabelled import unlabelled_examples
from training.words.encoder import add_encoder

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEPTH = Depth(frozen=2, whole=5, narrow=2)
_PLAN = Plan(
    steps=10_000,
    rate=1.3e-4,
    shares={
        "own": 1.0,
        "own abroad": 1.0,
        "own relations": 1.2,
        "written": 0.25,
        "written relations": 0.35,
        "written tone": 0.12,
        "newsmtsc": 0.9,
        "sentfin": 0.8,
        "finentity": 1.3,
        "vader-nyt": 0.15,
        "vader-tweets": 0.15,
        "gerntsa": 0.7,
        "fewrel": 0.15,
        "redocred": 0.4,
        "unlabelled": 0.6,
        "original": 0.3,
        "translated": 0.3,
        "swapped": 0.3,
    },
)
_FROM_EACH_PATTERN, _FROM_EACH_TONE_PATTERN = 50, 60
_UNLABELLED, _SWAPPED = 12_000, 16_000  # Sentences.
_RELABELLED = ("newsmtsc", "sentfin", "finentity")
_NOT_SWAPPED = ("own abroad", "gerntsa", "fewrel", "redocred", "vader-tweets", "written tone", "original", "translated")
_VOCABULARY_FILES = (*LANGUAGE_FILES.values(), PARALLEL_FILE, train_file("risk/unlabelled"))
NEEDS = (*SOURCE_FILES, *PUBLIC_FILES, *_VOCABULARY_FILES)


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    parser.add_argument("work", type=Path, help="a folder for checkpoints, from which a later run goes on")
    parser.add_argument("--steps", type=int, default=_PLAN.steps, help="train the reader this far (%(default)s)")
    parser.add_argument("--teacher", default=TEACHER, help="an English encoder's name or folder (%(default)s)")
    parser.add_argument("--teacher-steps", type=int, default=TEACHERS_PLAN.steps, help="(%(default)s)")
    parser.add_argument("--labels", type=Path, default=LABELS, help="the folder of labels (default: the project's)")
    add_encoder(parser, _ENCODER)
    add_scale(parser)
    arguments = parser.parse_args()
    data = arguments.data
    arguments.work.mkdir(parents=True, exist_ok=True)

    own = list(own_examples(data, arguments.labels))
    labelled = [
        *own,
        *pattern_examples(scaled(_FROM_EACH_PATTERN, arguments.scale)),
        *tone_examples(data, scaled(_FROM_EACH_TONE_PATTERN, arguments.scale)),
        *relation_examples(data),
    ]
    examples = [each for each in labelled if each.source not in _RELABELLED] + _taught(labelled, arguments)
    examples += list(translations(data, (each for each in examples if each.source == "original")))
    english = [each for each in examples if each.source not in _NOT_SWAPPED]
    examples += swapped_examples(data, english, scaled(_SWAPPED, arguments.scale))
    network, tokenizer = start_from(arguments.encoder, _DEPTH)
    fit(network, tokenizer, examples, _PLAN._replace(steps=arguments.steps), arguments.work / "reader.pt")

    texts = [example.text for example in examples]
    texts += [line for file in _VOCABULARY_FILES for row in read_rows(data / file) for line in row["text"].split(". ")]
    held_out = [example for example in own if example.held_out]
    export(network, tokenizer, texts, held_out, output_path(arguments.models, MODELS / "reader"))


def _taught(labelled: list[Example], arguments: argparse.Namespace) -> list[Example]:
    """What the teacher labels. It is kept, as a new language or more labels in one need no new teacher."""
    if not (kept := arguments.work / "taught.pickle").exists():
        teacher, tokenizer = start_from(arguments.teacher, TEACHERS_DEPTH)
        plan = TEACHERS_PLAN._replace(steps=arguments.teacher_steps)
        fit(teacher, tokenizer, labelled, plan, arguments.work / "teacher.pt")
        count, known = scaled(_UNLABELLED, arguments.scale), {each.text for each in labelled}
        examples = [each for each in labelled if each.source in _RELABELLED]
        examples += [*unlabelled_examples(arguments.data, count, known), *english_originals(arguments.data)]
        kept.write_bytes(pickle.dumps(teach(teacher, tokenizer, examples)))
    taught: list[Example] = pickle.loads(kept.read_bytes())
    return taught


if __name__ == "__main__":
    main()
