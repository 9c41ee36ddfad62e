"""The entry point. Each module of ``commands/`` holds one ``command``, and is imported only when it is called."""

import gc
import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

from hermes.errors import HermesError, UsageError
from hermes_cli import commands
from hermes_cli.terminal import warn


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as ``head`` has gone.
        except (HermesError, OSError) as error:
            warn(f"Error: {error}")
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--home", type=click.Path(file_okay=False, path_type=Path), help="The folder that holds all state.")
@click.version_option(package_name="hermes-nlp")
def hermes(home: Path | None) -> None:
    """Search news, posts, documents and mail by who they are about, when, and in what tone.

    \b
    Examples:
      hermes demo
      hermes push --wait ~/Mail/inbox.mbox https://example.com/feed.xml
      hermes search 'entity:"Federal Reserve" sentiment:negative'
    """
    if home:
        os.environ["HERMES_HOME"] = str(home)


def main() -> None:
    # Hermes gives each core a process of its own; idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Imports and documents make many objects, and hardly any cycles.
    hermes(sys.argv[1:], prog_name="hermes")
