"""The stage that decides which alerts fire."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert
from hermes.alerts.state import KEPT
from hermes.errors import UsageError
from hermes.messages import TaggedDocument
from hermes.messages.topics import TAGGED_NEWS
from hermes.pipeline.stage import Output, Stage
from hermes.ports.backend import Backend
from hermes.ports.bus import Delivery
from hermes.ports.index.tantivy import matching
from hermes.query.filters import ON_RISK
from hermes.query.tree import Query
from hermes_alerts.briefing import note_arrivals
from hermes_alerts.firing import Firing

_documents = msgspec.json.Decoder(TaggedDocument)


class AlertsStage(Stage):
    service = "alerts"
    topic = TAGGED_NEWS
    batch_size = 1024

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def should_wait(self, last: Delivery, age: float) -> bool:
        return age < 1.0  # So that a notice seldom comes before its document can be opened.

    def process(self, batch: Sequence[Delivery]) -> Output:
        output, alerts = Output(), Alerts(self._backend)
        if not (standing := _standing(alerts)):
            return output
        decoded = [
            (document, delivery)
            for document, delivery in output.decode(batch, _documents.decode)
            if not document.deleted
        ]
        latest = {document.id: (document, delivery.sent) for document, delivery in decoded}
        documents = [document for document, _ in latest.values()]
        corrected = [document for document in documents if document.wrong_risks]
        queries = [query for each in standing for query in (each.query, each.briefed) if query]
        found = iter(matching(documents, queries))
        for alert, query, briefed in standing:
            ids, briefed_ids = next(found), next(found) if briefed else set()
            either = {*ids, *briefed_ids}
            fresh = [each for each, sent in latest.values() if each.id in either and _is_news(alert, each, sent)]
            if fresh or corrected:
                with suppress(UsageError):  # Its watchlist or its owner was removed just now.
                    firing = Firing(self._backend, alert, query)
                    firing.take_back(corrected)
                    firing.consider([each for each in fresh if each.id in ids])
                    if briefed:
                        note_arrivals(alerts, alert, fresh, {notice.document for notice in firing.notices.values()})
                    firing.save()
        return output


class _Standing(NamedTuple):
    alert: Alert
    query: Query
    briefed: Query | None
    """The documents that its briefing covers. Those with no risk count too, as it says how many were read."""


def _standing(alerts: Alerts) -> list[_Standing]:
    standing = []
    for alert in alerts.all():
        with suppress(UsageError):  # Its watchlist or its owner is gone. Listing the alerts says so.
            briefed = alerts.query(alert, ignored=ON_RISK) if alert.briefing else None
            standing.append(_Standing(alert, alerts.query(alert), briefed))
    return standing


def _is_news(alert: Alert, document: TaggedDocument, sent: float) -> bool:
    """What was tagged before the alert was made is not news, even when it is replayed. Nor is what it has forgotten."""
    remembered_since = max(alert.redefined or alert.created, datetime.now(UTC) - KEPT)
    return sent >= alert.created.timestamp() and not (document.replay and document.fetched < remembered_since)
