"""Analysts' verdicts on findings. The stories stage applies them to every version of a document that passes it.

A document's verdicts share a row, so that one read finds them and one removal erases them. Each has its own column,
so that two analysts never overwrite each other. They hold hashes, and no text.
"""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Literal

import msgspec
from msgspec.structs import replace

from hermes.messages import Risk, RiskStage, RiskType, TaggedDocument
from hermes.ports.store import Cell, Store

Ruling = Literal["confirmed", "wrong"]

_ROWS = "verdicts/"
_FORMAT = "v1/"  # Each column's name starts with it.
_LEAST_ALIKE = 0.6  # The share of their words that a sentence and its light edit have in common.


class Verdict(msgspec.Struct):
    """What an analyst said of a finding."""

    ruling: Ruling
    user: str
    time: datetime


class Saved(msgspec.Struct):
    """A verdict, and what tells its finding again once offsets, links or the model have changed."""

    verdict: Verdict
    type: RiskType
    stage: RiskStage
    entity: int
    mention: int
    words: frozenset[int]
    """Hashes of the party's name, of how the text wrote it, and of the words of the evidence."""
    revision: int


Row = Mapping[str, Saved]
"""A document's verdicts, by column."""

_decode = msgspec.json.Decoder(Saved).decode


class Verdicts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def rows(self, ids: Iterable[str]) -> dict[str, dict[str, Saved]]:
        """Those of the documents that have, or once had, any."""
        rows: dict[str, dict[str, Saved]] = defaultdict(dict)
        for cell in self._store.get("records", keys) if (keys := [_ROWS + each for each in ids]) else ():
            row = rows[cell.key.removeprefix(_ROWS)]
            if cell.value and cell.column.startswith(_FORMAT):
                row[cell.column] = _decode(cell.value)
        return dict(rows)

    def save(self, document: TaggedDocument, risks: Sequence[Risk], verdict: Verdict | None) -> None:
        """Give some of a document's findings a verdict, or with None, take theirs away."""
        row = self.rows([document.id]).get(document.id, {})
        values = {column: b"" for risk in risks for column in row if _is_about(row[column], document, risk)}
        if verdict:
            values |= {_FORMAT + finding_key(document, risk): _encoded(verdict, document, risk) for risk in risks}
        now = time.time_ns()
        self._store.put("records", [Cell(_ROWS + document.id, column, now, value) for column, value in values.items()])

    def erase(self, ids: Sequence[str]) -> None:
        if ids:
            self._store.remove("records", [_ROWS + each for each in ids])


def finding_id(document: TaggedDocument, risk: Risk) -> str:
    return f"{document.id}:{finding_key(document, risk)}"


def finding_key(document: TaggedDocument, risk: Risk) -> str:
    """Tells a finding from the others of its document, in which a party has at most one of each type."""
    return f"{_hash(f'{document.entities[risk.entity].name} {risk.type}'):08x}"


def every_risk(document: TaggedDocument) -> list[Risk]:
    """Those that were marked wrong too."""
    return [*document.risks, *document.wrong_risks]


def verdict_on(document: TaggedDocument, risk: Risk, row: Row) -> Verdict | None:
    """The latest of a document's verdicts that is about this finding."""
    verdicts = (saved.verdict for saved in row.values() if _is_about(saved, document, risk))
    return max(verdicts, key=lambda verdict: verdict.time, default=None)


def judged(document: TaggedDocument, row: Row) -> TaggedDocument:
    """The document with its confirmed risks marked, and its wrong ones set apart."""
    kept: list[Risk] = []
    wrong: list[Risk] = []
    for risk in (*every_risk(document), *_missed(document, row)):
        ruling = verdict.ruling if (verdict := verdict_on(document, risk, row)) else None
        (wrong if ruling == "wrong" else kept).append(replace(risk, confirmed=ruling == "confirmed"))
    return replace(document, risks=kept, wrong_risks=wrong)


def _missed(document: TaggedDocument, row: Row) -> Iterator[Risk]:
    """The confirmed findings that the reader no longer gives, although their parties and sentences are still there."""
    for saved in row.values():
        if saved.verdict.ruling != "confirmed" or any(
            _is_about(saved, document, each) for each in every_risk(document)
        ):
            continue
        entities = (at for at, each in enumerate(document.entities) if _hash(each.name) == saved.entity)
        mentions = (at for at, each in enumerate(document.mentions) if _hash(document.words(each)) == saved.mention)
        sentences = (at for at in (None, *range(len(document.sentences))) if _words(document, at) == saved.words)
        for entity, mention, sentence in islice(zip(entities, mentions, sentences, strict=False), 1):
            if not any((each.entity, each.type) == (entity, saved.type) for each in every_risk(document)):
                yield Risk(entity, mention, saved.type, saved.stage, sentence, 1.0)


def _encoded(verdict: Verdict, document: TaggedDocument, risk: Risk) -> bytes:
    hashes = *_party(document, risk), _words(document, risk.sentence)
    return msgspec.json.encode(Saved(verdict, risk.type, risk.stage, *hashes, document.revision))


def _is_about(saved: Saved, document: TaggedDocument, risk: Risk) -> bool:
    """After an edit, the evidence must be much the same: no verdict may hide or vouch for what nobody has read."""
    entity, mention = _party(document, risk)
    is_relinked = mention == saved.mention and all(_hash(each.name) != saved.entity for each in document.entities)
    if risk.type != saved.type or not (entity == saved.entity or is_relinked):
        return False
    words = _words(document, risk.sentence)
    is_alike = risk.stage == saved.stage and len(words & saved.words) >= _LEAST_ALIKE * len(words | saved.words)
    return document.revision == saved.revision or words == saved.words or is_alike


def _party(document: TaggedDocument, risk: Risk) -> tuple[int, int]:
    return _hash(document.entities[risk.entity].name), _hash(document.words(document.mentions[risk.mention]))


def _words(document: TaggedDocument, sentence: int | None) -> frozenset[int]:
    return frozenset(map(_hash, re.findall(r"\w+", document.sentence(sentence).casefold())))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
