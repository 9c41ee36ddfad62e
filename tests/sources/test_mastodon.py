import json

import pytest

from tests.sources.posts import status
from tests.sources.servers import Reply


@pytest.fixture
def statuses(site):
    """The server's statuses, by number."""
    held = {}

    def timeline(asked):
        limit, after = min(40, int(asked.query["limit"])), asked.query.get("min_id")
        found = [held[number] for number in sorted(held) if number > int(after or 0)]
        return (found[:limit] if after else found[-limit:])[::-1]

    site.pages |= {
        "/api/v1/timelines/tag/ferry": timeline,
        "/api/v1/accounts/lookup": {"id": "5"},
        "/api/v1/accounts/5/statuses": timeline,
        "/api/v1/statuses": lambda asked: [held[int(n)] for n in asked.query["id[]"].split(",") if int(n) in held],
        "/api/v2/instance": {},
    }
    return held


@pytest.fixture
def streamed(site, statuses, hermes, tmp_path):
    (tmp_path / "token").write_text("t0ken\n")
    hermes("source", "add", f"mastodon:{site.url}/tags/ferry", "--secret-file", "token")


def sent(name, data):
    return f"event: {name}\ndata: {data if isinstance(data, int) else json.dumps(data)}\n\n"


@pytest.mark.parametrize("timeline", ["tags/ferry", "@pier"])
def test_polling_pages_forward_and_notices_edits_and_deletions(site, statuses, hermes, producer, timeline):
    hermes("source", "add", f"mastodon:{site.url}/{timeline}", "--every", "0.00001")
    statuses |= {1: status(1), 2: status(2)}
    one, two = producer.visit()
    statuses |= {number: status(number) for number in range(3, 103)}
    assert [int(item.source_id) for item in producer.visit()] == list(range(3, 103))
    del statuses[1]
    statuses[2] = status(2, content="On time", edited_at="2024-03-06T09:00:00Z")
    assert [(item.id, item.deleted, item.text) for item in producer.visit()] == [
        (one.id, True, None),
        (two.id, False, "On time"),
    ]


def test_the_stream_is_followed_and_a_drop_loses_nothing(site, statuses, streamed, producer):
    edited = status(1, content="On time", edited_at="2024-03-06T09:00:00Z")
    events = [":thump\n", sent("update", status(1)), sent("status.update", edited), sent("update", {"id": "2"})]
    site.pages["/api/v1/streaming/hashtag"] = Reply(iter([*events, sent("delete", 77), sent("delete", 1), None]))
    made, edit, deletion = producer.visit()
    assert made.id == edit.id == deletion.id
    assert (edit.text, deletion.deleted) == ("On time", True)
    assert site.asked[1].headers["Authorization"] == "Bearer t0ken"
    statuses[3] = status(3)
    site.pages["/api/v1/streaming/hashtag"] = Reply(iter([sent("update", status(3)), sent("update", status(4))]))
    assert [item.source_id for item in producer.visit()] == ["3", "4"]


def test_a_streaming_host_that_the_server_names_is_guarded(open_site, site, streamed, producer, monkeypatch):
    other = open_site()
    other.pages["/api/v1/streaming/hashtag"] = Reply(iter([sent("update", status(1))]))
    site.pages["/api/v2/instance"] = {"configuration": {"urls": {"streaming": other.url.replace("http", "ws")}}}
    assert (producer.visit(), other.asked) == ([], [])
    monkeypatch.setenv("HERMES_ALLOW_HOSTS", "127.0.0.1")
    assert len(producer.visit()) == 1
