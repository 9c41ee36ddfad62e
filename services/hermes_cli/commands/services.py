"""The commands that run services until they are stopped."""

import logging
import os
import shlex
import sys
import webbrowser
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import partial

import click

from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_cli.options import host_option, port_option
from hermes_cli.results import format_result
from hermes_cli.running import local
from hermes_cli.serving import SERVICES, serving, until_signalled, up
from hermes_cli.terminal import tell
from hermes_ops.context import Context
from hermes_ops.documents import DocumentOps

log = logging.getLogger(__name__)
_QUESTION = "Who is buying Tessaro Ports?"
_QUERIES = ('entity:"Quillon Bank" sentiment:negative', "valid:now kind:mail")


@click.command("up")
@host_option
@port_option
def up_command(host: str | None, port: int | None) -> None:
    """Run every stage, the saved sources and the web page, until stopped.

    Until an admin has a password, it prints a one-time sign-in link.

    \b
    Examples:
      hermes up
      hermes up --port 9000
    """
    with up(context := local(load_settings(host=host, port=port))) as supervisor:
        until_signalled(
            supervisor.stop, lambda: tell(f"Hermes is running in {context.settings.home}. Ctrl-C stops it.")
        )


@click.command("serve")
@click.argument("stage", type=click.Choice(SERVICES))
@host_option
@click.option("--port", type=click.IntRange(0, 65535), help="For web and nlp-api: the port to listen on.")
@click.option("--health-port", type=click.IntRange(0, 65535), help="Answer /health and /metrics on this port.")
def serve_command(stage: str, host: str | None, port: int | None, health_port: int | None) -> None:
    """Run one stage, as in a container, until stopped.

    It logs to standard error, as JSON Lines unless that is a terminal.

    \b
    Examples:
      hermes serve nlp
      HERMES_KAFKA=kafka:9092 HERMES_HBASE=hbase:9090 hermes serve cleaner --health-port 8710
      hermes serve nlp-api --port 8701
    """
    from hermes.process.logs import start_logging

    settings = load_settings(host=host, port=port, nlp_port=port, health_port=health_port)
    start_logging(stage)
    with ExitStack() as endpoints, serving(local(settings), stage) as supervisor:
        if settings.health_port is not None:
            from hermes.pipeline.monitoring import Monitor, monitoring

            monitor = Monitor(supervisor, stage)
            bound = endpoints.enter_context(monitoring(monitor, settings.host, settings.health_port))
            log.info("/health and /metrics are on port %d.", bound)
        until_signalled(supervisor.stop, lambda: log.info("The %s stage is running.", stage))


@click.command("demo")
@port_option
@click.option("--no-web", is_flag=True, help="Only push and search, and then end.")
def demo_command(port: int | None, no_web: bool) -> None:
    """Push a fictional sample into a home of its own, search it, and open the web page until stopped.

    \b
    Examples:
      hermes demo
      hermes demo --no-web
    """
    settings = load_settings(port=port)
    # Nothing of the user's own is touched: not their servers, nor their file of entities.
    context = local(replace(settings.embedded(), home=settings.home / "demo", entities=None))
    _push_sample(context)
    _show_searches(context)
    home = shlex.quote(str(context.settings.home))
    tell(f"Try your own: hermes --home {home} search Lisbon")
    tell(f'Or ask a question, which first downloads its models: hermes --home {home} ask "{_QUESTION}"')
    if not no_web:
        with up(context, partial(_open_page, context.backend)) as supervisor:
            until_signalled(supervisor.stop, lambda: tell("Starting the web page. Ctrl-C stops it."))


def _push_sample(context: Context) -> None:
    from hermes_cli.sample import add_sample_records, sample_items
    from hermes_ops.pushing import Push
    from hermes_producer.intake import Intake
    from hermes_web.access.signing_in import FIRST_USER

    add_sample_records(context.backend, FIRST_USER)
    items = sample_items(Intake(context.settings), datetime.now().astimezone())
    tell(f"Pushing {len(items)} fictional documents.")
    Push(context, "Pushing", lambda: len(items)).run(items)


def _show_searches(context: Context) -> None:
    for text in _QUERIES:
        click.secho(f"\n$ hermes search {shlex.quote(text)}\n", fg="blue", bold=True)
        found = DocumentOps(context).find(text, limit=2)
        for result in found.results:
            click.echo(format_result(result, found.query))


def _open_page(backend: Backend, address: str) -> None:
    from hermes.access.credentials import Credentials
    from hermes_web.access.signing_in import FIRST_USER, first_link

    link = first_link(backend.store, address) or Credentials(backend.store).link(FIRST_USER, address)
    tell(f"Sign in with this one-time link: {link}")
    # With no display, the browser would be one that takes over the terminal.
    if sys.stderr.isatty() and (sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
        webbrowser.open(link)
