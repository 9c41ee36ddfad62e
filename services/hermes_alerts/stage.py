"""The stage that decides which alerts fire."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert
from hermes.alerts.state import KEPT, Notice, Told
from hermes.errors import UsageError
from hermes.messages import TaggedDocument, Tone
from hermes.messages.identity import revision_at
from hermes.messages.topics import TAGGED_NEWS
from hermes.pipeline.stage import Output, Stage
from hermes.ports.backend import Backend
from hermes.ports.bus import Delivery
from hermes.ports.index.tantivy import matching
from hermes.query.tree import Query
from hermes.search.snippets import wanted_entities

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
        found = matching([document for document, _ in latest.values()], [query for _, query in standing])
        for (alert, query), ids in zip(standing, found, strict=True):
            fresh = [
                document for document, sent in latest.values() if document.id in ids and _is_news(alert, document, sent)
            ]
            _fire(alerts, alert, query, fresh)
        return output


def _standing(alerts: Alerts) -> list[tuple[Alert, Query]]:
    standing = []
    for alert in alerts.all():
        try:
            standing.append((alert, alerts.query(alert)))
        except UsageError:
            continue  # Its watchlist or its owner is gone. Listing the alerts says so.
    return standing


def _is_news(alert: Alert, document: TaggedDocument, sent: float) -> bool:
    """What was tagged before the alert was made is not news, even when it is replayed. Nor is what it has forgotten."""
    remembered_since = max(alert.redefined or alert.created, datetime.now(UTC) - KEPT)
    return sent >= alert.created.timestamp() and not (document.replay and document.fetched < remembered_since)


def _fire(alerts: Alerts, alert: Alert, query: Query, documents: list[TaggedDocument]) -> None:
    now = datetime.now(UTC)
    names = [f"{alert.id}-{document.story or document.id}" for document in documents]
    told, notices = alerts.told.get_many(names), {}
    for name, document in zip(names, documents, strict=True):
        said = Told({event.type for event in document.events}, _tones(document, query), now)
        before = told.get(name)
        if reason := _reason(document, said, before):
            notices[_notice_name(alert, document)] = Notice(document.id, reason, now)
        told[name] = Told(before.events | said.events, before.tones | said.tones, now) if before else said
    # What was told is saved last: a crash before it repeats a notice under its own name, and loses none.
    alerts.notices.put_many(notices)
    alerts.queue(alert, notices)
    alerts.told.put_many(told)


def _notice_name(alert: Alert, document: TaggedDocument) -> str:
    """It is the same at every delivery, and counts down so that a scan starts with the last to arrive."""
    return f"{alert.id}-{2**63 - revision_at(document.fetched)}-{document.id}-{document.revision}"


def _reason(document: TaggedDocument, said: Told, before: Told | None) -> str | None:
    if before is None:
        return "new story"
    if document.replay or document.duplicate_of:
        return None
    if events := sorted(said.events - before.events):
        return f"new event: {', '.join(events)}"
    # Each tone is told once, since the sources of a long story disagree back and forth.
    return next((f"tone turned {tone}" for tone in sorted(said.tones - before.tones)), None)


def _tones(document: TaggedDocument, query: Query) -> set[Tone]:
    """Toward the entities that the alert names, or else of the whole document."""
    sentiments = [entity.sentiment for entity in wanted_entities(document, query)] or [document.sentiment]
    return {sentiment.label for sentiment in sentiments if sentiment and sentiment.label != "neutral"}
