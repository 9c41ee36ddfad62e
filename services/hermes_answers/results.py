"""What a question is answered with."""

from datetime import datetime

from msgspec import Struct


class QuotedPassage(Struct, kw_only=True):
    """A quotation. ``start`` and ``end`` are offsets in the document's text, and the others in its own."""

    document: str
    start: int
    end: int
    in_title: bool
    """The document has no text, and the offsets are its title's."""
    text: str
    marks: list[tuple[int, int]]
    """Where it gives the answer, or one of the others."""
    matches: list[tuple[int, int]]
    """Where it has the words of the question."""
    title: str | None
    source: str | None
    url: str | None
    language: str | None
    published: datetime | None
    copies: int
    """How many other documents have the same text. They do not count as further sources."""


class Claim(Struct, kw_only=True):
    """An answer that some sources give."""

    answer: str
    time: str | None = None
    """If it is a time, its value: "Sunday" may be 2025-03-09."""
    sources: int
    published: datetime | None
    """The date of the newest of those sources."""
    is_overtaken: bool
    """Whether they are all more than a week older than those of the first claim."""
    passages: list[int]
    """Those that give it, by their places among the passages."""


class Answer(Struct, kw_only=True):
    id: str | int | None = None
    """That of its row, if the question came from a file."""
    question: str
    answer: str | None = None
    """Words of the first passage. Null if none was found, or if the sources are evenly split."""
    score: float = 0.0
    """From 0 to 1: how well the answer is supported. It is 0 if there is none."""
    is_sure: bool = False
    """Whether the score is high. Read the passage all the same."""
    claims: list[Claim] = []
    """The answer with its sources, and then those of any sources that disagree, or that were overtaken."""
    passages: list[QuotedPassage] = []
    """The best first. With no claims, they are only the nearest."""
    notes: list[str] = []
    """Why there is no more, and what else the reader should know."""
