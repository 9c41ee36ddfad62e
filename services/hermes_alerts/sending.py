"""One try at sending what a channel has waiting, and what follows a failure."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from hermes.alerts import Alerts, renamed
from hermes.alerts.definitions import Alert, Channel
from hermes.alerts.matches import Match, PartyNews
from hermes.alerts.state import BRIEFING, Notice, Trouble, Undelivered
from hermes.batching import batches
from hermes.errors import describe
from hermes.fetching.errors import FetchError
from hermes.ports.backend import Backend
from hermes_alerts.errors import GoneError, MessageRefusedError, SetupError, TooLargeError

if TYPE_CHECKING:
    from hermes.alerts.briefings import Briefing

log = logging.getLogger(__name__)

_MAX_MATCHES_A_MESSAGE = 200  # About as long a mail as anyone reads. It also bounds the documents held in memory.
_FIRST_RETRY = timedelta(seconds=5)  # As in the example schedule of Standard Webhooks.
_LONGEST_RETRY = timedelta(hours=1)  # A receiver that comes back gets its matches within this time.
_MAX_DOUBLINGS = 10  # Enough to reach the longest retry; without a limit the product would overflow.
_REFUSAL_PATIENCE = timedelta(days=3)  # The span of that schedule: a bad deployment on a Friday loses nothing.

# With these, one match fits a webhook's 20 kB, unless it has many very long names. The whole is a click away.
_MAX_TITLE, _MAX_URL, _MAX_MATCHED, _MAX_NAME = 300, 2000, 20, 100


class _Sender(Protocol):
    """A module that sends matches: ``mail`` or ``webhook``."""

    def split(self, alert: Alert, matches: list[Match]) -> Iterator[list[Match]]: ...

    def send(self, backend: Backend, alert: Alert, channel: Channel, message_id: str, matches: list[Match]) -> None: ...

    def send_briefing(
        self, backend: Backend, alert: Alert, channel: Channel, message_id: str, briefing: "Briefing"
    ) -> None: ...


class Sending:
    """One try at sending all that one channel has waiting.

    The outbox notes which message each match went in, and holds no text. A retry builds the same message again from
    the store, less any document that was deleted meanwhile.
    """

    def __init__(self, backend: Backend, alert: Alert, channel: Channel, clock: Callable[[], datetime]) -> None:
        from hermes_alerts import mail, webhook  # Most runs send nothing, and start sooner without these.

        self._backend, self._alert, self._clock = backend, alert, clock
        self._alerts, self._channel, self._key = Alerts(backend), channel, alert.key(channel)
        self._notices: dict[str, Notice] = {}
        self._sender: _Sender = mail if channel.kind == "email" else webhook
        self._trouble = self._alerts.troubles.get(self._key)

    def send(self, notices: dict[str, Notice]) -> None:
        """Send the messages that were tried before, and then the new matches, oldest first."""
        self._notices = notices
        if self._trouble and self._trouble.state == "stopped":
            self._alerts.outbox.remove(*notices)
            return
        messages: defaultdict[str | None, list[tuple[str, Notice]]] = defaultdict(list)
        for name, notice in reversed(notices.items()):
            messages[BRIEFING if notice.reason == BRIEFING else notice.message].append((name, notice))
        new, briefings = messages.pop(None, []), messages.pop(BRIEFING, [])
        try:
            for message_id, tried in messages.items():
                if message_id and (matches := self._matches(tried)):
                    self._send_message(message_id, matches)
            for batch in batches(new, _MAX_MATCHES_A_MESSAGE):
                for matches in self._sender.split(self._alert, self._matches(self._stored(batch))):
                    self._send_message(self._assign_id(matches), matches)
            for name, notice in briefings:
                self._send_briefing(name, notice)
            self._clear_trouble()
        except Exception as error:  # Whatever befalls one channel is its own trouble, and the others go on.
            self._record_failure(error)

    def _stored(self, notices: list[tuple[str, Notice]]) -> list[tuple[str, Notice]]:
        """Leave for later the documents that the persister has yet to write, which must not pass for deleted."""
        documents = self._backend.documents.get_many([notice.document for _, notice in notices], tombstones=True)
        stored = {document.id for document in documents}
        return [(name, notice) for name, notice in notices if notice.document in stored]

    def _matches(self, notices: list[tuple[str, Notice]]) -> list[Match]:
        """Return the matches to send, and take out of the outbox those that were deleted or are now hidden."""
        matches = [_shortened(match) for match in self._alerts.matches(self._alert, notices, len(notices))]
        if left_out := {name for name, _ in notices} - set(self._names(matches)):
            self._alerts.outbox.remove(*left_out)
        return matches

    def _assign_id(self, matches: list[Match]) -> str:
        """Note that these matches make one message, before it is first sent, and return its id."""
        names = self._names(matches)
        message_id = _message_id(names)
        self._alerts.outbox.put_many({name: replace(self._notices[name], message=message_id) for name in names})
        return message_id

    def _send_message(self, message_id: str, matches: list[Match]) -> None:
        send = partial(self._sender.send, self._backend, self._alert, self._channel, message_id, matches)
        if not self._try(send, self._names(matches), can_shrink=len(matches) > 1):
            halves = matches[: len(matches) // 2], matches[len(matches) // 2 :]
            for half_id, half in [(self._assign_id(half), half) for half in halves]:
                self._send_message(half_id, half)

    def _send_briefing(self, name: str, notice: Notice) -> None:
        """One that is too large goes as its summary, with a link to the whole."""
        from hermes.alerts.briefings import Briefings

        if not (briefing := Briefings(self._backend, self._alert).get(notice.document)):
            self._alerts.outbox.remove(name)
            return
        send = partial(self._sender.send_briefing, self._backend, self._alert, self._channel)
        if not self._try(
            partial(send, _message_id([name]), briefing), [name], can_shrink=bool(briefing.report.parties)
        ):
            summary = f"{briefing.summary} The report is too large to send here. It is in the page."
            short = replace(briefing, summary=summary, report=replace(briefing.report, summary=summary, parties=[]))
            self._try(partial(send, _message_id([name, "short"]), short), [name], can_shrink=False)

    def _try(self, send: Callable[[], None], names: list[str], *, can_shrink: bool) -> bool:
        """Send one message, or give it up if it is refused for good. Raises if it has to wait.

        Return False, and leave it in the outbox, if it is too large and can be made smaller.
        """
        try:
            send()
        except MessageRefusedError as error:
            if isinstance(error, TooLargeError) and can_shrink:
                return False
            self._give_up(len(names), error)
        except FetchError as error:
            since = max(self._refused_since(), *(self._notices[name].found for name in names))
            if not error.permanent or self._clock() - since < _REFUSAL_PATIENCE:
                raise
            self._give_up(len(names), error)
        else:
            self._clear_trouble()
        self._alerts.outbox.remove(*names)
        return True

    def _names(self, matches: list[Match]) -> list[str]:
        """Their names in this channel's outbox."""
        return [renamed(match.id, self._key) for match in matches]

    def _refused_since(self) -> datetime:
        """Return when the present run of refusals began, which is now if the last failure was of another kind."""
        before = self._trouble
        return before.since if before and before.state == "retrying" and before.since else self._clock()

    def _clear_trouble(self) -> None:
        if self._trouble:
            self._alerts.troubles.remove(self._key)
            self._trouble = None

    def _give_up(self, matches: int, error: Exception) -> None:
        log.warning("The alert %s gave up a message that was refused: %s", self._alert.id, error)
        before = self._alerts.undelivered.get(self._key)
        count = matches + (before.matches if before else 0)
        self._alerts.undelivered.put(self._key, Undelivered(count, str(error), self._clock()))

    def _record_failure(self, error: Exception) -> None:
        now, before = self._clock(), self._trouble
        failures = before.failures + 1 if before else 1
        pause = min(_FIRST_RETRY * 2 ** min(failures - 1, _MAX_DOUBLINGS), _LONGEST_RETRY)
        trouble = Trouble(describe(error), failures, now + pause)
        match error:
            case GoneError():
                trouble = replace(trouble, state="stopped", since=now)
            case SetupError():
                # Not sooner, since a wrong password that is tried often can lock the account.
                trouble = replace(trouble, state="paused", since=now, next_attempt=now + _LONGEST_RETRY)
            case FetchError():
                trouble.next_attempt = now + max(pause, timedelta(seconds=error.retry_after or 0))
                trouble.since = self._refused_since() if error.permanent else None
        log.warning("The alert %s, on its channel %d: %s", self._alert.id, self._channel.id, trouble.sentence)
        # An address that was edited meanwhile is not held to the failure of the old one.
        if (current := self._alerts.get(self._alert.id)) and self._channel in current.channels:
            self._alerts.troubles.put(self._key, trouble)


def _message_id(names: list[str]) -> str:
    return "msg_" + hashlib.sha256(" ".join(names).encode()).hexdigest()[:32]


def _shortened(match: Match) -> Match:
    """Bound the fields that a document can make as long as it likes. A link that was cut would lead nowhere."""
    return replace(
        match,
        title=match.title and match.title[:_MAX_TITLE],
        source=match.source and match.source[:_MAX_NAME],
        url=match.url if len(match.url or "") <= _MAX_URL else None,
        matched=[name[:_MAX_NAME] for name in match.matched[:_MAX_MATCHED]],
        parties=list(map(_with_short_name, match.parties[:_MAX_MATCHED])),
    )


def _with_short_name(news: PartyNews) -> PartyNews:
    name = news.party or ""
    return replace(news, party=name[:_MAX_NAME] or None, summary=news.summary.replace(name, name[:_MAX_NAME]))
