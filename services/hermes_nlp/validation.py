"""Check what a plug-in wrote in a document, and derive the token arrays from it. Kernels check no bounds."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

import msgspec
import numpy as np

from hermes.messages import Entity, Event, Mention, Relation, Risk, TaggedDocument, Time
from hermes_nlp.analysis import Analysis
from hermes_nlp.kernels import Ints

_PARTS = [name for name in TaggedDocument.__struct_fields__ if name != "fields"]
_decode = msgspec.json.Decoder(TaggedDocument).decode


def checked_copy(document: TaggedDocument) -> TaggedDocument:
    """The document as the next stage would read it. Raise ``ValueError`` if a value has the wrong type."""
    return _decode(msgspec.json.encode(document, enc_hook=_from_numpy))


def accept(analysis: Analysis, before: TaggedDocument, produces: Collection[str]) -> None:
    """Make a plug-in's changes safe for the annotators and stages after it, or raise ``ValueError``."""
    document = analysis.document = checked_copy(analysis.document)
    changed = {name for name in _PARTS if getattr(document, name) != getattr(before, name)}
    changed |= {
        name for name in document.fields | before.fields if document.fields.get(name) != before.fields.get(name)
    }
    toned = ("mentions", "entities") if "sentiment" in produces else ()  # Each of them has a tone of its own.
    if undeclared := changed.difference(produces, toned):
        raise ValueError(f"it changed {min(undeclared)}, which is not among what it produces")
    _check_references(document)
    if "times" in changed:
        analysis.time_tokens = _token_spans(analysis, document.times)
    if changed & {"mentions", "entities"}:
        _sort_mentions(document)
        analysis.mention_tokens = _token_spans(analysis, document.mentions)
        analysis.mention_entities = _place_entities(document, before, analysis.mention_entities)


def _from_numpy(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"a document cannot hold a value of the type {type(value).__name__}")


def _check_references(document: TaggedDocument) -> None:
    facts: list[Relation | Event | Risk] = [*document.relations, *document.events, *document.risks]
    sentences = [*document.summary, *(fact.sentence for fact in facts if fact.sentence is not None)]
    sentences += [entity.evidence for entity in document.entities if entity.evidence is not None]
    _check_numbers("sentence", sentences, len(document.sentences))
    ends = [end for relation in document.relations for end in (relation.head, relation.tail)]
    _check_numbers("mention", [*ends, *(risk.mention for risk in document.risks)], len(document.mentions))
    _check_numbers("entity", (risk.entity for risk in document.risks), len(document.entities))
    for quotation in document.quotations:
        _check_numbers("entity", [] if quotation.entity is None else [quotation.entity], len(document.entities))
        _check_numbers("mention", [] if quotation.mention is None else [quotation.mention], len(document.mentions))
        if not 0 <= quotation.start < quotation.end <= len(document.text):
            raise ValueError(f"{quotation} is not a stretch of the text")
    for event in document.events:
        for role in event.roles:
            if not 0 <= role.start < role.end <= len(document.title or "" if role.in_title else document.text):
                raise ValueError(f"{role} is not a stretch of the text")
    for found in document.identifiers:
        if not 0 <= found.start < found.end <= len(document.title or "" if found.in_title else document.text):
            raise ValueError(f"{found} is not a stretch of the {'title' if found.in_title else 'text'}")
    for time in document.times:
        _check_period(time.begin, time.until)
    if document.validity:
        _check_period(document.validity.begin, document.validity.end)


def _check_numbers(name: str, numbers: Iterable[int], count: int) -> None:
    for number in numbers:
        if not 0 <= number < count:
            raise ValueError(f"it refers to {name} {number}, and the document has {count}, counted from 0")


def _check_period(begin: datetime | None, end: datetime | None) -> None:
    for moment in (begin, end):
        if moment and not moment.tzinfo:
            raise ValueError(f"the time {moment} has no offset from UTC")
    if begin and end and end < begin:
        raise ValueError(f"the period from {begin} to {end} ends before it begins")


def _token_spans(analysis: Analysis, items: Sequence[Mention | Time]) -> Ints:
    """The first and stop token of each item: all the tokens that it touches."""
    tokens, document, spans = analysis.tokens, analysis.document, np.empty((len(items), 2), np.int32)
    for row, item in enumerate(items):
        in_title = isinstance(item, Mention) and item.in_title
        text, offset = (document.title or "", 0) if in_title else (document.text, tokens.body_offset)
        first = stop = 0
        if 0 <= item.start < item.end <= len(text):
            first = int(tokens.arrays.end.searchsorted(np.int32(offset + item.start), "right"))
            stop = int(tokens.arrays.start.searchsorted(np.int32(offset + item.end)))
        if first >= stop:
            what = f"the {type(item).__name__.lower()} from {item.start} to {item.end}"
            raise ValueError(f"{what} is not a stretch of words in the {'title' if in_title else 'text'}")
        spans[row] = first, stop
    return spans


def _position(mention: Mention) -> tuple[bool, int, int]:
    return not mention.in_title, mention.start, mention.end


def _sort_mentions(document: TaggedDocument) -> None:
    mentions = document.mentions
    order = sorted(range(len(mentions)), key=lambda number: _position(mentions[number]))
    document.mentions, moved = [mentions[old] for old in order], {old: new for new, old in enumerate(order)}
    for relation in document.relations:
        relation.head, relation.tail = moved[relation.head], moved[relation.tail]
    for risk in document.risks:
        risk.mention = moved[risk.mention]
    for quotation in document.quotations:
        quotation.mention = None if quotation.mention is None else moved[quotation.mention]


def _place_entities(document: TaggedDocument, before: TaggedDocument, places_before: Ints) -> Ints:
    """Each mention's place among the entities, found by name. An entity that is missing is added."""
    # A bare surname that is not linked has another name than its entity, so an earlier match is kept.
    earlier = {
        _position(mention): (before.entities[place].name, False)
        for mention, place in zip(before.mentions, places_before.tolist(), strict=True)
        if not mention.entity
    }
    places = {(entity.name, entity.linked): place for place, entity in enumerate(document.entities)}
    found = []
    for mention in document.mentions:
        name, linked = mention.entity or " ".join(document.name_of(mention).split()), bool(mention.entity)
        keys = [None if linked else earlier.get(_position(mention)), (name, linked), (name, not linked)]
        key = next((key for key in keys if key and key in places), (name, linked))
        if key not in places:
            places[key] = len(document.entities)
            document.entities.append(Entity(name, mention.qid, mention.type, linked=linked))
        found.append(places[key])
    return np.array(found, np.int32)
