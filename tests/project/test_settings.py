import pytest

from hermes.errors import UsageError
from hermes.settings import load_settings


def test_flags_win_over_variables_and_variables_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "hermes.toml").write_text('workers = 3\nitem_seconds = 7\nlocale = "en-GB"\n')
    monkeypatch.setenv("HERMES_WORKERS", "4")
    monkeypatch.setenv("HERMES_ITEM_SECONDS", "8")
    settings = load_settings(workers=5, locale=None)
    assert (settings.workers, settings.item_seconds, settings.locale) == (5, 8, "en-GB")


def test_a_path_in_the_file_counts_from_the_file(home):
    home.mkdir()
    (home / "hermes.toml").write_text('\ufeffentities = "ours.csv"\r\n')
    assert load_settings().entities == home / "ours.csv"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wrokers = 2", "Did you mean workers"),
        ("workers = 0", "workers: Expected `int` >= 1"),
        ("workers", "line 1|end"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "hermes.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings()
