"""Notices as people read them, with the text of their documents."""

from datetime import datetime

from msgspec import Struct

from hermes.alerts.state import Notice
from hermes.messages import TaggedDocument
from hermes.query.tree import Query
from hermes.search.snippets import snippet
from hermes.search.wanted import Wanted


class Match(Struct):
    """A notice as it is read or sent."""

    id: str
    alert: str
    reason: str
    """``new story``, ``new event: TYPE`` or ``tone turned TONE``."""
    found: datetime
    document: str
    title: str | None
    snippet: str
    matched: list[str]
    """The query's words and entities, as the document has them."""
    source: str | None
    url: str | None
    story: str | None
    published: datetime | None

    @property
    def why(self) -> str:
        matched = f"matched {', '.join(self.matched)}" if self.matched else None
        return "; ".join(filter(None, [self.reason, matched, self.source]))


def match_of(name: str, notice: Notice, document: TaggedDocument, query: Query) -> Match:
    wanted = Wanted(document, query)
    text, marks = snippet(document, query, wanted=wanted)
    return Match(
        id=name,
        alert=name.partition("-")[0],
        reason=notice.reason,
        found=notice.found,
        document=document.id,
        title=document.title,
        snippet=text,
        matched=list(
            dict.fromkeys([each.name for each in wanted.entities] + [text[start:end] for start, end in marks])
        ),
        source=document.source,
        url=document.url,
        story=document.story,
        published=document.published,
    )
