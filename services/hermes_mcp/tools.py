"""The tools. Each is a struct of its arguments, and its docstring is what the assistant reads of it."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from hermes.errors import UsageError
from hermes.ports.index import Sort
from hermes.query.syntax import narrowed
from hermes.screening import wording
from hermes_mcp import results
from hermes_mcp.guide import QUERIES
from hermes_mcp.results import Brief, brief
from hermes_ops.answers import MOST_PASSAGES, PASSAGES, AnswerOps
from hermes_ops.context import Context
from hermes_ops.coverage import CoverageOps, Grouping
from hermes_ops.documents import DocumentOps, Found
from hermes_ops.parties import PartyOps
from hermes_ops.screening import ScreeningOps

PAGE = 12_000  # Characters of a document: about 3,000 tokens, which is most articles whole.
_DEEPEST = 500  # Results. Each page is found from the first on.
_PARTIES_A_PAGE = 20

Narrowing = Annotated[str, Meta(description="Only the documents that match this, in the query language of search.")]
Id = Annotated[str, Meta(min_length=8, max_length=128, description="As another tool gave it.")]
Offset = Annotated[int, Meta(ge=0, description="The next_offset of the page before.")]


class Tool(Struct, kw_only=True, forbid_unknown_fields=True):
    name: ClassVar[str]

    def run(self, context: Context) -> Brief:
        raise NotImplementedError

    def audit(self, context: Context, detail: str = "", query: str | None = None, names: Sequence[str] = ()) -> None:
        context.audit(f"mcp {self.name}", detail, query=query, names=names)


class Search(Tool, kw_only=True):
    """Find documents by words, parties, tone, risks, speakers and dates. Gives a snippet of each, and its id to cite or
    to pass to read_document. Copies of one text are folded into one result, and total counts them all."""

    name = "search"
    query: Annotated[str, Meta(description=QUERIES)]
    sort: Annotated[Sort, Meta(description="With no words in the query, relevance is the newest first.")] = "relevance"
    limit: Annotated[int, Meta(ge=1, le=50)] = 10
    offset: Annotated[Offset, Meta(le=_DEEPEST)] = 0

    def run(self, context: Context) -> Brief:
        self.audit(context, query=self.query)
        stop = self.offset + self.limit
        found = DocumentOps(context).find(self.query, stop + 1, self.sort)
        has_more, notes = len(found.results) > stop, _notes(found)
        if has_more and stop > _DEEPEST:
            notes.append(f"There are more, but pages end after {_DEEPEST} results. Narrow the query, as by date.")
        if not found.total:
            notes.append("Nothing matches. Every term must, so try fewer words, or OR between them.")
        return brief(
            total=found.total,
            results=[results.match(each, found.query) for each in found.results[self.offset : stop]],
            nearest_passages=list(map(results.passage, found.passages)),
            next_offset=has_more and stop <= _DEEPEST and stop,
            notes=notes,
        )


class Ask(Tool, kw_only=True):
    """Answer one question of fact, asked as a whole sentence in English, German, French, Spanish or Italian. Gives a
    short answer quoted from the documents, or none, and the best passages to cite. "What did X say about Y?" gives X's
    direct quotations. Unless it is sure, read the passages before you conclude anything."""

    name = "ask"
    question: str
    query: Narrowing = ""
    asked: Annotated[str | None, Meta(description="Answer as on this day, such as 2025-02-14. By default, now.")] = None
    limit: Annotated[int, Meta(ge=1, le=MOST_PASSAGES, description="How many passages.")] = PASSAGES

    def run(self, context: Context) -> Brief:
        self.audit(context, query=self.query, names=[self.question])
        return results.answer(AnswerOps(context).ask(self.question, self.query, self.asked, self.limit))


class Count(Tool, kw_only=True):
    """Count the documents that match a query, copies included, in all or in groups. A document may be in several
    groups, or in none. Beside entity: or list:, sentiment, risk and stage are that party's. Periods are in UTC, newest
    first, each under its first day. With an empty query, this shows what the archive holds."""

    name = "count"
    query: Narrowing = ""
    by: Grouping | None = None
    limit: Annotated[int, Meta(ge=1, le=200, description="How many groups.")] = 20

    def run(self, context: Context) -> Brief:
        self.audit(context, f"by {self.by}" if self.by else "", query=self.query)
        found = DocumentOps(context).find(self.query, 1)
        groups = CoverageOps(context).count_by(self.by, self.query, self.limit + 1) if self.by else []
        notes = _notes(found) + [f"There are more groups than these {self.limit}."] * (len(groups) > self.limit)
        if self.by in ("risk", "stage") and not found.warning:
            notes += filter(None, [DocumentOps(context).find(narrowed(self.query, "risk:any"), 1).warning])
        return brief(
            total=found.total, groups={each.value: each.count for each in groups[: self.limit]} or None, notes=notes
        )


class Resolve(Tool, kw_only=True):
    """Say which party a name, ticker or Wikidata id means, what else it could mean, and how many documents name it.
    Use it when a name may be ambiguous or finds nothing, and then give entity: the name that it returns."""

    name = "resolve"
    names: Annotated[list[str], Meta(min_length=1, max_length=50)]

    def run(self, context: Context) -> Brief:
        self.audit(context, names=self.names)
        if not (found := PartyOps(context).resolve(*self.names)):
            raise UsageError("Give at least one name that is not blank.")
        return brief(names=list(map(results.resolution, found)))


class Screen(Tool, kw_only=True):
    """Screen people or firms for adverse news: fraud, sanctions, lawsuits, distress and the like. Gives each party's
    matters, each once and the worst first, with their stage and evidence, and says what could not be checked. The
    parties of most concern come first. Give either names or a watchlist."""

    name = "screen"
    names: Annotated[list[str], Meta(max_length=200)] = []
    watchlist: str | None = None
    query: Narrowing = ""
    during: Annotated[str | None, Meta(description="When it was reported: 2025, 2025-01..2025-06, now-90d..")] = None
    matters: Annotated[int, Meta(ge=1, le=30, description="The most to give for each party.")] = 3
    offset: Offset = 0

    def run(self, context: Context) -> Brief:
        self.audit(context, query=self.query, names=[*self.names, *filter(None, [self.watchlist])])
        made = ScreeningOps(context).screen(*self.names, watchlist=self.watchlist, query=self.query, during=self.during)
        parties, stop = wording.by_concern(made), self.offset + _PARTIES_A_PAGE
        return brief(
            summary=made.summary,
            parties=[results.party(each, self.matters) for each in parties[self.offset : stop]],
            next_offset=len(parties) > stop and stop,
            notes=[wording.terms(made), wording.CAUTION],
        )


class ReadDocument(Tool, kw_only=True):
    """Read one document's text. A long one comes in pages, and the first has its entities, tone, risks and events."""

    name = "read_document"
    id: Id
    offset: Annotated[int, Meta(ge=0, description="In characters: a next_offset, or a passage's start.")] = 0

    def run(self, context: Context) -> Brief:
        self.audit(context, query=f"id:{self.id}")
        document = DocumentOps(context).get(self.id)
        text, stop = document.text, self.offset + PAGE
        if self.offset and self.offset >= len(text):
            raise UsageError(f"The offset is past the end: the document has {len(text):,} characters.")
        if stop < len(text):
            stop = max(text.rfind(" ", stop - PAGE // 10, stop), text.rfind("\n", stop - PAGE // 10, stop)) + 1 or stop
        return (
            results.citation(document)
            | ({} if self.offset else results.annotations(document))
            | brief(characters=len(text), text=text[self.offset : stop], next_offset=stop < len(text) and stop)
        )


class ReadStory(Tool, kw_only=True):
    """Read a story, which is the documents about one event: a summary in their own words, and a headline for each day.
    Takes the id of the story, or of any of its documents. To list those, give search the query that this returns."""

    name = "read_story"
    id: Id

    def run(self, context: Context) -> Brief:
        self.audit(context, query=f"story:{self.id}")
        return results.story(CoverageOps(context).story(self.id))


TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (Search, Ask, Screen, Resolve, Count, ReadDocument, ReadStory)
}


def _notes(found: Found) -> list[str]:
    return list(filter(None, [found.warning, *found.remarks()]))
