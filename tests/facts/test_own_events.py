import re

import pytest

from hermes.errors import UsageError
from tests.facts.marking import annotate, annotator, events

RECALL = """
[words]
goods = "cars|toys|crème brûlées"

[events.recall]
triggers = ["recalled", "recalls"]
patterns = ["<subject> maker:<organisation> <then> (recalled|recalls) <roughly>? count:<number> <goods>"]
details = ["(at a cost of|costing) cost:<money>"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_type_of_your_own_works_as_the_shipped_ones_do(tmp_path, encoding):
    (path := tmp_path / "events.toml").write_text(RECALL, encoding, newline="\r\n")
    text = "[o Orvane] has recalled some 4,000 Crème Brûlées in [l Selwyn] at a cost of $2m. [p Ana] resigned."
    assert events(annotate(text, path)) == [
        ("recall", {"maker": "Orvane", "count": "4,000", "location": "Selwyn", "cost": "$2m"}),
        ("resignation", {"person": "Ana"}),
    ]
    assert events(annotate("Nobody believes that [o Orvane] recalled 40 cars.", path)) == []
    assert annotator(path).version != annotator().version


def test_a_type_replaces_the_shipped_one_of_its_name_and_needs_no_triggers(tmp_path):
    (path := tmp_path / "events.toml").write_text('[events.resignation]\npatterns = ["who:<person> walked out"]')
    assert events(annotate("[p Ana] resigned. [p Ben] walked out.", path)) == [("resignation", {"who": "Ben"})]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('patterns = ["<organization> fell"]', "Did you mean <organisation>?"),
        ('patterns = ["(rose|fell"]', "never closed"),
        ('patterns = ["rose|"]', "empty"),
        ('patterns = ["_{0,500} fell"]', "at most 30"),
        ('patterns = ["a:<person> met a:<person>"]', "names a role twice"),
        ('patterns = ["~(a|b c) fell"]', "fixed length"),
        ('patterns = ["fell?"]', "not optional"),
        ('triggers = ["fell"]', "no patterns"),
        ('pattern = ["fell"]', "unknown field `pattern`"),
        ('patterns = "fell"', "Expected `array`"),
        ("patterns = [", "end of document"),
        ('patterns = ["<loop>"]\n[words]\nloop = "a <loop>"', "defined by itself"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, body, cause):
    (path := tmp_path / "mine.toml").write_text(f"[events.fall]\n{body}")
    with pytest.raises(UsageError, match=f"mine.toml.*{re.escape(cause)}"):
        annotator(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.toml"):
        annotator(tmp_path / "gone.toml")
