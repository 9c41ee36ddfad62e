"""A question, and a search that finds nothing, through the command, the API and the library."""

import gzip
import json
import os
import re
from pathlib import Path

import pytest

from tests.answers.conftest import models  # noqa: F401
from tests.answers.test_answers import BUYER, report
from tests.documents import shelve
from tests.operations.interfaces import RefusedError


@pytest.fixture(autouse=True)
def reports(backend, models):  # noqa: F811
    old = report("old", "Tarnwick bought the harbour shipyard.", "2020-01-01", kind="mail")
    shelve(backend, [old, report("new", "Norvik has bought the harbour shipyard.\x1b[2J", title="Sold")])
    backend.index.release()


def test_a_question_is_answered_narrowed_and_dated(interface):
    found = interface.ask(BUYER, "", None)
    first = found["passages"][0]
    assert (found["answer"], first["document"], first["start"], first["text"][:6]) == ("Norvik", "new", 0, "Norvik")
    assert [interface.ask(BUYER, *rest)["answer"] for rest in (("kind:mail", None), ("", "2024"))] == ["Tarnwick"] * 2
    assert interface.ask("Who painted the ceiling?", "", None)["answer"] is None
    with pytest.raises(RefusedError, match="not a time"):
        interface.ask(BUYER, "", "soon")
    assert interface.audit() == []


def test_plain_words_that_match_nothing_are_offered_passages(interface):
    assert "Norvik has bought" in interface.nearest("norvik shipyard price")
    for exact in ("norvik shipyard", "price", '"norvik shipyard" price', "norvik price kind:mail", "norvik -norvik"):
        assert "bought" not in interface.nearest(exact), exact


def test_the_command_prints_the_answer_the_earlier_one_and_their_sources(hermes):
    assert hermes("ask", *BUYER.split()).stdout.splitlines() == [
        "Norvik  [1] 1 source · 2025-03-01",
        "Earlier: Tarnwick  [2] 1 source · 2020-01-01",
        "",
        "[1] 2025-03-01 · new.example · new",
        "Sold",
        "  Norvik has bought the harbour shipyard.[2J",
        "",
        "[2] 2020-01-01 · old.example · old",
        "  Tarnwick bought the harbour shipyard.",
    ]
    assert "Give one of these" in hermes("ask", status=2).stderr


ROWS = [{"id": "b", "question": BUYER, "asked": "2024-01-01"}, {"id": "a", "question": BUYER}]
LINES = "\n".join(map(json.dumps, ROWS))


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        gzip.compress(LINES.encode()),
        json.dumps(ROWS, indent=2).encode("utf-16"),
        f"Id;Question;Asked\r\nb;{BUYER};2024-01-01\r\na;{BUYER};\r\n".encode("utf-8-sig"),
    ],
    ids=["lines", "gzip", "array", "table"],
)
def test_a_file_of_questions_is_answered_in_order(hermes, content):
    Path("rows").write_bytes(content)
    found = map(json.loads, hermes("ask", "--file", "rows", "--json").stdout.splitlines())
    assert [(each["id"], each["answer"]) for each in found] == [("b", "Tarnwick"), ("a", "Norvik")]


def test_a_bad_row_is_named_and_the_others_are_answered(hermes):
    rows = '{"id": 1}\n{"question": "?"}\n{"question": "Who?", "asked": "soon"}\n' + LINES
    result = hermes("ask", "--file", "-", "--json", stdin=rows, status=1)
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["b", "a"]
    assert [line.partition(":")[0] for line in result.stderr.splitlines()[:3]] == [
        f"standard input line {n}" for n in (1, 2, 3)
    ]
    assert "missing.csv" in hermes("ask", "--file", "missing.csv", status=1).stderr
    assert "has no questions" in hermes("ask", "--file", "-", stdin="id,question\n", status=1).stderr


def test_a_search_loads_no_model_even_when_it_offers_passages(spawn):
    for query, unused in (("norvik shipyard", "numpy"), ("norvik shipyard price", "onnxruntime|tokenizers|numba")):
        out, imports = spawn("search", query, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).communicate(timeout=60)
        assert "Norvik has bought" in out
        assert not re.search(rf"\| +({unused})$", imports, re.MULTILINE)
