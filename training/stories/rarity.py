"""Count how rare each English term is in news: ``python -m training.stories.rarity DATA``."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hermes_nlp.features.terms import RARITY_FILE, RARITY_SCALE, RARITY_SLOTS, weigh_terms
from hermes_nlp.text.tokens import tokenise

ITEMS_A_DOCUMENT = 10
"""The news summaries are a sentence or two long, so several are counted as one article."""


def texts(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def documents(data: Path) -> Iterator[str]:
    items = texts(data / "topics/current-events.train.jsonl.gz")
    for first in range(0, len(items), ITEMS_A_DOCUMENT):
        yield " ".join(items[first : first + ITEMS_A_DOCUMENT])


def main(data: Path) -> None:
    counts, total = np.zeros(RARITY_SLOTS), 0
    for text in documents(data):
        counts[weigh_terms(tokenise(text), None).hashes % RARITY_SLOTS] += 1
        total += 1
    rarity = np.log((total + 2) / (counts + 2))
    RARITY_FILE.parent.mkdir(exist_ok=True)
    np.save(RARITY_FILE, np.rint(rarity * RARITY_SCALE).astype(np.uint8))
    print(f"Counted {np.count_nonzero(counts):,} terms in {total:,} documents.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
