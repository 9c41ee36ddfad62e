from msgspec.structs import replace

from hermes.access.users import User, Users
from tests.alerts.matches import arrive, bank
from tests.alerts.test_briefing import breach, bribes
from tests.alerts.test_channels import send


def test_a_reader_edits_only_their_own_alert_and_within_their_collections(reader, client_of):
    address = "/api/alerts/" + reader.post("/api/alerts", json={"query": "fees"}).json()["id"]
    assert client_of("ben").patch(address, json={"name": "Mine"}).json()["error"] == "There is no such alert."
    assert reader.patch(address, json={"collections": ["hr"]}).status_code == 403
    assert [reader.patch(address, json={name: "x"}).status_code for name in ("owner", "name")] == [400, 200]


def test_a_feed_keeps_its_address_through_edits_and_a_webhooks_secret_does_not_open_it(reader, backend):
    hook = {"kind": "webhook", "target": "https://example.invalid/a"}
    alert = reader.post("/api/alerts", json={"query": "fees", "channel": "feed", "channels": [hook]}).json()
    arrive(backend, bank("a", title="Fees go up"))
    assert reader.get(f"/feeds/{alert['id']}/{alert['secret']}").status_code == 404
    reader.patch(f"/api/alerts/{alert['id']}", json={"query": "raised", "remove_channels": [2]}).raise_for_status()
    assert "Fees go up" in reader.get(alert["feed"]).text
    reader.patch(f"/api/alerts/{alert['id']}", json={"remove_channels": [1]}).raise_for_status()
    assert reader.get(alert["feed"]).status_code == 404


def test_a_briefing_is_its_owners_and_tells_only_of_what_they_may_now_see(client_of, backend):
    def parties(briefing):
        return [party["name"] for party in briefing["report"]["parties"]], briefing["summary"].partition(".")[0]

    owner, other = client_of("ana", collections=["public", "legal"]), client_of("ben")
    wanted = {"query": 'entity:Zorvex OR entity:"Quillon Freight"', "briefing": {"at": "07:00"}}
    listing = f"/api/alerts/{owner.post('/api/alerts', json=wanted).json()['id']}/briefings"
    arrive(backend, bribes(), replace(breach(), collection="legal"), bribes("secret", collection="hr"))
    send(backend, hours=24)
    (briefing,) = owner.get(listing).json()
    assert parties(briefing) == (["Zorvex", "Quillon Freight"], "2 matters of 2 parties in 2 new documents")
    address = f"/api/briefings/{briefing['id']}"
    assert [other.get(each).json() for each in (listing, address)] == [{"error": "There is no such alert."}] * 2
    Users(backend.store).put(User(name="ana"))
    assert parties(owner.get(address).json()) == (["Zorvex"], "1 matter of 1 party in 1 new document")
