"""Read a text whose accents are characters of their own (Unicode's NFD) as if each were joined to its letter.

A row's text is kept as it came, since its producer may hold offsets in it. The models know only joined letters, so they
are given a copy, and their offsets are moved back afterwards.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from hermes.messages import CleanDocument, Identifier, Mention, Quotation, Role, TaggedDocument, Time

_ACCENTED = re.compile(r"\w[\u0300-\u036f]{1,3}")  # No letter has more accents than three.
_Stretch = TypeVar("_Stretch", bound=Identifier | Mention | Quotation | Role | Time)


class Joined:
    """A text with its accents joined, and the way between the offsets of the two."""

    def __init__(self, written: str) -> None:
        self.text = written
        self._written_gaps: list[int] = []  # The offset of each accent that was joined.
        self._joined_gaps: list[int] = []  # For each of those, where its letter ends in ``text``.
        if not unicodedata.is_normalized("NFC", written):
            self.text = _ACCENTED.sub(self._join, written)

    @property
    def differs(self) -> bool:
        return bool(self._joined_gaps)

    def to_joined(self, offset: int) -> int:
        return offset - bisect_left(self._written_gaps, offset)

    def to_written(self, offset: int) -> int:
        return offset + bisect_right(self._joined_gaps, offset)

    def _join(self, found: re.Match[str]) -> str:
        letter = unicodedata.normalize("NFC", found[0])
        if len(letter) > 1:
            return found[0]
        self._joined_gaps += [self.to_joined(found.start()) + 1] * (len(found[0]) - 1)
        self._written_gaps += range(found.start() + 1, found.end())
        return letter


class JoinedDocument:
    """``clean`` and ``targets`` are for the annotators, and ``restore`` fits their result to what was given."""

    def __init__(self, clean: CleanDocument, targets: Sequence[tuple[int, int]]) -> None:
        self._given, self._text, self._title = clean, Joined(clean.text), Joined(clean.title or "")
        self.clean, self.targets = clean, targets
        if self._text.differs or self._title.differs:
            move = self._text.to_joined
            quotes = [replace(quote, start=move(quote.start), end=move(quote.end)) for quote in clean.quotes]
            self.clean = replace(clean, text=self._text.text, title=clean.title and self._title.text, quotes=quotes)
            self.targets = [(move(start), move(end)) for start, end in targets]

    def restore(self, document: TaggedDocument) -> None:
        if self.clean is self._given:
            return
        document.text, document.title, document.quotes = self._given.text, self._given.title, self._given.quotes
        move = self._text.to_written
        document.sentences = [(move(start), move(end)) for start, end in document.sentences]
        document.mentions, document.times = self._moved(document.mentions), self._moved(document.times)
        document.quotations, document.identifiers = self._moved(document.quotations), self._moved(document.identifiers)
        document.events = [replace(event, roles=self._moved(event.roles)) for event in document.events]

    def _moved(self, stretches: list[_Stretch]) -> list[_Stretch]:
        moves = ((self._title if getattr(each, "in_title", False) else self._text).to_written for each in stretches)
        pairs = zip(stretches, moves, strict=True)
        return [replace(each, start=move(each.start), end=move(each.end)) for each, move in pairs]
