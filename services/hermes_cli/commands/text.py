"""The commands that read a text and keep nothing."""

import re
import sys
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING

import click

from hermes.errors import BadItemError, Unreadable, UsageError
from hermes.messages.explanations import Explanation
from hermes.parsing.dates import day_first_in, parse_date
from hermes.process.progress import counted
from hermes.settings import load_settings
from hermes_cli.running import local, print_lines
from hermes_cli.terminal import json_option, plain, print_each, print_json, progress, tell
from hermes_nlp.tasks import BUILT_IN, STORIES

if TYPE_CHECKING:
    from hermes_nlp.times import When

_ID = re.compile(r"(?=.*\d)[0-9a-f]{6,}")
_CANDIDATES_SHOWN = 4  # The rest seldom have a score worth reading.

_collection_option = click.option("--collection", help="Follow the corrections of this collection.  [default: private]")


@click.command("annotate")
@click.argument("file", default="-", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--only", help=f"Run only these, and those they need: {', '.join((*BUILT_IN, STORIES))} or a plug-in.")
@_collection_option
def annotate_command(file: str, only: str | None, collection: str | None) -> None:
    """Annotate JSON Lines or CSV rows, and print them in order. It keeps nothing.

    A row needs `text`, `html` or `title`, and may have `id`, `url`, `source`, `published`, `language`, and `targets`:
    offsets whose tone is to be judged. Stories and copies are found within the input.

    \b
    Examples:
      hermes annotate articles.jsonl > tagged.jsonl
      echo '{"text": "Rome beat Milan on Sunday."}' | hermes annotate --only linking,sentiment
    """
    from hermes_ops.annotating import AnnotationOps

    tasks = None if only is None else [task.strip().lower() for task in only.split(",")]
    with closing(AnnotationOps(load_settings(), progress)) as models:
        results = models.annotate_file(file, tasks, collection)
        print_lines(each if isinstance(each, Unreadable) else each.json() for each in results)


@click.command("clean")
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, hidden=True)
def clean_command(files: tuple[str, ...], as_json: bool) -> None:
    """Print each item in files or folders as a clean document, a JSON line each, in order.

    Nothing is stored or fetched. A mail's attachments follow it, with its id as their parent. An item that cannot be
    read is named on standard error, the rest go on, and the exit status is 1.

    \b
    Examples:
      hermes clean page.html report.pdf inbox.mbox
      hermes clean ~/Documents | jq -r .title
      cat rows.csv | hermes clean -
    """
    from hermes_ops.annotating import AnnotationOps

    with closing(AnnotationOps(load_settings(), progress)) as models:
        print_lines(models.clean_files(*files))


@click.command("explain")
@click.argument("subject", metavar="TEXT|ID")
@click.option("--name", help="Explain only the names that hold these words, or are linked to them.")
@click.option("--language", help="The text's language, such as it.  [default: detected, or the stored document's]")
@_collection_option
@json_option
def explain_command(
    subject: str, name: str | None, language: str | None, collection: str | None, as_json: bool
) -> None:
    """Show why each name was linked or not: its candidates, their scores, and who voted.

    Give a text, the id of a stored document, or - to read a text from standard input. A stored document is read
    again, with today's knowledge base and entities file.

    \b
    Examples:
      hermes explain "Apple sued Samsung in California."
      hermes explain 9f2c41d07be3 --name Jordan
    """
    from hermes.parsing.decoding import decode, encodable
    from hermes_ops.annotating import AnnotationOps
    from hermes_ops.documents import DocumentOps

    context, text = local(), decode(sys.stdin.buffer.read()) if subject == "-" else encodable(subject)
    stored = DocumentOps(context).get(subject) if _ID.fullmatch(subject) else None
    with closing(AnnotationOps(context.settings)) as models:
        explanations = models.explain(stored or text, language, collection)
    if not (shown := [each for each in explanations if not name or name.casefold() in _words(each).casefold()]):
        tell(f"No name holds {name!r}." if name else "No names were found.")
    print_each(shown, as_json, _format_explanation)


