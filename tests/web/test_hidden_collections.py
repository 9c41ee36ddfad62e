"""To a user who was not granted it, a collection is as if it did not exist."""

import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from hermes.access.users import User
from hermes.messages import DeadLetter, Event, RawItem, Time
from hermes.pipeline.counters import Heartbeat, StageCounters
from hermes.pipeline.submitting import submit
from hermes.ports.bus import Delivery
from hermes.ports.store.documents import Cleaned
from hermes.sources import SavedSources, Source
from hermes_alerts.stage import AlertsStage
from hermes_ops.context import Context
from hermes_ops.entities import EntityOps
from hermes_ops.pushing import Push, Pushed
from hermes_web.trending import RecentTrends
from tests.documents import FETCHED, at, entity, shelve, tagged

TEXT = "Aster Bank met Orvane in Lisbon."
SHARED_START = "abcdef0123"
OPEN, HIDDEN = f"{SHARED_START}0000", f"{SHARED_START}1000"
DOCUMENTS = [OPEN, HIDDEN, SHARED_START, HIDDEN[:11]]
QUERIES = [
    "",
    "aster",
    "collection:hr OR aster",
    "entity:secret",
    "isin:x",
    "orvane met nobody",
    "sentiment:negative",
    "is:tagged",
]
QUERIES += [f"{name}:{start}" for name in ("id", "story", "copies") for start in (SHARED_START, HIDDEN[:11])]

REQUESTS = {
    "/api/search": [f"?facets=true&q={query}" for query in QUERIES],
    "/api/ask": ["?question=Who met Orvane?", "?question=Who met Aster Bank?&in=collection:hr"],
    "/api/export": ["", "?format=csv"],
    "/api/documents/{document_id}": DOCUMENTS,
    "/api/documents/{document_id}/surroundings": DOCUMENTS,
    "/api/documents/{document_id}/links": DOCUMENTS,
    "/api/entities": ["?prefix=secr", "?prefix=a"],
    "/api/entity": ["?name=Aster Bank", "?name=Zephyr Secret"],
    "/api/stories": [""],
    "/api/stories/{story_id}": DOCUMENTS,
    "/api/trends": [""],
    "/api/calendar": ["?start=2025-03-01"],
    "/api/watchlists/{name}": ["banks"],
    "/api/watchlists/{name}/check": ["banks"],
    "/api/entities/resolve": ["?name=Aster Bank&name=Zephyr Secret&name=Zephyr&name=Lisbon&name=Orvane"],
    "/api/screen": ["?list=banks", "?name=Zephyr Secret&name=Orvane&during=2025"],
    "/api/matters": ["?list=banks", "?name=Zephyr Secret"],
    "/api/screen/report": ["?list=banks&format=csv"],
    "/api/entities/ties": [""],
    "/api/matches": [""],
    "/api/counts": [""],
    "/api/status": [""],
    "/api/failed": [""],
    "/api/sources": [""],
    "/api/audit": [""],
}
"""For each route that can tell of documents, what fills in its path or follows it."""
UNAFFECTED = {"/api/me": [""], "/api/watchlists": [""], "/api/alerts": [""], "/feeds/{alert_id}/{secret}": []}
UNAFFECTED |= {"/api/alerts/{alert_id}/briefings": [], "/api/briefings/{briefing_id}": []}  # See test_alerts.py.


