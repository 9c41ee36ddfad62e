"""Documents as a person reads them in a terminal."""

import shutil
from collections import Counter
from collections.abc import Iterable

import click

from hermes.messages import Entity, TaggedDocument, Validity
from hermes.messages.identity import SHORT_ID
from hermes.process.progress import counted
from hermes.query.tree import Query
from hermes.search import Result
from hermes.search.snippets import Snippet, snippet
from hermes.search.wanted import Wanted
from hermes_cli.terminal import plain

_COLOURS = {"negative": "red", "positive": "green"}
_SIGNS = {"negative": " (−)", "positive": " (+)"}
_MOST_ENTITIES = 5  # One line of a terminal.


def format_result(result: Result, query: Query) -> str:
    document = result.document
    facts = _facts(document) + ([f"+{counted(result.copies, 'copy', 'copies')}"] if result.copies else [])
    wanted = Wanted(document, query)
    asked = wanted.entities
    entities = asked + [entity for entity in document.entities if entity not in asked]
    lines = [
        click.style(one_line(document.title or document.text), bold=True),
        click.style(" · ".join([*facts, plain(document.id[:SHORT_ID])]), dim=True),
        wrapped(marked(snippet(document, query, wanted=wanted))),
        wrapped(_entities(entities[:_MOST_ENTITIES])),
    ]
    return "\n".join(filter(None, lines)) + "\n"


def format_document(document: TaggedDocument, history: str) -> str:
    text = document.text
    fields = {
        "id": plain(document.id),
        "url": plain(document.url or ""),
        "authors": plain(", ".join(document.authors)),
        "attached to": plain(document.parent or ""),
        "history": plain(history),
        "topics": plain(", ".join(topic.label for topic in document.topics)),
        "entities": _entities(document.entities),
        "times": plain(", ".join(f"{text[time.start : time.end]} = {time.value}" for time in document.times)),
        "valid": _window(document.validity) if document.validity else "",
        "relations": plain("; ".join(_relations(document))),
        "events": plain("; ".join(_events(document))),
        "identifiers": plain("; ".join(dict.fromkeys(f"{each.type} {each.value}" for each in document.identifiers))),
        "risks": plain("; ".join(map(document.describe, document.risks))),
        "speakers": plain("; ".join(_speakers(document))),
        "story": plain(document.story or ""),
        "copy of": plain(document.duplicate_of or ""),
    }
    lines = [click.style(plain(document.title), bold=True)] if document.title else []
    lines += [click.style(" · ".join([*_facts(document), document.collection]), dim=True), ""]
    added = [(plain(name), plain(", ".join(values))) for name, values in document.fields.items()]
    lines += [wrapped(value, f"{name:<11} ") for name, value in (*fields.items(), *added) if value]
    return "\n".join([*lines, "", *(wrapped(line, "") for line in plain(text).splitlines())])


def _facts(document: TaggedDocument) -> list[str]:
    facts = [
        document.published and document.published.date().isoformat(),
        document.source,
        document.kind != "article" and document.kind,
        document.language != "en" and document.language,
        document.sentiment and document.sentiment.label,
        document.validity and document.validity.end and f"valid {_window(document.validity)}",
    ]
    return [one_line(fact) for fact in facts if isinstance(fact, str)]


def _window(validity: Validity) -> str:
    sides = (("from", validity.begin), ("until about" if validity.vague else "until", validity.end))
    return " ".join(f"{word} {moment:%Y-%m-%d %H:%M}" for word, moment in sides if moment)


def _entities(entities: Iterable[Entity]) -> str:
    def styled(entity: Entity) -> str:
        tone = entity.sentiment.label if entity.sentiment else "neutral"
        return click.style(plain(entity.name) + _SIGNS.get(tone, ""), fg=_COLOURS.get(tone, "cyan"))

    return " · ".join(map(styled, entities))


def _relations(document: TaggedDocument) -> Iterable[str]:
    for relation in document.relations:
        head, tail = (document.name_of(document.mentions[at]) for at in (relation.head, relation.tail))
        yield f"{head} → {relation.type} → {tail}"


def _events(document: TaggedDocument) -> Iterable[str]:
    for event in document.events:
        roles = ", ".join(f"{role.role}: {document.words(role)}" for role in event.roles)
        yield f"{event.type} ({roles})"


def _speakers(document: TaggedDocument) -> Iterable[str]:
    counts = Counter(document.entities[each.entity].name for each in document.quotations if each.entity is not None)
    return (f"{name} ({counted(count, 'quotation')})" for name, count in counts.items())


def marked(found: Snippet) -> str:
    pieces, at = [], 0
    for start, end in found.marks:
        pieces += [plain(found.text[at:start]), click.style(plain(found.text[start:end]), fg="yellow", bold=True)]
        at = end
    return "".join([*pieces, plain(found.text[at:])])


def one_line(text: str) -> str:
    line = " ".join(plain(text[:400]).split())
    return line if len(line) <= _width() else line[: _width() - 1] + "…"


def wrapped(text: str, label: str = "  ") -> str:
    """Unlike ``textwrap``, this does not count colours as width."""
    lines: list[list[str]] = [[]]
    room = left = _width() - len(label)
    for word in text.split():
        size = len(click.unstyle(word))
        if lines[-1] and size > left:
            lines.append([])
            left = room
        lines[-1].append(word)
        left -= size + 1
    return (label + f"\n{' ' * len(label)}".join(map(" ".join, lines))).rstrip()


def _width() -> int:
    return min(shutil.get_terminal_size().columns, 110)
