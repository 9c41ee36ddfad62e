"""Work out how rare each term is, in English and in other languages: ``python -m training.stories DATA``."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hermes_nlp.features.terms import RARITY_FILE, weigh_terms
from hermes_nlp.text.tokens import tokenise
from training.arguments import output_path, training_parser
from training.data import read_rows, train_file
from training.stories.rarity import as_rarity, listed_languages, listed_rarity

SETS = (
    "topics/current-events",
    "sentiment/newsmtsc",
    "sentiment/sentfin",
    "sentiment/finentity",
    "sentiment/vader-nyt",
    "ner/gum",
    "ner/uner-ewt",
    "ner/btc",
)
NEEDS = tuple(map(train_file, SETS))
DOCUMENT_CHARACTERS = 1500
"""Most of the texts are single sentences, so neighbours are joined and counted as one document."""
RARITY_SLOTS = 2**18  # Terms are hashed into a table small enough to stay in the processor's cache.


def documents(path: Path) -> Iterator[str]:
    """A set's distinct texts, joined into documents."""
    document = ""
    for text in dict.fromkeys(row["text"] for row in read_rows(path)):
        document += f"{text}\n\n"
        if len(document) > DOCUMENT_CHARACTERS:
            yield document
            document = ""


def main() -> None:
    parser = training_parser(__doc__, NEEDS)
    parser.add_argument("--only", nargs="+", metavar="CODE", help="the languages to do beside English (default: all)")
    arguments = parser.parse_args()
    counts, total = np.zeros(RARITY_SLOTS), 0
    for file in NEEDS:
        for text in documents(arguments.data / file):
            counts[weigh_terms(tokenise(text), None).hashes % RARITY_SLOTS] += 1
            total += 1
    file = output_path(arguments.models, RARITY_FILE)
    np.save(file, as_rarity((counts + 2) / (total + 2)))
    print(f"Counted {np.count_nonzero(counts):,} English terms in {total:,} documents.")
    for language, listed_as in listed_languages().items():
        if not arguments.only or language in arguments.only:
            np.save(file.with_name(file.name.replace("-en.", f"-{language}.")), listed_rarity(listed_as))


if __name__ == "__main__":
    main()
