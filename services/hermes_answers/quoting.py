"""Passages as a caller is given them."""

from collections.abc import Iterable, Iterator, Sequence

from hermes.ports.index.entries import group_of
from hermes.query.tree import Keys, all_of
from hermes.search import Search
from hermes_answers.passages import Candidate, Span, is_only_title
from hermes_answers.results import QuotedPassage


def quoted(passages: Sequence[Candidate], marks: Iterable[Iterable[Span]], search: Search) -> list[QuotedPassage]:
    """``marks`` has, for each passage, the offsets in its document of any answers."""
    if not (groups := tuple({group_of(each.document) for each in passages})):
        return []
    sizes = search.backend.index.facets(all_of(Keys("group", groups), search.scope), {"group": len(groups)})["group"]
    return [
        QuotedPassage(
            document=each.document.id,
            start=each.start,
            end=each.end,
            in_title=is_only_title(each.document),
            text=each.text,
            marks=list(_within(each, answers)),
            matches=list(_within(each, each.marks)),
            title=each.document.title,
            source=each.document.source,
            url=each.document.url,
            language=each.document.language,
            published=each.published,
            copies=sizes.get(group_of(each.document), 1) - 1,
        )
        for each, answers in zip(passages, marks, strict=True)
    ]


def _within(passage: Candidate, spans: Iterable[Span]) -> Iterator[Span]:
    """Offsets from the passage's start, in order and apart."""
    reached = passage.start
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if reached <= start and end <= passage.end:
            yield start - passage.start, end - passage.start
            reached = end
