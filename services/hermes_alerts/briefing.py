"""Gathering the documents of an alert's next briefing, and making it when it is due."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from itertools import islice

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert
from hermes.alerts.state import BRIEFING, Arrival, Covered, Notice
from hermes.messages import TaggedDocument
from hermes.messages.identity import revision_at
from hermes.ports.backend import Backend
from hermes.query.keys import TAGGED
from hermes.query.tree import Keys, all_of


def note_arrivals(alerts: Alerts, alert: Alert, documents: Sequence[TaggedDocument], fired: Collection[str]) -> None:
    """Keep documents for the next briefing. One that is replayed has not arrived again, unless it ``fired``."""
    now = datetime.now(UTC)
    alerts.arrivals.put_many(
        {
            f"{alert.id}-{each.id}-{each.revision}-{each.replay}": Arrival(each.id, each.fetched, now)
            for each in documents
            if not each.replay or each.id in fired
        }
    )


def make_briefing(backend: Backend, alert: Alert, since: datetime, now: datetime) -> None:
    """Make the briefing that follows ``since``, and queue it.

    Its name depends only on ``since``, which moves on last. So after a crash the same briefing is finished.
    """
    alerts, name = Alerts(backend), f"{alert.id}-{BRIEFING}-{2**63 - revision_at(since)}"
    waiting = dict(alerts.arrivals.items(alert.id))
    # Messages may be delivered again after a restart, and are then found in the briefing before.
    earlier = {each for _, last in islice(alerts.briefings.items(alert.id), 1) for each in last.arrivals}
    if not (covered := alerts.briefings.get(name)):
        covered = _covered(backend, alert, since, now, {key: waiting[key] for key in waiting.keys() - earlier})
        alerts.briefings.put_many({name: covered})
    alerts.queue(alert, {name: Notice(name, BRIEFING, covered.until)})
    alerts.arrivals.remove(*(waiting.keys() & {*covered.arrivals, *earlier}))
    alerts.briefed.put(alert.id, covered.until)


def _covered(backend: Backend, alert: Alert, since: datetime, now: datetime, waiting: dict[str, Arrival]) -> Covered:
    """A document that is not yet stored and indexed waits for the next briefing."""
    from hermes.alerts.briefings import Briefings  # Slow to import, and needed once a day.

    ids = tuple({each.document for each in waiting.values()})
    indexed = backend.index.ids(all_of(Keys("id", ids), Keys("key", (TAGGED,)))) if ids else ()
    ready = {each.id for each in backend.documents.stream(indexed) if each.versions}
    arrivals = {name: each for name, each in waiting.items() if each.document in ready}
    fetched = max([now, *(each.fetched for each in arrivals.values())]).astimezone(UTC)
    documents = {name: each.document for name, each in arrivals.items()}
    covered = Covered(alert.query, since, now, documents, fetched, set())
    covered.parties = Briefings(backend, alert).with_matters(covered)
    return covered
