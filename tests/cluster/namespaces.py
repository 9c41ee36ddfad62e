"""Sharing the servers of ``make servers``: each test works in a namespace of its own."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress

import pytest

_SERVERS = ("kafka", "hbase", "elasticsearch")
_cleaners = ThreadPoolExecutor(4)  # Dropping an HBase table takes seconds, which the next test need not wait for.


@contextmanager
def fresh_namespace(servers=_SERVERS):
    """Give the ``HERMES_*`` variables for a new namespace on these servers, and remove what it holds afterwards."""
    from deploy.servers.recipes import STANDARD
    from deploy.servers.server import is_taken

    chosen = {server.name.lower(): server for server in STANDARD if server.name.lower() in servers}
    if down := [server.name for server in chosen.values() if not is_taken(server.port)]:
        raise ConnectionError(f"{' and '.join(down)} must be running: make servers")
    namespace = f"test-{uuid.uuid4().hex[:10]}"
    try:
        variables = {f"HERMES_{name.upper()}": server.address for name, server in chosen.items()}
        yield variables | {"HERMES_NAMESPACE": namespace, "HERMES_KAFKA_PARTITIONS": "4"}
    finally:
        for name, server in chosen.items():
            _cleaners.submit(_REMOVERS[name], server, f"{namespace}.")


@pytest.fixture
def cluster(home, monkeypatch):
    """Point this test's settings, and the commands that it starts, at a fresh namespace. Ask for it first."""
    with fresh_namespace() as variables:
        yield from _exported(variables, monkeypatch)


@pytest.fixture(params=["embedded", pytest.param("cluster", marks=pytest.mark.servers)])
def either_backend(request, home, monkeypatch):
    """Run a test once embedded and once on the servers. Ask for it before ``settings``."""
    with fresh_namespace() if request.param == "cluster" else nullcontext({}) as variables:
        yield from _exported(variables, monkeypatch)


def _exported(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield variables


def _remove_topics(server, prefix):
    from confluent_kafka import KafkaException
    from confluent_kafka.admin import AdminClient

    admin = AdminClient({"bootstrap.servers": server.address})
    topics = [name for name in admin.list_topics(timeout=60).topics if name.startswith(prefix)]
    groups = [group.group_id for group in admin.list_consumer_groups().result().valid]
    groups = [name for name in groups if name.startswith(prefix)]
    answers = [*(admin.delete_topics(topics).values() if topics else ())]
    for answer in (*answers, *(admin.delete_consumer_groups(groups).values() if groups else ())):
        with suppress(KafkaException):  # A group whose member was killed expires by itself.
            answer.result()


def _remove_tables(server, prefix):
    import happybase

    with closing(happybase.Connection("127.0.0.1", server.port)) as connection:
        for name in connection.tables():
            if name.decode().startswith(prefix):
                connection.delete_table(name, disable=True)


def _remove_indexes(server, prefix):
    from elasticsearch import Elasticsearch

    with Elasticsearch(server.address, request_timeout=120) as client:
        for name in client.indices.get(index=f"{prefix}*"):
            client.indices.delete(index=name)


_REMOVERS = {"kafka": _remove_topics, "hbase": _remove_tables, "elasticsearch": _remove_indexes}
