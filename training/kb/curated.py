"""Read the model-labelled table of everyday news and finance names. ``curated/README.md`` describes it."""

from pathlib import Path
from typing import NamedTuple

from hermes_nlp.kb import Kind

FOLDER = Path(__file__).with_name("curated")


class Group(NamedTuple):
    """What the rows under one heading share."""

    kind: Kind
    words: str
    related: tuple[str, ...]


class Row(NamedTuple):
    """One curated entity."""

    title: str
    prominence: int
    names: list[str]
    minor_names: list[str]
    former_titles: list[str]
    tickers: list[str]
    related: list[str]
    group: Group


def read_curated() -> dict[str, Row]:
    """Every curated entity, by title."""
    rows: dict[str, Row] = {}
    for path in sorted(FOLDER.glob("*.txt")):
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            first, second, third = [cell.strip() for cell in f"{line}||".split("|")][:3]
            if first.startswith("# "):
                group = Group(Kind[first[2:].upper()], second, tuple(items(third)))
                continue
            prominence, title = first.split(" ", 1)
            if title in rows:
                raise ValueError(f"{path} repeats {title!r}")
            names = [name for name in items(second) if name[0] not in "?=$"]
            minor, former, tickers = ([name[1:] for name in items(second) if name[0] == mark] for mark in "?=$")
            rows[title] = Row(title, int(prominence), names, minor, former, tickers, items(third), group)
    return rows


def items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split(";") if item.strip()]
