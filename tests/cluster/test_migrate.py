from pathlib import Path

import pytest

from hermes.backend import Backend
from hermes.messages import RawItem
from hermes.settings import load_settings
from hermes.submitting import submit
from hermes.watchlists import Watchlists
from tests.cluster.namespaces import export, fresh_namespace
from tests.pipeline.articles import article, contents, lines, write_rows


@pytest.mark.servers
def test_a_home_moves_into_a_cluster_and_carries_on_there(hermes, settings, monkeypatch, spawn):
    rows = write_rows(
        Path("rows.jsonl"), [*map(article, range(5)), article(5) | {"text": "Quaggas escaped."}, {"id": 6}]
    )
    hermes("push", rows, status=1)
    hermes("delete", "quaggas")
    hermes("watchlist", "add", "cities", "Lisbon")
    with Backend(settings) as home:
        submit(home, [RawItem(id="waiting", text="A ferry waits in Lisbon.", language="en")])

    with fresh_namespace() as variables:
        export(variables, monkeypatch)
        assert "Migrated 6 documents" in hermes("migrate").stderr
        assert contents(load_settings()) == contents(settings)
        assert len(lines(hermes("search", "list:cities", "--json", "--no-fold"))) == 6
        assert len(lines(hermes("failed", "--json"))) == 1

        hermes("watchlist", "add", "cities", "Porto")
        hermes("migrate")
        with Backend(load_settings()) as backend:
            assert Watchlists(backend.store).get("cities") == ["Lisbon", "Porto"]
        spawn("serve", "cleaner")
        assert "5 unchanged, 1 deleted" in hermes("push", rows, "--wait", "--timeout", 300, status=1).stderr


def test_it_says_what_it_lacks(hermes, monkeypatch):
    assert "HERMES_HBASE" in hermes("migrate", status=2).stderr
    monkeypatch.setenv("HERMES_HBASE", "hbase.invalid")
    assert "nothing to migrate" in hermes("migrate", status=2).stderr
