"""The commands that screen parties, and give verdicts on the findings."""

import sys
from typing import get_args

import click

from hermes.process.progress import counted
from hermes.query.filters import FIELDS
from hermes.screening.reports import Format, as_text, render
from hermes_cli.options import QueryCommand, joined_query
from hermes_cli.running import local
from hermes_cli.terminal import plain, tell, warn
from hermes_ops.screening import Decision, ScreeningOps


@click.command("screen", cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="NAME... | [QUERY]")
@click.option("--list", "watchlist", metavar="LIST", help="Screen a watchlist. The arguments are then a query.")
@click.option("--during", metavar="PERIOD", help="A year, month, day or range, such as now-1y.. By default, all time.")
@click.option("--in", "within", metavar="QUERY", default="", help="Read only the documents that match.")
@click.option("--format", "format_name", type=click.Choice(get_args(Format)), default="text", show_default=True)
def screen_command(
    words: tuple[str, ...], watchlist: str | None, during: str | None, within: str, format_name: Format
) -> None:
    """Report each party's adverse matters, once each and the worst first, with the evidence.

    A party with none says how many documents were read. The HTML is one page, fit to forward and print.

    \b
    Examples:
      hermes screen "The Boeing Company" NFLX "Dimon, Jamie"
      hermes screen --list clients --during now-1y.. --format html > report.html
      hermes screen --list clients 'risk:fraud -stage:cleared' --format csv > fraud.csv
    """
    names, terms = ([], list(words)) if watchlist else _names_and_terms(words)
    query = joined_query(tuple(terms)) if terms else ""
    query = f"({query}) ({within})" if query and within else query or within
    screening = ScreeningOps(local()).screen(*names, watchlist=watchlist, query=query, during=during)
    if format_name == "text":
        click.echo(plain(as_text(screening)), nl=False)
    else:
        sys.stdout.buffer.write(render(screening, format_name))
        tell(screening.summary)


@click.command("verdict")
@click.argument("verdict", type=click.Choice(get_args(Decision)))
@click.argument("findings", nargs=-1, required=True, metavar="FINDING...")
@click.option("--matter", is_flag=True, help="Cover every finding of the same matter.")
def verdict_command(verdict: Decision, findings: tuple[str, ...], matter: bool) -> None:
    """Mark findings as confirmed or wrong, or undo that. `hermes screen` prints their ids.

    A wrong finding leaves reports, searches, counts and alerts. The verdict holds after a replay.

    \b
    Examples:
      hermes verdict wrong 9f2c41d07be3:5a1c09e2
      hermes verdict confirmed --matter 9f2c41d07be3:5a1c09e2
      hermes verdict undo 9f2c41d07be3:5a1c09e2
    """
    done = ScreeningOps(local()).judge(verdict, *findings, whole_matter=matter)
    tell(
        f"{counted(done.findings, 'finding')} {'now without a verdict' if verdict == 'undo' else f'marked {verdict}'}."
    )
    if done.pending:
        warn(f"Searches will follow once `hermes replay` has tagged these again: {', '.join(done.pending)}")
        raise click.exceptions.Exit(1)


def _names_and_terms(words: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Part the names from the filters and their operators. An ``OR`` that follows no filter is a ticker."""
    names: list[str] = []
    terms: list[str] = []
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        joins = word in ("OR", "AND") and _is_filter(before) and (after == "NOT" or _is_filter(after))
        (terms if joins or _is_filter(after if word == "NOT" else word) else names).append(word)
    return names, terms


def _is_filter(word: str) -> bool:
    """As ``written:2025`` is, and ``NYSE:BA`` is not."""
    field, colon, _ = word.lstrip("-(").partition(":")
    return bool(colon) and field in FIELDS
