"""A namespace of one's own on servers that others use too."""

import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from deploy.servers.server import Server, ServerError, is_taken

_removers = ThreadPoolExecutor(4)  # Dropping an HBase table takes seconds, which the caller need not wait for.


def variables_for(servers: Sequence[Server]) -> dict[str, str]:
    return {f"HERMES_{server.name.upper()}": server.address for server in servers}


@contextmanager
def namespace_on(servers: Sequence[Server]) -> Iterator[dict[str, str]]:
    """Give the ``HERMES_*`` variables for a new namespace, and afterwards remove all that it holds."""
    if down := [server.name for server in servers if not is_taken(server.port)]:
        raise ServerError(f"{' and '.join(down)} must be running: make servers")
    namespace = f"test-{uuid.uuid4().hex[:10]}"
    try:
        yield variables_for(servers) | {"HERMES_NAMESPACE": namespace}
    finally:
        for server in servers:
            _removers.submit(server.remove, f"{namespace}.")
