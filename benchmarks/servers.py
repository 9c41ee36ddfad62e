"""Hermes's own servers, started for a benchmark."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import urllib3

from benchmarks.pipeline import HERMES


@contextmanager
def serving(home: Path, *command: str) -> Iterator[urllib3.HTTPConnectionPool]:
    """Run ``up`` or ``serve nlp-api`` on a free port, and give an admin's connection to it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"HERMES_HOME": str(home), "HERMES_PORT": str(port), "HERMES_NLP_PORT": str(port)}
    subprocess.run([*HERMES, "user", "add", "benchmark", "--role", "admin"], env=environment, capture_output=True)
    token = subprocess.check_output([*HERMES, "user", "token", "benchmark"], env=environment, text=True).strip()
    retries, headers = urllib3.Retry(connect=10, backoff_factor=0.2), {"Authorization": f"Bearer {token}"}
    with subprocess.Popen([*HERMES, *command], env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            yield urllib3.HTTPConnectionPool("127.0.0.1", port, headers=headers, retries=retries)
        finally:
            server.terminate()
