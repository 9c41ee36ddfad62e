import click

from hermes.settings import load_settings
from hermes_cli.services import SERVICES, running
from hermes_cli.terminal import tell


@click.command("serve")
@click.argument("stage", type=click.Choice(list(SERVICES)))
def command(stage: str) -> None:
    """Run one stage, as in a container, until stopped.

    \b
    Examples:
      hermes serve nlp
      HERMES_KAFKA=kafka:9092 hermes serve cleaner
    """
    from hermes.backend import Backend

    with Backend(load_settings()) as backend, running(backend, [stage]):
        tell(f"The {stage} stage is running. Ctrl-C stops it.")
