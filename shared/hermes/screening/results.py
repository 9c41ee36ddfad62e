"""What a screening says: for each party, its matters and their findings."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from hermes.messages import RiskStage, RiskType
from hermes.screening.verdicts import Verdict
from hermes.search.parties import Resolution

Outcome = Literal["matters", "not checked", "partly checked", "nothing found", "not named"]


class Finding(Struct, kw_only=True):
    """One document's report of one risk."""

    id: str
    """What a verdict is given on."""
    document: str
    party: str
    """As the document names it."""
    type: RiskType
    stage: RiskStage
    score: float
    evidence: str
    title: str | None
    source: str | None
    url: str | None
    collection: str
    written: datetime
    dated: bool
    """If not, the document has no date, and `written` is when it was fetched."""
    verdict: Verdict | None


class Matter(Struct, kw_only=True):
    """One case, incident or difficulty of a party, however many documents report it."""

    party: str
    """Whose it is. It may be someone attached to the party that was screened."""
    type: RiskType
    types: list[RiskType]
    """All that it was reported as, starting with `type`."""
    stage: RiskStage
    severity: int
    """Higher is worse. It is 0 once the party is cleared."""
    first: datetime
    last: datetime
    documents: int
    sources: list[str]
    confirmed: bool
    """An analyst has confirmed one of its findings."""
    doubtful: bool
    """No finding is confirmed, and each has a low score or is a question."""
    findings: list[Finding]
    """First the one that best shows its stage, and then the newest."""


class Screened(Struct, kw_only=True):
    """One party."""

    name: str
    resolution: Resolution
    outcome: Outcome
    summary: str
    """What was found and what was read, in a sentence or two."""
    documents: int
    unread: int
    """How many documents name it in the period, and how many of those could not be checked for risks."""
    matters: list[Matter]
    """The worst first, and of equals, the newest."""
    wrong: list[Matter]
    """The findings that analysts marked wrong."""


class Screening(Struct, kw_only=True):
    made: datetime
    watchlist: str | None
    query: str
    during: str | None
    summary: str
    parties: list[Screened]
    """In the order in which they were given."""
