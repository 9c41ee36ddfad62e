"""Stages as processes of their own on this machine, as containers would run them."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
from prometheus_client.parser import text_string_to_metric_families

from deploy.servers.server import HOST, free_port
from hermes.settings import Settings, load_settings


@dataclass
class Member:
    process: psutil.Popen
    health_port: int
    log: Path

    def get(self, path: str) -> str:
        """The answer of its health port, whatever the status; empty until that is open."""
        try:
            with build_opener(ProxyHandler({})).open(f"http://{HOST}:{self.health_port}{path}", timeout=60) as answer:
                return str(answer.read().decode())
        except HTTPError as error:
            return error.read().decode()
        except OSError:
            return ""

    def is_healthy(self) -> bool:
        if self.process.poll() is not None:
            raise ChildProcessError(f"A stage ended by itself:\n{self.log.read_text()[-3000:]}")
        return '"ok"' in self.get("/health")

    def metric(self, name: str) -> float:
        """Summed over its labels."""
        families = text_string_to_metric_families(self.get("/metrics"))
        return sum(sample.value for family in families for sample in family.samples if sample.name == name)

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


class Fleet:
    """Whatever still runs at the end of its ``with`` block is killed."""

    def __init__(self, variables: Mapping[str, str], folder: Path) -> None:
        self.members: dict[str, list[Member]] = defaultdict(list)
        self.variables = {"HERMES_WORKERS": "1", "HERMES_HOME": str(folder / "home"), **variables}
        self._folder = folder

    def settings(self) -> Settings:
        """Those that its stages have."""
        return load_settings(**{name.removeprefix("HERMES_").lower(): value for name, value in self.variables.items()})

    def start(self, stage: str, **variables: str) -> Member:
        port = free_port()
        log = self._folder / f"{stage}-{port}.log"
        command = [sys.executable, "-m", "hermes_cli", "serve", stage, "--health-port", str(port)]
        with log.open("wb") as output:
            environment = {**os.environ, **self.variables, **variables}
            process = psutil.Popen(command, env=environment, stdout=output, stderr=subprocess.STDOUT)
        self.members[stage].append(Member(process, port, log))
        return self.members[stage][-1]

    def stop(self, stage: str, how: signal.Signals = signal.SIGTERM) -> int:
        """End the stage's oldest process, and return its exit status."""
        process = self.members[stage].pop(0).process
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)
        status = process.wait()
        assert status is not None  # It is our own child.
        return int(status)

    def is_healthy(self) -> bool:
        return all(member.is_healthy() for members in self.members.values() for member in members)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stage, members in self.members.items():
            while members:
                self.stop(stage, signal.SIGKILL)
