from datetime import UTC, datetime

import pyarrow
import pytest

from hermes.errors import BadItemError, UsageError
from hermes_cli import Hermes
from tests.pipeline.articles import article


def test_one_text_is_annotated_with_no_state(home):
    with Hermes() as hermes:
        document = hermes.annotate("We flew to Lisbon on Monday.", published=datetime(2025, 1, 8, tzinfo=UTC))
        with pytest.raises(BadItemError, match="no text"):
            hermes.annotate("")
    assert ([entity.name for entity in document.entities], document.times[0].value) == (["Lisbon"], "2025-01-06")
    assert not home.exists()


def test_many_rows_keep_their_order_and_their_failures():
    with Hermes(workers=1) as hermes:
        documents = hermes.annotate_many([article(0), {"id": "empty"}, "Rain in Lisbon."], only=["times"])
    assert [document.text[:8] for document in documents] == ["The mayo", "Rain in "]
    assert [failure.origin for failure in documents.failed] == ["row 2"]


@pytest.mark.parametrize("rows", ["One text.", {"text": "One row."}, pyarrow.table({"text": ["A frame."]})])
def test_what_is_not_a_list_of_rows_is_refused(rows):
    with Hermes() as hermes, pytest.raises(UsageError, match="list of texts or rows"):
        hermes.annotate_many(rows)


def test_pushed_rows_and_files_are_searched_into_a_table(tmp_path):
    (tmp_path / "note.txt").write_text("The mayor of Porto wrote back to us this morning.")
    with Hermes(home=tmp_path / "elsewhere") as hermes:
        pushed = hermes.push(tmp_path / "note.txt", "missing.txt", rows=[article(0)], collection="Notes")
        found = hermes.search("mayor collection:notes")
        assert len(list(hermes.export())) == 2
    assert (pushed.tagged, [letter.origin for letter in pushed.failed]) == (2, ["missing.txt"])
    assert pyarrow.Table.from_pylist(found.rows()).num_rows == 2
    assert sorted(pyarrow.Table.from_pylist(found.entities())["entity"].to_pylist()) == ["Lisbon", "Porto"]


def test_a_wrong_setting_is_named():
    with pytest.raises(UsageError, match="Did you mean workers"):
        Hermes(worker=2)
