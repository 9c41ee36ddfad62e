"""Workers start side by side. If there is anything to compile, one does it, and the others then load the result."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_LONGEST_WAIT_SECONDS = 300

_turn: ContextVar[ExitStack | None] = ContextVar("turn", default=None)


@contextmanager
def taking_turns() -> Iterator[None]:
    """From the first kernel that must be compiled in this block until its end, other processes' blocks wait."""
    with ExitStack() as turn:
        turn.callback(_turn.reset, _turn.set(turn))
        yield


def wait_for_turn(cache: Path) -> bool:
    """Call before compiling. True means that another process may have filled the cache meanwhile."""
    if (turn := _turn.get()) is None:
        return False
    from filelock import FileLock

    _turn.set(None)
    with suppress(OSError):  # The cache cannot be written, or the wait is too long: compile alone.
        turn.enter_context(FileLock(cache / "compiling.lock", timeout=_LONGEST_WAIT_SECONDS))
    return True
