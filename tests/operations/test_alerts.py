"""Editing an alert and reading its briefings, through each interface."""

import pytest

from tests.alerts.matches import arrive
from tests.alerts.test_briefing import bribes
from tests.alerts.test_channels import send
from tests.operations.interfaces import RefusedError

KEY = "9f2c41d07be39f2c41d07be39f2c41d0"
HOOK = {"kind": "webhook", "target": f"https://example.invalid/in/{KEY}"}


@pytest.fixture
def alert(interface):
    interface.add_alert("harbour")
    return interface.edit_alert(interface.alerts()[0]["id"], {"add_channels": [HOOK, {"kind": "feed"}]})


def test_an_edit_changes_what_it_names_and_nothing_else(interface, alert):
    interface.edit_alert(alert["id"], {"name": "Port"})
    assert interface.edit_alert(alert["id"], {"query": "ferry"}) == alert | {"name": "Port", "query": "ferry"}
    moved = interface.edit_alert(alert["id"], {"targets": {"1": "https://example.invalid/new"}})
    assert (moved["target"], moved["secret"]) == ("https://example.invalid/new", alert["secret"])
    left = interface.edit_alert(alert["id"], {"remove_channels": [1]})
    assert (left["channel"], left["feed"], left["secret"]) == ("feed", alert["feed"], None)
    assert interface.alerts() == [left]


def test_each_channel_has_a_secret_of_its_own_and_no_address_is_shown_whole(interface, alert):
    assert alert["secret"] not in alert["feed"]
    assert [entry["action"] for entry in interface.audit()] == ["alert changed", "alert added"]
    for shown in map(str, (interface.alerts(), interface.audit())):
        assert ("example.invalid" in shown, KEY in shown) == (True, False)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({}, "Say what to change"),
        ({"name": "Port", "query": "colour:red"}, "no filter called colour"),
        ({"name": "n" * 101}, "100"),
        ({"briefing": {"at": "07:30"}}, "needs an entity: or a list:"),
        ({"query": "entity:Zorvex (risk:fraud OR fees)", "briefing": {"at": "07:30"}}, "share no OR"),
        ({"query": "entity:Zorvex", "briefing": {"at": "24:00"}}, "hours and minutes"),
        ({"query": "entity:Zorvex", "briefing": {"at": "07:30", "zone": "Rome"}}, "not a time zone"),
        ({"remove_channels": [7]}, "no channel 7"),
        ({"add_channels": [HOOK]}, r"in/\*\*\* twice"),
        ({"targets": {1: "https://example.invalid/in/***"}}, "masked address"),
        ({"targets": {1: "ftp://example.invalid"}}, "http or https"),
        ({"targets": {2: "https://example.invalid"}}, "feed takes no address"),
        ({"add_channels": [{"kind": "webhook", "target": f"https://a{n}.invalid"} for n in range(9)]}, "at most 10"),
    ],
)
def test_an_edit_that_could_not_work_changes_nothing(interface, alert, change, cause):
    with pytest.raises(RefusedError, match=cause):
        interface.edit_alert(alert["id"], change)
    assert interface.alerts() == [alert]


def test_briefings_begin_are_read_and_end(interface, backend):
    interface.add_alert("entity:Zorvex")
    alert, schedule = interface.alerts()[0]["id"], {"at": "07:30", "zone": "Europe/Rome"}
    assert interface.edit_alert(alert, {"briefing": schedule})["briefing"] == schedule
    assert interface.briefings(alert) == []
    arrive(backend, bribes())
    send(backend, hours=25)
    (briefing,) = interface.briefings(alert)
    assert [matter["type"] for matter in briefing["report"]["parties"][0]["matters"]] == ["corruption"]
    assert interface.edit_alert(alert, {"briefing": None})["briefing"] is None
    send(backend, hours=72)
    assert [each["id"] for each in interface.briefings(alert)] == [briefing["id"]]
