"""The filters on risks and events, alone and beside a party."""

import pytest

from hermes.errors import UsageError
from hermes.messages import Event, Mention, Risk, Role, Sentiment
from hermes.search import Search
from hermes.search.snippets import snippet
from hermes_ops.exporting import flat
from tests.documents import entity, shelve, tagged

TEXT = "Wexlo and Zentra met. Yarrel fined Zentra."
NAMES = ("Wexlo", "Zentra", "Yarrel")
DOCUMENT = tagged(
    "a",
    TEXT,
    sentences=[(0, 21), (22, 42)],
    entities=[entity(name) for name in NAMES],
    mentions=[
        Mention(at, at + len(name), name, None, "organisation", 1) for name, at in zip(NAMES, (0, 35, 22), strict=True)
    ],
    risks=[Risk(1, 1, "money laundering", "established", 1, 0.9), Risk(1, 1, "fraud", "cleared", 1, 0.9)],
    events=[Event("fine", 1, [Role("party", 35, 41), Role("authority", 22, 28)])],
)


@pytest.fixture
def search(either_backend, backend):
    shelve(backend, [DOCUMENT, tagged("b", "Zentra", entities=[entity("Zentra")])])
    return Search(backend)


def test_a_risk_or_event_beside_a_party_is_that_partys(search):
    matching = [
        "risk:any",
        "stage:cleared",
        "event:fine",
        'entity:Zentra risk:"money laundering"',
        "entity:Zentra risk:money_laundering stage:established",
        "entity:Zentra risk:(cyber OR fraud)",
        "entity:Zentra event:fine",
        "entity:Wexlo -risk:any",
        "with:Wexlo event:fine",
    ]
    others = [
        "risk:cyber",
        "risk:fraud stage:established",
        "entity:Wexlo risk:any",
        "entity:Wexlo stage:cleared",
        "entity:Wexlo event:fine",
        "entity:Yarrel event:fine",
    ]
    counts = {query: search.backend.index.count(search.parse(query)) for query in (*matching, *others)}
    assert counts == dict.fromkeys(matching, 1) | dict.fromkeys(others, 0)


@pytest.mark.parametrize(("query", "advice"), [("risk:fruad", "Did you mean fraud"), ("stage:x", "alleged, ")])
def test_an_unknown_value_lists_the_right_ones(backend, query, advice):
    with pytest.raises(UsageError, match=advice):
        Search(backend).parse(query)


def test_the_snippet_is_the_risks_sentence(search):
    assert snippet(DOCUMENT, search.parse("entity:Zentra risk:fraud")).text == "Yarrel fined Zentra."


def test_an_export_names_each_risk():
    assert flat(DOCUMENT)["risks"] == ["Zentra: money laundering (established)", "Zentra: fraud (cleared)"]


def test_a_search_on_risk_says_how_many_documents_were_not_read_for_it(backend, hermes):
    named = {"entities": [entity("Zentra")], "sentiment": Sentiment("neutral", 0.0)}
    shelve(
        backend,
        [
            tagged("read", "Zentra a", versions={"reader": "careful-1"}, **named),
            tagged("fast", "Zentra b", versions={"reader": "fast"}, **named),
            tagged("old", "Zentra c", **named),
            tagged("polish", "Zentra d", versions={"reader": "careful-1"}, language="pl", skipped=["reader"], **named),
            tagged("other", "Wexlo", entities=[entity("Wexlo")]),
        ],
    )
    asked = ["entity:Zentra risk:fraud stage:charged", "entity:Zentra -risk:any", "stage:alleged", "entity:Zentra"]
    assert [Search(backend).unread(query) for query in asked] == [3, 3, 4, 0]
    assert "3 documents could not be checked for risks" in hermes("search", asked[0]).output
