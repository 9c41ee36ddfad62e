"""A verdict follows its finding through new versions of a document, and goes with it."""

from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from hermes.access.users import User
from hermes.errors import NotFoundError
from hermes.messages.features import AnnotatedDocument
from hermes.ports.backend import Backend
from hermes.ports.bus import Delivery
from hermes.screening.verdicts import Verdict, Verdicts, finding_id, judged
from hermes.settings import Settings
from hermes_cli import Hermes
from hermes_ops.context import Context
from hermes_ops.migrating import Migration
from hermes_ops.screening import ScreeningOps
from hermes_stories.stage import StoriesStage
from tests.documents import shelve
from tests.screening.reports import BRIBES, report

FIRST = report(0, BRIBES, "corruption/charged", "lawsuit/charged", key="a")


def marked(backend, ruling, risk=0):
    verdicts = Verdicts(backend.store)
    verdicts.save(FIRST, [FIRST.risks[risk]], ruling and Verdict(ruling, "ana", datetime.now(UTC)))
    return verdicts.rows(["a"])["a"]


@pytest.mark.parametrize(
    ("later", "is_hidden"),
    [
        (FIRST, True),
        (report(0, BRIBES.replace("[Zorvex]", "[Zorvex=Zorvex Group]"), "corruption/charged"), True),
        (report(0, f"Updated at noon. | {BRIBES}", "corruption/charged/1", revision=2), True),
        (report(0, BRIBES.replace("paying", "offering"), "corruption/charged", revision=2), True),
        (report(0, BRIBES.replace("charged with", "convicted of"), "corruption/established", revision=2), False),
        (report(0, "[Zorvex] was charged with bribing doctors.", "corruption/charged", revision=2), False),
        (report(0, BRIBES.replace("Zorvex", "Norvik"), "corruption/charged", revision=2), False),
    ],
)
def test_a_wrong_finding_stays_hidden_until_the_text_says_something_else(backend, later, is_hidden):
    document = judged(later, marked(backend, "wrong"))
    assert [risk.type for risk in document.wrong_risks] == ["corruption"] * is_hidden
    assert len(document.risks) == len(later.risks) - is_hidden


def test_a_confirmed_finding_outlasts_a_reader_that_misses_it_but_not_its_sentence(backend):
    row = marked(backend, "confirmed")
    moved = judged(report(0, f"Updated at noon. | {BRIBES}", revision=2), row)
    assert [(each.type, each.stage, each.sentence, each.confirmed) for each in moved.risks] == [
        ("corruption", "charged", 1, True)
    ]
    assert judged(moved, row) == moved
    assert judged(report(0, BRIBES.replace("was", "was not"), revision=2), row).risks == []


def test_verdicts_on_one_document_are_kept_apart_hold_no_text_and_are_erased_with_it(either_backend, backend):
    marked(backend, "wrong")
    both = judged(FIRST, marked(backend, "confirmed", 1))
    assert ([each.confirmed for each in both.risks], len(both.wrong_risks)) == ([True], 1)
    assert judged(both, marked(backend, None)).wrong_risks == []
    saved = repr(list(backend.store.scan("records", None, "verdicts/")))
    assert "confirmed" in saved
    assert "zorvex" not in saved.lower()

    tombstone = AnnotatedDocument(document=replace(FIRST, deleted=True, revision=2, risks=[], text=""))
    StoriesStage(backend.store).process([Delivery(msgspec.json.encode(tombstone), 0.0, "")])
    assert list(backend.store.scan("records", None, "verdicts/")) == []


def test_no_verdict_is_given_if_any_finding_is_in_a_hidden_collection(backend):
    hidden = replace(FIRST, id="b", collection="hr")
    shelve(backend, [FIRST, hidden])
    ids = [finding_id(each, each.risks[0]) for each in (FIRST, hidden)]
    with pytest.raises(NotFoundError, match=f"no finding {ids[1]}"):
        ScreeningOps(Context(backend, User(name="ben"), "192.0.2.1")).judge("wrong", *ids)
    assert Verdicts(backend.store).rows(["a", "b"]) == {}


def test_a_migration_carries_verdicts_and_brings_back_none_that_was_undone_there(backend, tmp_path, monkeypatch):
    shelve(backend, [FIRST])
    marked(backend, "wrong")
    row = marked(backend, "confirmed", 1)
    with Backend(Settings(home=tmp_path / "there")) as there:
        assert Verdicts(there.store).rows(["a"]) == {}
        monkeypatch.setattr(there, "is_embedded", lambda port: port != "store")  # It stands in for HBase.
        Migration(backend, there).run()
        assert Verdicts(there.store).rows(["a"]) == {"a": row}
        marked(there, None)
        Migration(backend, there).run()
        assert [each.verdict.ruling for each in Verdicts(there.store).rows(["a"])["a"].values()] == ["confirmed"]


def test_a_verdict_holds_after_an_edit_a_reindex_and_a_restore(tmp_path):
    text = "Boeing was charged with fraud on Monday over its sales of tankers in Chile."
    row = {"id": "a", "language": "en", "published": "2025-01-06", "title": "Today"}
    with Hermes(workers=1) as hermes:
        hermes.push(rows=[row | {"text": text}])
        (matter,) = hermes.screen("Boeing").parties[0].matters
        assert hermes.judge("wrong", *(each.id for each in matter.findings)).pending == []
        hermes.push(rows=[row | {"text": f"Updated at noon. {text}"}])
        hermes.reindex()
        assert (hermes.count("noon"), hermes.count(""), hermes.count("risk:any")) == (1, 1, 0)
        hermes.backup(tmp_path / "saved.tar")
    with Hermes(home=tmp_path / "restored", workers=1) as hermes:
        hermes.restore(tmp_path / "saved.tar")
        (wrong,) = hermes.screen("Boeing").parties[0].wrong
        assert wrong.findings[0].verdict.ruling == "wrong"
