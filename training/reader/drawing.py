"""Choose sentences to label, by their cues, and show each with the names that Hermes finds in it."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from hermes.messages import CleanDocument, Mention
from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.text.tokens import tokenise
from training.reader.answers import Question
from training.reader.labelled import Span
from training.reader.sources import Document, checksum, language_of

_SHORTEST, _LONGEST = 20, 360  # Characters. Outside these lie mostly fragments, and lists that were not split.
_PARTIES = ("person", "organisation")
_REFERENCE = re.compile(
    r"^\W*(?:It|Its)\b|\b(?:[Ss]?[Hh]e|[Tt]he (?:company|firm|bank|lender|airline|retailer|carmaker|automaker|group))\b"
)
_CAPITALISED = re.compile(r"\b(?<!^)[A-ZÀ-Ý][\w-]+(?: [A-ZÀ-Ý][\w-]+)*")


class _Candidate(NamedTuple):
    document: Document
    span: Span
    text: str
    previous: Span | None


def read_cues(names: Collection[str], language: str = "en") -> list[re.Pattern[str]]:
    """The language's cues with these names, or all of them if none is named."""
    file = "cues.toml" if language == "en" else "cues-languages.toml"
    cues = tomllib.loads(Path(__file__).with_name(file).read_text(encoding="utf-8"))
    cues = cues.get(language, cues)
    if unknown := [name for name in names if name not in cues]:
        raise SystemExit(f"There is no cue {unknown[0]!r}. Choose from: {', '.join(cues)}.")
    return [re.compile(rf"\b(?:{'|'.join(cues[name])})", re.IGNORECASE) for name in names or cues]


def draw(
    documents: Iterable[Document], cues: list[re.Pattern[str]], shard: int, shards: int, done: Collection[str]
) -> Iterator[Question]:
    """The sentences of one shard, a cue at a time, less those whose checksum is in ``done``.

    A sentence's checksum decides its shard and its turn, so copies fall together and the order is always the same.
    """
    candidates = {
        digest: each
        for document in documents
        for each in _sentences(document)
        if int(digest := checksum(each.text), 16) % shards == shard - 1 and digest not in done
    }
    for each in _by_cue([candidates[digest] for digest in sorted(candidates)], cues):
        names = _parties(each)
        context = []
        if each.span.field == "text" and _REFERENCE.search(each.text):
            spans = (each.previous, Span("title", 0, len(each.document.title)))
            context = [(span, span.of(each.document)) for span in spans if span and span.end]
        if names or context:
            yield Question(each.document.source, each.document.id, each.span, each.text, sorted(names), context)


def draw_pairs(
    documents: Iterable[Document], cue: re.Pattern[str], done: Collection[str]
) -> Iterator[tuple[Question, list[bool]]]:
    """Sentences with the cue, a party and another name, in the order of their checksums; and which names are places."""
    candidates = {checksum(each.text): each for document in documents for each in _sentences(document)}
    for digest, each in sorted(candidates.items()):
        if digest not in done and cue.search(each.text):
            names = [name for name in _names(each) if name[2] != "other"]
            if len(names) > 1 and any(kind in _PARTIES for *_, kind in names):
                spans, places = [name[:2] for name in names], [kind == "place" for *_, kind in names]
                yield Question(each.document.source, each.document.id, each.span, each.text, spans, []), places


def parties_in(text: str) -> list[tuple[int, int]]:
    """The offsets of the people and organisations that Hermes finds in an English text."""
    return [(each.start, each.end) for each in _mentions(Document("", "", "", text)) if each.type in _PARTIES]


def named_sentences(document: Document) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
    """The title and each sentence of an English document, with the offsets and the type of each name in it."""
    return ((each.text, _names(each)) for each in _sentences(document))


def _parties(sentence: _Candidate) -> list[tuple[int, int]]:
    """The names to number: in English those that Hermes finds, and else the source's own, or capitalised words."""
    document, (_, start, end) = sentence.document, sentence.span
    if language_of(document.source) == "en":
        return [(first, last) for first, last, kind in _names(sentence) if kind in _PARTIES]
    if document.parties is None:
        return [match.span() for match in _CAPITALISED.finditer(sentence.text)]
    return [(first - start, last - start) for first, last in document.parties if start <= first < last <= end]


def _names(sentence: _Candidate) -> list[tuple[int, int, str]]:
    """The offsets in the sentence, and the type, of each name that Hermes finds there."""
    field, start, end = sentence.span
    return [
        (mention.start - start, mention.end - start, mention.type)
        for mention in _mentions(sentence.document)
        if mention.in_title == (field == "title") and start <= mention.start < mention.end <= end
    ]


@cache
def _mentions(document: Document) -> list[Mention]:
    title, text, now = document.title, document.text, datetime.now(UTC)
    clean = CleanDocument(
        id="-", collection="public", kind="article", title=title, text=text, language="en", fetched=now
    )
    return _linker().analyse(clean).document.mentions


@cache
def _linker() -> Pipeline:
    return Pipeline(Settings(), ["linking"])


def _sentences(document: Document) -> Iterator[_Candidate]:
    language = language_of(document.source)
    is_sentence = language != "en" and "\n" not in document.text
    spans = [(0, len(document.text))] if is_sentence else tokenise(document.text, language=language).sentence_spans()
    body = [Span("text", *span) for span in spans]
    title = Span("title", 0, len(document.title))
    for span, previous in [(title, None), *zip(body, [None, *body], strict=False)]:
        if _SHORTEST <= span.end - span.start <= _LONGEST:
            yield _Candidate(document, span, span.of(document), previous)


def _by_cue(candidates: list[_Candidate], cues: list[re.Pattern[str]]) -> Iterator[_Candidate]:
    """Take turns among the cues, and for each among titles, articles and news summaries."""
    styles: dict[tuple[str, bool], list[_Candidate]] = {}
    for each in candidates:
        styles.setdefault((each.span.field, bool(each.document.title)), []).append(each)
    taken: set[str] = set()

    def matching(cue: re.Pattern[str], style: list[_Candidate]) -> Iterator[_Candidate]:
        for each in style:
            if each.text not in taken and cue.search(each.text):
                taken.add(each.text)
                yield each

    return _in_turn([_in_turn([matching(cue, style) for style in styles.values()]) for cue in cues])


def _in_turn(queues: list[Iterator[_Candidate]]) -> Iterator[_Candidate]:
    misses = 0
    for queue in cycle(queues):
        if (each := next(queue, None)) is not None:
            misses = 0
            yield each
        elif (misses := misses + 1) == len(queues):
            return
