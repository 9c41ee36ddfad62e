"""IMAP against a real Dovecot 2.3 (Debian's dovecot-imapd), started here on loopback."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

pytestmark = pytest.mark.servers

PASSWORD = 'pä"ss word'
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_internal_user = {user.pw_name}
default_internal_group = {group}
default_login_user = {user.pw_name}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%n
passdb {{
  driver = passwd-file
  args = username_format=%d {folder}/passwords
}}
userdb {{
  driver = static
  args = uid={user.pw_uid} gid={user.pw_gid}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {imap}
  }}
  inet_listener imaps {{
    port = {imaps}
  }}
}}
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return {"imap": one.getsockname()[1], "imaps": other.getsockname()[1]}


@pytest.fixture(scope="module")
def dovecot(authority):
    """Its ports. Every user at pier.test has PASSWORD, and every user at oauth.test the token ``t0ken``."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "Install dovecot-imapd."
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # It will not serve mail as root.
    ports = free_ports()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        os.chown(folder / "mail", user.pw_uid, user.pw_gid)
        (folder / "passwords").write_bytes(f"pier.test:{{PLAIN}}{PASSWORD}\noauth.test:{{PLAIN}}t0ken\n".encode())
        authority.certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        group = grp.getgrgid(user.pw_gid).gr_name
        (folder / "dovecot.conf").write_text(CONFIGURATION.format(folder=folder, user=user, group=group, **ports))
        with subprocess.Popen([program, "-F", "-c", folder / "dovecot.conf"]) as server:
            try:
                wait_until_listening(server, ports["imaps"])
                yield ports
            finally:
                server.terminate()


def wait_until_listening(server, port):
    for _ in range(200):
        assert server.poll() is None, "Dovecot did not start."
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("Dovecot does not listen.")


@pytest.fixture
def account(dovecot, authority, hermes, monkeypatch):
    """A new user, with a mail program of their own."""
    monkeypatch.setenv("HERMES_CA_FILE", str(authority.file))
    monkeypatch.setenv("MAIL_SECRET", PASSWORD)
    user = uuid.uuid4().hex
    tls = ssl.create_default_context(cafile=authority.file)
    with imaplib.IMAP4_SSL("127.0.0.1", dovecot["imaps"], ssl_context=tls) as program:
        program.authenticate("PLAIN", lambda _: f"\0{user}@pier.test\0{PASSWORD}".encode())

        def receive(subject, mailbox="INBOX", body="The ferry is late."):
            mail = f"From: desk@pier.test\r\nSubject: {subject}\r\n\r\n{body}\r\n"
            assert program.append(mailbox, None, None, mail.encode())[0] == "OK"

        def add(*flags, scheme="imaps", mailbox="", domain="pier.test"):
            url = f"{scheme}://{user}@{domain}@127.0.0.1:{dovecot[scheme]}/{quote(mailbox)}"
            hermes("source", "add", url, "--secret-env", "MAIL_SECRET", *flags)

        yield SimpleNamespace(program=program, receive=receive, add=add)


def subjects(items):
    return [item.body.split(b"\r\n")[1].decode().removeprefix("Subject: ") for item in items]


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
def test_each_mail_is_read_once_and_stays_unread(account, producer, scheme):
    account.add(scheme=scheme)
    assert (producer.visit(), producer.report.error) == ([], None)
    for number in range(120):
        account.receive(number)
    items = producer.visit()
    assert (subjects(items), items[0].collection) == ([str(number) for number in range(120)], "private")
    assert producer.visit() == []
    account.receive("Later")
    assert subjects(producer.visit()) == ["Later"]
    assert b"UNSEEN 121" in account.program.status("INBOX", "(UNSEEN)")[1][0]


def test_a_rebuilt_mailbox_is_read_again_under_the_same_ids(account, producer):
    mailbox = '"Entw&APw-rfe &- mehr"'
    account.program.create(mailbox)
    account.receive("One", mailbox)
    account.add(mailbox="Entwürfe & mehr")
    (first,) = producer.visit()
    account.program.delete(mailbox)
    account.program.create(mailbox)
    account.receive("Two", mailbox)
    account.receive("One", mailbox)
    again = producer.visit()
    assert (subjects(again), again[1].id) == (["Two", "One"], first.id)


def test_an_oauth_token(account, producer, monkeypatch):
    account.receive("One")
    account.add("--oauth", domain="oauth.test")
    monkeypatch.setenv("MAIL_SECRET", "expired")
    assert producer.visit() == []
    assert "refused the login" in producer.report.error
    monkeypatch.setenv("MAIL_SECRET", "t0ken")
    assert subjects(producer.visit()) == ["One"]


def test_an_oversized_mail_is_refused_by_name(account, producer, monkeypatch):
    monkeypatch.setenv("HERMES_MAX_ITEM_MB", "1")
    account.receive("Large", body="The ferry is late.\r\n" * 60_000)
    account.receive("Small")
    account.add()
    assert subjects(producer.visit()) == ["Small"]
    (letter,) = producer.backend.letters.scan()
    assert letter.origin.endswith(";UID=1")


def test_an_unknown_authority_and_a_missing_mailbox_are_named(account, producer, monkeypatch):
    account.add(mailbox="Nowhere")
    producer.visit()
    assert "the mailbox Nowhere cannot be opened" in producer.report.error
    monkeypatch.delenv("HERMES_CA_FILE")
    producer.visit()
    assert "is not trusted" in producer.report.error
