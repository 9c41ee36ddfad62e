"""Count how often the knowledge base's names are everyday words in another language: "Gift", "Este", "La paz"."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hermes_nlp.kb.keys import name_key
from training.data import read_rows

_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 2  # Longer names are seldom everyday phrases.
_LEAST_USES = 2  # One may be a slip of the writer's, or a wrong label.


def everyday_shares(
    files: list[Path], language: str, letters: NDArray[np.uint16], keys: Container[int]
) -> dict[int, float]:
    """For each key that is used as everyday words, the share of its uses that are."""
    rows = (row for file in files for row in read_rows(file) if row["language"] == language)
    uses = Counter(use for row in rows for use in _uses(row))
    everyday, named = Counter[int](), Counter[int]()
    for (words, is_everyday), count in uses.items():
        if (key := name_key(words, letters)) in keys:
            (everyday if is_everyday else named)[key] += count
    return {key: count / (count + named[key]) for key, count in everyday.items() if count >= _LEAST_USES}


def _uses(row: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Runs of words, each with whether it is everyday: by its small letters, or by lying outside every label."""
    text, labelled = row["text"], "entities" in row
    inside = {at for name in row.get("entities", ()) for at in range(name["start"], name["end"])}
    words = list(_WORD.finditer(text))
    for index, first in enumerate(words):
        for count, last in enumerate(words[index : index + _MOST_WORDS]):
            written = text[first.start() : last.end()]
            if written.count(" ") != count:
                break
            if written.isupper() and len(written) > 1:  # Sets often leave acronyms unlabelled.
                yield written, False
            elif written.islower() or (labelled and first.start() not in inside and last.start() not in inside):
                yield written, True
            elif first.start() in inside or (index and not labelled and last[0].istitle() and first[0].istitle()):
                yield written, False
