"""Running services until they are stopped. The web service joins the others here, as it lies above the operations."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hermes.errors import OutageError, UsageError
from hermes.pipeline.supervisor import Service, Supervisor
from hermes.retries import with_retries
from hermes_ops.context import Context
from hermes_ops.services import BACKGROUND, OPTIONAL, PIPELINE, owning_home

SERVICES = (*PIPELINE, *BACKGROUND, "web", *OPTIONAL)
MCP_PORT = 8702


def web_service(context: Context, on_listening: Callable[[str], None] | None = None) -> Service:
    """``on_listening`` is given the page's address. By default that is announced, with any first sign-in link."""

    def announce(address: str) -> None:
        from hermes_web.access.signing_in import first_link

        link = with_retries(lambda: first_link(context.backend.store, address), context.on_outage())
        sign_in = f"\nSign in with this one-time link: {link}" if link else ""
        context.reporter.notice(f"The web page is at {address}{sign_in}")

    def run(supervisor: Supervisor) -> None:
        from hermes_web.app import serve_web

        serve_web(supervisor.backend, supervisor.stop, on_listening or announce)

    return run


def serving(context: Context, name: str) -> Supervisor:
    """One service, which runs for the length of a ``with`` block."""
    if name not in SERVICES:
        raise UsageError(f"There is no service called {name!r}. Choose from {', '.join(SERVICES)}.")
    services = PIPELINE | BACKGROUND | OPTIONAL | {"web": web_service(context)}
    return Supervisor(context.backend, {name: services[name]}, warm_up=True)


@contextmanager
def up(context: Context, on_listening: Callable[[str], None] | None = None) -> Iterator[Supervisor]:
    """Every stage, the saved sources and the web page, for the length of a ``with`` block."""
    from hermes_ops.checks import find_gap

    services = PIPELINE | BACKGROUND | {"web": web_service(context, on_listening)}
    with owning_home(context.backend):
        with suppress(OutageError):  # The stages wait that out.
            if gap := find_gap(context.backend):
                context.reporter.notice(gap)
        with Supervisor(context.backend, services, warm_up=True) as supervisor:
            yield supervisor


def until_signalled(stopped: threading.Event, announce: Callable[[], None]) -> None:
    """Say that the services run, and wait for Ctrl-C or SIGTERM. A second Ctrl-C ends the process at once."""

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stopped.set()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    announce()
    stopped.wait()
