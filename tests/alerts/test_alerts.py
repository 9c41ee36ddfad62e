import base64
import email
import hmac
import json
import socket
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email import policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from aiosmtpd.controller import Controller
from starlette.testclient import TestClient

from hermes.access.users import User, Users
from hermes.alerts import Alerts
from hermes.alerts.definitions import NewAlert
from hermes.errors import UsageError
from hermes.messages import Event
from hermes.ports.backend import Backend
from hermes.search import Search
from hermes.search.watchlists import Watchlists
from hermes_alerts.delivery import Dispatcher
from hermes_web.access.site import Site
from hermes_web.app import web_app
from tests.alerts.matches import arrive, bank
from tests.documents import shelve
from tests.pipeline.articles import article, write_rows
from tests.ports.test_index import CORPUS, MATCHES


@pytest.fixture
def receiver():
    """A webhook's server. It answers with its ``statuses`` first, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            for name, value in server.headers.items():
                self.send_header(name, value)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hook"
        server.headers = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fired(backend, alert):
    return sorted((match.document, match.reason) for match in Alerts(backend).newest(alert, 100))


def later(**amount):
    return lambda: datetime.now(UTC) + timedelta(**amount)


def test_an_alert_matches_exactly_what_the_same_search_finds(either_backend, backend):
    Watchlists(backend).add("banks", ["Aster Bank", "Q7"])
    shelve(backend, CORPUS)  # A plug-in's field is a filter once a document has it.
    alerts = [Alerts(backend).add(NewAlert(query=query), None) for query in MATCHES]
    arrive(backend, *CORPUS)
    searched = {query: sorted(backend.index.ids(Search(backend).parse(query))) for query in MATCHES}
    assert {alert.query: [document for document, _ in fired(backend, alert)] for alert in alerts} == searched
    assert sum(map(bool, searched.values())) > 40


def test_a_story_fires_once_and_again_for_a_new_event_or_tone(backend):
    alert = Alerts(backend).add(NewAlert(query='entity:"Aster Bank" fee'), None)
    arrive(backend, bank("first"), bank("more"), bank("copy", "positive", duplicate_of="first"))
    arrive(
        backend, bank("first"), bank("first", "negative", story="other", replay=1, fetched=alert.created - timedelta(1))
    )
    arrive(backend, bank("fined", events=[Event("fine", 0, [])]), bank("fined again", events=[Event("fine", 0, [])]))
    arrive(backend, bank("sour", "negative"), bank("still sour", "negative"))
    arrive(backend, bank("sour", "negative"), bank("more", events=[Event("layoffs", 0, [])], replay=1))
    assert fired(backend, alert) == [
        ("fined", "new event: fine"),
        ("first", "new story"),
        ("sour", "tone turned negative"),
    ]
    assert Alerts(backend).newest(alert, 1)[0].matched == ["Aster Bank", "fees"]


def test_an_alert_keeps_to_what_its_owner_may_see_now(backend):
    Users(backend.store).put(User(name="ana", collections=["public", "legal"]))
    alert = Alerts(backend).add(NewAlert(query="fees"), "ana")
    arrive(backend, *(bank(name, collection=name, story=name) for name in ("public", "legal", "private")))
    assert [document for document, _ in fired(backend, alert)] == ["legal", "public"]
    Users(backend.store).put(User(name="ana"))
    shelve(backend, [bank("public", revision=2, deleted=True)])
    assert fired(backend, alert) == []


def test_a_webhook_is_signed_and_retried_until_it_arrives(backend, receiver):
    alerts, receiver.statuses = Alerts(backend), [500]
    alert = alerts.add(NewAlert(query="fees", channel="webhook", target=receiver.url), None)
    arrive(backend, bank("a"))
    for _ in range(2):
        Dispatcher(backend).send_due()
    assert len(receiver.received) == 1
    assert "500" in alerts.report(alert, "").trouble
    for _ in range(2):
        Dispatcher(backend, later(minutes=1)).send_due()
    (first, _), (headers, body) = receiver.received
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(alert.channels[0].secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert (headers["webhook-id"], json.loads(body)["matches"][0]["document"]) == (first["webhook-id"], "a")
    assert alerts.report(alert, "").trouble is None


def test_a_receiver_that_asks_for_a_pause_gets_it(backend, receiver):
    receiver.statuses, receiver.headers = [429], {"Retry-After": "600"}
    Alerts(backend).add(NewAlert(query="fees", channel="webhook", target=receiver.url), None)
    arrive(backend, bank("a"))
    for minutes, requests in ((0, 1), (9, 1), (11, 2)):
        Dispatcher(backend, later(minutes=minutes)).send_due()
        assert len(receiver.received) == requests


def test_a_readers_webhook_cannot_reach_a_private_address(backend, receiver):
    Users(backend.store).put(User(name="ana"))
    alert = Alerts(backend).add(NewAlert(query="fees", channel="webhook", target=receiver.url), "ana")
    arrive(backend, bank("a"))
    Dispatcher(backend).send_due()
    assert receiver.received == []
    assert Alerts(backend).report(alert, "").trouble


def test_a_digest_waits_and_then_sends_one_mail(settings):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            self.append(email.message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port, ready_timeout=30)
    server.start()
    with Backend(replace(settings, smtp=f"smtp://127.0.0.1:{port}")) as backend:
        wanted = NewAlert(
            query="fees",
            name="Fees\r\nBcc: x@example.com",
            channel="email",
            target="ana@example.com",
            digest_minutes=60,
        )
        Alerts(backend).add(wanted, None)
        arrive(backend, bank("a", title="Première"), bank("b", story="t"))
        Dispatcher(backend, later(minutes=59)).send_due()
        assert inbox == []
        Dispatcher(backend, later(minutes=61)).send_due()
    server.stop()
    (mail,) = inbox
    assert (mail["Subject"], mail["Bcc"]) == ("[Fees Bcc: x@example.com] 2 matches", None)
    assert mail.as_bytes().isascii()
    assert "Première" in mail.get_content()
    assert "matched fees" in mail.get_content()


def test_a_feed_opens_only_with_its_key_and_holds_text_as_text(backend):
    alert = Alerts(backend).add(NewAlert(query="fees", channel="feed"), None)
    arrive(backend, bank("a", title="<b>Fees</b> & \x0b more"))
    client, address = (
        TestClient(web_app(Site(backend, 1)), "http://localhost"),
        Alerts(backend).report(alert, "").feed,
    )
    assert ElementTree.fromstring(client.get(address).content).findtext("{*}entry/{*}title") == "<b>Fees</b> &  more"
    assert client.get(address[:-1]).status_code == 404


@pytest.mark.parametrize(
    "wanted",
    [
        NewAlert(query="colour:red"),
        NewAlert(query="a", channel="webhook", target="file:///etc/passwd"),
        NewAlert(query="a", channel="email", target="a@example.com, b@example.com"),
        NewAlert(query="a", channel="email", target="a@example.com"),
    ],
)
def test_an_alert_that_could_not_work_is_refused(backend, wanted):
    with pytest.raises(UsageError):
        Alerts(backend).add(wanted, None)


def test_a_push_on_its_own_delivers_what_it_finds(hermes, receiver):
    options = ["--webhook", receiver.url, "--name", "Mayor", "--collection", "private"]
    assert hermes("alert", "add", "mayor", "-zebra", *options).stdout.startswith("whsec_")
    for _ in range(2):
        hermes("push", write_rows(Path("rows.jsonl"), [article(0)]))
    assert [json.loads(body)["matches"][0]["matched"] for _, body in receiver.received] == [["mayor"]]
    hermes("alert", "remove", "Mayor")
    assert hermes("alert", "list").stdout == ""


def test_a_replay_does_not_tell_again_a_story_that_was_forgotten(backend, monkeypatch):
    alert = Alerts(backend).add(NewAlert(query="fees"), None)
    monkeypatch.setattr(Alerts, "all", lambda self: [msgspec.structs.replace(alert, created=later(days=-200)())])
    arrive(backend, bank("old", replay=1, fetched=later(days=-100)()), bank("retried", replay=1, story="t"))
    assert fired(backend, alert) == [("retried", "new story")]


def test_the_newest_match_is_the_last_to_arrive_however_old_its_edit(backend):
    alert = Alerts(backend).add(NewAlert(query="fees"), None)
    arrive(backend, bank("recent", revision=9))
    arrive(backend, bank("from an archive", revision=1, story="t"))
    assert Alerts(backend).newest(alert, 1)[0].document == "from an archive"


@pytest.mark.parametrize("call", [["a", "--digest", "30d"], ["a", "--name", "n" * 101], ['"a b c d e"~50']])
def test_an_alert_past_a_limit_is_not_saved_to_break_the_stage(hermes, call):
    assert "at most" in hermes("alert", "add", *call, status=2).stderr
    assert hermes("alert", "list").stdout == ""


def test_a_forgotten_query_or_address_saves_no_alert(hermes, receiver):
    assert "Give a query" in hermes("alert", "add", "--webhook", receiver.url, status=2).stderr
    assert "--webhook needs a value" in hermes("alert", "add", "fees", "--webhook", status=2).stderr
