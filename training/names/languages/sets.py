"""Read the labelled sets and the tables of names, and bring them to one way of cutting and typing names."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from training.data import read_rows, train_file
from training.names.corpus import BITS, NO_NAME, ORGANISATION, OTHER, PERSON, PLACE, Example, bare_title, coined
from training.reader.invented import load_written

_PLACES = train_file("languages/names/natural-earth")
NAME_FILES = (train_file("languages/names/dbpedia"), train_file("languages/names/wikikge"), _PLACES)

# Some sets have stray spaces beside their names, by which a model would learn to find them.
_STRAY_SPACE = re.compile(r" (?=[.,)])|(?<=\() |(?<=[^\W\d][’']) (?=\w)|(?<=\w) (?=' )|(?<=\w ') ")
_COMPOUND = re.compile(r"(?:(?:Ex|Alt|Anti|Pro|Nicht)-|[a-zäöü]+-)?(.+?)-[^-]*[a-zäöüß][^-]*")
_COINED = 0.35  # The share of replaced names that are made up, as most names in the news are in no table.
_ADJECTIVAL = "US"  # In "US-Präsident" it means "American".


def labelled_file(name: str) -> str:
    return train_file(f"languages/ner/{name}")


def labelled(data: Path, name: str) -> Iterator[Example]:
    """The paragraphs of one of the sets in ``languages/ner``."""
    rows = read_rows(data / labelled_file(name))
    has_others = any(label["type"] == "MISC" for row in rows for label in row["entities"])
    for row in rows:
        labels = [label for each in row["entities"] if (label := _label(row["text"], each))]
        for line in re.finditer(r".+", row["text"]):
            at, stop = line.span()
            inside = [(start - at, end - at, kind) for start, end, kind in labels if at <= start < end <= stop]
            yield _respaced(Example(line[0], inside, NO_NAME if has_others else OTHER))


def sample(data: Path, name: str, length: int) -> Iterator[Example]:
    """Paragraphs of a labelled set that have names, up to about this many characters."""
    examples = [example for example in labelled(data, name) if example.labels]
    random.Random(0).shuffle(examples)
    for example in examples:
        if length < 0:
            break
        length -= len(example.text)
        yield example


def parties(language: str) -> Iterator[Example]:
    """The careful reader's written sentences, whose labels mark every person and organisation but do not say which."""
    for sentence in load_written():
        if sentence.document.source == f"written-{language}":
            names = [party for party in sentence.parties if not party.name]
            yield Example(
                sentence.text, [(each.start, each.end, PERSON | ORGANISATION) for each in names], PLACE | OTHER
            )


def known_names(data: Path, language: str, types: Mapping[str, int]) -> dict[str, int]:
    """The type of each name in the language's tables, and then of each English title, as most names are the same."""
    names = {}
    for file in NAME_FILES:
        for row in read_rows(data / file):
            if row["language"] == language and (kind := PLACE if file == _PLACES else types.get(row["title"])):
                names[bare_title(row["name"])] = kind
    return names | {
        name: kind for title, kind in types.items() if kind != OTHER and (name := bare_title(title)) not in names
    }


def renamed(examples: Iterable[Example], names: Mapping[str, int], rng: random.Random) -> Iterator[Example]:
    """Copies in which people, and other names of one word, are replaced, so that the words around a name must tell."""
    people = [name.split() for name, kind in names.items() if kind == PERSON and " " in name]
    short = {
        bit: [name for name, kind in names.items() if kind == bit and " " not in name] for bit in (ORGANISATION, PLACE)
    }

    def unknown_at_times(pair: list[str]) -> str:
        return coined(*pair) if rng.random() < _COINED else pair[0]

    for example in examples:
        text, labels, done, is_changed = "", [], 0, False
        for start, end, kind in sorted(example.labels):
            name = old = example.text[start:end]
            if kind == PERSON:
                surname = unknown_at_times([rng.choice(people)[-1] for _ in range(2)])
                name = (
                    f"{unknown_at_times([rng.choice(people)[0] for _ in range(2)])} {surname}"
                    if " " in old
                    else surname
                )
            elif short.get(kind) and old.istitle() and " " not in old and old in names:
                name = unknown_at_times(rng.choices(short[kind], k=2))
            text += example.text[done:start]
            labels.append((len(text), len(text) + len(name), kind))
            text, done, is_changed = text + name, end, is_changed or name != old
        if is_changed:
            yield Example(text + example.text[done:], labels, example.unlabelled)


def _label(text: str, label: Mapping[str, Any]) -> tuple[int, int, int] | None:
    """An adjective is no name, and of a compound such as "VW-Chef" only the name is one."""
    start, end, fine = label["start"], label["end"], label.get("fine", "")
    words = text[start:end]
    if fine.endswith("DERIV") or (label["type"] == "MISC" and words.islower()):
        return None
    if not fine.endswith("PART"):
        return start, end, BITS[label["type"]]
    compound = _COMPOUND.fullmatch(words)
    if not compound or compound[1].startswith(_ADJECTIVAL):
        return None
    return start + compound.start(1), start + compound.end(1), BITS.get(fine.removesuffix("PART"), OTHER)


def _respaced(example: Example) -> Example:
    stray = [space.start() for space in _STRAY_SPACE.finditer(example.text)]

    def moved(offset: int) -> int:
        return offset - sum(space < offset for space in stray)

    labels = [(moved(start), moved(end), kind) for start, end, kind in example.labels]
    return Example(_STRAY_SPACE.sub("", example.text), labels, example.unlabelled)
