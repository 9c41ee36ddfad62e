"""The command that serves an assistant."""

import threading

import click

from hermes.errors import UsageError
from hermes_cli.options import host_option
from hermes_cli.running import local
from hermes_cli.serving import MCP_PORT, until_signalled
from hermes_cli.terminal import tell


@click.command("mcp")
@click.option("--user", help="Over standard input: keep to this user's collections. By default it sees all.")
@click.option("--http", is_flag=True, help="Serve over HTTP, where each request needs a user's token.")
@host_option
@click.option("--port", type=click.IntRange(0, 65535), help=f"The port to listen on. By default {MCP_PORT}.")
def mcp_command(user: str | None, http: bool, host: str | None, port: int | None) -> None:
    """Let an assistant search and read the documents, by the Model Context Protocol.

    It changes nothing, and each call is audited. Without --http it speaks over standard input and output, for an
    assistant that starts it itself.

    \b
    Examples:
      hermes mcp
      hermes mcp --user ana
      hermes mcp --http --port 9002
    """
    if http and user is not None:
        raise UsageError("--user is for standard input. Over HTTP, each request's token says who asks.")
    if not http and (host or port is not None):
        raise UsageError("--host and --port need --http.")
    from hermes_mcp.transports import serve_stdio, serving_http  # The SDK is slow to import.

    if not http:
        serve_stdio(local(), user)
        return
    with serving_http(local().backend, host or "127.0.0.1", MCP_PORT if port is None else port) as url:
        until_signalled(threading.Event(), lambda: tell(f"The MCP server is at {url}. Ctrl-C stops it."))
