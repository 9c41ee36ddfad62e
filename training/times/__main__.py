"""Rebuild the shipped time tagger: ``python -m training.times DATA``."""

from pathlib import Path

from msgspec.structs import replace

from hermes.errors import Unreadable
from hermes_nlp.times.corpus import Sentence, read_sentences
from hermes_nlp.times.lexicon import LANGUAGES, read_data
from hermes_nlp.times.tagging.model import SHIPPED
from hermes_nlp.times.tagging.training import estimate, observe
from training.arguments import add_scale, output_path, scaled, training_parser
from training.times.generator import Generator
from training.times.public import NEEDS, public_sentences

ORDER, WINDOW = 2, 2  # As `hermes time train` takes them: the labels of history, and the words of context.
DRAWN = 25_000  # Sentences from the grammar, unless a language's ``drawn_sentences`` asks for more.
# How many times each of these is counted, so that the few are not lost among the generated ones.
WRITTEN_WEIGHT, PUBLIC_WEIGHT = 50, 3


def written_sentences() -> list[Sentence]:
    sentences = []
    for path in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        for sentence in read_sentences(path, path.stem):
            if isinstance(sentence, Unreadable):
                raise SystemExit(f"{sentence.origin}: {sentence.cause}")
            sentences.append(sentence)
    return sentences


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    add_scale(parser)
    arguments = parser.parse_args()
    written = [observe(sentence) for sentence in written_sentences()]
    observed = written * WRITTEN_WEIGHT
    for language in LANGUAGES:
        count = read_data(language)["habits"].get("drawn_sentences", DRAWN)
        observed += map(observe, Generator(language).sentences(scaled(count, arguments.scale)))
    first = replace(estimate(observed, list(LANGUAGES), ORDER, WINDOW), is_own=False)
    public = [observe(sentence) for sentence in public_sentences(arguments.data, first)]
    model = estimate(observed + public * PUBLIC_WEIGHT, list(LANGUAGES), ORDER, WINDOW)
    model.save(output_path(arguments.models, SHIPPED))
    print(f"{len(written)} written and {len(public):,} public sentences; {len(model.arrays.pair_costs)} states")


if __name__ == "__main__":
    main()
