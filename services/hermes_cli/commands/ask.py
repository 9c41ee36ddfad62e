"""The command that answers questions."""

from collections.abc import Iterator

import click
import msgspec

from hermes.errors import Unreadable
from hermes_answers.results import Answer
from hermes_cli.answers import format_answer
from hermes_cli.running import local, print_lines
from hermes_cli.terminal import json_option, print_each, tell
from hermes_ops.answers import MOST_PASSAGES, PASSAGES, AnswerOps


@click.command("ask")
@click.argument("words", nargs=-1, metavar="QUESTION")
@click.option("--in", "within", metavar="QUERY", default="", help="Read only the documents that match.")
@click.option("--asked", metavar="TIME", help="Answer as of this day or time, and leave out what was published later.")
@click.option("--file", type=click.Path(readable=False), help="JSON or CSV rows of id, question and asked, or -.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, MOST_PASSAGES),
    default=PASSAGES,
    show_default=True,
    help="Passages to show.",
)
@click.option("--fetch", is_flag=True, help="Download all the models now, and print their folder.")
@json_option
def ask_command(
    words: tuple[str, ...], within: str, asked: str | None, file: str | None, limit: int, fetch: bool, as_json: bool
) -> None:
    """Answer a question with words quoted from your documents, or say that they have no answer.

    The first question downloads the models that it needs. None of your text leaves this machine.

    \b
    Examples:
      hermes ask "Who is buying Tessaro Ports?"
      hermes ask "Which bank was fined this week?" --in 'list:clients' --asked 2025-03-14
      hermes ask --file questions.jsonl --json
      hermes ask --fetch
    """
    if bool(words) + bool(file) + fetch != 1:
        raise click.UsageError("Give one of these: a question, --file or --fetch.")
    operations = AnswerOps(local())
    if fetch:
        click.echo(operations.fetch_answer_models())
    elif file:
        print_lines(_lines(operations.ask_file(file, within, asked, limit), as_json))
    else:
        found = operations.ask(" ".join(words), within, asked, limit)
        print_each([found], as_json, format_answer)
        for note in found.notes:
            tell(note)


def _lines(results: Iterator[Answer | Unreadable], as_json: bool) -> Iterator[bytes | Unreadable]:
    """A note is told once, however many answers have it."""
    told: set[str] = set()
    for each in results:
        if isinstance(each, Unreadable):
            yield each
            continue
        for note in (note for note in each.notes if note not in told):
            told.add(note)
            tell(note)
        yield msgspec.json.encode(each) if as_json else click.unstyle(format_answer(each, with_question=True)).encode()
