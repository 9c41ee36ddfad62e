import json

from tests.pipeline.articles import article, lines


def test_rows_come_out_in_order_with_their_own_ids_and_text(hermes, home):
    rows = [
        article(0) | {"id": 700},
        {"id": "spaced", "text": "  Odd   spacing\r\nstays in Aster.  ", "targets": [{"start": 25, "end": 30}]},
        {"id": "empty"},
        article(0) | {"id": "copy", "source": "other.example"},
        *map(article, range(1, 200)),
    ]
    result = hermes("annotate", stdin="".join(json.dumps(row) + "\n" for row in rows), status=1)
    first, spaced, copy, *rest = lines(result)
    assert "line 3" in result.stderr
    assert [row["id"] for row in (first, spaced, copy, *rest)] == [row["id"] for row in rows if "text" in row]
    assert spaced["text"] == rows[1]["text"]
    assert (25, 30) in [(mention["start"], mention["end"]) for mention in spaced["mentions"]]
    assert (copy["duplicate_of"], copy["story"]) == (700, first["story"])
    assert not home.exists()


def test_only_runs_the_annotators_asked_for(hermes):
    (row,) = lines(hermes("annotate", "--only", "times", stdin=json.dumps(article(0))))
    assert ([time["value"] for time in row["times"]], row["mentions"], row["story"]) == (["2025-01-06"], [], None)
    assert "Choose from" in hermes("annotate", "--only", "poems", stdin="", status=2).stderr
