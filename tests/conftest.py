import os
import subprocess
import sys
from dataclasses import replace

import hypothesis
import pytest
from click.testing import CliRunner

from hermes.pipeline.supervisor import Supervisor
from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_cli.main import hermes as hermes_group
from hermes_ops.context import open_directory
from hermes_ops.services import PIPELINE
from tests.cluster.namespaces import cluster, either_backend  # noqa: F401

os.environ["HF_HUB_OFFLINE"] = "1"  # For the processes that tests start, too. The one test that downloads lifts it.
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give each test a home and a current folder of its own, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("HERMES_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HERMES_ANSWER_MODELS", str(tmp_path / "answer-models"))  # So none is used, or fetched.
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def settings(home):
    return load_settings()


@pytest.fixture
def backend(settings):
    with Backend(settings, directory=open_directory) as opened:
        yield opened


@pytest.fixture
def running_stages(settings):
    """The stages, as under ``hermes up`` or on a cluster. For both back ends, ask for ``either_backend`` first."""
    with Backend(replace(settings, workers=1)) as backend, Supervisor(backend, PIPELINE):
        yield


@pytest.fixture
def hermes():
    """Call the command in this process: ``hermes("when", "by Friday").stdout``. A traceback fails the test."""

    def call(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(hermes_group, [*map(str, arguments)], input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


@pytest.fixture
def spawn():
    """Start the command as a process of its own. Whatever still runs when the test ends is killed."""
    started = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        started.append(subprocess.Popen([sys.executable, "-m", "hermes_cli", *map(str, arguments)], **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
