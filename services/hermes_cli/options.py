"""Arguments and options that several commands take."""

import re
from collections.abc import Callable
from typing import TypeVar

import click

from hermes.errors import UsageError
from hermes.messages.identity import checked_collection

Command = TypeVar("Command", bound=Callable[..., None])

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def joined_query(words: tuple[str, ...]) -> str:
    """Put back the quotes that the shell took from ``entity:"Federal Reserve"``, when it is one of several words."""
    from hermes.query.syntax import quote

    def requoted(word: str) -> str:
        field, _, value = word.partition(":")
        is_bare_filter = field.lstrip("-").isalpha() and " " in value and not set(value) & set('":()')
        return f"{field}:{quote(value)}" if is_bare_filter else word

    return words[0] if len(words) == 1 else " ".join(map(requoted, words))


def read_seconds(written: str, option: str) -> float:
    """A length of time such as ``30s``, ``10 min``, ``6h`` or ``1d``."""
    found = re.fullmatch(
        r"(\d{1,6}(?:\.\d+)?) ?(?:(s)(?:ec|econd)?|(m)(?:in|inute)?|(h)(?:our)?|(d)(?:ay)?)?s?", written
    )
    if not found or not float(found[1]) or written.endswith("ms"):
        raise UsageError(f"{option} takes a time such as 30s, 10m, 6h or 1d, not {written!r}.")
    return float(found[1]) * UNIT_SECONDS[next(filter(None, found.groups()[1:]), "s")]


class QueryCommand(click.Command):
    """A command whose query may have words that start with a dash, such as ``-mortgage``.

    One letter is an option, so that a mistaken ``-o out.csv`` is refused, and not searched for.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # The shell is completing a line that is not whole yet.
            return super().parse_args(ctx, args)
        takes_value = {
            name: not option.is_flag
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in (*option.opts, *option.secondary_opts)
        }
        options, words, rest = [], [], iter(args)
        for argument in rest:
            if argument == "--":
                words += list(rest)
            elif argument.startswith("--") or re.fullmatch(r"-[A-Za-z]|-n[0-9]+", argument):
                options.append(argument)
                if takes_value.get(argument):
                    if (value := next(rest, None)) is None:
                        raise click.UsageError(f"{argument} needs a value.", ctx)
                    options.append(value)
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])


query_argument = click.argument(
    "query", nargs=-1, callback=lambda context, parameter, words: joined_query(words), metavar="[QUERY]"
)
collection_option = click.option(
    "--collection",
    callback=lambda context, parameter, name: checked_collection(name),
    help="By default private, and public for news and posts from the open web.",
)
host_option = click.option("--host", help="The address to listen on. By default 127.0.0.1.")
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The port to listen on. 0 takes any that is free."
)
timeout_option = click.option("--timeout", type=click.FloatRange(min=0), help="Stop waiting after this many seconds.")


def collections_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--collection", "collections", multiple=True, help=f"{help_text} Repeat for more.")
