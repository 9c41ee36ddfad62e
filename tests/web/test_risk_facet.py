import pytest

from hermes.access.audit import AuditLog
from hermes.messages import Mention, Risk
from hermes.names.spotting import Names
from hermes.search import Search
from hermes.search.facets import risk_facets
from hermes.search.watchlists import Watchlists
from tests.documents import entity, shelve, tagged

PARTIES = ["Aster Bank", "Zentra Mills"]


def report(name, *risks):
    return tagged(
        name,
        "Aster Bank and Zentra Mills.",
        sentences=[(0, 28)],
        entities=[entity(party) for party in PARTIES],
        mentions=[
            Mention(0, 10, PARTIES[0], None, "organisation", 1),
            Mention(15, 27, PARTIES[1], None, "organisation", 1),
        ],
        risks=[Risk(party, party, kind, stage, 0, 0.9) for party, kind, stage in risks],
    )


@pytest.fixture
def shelved(either_backend, backend):
    Watchlists(backend).add("banks", ["Aster Bank"])
    shelve(
        backend,
        [
            report("a", (0, "fraud", "charged"), (1, "money laundering", "alleged")),
            report("b", (1, "fraud", "alleged"), (1, "lawsuit", "charged")),
            report("c"),
        ],
    )


@pytest.mark.parametrize(
    ("query", "risks", "stages"),
    [
        ("", {"fraud": 2, "money laundering": 1, "lawsuit": 1}, {}),
        ("aster OR zebra", {"fraud": 2, "money laundering": 1, "lawsuit": 1}, {}),
        ('entity:"Aster Bank"', {"fraud": 1}, {}),
        ("list:banks", {"fraud": 1}, {}),
        ('with:"Aster Bank"', {"fraud": 2, "money laundering": 1, "lawsuit": 1}, {}),
        ("stage:charged", {"fraud": 1, "lawsuit": 1}, {"alleged": 2, "charged": 2}),
        ('entity:"Zentra Mills" risk:fraud', {"fraud": 1, "lawsuit": 1}, {"alleged": 1}),
    ],
)
def test_each_count_of_risks_is_the_list_that_it_opens(shelved, reader, query, risks, stages):
    facets = reader.get("/api/search", params={"q": query, "facets": True}).json()["facets"]
    assert [{each["value"]: each["count"] for each in facets[name]} for name in ("risk", "stage")] == [risks, stages]
    for each in facets["risk"] + facets["stage"]:
        assert reader.get("/api/search", params={"q": each["query"]}).json()["total"] == each["count"]


def test_a_result_is_looked_through_for_names_once(shelved, reader, monkeypatch):
    scanned, scan = [], Names.__init__
    monkeypatch.setattr(Names, "__init__", lambda names, document: scanned.append(document.id) or scan(names, document))
    reader.get("/api/search", params={"q": "list:banks risk:fraud"}).raise_for_status()
    assert scanned == ["a"]


def test_an_entity_and_a_watchlist_count_the_partys_own_risks(shelved, reader):
    risks = reader.get("/api/entity", params={"name": "Aster Bank"}).json()["risks"]
    (standing,) = reader.get("/api/watchlists/banks", params={"days": 2}).json()
    assert [(each["value"], each["count"]) for each in risks] == [("fraud", 1)]
    assert (standing["count"], standing["risks"], standing["period"]) == (3, 1, "2025-02-28..2025-03-01")


@pytest.mark.parametrize("query", ["list:long", "list:long stage:charged", "list:long OR zebra", "-list:long"])
def test_a_long_list_counts_as_its_few_names_do(shelved, backend, query):
    Watchlists(backend).add("long", ["Aster Bank", *(f"Client {number} Ltd" for number in range(1100))])
    search = Search(backend)
    assert len(search.parties.listed("long")[()]) > 2000
    long, short = (risk_facets(search, each) for each in (query, query.replace("long", "banks")))
    for name in ("risk", "stage"):
        assert [(each.value, each.count) for each in long[name]] == [(each.value, each.count) for each in short[name]]
    assert bool(long["risk"]) == (query != "-list:long")


def test_the_matters_of_a_view_are_not_audited_as_a_screening(shelved, backend, reader):
    def screenings():
        return [entry.action for entry in AuditLog(backend.store).newest_first()].count("screening")

    for asked in ("name=Aster Bank", "list=banks&during=2025"):
        (party,) = reader.get(f"/api/matters?{asked}").json()["parties"]
        assert [matter["type"] for matter in party["matters"]] == ["fraud"]
    assert screenings() == 0
    reader.get("/api/screen?name=Aster Bank").raise_for_status()
    assert screenings() == 1
