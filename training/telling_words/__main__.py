"""List the words that tell a short text's language: ``python -m training.telling_words``."""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path

import wordfreq

from hermes_cleaner.language import COMMON_WORDS, TELLING_WORDS

_WORDS = 20_000  # Of each language. These reach the verbs of headlines, and keep the file small.
_SHORTEST = 4  # Letters. Shorter words are often abbreviations, and the commonest are in common_words.toml.
_RIVAL_SHARE = 0.1  # A language that uses a word this often, beside the one that uses it most, has it too.


def word_lines(languages: list[str], count: int) -> list[str]:
    """A line for each set of languages: their codes, a colon, and the words that no other language has."""
    wanted = {word for code in languages for word in wordfreq.top_n_list(code, count) if len(word) >= _SHORTEST}
    uses: dict[str, dict[str, float]] = {word: {} for word in sorted(wanted) if word.isalpha()}
    for code in wordfreq.available_languages("small"):
        frequencies = wordfreq.get_frequency_dict(code, "small")
        for word in uses.keys() & frequencies.keys():
            uses[word][code] = frequencies[word]
    words = defaultdict(list)
    for word, shares in uses.items():
        users = sorted(code for code, share in shares.items() if share >= _RIVAL_SHARE * max(shares.values()))
        if users and set(users) <= set(languages):
            words[" ".join(users)].append(word)
    return [f"{users}: {' '.join(listed)}" for users, listed in sorted(words.items())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TELLING_WORDS, help="the file to write (default: the shipped one)")
    parser.add_argument("--words", type=int, default=_WORDS, help="how many of each language to consider")
    arguments = parser.parse_args()
    lines = word_lines(list(tomllib.loads(COMMON_WORDS.read_text("utf-8"))), arguments.words)
    arguments.out.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
