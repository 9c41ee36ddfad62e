"""The MCP server: it lists the tools, checks a call's arguments, and says in plain words what went wrong."""

import logging
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio.to_thread
import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from hermes.errors import HermesError, UsageError
from hermes_mcp.guide import INSTRUCTIONS
from hermes_mcp.tools import TOOLS, Tool
from hermes_ops.context import Context

log = logging.getLogger(__name__)

Request = ServerRequestContext[Any, Any]

_ONLY_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


def mcp_server(caller: Callable[[Request], Context]) -> Server[Any]:
    """``caller`` says who asks. It is called for each call, so a change to a user's collections holds at once."""
    listed = types.ListToolsResult(tools=list(map(_described, TOOLS.values())))

    async def list_tools(request: Request, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return listed

    async def call_tool(request: Request, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = _checked(call.name, call.arguments or {})
            result = await anyio.to_thread.run_sync(lambda: tool.run(caller(request)))
            return _said(msgspec.json.encode(result).decode())
        except HermesError as error:
            return _said(str(error), is_error=True)
        except Exception:  # Its message might hold what this user may not see.
            log.exception("The tool %s failed.", call.name)
            return _said("Hermes failed unexpectedly. Its log has the cause.", is_error=True)

    return Server(
        "hermes",
        version=version("hermes-nlp"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: type[Tool]) -> types.Tool:
    schema = msgspec.json.schema(tool)["$defs"][tool.__name__]
    description, _ = " ".join(schema.pop("description").split()), schema.pop("title")
    return types.Tool(name=tool.name, description=description, input_schema=schema, annotations=_ONLY_READS)


def _checked(name: str, arguments: dict[str, Any]) -> Tool:
    if name not in TOOLS:
        raise UsageError(f"There is no tool called {name!r}. The tools are {', '.join(TOOLS)}.")
    given = {key: value for key, value in arguments.items() if value is not None}  # Assistants send null for a default.
    try:
        return msgspec.convert(given, TOOLS[name], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = str(error).replace(" - at `$.", " for `")
        known = ", ".join(TOOLS[name].__struct_fields__)
        raise UsageError(f"The arguments are wrong: {cause}. {name} takes {known}.") from None


def _said(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
