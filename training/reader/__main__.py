"""Train the careful reader, and write it as int8 ONNX."""

from pathlib import Path

import torch

from hermes_nlp.models import MODELS
from hermes_nlp.reader.encoding import LONGEST
from training.arguments import add_scale, output_path, scaled, training_parser
from training.data import read_rows, train_file
from training.reader.examples import PUBLIC_FILES, own_examples, relation_examples, tone_examples
from training.reader.exporting import export
from training.reader.fitting import fit
from training.reader.labelled import LABELS
from training.reader.network import Network
from training.reader.patterns import pattern_examples
from training.reader.sources import LANGUAGE_FILES, SOURCE_FILES
from training.words.encoder import add_encoder, load_encoder

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_STEPS = 4600
_FROM_EACH_PATTERN, _FROM_EACH_TONE_PATTERN = 50, 60
_OTHER_TEXTS = ("text/ntrex", "text/wikinews-it", "ner/germeval-de", "ner/winer-fr", "ner/ancora-es", "ner/bosque-pt")
_VOCABULARY_FILES = (*(train_file(f"languages/{name}") for name in _OTHER_TEXTS), train_file("risk/unlabelled"))
NEEDS = (*SOURCE_FILES, *LANGUAGE_FILES.values(), *PUBLIC_FILES, *_VOCABULARY_FILES)


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    parser.add_argument("work", type=Path, help="a folder for the checkpoint, from which a later run goes on")
    parser.add_argument("--steps", type=int, default=_STEPS, help="train until this many are taken (%(default)s)")
    parser.add_argument("--labels", type=Path, default=LABELS, help="the folder of labels (default: the project's)")
    add_encoder(parser, _ENCODER)
    add_scale(parser)
    arguments = parser.parse_args()
    data = arguments.data

    own = list(own_examples(data, arguments.labels))
    examples = [
        *own,
        *pattern_examples(scaled(_FROM_EACH_PATTERN, arguments.scale)),
        *tone_examples(data, scaled(_FROM_EACH_TONE_PATTERN, arguments.scale)),
        *relation_examples(data),
    ]
    torch.manual_seed(0)
    wrapped, encoder = load_encoder(arguments.encoder)
    tokenizer, network = wrapped.backend_tokenizer, Network(encoder)
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST)
    arguments.work.mkdir(parents=True, exist_ok=True)
    trained_on = [example for example in examples if not example.held_out]
    fit(network, tokenizer, trained_on, arguments.steps, arguments.work / "reader.pt")

    texts = [example.text for example in examples]
    texts += [line for file in _VOCABULARY_FILES for row in read_rows(data / file) for line in row["text"].split(". ")]
    held_out = [example for example in own if example.held_out]
    export(network, tokenizer, texts, held_out, output_path(arguments.models, MODELS / "reader"))


if __name__ == "__main__":
    main()
