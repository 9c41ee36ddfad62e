import click

from deploy.servers.namespaces import variables_for
from deploy.servers.recipes import STANDARD
from deploy.servers.server import ServerError, is_taken


@click.group()
def servers() -> None:
    """Real Kafka, HBase and Elasticsearch on 127.0.0.1. Their data and logs are in .servers/."""


@servers.command()
def start() -> None:
    """Fetch and start the servers, and return when they are ready."""
    try:
        for server in STANDARD:
            if not server.processes() and is_taken(server.port) and server.answers():
                click.echo(f"{server.name} was started from elsewhere, and is left as it is.", err=True)
            else:
                click.echo(f"Starting {server.name}…", err=True)
                server.start()
        for server in STANDARD:
            server.wait()
    except ServerError as error:
        raise click.ClickException(str(error)) from None
    click.echo("export " + " ".join(f"{name}={value}" for name, value in variables_for(STANDARD).items()))


@servers.command()
def stop() -> None:
    """End the servers that were started from this folder. Their data stays."""
    for server in STANDARD:
        server.stop()


@servers.command()
def erase() -> None:
    """End the servers, and remove their data."""
    for server in STANDARD:
        server.erase()


servers(prog_name="python -m deploy.servers")
