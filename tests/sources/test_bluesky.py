import json
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.sync.server import serve

from tests.sources.posts import NOW_US, event
from tests.sources.servers import redirect


@pytest.fixture
def jetstream(hermes):
    """Replays its ``events`` from the cursor, and hangs up."""

    def replay(connection):
        server.queries.append(parse_qs(urlsplit(connection.request.path).query))
        for each in server.events:
            if each.get("time_us", NOW_US) >= int(server.queries[-1].get("cursor", [0])[0]):
                connection.send(json.dumps(each))

    with serve(replay, "127.0.0.1", 0) as server:
        server.events, server.queries = [], []
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/subscribe"
        server.add = lambda target: hermes("source", "add", f"bluesky:{target}", "--option", f"api={url}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server


def test_wanted_posts_are_kept_once_across_reconnections(jetstream, producer):
    jetstream.add("ferry, north channel, did:plc:quay")
    jetstream.events = [
        event(1),
        event(2, "Ferryman"),
        {"odd": 1},
        event(3, "The NORTH channel"),
        event(4, "Hi", did="did:plc:quay"),
    ]
    assert [item.source_id[-1] for item in producer.visit()] == ["1", "3", "4"]
    jetstream.events.append(event(5))
    assert [item.source_id[-1] for item in producer.visit()] == ["5"]
    assert NOW_US - 60_000_000 < int(jetstream.queries[1]["cursor"][0]) <= NOW_US + 4


def test_edits_and_deletions_of_kept_posts_and_of_their_accounts(jetstream, producer):
    jetstream.add("ferry")
    jetstream.events = [event(1), event(2), event(3, did="did:plc:quay")]
    one, two, three = producer.visit()
    jetstream.events = [
        event(4, operation="delete", rkey="1"),
        event(5, operation="delete", rkey="never-kept"),
        event(6, "On time", operation="update", rkey="2"),
        {
            "did": "did:plc:quay",
            "time_us": NOW_US + 7,
            "kind": "account",
            "account": {"active": False, "status": "deleted"},
        },
    ]
    assert [(item.id, item.deleted) for item in producer.visit()] == [(one.id, True), (two.id, False), (three.id, True)]


def test_accounts_alone_are_filtered_by_the_server(jetstream, producer):
    jetstream.add("did:plc:pier")
    producer.visit()
    assert jetstream.queries == [{"wantedCollections": ["app.bsky.feed.post"], "wantedDids": ["did:plc:pier"]}]


def test_a_redirect_is_not_followed(open_site, hermes, producer):
    site, other = open_site(), open_site()
    site.pages["/"] = redirect(other.url.replace("http", "ws"))
    hermes("source", "add", "bluesky:ferry", "--option", f"api={site.url.replace('http', 'ws')}/")
    producer.visit()
    assert (producer.report.error, other.asked) == ("the server answered 302 Found", [])
