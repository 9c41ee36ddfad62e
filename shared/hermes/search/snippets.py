"""The stretch of a document that best shows why it matched."""

import re
from typing import NamedTuple

from hermes.messages import Entity, TaggedDocument
from hermes.query import choices
from hermes.query.keys import key
from hermes.query.tree import Query, wanted_words
from hermes.search.marks import word_marks
from hermes.search.wanted import Wanted, wanted_keys

_MOST_CHARACTERS = 100_000
_MOST_QUOTATIONS = 50  # More than an article has, and too few for a book to be slow.
_PIECE = 800
_LEAD_IN = 60


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]
    """Offsets in ``text`` of what matched, in order and apart."""


def snippet(document: TaggedDocument, query: Query, length: int = 240, wanted: Wanted | None = None) -> Snippet:
    """The quotation, risk or entity that was asked for, else the first match, the summary or the opening.

    A caller that has ``wanted`` already passes it, which saves looking through the text for names again.
    """
    wanted = wanted or Wanted(document, query)
    spotted = wanted.names
    entities, names = [each.entity for each in spotted], {each.entity.name for each in spotted}
    marks = _word_marks(document, query, length) + _identifier_marks(document, query)
    spoken = _spoken(document, query, wanted)
    marks += [(start, end) for start, end in spoken if start < end]
    marks += [each.span for each in spotted if each.span]
    marks += [
        (mention.start, mention.end)
        for mention in document.mentions
        if not mention.in_title and document.name_of(mention) in names
    ]
    marks.sort(key=lambda mark: (mark[0], -mark[1]))
    evidence = [risk.sentence for risk in wanted.risks if risk.sentence is not None]
    evidence += [entity.evidence for entity in entities if entity.evidence is not None]
    if evidence and not (spoken or wanted_words(query)):
        begin, end = document.sentences[evidence[0]]
        first = next((start for start, _ in marks if begin <= start < end), begin)
    elif spoken or marks:
        first = (spoken or marks)[0][0]
        begin = max((start for start, _ in document.sentences if start <= first), default=0)
    else:
        first = begin = document.sentences[document.summary[0]][0] if document.summary else 0
    if cut := first - begin > length - _LEAD_IN:
        begin = document.text.find(" ", first - _LEAD_IN, first) + 1 or first
    return _window(document.text, begin, length, marks, "… " if cut else "")


def wanted_entities(document: TaggedDocument, query: Query) -> list[Entity]:
    return Wanted(document, query).entities


def _spoken(document: TaggedDocument, query: Query, wanted: Wanted) -> list[tuple[int, int]]:
    """The query's words in the first wanted quotation that has any. With no words, the first one's start."""
    words = [each for each in wanted_words(query) if not each.title_only]
    for quotation in wanted.quotations[:_MOST_QUOTATIONS]:
        start, text = quotation.start, document.text[quotation.start : quotation.end]
        if marks := sorted(word_marks(text, document.language, words)) if words else [(0, 0)]:
            return [(start + begin, start + end) for begin, end in marks]
    return []


def _word_marks(document: TaggedDocument, query: Query, length: int) -> list[tuple[int, int]]:
    """The matches near the first. A text is read a piece at a time, as most match early."""
    text, wanted = document.text, [words for words in wanted_words(query) if not words.title_only]
    for start in range(0, min(len(text), _MOST_CHARACTERS) if wanted else 0, _PIECE):
        start = text.rfind(" ", max(0, start - _LEAD_IN), start) + 1 or start
        marks = word_marks(text[start : start + _PIECE + 2 * length], document.language, wanted)
        # One in the overlap is left to the next piece, which holds what follows it too.
        if marks and min(marks)[0] < _PIECE + length:
            return [(start + begin, start + end) for begin, end in marks]
    return []


def _identifier_marks(document: TaggedDocument, query: Query) -> list[tuple[int, int]]:
    wanted = list(wanted_keys(query, document.collection))
    if not (types := [name for name in choices.HAS if any(key("has", name) in values for values in wanted)]):
        return []
    from hermes.identifiers import completed

    found = completed(document).identifiers
    return [(each.start, each.end) for each in found if each.type in types and not each.in_title]


def _window(text: str, begin: int, length: int, marks: list[tuple[int, int]], lead: str) -> Snippet:
    end = begin + length
    if end < len(text):
        end = max(text.rfind(" ", begin, end), end - _LEAD_IN)
    shift, kept, reached = len(lead) - begin, [], begin
    for start, stop in marks:
        if start >= reached and stop <= end:
            kept.append((start + shift, stop + shift))
            reached = stop
    return Snippet(lead + re.sub(r"\s", " ", text[begin:end]) + (" …" if end < len(text) else ""), kept)
