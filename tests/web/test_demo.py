from datetime import UTC, datetime, timedelta

import pytest

from hermes.settings import load_settings
from hermes_cli import sample


@pytest.fixture
def settings(home):
    return load_settings(home=home / "demo")


def test_the_demo_fills_every_view_even_when_it_last_ran_weeks_ago(hermes, monkeypatch, request):
    items = sample.sample_items
    with monkeypatch.context() as patch:
        patch.setattr(sample, "sample_items", lambda intake, now: items(intake, now - timedelta(days=40)))
        hermes("demo", "--no-web")
    assert "Quillon Bank" in hermes("demo", "--no-web").stdout

    admin = request.getfixturevalue("admin")
    home = admin.get("/api/stories").json()
    assert datetime.now(UTC) - datetime.fromisoformat(home["as_of"]) < timedelta(hours=3)
    assert admin.get("/api/status").json()["documents"] == 96
    assert sum(story["sources"] >= 4 for story in home["stories"]) >= 4
    [outage] = [story["id"] for story in home["stories"] if "Aldermoor" in story["headline"]]
    for language in ("de", "en", "es", "fr", "it"):
        assert admin.get("/api/search", params={"q": f"story:{outage} lang:{language}"}).json()["total"]
    assert {trend["kind"] for trend in admin.get("/api/trends").json()} == {"burst", "swing"}
    assert len(admin.get("/api/calendar", params={"start": datetime.now(UTC).date()}).json()) > 10
    assert admin.get("/api/search?q=valid:now kind:mail").json()["total"] >= 4
    bank = admin.get("/api/entity?name=Quillon Bank").json()
    assert all(bank[part] for part in ("negative", "positive", "companions", "relations", "events"))
    (airline,) = admin.get("/api/screen?name=Aldermoor Airways&q=risk:cyber").json()["parties"]
    assert len(airline["matters"][0]["sources"]) >= 4
    assert request.getfixturevalue("client_of")("admin", role="admin").get("/api/matches").json()
