"""What an alert is: as it is asked for, as it is changed, and as it is stored."""

import secrets
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from hermes.fetching.redaction import redact

LONGEST_NAME, LONGEST_TARGET, LONGEST_DIGEST_MINUTES = 100, 2000, 7 * 24 * 60
MOST_COLLECTIONS = 100  # Far more than anyone lists, and few enough to check for every batch.
MOST_CHANNELS = 10  # Each match is stored and sent once for each. A larger audience is a mailing list.

ChannelKind = Literal["feed", "webhook", "email"]
Name = Annotated[str, Meta(max_length=LONGEST_NAME)]
Target = Annotated[str, Meta(max_length=LONGEST_TARGET)]
Minutes = Annotated[float, Meta(ge=0, le=LONGEST_DIGEST_MINUTES)]
Collections = Annotated[list[str], Meta(max_length=MOST_COLLECTIONS)]


def new_secret() -> str:
    return "whsec_" + secrets.token_hex(16)  # Hex digits are valid base64.


class NewChannel(Struct, forbid_unknown_fields=True):
    """A way for an alert's matches to leave Hermes."""

    kind: ChannelKind
    target: Target | None = None
    """The webhook's URL, or the e-mail address."""


class Channel(NewChannel, kw_only=True):
    id: int
    """An alert's channels count from 1, and no number is given twice."""
    secret: str = field(default_factory=new_secret)
    """It signs the webhook, or is the key in the feed's address."""

    @property
    def masked_target(self) -> str | None:
        return self.target and redact(self.target, endpoint=True)


class Schedule(Struct, forbid_unknown_fields=True):
    """A time of each day."""

    at: str
    """Hours and minutes, such as ``07:30``."""
    zone: str = "UTC"
    """An IANA time zone, such as ``Europe/Rome``."""

    def after(self, moment: datetime) -> datetime:
        """Its first time after a moment. One that the clocks skip comes an hour late, and one they repeat, once."""
        zone = ZoneInfo(self.zone)
        days = (moment.astimezone(zone).date() + timedelta(days=ahead) for ahead in range(3))
        times = (datetime.combine(day, time.fromisoformat(self.at.zfill(5)), zone).astimezone(UTC) for day in days)
        return next(each for each in times if each > moment)


class AlertFields(Struct, kw_only=True):
    query: str
    name: Name = ""
    digest_minutes: Minutes = 0
    """Gather matches for this long before sending them. With 0, they are sent at once."""
    collections: Collections = []
    """Keep it to these. With none, a user's alert covers all that the user may see."""
    briefing: Schedule | None = None
    """When to make the daily briefing. Mail and webhooks are then sent that, and not each match."""


class NewAlert(AlertFields, kw_only=True):
    """An alert as a person asks for it. Whatever its channels, its matches also show in the page."""

    channel: ChannelKind | Literal["page"] = "page"
    target: Target | None = None
    """With ``channel``, a short way to give the first channel."""
    channels: list[NewChannel] = []

    @property
    def every_channel(self) -> list[NewChannel]:
        return [*([] if self.channel == "page" else [NewChannel(self.channel, self.target)]), *self.channels]


class AlertChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """An edit. Only what it names is changed, so two people's edits do not undo each other."""

    query: str | UnsetType = UNSET
    name: Name | UnsetType = UNSET
    digest_minutes: Minutes | UnsetType = UNSET
    collections: Collections | UnsetType = UNSET
    briefing: Schedule | UnsetType | None = UNSET
    """Null ends the briefings."""
    add_channels: list[NewChannel] = []
    remove_channels: list[int] = []
    """By their ids. What waits to be sent to one goes with it."""
    targets: dict[int, Target] = {}
    """New addresses, by the channel's id. A channel keeps its secret, and what waits is sent to the new address."""

    @property
    def named(self) -> list[str]:
        blank = AlertChange()
        return [name for name in self.__struct_fields__ if getattr(self, name) != getattr(blank, name)]


class Alert(AlertFields, kw_only=True):
    format: Literal[2] = 2
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    owner: str | None = None
    """It finds only what this user may see. One made on the command line has no owner."""
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    redefined: datetime | None = None
    """When its query or its collections were last changed."""
    channels: list[Channel] = []
    channels_made: int = 0

    @property
    def label(self) -> str:
        return " ".join((self.name or self.query or "everything").split())[:LONGEST_NAME]

    @property
    def sending(self) -> dict[str, Channel]:
        """The channels that send, each under its ``key``."""
        return {self.key(channel): channel for channel in self.channels if channel.kind != "feed"}

    def key(self, channel: Channel) -> str:
        """The name of a channel's outbox and troubles. The first's is the alert's id, as in the first format."""
        return self.id if channel.id == 1 else f"{self.id}.{channel.id}"


class _FirstFormat(NewAlert, kw_only=True):
    """It had one channel and one secret, and no briefing."""

    id: str
    owner: str | None = None
    secret: str = field(default_factory=new_secret)
    created: datetime = field(default_factory=lambda: datetime.now(UTC))


def read_alert(stored: dict[str, Any]) -> Alert:
    """Read a stored alert of either format."""
    if "format" in stored:
        return msgspec.convert(stored, Alert)
    first = msgspec.convert(stored, _FirstFormat)
    channels = [Channel(each.kind, each.target, id=1, secret=first.secret) for each in first.every_channel]
    return msgspec.structs.replace(msgspec.convert(stored, Alert), channels=channels, channels_made=1)
