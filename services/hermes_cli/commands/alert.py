from typing import Any

import click

from hermes.access.users import listed
from hermes.alerts.definitions import NewChannel, Schedule
from hermes.alerts.reports import AlertReport, ChannelReport
from hermes_cli.options import Command, QueryCommand, collections_option, query_argument, read_seconds
from hermes_cli.running import local
from hermes_cli.terminal import json_option, plain, print_each, print_json, tell
from hermes_ops.alerts import AlertOps


@click.group("alert")
def alert_command() -> None:
    """Keep standing queries that tell you of new matches.

    \b
    Examples:
      hermes alert add 'list:counterparties sentiment:negative' --email risk@example.com
      hermes alert list
    """


def _alert_options(command: Command) -> Command:
    """The options that ``add`` and ``edit`` share."""
    options = [
        click.option("--name", help="What to call it."),
        click.option("--webhook", metavar="URL", multiple=True, help="Post matches here, signed. Repeat for more."),
        click.option(
            "--email",
            metavar="ADDRESS",
            multiple=True,
            help="Mail matches here. It needs the setting smtp. Repeat for more.",
        ),
        click.option("--feed", is_flag=True, help="Serve matches as a private Atom feed."),
        click.option(
            "--digest",
            metavar="TIME",
            help="Gather matches for this long, such as 1h or 1d, before sending them. With off, they go at once.",
        ),
        click.option(
            "--briefing",
            metavar="'HH:MM [ZONE]'",
            help="Send the screening report daily, in place of each match: '07:30 Europe/Rome'. With no zone it is "
            "UTC, and off ends it.",
        ),
        collections_option("Cover this collection."),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@alert_command.command("add", cls=QueryCommand)
@query_argument
@_alert_options
@click.option("--user", help="Make it this user's, limited to their collections.")
def add(query: str, user: str | None, as_json: bool, **options: Any) -> None:
    """Make a query into an alert. Its matches always show in the web page too.

    With no --user, a feed, webhook or mail covers only the collections that --collection or the query's own
    collection: filters name, or else public.

    \b
    Examples:
      hermes alert add 'event:cyberattack' --webhook https://hooks.example.com/hermes
      hermes alert add 'entity:UniCredit' --email me@example.com --feed --digest 1d
    """
    channels = _channels(options)
    report = AlertOps(local()).add(query, channels=channels, user=user, **_fields(options))
    _print_saved(report, len(channels), as_json)
    _tell_names(query)


@alert_command.command("edit")
@click.argument("alert", metavar="ID|NAME")
@click.option("--query", help="Ask this from now on.")
@_alert_options
@click.option("--drop", metavar="CHANNEL", type=int, multiple=True, help="Remove the channel with this number.")
@click.option(
    "--target",
    metavar="CHANNEL ADDRESS",
    type=(int, str),
    multiple=True,
    help="Give a channel another address. It keeps its secret, and is sent what waits.",
)
def edit(
    alert: str,
    query: str | None,
    drop: tuple[int, ...],
    target: tuple[tuple[int, str], ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Change what is named, and nothing else. The alert keeps its id, its feed's address and what it has told.

    --webhook, --email and --feed add channels, whose numbers `hermes alert list` shows. --collection replaces the
    collections.

    \b
    Examples:
      hermes alert edit UniCredit --query 'entity:UniCredit risk:any' --email boss@example.com
      hermes alert edit UniCredit --target 1 https://hooks.example.com/new --drop 2
    """
    channels, fields = _channels(options), _fields(options) | ({} if query is None else {"query": query})
    report = AlertOps(local()).edit(
        alert, add_channels=channels, remove_channels=list(drop), targets=dict(target), **fields
    )
    _print_saved(report, len(channels), as_json)
    _tell_names(query or "")


@alert_command.command("list")
@json_option
def list_alerts(as_json: bool) -> None:
    """Print every alert, and any trouble with it.

    \b
    Examples:
      hermes alert list --json
    """
    print_each(AlertOps(local()).all(), as_json, _describe)


@alert_command.command("briefing")
@click.argument("alert", metavar="ID|NAME")
@click.option("--limit", "-n", type=click.IntRange(1), default=1, help="How many to print, newest first.")
@json_option
def briefing(alert: str, limit: int, as_json: bool) -> None:
    """Print an alert's latest daily briefing.

    \b
    Examples:
      hermes alert briefing Clients
    """
    from hermes.screening.reports import as_text

    briefings = AlertOps(local()).briefings(alert, limit)
    print_each(briefings, as_json, lambda each: plain(as_text(each.report)))
    if not briefings:
        tell("It has made no briefing yet. `hermes alert list` shows whether it has a time for one.")


@alert_command.command("remove")
@click.argument("alert", metavar="ID|NAME")
def remove(alert: str) -> None:
    """Remove an alert, and what it has found.

    \b
    Examples:
      hermes alert remove 41d07be39f2c
    """
    AlertOps(local()).remove(alert)


def _channels(options: dict[str, Any]) -> list[NewChannel]:
    return [
        *(NewChannel("webhook", url) for url in options["webhook"]),
        *(NewChannel("email", address) for address in options["email"]),
        *([NewChannel("feed")] if options["feed"] else []),
    ]


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    """Those that were given."""
    fields = {"name": options["name"], "collections": list(options["collections"]) or None}
    if digest := options["digest"]:
        fields["digest_minutes"] = 0 if digest == "off" else read_seconds(digest, "--digest") / 60
    fields = {name: value for name, value in fields.items() if value is not None}
    if (briefing := options["briefing"]) is not None:
        at, _, zone = briefing.strip().partition(" ")
        fields["briefing"] = None if briefing == "off" else Schedule(at, zone.strip() or "UTC")
    return fields


def _print_saved(report: AlertReport, added: int, as_json: bool) -> None:
    """Say what was saved, and print the secret or address of each channel that was added."""
    if as_json:
        print_json(report)
        return
    tell(f"Saved the alert {report.id}, which covers {listed(report.covers)}.")
    if report.briefing:
        tell(_describe_schedule(report.briefing))
    for channel in report.channels[len(report.channels) - added :]:
        if channel.secret:
            tell(f"The signing secret of {channel.target} is:")
        if shown := channel.secret or channel.feed:
            click.echo(shown)


def _tell_names(query: str) -> None:
    for resolution in local().search.resolutions(query):
        tell(str(resolution))


def _describe(report: AlertReport) -> str:
    label = f"{report.name}: {report.query}" if report.name else report.query
    channels = ", ".join(map(_describe_channel, report.channels)) or "page"
    line = f"{report.id}  {label}  in {listed(report.covers)}  → {channels}"
    briefing = _describe_schedule(report.briefing) if report.briefing else None
    return plain(f"\n{'':14}".join(filter(None, [line, briefing, report.note, report.trouble])))


def _describe_channel(channel: ChannelReport) -> str:
    return f"{channel.target or channel.feed} (channel {channel.id})"


def _describe_schedule(schedule: Schedule) -> str:
    return f"Its briefing is made each day at {schedule.at} {schedule.zone}."
