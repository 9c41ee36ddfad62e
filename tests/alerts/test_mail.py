"""Alerts by e-mail, against aiosmtpd."""

import email
import socket
import threading
from base64 import b64decode
from email import policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_alerts.delivery import Dispatcher

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS", "ignore:Session.login_data")

USER, PASSWORD = "desk@pier.test", "s3cret-pässwörd-海"
OTHER_MACHINE = "127.0.0.2"  # On loopback, but not a name by which Hermes knows its own machine.


class Relay:
    """A mail server's handler. ``refusals`` maps RCPT, MAIL or DATA to its replies, each of which is given once."""

    def __init__(self):
        self.mails, self.tried, self.refusals, self.tokens, self.sign_ins = [], [], {}, set(), 0
        self.arrived = threading.Event()

    def authenticate(self, server, session, envelope, mechanism, given):
        self.sign_ins += 1
        right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
        return AuthResult(success=right, handled=False, message=None if right else f"535 {given.password.decode()}?")

    async def auth_XOAUTH2(self, server, arguments):  # noqa: N802
        sent = b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        if sent.decode() in [f"user={USER}\1auth=Bearer {token}\1\1" for token in self.tokens]:
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message=f"535 {sent.decode().split()[1][:-2]}?")

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        if not (refusal := self._refusal("MAIL")):
            envelope.mail_from = address
        return refusal or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if not (refusal := self._refusal("RCPT")):
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.tried.append(email.message_from_bytes(envelope.content, policy=policy.default))
        if not (refusal := self._refusal("DATA")):
            self.mails.append(self.tried[-1])
            self.arrived.set()
        return refusal or "250 OK"

    def _refusal(self, step):
        return self.refusals[step].pop(0) if self.refusals.get(step) else None


@pytest.fixture
def start(authority, monkeypatch, sender):
    """Start a server with this ``tls``, and return its Relay with an alert that has one match to send there."""
    servers = []

    def started(tls="starttls", host="127.0.0.1", password=PASSWORD, **options):
        with socket.create_server((host, 0)) as probe:
            port = probe.getsockname()[1]
        relay, context = Relay(), authority.context
        options |= {"starttls": {"tls_context": context}, "smtps": {"ssl_context": context}}.get(tls, {})
        options |= {"authenticator": relay.authenticate, "auth_require_tls": tls == "starttls"}
        servers.append(Controller(relay, host, port, ready_timeout=30, auth_required=bool(password), **options))
        servers[-1].start()
        monkeypatch.setenv("HERMES_SMTP", f"{'smtps' if tls == 'smtps' else 'smtp'}://{host}:{port}")
        monkeypatch.setenv("HERMES_CA_FILE", str(authority.file))
        if password:
            monkeypatch.setenv("HERMES_SMTP_USER", USER)
            monkeypatch.setenv("HERMES_SMTP_PASSWORD", password)
        alert = sender("email", "ana@pier.test")
        alert.match("a")
        return relay, alert

    yield started
    for server in servers:
        server.stop()


@pytest.mark.parametrize("without", ["PLAIN", "LOGIN"])
@pytest.mark.parametrize(
    ("tls", "host"), [("starttls", "127.0.0.1"), ("starttls", OTHER_MACHINE), ("smtps", "127.0.0.1")]
)
def test_a_password_in_any_alphabet_signs_in_through_tls(start, tls, host, without):
    relay, alert = start(tls, host, auth_exclude_mechanism=[without])
    alert.send()
    assert (alert.trouble, relay.sign_ins, [mail["From"] for mail in relay.mails]) == (None, 1, [USER])


@pytest.mark.parametrize(
    ("tls", "host", "sent"), [("starttls", "127.0.0.1", 1), ("starttls", OTHER_MACHINE, 0), ("smtps", OTHER_MACHINE, 0)]
)
def test_only_a_relay_on_this_machine_may_have_an_unknown_certificate(start, monkeypatch, tls, host, sent):
    relay, alert = start(tls, host)
    monkeypatch.delenv("HERMES_CA_FILE")
    alert.send()
    assert (len(relay.mails), relay.sign_ins, "HERMES_CA_FILE" in str(alert.trouble)) == (sent, sent, not sent)


def test_nothing_goes_to_another_machine_in_the_clear(start):
    relay, alert = start(None, OTHER_MACHINE)
    alert.send()
    assert (relay.sign_ins, relay.mails, "does not offer TLS" in alert.trouble) == (0, [], True)


