"""A backup holds nothing that was deleted, and no secret in the clear."""

import sqlite3
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

import pytest

from hermes.alerts import Alerts
from hermes.alerts.state import Notice
from hermes.errors import HermesError
from hermes.pipeline.revising import deletions, replays
from hermes.pipeline.submitting import submit
from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes.sources import Position, SavedSources
from hermes_ops.services import PIPELINE, drain
from tests.documents import FETCHED
from tests.erasure.looking import MARKER, places, places_in_backup
from tests.pipeline.articles import article, contents, lines, write_rows

TOKENS = ["kQ7vX2mZp9Lw4RtB8nYc", "hT5sW1jNq6Dk3FvG0xUa"]
SETTINGS = """# smtp_password = "an-older-one"
smtp = "smtp://mail.example.com:587"
smtp_password = "open-sesame"
proxy = "ana:let-me-out@proxy.example.com:3128"
allow_hosts = ["é.example"]
workers = 1
"""


@pytest.mark.parametrize("stages", [(), ("cleaner", "nlp"), ("cleaner", "nlp", "stories", "persister", "indexer")])
def test_a_backup_lacks_what_a_deletion_on_the_bus_covers(stages, hermes, backend, home, tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ana@example.com", "Results"
    mail.set_content("The results are attached, as we agreed on the telephone.")
    mail.add_attachment(f"The patient has the diagnosis {MARKER} since Monday.", filename="results.txt")
    Path("mail.eml").write_bytes(bytes(mail))
    hermes("push", "mail.eml", write_rows(Path("rows.jsonl"), map(article, range(3))))
    ids = [document.id for document in backend.documents.scan()]
    submit(backend, replays(backend, ids))  # So that the text is on the bus too.
    drain(backend, {"cleaner": PIPELINE["cleaner"]})
    hermes("backup", "before.tar")
    assert places_in_backup("before.tar") == {"store.sqlite", "bus.sqlite"}

    submit(backend, deletions(backend, [each.id for each in backend.documents.scan() if each.title == "Results"]))
    for stage in stages:
        drain(backend, {stage: PIPELINE[stage]})
    hermes("backup", "after.tar")
    assert places(home)
    assert places_in_backup("after.tar") == set()

    assert "Restored 3 documents" in hermes("--home", tmp_path / "new", "restore", "after.tar").stderr
    stored, indexed = contents(load_settings(home=tmp_path / "new"))
    assert [(each.replay, each.id) for each in stored] == [(1, key) for key in indexed]
    with closing(sqlite3.connect(tmp_path / "new/store.sqlite")) as store:
        assert store.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.fixture
def secrets(hermes, backend, home):
    """A home with a secret of every kind. Gives the secrets."""
    hermes("source", "add", "imaps://ana:typed-password@mail.example.com/INBOX")
    hermes("source", "add", *(f"https://example.com/feeds/{token}.xml" for token in TOKENS))
    hermes("alert", "add", "harbour", "--webhook", "https://example.com/plain-words")
    hermes("alert", "add", "ferry", "--feed")
    (home / "secrets/gmail.json").write_text('{"refresh_token": "renew-me"}')
    (home / "hermes.toml").write_text(SETTINGS, encoding="utf-8")
    feed = next(source for source in SavedSources(backend.store).all() if TOKENS[0] in source.target)
    Position(backend.store, feed).save({"next": f"{feed.target}?page=2", "mark": 7})
    alerts = Alerts(backend)
    alerts.outbox.put(f"{alerts.all()[0].id}-1", Notice("a", "new story", FETCHED))
    plain = ["typed-password", "plain-words", "renew-me", "an-older-one", "open-sesame", "let-me-out"]
    return [*plain, *TOKENS, *(channel.secret for alert in alerts.all() for channel in alert.channels)]


@pytest.mark.parametrize("options", [(), ("--passphrase-file", "-")])
def test_a_backup_holds_no_secret_in_the_clear(options, secrets, hermes, home):
    hermes("backup", "saved.tar", *options, stdin="a long pass phrase\n")
    assert [secret for secret in secrets if not places(home, secret)] == []
    assert [secret for secret in secrets if places_in_backup("saved.tar", secret)] == []


def test_what_lacks_its_secret_after_a_restore_says_how_to_give_it(secrets, hermes, tmp_path, monkeypatch):
    hermes("backup", "saved.tar")
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "new"))
    said = hermes("restore", "saved.tar").stderr
    assert said.count("left out of the backup") == 7
    assert "HERMES_SMTP_PASSWORD" in said
    settings = load_settings()
    assert (settings.smtp_password, settings.proxy) == (None, "***@proxy.example.com:3128")
    assert (settings.workers, settings.allow_hosts) == (1, ("é.example",))
    sources, alerts = lines(hermes("source", "list", "--json")), lines(hermes("alert", "list", "--json"))
    assert ["left out" in source["error"] for source in sources] == [True] * 3
    assert [(alert["channel"], "left out" in alert["trouble"]) for alert in alerts] == [("page", True), ("feed", True)]

    hermes(
        "source",
        "add",
        "imaps://ana:typed-password@mail.example.com/INBOX",
        f"https://example.com/feeds/{TOKENS[0]}.xml",
    )
    monkeypatch.setenv("HERMES_SMTP_PASSWORD", "open-sesame")
    (wrong,) = [check["detail"] for check in lines(hermes("doctor", "--json", status=1)) if check["check"] == "secrets"]
    assert wrong.count("left out of the backup") == 5
    with Backend(settings) as backend:
        saved = SavedSources(backend.store).all()
        assert [Position(backend.store, each).get("mark", int) for each in saved if TOKENS[0] in each.target] == [7]
        with pytest.raises(HermesError, match="add its whole address again"):
            next(each for each in saved if "***" in each.target).read_secret()


