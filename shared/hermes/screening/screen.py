"""Screening parties: which documents count, which matters are shown, and what is said of a party with none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from hermes.errors import UsageError
from hermes.process.progress import counted
from hermes.query import syntax
from hermes.query.filters import ON_RISK, asks, naming, risk_filter_key
from hermes.query.keys import ANY_RISK, risk_key
from hermes.query.syntax import Filter, Group, Negation, Node
from hermes.query.tree import EVERYTHING, Not, Query, all_of
from hermes.screening.gathering import Found, Watched, findings, matters
from hermes.screening.results import Matter, Outcome, Screened, Screening
from hermes.search import CHECKED_FOR_RISKS, Search
from hermes.search.parties import Resolution

_OUTCOMES: dict[Outcome, str] = {
    "matters": "with matters",
    "not checked": "not checked",
    "partly checked": "partly checked",
    "nothing found": "with nothing found",
    "not named": "named in no document",
}


def screen(
    search: Search,
    names: Sequence[str],
    query: str = "",
    during: str | None = None,
    *,
    watchlist: str | None = None,
    among: Query = EVERYTHING,
) -> Screening:
    """Each party's matters, from the documents that match ``query``. Its ``risk:`` and ``stage:`` choose among matters.

    A matter is shown if it was reported ``during`` the period, in a document ``among`` those given. Its earlier
    reports count too, so that a passing mention of an old charge is not taken for a new one.
    """
    wanted = _on_matters(query)
    within = all_of(replace(search.interpreter, ignored=ON_RISK).parse(query), search.scope)
    period, until = _period(search, during)
    history, shown = all_of(within, until), all_of(within, period, among)
    resolutions = search.resolve(names)
    watched = Watched(search, [each.name for each in resolutions if each.documents])
    ids = watched.with_findings(history)
    current = ids if not during and among == EVERYTHING else watched.with_findings(shown)
    found = findings(search, watched, ids)
    queries, index = [naming(sought) for sought in watched.sought.values()], search.backend.index
    totals, unread = (index.counts(each, queries) for each in (shown, all_of(shown, Not(CHECKED_FOR_RISKS))))
    counts = dict(zip(watched.sought, zip(totals, unread, strict=True), strict=True))
    parties = [
        _screened(each, found.get(each.name, []), current, wanted, *counts.get(each.name, (0, 0)))
        for each in resolutions
    ]
    made = datetime.now(UTC).replace(microsecond=0)
    return Screening(
        made=made, watchlist=watchlist, query=query, during=during, summary=_total(parties), parties=parties
    )


def _period(search: Search, during: str | None) -> tuple[Query, Query]:
    """The documents of a period, and those up to its end."""
    if not during:
        return EVERYTHING, EVERYTHING
    end = during.rpartition("..")[2]
    period, until = (search.parse(f"written:{syntax.quote(each)}") for each in (during, f"..{end}"))
    return period, until


def _on_matters(query: str) -> list[Node]:
    """The parts of a query that are about risks. Each must stand alone, as a matter has no words, source or kind."""

    def parts(node: Node) -> list[Node]:
        is_all = isinstance(node, Group) and not node.either
        return [each for part in node.parts for each in parts(part)] if isinstance(node, Group) and is_all else [node]

    chosen = [part for part in parts(syntax.read(query)) if asks(part, ON_RISK)]
    for leaf in (leaf for part in chosen for leaf in syntax.leaves(part)):
        if not asks(leaf, ON_RISK):
            raise UsageError("In screening, risk: and stage: choose matters, and share no OR or NOT with other terms.")
        assert isinstance(leaf, Filter)
        risk_filter_key(leaf)
    return chosen


def _fits(matter: Matter, node: Node) -> bool:
    if isinstance(node, Group):
        return (any if node.either else all)(_fits(matter, part) for part in node.parts)
    if isinstance(node, Negation):
        return not _fits(matter, node.part)
    assert isinstance(node, Filter)
    keys = [risk_key(ANY_RISK, matter.stage), *(risk_key(kind, None) for kind in (ANY_RISK, *matter.types))]
    return risk_filter_key(node) in keys


def _screened(
    resolution: Resolution, found: list[Found], current: set[str], wanted: list[Node], documents: int, unread: int
) -> Screened:
    def reported(*, wrong: bool) -> list[Matter]:
        own = [each for each in found if wrong == bool(each.finding.verdict and each.finding.verdict.ruling == "wrong")]
        return [matter for matter in matters(own) if any(each.document in current for each in matter.findings)]

    every, wrong = reported(wrong=False), reported(wrong=True)
    kept = [matter for matter in every if all(_fits(matter, node) for node in wanted)]
    outcome = _outcome(kept, documents, unread)
    said = [_what_was_read(outcome, len(kept), documents, unread, resolution.documents)]
    if others := len(every) - len(kept):
        said.append(f"The query leaves out {counted(others, 'matter')}.")
    if marked := sum(len(matter.findings) for matter in wrong):
        said.append(f"Left out, as marked wrong: {counted(marked, 'finding')}.")
    return Screened(
        name=resolution.name,
        resolution=resolution,
        outcome=outcome,
        summary=" ".join(said),
        documents=documents,
        unread=unread,
        matters=kept,
        wrong=wrong,
    )


def _outcome(shown: list[Matter], documents: int, unread: int) -> Outcome:
    if shown:
        return "matters"
    if not documents:
        return "not named"
    return "nothing found" if not unread else "partly checked" if unread < documents else "not checked"


def _what_was_read(outcome: Outcome, shown: int, documents: int, unread: int, in_all: int) -> str:
    why = "stored without the careful reader, or in a language that it does not read"
    if outcome == "not named":
        others = f" It is named in {counted(in_all, 'document')} outside the period or query." if in_all else ""
        return f"No document {'here ' if in_all else ''}names it.{others}"
    if outcome == "not checked":
        return f"Not checked: it is named only in {counted(unread, 'document')} {why}."
    found = f"{counted(shown, 'matter')} found" if shown else "Nothing found"
    said = f"{found} after reading {counted(documents - unread, 'document')} naming it."
    return f"{said} Not checked: {unread:,} more, {why}." if unread else said


def _total(parties: Sequence[Screened]) -> str:
    counts = Counter(party.outcome for party in parties)
    said = [f"{counts[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if counts[outcome]]
    ambiguous = sum(party.resolution.status == "ambiguous" for party in parties)
    caution = f" {counted(ambiguous, 'name is', 'names are')} ambiguous." if ambiguous else ""
    return f"{counted(len(parties), 'party', 'parties')}: {', '.join(said) or 'none'}.{caution}"