def _words(explanation: Explanation) -> str:
    return "\n".join([explanation.entity or "", *(mention.text for mention in explanation.mentions)])


def _format_explanation(explanation: Explanation) -> str:
    spellings = dict.fromkeys([explanation.name, *(" ".join(mention.text.split()) for mention in explanation.mentions)])
    outcome = click.style(plain(explanation.entity), fg="green") if explanation.entity else "not linked"
    about = f"{explanation.type}, {counted(len(explanation.mentions), 'mention')}: {explanation.reason}"
    lines = [f"{click.style(plain(' / '.join(spellings)), bold=True)} → {outcome}", click.style(f"  {about}", dim=True)]
    for candidate in explanation.candidates[:_CANDIDATES_SHOWN]:
        origin = "yours" if candidate.commonness is None else f"commonness {candidate.commonness:.2f}"
        voters = ", ".join(f"{voter.name} {voter.vote:.2f}" for voter in candidate.voters[:3])
        vote = f"vote {candidate.vote:.2f}" + (f" from {voters}" if voters else "")
        lines.append(plain(f"  {candidate.score:.2f}  {candidate.entity}  ({origin}; {vote})"))
    if (more := len(explanation.candidates) - _CANDIDATES_SHOWN) > 0:
        lines.append(f"        and {more} more, which --json lists")
    return "\n".join(lines) + "\n"


@click.command("when")
@click.argument("text")
@click.option(
    "--reference", metavar="TIME", help="When the text was written; UTC unless it has an offset. [default: now]"
)
@click.option("--language", metavar="CODE", help="The text's language, such as de. [default: guessed]")
@click.option("--locale", metavar="CODE", help="Such as en-GB, for the order of day and month and for holidays.")
@json_option
def when_command(text: str, reference: str | None, language: str | None, locale: str | None, as_json: bool) -> None:
    """Show the times in TEXT, and the window in which it holds.

    \b
    Examples:
      hermes when "Valid from 10th October to 15th November"
      hermes when "Offer expires in 7 days" --reference 2025-03-01T09:00+01:00 --json
      hermes when "Ends 3/4 at 5pm" --locale en-GB
    """
    settings = load_settings(locale=locale)
    try:
        written = parse_date(reference, day_first_in(settings.locale)) if reference else None
    except BadItemError as error:
        raise UsageError(f"--reference: {error}") from None

    from hermes_nlp.times import when

    text = text.encode(errors="replace").decode()  # Bytes that the shell could not decode cannot be printed.
    answer = when(
        text, written, language=language and language.lower(), locale=settings.locale, model=settings.time_model
    )
    if as_json:
        print_json(answer)
    else:
        click.echo("\n".join(_describe_times(answer)))


def _describe_times(answer: "When") -> list[str]:
    tagged, done = "", 0
    for word in answer.labels:
        tagged += plain(answer.text[done : word.end]) + click.style(f"_{word.label}", fg="cyan")
        done = word.end
    lines = [tagged + plain(answer.text[done:]), ""]

    names = [" ".join(plain(answer.text[time.start : time.end]).split()) for time in answer.times]
    width = max(map(len, names), default=0)
    lines += [f"  {name:{width}}  {time.type:8}  {time.value}" for name, time in zip(names, answer.times, strict=True)]
    lines += [""] * bool(names)
    if answer.grain is None:
        return [*lines, "No window."]
    note = "  (an estimate: the text is vague)" if answer.vague else ""
    return [*lines, f"Begins  {_moment(answer.begin, 'already')}", f"Ends    {_moment(answer.end, 'not stated')}{note}"]


def _moment(moment: datetime | None, otherwise: str) -> str:
    return f"{moment:%a} {moment.isoformat(' ', 'minutes')}" if moment else otherwise
