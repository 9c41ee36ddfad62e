"""Keeping standing queries, and reading what they have found."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from msgspec import UNSET

from hermes.access.users import User, Users, listed
from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert, AlertChange, Channel, ChannelKind, NewAlert, NewChannel, Schedule
from hermes.alerts.editing import typed
from hermes.alerts.matches import Match
from hermes.alerts.reports import AlertReport
from hermes.errors import ForbiddenError, UnknownNameError, UsageError
from hermes.messages.identity import checked_collections
from hermes_ops.context import Operations

if TYPE_CHECKING:
    from hermes.alerts.briefings import Briefing, Briefings


class AlertOps(Operations):
    """An alert is given by its id or, locally, its name."""

    def all(self) -> list[AlertReport]:
        """The caller's alerts, with any trouble that each has."""
        return list(map(self._report, self._own()))

    def add(
        self,
        query: str,
        *,
        name: str = "",
        channel: ChannelKind | Literal["page"] = "page",
        target: str | None = None,
        channels: Iterable[NewChannel | Mapping[str, str]] = (),
        digest_minutes: float = 0,
        briefing: Schedule | Mapping[str, str] | None = None,
        user: str | None = None,
        collections: Iterable[str] = (),
    ) -> AlertReport:
        """Make a query into an alert, for documents tagged from now on. A local caller may make it a ``user``'s.

        Each of ``channels`` has a ``kind`` and a ``target``, and ``briefing`` has ``at`` and ``zone``. A feed, webhook
        or mail with no user covers the ``collections`` and those in its query, or else ``public``.
        """
        self._check_query(query)
        owner = self._owner(user)
        wanted = NewAlert(
            query=query,
            name=name,
            channel=channel,
            target=target,
            channels=typed(list(channels), list[NewChannel]),
            digest_minutes=digest_minutes,
            briefing=None if briefing is None else typed(briefing, Schedule),
            collections=_granted(collections, owner),
        )
        alert = Alerts(self._backend).add(wanted, owner.name if owner else None, self._check_briefing)
        report = self._report(alert)
        self._context.audit("alert added", f"{_reach(alert, report)} for", query=query)
        return report

    def edit(self, alert: str, /, **fields: Any) -> AlertReport:
        """Change the fields that are named, and no other. They are those of ``AlertChange``.

        The alert keeps its id, its feed's address, its matches, and its memory of what it has told.
        """
        before = self._named(alert)
        if unknown := sorted(fields.keys() - AlertChange.__struct_fields__):
            raise UsageError(f"An edit has no {unknown[0]}. Choose from {', '.join(AlertChange.__struct_fields__)}.")
        if not (change := AlertChange(**fields)).named:
            raise UsageError("Say what to change.")
        if change.query is not UNSET:
            self._check_query(change.query)
        if change.collections is not UNSET:
            owner = Users(self._backend.store).require(before.owner) if before.owner else None
            change.collections = _granted(change.collections, owner)
        edited = Alerts(self._backend).edit(before.id, change, self._check_briefing)
        report = self._report(edited)
        detail = f"{', '.join(change.named)}: {_reach(edited, report)} for"
        self._context.audit("alert changed", detail, query=edited.query)
        return report

    def remove(self, name: str) -> None:
        """Remove an alert, and what it has found."""
        Alerts(self._backend).remove(alert := self._named(name))
        self._context.audit("alert removed", alert.id, query=alert.query)

    def matches(self, alert: str | None = None, limit: int = 50) -> list[Match]:
        """What the caller's alerts, or the one with this id, have found, newest first."""
        found = []
        for each in self._own():
            if alert in (None, each.id):
                with suppress(UsageError):  # The list of alerts says what is wrong with this one.
                    found += Alerts(self._backend).newest(each, limit)
        return sorted(found, key=lambda match: match.found, reverse=True)[:limit]

    def briefings(self, alert: str, limit: int = 1) -> list["Briefing"]:
        """An alert's latest daily briefings, newest first."""
        return self._briefings(self._named(alert)).newest(limit)

    def briefing(self, briefing_id: str) -> "Briefing":
        if not (found := self._briefings(self._named(briefing_id.partition("-")[0])).get(briefing_id)):
            raise UnknownNameError("There is no such briefing.")
        return found

    def _briefings(self, alert: Alert) -> "Briefings":
        from hermes.alerts.briefings import Briefings  # It loads screening, which listing alerts does without.

        return Briefings(self._backend, alert)

    def _check_briefing(self, alert: Alert) -> None:
        if alert.briefing:
            self._briefings(alert).check()

    def _check_query(self, query: str) -> None:
        if not query.strip() and self._context.is_local:  # In a script, an unset variable would ask for everything.
            raise UsageError("Give a query. To be told of everything, the query is '*'.")

    def _named(self, name: str) -> Alert:
        is_local = self._context.is_local
        found = [alert for alert in self._own() if name and name in (alert.id, is_local and alert.name)]
        if not (found or is_local):
            raise UnknownNameError("There is no such alert.")
        if len(found) != 1:
            raise UnknownNameError(
                f"{len(found) or 'No'} alerts answer to {name!r}. `hermes alert list` shows their ids."
            )
        return found[0]

    def _owner(self, user: str | None) -> User | None:
        if not self._context.is_local:
            return self._context.user
        return None if user is None else Users(self._backend.store).require(user)

    def _own(self) -> list[Alert]:
        """One with no owner was made locally, and is for admins who may see everything."""
        user, alerts = self._context.user, Alerts(self._backend).all()
        owners = {user.name, None} if user.is_admin_of_everything else {user.name}
        return alerts if self._context.is_local else [alert for alert in alerts if alert.owner in owners]

    def _report(self, alert: Alert) -> AlertReport:
        return Alerts(self._backend).report(alert, self._settings.web_address(self._context.port))


def _granted(collections: Iterable[str], owner: User | None) -> list[str]:
    named = checked_collections(collections)
    if owner and (refused := [each for each in named if not owner.may_see(each)]):
        raise ForbiddenError(f"{owner.name} was not granted the collection {refused[0]}.")
    return named


def _reach(alert: Alert, report: AlertReport) -> str:
    """What it covers and where that goes, for the audit log."""
    return f"{alert.id} in {listed(report.covers)} by {', '.join(map(_destination, alert.channels)) or 'page'}"


def _destination(channel: Channel) -> str:
    """Only the host, as the rest of an address may be a secret or a person's name."""
    host = re.split("[/?#]", (channel.target or "").split("://")[-1])[0].rpartition("@")[2]
    return f"{channel.kind} to {host}" if host else channel.kind
