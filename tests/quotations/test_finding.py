"""Quotations from a push to the filters, the exports and the entity view."""

import csv
import io

import pytest

from hermes.ports.backend import Backend
from hermes.settings import load_settings
from hermes_cli import Hermes
from hermes_ops.exporting import export
from tests.documents import entity, shelve, tagged
from tests.web.conftest import app, client_of, reader, site  # noqa: F401

OPENING = "The harbour reopened on Monday after a long winter of repairs and delays. " * 4
ROWS = {
    "speaks": OPENING + '"We will repair every jet by the spring," Boeing said in a statement.',
    "is named": 'Boeing was fined on Monday. "They knew about the fault for years," Jerome Powell said.',
    "is silent": "Boeing delivered twelve jets to the airline on Monday.",
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    with Hermes(home=(home := tmp_path_factory.mktemp("archive")), reading="fast", workers=1) as library:
        rows = [{"title": title, "text": text, "language": "en"} for title, text in ROWS.items()]
        library.push(rows=rows, collection="public")
        library.home = home
        yield library


@pytest.fixture
def backend(archive):
    return archive._backend


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("speaker:Boeing", {"speaks"}),
        ('speaker:"The Boeing Company"', {"speaks"}),
        ('speaker:"Powell, Jerome" entity:Boeing', {"is named"}),
        ("entity:Boeing -speaker:Boeing", {"is named", "is silent"}),
        ("has:quotation", {"speaks", "is named"}),
    ],
)
def test_filters(archive, query, titles):
    assert {document.title for document in archive.search(query)} == titles


@pytest.mark.parametrize("query", ["speaker:Boeing", "speaker:Boeing repair"])
def test_a_result_shows_the_quotation_that_was_asked_for(archive, hermes, query):
    assert "We will repair every jet" in hermes("--home", archive.home, "search", query).stdout


def test_an_export_has_each_quotation_with_its_speaker(archive):
    table = b"".join(export(archive.export("speaker:Boeing"), "csv")).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    assert row["quotations"] == "Boeing: “We will repair every jet by the spring”"


def test_the_entity_view_has_only_its_own_words(reader):  # noqa: F811
    profile = reader.get("/api/entity", params={"name": "Boeing"}).json()
    assert [each["sentence"] for each in profile["quotations"]] == ["We will repair every jet by the spring"]
    assert (profile["spoken"]["count"], profile["total"]) == (1, 3)


@pytest.mark.parametrize(("query", "unsearched"), [("speaker:Zorvex", "1 more"), ("has:quotation", "2 more")])
def test_a_search_says_how_many_documents_are_too_old_to_have_any(hermes, query, unsearched):
    with Backend(load_settings()) as opened:
        shelve(opened, [tagged("a", "Zorvex spoke.", entities=[entity("Zorvex")]), tagged("b", "Nobody spoke.")])
    assert unsearched in hermes("search", query).stderr
