"""The sample of English Wikipedia, as text with links and as tables."""

import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hermes_nlp.kb.build.dump import Page, read_pages, split
from hermes_nlp.kb.build.wikitext import WikitextReader

ARTICLES, PORTAL = 0, 100  # The daily news summaries are portal pages.


class LinkedText(NamedTuple):
    title: str
    text: str
    links: list[tuple[int, int, str]]
    """Start, end and target. ``KnowledgeBase.find_title`` resolves a target."""


def is_held_out(title: str) -> bool:
    return zlib.crc32(title.encode()) % 8 == 0


def held_out_pages(data: Path) -> Iterator[LinkedText]:
    """The pages whose links the knowledge base of ``--held-out`` has not seen: training data for a ranker."""
    reader = WikitextReader()
    for page in wikipedia_pages(data):
        if page.redirect is None and is_held_out(page.title):
            prose = reader.read(page.wikitext)
            links = [(start, end, target) for (start, end, _), target in zip(prose.spans, prose.targets, strict=True)]
            yield LinkedText(page.title, prose.text, links)


def wikipedia_pages(data: Path) -> Iterator[Page]:
    root, seen = data / "wikipedia", set()
    for path in [*sorted(root.glob("pages/*.bz2")), *sorted(root.glob("dumps/enwiki*"))]:
        for page in (page for part in split(path) for page in read_pages(part)):
            if page.namespace in (ARTICLES, PORTAL) and page.title not in seen:
                seen.add(page.title)
                yield page


def table(data: Path, name: str) -> list[list[str]]:
    """The rows of a table, which has no quoting, less its header."""
    text = lzma.decompress((data / "wikipedia" / "tables" / f"{name}.tsv.xz").read_bytes()).decode()
    return [line.split("\t") for line in text.split("\n")[1:] if line]
