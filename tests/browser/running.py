"""Hermes as a user starts it: a process of its own, which prints a sign-in link."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

# The first start compiles the models' kernels.
PATIENCE_SECONDS = 240

_HERMES = [sys.executable, "-m", "hermes_cli"]


@dataclass
class Running:
    address: str
    first_link: str
    variables: dict
    cookies: dict | None = None
    """The session that the first link opened."""

    def command(self, *arguments):
        return subprocess.run([*_HERMES, *arguments], env=self.variables, text=True, capture_output=True, check=True)

    def new_user(self, name, *options):
        """Gives the user's sign-in link."""
        key = self.command("user", "add", name, *options).stdout.strip().rpartition("/")[2]
        return f"{self.address}/sign-in/{key}"


@contextmanager
def running(command, folder, variables):
    """Run ``hermes up`` or ``hermes demo`` on a free port, with these ``HERMES_*`` variables and no others."""
    kept = {name: value for name, value in os.environ.items() if not re.match(r"(?i)hermes_|\w+_proxy$", name)}
    variables = kept | {"HERMES_HOME": str(folder / "home"), "HERMES_WORKERS": "1"} | variables
    variables.setdefault("HERMES_ANSWER_MODELS", str(folder / "answer-models"))
    log = folder / "log"
    with log.open("w") as file:
        process = subprocess.Popen([*_HERMES, command, "--port", "0"], env=variables, stdout=file, stderr=file)

    def link():
        assert process.poll() is None, log.read_text()
        return re.search(r"(http://\S+)/sign-in/\S+(?=\n)", log.read_text())

    try:
        found = eventually(link)
        home = folder / "home" / "demo" if command == "demo" else folder / "home"
        yield Running(found[1], found[0], variables | {"HERMES_HOME": str(home)})
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


def eventually(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return found
