"""What each format version stored must open in every later release. Never change a numbered folder: add the next."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from hermes.access.credentials import Credentials
from hermes.alerts import Alerts
from hermes.messages import CleanDocument, DeadLetter, RawItem, TaggedDocument
from hermes.messages.features import AnnotatedDocument
from hermes.ports.backend import Backend
from tests.pipeline.articles import lines

TYPES = {
    "news": RawItem,
    "clean-news": CleanDocument,
    "annotated-news": AnnotatedDocument,
    "tagged-news": TaggedDocument,
    "dead-letters": DeadLetter,
}

each_version = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name
)


def known_part(read, written):
    """What was read, less the fields that later releases added."""
    if isinstance(written, list):
        return [known_part(*pair) for pair in zip(read, written, strict=True)]
    return {name: known_part(read[name], written[name]) for name in written} if isinstance(written, dict) else read


@each_version
def test_messages_keep_every_field(folder):
    for topic, message in json.loads((folder / "messages.json").read_bytes()).items():
        read = json.loads(msgspec.json.encode(msgspec.json.decode(json.dumps(message), type=TYPES[topic])))
        assert known_part(read, message) == message


@each_version
def test_a_home_opens_whole_and_goes_on(folder, hermes, settings, tmp_path):
    shutil.unpack_archive(folder / "home.tar.xz", tmp_path)
    (fined,) = lines(hermes("search", "fee event:fine about:2025-03-20", "--json"))
    assert lines(hermes("ask", "Who was fined over a fee?", "--json"))[0]["passages"][0]["document"] == fined["id"]
    assert lines(hermes("watchlist", "list", "--json")) == [{"name": "banks", "entities": ["Quillon Bank"]}]
    assert len(lines(hermes("search", "collection:private", "--json"))) == 2
    assert [len(lines(hermes(*command, "--json"))) for command in (["failed"], ["source", "list"], ["retention"])] == [
        1
    ] * 3
    with Backend(settings) as backend:
        assert Credentials(backend.store).is_password("ana", "a long pass phrase")
        (alert,) = Alerts(backend).all()
        assert [match.document for match in Alerts(backend).newest(alert, 9)] == [fined["id"]]

    # A copy was left on the bus. It joins the stored story, and the deleted row stays deleted.
    deleted = json.dumps({"id": "2", "source": "gazette.example", "text": "Zebras again."})
    assert "1 deleted" in hermes("push", "-", stdin=deleted).stderr
    assert "1 tagged" in hermes("replay", "kind:mail").stderr
    assert len(lines(hermes("search", f"copies:{fined['id']}", "--no-fold", "--json"))) == 2

    # The alert told that story before the upgrade, and neither the copy nor reading it for risks tells it again.
    hermes("replay", "kind:article")
    with Backend(settings) as backend:
        assert [match.document for match in Alerts(backend).newest(alert, 9)] == [fined["id"]]


@each_version
def test_a_backup_restores(folder, hermes, tmp_path):
    shutil.unpack_archive(folder / "home.tar.xz", tmp_path / "unpacked")
    assert "Restored 3 documents" in hermes("restore", tmp_path / "unpacked" / "backup.tar").stderr