@pytest.mark.parametrize("rotates", [False, True])
def test_oauth_signs_in_and_renews_a_token_that_is_refused(start, provider, tmp_path, monkeypatch, rotates):
    monkeypatch.setenv("HERMES_SMTP_OAUTH_FILE", str(provider.credentials(tmp_path / "mail.json")))
    relay, alert = start(password="unused")
    relay.tokens, provider.rotates = provider.access_tokens, rotates
    alert.send()
    relay.tokens.clear()
    alert.match("b")
    alert.send()
    assert (alert.trouble, len(relay.mails), len(provider.grants)) == (None, 2, 2)


@pytest.mark.parametrize("refuser", ["provider", "server"])
def test_refused_oauth_credentials_are_named_and_not_shown(start, provider, tmp_path, monkeypatch, caplog, refuser):
    monkeypatch.setenv("HERMES_SMTP_OAUTH_FILE", str(provider.credentials(tmp_path / "mail.json")))
    _, alert = start(password="unused")
    if refuser == "provider":
        provider.refresh_token = None
    alert.send()
    alert.send(days=1)
    logged = " ".join(record.getMessage() for record in caplog.records if record.name.startswith("hermes"))
    assert (len(provider.grants), "HERMES_SMTP_OAUTH_FILE" in alert.trouble) == (1, True)
    assert ("***" in alert.trouble, "s3cret" in alert.trouble + logged) == (True, False)


def test_a_wrong_password_is_tried_once_and_a_restart_sends_what_waited(start, monkeypatch):
    relay, alert = start(password="s3cret-wrong")
    for day in range(3):
        alert.send(days=day)
    assert (relay.sign_ins, "HERMES_SMTP_PASSWORD" in alert.trouble, "s3cret" in alert.trouble) == (1, True, False)
    monkeypatch.setenv("HERMES_SMTP_PASSWORD", PASSWORD)
    with Backend(load_settings()) as backend:
        Dispatcher(backend).run(relay.arrived)
    assert (len(relay.mails), alert.trouble) == (1, None)


@pytest.mark.parametrize(
    ("step", "refused"), [("RCPT", "the address ana@pier.test"), ("MAIL", f"the sender {USER} (HERMES_MAIL_FROM)")]
)
def test_a_permanent_refusal_stops_until_there_is_more_to_send(start, step, refused):
    relay, alert = start()
    relay.refusals[step] = ["550-5.1.1 no such\r\n550 user"]
    for day in range(3):
        alert.send(days=day)
    assert alert.trouble.startswith(
        f"Delivery has stopped, because the mail server refused {refused}: 550 5.1.1 no such user."
    )
    assert (relay.sign_ins, alert.in_the_page) == (1, ["a"])
    alert.match("b")
    alert.send(minutes=30)
    assert relay.sign_ins == 1
    alert.send(hours=2)
    assert (len(relay.mails), alert.trouble) == (2, None)


def test_a_mail_that_is_refused_for_its_content_blocks_no_later_one(start):
    relay, alert = start()
    relay.refusals["DATA"] = ["554 looks like spam"]
    alert.send()
    alert.match("b")
    alert.send()
    assert (len(relay.tried), len(relay.mails), alert.in_the_page) == (2, 1, ["a", "b"])
    assert alert.trouble.endswith("because the mail server refused the mail: 554 looks like spam.")


def test_a_mail_that_is_too_large_goes_in_parts(start):
    relay, alert = start(data_size_limit=1000)
    alert.match(*"bcdefghijklmnop")
    alert.send()
    assert (sum(mail.get_content().count("/documents/") for mail in relay.mails), alert.trouble) == (16, None)
    assert len(relay.mails) > 1


def test_an_outage_is_waited_out_under_one_message_id(start):
    relay, alert = start(None, password=None)
    relay.refusals["DATA"] = ["451 try later"] * 5
    for week in range(5):
        alert.send(weeks=week)
    assert alert.trouble.endswith("still being tried: the mail server cannot take mail now: 451 try later.")
    alert.send(weeks=5)
    assert (len(relay.mails), len({mail["Message-ID"] for mail in relay.tried}), alert.trouble) == (1, 1, None)


def test_a_title_stays_text_in_the_subject(start):
    relay, sender = start(None, password=None)
    sender.send()
    sender.match("b", title="=?utf-8?q?Fees=0D=0AReply-To:_b@pier.test?=\x00")
    sender.send()
    mail = relay.mails[-1]
    assert (mail["Subject"], mail["Reply-To"]) == ("[fees] = ?utf-8?q?Fees=0D=0AReply-To:_b@pier.test?=", None)
