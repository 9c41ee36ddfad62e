import numba
import pytest

from hermes_nlp.prepared import prepared


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Returns the table, and how often it has been built."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (words := tmp_path / "words.toml").write_text("one")
    builds = []

    def build():
        builds.append(words.read_text())
        return builds[-1]

    return lambda: (prepared("words", build, tmp_path), len(builds))


def test_tables_are_built_again_only_when_their_data_changes(load, tmp_path):
    assert [load(), load()] == [("one", 1), ("one", 1)]
    (tmp_path / "words.toml").write_text("two")
    assert [load(), load()] == [("two", 2), ("two", 2)]


def test_a_damaged_file_is_replaced(load, tmp_path):
    load()
    [kept] = tmp_path.rglob("*.tables")
    kept.write_bytes(kept.read_bytes()[:-2])
    assert [load(), load()] == [("one", 2), ("one", 2)]
