"""A SQLite file that threads and processes share, for the embedded bus and store."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from hermes.errors import HermesError, NewerFormatError, OutageError

_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


class Database:
    """``schema`` runs once, on a new file, which is then stamped with ``format_version``."""

    def __init__(self, path: Path, schema: str, format_version: int) -> None:
        self._path = path
        self._lock = threading.Lock()
        # SQLite does not wait for a lock while a new file is being switched to a write-ahead log.
        with FileLock(path.with_suffix(".lock")), self._explained():
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            (found,) = self._connection.execute("PRAGMA user_version").fetchone()
            if found > format_version:
                raise NewerFormatError(path)
            if not found:
                self._connection.executescript(
                    "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                    f"BEGIN; {schema}; PRAGMA user_version = {format_version}; COMMIT"
                )
            self._connection.executescript("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends."""
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def shrink(self) -> None:
        """Give free pages and the log back to the file system, and with them the bytes of deleted rows."""
        with self.reading() as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _PASSING:
                raise OutageError(f"{self._path}: {error}") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise HermesError(f"{self._path} is damaged ({error}). Restore it from a backup.") from error
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise HermesError(f"{self._path} cannot be written ({error}). Check its permissions.") from error
            raise
