import json
from xml.etree import ElementTree

import pytest

from hermes_nlp.times.corpus import Span, from_tagged

REFERENCE = ("--reference", "2025-03-12T10:00+01:00")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


@pytest.fixture
def sentences(tmp_path):
    lines = [f"The tariff bites {day}_BTPDS for all" for day in DAYS]
    lines += [f"The tariff lapses {day}_ETPDS for all" for day in DAYS]
    path = tmp_path / "sentences.txt"
    path.write_text("\n".join(lines * 2))
    return path


def test_when_shows_labels_and_window(hermes):
    shown = hermes("when", "Ends Friday at 5:30 pm", *REFERENCE).stdout
    assert "Ends Friday_ETPDS at 5_ETPHN:30_ETPmN pm_ETPAP" in shown
    assert "Fri 2025-03-14 17:30+01:00" in shown


def test_when_prints_json(hermes):
    answer = json.loads(hermes("when", "until Friday", *REFERENCE, "--json").stdout)
    assert (answer["begin"], answer["end"]) == (None, "2025-03-15T00:00:00+01:00")
    assert (answer["grain"], answer["vague"]) == ("day", False)
    assert answer["labels"] == [{"start": 6, "end": 12, "text": "Friday", "label": "ETPDS"}]
    assert answer["times"][0]["from"] == "2025-03-14T00:00:00+01:00"


def test_when_keeps_control_characters_from_the_terminal(hermes):
    assert "\x1b" not in hermes("when", "\x1b[2J today \x1b]0;x\x07").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--reference", "whenever"), "is not a date"), (("--language", "fi"), "Choose from en, it, es, fr, de")],
)
def test_when_names_a_wrong_flag(hermes, flags, message):
    assert message in hermes("when", "today", *flags, status=2).stderr


@pytest.mark.parametrize("order", [1, 2])
def test_a_trained_model_learns_new_cues(hermes, sentences, monkeypatch, order):
    def window(text):
        answer = json.loads(hermes("when", text, *REFERENCE, "--json").stdout)
        return answer["begin"], answer["end"]

    assert window("It bites Saturday")[1] is not None
    hermes("time", "train", sentences, "--out", "model", "--order", order)
    monkeypatch.setenv("HERMES_TIME_MODEL", "model")
    assert window("It bites Friday") == ("2025-03-14T00:00:00+01:00", None)
    assert window("Quite unheard-of words, 12 of them, lapses Friday")[1] == "2025-03-15T00:00:00+01:00"
    assert window("bis morgen")[1] == "2025-03-14T00:00:00+01:00"


def test_a_damaged_model_is_refused(hermes, sentences, tmp_path, monkeypatch):
    hermes("time", "train", sentences, "--out", "model")
    damaged = tmp_path / "model" / "choices.npy"
    damaged.write_bytes(damaged.read_bytes()[:-4] + b"\xff\xff\xff\x7f")
    monkeypatch.setenv("HERMES_TIME_MODEL", str(damaged.parent))
    assert "is not a time model" in hermes("when", "today", status=2).stderr


def test_a_bad_line_is_named_and_the_rest_are_used(hermes, sentences):
    bad = ["ends Friday_ETPQQ", '{"text": "x", "labels": [{"start": 0, "end": 9, "label": "TDSS"}]}', '{"text": ']
    sentences.write_text("\n".join([*bad, sentences.read_text()]))
    messages = hermes("time", "train", sentences, status=1).stderr
    assert "line 1: 'ETPQQ' is not a label" in messages
    assert "line 2: the label at 0 to 9 lies outside the text" in messages
    assert "line 3" in messages
    assert "Trained on 20 sentences" in messages


def test_a_file_with_no_labels_is_refused(hermes, tmp_path):
    (tmp_path / "plain.txt").write_text("ends Friday\n")
    assert "has no labelled sentence" in hermes("time", "train", "plain.txt", status=1).stderr


def test_a_json_array_is_refused_with_advice(hermes, tmp_path):
    (tmp_path / "rows.json").write_text('[\n {"text": "ends Friday_ETPDS"}\n]')
    assert "one object on each line" in hermes("time", "train", "rows.json", status=1).stderr


def test_both_of_the_papers_notations_are_read():
    expected = ("ends in 7 days.", [Span(8, 9, "TDPN"), Span(10, 15, "TDSS")])
    assert from_tagged("ends in 7_TDPN days._TDSS")[:2] == expected
    assert from_tagged("ends_<NA> in_<IN> 7_<TDPN> days._<TDSS>")[:2] == expected


def test_evaluate_shows_that_context_matters_and_draws_two_plots(hermes, sentences, tmp_path):
    rows = [json.loads(line) for line in hermes("time", "evaluate", sentences, "--json").stdout.splitlines()]
    table = {(row["order"], row["window"]): row for row in rows}
    assert len(table) == 10
    assert table[1, 2]["label_accuracy"] == table[1, 2]["end_accuracy"] == 100
    assert table[1, 0]["label_accuracy"] < 70
    assert {row["decoding_failed"] for row in rows} == {0}
    for name, count in (("begin", 20), ("end", 10)):
        plot = ElementTree.parse(tmp_path / "time-plots" / f"{name}.svg")
        assert len(plot.findall(".//*[@class='predicted']")) == count


def test_evaluate_judges_against_the_windows_that_rows_give(hermes, tmp_path):
    row = {"text": "ends Friday", "labels": [{"start": 5, "end": 11, "label": "ETPDS"}], "reference": "2025-03-12"}
    rows = [row | {"end": end} for end in ["2025-03-15"] * 3 + ["2025-03-20"]]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shown = hermes("time", "evaluate", "rows.jsonl", "--folds", 2, "--order", 1, "--window", 1).stdout
    assert shown.splitlines()[1].split() == ["1", "1", "100.0", "100.0", "75.0", "0.0", "0.0"]


def test_training_names_the_languages_that_have_files(hermes, tmp_path):
    (file := tmp_path / "offers.txt").write_text("Sale ends Friday_ETPDS")
    refused = hermes("time", "train", str(file), "--language", "xx", status=2)
    assert "Times are not read in 'xx'. Choose from en, it, es, fr, de." in refused.stderr
