"""Who asks for an operation, what they may do, and how they hear of its progress."""

import getpass
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hermes.access.audit import AuditLog
from hermes.access.users import User
from hermes.errors import ForbiddenError, OutageError, ReadOnlyError
from hermes.messages import DeadLetter
from hermes.names.directory import Directory
from hermes.ports.backend import Backend
from hermes.ports.index import Index
from hermes.process.progress import Progress, counted, silent
from hermes.retries import OUTAGE_SECONDS, Wait, give_up, up_to
from hermes.settings import Settings

if TYPE_CHECKING:
    from hermes.search import Search

_FEW_ENTRIES = 2000
"""So few that a search upgrades them itself, in some seconds, and does not leave them to the indexers."""


@dataclass(frozen=True)
class Reporter:
    """How an interface shows what happens while an operation runs."""

    bar: Progress = silent
    notice: Callable[[str], None] = logging.getLogger("hermes").warning
    failure: Callable[[DeadLetter], None] = lambda letter: None

    def upgrade(self, backend: Backend, index: Index) -> None:
        """Upgrade an older index, with a notice and a bar."""
        from hermes_ops.upgrading import upgrade

        upgrade(backend, index, self.bar, self.notice)


@dataclass(frozen=True)
class Context:
    """One caller: a user of the API, or the account that runs the command or the library."""

    backend: Backend
    user: User
    address: str | None = None
    """Where a request came from. A local caller has none."""
    reporter: Reporter = field(default_factory=Reporter)
    port: int | None = None
    """The port on which the request came in, for links that lead back."""

    @property
    def is_local(self) -> bool:
        return self.address is None

    @property
    def settings(self) -> Settings:
        return self.backend.settings

    @property
    def search(self) -> "Search":
        """Every query comes from here, and so keeps to the user's collections."""
        from hermes.search import Search

        return Search(self.backend, self.user.scope)

    def upgrade_index(self, *, at_any_length: bool = False) -> str | None:
        """Upgrade an older index, unless that is long work for the indexers. Say so if some of it is still old."""
        index = self.backend.index
        if (outdated := index.outdated()) and (outdated <= _FEW_ENTRIES or (at_any_length and self.is_local)):
            self.reporter.upgrade(self.backend, index)
            outdated = index.outdated()
        if not outdated:
            return None
        return (
            f"The index is being upgraded, and may miss matches among {counted(outdated, 'document')}. "
            "The indexer does this while it runs. If the number does not fall, run `hermes reindex`."
        )

    def require_current_index(self) -> None:
        """For work that promises to cover every match."""
        from hermes_ops.checks import require_whole

        require_whole(self.backend)
        if upgrading := self.upgrade_index(at_any_length=True):
            raise OutageError(upgrading)

    def require_admin(self, *, of_everything: bool = False) -> None:
        if self.user.role != "admin":
            raise ForbiddenError("Only an admin may do this.")
        if of_everything and self.user.collections is not None:
            raise ForbiddenError("Only an admin of every collection may do this.")

    def require_granted(self, collections: Iterable[str]) -> None:
        for collection in collections:
            if not self.user.may_see(collection):
                raise ForbiddenError(f"You were not granted the collection {collection}.")

    def audit(self, action: str, detail: str = "", *, query: str | None = None, names: Sequence[str] = ()) -> None:
        """Words that a document might hold go in ``query`` or ``names``, which the log does not keep."""
        # Whoever can read a home that cannot be written could as well copy it. Any change to it fails by itself.
        with suppress(ReadOnlyError):
            AuditLog(self.backend.store).record(self.user.name, action, detail, self.address, query=query, names=names)

    def on_outage(self) -> Wait:
        """A local caller waits for a server to come back. A request is refused at once, for its client to repeat."""
        if not self.is_local:
            return give_up
        return up_to(OUTAGE_SECONDS, lambda outage: self.reporter.notice(f"Still waiting: {outage}"))


class Operations:
    """The base of each group of operations. A method checks permission, guards its work, and writes the audit log."""

    def __init__(self, context: Context) -> None:
        self._context, self._backend, self._settings = context, context.backend, context.settings


def open_directory(backend: Backend) -> Directory:
    from hermes_ops.directory import KnowledgeDirectory  # It loads NumPy, which a search for words does without.

    return KnowledgeDirectory(backend)


@contextmanager
def local_context(settings: Settings, interface: str, reporter: Reporter) -> Iterator[Context]:
    """Whoever can open the home, or reach the servers, may do everything."""
    account = f"uid {os.getuid()}"
    with suppress(KeyError, OSError):  # A container may run as a number with no name.
        account = getpass.getuser()
    with Backend(settings, reporter.upgrade, open_directory) as backend:
        yield Context(backend, User(name=f"{account} ({interface})", role="admin", collections=None), None, reporter)
