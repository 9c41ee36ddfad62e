"""Results in brief, since every word takes up an assistant's context. What is empty is left out."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Any

from hermes.messages import Entity, TaggedDocument
from hermes.messages.coverage import Story
from hermes.messages.identity import SHORT_ID
from hermes.process.progress import counted
from hermes.query.tree import Query
from hermes.screening import wording
from hermes.screening.results import Matter, Screened
from hermes.search import Result
from hermes.search.parties import Resolution
from hermes.search.snippets import snippet
from hermes.search.wanted import Wanted
from hermes_answers.results import Answer, QuotedPassage

Brief = dict[str, Any]

_SNIPPET = 300  # Characters: two sentences.
_LONGEST_LINE = 600  # Characters of a title, a quotation or a sentence of evidence.
_FEW = 3  # Of the risks, quotations or parties under one result.
_MOST_LISTED = 20  # Of a document's annotations of one kind.
_MOST_DAYS = 30  # Of a story.


def brief(**fields: object) -> Brief:
    return {name: value for name, value in fields.items() if value not in (None, "", []) and value is not False}


def short(document_id: str | None) -> str | None:
    return document_id and document_id[:SHORT_ID]


def day(moment: datetime | None) -> str | None:
    return wording.day(moment) if moment else None


def line(text: str | None) -> str | None:
    return text if text is None or len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} …"


def first(items: Iterable[str], most: int) -> list[str | None]:
    """The first few, and the number of the rest."""
    kept = list(map(line, islice(rest := iter(items), most)))
    return [*kept, f"and {more:,} more"] if (more := sum(1 for _ in rest)) else kept


def _origin(document_id: str, cited: TaggedDocument | QuotedPassage) -> Brief:
    return brief(
        id=short(document_id),
        title=line(cited.title),
        source=line(cited.source),
        published=day(cited.published),
        url=line(cited.url),
    )


def citation(document: TaggedDocument) -> Brief:
    return _origin(document.id, document) | brief(
        kind=document.kind, language=document.language, story=short(document.story)
    )


def match(result: Result, query: Query) -> Brief:
    """A document, with whatever in it the query asked for."""
    document, wanted = result.document, Wanted(result.document, query)
    return citation(document) | brief(
        copies=result.copies or None,
        snippet=snippet(document, query, _SNIPPET, wanted).text,
        parties=first(map(_toned, wanted.entities), _FEW),
        risks=first(map(document.describe, wanted.risks), _FEW),
        quotations=first(map(document.spoken, wanted.quotations), _FEW),
    )


def annotations(document: TaggedDocument) -> Brief:
    events = (
        f"{event.type} ({', '.join(f'{role.role}: {document.words(role)}' for role in event.roles)})"
        for event in document.events
    )
    return brief(
        collection=document.collection,
        authors=first(document.authors, _MOST_LISTED),
        fetched=day(document.fetched),
        attached_to=short(document.parent),
        copy_of=short(document.duplicate_of),
        tone=document.sentiment and document.sentiment.label,
        topics=[topic.label for topic in document.topics],
        entities=first(map(_toned, document.entities), _MOST_LISTED),
        risks=first(map(document.describe, document.risks), _MOST_LISTED),
        events=first(events, _MOST_LISTED),
        no_model_for=document.skipped,
    )


def passage(quoted: QuotedPassage) -> Brief:
    return _origin(quoted.document, quoted) | brief(copies=quoted.copies or None, start=quoted.start, text=quoted.text)


def answer(found: Answer) -> Brief:
    passages = list(map(passage, found.passages))
    claims = [
        brief(
            answer=each.answer,
            time=each.time,
            sources=each.sources,
            published=day(each.published),
            overtaken=each.is_overtaken,
            ids=[passages[at]["id"] for at in each.passages],
        )
        for each in found.claims
    ]
    sure = {"sure": found.is_sure} | brief(time=found.claims[0].time) if found.answer else {}
    disputed = claims if len(claims) > 1 else []
    return {"answer": found.answer} | sure | brief(sources_differ=disputed, passages=passages, notes=found.notes)


def resolution(found: Resolution) -> Brief:
    return brief(
        name=found.name,
        status=found.status,
        entity=found.entity,
        type=found.type,
        documents=found.documents,
        taken_for=wording.taken_for(found),
    )


def party(screened: Screened, most_matters: int) -> Brief:
    rest = screened.matters[most_matters:]
    return brief(
        name=screened.name,
        taken_for=wording.taken_for(screened.resolution),
        outcome=screened.outcome,
        summary=screened.summary,
        matters=[_matter(screened, matter) for matter in screened.matters[:most_matters]],
        not_shown=rest and f"{counted(len(rest), 'lesser matter')}. Raise matters, or narrow the query or the period.",
    )


def story(told: Story) -> Brief:
    days = [
        brief(day=each.day, documents=each.documents, headline=line(each.headline), id=short(each.document))
        for each in told.timeline[-_MOST_DAYS:]
    ]
    return brief(
        headline=line(told.headline),
        documents=told.documents,
        copies=told.copies or None,
        first=day(told.first),
        last=day(told.last),
        summary=[brief(text=line(each.text), id=short(each.document)) for each in told.summary],
        timeline=days,
        earlier_days=len(told.timeline) - len(days) or None,
        query=f"story:{short(told.id)}",
    )


def _matter(screened: Screened, matter: Matter) -> Brief:
    evidence = [
        brief(text=line(each.evidence), id=short(each.document), source=line(each.source), date=wording.when(each))
        for each in wording.quoted(matter)[0]
    ]
    return brief(
        type=matter.type, stage=matter.stage, facts="; ".join(wording.facts(screened, matter)), evidence=evidence
    )


def _toned(entity: Entity) -> str:
    tone = entity.sentiment.label if entity.sentiment else "neutral"
    return entity.name if tone == "neutral" else f"{entity.name} ({tone})"
