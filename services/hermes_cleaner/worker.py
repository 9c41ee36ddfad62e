"""What the cleaner's worker processes run. Only they import the readers."""

from typing import NamedTuple

import msgspec

from hermes.errors import Unreadable
from hermes.messages import RawItem
from hermes.settings import Settings
from hermes.workers import Guard, InParts, WorkerPool


class Encoded(NamedTuple):
    """A clean document, ready for the bus or for printing."""

    id: str
    language: str | None
    json: bytes


Parts = list[Encoded | Unreadable]
"""An item's document, then its attachments'."""


def cleaning_pool(settings: Settings) -> WorkerPool[RawItem | Unreadable, Parts]:
    """What could not be read passes through, and so keeps its place."""
    return WorkerPool(f"{__name__}:cleaner", settings)


def cleaner(settings: Settings) -> InParts[RawItem | Unreadable, Parts]:
    from hermes_cleaner.cleaning import clean

    def clean_and_encode(item: RawItem | Unreadable, guard: Guard) -> Parts:
        return [
            part if isinstance(part, Unreadable) else Encoded(part.id, part.language, msgspec.json.encode(part))
            for part in ([item] if isinstance(item, Unreadable) else clean(item, settings, guard))
        ]

    return InParts(clean_and_encode)
