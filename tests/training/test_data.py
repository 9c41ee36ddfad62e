"""What a script does with a folder that lacks its data."""

import bz2
import gzip
import lzma
import re
from pathlib import Path

import pytest

from tests.kb.dumps import dump
from tests.training import made_up
from tests.training.rebuilding import needs, run_script

_HEAVY = [
    pytest.param(name, marks=pytest.mark.training)
    for name in ("local_names", "names", "names.languages", "sentiment", "stories", "topics", "words")
]
SCRIPTS = ["kb", "linking", "times", *_HEAVY]


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_missing_file_is_named_before_any_work(name, tmp_path, capsys):
    first, *others, last = dict.fromkeys(needs(name))
    data = made_up.write(tmp_path / "data", others)
    with pytest.raises(SystemExit):
        run_script(name, data, "--models", tmp_path / "models")
    error = capsys.readouterr().err
    assert [line.strip() for line in error.splitlines() if str(data) in line] == [str(data / first), str(data / last)]
    assert "docs/data.md" in error
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_manual_describes_every_file(name):
    page = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    described = {Path(code).name for code in re.findall("`([^`\n]+)`", page)}
    files = [Path(file).name for file in needs(name)]
    assert [file for file in files if not {file, file.partition(".")[0]} & described] == []
    assert f"`training.{name} DATA" in page


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("news/wikinews-en.dev.jsonl.gz", gzip.compress(b"")),
        ("wikipedia/tables/types.tsv.xz", lzma.compress(b"title\ttype\tevidence\n")),
        ("wikipedia/pages/articles-riots-2016.xml.bz2", bz2.compress(dump({}))),
    ],
    ids=["rows", "table", "pages"],
)
def test_a_file_with_nothing_in_it_stops_the_script(file, content, tmp_path):
    data = made_up.write(tmp_path / "data", needs("kb"))
    (data / file).write_bytes(content)
    with pytest.raises(SystemExit, match=f"{file} holds nothing"):
        run_script("kb", data, "--models", tmp_path / "models")
    assert not (tmp_path / "models" / "kb-en").exists()
