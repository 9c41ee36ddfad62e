"""Analysts' verdicts on findings. The stories stage applies them to every version of a document that passes it.

A document's verdicts share a row, so that one read finds them and one removal erases them. Each has its own column,
so that two analysts never overwrite each other. They hold hashes, and no text.
"""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec.structs import replace

from hermes.messages import Risk, RiskType, TaggedDocument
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
        for risk in risks if verdict else ():
            assert verdict
            saved = Saved(verdict, risk.type, *_party(document, risk), _words(document, risk), document.revision)
            values[_FORMAT + finding_key(document, risk)] = msgspec.json.encode(saved)
        now = time.time_ns()
        self._store.put("records", [Cell(_ROWS + document.id, column, now, value) for column, value in values.items()])

    def erase(self, ids: Sequence[str]) -> None:
        if ids:
            self._store.remove("records", [_ROWS + each for each in ids])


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
    for risk in every_risk(document):
        ruling = verdict.ruling if (verdict := verdict_on(document, risk, row)) else None
        (wrong if ruling == "wrong" else kept).append(replace(risk, confirmed=ruling == "confirmed"))
    return replace(document, risks=kept, wrong_risks=wrong)


def _is_about(saved: Saved, document: TaggedDocument, risk: Risk) -> bool:
    """After an edit, the evidence must be much the same: no verdict may hide or vouch for what nobody has read."""
    entity, mention = _party(document, risk)
    is_relinked = mention == saved.mention and all(_hash(each.name) != saved.entity for each in document.entities)
    if risk.type != saved.type or not (entity == saved.entity or is_relinked):
        return False
    words = _words(document, risk)
    return document.revision == saved.revision or len(words & saved.words) >= _LEAST_ALIKE * len(words | saved.words)


def _party(document: TaggedDocument, risk: Risk) -> tuple[int, int]:
    return _hash(document.entities[risk.entity].name), _hash(document.words(document.mentions[risk.mention]))


def _words(document: TaggedDocument, risk: Risk) -> frozenset[int]:
    return frozenset(map(_hash, re.findall(r"\w+", document.sentence(risk.sentence).casefold())))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
