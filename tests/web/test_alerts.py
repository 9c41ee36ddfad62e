from tests.alerts.matches import arrive, bank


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
