"""The ranker's training texts. None of their links is in the knowledge base that it is trained with."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hermes_nlp.kb import Kind, KnowledgeBase
from training.kb.pages import held_out_pages
from training.names.corpus import read_rows

NO_PAGE = ""

Links = list[tuple[int, int, str]]


class Text(NamedTuple):
    text: str
    links: Links
    """Offsets, and the title; or NO_PAGE."""
    weight: float
    all_names: list[tuple[int, int]] | None = None
    """Where every name is, if that is known. Anything else must not be linked."""


def texts(data: Path, base: KnowledgeBase) -> Iterator[Text]:
    chance = random.Random(0)
    for title, text, links in held_out_pages(data):
        is_news = title.startswith("Portal:")
        pieces = list(_pieces(Text(text, links, 1.0 if is_news else 0.5), chance))
        for piece in pieces if is_news else chance.sample(pieces, min(len(pieces), 5)):
            yield _with_surnames(piece, base, chance) if chance.random() < 0.3 else piece
    for row in read_rows(data / "linking" / "gum.train.jsonl.gz"):
        whole = Text(row["text"], [(m["start"], m["end"], m["title"] or NO_PAGE) for m in row["mentions"]], 2.0)
        yield from (whole, *_pieces(whole, chance))
    for name in ("btc", "wnut17", "uner-ewt"):
        for row in read_rows(data / "ner" / f"{name}.train.jsonl.gz"):
            yield Text(row["text"], [], 0.3, [(label["start"], label["end"]) for label in row["entities"]])
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            yield _written(line)


def _written(line: str) -> Text:
    text, links = "", []
    for place, part in enumerate(re.split(r"\[\[|\]\]", line)):
        if place % 2:
            title, _, name = part.partition("|")
            part = name or title
            links.append((len(text), len(text) + len(part), title))
        text += part
    return Text(text, links, 8.0)


def _pieces(whole: Text, chance: random.Random) -> Iterator[Text]:
    """Cut a page into texts as short as a post and as long as an article."""
    ends = [match.end() for match in re.finditer(r"(?<=\w\w\w\.) (?=[A-Z])|\n+|$", whole.text)]
    start, at = 0, 0
    while at < len(ends):
        at += chance.choice([1, 1, 3, 10, 30])
        end = ends[min(at, len(ends)) - 1]
        links = [
            (first - start, last - start, title) for first, last, title in whole.links if start <= first and last <= end
        ]
        if links:
            yield Text(whole.text[start:end], links, whole.weight)
        start = end


def _with_surnames(piece: Text, base: KnowledgeBase, chance: random.Random) -> Text:
    """Wikipedia links full names, but news often gives a surname alone."""

    text, links, done = "", [], 0
    for start, end, title in sorted(piece.links):
        name, entity = piece.text[start:end], base.find_title(title)
        if entity is not None and base.kind(entity) == Kind.PERSON and name.count(" ") == 1 and chance.random() < 0.5:
            name = name.split(" ")[1]
        text += piece.text[done:start]
        links.append((len(text), len(text) + len(name), title))
        text, done = text + name, end
    return Text(text + piece.text[done:], links, piece.weight)
