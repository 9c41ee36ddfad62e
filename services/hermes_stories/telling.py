"""Make a story's headline, summary and timeline. None of it is stored, so it follows edits and deletions."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC
from itertools import groupby

from hermes.messages import TaggedDocument
from hermes.messages.coverage import Passage, Story, StoryDay
from hermes.ports.backend import Backend
from hermes.query.tree import EVERYTHING, Keys, Query, all_of

MOST_DOCUMENTS = 1000
"""A larger story is summarised from its newest documents, which bounds the time that one request takes."""

_STEM = re.compile(r"(\w{4,6})\w*")  # Short words are mostly grammar, in any language.
_LONGEST_HEADLINE = 140  # Characters: about a line of a list.
_LONGEST_PASSAGE = 600  # Characters. A longer sentence is too long for a summary.
_MOST_OVERLAP = 0.5  # A sentence is left out if this share of its stems is already in the summary.


def read_story(backend: Backend, story_id: str, scope: Query = EVERYTHING) -> Story | None:
    """The story with this id, or None if it has no documents."""
    query = all_of(Keys("story", (story_id,)), scope)
    hits = backend.index.search(query, "newest", MOST_DOCUMENTS)
    if not (documents := backend.documents.get_many([hit.id for hit in hits])):
        return None
    story = tell_story(documents)
    if len(hits) == MOST_DOCUMENTS:
        story.documents = backend.index.count(query)
    return story


def largest_stories(backend: Backend, query: Query, limit: int, scope: Query = EVERYTHING) -> list[Story]:
    """The stories in which most documents match."""
    sizes = backend.index.facets(query, {"story": limit})["story"]
    return [story for story_id in sizes if (story := read_story(backend, story_id, scope))]


def tell_story(documents: Sequence[TaggedDocument]) -> Story:
    """The headline, summary and timeline of one story's documents. There must be at least one.

    It is told in the language that most of its reports are in, and a day with none in that language in another.
    """
    documents = sorted(documents, key=lambda document: (document.written, bool(document.duplicate_of), document.id))
    texts = _without_copies(documents)
    passages = {document.id: _passages(document) for document in texts}
    reports = [document for document in texts if document.kind != "post"] or texts
    [(language, _)] = Counter(document.language for document in reports).most_common(1)  # Of equals, the earliest.
    reports = [document for document in reports if document.language == language]
    frequency: Counter[str] = Counter()
    for document in texts:
        frequency.update(_stems(" ".join([_headline(document), *(passage.text for passage in passages[document.id])])))
    timeline = []
    for day, grouped in groupby(documents, key=lambda document: document.written.astimezone(UTC).date()):
        written = list(grouped)
        best = _most_typical(_without_copies(written), language, frequency)
        timeline.append(StoryDay(day, len(written), _headline(best), best.id, best.source))
    return Story(
        id=documents[0].story or documents[0].id,
        headline=_headline(_most_typical(texts, language, frequency)),
        summary=_summary([passage for document in reports for passage in passages[document.id]], frequency),
        timeline=timeline,
        documents=len(documents),
        copies=len(documents) - len(texts),
        first=documents[0].written,
        last=documents[-1].written,
    )


def _without_copies(documents: Sequence[TaggedDocument]) -> list[TaggedDocument]:
    firsts: dict[str, TaggedDocument] = {}
    for document in documents:
        firsts.setdefault(document.duplicate_of or document.id, document)
    return list(firsts.values())


def _headline(document: TaggedDocument) -> str:
    start, end = document.sentences[0] if document.sentences else (0, len(document.text))
    line = " ".join((document.title or document.text[start:end])[: 4 * _LONGEST_HEADLINE].split())
    return line if len(line) <= _LONGEST_HEADLINE else line[:_LONGEST_HEADLINE].rsplit(" ", 1)[0] + "…"


def _passages(document: TaggedDocument) -> list[Passage]:
    sentences = map(document.sentence, document.summary)
    return [Passage(" ".join(text.split()), document.id) for text in sentences if len(text) <= _LONGEST_PASSAGE]


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.lower()))


def _typicality(stems: set[str], frequency: Mapping[str, int], usual_length: int) -> float:
    """How common a text's stems are in the story. ``usual_length`` keeps very short texts from winning."""
    return sum(frequency.get(stem, 0) for stem in stems) / (usual_length + len(stems))


def _most_typical(
    documents: Sequence[TaggedDocument], language: str | None, frequency: Mapping[str, int]
) -> TaggedDocument:
    """The document with the most typical headline. A real title is preferred to the opening of a post."""
    return max(
        documents,
        key=lambda each: (
            bool(each.title),
            each.language == language,
            _typicality(_stems(_headline(each)), frequency, 5),
        ),
    )


def _summary(passages: list[Passage], frequency: Mapping[str, int]) -> list[Passage]:
    """Up to three typical sentences that do not repeat one another, oldest first."""
    stems = [_stems(passage.text) for passage in passages]
    chosen: list[int] = []
    covered: set[str] = set()
    for index in sorted(range(len(passages)), key=lambda index: -_typicality(stems[index], frequency, 10)):
        if not chosen or len(stems[index] & covered) < _MOST_OVERLAP * len(stems[index]):
            chosen.append(index)
            covered |= stems[index]
            if len(chosen) == 3:
                break
    return [passages[index] for index in sorted(chosen)]
