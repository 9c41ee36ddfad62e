"""A limit on a whole wait. A socket's own timeout starts afresh with each byte, so a server can drip for ever."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def deadline(seconds: float, hang_up: Callable[[], object]) -> Iterator[None]:
    """If the block lasts longer, call ``hang_up`` to end its read, and raise TimeoutError whatever came of it."""
    passed = threading.Event()

    def expire() -> None:
        passed.set()
        with suppress(OSError, RuntimeError, ValueError):  # The read ended by itself just now.
            hang_up()

    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if passed.is_set():
            raise TimeoutError
