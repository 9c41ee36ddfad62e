"""An alert as its owner sees it. The secrets in its addresses are masked."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from hermes.alerts.definitions import Alert, AlertFields, Channel, ChannelKind
from hermes.alerts.editing import is_unbounded

_NARROWED = (
    "It was made when such an alert covered every collection. It now covers only those that its query names, or else "
    "public. To cover others, use `hermes alert edit` with --collection."
)


class ChannelReport(Struct):
    id: int
    kind: ChannelKind
    target: str | None
    secret: str | None
    """What signs the webhook."""
    feed: str | None
    """The private feed's address."""
    trouble: str | None
    """Why it is not being delivered."""


class AlertReport(AlertFields, kw_only=True):
    """An alert as its owner sees it."""

    id: str
    owner: str | None
    created: datetime
    channels: list[ChannelReport]
    channel: ChannelKind | Literal["page"]
    target: str | None
    """With ``channel``, the first channel."""
    secret: str | None
    """What signs the first webhook."""
    feed: str | None
    """The private feed's address."""
    covers: list[str] | None
    """The collections in which it finds documents now. Null is every one."""
    note: str | None
    """What an upgrade changed about it."""
    trouble: str | None
    """Why it is not firing, or not being delivered on some channel."""


def channel_report(alert: Alert, channel: Channel, address: str, trouble: str | None) -> ChannelReport:
    secret = channel.secret if channel.kind == "webhook" else None
    feed = f"{address}/feeds/{alert.id}/{channel.secret}" if channel.kind == "feed" else None
    return ChannelReport(channel.id, channel.kind, channel.masked_target, secret, feed, trouble)


def alert_report(
    alert: Alert, channels: list[ChannelReport], covers: list[str] | None, trouble: str | None
) -> AlertReport:
    """``trouble`` is the alert's own, to which its channels' are added."""
    troubles = [f"{each.target}: {each.trouble}" if channels[1:] else each.trouble for each in channels if each.trouble]
    return AlertReport(
        **{name: getattr(alert, name) for name in (*AlertFields.__struct_fields__, "id", "owner", "created")},
        channels=channels,
        channel=channels[0].kind if channels else "page",
        target=channels[0].target if channels else None,
        secret=next((each.secret for each in channels if each.secret), None),
        feed=next((each.feed for each in channels if each.feed), None),
        covers=covers,
        note=_NARROWED if is_unbounded(alert) else None,
        trouble=" ".join(filter(None, [trouble, *troubles])) or None,
    )
