"""Count how rare each English term is: ``python -m training.stories.rarity DATA``."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hermes_nlp.features.terms import RARITY_FILE, RARITY_SCALE, RARITY_SLOTS, weigh_terms
from hermes_nlp.text.tokens import tokenise
from training.rows import read_rows

SETS = (
    "topics/current-events.train",
    "sentiment/newsmtsc.train",
    "sentiment/sentfin.train",
    "sentiment/finentity.train",
    "sentiment/vader-nyt.train",
    "ner/gum.train",
    "ner/uner-ewt.train",
    "ner/btc.train",
)
DOCUMENT_CHARACTERS = 1500
"""Most of the texts are single sentences, so neighbours are joined and counted as one document."""
FLATTENING = 0.8
"""Plain inverse document frequency trusts one rare word too much."""


def documents(path: Path) -> Iterator[str]:
    document = ""
    for text in dict.fromkeys(row["text"] for row in read_rows(path)):
        document += f"{text}\n\n"
        if len(document) > DOCUMENT_CHARACTERS:
            yield document
            document = ""


def main(data: Path) -> None:
    counts, total = np.zeros(RARITY_SLOTS), 0
    for name in SETS:
        for text in documents(data / f"{name}.jsonl.gz"):
            counts[weigh_terms(tokenise(text), None).hashes % RARITY_SLOTS] += 1
            total += 1
    rarity = np.log((total + 2) / (counts + 2)) ** FLATTENING
    np.save(RARITY_FILE, np.rint(rarity * RARITY_SCALE).astype(np.uint8))
    print(f"Counted {np.count_nonzero(counts):,} terms in {total:,} documents.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
