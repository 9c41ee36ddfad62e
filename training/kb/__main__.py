"""Rebuild the starter knowledge base."""

import argparse
import gc
from pathlib import Path

from hermes_nlp.kb import STARTER, KnowledgeBase
from training.kb.curated import read_curated
from training.kb.pages import is_held_out
from training.kb.sample import read_sample
from training.kb.selection import Selection
from training.kb.starter import Starter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wikipedia/ and news/")
    parser.add_argument("--out", type=Path, default=STARTER)
    parser.add_argument("--held-out", type=Path, help="also write one without an eighth of the pages, for training")
    arguments = parser.parse_args()

    gc.disable()  # Millions of small containers and no cycles: collecting would double the time.
    sample, curated = read_sample(arguments.data), read_curated()
    starter = Starter(sample, curated, Selection(arguments.data, sample, curated))
    starter.write(arguments.out, lambda title: False)
    if arguments.held_out:
        starter.write(arguments.held_out, is_held_out)
    base = KnowledgeBase(arguments.out)
    print(
        f"{len(base):,} entities ({len(curated):,} curated), {len(base.names.keys):,} names, {base.file.size:,} bytes"
    )


if __name__ == "__main__":
    main()
