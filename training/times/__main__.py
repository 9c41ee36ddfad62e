"""Rebuild the shipped time tagger: ``python -m training.times``."""

from pathlib import Path

from hermes.errors import Unreadable
from hermes_nlp.times.corpus import Sentence, read_sentences
from hermes_nlp.times.tagging.model import SHIPPED
from hermes_nlp.times.tagging.training import train
from training.times.generator import Generator

GENERATED = {"en": 60_000, "it": 10_000, "es": 10_000, "fr": 10_000, "de": 14_000}
WRITTEN_WEIGHT = 20


def written_sentences() -> list[Sentence]:
    sentences = []
    for path in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        for sentence in read_sentences(path, path.stem):
            if isinstance(sentence, Unreadable):
                raise SystemExit(f"{sentence.origin}: {sentence.cause}")
            sentences.append(sentence)
    return sentences


def main() -> None:
    sentences = written_sentences() * WRITTEN_WEIGHT
    for language, count in GENERATED.items():
        sentences += Generator(language).sentences(count)
    model = train(sentences, order=2, window=2)
    model.save(SHIPPED)
    print(f"{len(sentences):,} sentences, {len(model.arrays.pair_costs)} states, {len(model.header.symbols)} symbols")


if __name__ == "__main__":
    main()