def documents(collection, first, names, written, **fields):
    coming = Time(0, 5, "DATE", "2025-03-09", at("2025-03-09T00:00Z"), at("2025-03-10T00:00Z"))
    fields |= {"collection": collection, "story": first, "sentences": [(0, len(TEXT))], "times": [coming]}

    def one(number, names, written):
        own = {"source": f"{collection}{number}.example", "entities": names, "published": written}
        return tagged(
            f"{first[:-2]}{number:02}", TEXT, title=collection, events=[Event("fine", 0, [])], **own, **fields
        )

    # The earlier ones are the baseline above which the later ones trend.
    earlier = [one(number, [entity("Orvane")], written - timedelta(days=number // 4)) for number in range(12, 72)]
    return [one(number, names, written) for number in range(12)] + earlier


def arrive(backend, batch):
    shelve(backend, batch)
    backend.documents.save_cleaned({document.id: Cleaned(passed=1) for document in batch})
    AlertsStage(backend).process([Delivery(msgspec.json.encode(each), time.time(), "") for each in batch])


def fill_hidden_collection(backend):
    names = [entity("Aster Bank", "negative"), entity("Zephyr Secret")]
    arrive(backend, documents("hr", HIDDEN, names, FETCHED + timedelta(days=1), fields={"isin": ["x"]}))
    failed = datetime.now(UTC)
    backend.letters.save([DeadLetter(id="z", stage="nlp", origin="z", cause="why", failed=failed, collection="hr")])
    SavedSources(backend.store).add([Source(kind="feed", target="https://zephyr.invalid/feed", collection="hr")])
    submit(backend, [RawItem(id="waiting", text="Zephyr", collection="hr")])
    Heartbeat(backend, StageCounters("cleaner", "news", handled=3, dropped={"unchanged": 2}, failed={"x": 1})).beat()
    corrector = Context(backend, User(name="hana", role="admin", collections=["hr"]), "192.0.2.1")
    EntityOps(corrector).link("Lisbon", "Zephyr Secret")
    EntityOps(corrector).merge("Aster Bank", "Orvane")
    EntityOps(corrector).attach("Aster Bank", "Zephyr Secret")


def answers(client, site):
    """By route, the answer to each of its requests."""
    site.trends, found = RecentTrends(), {}
    for route, fillings in (REQUESTS | UNAFFECTED).items():
        head, _, rest = route.partition("{")
        responses = [client.get(head + filling + rest.partition("}")[2]) for filling in fillings]
        found[route] = [(each.status_code, comparable(each)) for each in responses]
    feeds = [alert["feed"] for alert in client.get("/api/alerts").json()]
    found["/feeds/{alert_id}/{secret}"] = [(200, client.get(feed).raise_for_status().text) for feed in feeds]
    annotated = client.post("/api/annotate", json={"text": TEXT, "language": "en"}).json()
    return found | {"annotate": [(200, (annotated["mentions"], annotated["versions"]))]}


def comparable(response):
    """An export has no order, a cursor is random, and a screening says when it was made."""
    if response.url.path in ("/api/export", "/api/screen/report"):
        return sorted(response.text.splitlines())
    body = response.json()
    if "made" in body:
        del body["made"]
    return body | {"next": bool(body["next"])} if "next" in body else body


def test_every_route_that_reads_is_asked(admin):
    paths = admin.get("/api/openapi.json").json()["paths"]
    reading = {path for path, methods in paths.items() if "get" in methods and not path.startswith("/sign-in")}
    assert reading == {*REQUESTS, *UNAFFECTED}


def test_every_answer_is_the_same_with_and_without_a_hidden_collection(either_backend, backend, site, client_of, admin):
    limited = [client_of("ana"), client_of("lim", role="admin")]
    admin.put("/api/watchlists/banks", json={"entities": ["Aster Bank", "Zephyr Secret"]})
    for client in (admin, *limited):
        client.post("/api/alerts", json={"query": "aster", "channel": "feed"}).raise_for_status()
    arrive(backend, documents("public", OPEN, [entity("Aster Bank", "positive")], FETCHED))
    before = [answers(client, site) for client in (admin, *limited)]
    fill_hidden_collection(backend)
    after = [answers(client, site) for client in (admin, *limited)]

    # Whoever may see the collection gets another answer from each route, so the requests do reach it.
    assert [route for route in REQUESTS if before[0][route] == after[0][route]] == []
    for route in before[1]:
        assert [each[route] for each in after[1:]] == [each[route] for each in before[1:]], route
    assert {status for each in after for found in each.values() for status, _ in found} == {200, 400, 403, 404}


def test_trends_kept_for_one_user_are_not_given_to_another(backend, admin, reader):
    fill_hidden_collection(backend)
    assert "Zephyr" in admin.get("/api/trends").text
    assert reader.get("/api/trends").json() == []


@pytest.fixture
def meaning(backend, admin, monkeypatch):
    """What Lisbon means in each collection. A correction's own document is not tagged again, as no stage runs."""
    monkeypatch.setattr(Push, "run", lambda self, items: Pushed())
    shelve(backend, [tagged(name, TEXT, collection=name) for name in ("public", "hr", "legal")])

    def find():
        links = {name: admin.get(f"/api/documents/{name}/links").json() for name in ("public", "hr", "legal")}
        return {name for name, found in links.items() if found[-1]["entity"] == "Zephyr"}

    return find


@pytest.mark.parametrize(
    ("granted", "document", "changed"),
    [
        (None, "hr", {"hr"}),
        (None, "public", {"public", "hr", "legal"}),
        (["hr", "public"], "public", {"public"}),
        (["hr", "public"], "hr", {"hr"}),
        (["hr", "legal"], None, {"hr", "legal"}),
        (["hr"], "legal", set()),
        ([], None, set()),
    ],
)
def test_a_correction_reaches_no_collection_that_was_not_granted_or_named(
    client_of, meaning, granted, document, changed
):
    corrector = client_of("cora", role="admin", collections=granted)
    response = corrector.post("/api/corrections", json={"name": "Lisbon", "entity": "Zephyr", "document": document})
    assert (response.is_success, meaning()) == (bool(changed), changed)


def test_a_correction_is_shown_only_to_those_granted_its_collection(hermes, backend, client_of, reader):
    hermes("entity", "link", "Lisbon", "Zephyr", "--collection", "hr", "--collection", "legal")
    draft = {"text": TEXT, "language": "en"}
    assert "Zephyr" in client_of("hana", collections=["hr"]).post("/api/annotate", json=draft).text
    assert reader.post("/api/annotate", json=draft | {"collection": "hr"}).status_code == 403
    listed = [
        EntityOps(Context(backend, User(name="u", collections=[name]), "192.0.2.1")).all() for name in ("hr", "public")
    ]
    assert [[row.collections for row in rows] for rows in listed] == [[("hr",)], []]


def test_a_wrong_row_is_quoted_only_to_those_who_see_every_collection(home, admin, client_of):
    (home / "entities.csv").write_text('name,aliases,collections\nZ,"Zephyr, Secret",hr\n')
    limited = client_of("lim", role="admin")
    for path, body in (("annotate", {"text": TEXT}), ("corrections", {"name": "Lisbon", "entity": None})):
        assert "Zephyr" in admin.post(f"/api/{path}", json=body).text
        assert "needs mending" in limited.post(f"/api/{path}", json=body).text
