"""What is stored of an alert's work: what it found, what it has told, and how its delivery fares."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from hermes.messages import Tone

KEPT = timedelta(days=90)
"""How long notices are shown, and a quiet story is remembered."""


class Notice(Struct):
    """One firing. It holds no text, so that deleting the document leaves nothing here to erase."""

    document: str
    reason: str
    found: datetime
    message: str | None = None
    """In the outbox, the id of the message that it was put in, which a retry keeps."""


class Told(Struct):
    """What an alert has already said of one story."""

    events: set[str]
    tones: set[Tone]
    last: datetime


class Trouble(Struct):
    """Why one channel is not being sent its matches."""

    cause: str
    failures: int
    next_attempt: datetime
    state: Literal["retrying", "paused", "stopped"] = "retrying"
    since: datetime | None = None
    """When it was paused or stopped, or else when the refusals began. None in an outage."""

    @property
    def sentence(self) -> str:
        cause = self.cause.rstrip(".")
        if self.state == "stopped":
            return f"Delivery has stopped, because {cause}. To send again, edit its address."
        if self.state == "paused":
            return f"Delivery has stopped, because {cause}. Once that is mended, restart Hermes to send what waits."
        return f"Delivery has failed {self.failures}×, and is still being tried: {cause}."


class Undelivered(Struct):
    """The matches that a channel lately gave up sending, because their messages were refused."""

    matches: int
    cause: str
    last: datetime

    @property
    def sentence(self) -> str:
        count = "1 match was" if self.matches == 1 else f"{self.matches:,} matches were"
        return f"{count} not delivered, last on {self.last:%Y-%m-%d}, because {self.cause.rstrip('.')}."
