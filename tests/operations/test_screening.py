"""Screening and verdicts through the command, the API and the library."""

import pytest

from tests.documents import shelve
from tests.operations.interfaces import RefusedError
from tests.screening.reports import BRIBES, report

CHARGE = "Boeing was charged with fraud on Monday over its sales of tankers in Chile."
ROWS = [
    {"id": "a", "text": CHARGE, "published": "2025-01-06", "language": "en"},
    {
        "id": "b",
        "text": "Boeing was convicted of fraud over tankers in Chile.",
        "published": "2025-06-02",
        "language": "en",
    },
]


def test_names_and_lists_are_screened(interface, backend):
    shelve(backend, [report(0, BRIBES, "corruption/charged"), report(400, BRIBES, "corruption/cleared")])
    interface.import_watchlist("clients", b"name\nZorvex\nNobody Ltd\n")
    for screening in (interface.screen(["Zorvex", "Nobody Ltd"]), interface.screen([], "clients")):
        assert [party["outcome"] for party in screening["parties"]] == ["matters", "not named"]
        assert [(each["stage"], each["documents"]) for each in screening["parties"][0]["matters"]] == [("cleared", 2)]
    assert interface.screen(["Zorvex"], None, "", "2024")["parties"][0]["matters"][0]["stage"] == "charged"
    assert interface.screen([], "clients", "risk:cyber")["parties"][0]["matters"] == []
    assert [entry["action"] for entry in interface.audit()].count("screening") == 4
    assert "Zorvex" not in str(interface.audit())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([],), "Name the parties"),
        (([], "nowhere"), "no watchlist called"),
        ((["Zorvex"], None, "risk:frod"), "Did you mean fraud"),
        ((["Zorvex"], None, "risk:fraud OR ports"), "share no OR"),
        ((["Zorvex"], None, "", "lately"), "is not a time"),
    ],
)
def test_a_wrong_screening_is_refused(interface, arguments, cause):
    with pytest.raises(RefusedError, match=cause):
        interface.screen(*arguments)


def test_a_verdict_reaches_searches_survives_a_replay_and_is_undone(interface, running_stages):
    def party():
        return interface.screen(["Boeing"])["parties"][0]

    def at_risk():
        return len(interface.search("entity:Boeing risk:any")[0])

    interface.push(ROWS, "notes")
    (matter,) = party()["matters"]
    finding = matter["findings"][0]
    assert (matter["stage"], at_risk()) == ("established", 2)

    interface.judge("wrong", finding["id"], True)
    assert (party()["outcome"], at_risk()) == ("nothing found", 0)
    interface.replay("Boeing")
    assert (len(party()["wrong"]), at_risk()) == (1, 0)

    interface.judge("undo", finding["id"], True)
    assert (party()["matters"], party()["wrong"], at_risk()) == ([matter], [], 2)

    interface.judge("confirmed", finding["id"])
    assert party()["matters"][0]["confirmed"]
    assert any(risk.get("confirmed") for risk in interface.get(finding["document"])["risks"])
    with pytest.raises(RefusedError, match="no finding"):
        interface.judge("wrong", f"{finding['document']}:00000000")
    actions = [entry["action"] for entry in reversed(interface.audit()) if entry["action"] != "screening"]
    assert actions == ["verdict wrong", "verdict undone", "verdict confirmed"]
