"""What the reader learns from: the project's own labels, and the public sets of tone and relations."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hermes_nlp.reader.encoding import Subject
from hermes_nlp.reader.wording import load_wordings
from training.data import read_rows, train_file
from training.reader.drawing import parties_in
from training.reader.invented import load_written
from training.reader.labelled import Party, load
from training.reader.relations import RELATIONS, Relations, load_relations
from training.sentiment.examples import CERTAIN, LABELLED_FILES, UNLABELLED, Probabilities, public_examples
from training.sentiment.patterns import written_examples

_GERMAN, _FEWREL, _REDOCRED = map(train_file, ("languages/sentiment/gerntsa-de", "facts/fewrel", "facts/redocred"))
PUBLIC_FILES = (*LABELLED_FILES, _GERMAN, _FEWREL, _REDOCRED)

# Wikidata's relations that say the same as one of ours, and whether head and tail change places.
_SAME_AS = {name: (name, False) for name in RELATIONS} | {
    "mother": ("child", True),
    "father": ("child", True),
    "parent organization": ("owned by", False),
    "subsidiary": ("owned by", True),
}


class Asked(NamedTuple):
    """A subject with its labels. Only one with a ``party`` teaches types of risk, stages and events."""

    subject: Subject
    tone: Probabilities = UNLABELLED
    party: Party | None = None
    at_risk: float | None = None
    """The teacher's probability that it has a risk."""


class Example(NamedTuple):
    source: str
    text: str
    asked: list[Asked]
    tone: Probabilities = UNLABELLED
    relations: Relations | None = None
    """Every relation between the subjects, or None if they were not labelled."""
    document: str = ""
    likely_relations: np.ndarray | None = None
    """The teacher's probability of each, by head, tail and type."""

    @property
    def held_out(self) -> bool:
        """One document in 16 is kept from training, to choose thresholds by and to read errors in."""
        return zlib.crc32((self.document or self.text).encode()) % 16 == 0


def own_examples(data: Path, labels: Path) -> Iterator[Example]:
    for sentence in (*load(data, labels), *load_written()):
        asked = [
            Asked(Subject(party.start, party.end, party.name is None), CERTAIN[party.tone], party)
            for party in sentence.parties
        ]
        if asked:
            is_english = sentence.document.source.removeprefix("written-") not in load_wordings().keys() - {"en"}
            yield Example("own" if is_english else "own abroad", sentence.text, asked, document=sentence.document.id)
    for document, text, names, relations in load_relations(data, labels):
        asked = [Asked(Subject(start, end, not is_place)) for start, end, is_place in names]
        yield Example("own relations", text, asked, relations=relations, document=document)


def tone_examples(data: Path, written: int) -> Iterator[Example]:
    """The public sets, with every party hidden as it will be in use, and ``written`` texts from each tone pattern."""
    for each in (*public_examples(data), *written_examples(written)):
        asked = [Asked(_subject(each.text, start, end), tone) for start, end, tone in each.targets]
        is_written = each.source == "written"
        asked += [
            Asked(Subject(start, end))
            for start, end in ([] if is_written else parties_in(each.text))
            if not any(start < target.end and target.start < end for target in each.targets)
        ]
        yield Example("written tone" if is_written else each.source, each.text, apart(asked), each.tone)
    german = defaultdict(list)
    for row in read_rows(data / _GERMAN):
        german[row["text"]].append(Asked(_subject(row["text"], **row["target"]), CERTAIN[row["label"]]))
    yield from (Example("gerntsa", text, apart(asked)) for text, asked in german.items())


def relation_examples(data: Path) -> Iterator[Example]:
    """Sentences that hold one of our relations, or a family tie or membership that is none of them."""
    for row in read_rows(data / _FEWREL):
        if row["relations"][0]["type"] in (*_SAME_AS, "part of"):
            yield _related("fewrel", row, 0, len(row["text"]))
    for row in read_rows(data / _REDOCRED):
        ends = [0, *(stop.end() for stop in re.finditer(r" \. ", row["text"])), len(row["text"])]
        yield from (each for span in pairwise(ends) if (each := _related("redocred", row, *span)).relations)


def _related(source: str, row: dict[str, Any], start: int, end: int) -> Example:
    entity_at = {
        Subject(span["start"] - start, span["end"] - start, entity["type"] != "LOC"): number
        for number, entity in enumerate(row["entities"])
        for span in entity["mentions"]
        if start <= span["start"] < span["end"] <= end and entity["type"] in (None, "PER", "ORG", "LOC")
    }
    asked = apart([Asked(subject) for subject in entity_at])
    place = {entity_at[each.subject]: number for number, each in enumerate(asked)}
    relations = set()
    for relation in row["relations"]:
        if relation["type"] in _SAME_AS and place.keys() >= {relation["head"], relation["tail"]}:
            name, turned = _SAME_AS[relation["type"]]
            head, tail = place[relation["head"]], place[relation["tail"]]
            head, tail = sorted((head, tail)) if name == "spouse" else (tail, head) if turned else (head, tail)
            relations.add((name, head, tail))
    return Example(source, row["text"][start:end], asked, relations=frozenset(relations), document=row["id"])


def _subject(text: str, start: int, end: int) -> Subject:
    return Subject(start, end, not text[start:end].islower())


def apart(asked: list[Asked]) -> list[Asked]:
    """In order, less any that overlaps an earlier one."""
    kept: list[Asked] = []
    for each in sorted(asked, key=lambda each: each.subject):
        if not kept or kept[-1].subject.end <= each.subject.start:
            kept.append(each)
    return kept
