import click

from hermes.errors import HermesError
from hermes.settings import load_settings
from hermes_cli.terminal import tell


@click.command("up")
def command() -> None:
    """Run every stage and follow the saved sources, until stopped.

    \b
    Examples:
      hermes up
      HERMES_WORKERS=2 hermes up
    """
    from hermes.backend import Backend
    from hermes_cli.services import RESIDENT, residing, running

    with Backend(load_settings()) as backend, residing(backend, seconds=1) as alone:
        if not alone:
            raise HermesError(f"`hermes up` is already running in {backend.settings.home}.")
        with running(backend, RESIDENT):
            tell(f"Hermes is running in {backend.settings.home}. Ctrl-C stops it.")