def test_a_passphrase_brings_every_secret_back(secrets, hermes, backend, tmp_path):
    Path("phrase").write_text("a long pass phrase\r\n")
    assert "at least" in hermes("backup", "saved.tar", "--passphrase-file", "-", stdin="", status=2).stderr
    hermes("backup", "saved.tar", "--passphrase-file", "phrase")
    assert "with its passphrase" in hermes("--home", tmp_path / "other", "restore", "saved.tar").stderr
    restore = ("--home", tmp_path / "new", "restore", "saved.tar", "--passphrase-file", "-")
    assert "passphrase is wrong" in hermes(*restore, stdin="another phrase", status=2).stderr
    assert "left out" not in hermes(*restore, stdin="a long pass phrase").stderr
    assert [secret for secret in secrets if not places(tmp_path / "new", secret)] == []
    with Backend(load_settings(home=tmp_path / "new")) as restored:
        assert SavedSources(restored.store).all() == SavedSources(backend.store).all()
        assert Alerts(restored).all() == Alerts(backend).all()
        assert list(Alerts(restored).outbox.items()) == list(Alerts(backend).outbox.items())


def test_a_home_with_only_entities_of_its_own_can_be_restored(hermes, tmp_path):
    hermes("entity", "add", "Orvane Bank")
    hermes("push", write_rows(Path("rows.jsonl"), [article(0)]))
    hermes("backup", "saved.tar")
    new = ("--home", tmp_path / "new")
    hermes(*new, "entity", "add", "Quillon Freight")
    said = hermes(*new, "restore", "saved.tar").stderr
    assert "Restored 1 document" in said
    assert "entities-from-backup.csv" in said
    assert "Orvane Bank" in (tmp_path / "new/entities-from-backup.csv").read_text()
    assert "Quillon Freight" in hermes(*new, "entity", "list").stdout
    assert hermes(*new, "audit").stdout.count("entity added") == 2
    assert "already holds a store" in hermes(*new, "restore", "saved.tar", status=2).stderr


@pytest.mark.parametrize(("named", "restored"), [("own/parties.csv",) * 2, ("../../away/parties.csv", "entities.csv")])
def test_a_backup_has_the_entities_that_a_setting_names(hermes, tmp_path, named, restored):
    old, new = tmp_path / "a/old", tmp_path / "b/c/new"
    old.mkdir(parents=True)
    (old / named).resolve().parent.mkdir()
    (old / named).write_text("name\nOrvane Bank\n")
    (old / "hermes.toml").write_text(f'entities = "{named}"\n')
    hermes("--home", old, "push", write_rows(Path("rows.jsonl"), [article(0)]))
    hermes("--home", old, "backup", "saved.tar")
    said = hermes("--home", new, "restore", "saved.tar").stderr
    assert "Orvane Bank" in (new / restored).read_text()
    assert ("which is not there" in said) == (named != restored)
