"""Sharing the servers of ``make servers``: each test works in a namespace of its own."""

from contextlib import contextmanager, nullcontext

import pytest


@contextmanager
def fresh_namespace(servers=("kafka", "hbase", "elasticsearch")):
    """Give the ``HERMES_*`` variables for a new namespace on these servers, and remove what it holds afterwards."""
    from deploy.servers.namespaces import namespace_on
    from deploy.servers.recipes import STANDARD

    with namespace_on([server for server in STANDARD if server.name.lower() in servers]) as variables:
        yield variables | {"HERMES_KAFKA_PARTITIONS": "4"}


@pytest.fixture
def cluster(home, monkeypatch):
    """Point this test's settings, and the commands that it starts, at a fresh namespace. Ask for it first."""
    with fresh_namespace() as variables:
        yield export(variables, monkeypatch)


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.servers)])
def either_backend(request, home, monkeypatch):
    """Run a test once embedded and once on the servers. Ask for it before ``settings``."""
    with fresh_namespace() if request.param == "cluster" else nullcontext({}) as variables:
        yield export(variables, monkeypatch)


def export(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return variables
