"""The daily briefing: the screening report of an alert's parties, on the documents that arrived since the last."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import islice
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert
from hermes.alerts.state import Covered, name_hash
from hermes.errors import UsageError
from hermes.ports.backend import Backend
from hermes.process.progress import counted
from hermes.query import syntax
from hermes.query.tree import Keys, Not, all_of
from hermes.screening.results import Screening
from hermes.screening.screen import screen
from hermes.search import CHECKED_FOR_RISKS, Search
from hermes.search.watchlists import Watchlists


class Briefing(Struct):
    id: str
    alert: str
    since: datetime
    until: datetime
    """It covers the documents that arrived between these."""
    title: str
    summary: str
    report: Screening
    """It has only the parties with matters."""

    def link(self, address: str) -> str:
        """Where the page shows it."""
        return f"{address}/alerts?alert={self.alert}&briefing={self.id}"


class Briefings:
    """One alert's."""

    def __init__(self, backend: Backend, alert: Alert) -> None:
        self._alerts, self._alert = Alerts(backend), alert
        self._search = self._alerts.search(alert)

    def newest(self, limit: int) -> list[Briefing]:
        return [self._read(*pair) for pair in islice(self._alerts.briefings.items(self._alert.id), limit)]

    def get(self, name: str) -> Briefing | None:
        covered = self._alerts.briefings.get(name) if name.partition("-")[0] == self._alert.id else None
        return self._read(name, covered) if covered else None

    def with_matters(self, covered: Covered) -> set[int]:
        """Screen all the alert's parties, and return what ``Covered.parties`` is to hold."""
        parties = self._screen(covered, self._names(covered) if covered.arrivals else []).parties
        return {name_hash(party.name) for party in parties if party.matters}

    def check(self) -> None:
        """Raise ``UsageError`` if the alert's query cannot be screened."""
        if not any(each.field in ("entity", "list") for each in _asked(syntax.read(self._alert.query))):
            raise UsageError("A briefing reports on parties, so its query needs an entity: or a list:.")
        screen(self._search, [], self._alert.query)

    def _read(self, name: str, covered: Covered) -> Briefing:
        names = []
        with suppress(UsageError):  # Its watchlist is gone, and the summary says that parties are left out.
            names = [each for each in self._names(covered) if name_hash(each) in covered.parties]
        report = self._screen(covered, names)
        parties = [party for party in report.parties if party.matters]
        gone = len(covered.parties - set(map(name_hash, names)))
        summary = _summary(self._search, covered, [len(party.matters) for party in parties], gone)
        zone = ZoneInfo(self._alert.briefing.zone if self._alert.briefing else "UTC")
        report = replace(
            report,
            made=covered.until,
            watchlist=self._alert.label,
            query=covered.query,
            during=f"{_clock(covered.since, zone)}..{_clock(covered.until, zone)}",
            summary=summary,
            parties=parties,
        )
        title = f"Briefing of {covered.until.astimezone(zone):%Y-%m-%d}: {_headline(report)}"
        return Briefing(name, self._alert.id, covered.since, covered.until, title, summary, report)

    def _screen(self, covered: Covered, names: Sequence[str]) -> Screening:
        query = syntax.narrowed(covered.query, f"fetched:..{covered.fetched:%Y-%m-%dT%H:%M:%SZ}") if names else ""
        return screen(self._search, names, query, among=_among(covered))

    def _names(self, covered: Covered) -> list[str]:
        names: list[str] = []
        for each in _asked(syntax.read(covered.query)):
            if each.field in ("entity", "list"):
                names += Watchlists(self._search.backend).get(each.value) if each.field == "list" else [each.value]
        return list(dict.fromkeys(names))


def _asked(node: syntax.Node) -> Iterable[syntax.Filter]:
    """A query's filters, less those that it negates."""
    if isinstance(node, syntax.Group):
        return [each for part in node.parts for each in _asked(part)]
    return [node] if isinstance(node, syntax.Filter) else []


def _among(covered: Covered) -> Keys:
    return Keys("id", tuple(set(covered.arrivals.values())))


def _summary(search: Search, covered: Covered, matters: list[int], gone: int) -> str:
    """``matters`` has their number for each party, and ``gone`` counts the parties that are no longer watched."""
    arrived, index = all_of(_among(covered), search.scope), search.backend.index
    if not (covered.arrivals and (documents := index.count(arrived))):
        return "Nothing to report: no new document matches."
    found = f"{counted(sum(matters), 'matter')} of {counted(len(matters), 'party', 'parties')}"
    found = found if matters else "No matter" if gone else "Nothing to report: no matter was found"
    said = [f"{found} in {counted(documents, 'new document')}."]
    if unread := index.count(all_of(arrived, Not(CHECKED_FOR_RISKS))):
        said.append(f"{unread:,} of them could not be checked for risks.")
    if gone:
        said.append(f"Left out, as no longer watched: {counted(gone, 'party', 'parties')}.")
    return " ".join(said)


def _headline(report: Screening) -> str:
    matters = sum(len(party.matters) for party in report.parties)
    return counted(matters, "matter") if matters else "nothing to report"


def _clock(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"
