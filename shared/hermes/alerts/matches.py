"""Notices as people read them, with the text of their documents."""

from datetime import datetime

from msgspec import Struct

from hermes.alerts.state import News, Notice, name_hash
from hermes.messages import Risk, RiskStage, RiskType, TaggedDocument
from hermes.query.tree import Query
from hermes.screening.wording import STAGES
from hermes.search.snippets import snippet
from hermes.search.wanted import Wanted


class PartyNews(Struct):
    """What a match says of one party."""

    reason: str
    party: str | None
    """As the document names it. Null if the document was tagged again, and no longer does."""
    type: RiskType | None
    stage: RiskStage | None
    """Its matter, if it has one."""
    allegation: bool
    """The matter is alleged, investigated or charged, and so not proven."""
    uncertain: bool
    """The reader was unsure of it."""
    summary: str
    """All this in words, but for the reason."""


class Match(Struct):
    """A notice as it is read or sent."""

    id: str
    alert: str
    reason: str
    """``new matter``, ``new stage``, ``new story``, ``new event: TYPE`` or ``tone turned TONE``."""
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
    parties: list[PartyNews]
    """Those of whom it has news, the ones with matters first."""

    @property
    def matters(self) -> str:
        return "; ".join(each.summary for each in self.parties if each.type)

    @property
    def why(self) -> str:
        """Why it fired, in a line."""
        said: dict[str, list[str]] = {}
        for each in self.parties:
            said.setdefault(each.reason, []).append(each.summary)
        reasons = [f"{reason} for {', '.join(parties)}" for reason, parties in said.items()] or [self.reason]
        others = [name for name in self.matched if all(name != each.party for each in self.parties)]
        return "; ".join(filter(None, [*reasons, f"matched {', '.join(others)}" if others else None, self.source]))


def stands(notice: Notice, document: TaggedDocument) -> bool:
    """Whether anything is left of a notice, once the findings that were since marked wrong are taken out."""
    return not notice.news or bool(_standing(notice, document))


def match_of(name: str, notice: Notice, document: TaggedDocument, query: Query) -> Match:
    wanted, news = Wanted(document, query), _standing(notice, document)
    told = [risk for each in news for risk in document.risks if _is_about(each, document, risk)]
    wanted.risks = told or wanted.risks  # The snippet is then the evidence for what is new.
    text, marks = snippet(document, query, wanted=wanted)
    named = [entity.name for entity in wanted.entities]
    names = {name_hash(each): each for each in (*named, *(entity.name for entity in document.entities if news))}
    return Match(
        id=name,
        alert=name.partition("-")[0],
        reason=news[0].reason if news else notice.reason,
        found=notice.found,
        document=document.id,
        title=document.title,
        snippet=text,
        matched=list(dict.fromkeys(named + [text[start:end] for start, end in marks])),
        source=document.source,
        url=document.url,
        story=document.story,
        published=document.published,
        parties=[party_news(each, names.get(each.party)) for each in news],
    )


def party_news(news: News, party: str | None) -> PartyNews:
    summary = party or "a party"
    if news.stage:
        said = f"{news.type} ({STAGES[news.stage]})"
        summary += f": possibly {said}, an uncertain reading" if news.uncertain else f": {said}"
    allegation = news.stage in ("alleged", "investigated", "charged")
    return PartyNews(news.reason, party, news.type, news.stage, allegation, news.uncertain, summary)


def _standing(notice: Notice, document: TaggedDocument) -> list[News]:
    """A party's matter says all that its story would."""
    kept = [each for each in notice.news if not any(_is_about(each, document, risk) for risk in document.wrong_risks)]
    with_matters = {each.party for each in kept if each.type}
    return [each for each in kept if each.type or each.party not in with_matters]


def _is_about(news: News, document: TaggedDocument, risk: Risk) -> bool:
    return (news.type, news.party) == (risk.type, name_hash(document.entities[risk.entity].name))
