"""A pool of processes that applies one function to many items, and survives an item that crashes or hangs it."""

import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from hermes.batching import batches
from hermes.errors import BadItemError, HermesError, OutageError, describe
from hermes.memory import collect_seldom, limit_memory, out_of_memory
from hermes.settings import Settings

In = TypeVar("In")
Out = TypeVar("Out")

_ENTRY = "from hermes.workers import serve; serve()"
_DYING_SECONDS = 5
_WHOLE_CHUNK = 2**31
_LONGEST_NOTE = 1000


@dataclass(frozen=True)
class Failed:
    """Stands in the results for an item that gave none."""

    cause: str


@dataclass(frozen=True)
class Together(Generic[In, Out]):
    """A function that is faster on a whole chunk. If a chunk fails in any way, its items are tried one by one."""

    many: Callable[[Sequence[In]], list[Out]]

    def __call__(self, item: In) -> Out:
        return self.many([item])[0]


Guard = Callable[[str], AbstractContextManager[object]]
"""Encloses the work on one part of an item, given a name that is unique within the item."""


@dataclass(frozen=True)
class InParts(Generic[In, Out]):
    """A function whose items have parts that may fail alone, such as a mail's attachments.

    Each guarded part has the whole time limit. If one crashes or hangs the worker, the item is begun again, and this
    time entering that part's guard raises ``BadItemError``.
    """

    apply: Callable[[In, Guard], Out]


class WorkerPool(Generic[In, Out]):
    """``factory`` names a function, as ``module:name``, that takes the settings and any further ``arguments``, and
    returns the function to apply.

    It is a name so that only the workers import what it needs. A worker starts when there is a chunk for it. A
    ``HermesError`` other than ``BadItemError`` is no item's fault, and is raised to the caller.
    """

    def __init__(
        self, factory: str, settings: Settings, chunk_size: int = 16, arguments: tuple[object, ...] = ()
    ) -> None:
        self._chunk_size = chunk_size
        self._workers = [_Worker(factory, settings, arguments) for _ in range(settings.workers)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # The last used is the one already started.
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(settings.workers)
        self._first_start = threading.Lock()
        self._has_started = False

    def map(self, items: Iterable[In], size: Callable[[In], int] = lambda item: 0) -> Iterator[Out | Failed]:
        """The results in the order of the items, reading only a few chunks ahead."""
        return (result for _, result in self.map_pairs(items, size))

    def map_pairs(self, items: Iterable[In], size: Callable[[In], int]) -> Iterator[tuple[In, Out | Failed]]:
        """As ``map``, with each item beside its result."""
        running: deque[tuple[list[In], Future[list[Out | Failed]]]] = deque()
        for chunk in batches(items, self._chunk_size, size):
            running.append((chunk, self._threads.submit(self._apply, chunk)))
            if len(running) > 2 * len(self._workers):
                done, results = running.popleft()
                yield from zip(done, results.result(), strict=True)
        for done, results in running:
            yield from zip(done, results.result(), strict=True)

    def warm_up(self) -> None:
        self._apply([])

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _apply(self, chunk: list[In]) -> list[Out | Failed]:
        with self._first_start:
            # The first starts alone: if it has to compile, the others then only load what it compiled.
            if not self._has_started:
                self._workers[-1].apply([])
                self._has_started = True
        worker = self._idle.get()
        try:
            return worker.apply(chunk)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, factory: str, settings: Settings, arguments: tuple[object, ...]) -> None:
        self._factory, self._settings, self._arguments = factory, settings, arguments
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        # The worker notes here which item and part it is on, so that its death can be laid on that.
        self._place = tempfile.TemporaryFile()  # noqa: SIM115

    def apply(self, chunk: list[Any], suspect: bool = False, fatal_parts: dict[str, str] | None = None) -> list[Any]:
        fatal_parts = fatal_parts or {}
        if self._process is None:
            self._start()
        try:
            return list(self._call((chunk, fatal_parts)))
        except ChildProcessError as death:
            status = death.args[0]
        noted = os.pread(self._place.fileno(), _LONGEST_NOTE, 0)
        place, part = int.from_bytes(noted[:4]), noted[4:].partition(b"\0")[0].decode()
        if place == _WHOLE_CHUNK and len(chunk) > 1:
            return [result for item in chunk for result in self.apply([item])]
        at = min(place, len(chunk) - 1)
        if status != -signal.SIGALRM and not suspect:
            # The system or a person may have killed the worker: blame the item only if it happens again.
            culprit = self.apply(chunk[at : at + 1], suspect=True, fatal_parts=fatal_parts)
        elif part:
            culprit = self.apply(chunk[at : at + 1], fatal_parts=fatal_parts | {part: self._cause(status)})
        else:
            culprit = [Failed(self._cause(status))]
        before, after = chunk[:at], chunk[at + 1 :]
        return (before and self.apply(before)) + culprit + (after and self.apply(after))

    def close(self) -> None:
        self._closed = True
        self._stop()
        self._place.close()

    def _cause(self, status: int) -> str:
        if status == -signal.SIGALRM:
            return f"it took more than {self._settings.item_seconds:g} s (the setting item_seconds)"
        return f"it crashed the process that was reading it ({_explain(status)}), or ran out of memory"

    def _start(self) -> None:
        if self._closed:
            raise OutageError("The workers are closed.")
        place = self._place.fileno()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _ENTRY],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[place],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for the parent, which ends its workers.
        )
        try:
            self._call((self._factory, self._settings, self._arguments, place))
        except ChildProcessError as death:
            error = OutageError if death.args[0] in (-signal.SIGKILL, -signal.SIGTERM) else HermesError
            raise error(f"A worker ended while it was starting ({_explain(death.args[0])}).") from None
        except HermesError:
            self._stop()
            raise

    def _call(self, request: object) -> Any:
        process = self._process
        if not (process and process.stdin and process.stdout):
            raise OutageError("The workers are closed.")
        try:
            pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(_DYING_SECONDS)  # So that the status is its own, and not that of our kill.
            self._stop()
            raise ChildProcessError(process.wait()) from None
        if isinstance(reply, HermesError):
            raise reply
        return reply

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()


