"""Count the words by which a language's compounds are split: ``python -m training.compounds DATA``."""

import argparse
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hermes.query import analysis
from hermes.query.compounds import FOLDER, words_file
from training.data import folder_with, read_rows, train_file

TEXTS = {
    file.stem: [train_file(f"languages/{name}") for name in tomllib.loads(file.read_text("utf-8"))["texts"]]
    for file in sorted(FOLDER.glob("*.toml"))
}
NEEDS = tuple(file for files in TEXTS.values() for file in files)

_WORD = re.compile(r"(?<=\w[ ,-])[^\W\d_]{3,20}\b|(?<=\w, )[^\W\d_]{3,20}\b")  # Not a sentence's first.
_LENGTHS_SEEN_ONCE = range(6, 13)  # A shorter noun that was seen once is often a slip, and a longer one a compound.
_NAMES = ("PER", "LOC")


def word_lines(rows: Iterable[dict[str, Any]], language: str) -> list[str]:
    """Commonest first. A word is a noun if it often has a capital where no name is marked."""
    small, capital, named = Counter[str](), Counter[str](), Counter[str]()
    for row in rows:
        names = [range(each["start"], each["end"]) for each in row.get("entities", ()) if each["type"] in _NAMES]
        for found in _WORD.finditer(row["text"]):
            is_name = any(found.start() in name for name in names)
            counts = small if found[0].islower() else named if is_name else capital
            counts["".join(analysis.unstemmed(found[0], language))] += 1
    is_noun = {word for word, count in capital.items() if 3 * count > small[word] + named[word]}
    return [
        f"{word.capitalize() if word in is_noun else word} {count.bit_length()}"
        for word, count in sorted((small + capital).items(), key=lambda item: (-item[1].bit_length(), item[0]))
        if count > 1 or (word in is_noun and len(word) in _LENGTHS_SEEN_ONCE)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*NEEDS), help="the folder that docs/data.md describes")
    parser.add_argument("--out", type=Path, default=FOLDER, help="where to write the lists (default: the shipped ones)")
    arguments = parser.parse_args()
    for language, files in TEXTS.items():
        rows = (row for file in files for row in read_rows(arguments.data / file) if row["language"] == language)
        lines = word_lines(rows, language)
        (arguments.out / words_file(language)).write_text("\n".join(lines) + "\n", "utf-8")
        print(f"{language}: {len(lines):,} words.")


if __name__ == "__main__":
    main()
