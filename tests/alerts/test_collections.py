"""An alert reaches no collection that was not granted or named."""

import json

import pytest

from hermes.access.users import User, Users
from hermes.alerts import Alerts
from hermes.alerts.state import Notice
from hermes.ports.store.records import Records
from tests.alerts.test_alerts import arrive, bank, fired
from tests.documents import FETCHED, shelve

COLLECTIONS = ["hr", "legal", "public"]


def one_in_each():
    return [bank(name, collection=name, story=name) for name in COLLECTIONS]


@pytest.mark.parametrize(
    ("call", "covered"),
    [
        (["fees", "--feed"], ["public"]),
        (["fees", "--webhook", "https://hooks.invalid/a"], ["public"]),
        (["fees", "--email", "ana@example.com"], ["public"]),
        (["fees -collection:legal", "--feed"], ["public"]),
        (["fees collection:HR", "--feed"], ["hr"]),
        (["fees OR collection:hr", "--feed"], ["hr"]),
        (["fees", "--feed", "--collection", "legal", "--collection", "Public"], ["legal", "public"]),
        (["fees", "--feed", "--user", "ana"], ["legal", "public"]),
        (["fees", "--feed", "--user", "ana", "--collection", "legal"], ["legal"]),
        (["fees", "--collection", "hr"], ["hr"]),
    ],
)
def test_an_alert_covers_what_was_asked_for_and_says_so(hermes, backend, monkeypatch, call, covered):
    monkeypatch.setenv("HERMES_SMTP", "smtp://mail.invalid")
    Users(backend.store).put(User(name="ana", collections=["legal", "public"]))
    assert f"covers {', '.join(covered)}." in hermes("alert", "add", *call).stderr
    arrive(backend, *one_in_each())
    (alert,) = Alerts(backend).all()
    assert [document for document, _ in fired(backend, alert)] == covered
    report = json.loads(hermes("alert", "list", "--json").stdout)
    assert (report["covers"], report["note"]) == (covered, None)


def test_one_that_shows_only_to_admins_of_everything_covers_everything(hermes):
    assert "covers every collection." in hermes("alert", "add", "fees").stderr


def test_naming_a_collection_is_no_grant(hermes, backend):
    Users(backend.store).put(User(name="ana"))
    assert "not granted" in hermes("alert", "add", "fees", "--user", "ana", "--collection", "hr", status=1).stderr
    assert "cannot be empty" in hermes("alert", "add", "fees", "--collection", "", status=2).stderr
    assert Alerts(backend).all() == []


@pytest.mark.parametrize(("query", "covered"), [("fees", "public"), ("fees collection:hr", "hr")])
def test_an_alert_of_an_older_release_is_narrowed_with_what_it_has_found(hermes, backend, query, covered):
    Records(backend.store, "alerts", dict).put("old", {"id": "old", "query": query, "channel": "feed", "owner": None})
    alerts = Alerts(backend)
    shelve(backend, one_in_each())
    alerts.notices.put_many({f"old-{name}": Notice(name, "new story", FETCHED) for name in COLLECTIONS})
    assert fired(backend, alerts.get("old")) == [(covered, "new story")]
    printed = hermes("alert", "list").stdout
    assert f"in {covered}  →" in printed
    assert "`hermes alert edit` with --collection" in printed


def test_the_key_in_a_webhooks_path_is_neither_listed_nor_audited(hermes):
    key = "9f2c41d07be39f2c41d07be39f2c41d0"
    hermes("alert", "add", "fees", "--webhook", f"https://example.invalid/in/{key}")
    for printed in (hermes("alert", "list").stdout, hermes("audit").stdout):
        assert ("example.invalid" in printed, key in printed) == (True, False)
