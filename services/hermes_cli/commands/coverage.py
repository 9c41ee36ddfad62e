"""The commands that show stories and trends."""

import textwrap

import click

from hermes.messages.coverage import Story, Trend
from hermes.messages.identity import SHORT_ID
from hermes.process.progress import counted
from hermes_cli.options import QueryCommand, query_argument
from hermes_cli.running import local
from hermes_cli.terminal import json_option, plain, print_each, tell


@click.command("story", cls=QueryCommand)
@query_argument
@click.option("--limit", type=click.IntRange(min=1), default=5, show_default=True, help="The most to print.")
@json_option
def story_command(query: str, limit: int, as_json: bool) -> None:
    """Tell the stories in which most documents match: headline, summary and timeline.

    In place of a query, give the id of a story or of any of its documents.

    \b
    Examples:
      hermes story written:now-7d..
      hermes story 'entity:"Federal Reserve"' --limit 3 --json
      hermes story 9f2c41d07be3
    """
    from hermes_ops.coverage import CoverageOps

    if not (stories := CoverageOps(local()).stories(query, limit)):
        tell("No tagged document matches." if query else "There are no tagged documents yet.")
    print_each(stories, as_json, _format_story)


def _format_story(story: Story) -> str:
    copies = [counted(story.copies, "copy", "copies")] if story.copies else []
    facts = " · ".join([counted(story.documents, "document"), *copies, f"story:{plain(story.id)}"])
    summary = plain(" ".join(passage.text for passage in story.summary))
    lines = [click.style(plain(story.headline), bold=True), click.style(facts, dim=True)]
    lines += textwrap.wrap(summary, 100, initial_indent="  ", subsequent_indent="  ")
    for day in story.timeline:
        short_id = click.style(plain(day.document[:SHORT_ID]), dim=True)
        lines.append(f"  {day.day} {day.documents:>4}  {plain(day.headline)}  {short_id}")
    return "\n".join(lines) + "\n"


@click.command("trends", cls=QueryCommand)
@query_argument
@click.option("--during", metavar="PERIOD", help="A day, month or range, in UTC. By default, the latest 24 hours.")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most to print.")
@json_option
def trends_command(query: str, during: str | None, limit: int, as_json: bool) -> None:
    """Show the entities whose coverage bursts, or toward which the tone swings.

    Each is compared with its own coverage in the four weeks before, within its own collection. Times are those at
    which the documents were written, so this works on an archive too.

    \b
    Examples:
      hermes trends
      hermes trends topic:economy --during now-7d..
      hermes trends collection:public --during 2019-03-15 --json
    """
    from hermes_ops.coverage import CoverageOps
    from hermes_trends.scoring import moment_of

    coverage = CoverageOps(local())
    if not (period := coverage.trend_period(query, during)):
        tell("No tagged document matches." if query else "There are no tagged documents yet.")
        return
    trends = coverage.trends(query, period, limit)
    since, begin, end = (f"{moment_of(hour):%Y-%m-%d %H:%M}" for hour in period)
    tell(f"{counted(len(trends), 'trend')} from {begin} to {end} UTC, against coverage since {since}.")
    if not trends:
        tell("A trend needs three documents in the period, and earlier ones to compare with. Try a longer --during.")
    several_collections = len({trend.collection for trend in trends}) > 1
    print_each(
        trends, as_json, lambda trend: _line(trend) + (f", in {trend.collection}" if several_collections else "")
    )


def _line(trend: Trend) -> str:
    if trend.kind == "burst":
        change = f"{trend.share:.1%} of coverage, usually {trend.usual_share:.1%}"
    else:
        change = f"tone {trend.tone:+.2f}, usually {trend.usual_tone:+.2f}"
    name = click.style(f"{' '.join(plain(trend.entity).split()):<32}", bold=True)
    return f"{trend.score:5.1f}  {trend.kind}  {name}  {counted(trend.documents, 'document')}, {change}"
