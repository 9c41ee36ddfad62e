"""The words that every form of the report shares."""

from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from hermes.messages import RiskStage
from hermes.process.progress import counted
from hermes.screening.results import Finding, Matter, Outcome, Screened, Screening
from hermes.search.parties import Resolution

QUOTED = 3
"""How many of a matter's sentences are quoted. More would bury the next matter."""

STAGES: dict[RiskStage, str] = {
    "alleged": "alleged, not proven",
    "investigated": "under investigation, not proven",
    "charged": "charged or sued, not proven",
    "established": "reported as established",
    "cleared": "cleared",
}
CAUTION = (
    "A model found these matters in the documents that Hermes holds. They are reports, not facts: an allegation, "
    "investigation or charge is not proof. Read the source before you act. Finding nothing is no clearance, as the "
    "model misses some reports, above all those made in passing."
)


def title(screening: Screening) -> str:
    names = [party.name for party in screening.parties]
    few = ", ".join(names) if len(names) <= QUOTED else counted(len(names), "party", "parties")
    return f"Screening: {screening.watchlist or few}"


def terms(screening: Screening) -> str:
    """What the report covers."""
    first, dots, last = (screening.during or "..").partition("..")
    sides = " ".join(f"{word} {side}" for word, side in (("from", first), ("to", last)) if side)
    query = f" Only documents that match: {screening.query}." if screening.query else ""
    return f"Made on {screening.made:%Y-%m-%d at %H:%M} UTC. Period: {(sides if dots else first) or 'all time'}.{query}"


def by_concern(screening: Screening, *, only_matters: bool = False) -> list[Screened]:
    """The parties with the worst matters first, and then those of which least is known."""

    def concern(party: Screened) -> tuple[int, int]:
        return get_args(Outcome).index(party.outcome), -max((each.severity for each in party.matters), default=0)

    return sorted((party for party in screening.parties if party.matters or not only_matters), key=concern)


def taken_for(resolution: Resolution) -> str:
    """How a name was resolved."""
    others = "; ".join(each.entity for each in resolution.candidates)
    if resolution.status == "ambiguous":
        said = f"Ambiguous: all of these were screened, so check whose each matter is: {others}."
    elif resolution.status == "not seen":
        said = "Unknown name: check its spelling." + (f" Not taken for {others}." if others else "")
    else:
        unsure = f", {resolution.sure:.0%} sure" if resolution.sure is not None and resolution.sure < 1 else ""
        said = f"Taken for {resolution.entity}{f' ({resolution.qid})' if resolution.qid else ''}"
        said += f", by {resolution.how}{unsure}." + (f" Not taken for {others}." if others else "")
    return " ".join([said, *(f"{str(tie).removesuffix('.')}." for tie in resolution.ties)])


def heading(matter: Matter) -> str:
    if matter.doubtful:
        return f"Possibly {matter.type}: an uncertain reading"
    return f"{matter.type.capitalize()}: {STAGES[matter.stage]}"


def facts(party: Screened, matter: Matter) -> Iterator[str]:
    """What stands under a matter's heading."""
    if matter.party not in (party.name, party.resolution.entity):
        yield f"concerns {matter.party}"
    yield " to ".join(dict.fromkeys(map(day, (matter.first, matter.last))))
    sources = f" from {counted(len(matter.sources), 'source')}" if matter.sources else ""
    yield counted(matter.documents, "document") + sources
    if others := matter.types[1:]:
        yield f"also reported as {', '.join(others)}"
    if matter.confirmed:
        yield "confirmed by an analyst"


def quoted(matter: Matter) -> tuple[list[Finding], list[Finding]]:
    """The findings to quote, each from another document and in other words; and one for each document that is left."""
    first: dict[str, Finding] = {}
    for finding in matter.findings:
        first.setdefault(finding.document, finding)
    chosen: dict[str, Finding] = {}
    for finding in first.values():
        if len(chosen) < QUOTED:
            chosen.setdefault(finding.evidence, finding)
    return list(chosen.values()), [each for each in first.values() if chosen.get(each.evidence) is not each]


def when(finding: Finding) -> str:
    return day(finding.written) if finding.dated else f"undated, fetched {day(finding.written)}"


def link(finding: Finding) -> str | None:
    """A document's address is untrusted, and is given only if it is a web address."""
    return finding.url if finding.url and finding.url.lower().startswith(("http://", "https://")) else None


def day(moment: datetime) -> str:
    return moment.date().isoformat()


def in_quotes(sentence: str) -> str:
    return sentence if sentence.startswith(("“", '"', "„", "«")) else f"“{sentence}”"
