"""Making an alert and changing one, with the checks that need no store."""

import re
from datetime import UTC, datetime
from typing import TypeVar
from zoneinfo import available_timezones

import msgspec
from msgspec.structs import replace

from hermes.alerts.definitions import (
    LONGEST_DIGEST_MINUTES,
    LONGEST_NAME,
    MOST_CHANNELS,
    MOST_COLLECTIONS,
    Alert,
    AlertChange,
    AlertFields,
    Channel,
    NewAlert,
    NewChannel,
    Schedule,
)
from hermes.errors import UsageError
from hermes.fetching.redaction import MASK, redact
from hermes.messages.identity import PUBLIC
from hermes.query import syntax
from hermes.query.filters import named_collections
from hermes.settings import Settings

T = TypeVar("T")

_ADDRESS = re.compile(r"[\w.+'=-]+@[\w-]+(\.[\w-]+)*", re.ASCII)
_WEBHOOK = re.compile(r"https?://[^\s/?#]+\S*")


def made(wanted: NewAlert, owner: str | None, settings: Settings) -> Alert:
    """Raises ``UsageError`` for one that could not work."""
    _check_limits(wanted)
    wanted = typed(wanted, NewAlert)
    _check_schedule(wanted.briefing)
    alert = Alert(**{name: getattr(wanted, name) for name in AlertFields.__struct_fields__}, owner=owner)
    return _bounded(_with_channels(alert, wanted.every_channel, settings))


def changed(before: Alert, change: AlertChange, settings: Settings) -> Alert:
    """The alert with this change made. Raises ``UsageError`` if it could not work."""
    if is_unbounded(before):  # So that taking its channel away does not widen it.
        before = _bounded(before)
    fields = {name: getattr(change, name) for name in change.named if name in AlertFields.__struct_fields__}
    _check_limits(replace(before, **fields))
    change = typed(change, AlertChange)
    _check_schedule(change.briefing or None)
    if unknown := {*change.remove_channels, *change.targets} - {channel.id for channel in before.channels}:
        raise UsageError(f"The alert has no channel {min(unknown)}. It may have been removed meanwhile.")
    kept = [each for each in before.channels if each.id not in change.remove_channels]
    kept = [replace(each, target=change.targets.get(each.id, each.target)) for each in kept]
    for channel in kept:
        if channel.id in change.targets:
            _check_target(channel, settings)
    alert = replace(before, channels=kept, **{name: getattr(change, name) for name in fields})
    alert = _bounded(_with_channels(alert, change.add_channels, settings))
    if (alert.query, alert.collections) != (before.query, before.collections):
        alert.redefined = datetime.now(UTC)
    return alert


def is_unbounded(alert: Alert) -> bool:
    """Its matches leave Hermes, and neither an owner nor a list limits them. Only older releases saved one so."""
    return alert.owner is None and bool(alert.channels) and not alert.collections


def asked_for(alert: Alert) -> list[str]:
    return sorted({*alert.collections, *named_collections(syntax.read(alert.query))}) or [PUBLIC]


def typed(given: object, kind: type[T]) -> T:
    """A struct is checked only as it is decoded, and a program may put anything in one."""
    try:
        return msgspec.convert(msgspec.to_builtins(given, str_keys=True), kind, str_keys=True)
    except (msgspec.ValidationError, TypeError) as error:
        raise UsageError(f"The alert cannot be saved: {error}") from None


def _bounded(alert: Alert) -> Alert:
    is_limited = is_unbounded(alert) or (alert.collections and not alert.owner)
    return replace(alert, collections=asked_for(alert)) if is_limited else alert


def _with_channels(alert: Alert, wanted: list[NewChannel], settings: Settings) -> Alert:
    if len(alert.channels) + len(wanted) > MOST_CHANNELS:
        raise UsageError(f"An alert has at most {MOST_CHANNELS} channels.")
    for each in wanted:
        _check_target(each, settings)
    added = [Channel(each.kind, each.target, id=at) for at, each in enumerate(wanted, alert.channels_made + 1)]
    channels, seen = [*alert.channels, *added], set()
    for channel in channels:
        if (same := (channel.kind, channel.target)) in seen:
            raise UsageError(f"The alert would have {channel.masked_target or 'a feed'} twice.")
        seen.add(same)
    return replace(alert, channels=channels, channels_made=alert.channels_made + len(added))


def _check_target(channel: NewChannel, settings: Settings) -> None:
    target = channel.target or ""
    if channel.kind == "feed" and target:
        raise UsageError("A feed takes no address. Hermes gives it one.")
    if channel.kind == "webhook" and not _WEBHOOK.fullmatch(target):
        raise UsageError(f"A webhook needs an http or https address, not {redact(target or 'nothing', endpoint=True)}.")
    if channel.kind == "webhook" and MASK in target:
        raise UsageError(f"{redact(target, endpoint=True)} is a masked address. Give the whole one.")
    if channel.kind == "email" and not _ADDRESS.fullmatch(target):
        raise UsageError(f"{target!r} is not one e-mail address.")
    if channel.kind == "email" and not settings.smtp:
        raise UsageError("Alerts by e-mail need a mail server: set HERMES_SMTP, such as smtp://mail.example.com:587.")


def _check_schedule(schedule: Schedule | None) -> None:
    if schedule and not re.fullmatch("([01]?[0-9]|2[0-3]):[0-5][0-9]", schedule.at):
        raise UsageError(f"A briefing's time is hours and minutes, such as 07:30 or 18:00, not {schedule.at!r}.")
    if schedule and schedule.zone not in available_timezones():
        raise UsageError(f"{schedule.zone!r} is not a time zone. Give one such as Europe/Rome or UTC.")


def _check_limits(wanted: AlertFields) -> None:
    """The limits that people meet, in plain words."""
    if len(wanted.name) > LONGEST_NAME:
        raise UsageError(f"An alert's name has at most {LONGEST_NAME} characters.")
    if len(wanted.collections) > MOST_COLLECTIONS:
        raise UsageError(f"An alert names at most {MOST_COLLECTIONS} collections.")
    if wanted.digest_minutes > LONGEST_DIGEST_MINUTES:
        raise UsageError("A digest gathers matches for at most 7 days.")
