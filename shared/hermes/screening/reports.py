"""A screening as plain text, as a page to forward, as a table, and as JSON."""

import textwrap
from collections.abc import Iterator
from typing import Literal

import msgspec

from hermes.messages.identity import SHORT_ID
from hermes.process.progress import counted
from hermes.screening import wording
from hermes.screening.page import as_html
from hermes.screening.results import Matter, Screened, Screening
from hermes.spreadsheets import LONGEST_CELL, csv_header, csv_rows

Format = Literal["text", "html", "csv", "json"]

MEDIA_TYPES: dict[Format, str] = {
    "text": "text/plain; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
}
COLUMNS = (
    *("name", "status", "entity", "qid", "outcome", "documents_read", "documents_unread", "summary", "resolution"),
    *("party", "type", "other_types", "stage", "severity", "first", "last", "documents", "confirmed", "doubtful"),
    *("evidence", "finding", "sources", "links"),
)

_WIDTH = 100


def render(screening: Screening, format_name: Format) -> bytes:
    if format_name == "json":
        return msgspec.json.encode(screening) + b"\n"
    if format_name == "csv":
        return csv_header(COLUMNS) + csv_rows([row.get(name) for name in COLUMNS] for row in rows(screening))
    return (as_html if format_name == "html" else as_text)(screening).encode(errors="replace")


def as_text(screening: Screening, *, only_matters: bool = False) -> str:
    """With ``only_matters``, the parties that have none are only counted."""
    lines = [wording.title(screening), *_wrapped(wording.terms(screening)), *_wrapped(screening.summary)]
    for party in wording.by_concern(screening, only_matters=only_matters):
        lines += ["", *_wrapped(party.name)]
        lines += [*_wrapped(wording.taken_for(party.resolution), 2), *_wrapped(party.summary, 2)]
        for number, matter in enumerate(party.matters, 1):
            lines += ["", f"  {number}. {wording.heading(matter)}"]
            lines += _matter_lines(party, matter)
        for finding in (each for matter in party.wrong for each in matter.findings):
            lines.append(f"  Marked wrong: {finding.type}, {wording.when(finding)} · {_short(finding.id)}")
    return "\n".join([*lines, "", *_wrapped(wording.CAUTION), ""])


def rows(screening: Screening) -> Iterator[dict[str, object]]:
    """One for each matter, and one for each party that has none, with keys from ``COLUMNS``."""
    for party in wording.by_concern(screening):
        resolution = party.resolution
        about = {
            **{name: getattr(resolution, name) for name in ("name", "status", "entity", "qid")},
            "outcome": party.outcome,
            "documents_read": party.documents - party.unread,
            "documents_unread": party.unread,
            "summary": party.summary,
            "resolution": wording.taken_for(resolution),
        }
        yield from [about | _matter_cells(matter) for matter in party.matters] or [about]


def _matter_lines(party: Screened, matter: Matter) -> Iterator[str]:
    yield from _wrapped(" · ".join(wording.facts(party, matter)), 5)
    shown, others = wording.quoted(matter)
    for finding in shown:
        yield from _wrapped(wording.in_quotes(finding.evidence), 5)
        yield from _wrapped(" · ".join(filter(None, (wording.when(finding), finding.source, _short(finding.id)))), 7)
        yield from [f"       {''.join(url.split())}"] if (url := wording.link(finding)) else []
    if others:
        yield f"     And {counted(len(others), 'more document')}, which the other formats list."


def _matter_cells(matter: Matter) -> dict[str, object]:
    return {
        **{name: getattr(matter, name) for name in ("party", "type", "stage", "severity", "documents")},
        "other_types": matter.types[1:],
        "first": wording.day(matter.first),
        "last": wording.day(matter.last),
        "confirmed": matter.confirmed,
        "doubtful": matter.doubtful,
        "evidence": [finding.evidence for finding in wording.quoted(matter)[0]],
        "finding": matter.findings[0].id,
        "sources": _fitted(matter.sources),
        "links": _fitted(list(dict.fromkeys(filter(None, map(wording.link, matter.findings))))),
    }


def _fitted(values: list[str]) -> list[str]:
    """As many as a spreadsheet's cell holds, and the number of the rest."""
    room = LONGEST_CELL - _WIDTH
    for at, value in enumerate(values):
        if (room := room - len(f"{value} | ")) < 0:
            return [*values[:at], f"and {len(values) - at:,} more"]
    return values


def _short(finding: str) -> str:
    document, _, key = finding.rpartition(":")
    return f"{document[:SHORT_ID]}:{key}"


def _wrapped(text: str, indent: int = 0) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
