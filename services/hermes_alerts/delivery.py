"""Empties the outbox: finds the channels whose matches are due, and has them sent."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert, Channel
from hermes.alerts.state import BRIEFING, KEPT, Notice, Trouble
from hermes.errors import OutageError, UsageError, describe
from hermes.ports.backend import Backend
from hermes_alerts.briefing import make_briefing
from hermes_alerts.sending import Sending

log = logging.getLogger(__name__)

_UNDELIVERED_SHOWN = timedelta(days=7)  # Long enough for someone who looks once a week.
_FIRST_PRUNING = timedelta(minutes=10)  # So that a short push never pays for the scan.
_PRUNE_EVERY = timedelta(hours=6)  # It scans every notice, and they are kept for months.
_POLL_SECONDS = 1  # How late a match may leave.
_BRIEFINGS_EVERY = timedelta(seconds=15)  # How late a briefing may be. Looking reads every alert.
_LONGEST_CATCHING_UP = timedelta(minutes=10)  # After that, what is still in the pipeline goes in the next briefing.
_SENDERS = 8  # This many receivers must hang at once before another has to wait.


class _Waiting(NamedTuple):
    alert: Alert
    channel: Channel
    notices: dict[str, Notice]


class Dispatcher:
    """Finds the channels that have something to send, and sends it."""

    def __init__(
        self,
        backend: Backend,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        is_busy: Callable[[], bool] = lambda: False,
    ) -> None:
        """``is_busy`` says whether documents are still in the pipeline."""
        self._backend, self._clock, self._is_busy = backend, clock, is_busy
        self._started = self._next_briefings = datetime.min.replace(tzinfo=UTC)
        self._next_pruning = clock() + _FIRST_PRUNING

    def run(self, stop: threading.Event) -> None:
        """Send until ``stop`` is set. Channels are sent side by side, so one that hangs holds up no other."""
        self._started = self._clock()
        sending: dict[str, Future[None]] = {}
        with ThreadPoolExecutor(_SENDERS) as senders:
            while not stop.wait(_POLL_SECONDS):
                sending = {key: future for key, future in sending.items() if not future.done()}
                with suppress(OutageError):
                    if (now := self._clock()) >= self._next_briefings:
                        self._make_briefings()
                        self._next_briefings = now + _BRIEFINGS_EVERY
                    due = {key: waiting for key, waiting in self._due().items() if key not in sending}
                    sending |= {key: senders.submit(self._send, waiting) for key, waiting in due.items()}
                    self._prune()

    def send_due(self) -> None:
        """Send what is due now, one channel after another."""
        with suppress(OutageError):
            self._make_briefings()
            for waiting in self._due().values():
                self._send(waiting)

    def _make_briefings(self) -> None:
        """However many days were missed, an alert gets one. After a downtime, it waits for the backlog."""
        alerts, now = Alerts(self._backend), self._clock()
        for alert in alerts.all():
            since = alert.briefing and (alerts.briefed.get(alert.id) or alert.created)
            if not (alert.briefing and since) or (due := alert.briefing.after(since)) > now:
                continue
            if due < self._started and now - self._started < _LONGEST_CATCHING_UP and self._is_busy():
                continue
            try:
                make_briefing(self._backend, alert, since, now)
            except OutageError:
                raise
            except UsageError:
                continue  # Its watchlist or its owner is gone, which the list of alerts says. Its documents wait.
            except Exception as error:  # One alert's fault must not stop the others' delivery.
                log.warning("The briefing of the alert %s could not be made: %s", alert.id, describe(error))

    def _due(self) -> dict[str, _Waiting]:
        alerts = Alerts(self._backend)
        waiting: defaultdict[str, dict[str, Notice]] = defaultdict(dict)
        for name, notice in alerts.outbox.items():
            waiting[name.partition("-")[0]][name] = notice
        troubles = alerts.troubles.get_many(list(waiting))
        return {
            key: _Waiting(alert, alert.sending[key], notices)
            for key, notices in waiting.items()
            if (alert := alerts.get(key.partition(".")[0]))
            and key in alert.sending
            and self._is_due(alert, notices, troubles.get(key))
        }

    def _is_due(self, alert: Alert, notices: dict[str, Notice], trouble: Trouble | None) -> bool:
        now, found = self._clock(), [notice.found for notice in notices.values()]
        if trouble is None:
            has_briefing = any(notice.reason == BRIEFING for notice in notices.values())
            return has_briefing or min(found) + timedelta(minutes=alert.digest_minutes) <= now
        if trouble.state == "paused" and trouble.since:
            # Settings change only with a restart. A mailbox can be mended at any time, so a new match tries it too.
            return self._started > trouble.since or (max(found) > trouble.since and trouble.next_attempt <= now)
        return trouble.next_attempt <= now

    def _send(self, waiting: _Waiting) -> None:
        Sending(self._backend, waiting.alert, waiting.channel, self._clock).send(waiting.notices)

    def _prune(self) -> None:
        if (now := self._clock()) >= self._next_pruning:
            alerts, self._next_pruning = Alerts(self._backend), now + _PRUNE_EVERY
            alerts.briefings.remove(*(name for name, each in alerts.briefings.items() if now - each.until > KEPT))
            for notices in (alerts.notices, alerts.outbox, alerts.arrivals):
                notices.remove(*(name for name, notice in notices.items() if now - notice.found > KEPT))
            alerts.told.remove(*(name for name, told in alerts.told.items() if now - told.last > KEPT))
            alerts.memories.remove(*(name for name, memory in alerts.memories.items() if now - memory.last > KEPT))
            shown = alerts.undelivered.items()
            alerts.undelivered.remove(*(key for key, each in shown if now - each.last > _UNDELIVERED_SHOWN))
