"""Several channels, edits, and the records of the first format."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from hermes.alerts import Alerts
from hermes.alerts.definitions import AlertChange, NewAlert, NewChannel
from hermes.ports.store.records import Records
from hermes.search.watchlists import Watchlists
from hermes_alerts.delivery import Dispatcher
from tests.alerts.matches import arrive, bank
from tests.alerts.test_alerts import fired, later
from tests.alerts.test_webhook import documents
from tests.documents import shelve
from tests.pipeline.articles import lines
from tests.sources.servers import Reply, in_turn


def hooks(site, *paths):
    site.pages |= {path: Reply() for path in paths if path not in site.pages}
    return [NewChannel("webhook", site.url + path) for path in paths]


def sent(site, path):
    return documents(*(asked for asked in site.asked if asked.path == path))


def send(backend, **amount):
    Dispatcher(backend, later(**amount)).send_due()


@pytest.mark.parametrize("paths", [("/down", "/up"), ("/up", "/down")])
def test_a_failing_channel_neither_holds_up_nor_repeats_another(either_backend, backend, site, paths):
    site.pages["/down"] = in_turn(Reply(status=503), Reply())
    alert = Alerts(backend).add(NewAlert(query="fees", channels=hooks(site, *paths)), None)
    for name in "ab":
        arrive(backend, bank(name, story=name))
        send(backend)
    assert (sent(site, "/up"), sent(site, "/down")) == (["a", "b"], ["a"])
    report = Alerts(backend).report(alert, "")
    assert [bool(channel.trouble) for channel in report.channels] == [path == "/down" for path in paths]
    assert report.trouble.startswith(f"{site.url}/down: Delivery has failed")
    send(backend, minutes=1)
    assert (sent(site, "/up"), sent(site, "/down")) == (["a", "b"], ["a", "a", "b"])
    assert len({match["id"] for asked in site.asked for match in json.loads(asked.body)["matches"]}) == 2
    assert (Alerts(backend).report(alert, "").trouble, list(Alerts(backend).outbox.items())) == (None, [])


def test_a_new_address_gets_what_waited_and_a_new_channel_only_what_is_new(backend, site):
    site.pages["/gone"] = Reply(status=410)
    alerts, (gone, mended, added) = Alerts(backend), hooks(site, "/gone", "/mended", "/added")
    alert = alerts.add(NewAlert(query="fees", channels=[gone]), None)
    arrive(backend, bank("a"))
    send(backend)
    alerts.edit(alert.id, AlertChange(targets={1: mended.target}, add_channels=[added]))
    arrive(backend, bank("b", story="t"))
    send(backend)
    assert (sent(site, "/mended"), sent(site, "/added")) == (["a", "b"], ["b"])


def test_a_channel_that_is_removed_leaves_nothing_and_its_number_is_not_used_again(backend, site):
    site.pages["/down"] = Reply(status=503)
    alerts = Alerts(backend)
    alert = alerts.add(NewAlert(query="fees", channels=hooks(site, "/down")), None)
    arrive(backend, bank("a"))
    send(backend)
    edited = alerts.edit(alert.id, AlertChange(remove_channels=[1], add_channels=hooks(site, "/up")))
    assert ([each.id for each in edited.channels], [*alerts.outbox.items(), *alerts.troubles.items()]) == ([2], [])


def test_an_edited_alert_remembers_what_it_told_and_takes_no_replay_for_news(backend):
    alert = Alerts(backend).add(NewAlert(query="fees"), None)
    arrive(backend, bank("a"))
    before_the_edit = datetime.now(UTC)
    Alerts(backend).edit(alert.id, AlertChange(query="raised"))
    arrive(backend, bank("b"), bank("c", story="t"), bank("d", story="u", replay=1, fetched=before_the_edit))
    assert fired(backend, alert) == [("a", "new story"), ("c", "new story")]


def test_a_channel_narrows_an_alert_of_everything_and_dropping_it_does_not_widen_it(hermes):
    hermes("alert", "add", "fees", "--name", "Fees")
    assert "covers public." in hermes("alert", "edit", "Fees", "--feed").stderr
    assert "covers public." in hermes("alert", "edit", "Fees", "--drop", 1).stderr
    assert "covers hr." in hermes("alert", "edit", "Fees", "--collection", "hr", "--digest", "off").stderr


def test_what_an_alert_found_outlives_its_watchlist(backend):
    Watchlists(backend).add("banks", ["Aster Bank"])
    alert = Alerts(backend).add(NewAlert(query="list:banks"), None)
    arrive(backend, bank("a"))
    Watchlists(backend).remove("banks")
    assert fired(backend, alert) == [("a", "new story")]


def test_a_backup_leaves_out_each_channels_secret_and_an_edit_mends_that(hermes, tmp_path):
    hermes("alert", "add", "fees", "--name", "Fees", "--feed", "--webhook", "https://a.invalid/plain-words")
    (before,) = lines(hermes("alert", "list", "--json"))
    hermes("backup", "saved.tar")
    new = ("--home", tmp_path / "new")
    hermes(*new, "restore", "saved.tar")
    (after,) = lines(hermes(*new, "alert", "edit", "Fees", "--webhook", "https://a.invalid/again", "--json"))
    assert [channel["target"] for channel in after["channels"]] == [None, "https://a.invalid/again"]
    assert after["feed"] != before["feed"]
    assert ("feed's key" in after["trouble"], "webhook" in after["trouble"]) == (True, False)


def test_an_alert_of_the_first_format_sends_what_it_had_waiting_with_its_secret(backend, site):
    def store(kind, name, /, **fields):
        Records(backend.store, kind, dict).put(name, fields)

    now, secret, (hook, other) = datetime.now(UTC), "whsec_" + "ab" * 16, hooks(site, "/hook", "/other")
    stored = {"query": "fees", "name": "", "channel": "webhook", "target": hook.target, "digest_minutes": 0.0}
    store("alerts", "41d07be39f2c", **stored, id="41d07be39f2c", owner=None, secret=secret, created=now)
    store("alert-outbox", "41d07be39f2c-9-a-1", document="a", reason="new story", found=now)
    store("alert-troubles", "41d07be39f2c", cause="no answer", failures=3, next_attempt=now + timedelta(minutes=5))
    shelve(backend, [bank("a")])
    alerts = Alerts(backend)
    report = alerts.report(alerts.edit("41d07be39f2c", AlertChange(add_channels=[other])), "")
    assert (report.channel, report.target, report.secret, report.covers) == ("webhook", hook.target, secret, ["public"])
    assert "failed 3×" in report.trouble
    send(backend)
    assert site.asked == []
    send(backend, minutes=6)
    assert [(asked.path, json.loads(asked.body)["matches"][0]["id"]) for asked in site.asked] == [
        ("/hook", "41d07be39f2c-9-a-1")
    ]