def _explain(status: int) -> str:
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"


def serve() -> None:
    """The worker's side: answer requests until the parent closes the pipe or dies."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not write into the replies.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.nice(5)  # Workers fill every core, and a search or the web page should not wait for them.
    collect_seldom()

    def answer(work: Callable[[Any], object]) -> None:
        try:
            reply = work(pickle.load(requests))
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        except HermesError as error:
            reply = error
        except Exception as error:
            reply = HermesError(f"A worker failed: {describe(error)}")
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    applier = _Applier()
    answer(applier.start)
    while True:
        answer(applier.apply)


class _Applier:
    def start(self, request: tuple[str, Settings, tuple[object, ...], int]) -> None:
        factory, settings, arguments, self._place = request
        self._settings = settings
        self._function = pkgutil.resolve_name(factory)(settings, *arguments)
        limit_memory(settings)

    def apply(self, request: tuple[list[object], dict[str, str]]) -> list[object]:
        chunk, self._fatal_parts = request
        try:
            if isinstance(self._function, Together) and len(chunk) > 1:
                self._begin(_WHOLE_CHUNK)
                with suppress(Exception):
                    return self._function.many(chunk)
            return [self._apply_one(number, item) for number, item in enumerate(chunk)]
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _begin(self, place: int, part: str = "") -> None:
        self._at = place, part
        os.pwrite(self._place, place.to_bytes(4) + part.encode() + b"\0", 0)
        # With no handler, the alarm ends the process even inside native code.
        signal.setitimer(signal.ITIMER_REAL, self._settings.item_seconds)

    @contextmanager
    def _guard(self, part: str) -> Iterator[None]:
        if part in self._fatal_parts:
            raise BadItemError(self._fatal_parts[part])
        place, outer = self._at
        self._begin(place, part)
        try:
            yield
        finally:
            self._begin(place, outer)

    def _apply_one(self, number: int, item: object) -> object:
        self._begin(number)
        try:
            with suppress(MemoryError):  # Leaving the block frees what the function held.
                function = self._function
                return function.apply(item, self._guard) if isinstance(function, InParts) else function(item)
            return Failed(out_of_memory(self._settings))
        except Exception as error:
            if isinstance(error, HermesError) and not isinstance(error, BadItemError):
                raise
            return Failed(describe(error))
