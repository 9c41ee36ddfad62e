import shlex
from dataclasses import replace
from datetime import datetime

import click

from hermes.settings import load_settings
from hermes_cli.terminal import tell

_QUERIES = ('entity:"Quillon Bank" sentiment:negative', "ports terminal*", "valid:now kind:mail")


@click.command("demo")
def command() -> None:
    """Push a fictional sample into a home of its own, and search it.

    \b
    Examples:
      hermes demo
    """
    from hermes.backend import Backend
    from hermes.search import Search
    from hermes_cli.pushing import Push
    from hermes_cli.reporting import push_with_progress
    from hermes_cli.results import format_result
    from hermes_cli.sample import sample_items
    from hermes_producer.intake import Intake

    settings = load_settings()
    settings = replace(settings, home=settings.home / "demo", kafka=None, hbase=None, elasticsearch=None)
    items = list(sample_items(Intake(settings), datetime.now().astimezone().date()))
    tell(f"Pushing {len(items)} fictional documents.")
    with Backend(settings) as backend:
        push_with_progress(Push(backend=backend), items, "Pushing", lambda report: len(items))
        search = Search(backend)
        for text in _QUERIES:
            click.secho(f"\n$ hermes search {shlex.quote(text)}\n", fg="blue", bold=True)
            query = search.parse(text)
            for result in search.results(query, limit=2):
                click.echo(format_result(result, query))
    tell(f"Try your own: hermes --home {shlex.quote(str(settings.home))} search Lisbon")
