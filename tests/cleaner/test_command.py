import json
from pathlib import Path

import pytest

from tests.files.builders import docx, mail, zipped

ROW = "The ferry was late again this morning."


def texts(output):
    return [json.loads(line)["text"] for line in output.splitlines()]


def test_documents_come_in_order_and_failures_are_named(hermes, home):
    rows = [f"{ROW} {number}" for number in range(40)]
    Path("a.csv").write_text("\n".join(["text", *rows]))
    Path("b.pdf").write_bytes(b"%PDF-")
    Path("c.eml").write_bytes(mail(ROW, [("d.docx", docx(f"{ROW} Again."))]))
    result = hermes("clean", "a.csv", "b.pdf", "missing.txt", "c.eml", status=1)
    assert texts(result.stdout) == [*rows, ROW, f"{ROW} Again."]
    assert result.stderr.splitlines() == [
        "b.pdf: is a damaged PDF, or no PDF at all",
        "missing.txt: No such file or directory",
        "2 items could not be read.",
    ]
    assert not home.exists()


@pytest.mark.parametrize(
    "piped",
    [ROW.encode(), f"id;text\n1;{ROW}\n".encode(), json.dumps({"text": ROW}).encode(), mail(ROW), zipped({"a": ROW})],
    ids=["text", "csv", "json", "mail", "zip"],
)
def test_a_pipe_is_recognised_by_its_content(spawn, piped):
    output, errors = spawn("clean", "-", stdin=-1, text=False).communicate(piped)
    assert (texts(output), errors) == ([ROW], b"")


def test_a_slow_item_costs_only_itself(hermes, monkeypatch):
    monkeypatch.setenv("HERMES_ITEM_SECONDS", "2")
    Path("slow.rst").write_text("*a " * 200_000)  # Docutils takes minutes over so many unclosed marks.
    Path("quick.txt").write_text(ROW)
    result = hermes("clean", "slow.rst", "quick.txt", status=1)
    assert texts(result.stdout) == [ROW]
    assert "slow.rst: it took more than 2 s" in result.stderr


def test_an_address_is_not_fetched(hermes):
    assert "use 'hermes push'" in hermes("clean", "https://example.invalid/a", status=2).stderr
