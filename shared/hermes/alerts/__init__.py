"""Alerts: standing queries, what they have found, and how their delivery fares."""

import dataclasses
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Any

import msgspec

from hermes.access.users import Users
from hermes.alerts.definitions import Alert, AlertChange, Channel, ChannelKind, NewAlert, read_alert
from hermes.alerts.editing import asked_for, changed, is_unbounded, made
from hermes.alerts.matches import Match, match_of, stands
from hermes.alerts.reports import AlertReport, alert_report, channel_report
from hermes.alerts.state import Arrival, Covered, Memory, Notice, Told, Trouble, Undelivered
from hermes.batching import batches
from hermes.errors import UnknownNameError, UsageError
from hermes.ports.backend import Backend
from hermes.ports.store.records import Records
from hermes.query.tree import EVERYTHING, Query, all_of, within
from hermes.search import Search

MOST_ALERTS_A_USER = 200
LEFT_OUT: dict[ChannelKind, str] = {
    "webhook": "Its webhook's address and signing secret were left out of the backup, so the webhook is sent nothing. "
    "Edit the alert to add it again.",
    "feed": "Its feed's key was left out of the backup, so the feed has a new address. Subscribe to that.",
}

_editing = threading.Lock()


class Alerts:
    """The names of an alert's records begin with its id, and those of a channel's with its ``Alert.key``."""

    def __init__(self, backend: Backend) -> None:
        self._backend, store = backend, backend.store
        self._alerts = Records(store, "alerts", dict[str, Any])
        self.left_out = Records(store, "alert-left-out", str)
        """What to tell the owner of an alert that was restored without its secrets: a part of ``LEFT_OUT`` for each."""
        self.notices = Records(store, "alert-notices", Notice)
        self.outbox = Records(store, "alert-outbox", Notice)
        self.told = Records(store, "alert-told", Told)
        self.memories = Records(store, "alert-memories", Memory)
        self.arrivals = Records(store, "alert-arrivals", Arrival)
        self.briefings = Records(store, "alert-briefings", Covered)
        self.briefed = Records(store, "alert-briefed", datetime)
        """When each alert's last briefing was made, or else when its briefings began."""
        self.troubles = Records(store, "alert-troubles", Trouble)
        self.undelivered = Records(store, "alert-undelivered", Undelivered)

    def all(self) -> list[Alert]:
        return sorted((read_alert(stored) for _, stored in self._alerts.items()), key=lambda alert: alert.created)

    def get(self, alert_id: str) -> Alert | None:
        return None if (stored := self._alerts.get(alert_id)) is None else read_alert(stored)

    def add(self, wanted: NewAlert, owner: str | None, check: Callable[[Alert], None] = lambda alert: None) -> Alert:
        """``check`` may refuse the alert before it is saved."""
        alert = made(wanted, owner, self._backend.settings)
        self._check_query(alert)
        check(alert)
        if owner and sum(each.owner == owner for each in self.all()) >= MOST_ALERTS_A_USER:
            raise UsageError(f"A user can have at most {MOST_ALERTS_A_USER} alerts.")
        if alert.briefing:
            self.briefed.put(alert.id, alert.created)
        self.save(alert)
        return alert

    def edit(self, alert_id: str, change: AlertChange, check: Callable[[Alert], None] = lambda alert: None) -> Alert:
        """Make a change to the alert as it is now. It keeps its id, its matches and its memory of what it has told."""
        with self._turn_to_change():
            if not (before := self.get(alert_id)):
                raise UnknownNameError("There is no such alert.")
            alert = changed(before, change, self._backend.settings)
            if alert.query != before.query:
                self._check_query(alert)
            if (alert.query, alert.briefing) != (before.query, before.briefing):
                check(alert)
            if alert.briefing and not before.briefing:
                self.arrivals.remove(*(name for name, _ in self.arrivals.items(alert.id)))
                self.briefed.put(alert.id, datetime.now(UTC))
            self.save(alert)
        for key in before.sending.keys() - alert.sending.keys():
            self.empty_channel(key)
        readdressed = set(map(int, change.targets))  # A program may give the numbers as JSON has them.
        self.troubles.remove(*(key for key, channel in alert.sending.items() if channel.id in readdressed))
        for channel in alert.channels:
            if channel.id > before.channels_made:
                self.mended(alert, channel.kind)
        return alert

    def mended(self, alert: Alert, kind: ChannelKind) -> None:
        """Stop saying that a backup left out the secret of this kind of channel."""
        if (advice := self.left_out.get(alert.id)) and kind in LEFT_OUT:
            if rest := [line for other, line in LEFT_OUT.items() if other != kind and line in advice]:
                self.left_out.put(alert.id, " ".join(rest))
            else:
                self.left_out.remove(alert.id)

    def save(self, alert: Alert) -> None:
        stored = msgspec.to_builtins(alert)
        try:
            read_alert(stored)
        except msgspec.ValidationError as error:
            raise UsageError(f"The alert cannot be saved: {error}") from None
        self._alerts.put(alert.id, stored)

    def remove(self, alert: Alert) -> None:
        self.left_out.remove(alert.id)
        with self._turn_to_change():
            self._alerts.remove(alert.id)
        found = (self.notices, self.told, self.memories, self.arrivals, self.briefings, self.briefed)
        for records in (*found, self.outbox, self.troubles, self.undelivered):
            records.remove(*(name for name, _ in records.items(alert.id)))

    def queue(self, alert: Alert, notices: Mapping[str, Notice]) -> None:
        """Put notices in the outbox of each channel that sends."""
        for key in alert.sending if notices else ():
            self.outbox.put_many({renamed(name, key): notice for name, notice in notices.items()})

    def empty_channel(self, key: str) -> dict[str, Notice]:
        """Forget a channel's troubles, and take out and return all that waits for it."""
        waiting = dict(self.outbox.items(f"{key}-"))
        self.outbox.remove(*waiting)
        self.troubles.remove(key)
        self.undelivered.remove(key)
        return waiting

    def covers(self, alert: Alert) -> list[str] | None:
        """The collections that were named for it, of those that its owner may now see. None is every one."""
        if alert.owner is None:
            return asked_for(alert) if is_unbounded(alert) else alert.collections or None
        owner = Users(self._backend.store).require(alert.owner)
        return list(filter(owner.may_see, alert.collections)) if alert.collections else owner.collections

    def search(self, alert: Alert) -> Search:
        return Search(self._backend, within(self.covers(alert)))

    def query(self, alert: Alert, ignored: Sequence[str] = ()) -> Query:
        """What it asks for now, within the collections that it covers, and less the filters that are ``ignored``."""
        search = self.search(alert)
        # A type of event that this machine does not know, or no longer, must not silence the rest of a saved query.
        interpreter = dataclasses.replace(search.interpreter, own_types=None, ignored=ignored)
        return all_of(interpreter.parse(alert.query), search.scope)

    def report(self, alert: Alert, address: str) -> AlertReport:
        covers: list[str] | None = []
        trouble = self.left_out.get(alert.id)
        try:
            covers = self.covers(alert)
            self.query(alert)
        except UsageError as error:
            trouble = str(error)
        channels = [channel_report(alert, each, address, self._trouble(alert, each)) for each in alert.channels]
        return alert_report(alert, channels, covers, trouble)

    def newest(self, alert: Alert, limit: int) -> list[Match]:
        """A finding that was marked wrong is told again once that is undone, and is shown once."""
        found: dict[tuple[str, str], Match] = {}
        for match in self.matches(alert, self.notices.items(alert.id), limit):
            found.setdefault((match.document, match.matters or match.id), match)
            if len(found) >= limit:
                break
        return list(found.values())

    def matches(self, alert: Alert, notices: Iterable[tuple[str, Notice]], at_a_time: int) -> Iterator[Match]:
        """Those whose documents still exist and lie in a collection that it covers, and that were not marked wrong."""
        covers = self.covers(alert)
        try:
            query = self.query(alert)
        except UsageError:
            query = EVERYTHING  # Its watchlist is gone. What it found is still shown, with nothing marked.
        for batch in batches(notices, at_a_time):
            documents = {each.id: each for each in self._backend.documents.get_many([n.document for _, n in batch])}
            for name, notice in batch:
                document = documents.get(notice.document)
                if document and (covers is None or document.collection in covers) and stands(notice, document):
                    yield match_of(renamed(name, alert.id), notice, document, query)

    def _check_query(self, alert: Alert) -> None:
        self.search(alert).parse(alert.query)

    def _trouble(self, alert: Alert, channel: Channel) -> str | None:
        problems = (self.troubles.get(alert.key(channel)), self.undelivered.get(alert.key(channel)))
        return " ".join(problem.sentence for problem in problems if problem) or None

    def _turn_to_change(self) -> AbstractContextManager[object]:
        """An edit reads an alert and writes it back. A shared store has no locks, so there only threads take turns."""
        return self._backend.lock("alert-edits") if self._backend.is_embedded("store") else _editing


def renamed(name: str, start: str) -> str:
    """A notice's name, as it is under an alert's id or a channel's key."""
    return f"{start}-{name.partition('-')[2]}"
