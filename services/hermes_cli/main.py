"""The entry point. A module of ``commands/`` is imported only when one of its commands is called."""

import gc
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

from hermes.errors import HermesError, UsageError
from hermes.process.background import is_any_running
from hermes.process.memory import collect_seldom, share_heaps
from hermes_cli import commands
from hermes_cli.terminal import warn

_GROUPED = {
    "documents": "push search show export delete move replay",
    "text": "annotate clean explain when",
    "coverage": "story trends",
    "screening": "screen verdict",
    "maintenance": "status doctor audit failed retention reindex backup restore migrate",
    "services": "up serve demo",
}
_MODULE_OF = {
    name: name for name in ("alert", "ask", "entity", "kb", "mcp", "oauth", "source", "time", "user", "watchlist")
}
_MODULE_OF |= {name: module for module, names in _GROUPED.items() for name in names.split()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        command: click.Command = pkgutil.resolve_name(f"{commands.__name__}.{_MODULE_OF[cmd_name]}:{cmd_name}_command")
        command.short_help = command.get_short_help_str(limit=200)  # Click wraps it, where it would cut its own.
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], names, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as ``head`` has gone.
        except OSError as error:
            warn(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
            ctx.exit(1)
        except HermesError as error:
            warn(f"Error: {error}")
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--home", type=click.Path(file_okay=False, path_type=Path), help="The folder that holds all state.")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A settings file, in place of the home's own.",
)
@click.version_option(package_name="hermes-nlp")
def hermes(home: Path | None, config: Path | None) -> None:
    """Search news, posts, documents and mail by who they are about, when, and in what tone.

    \b
    Examples:
      hermes demo
      hermes push --wait ~/Mail/inbox.mbox https://example.com/feed.xml
      hermes search 'entity:"Federal Reserve" sentiment:negative'
    """
    if home:
        os.environ["HERMES_HOME"] = str(home)
    if config:
        os.environ["HERMES_CONFIG"] = str(config)


def main() -> None:
    # Hermes gives each core a process of its own; idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    share_heaps()
    # Stages and pages make many short calls to SQLite and the index, and after each must win Python's lock back.
    sys.setswitchinterval(0.0005)
    try:
        hermes(sys.argv[1:], prog_name="hermes")
    except SystemExit as ending:
        if isinstance(ending.code, int) and is_any_running():
            # A timeout left threads behind. Python would wait for their executors, or abort if one is reading stdin.
            sys.stdout.flush()
            os._exit(ending.code)
        raise
    finally:
        gc.freeze()  # Or Python would search all that is left for cycles, only to exit.
