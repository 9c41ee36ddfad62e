import json
import sys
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


def test_a_slow_item_or_attachment_costs_only_itself(hermes, monkeypatch):
    monkeypatch.setenv("HERMES_ITEM_SECONDS", "2")
    slow = b"Some *words*.\n\n" * 120_000  # Docutils takes many seconds over so many paragraphs.
    packed = zipped({"slow.rst": slow, "b.txt": "Packed."})
    Path("slow.rst").write_bytes(slow)
    Path("a.eml").write_bytes(mail(ROW, [("a.txt", b"Before."), ("a.zip", packed), ("c.txt", b"After.")]))
    result = hermes("clean", "slow.rst", "a.eml", status=1)
    assert texts(result.stdout) == [ROW, "Before.", "Packed.", "After."]
    assert result.stderr.splitlines()[:2] == [
        f"{origin}: it took more than 2 s (the setting item_seconds)" for origin in ("slow.rst", "a.eml/a.zip/slow.rst")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
def test_an_item_that_needs_too_much_memory_costs_only_itself(hermes, monkeypatch):
    monkeypatch.setenv("HERMES_MAX_MEMORY_MB", "150")
    monkeypatch.setenv("HERMES_MAX_ITEM_MB", "20")
    Path("large.txt").write_text("ab " * 5_000_000)
    Path("small.txt").write_text(ROW)
    result = hermes("clean", "large.txt", "small.txt", status=1)
    assert texts(result.stdout) == [ROW]
    assert "large.txt: needs more memory than the limit of 150 MB (max_memory_mb)" in result.stderr


def test_an_address_is_not_fetched(hermes):
    assert "token=***, use 'hermes push'" in hermes("clean", "https://example.invalid/a?token=hush", status=2).stderr


def test_a_name_that_is_too_long_fails_alone(hermes):
    Path("a.txt").write_text(ROW)
    result = hermes("clean", "x" * 5000, "a.txt", status=1)
    assert texts(result.stdout) == [ROW]
    assert "File name too long" in result.stderr
