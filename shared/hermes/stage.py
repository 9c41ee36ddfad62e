"""What a stage is: a function from a batch of messages to what should follow. The runner does the rest."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hermes.bus import Delivery, Message
from hermes.store import Cell


class Failure(NamedTuple):
    """A message that cannot be handled, and why."""

    delivery: Delivery
    cause: str


@dataclass
class Output:
    """Every message of a batch ends passed on, dropped for a counted reason, or failed."""

    messages: list[Message] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    receipts: list[Cell] = field(default_factory=list)
    """Saved with the documents once the messages are confirmed and the stage is flushed."""


class Stage(ABC):
    """One service's handling of one topic."""

    service: str
    topic: str
    batch_size = 256
    flush_seconds = 0.0
    """While messages keep coming, how long the runner may go between calls to ``flush``."""
    delay_seconds = 0.0
    """How old a message must be before the stage is given it."""

    @abstractmethod
    def process(self, batch: Sequence[Delivery]) -> Output:
        """Handle a batch. It may be given again, so every write must be idempotent.

        On ``OutageError`` the runner waits and offers the batch again. On any other error it offers the messages one
        at a time, and dead-letters those that raise.
        """

    def flush(self) -> None:  # noqa: B027
        """Make all that ``process`` wrote durable. Offsets are committed only after this."""

    def close(self) -> None:  # noqa: B027
        """Release what the stage holds."""
