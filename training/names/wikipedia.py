"""Wikipedia's pages as plain paragraphs with their links, and what its tables say of each title."""

import bz2
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]+))?\]\]([a-z]*)")
_MARKUP = re.compile(r"'{2,}|<ref[^>]*/>|<ref.*?</ref>|\{\{[^{}]*\}\}|^[*#:; ]+")
_LEFT_OVER = re.compile(r"[{}<>|=\[\]]")


class Link(NamedTuple):
    start: int
    end: int
    target: str


class Paragraph(NamedTuple):
    text: str
    links: list[Link]


class Page(NamedTuple):
    title: str
    paragraphs: list[Paragraph]


def read_pages(data: Path, names: Iterable[str]) -> Iterator[Page]:
    for name in names:
        with bz2.open(data / "wikipedia" / "pages" / f"{name}.xml.bz2") as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag.endswith("}page"):
                    lines = element.findtext("{*}revision/{*}text", "").splitlines()
                    prose = [p for p in map(_paragraph, lines) if len(p.text) > 60 and not _LEFT_OVER.search(p.text)]
                    yield Page(element.findtext("{*}title", ""), [p for p in prose if "." in p.text[-4:]])
                    element.clear()


def read_table(data: Path, name: str) -> Iterator[list[str]]:
    with lzma.open(data / "wikipedia" / "tables" / f"{name}.tsv.xz", "rt", encoding="utf-8") as lines:
        next(lines)
        yield from (line.rstrip("\n").split("\t") for line in lines)


def _paragraph(line: str) -> Paragraph:
    line = _MARKUP.sub("", line)
    text, links, done = "", [], 0
    for link in _LINK.finditer(line):
        text += line[done : link.start()]
        anchor = (link[2] or link[1]) + link[3]
        links.append(Link(len(text), len(text) + len(anchor), link[1][:1].upper() + link[1][1:]))
        text, done = text + anchor, link.end()
    return Paragraph(text + line[done:], links)
