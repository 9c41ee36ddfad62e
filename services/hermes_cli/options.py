"""Arguments and options that several commands take."""

import click

from hermes.identity import checked_collection


def _join_query(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    """Put back the quotes that the shell took from ``entity:"Federal Reserve"``, when it is one of several words."""
    from hermes.query.syntax import quote

    def requoted(word: str) -> str:
        field, _, value = word.partition(":")
        is_bare_filter = field.lstrip("-").isalpha() and " " in value and not set(value) & set('":()')
        return f"{field}:{quote(value)}" if is_bare_filter else word

    return words[0] if len(words) == 1 else " ".join(map(requoted, words))


class QueryCommand(click.Command):
    """A command whose query may have words that start with a dash, such as ``-mortgage``."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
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
            elif argument.startswith("--") or argument in takes_value:
                options.append(argument)
                if takes_value.get(argument) and (value := next(rest, None)) is not None:
                    options.append(value)
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])


query_argument = click.argument("query", nargs=-1, callback=_join_query, metavar="[QUERY]")
collection_option = click.option(
    "--collection",
    callback=lambda context, parameter, name: checked_collection(name),
    help="By default public for articles and posts, private for mail and documents.",
)
timeout_option = click.option("--timeout", type=click.FloatRange(min=0), help="Stop waiting after this many seconds.")
