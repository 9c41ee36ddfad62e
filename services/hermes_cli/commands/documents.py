"""The commands that take documents in, find them, and send them out or away."""

import sys
import time
from typing import get_args

import click

from hermes.ports.index import Sort
from hermes.process.progress import counted
from hermes.query.tree import EVERYTHING
from hermes_cli.options import QueryCommand, collection_option, query_argument, timeout_option
from hermes_cli.results import format_document, format_result
from hermes_cli.running import conclude, local
from hermes_cli.terminal import confirmed, json_option, print_each, print_json, tell, warn
from hermes_ops.documents import DocumentOps
from hermes_ops.exporting import Format, export


@click.command("push")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(readable=False))
@click.option("--wait", is_flag=True, help="Return only once all of it is tagged and searchable.")
@timeout_option
@collection_option
@click.option("--undelete", is_flag=True, help="Take these items in even if they were deleted.")
def push_command(
    sources: tuple[str, ...], wait: bool, timeout: float | None, collection: str | None, undelete: bool
) -> None:
    """Take in files, folders, URLs, or - for standard input.

    If nothing else is running the stages, this command runs them itself, and so always waits. Pushing an item again
    changes nothing unless the item has changed.

    \b
    Examples:
      hermes push --wait articles.jsonl reports/ https://example.com/feed.xml
      hermes push --collection legal inbox.mbox
      cat rows.csv | hermes push -
    """
    started, documents = time.monotonic(), DocumentOps(local())
    conclude(documents.push(*sources, collection=collection, wait=wait, timeout=timeout, undelete=undelete), started)


@click.command("search", cls=QueryCommand)
@query_argument
@json_option
@click.option("--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many to print.")
@click.option("--sort", type=click.Choice(get_args(Sort)), default="relevance", show_default=True, help="Their order.")
@click.option("--no-fold", is_flag=True, help="List each copy of a text on its own.")
def search_command(query: str, as_json: bool, limit: int, sort: Sort, no_fold: bool) -> None:
    """Find documents by words, entities, times and tone.

    \b
    Examples:
      hermes search 'rate* "interest rates" -mortgage (cut OR hike) "bank fraud"~5'
      hermes search 'entity:"Federal Reserve" sentiment:negative published:2019'
      hermes search 'list:counterparties topic:economy kind:mail lang:en source:example.com'
      hermes search about:2025-02-14 --json
      hermes search valid:now --sort expiring
    """
    found = DocumentOps(context := local()).find(query, limit, sort, fold=not no_fold)
    for result in found.results:
        if as_json:
            print_json(result.document)
        else:
            click.echo(format_result(result, found.query))
    if found.warning:
        warn(found.warning)
    if found.total and not as_json:
        tell(f"{len(found.results):,} shown of {counted(found.total, 'match', 'matches')}.")
    elif not as_json:
        is_empty = not found.warning and not context.backend.index.count(EVERYTHING)
        tell("There are no documents yet. `hermes push` takes some in." if is_empty else "Nothing matches.")
    for remark in found.remarks():
        tell(remark)
    if found.passages:
        from hermes_cli.answers import format_passages

        tell("These passages have most of the words. `hermes ask` answers a question.")
        click.echo(format_passages(found.passages), err=as_json)


@click.command("show")
@click.argument("document_id", metavar="ID")
@json_option
def show_command(document_id: str, as_json: bool) -> None:
    """Print one document, and what happened to it.

    The start of an id is enough, as search prints it.

    \b
    Examples:
      hermes show 9f2c41d07be3
      hermes show 9f2c41d07be3 --json
    """
    documents = DocumentOps(local())
    print_each([documents.get(document_id)], as_json, lambda each: format_document(each, documents.history(each.id)))


@click.command("export", cls=QueryCommand)
@query_argument
@click.option("--format", "format_name", type=click.Choice(get_args(Format)), default="jsonl", help="Default: jsonl.")
def export_command(query: str, format_name: Format) -> None:
    """Stream every match, copies included, to standard output.

    \b
    Examples:
      hermes export > everything.jsonl
      hermes export 'entity:"Federal Reserve"' --format csv > fed.csv
    """
    if format_name == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text. Send it to a file: hermes export --format parquet > out.parquet")
    sys.stdout.buffer.writelines(export(DocumentOps(local()).export(query), format_name))


@click.command("delete", cls=QueryCommand)
@query_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. A script must give this.")
@click.option("--dry-run", is_flag=True, help="Only say how many match.")
@timeout_option
def delete_command(query: str, yes: bool, dry_run: bool, timeout: float | None) -> None:
    """Erase the matching documents, with their originals and attachments.

    They stay deleted when they are pushed or polled again, unless with `push --undelete`.

    \b
    Examples:
      hermes delete id:9f2c41d07be3
      hermes delete 'collection:private published:..2019' --yes
    """

    operations = DocumentOps(local())

    def confirm(documents: int, letters: int) -> bool:
        for sentence in operations.whom(query):
            tell(sentence)
        also = f", and {counted(letters, 'dead letter')}" if letters else ""
        tell(f"{counted(documents, 'document')} {'matches' if documents == 1 else 'match'}{also}.")
        return documents + letters > 0 and not dry_run and confirmed("Erase for good?", yes)

    pushed = operations.delete(query, timeout=timeout, confirm=confirm)
    if pushed.items and not dry_run:
        tell(f"Deleted {pushed.deleted:,}.")
    if pushed.failed:
        raise click.exceptions.Exit(1)


@click.command("move", cls=QueryCommand)
@query_argument
@click.option("--to", "collection", required=True, metavar="COLLECTION", help="Where they go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. A script must give this.")
@click.option("--dry-run", is_flag=True, help="Only say how many would move.")
@timeout_option
def move_command(query: str, collection: str, yes: bool, dry_run: bool, timeout: float | None) -> None:
    """Move the matching documents to another collection, with their attachments.

    They keep their ids, and stay there when they are pushed or polled again.

    \b
    Examples:
      hermes move id:9f2c41d07be3 --to hr
      hermes move 'collection:public source:salaries.csv' --to private --yes
    """

    operations = DocumentOps(local())

    def confirm(documents: int) -> bool:
        for sentence in operations.whom(query):
            tell(sentence)
        tell(f"{counted(documents, 'document')} would move.")
        return documents > 0 and not dry_run and confirmed(f"Show them to the readers of {collection}?", yes)

    pushed = operations.move(query, collection, timeout=timeout, confirm=confirm)
    if pushed.items and not dry_run:
        tell(f"Moved {pushed.tagged:,}.")
    if pushed.failed:
        raise click.exceptions.Exit(1)


@click.command("replay", cls=QueryCommand)
@query_argument
@timeout_option
def replay_command(query: str, timeout: float | None) -> None:
    """Run stored documents through the pipeline again, as after a new model or knowledge base.

    \b
    Examples:
      hermes replay
      hermes replay 'lang:it'
      hermes replay -version:linking=VERSION   # `hermes doctor` prints today's versions
    """
    started = time.monotonic()
    conclude(DocumentOps(local()).replay(query, timeout=timeout), started)
