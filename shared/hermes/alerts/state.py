"""What is stored of an alert's work: what it found, what it has told, and how its delivery fares."""

import zlib
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from hermes.messages import RiskStage, RiskType, Tone
from hermes.screening.matters import Outline

KEPT = timedelta(days=90)
"""How long notices are shown, and a quiet story or party is remembered."""
BRIEFING = "briefing"
"""The reason of a notice in the outbox whose ``document`` is the id of a briefing."""


def name_hash(name: str) -> int:
    """Of 32 bits: enough to tell the parties of an alert apart, and too few to single a name out of all names."""
    return zlib.crc32(name.encode(errors="replace"))


class News(Struct, omit_defaults=True):
    """What is new about one party."""

    reason: str
    party: int
    """The ``name_hash`` of its name in the document."""
    type: RiskType | None = None
    stage: RiskStage | None = None
    uncertain: bool = False


class Notice(Struct):
    """One firing. It holds no text, so that deleting the document leaves nothing here to erase."""

    document: str
    reason: str
    found: datetime
    message: str | None = None
    """In the outbox, the id of the message that it was put in, which a retry keeps."""
    news: list[News] = []


class Told(Struct):
    """What an alert has already said of one story."""

    events: set[str]
    tones: set[Tone]
    last: datetime
    by_party: bool = False
    """The ``Memory`` of its parties has it too. It was not so before alerts told parties apart."""


class Subject(Struct):
    """One thing that documents have said of a party, with or without a risk, and what an alert has said of it."""

    outline: Outline
    events: set[str]
    tones: set[Tone]
    leads: bool = False
    """It was told from a document that opens with the party, so a like report in another story is no news."""
    has_matter: bool = False
    is_unread: bool = False
    """It was told from documents that had not been read for risks, so its first risks are no news."""


class Memory(Struct):
    """What an alert has already said of one party. It holds short hashes of words, and no text."""

    last: datetime
    matters: list[Outline] = []
    subjects: list[Subject] = []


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


class Arrival(Struct):
    """A document that waits for an alert's next briefing."""

    document: str
    fetched: datetime
    found: datetime


class Covered(Struct):
    """What one briefing covers. Its report is made from the store whenever it is read or sent."""

    query: str
    since: datetime
    until: datetime
    arrivals: dict[str, str]
    """The document of each, by its name."""
    fetched: datetime
    """When the last of them was fetched. The report tells each matter as it stood then."""
    parties: set[int]
    """The ``name_hash`` of each typed name that had a matter, so that a long list is screened only once."""
