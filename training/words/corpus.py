"""Read the texts that the vocabulary and the models over it may be trained on."""

import bz2
import html
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_LINK = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]")
_NOT_PROSE = re.compile(r"<ref[^>]*/>|<ref.*?</ref>|\{\{.*?\}\}|''+")
_MARKUP = re.compile(r"[<>{}\[\]|=]")


def recent_events(data: Path) -> Iterator[tuple[str, str]]:
    """The section and text of each item on Wikipedia's Current events pages of 2020 to 2023.

    The later pages are left alone, because the evaluation sets come from them.
    """
    section = ""
    for line in _lines(data, "current-events-2020-2023"):
        if heading := re.search(r"'''([^']+)'''$", line):
            section = heading[1]
        elif line.startswith("*") and line.endswith("."):
            yield section, _plain(line.lstrip("* "))


def paragraphs(data: Path, pages: str, limit: int) -> Iterator[str]:
    """The first paragraphs of prose in a file of Wikipedia articles."""
    texts = (_plain(line) for line in _lines(data, pages) if len(line) > 150 and line[0].isalpha())
    return islice((text for text in texts if not _MARKUP.search(text)), limit)


def _lines(data: Path, pages: str) -> Iterator[str]:
    with bz2.open(data / "wikipedia" / "pages" / f"{pages}.xml.bz2", "rt", encoding="utf-8") as lines:
        yield from (line.strip() for line in lines)


def _plain(wikitext: str) -> str:
    return html.unescape(_LINK.sub(r"\1", _NOT_PROSE.sub("", html.unescape(wikitext))))
