import json
import subprocess
import sys

import pytest

from hermes.errors import HermesError, UsageError
from hermes.settings import load_settings
from hermes_nlp.kb import STARTER, Kind, KnowledgeBase, knowledge_bases
from tests.kb.dumps import WIKI, dump


@pytest.fixture(scope="module")
def starter():
    return KnowledgeBase(STARTER)


def test_each_language_gets_its_own_and_english_falls_back_to_the_starter(built, tmp_path, starter):
    italian = built(dump(WIKI, "it"), out="all/italian")
    for folder in ("all", "all/italian"):
        settings = load_settings(kb=tmp_path / folder)
        assert [knowledge_bases(settings)[code].version for code in ("it", "en")] == [italian.version, starter.version]
        assert "fr" not in knowledge_bases(settings)
    english = built(dump(WIKI), out="all/english")
    assert knowledge_bases(load_settings(kb=tmp_path / "all"))["en"].version == english.version


def test_a_setting_that_selects_none_or_two_is_an_error(built, tmp_path):
    with pytest.raises(UsageError, match="no knowledge base in"):
        knowledge_bases(load_settings(kb=tmp_path / "all"))["en"]
    for folder in ("all/one", "all/two"):
        built(dump(WIKI), out=folder)
    with pytest.raises(UsageError, match="both for 'en'"):
        knowledge_bases(load_settings(kb=tmp_path / "all"))["en"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "damaged: it is cut short"),
        (lambda data: data[:-100], "damaged: it is cut short"),
        (lambda data: b"<html>" + data, "damaged: it does not begin as one"),
        (lambda data: data[:300] + b"!" + data[301:], "damaged: names.letters does not match"),
        (lambda data: data[:64] + data[-4000:], "damaged: part of names.letters is missing"),
        (lambda data: data[:8] + b"\x63" + data[9:], "has format 99.*Upgrade Hermes"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(base, tmp_path, spoil, message):
    (tmp_path / base.file.path.name).write_bytes(spoil(base.file.path.read_bytes()))
    with pytest.raises(HermesError, match=message):
        KnowledgeBase(tmp_path)


def test_the_starter_is_at_most_40_mb():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 40_000_000


@pytest.mark.parametrize(
    ("name", "title", "kind"),
    [
        ("Fed", "Federal Reserve", Kind.ORGANISATION),
        ("ECB", "European Central Bank", Kind.ORGANISATION),
        ("Unicredit", "UniCredit", Kind.ORGANISATION),
        ("NVIDIA", "Nvidia", Kind.ORGANISATION),
        ("Meloni", "Giorgia Meloni", Kind.PERSON),
        ("Zelensky", "Volodymyr Zelenskyy", Kind.PERSON),
        ("U.S.", "United States", Kind.PLACE),
        ("inflation", "Inflation", Kind.CONCEPT),
    ],
)
def test_the_starter_knows_everyday_names(starter, name, title, kind):
    best = starter.senses(name)[0]
    assert (best.title, starter.kind(best.entity)) == (title, kind)


def test_no_two_of_the_starters_entities_share_a_wikidata_id(starter):
    qids = starter.entities.qid[starter.entities.qid > 0].tolist()
    assert len(set(qids)) == len(qids)


def test_the_commands_build_describe_and_look_up(hermes, tmp_path, monkeypatch):
    (tmp_path / "wiki.xml").write_bytes(dump(WIKI, "it"))
    assert "page_props" in hermes("kb", "build", "wiki.xml", "--out", "kb").stderr
    monkeypatch.setenv("HERMES_KB", "kb")
    assert [json.loads(line)["language"] for line in hermes("kb", "info", "--json").stdout.splitlines()] == ["it", "en"]
    assert hermes("kb", "lookup", "ellery").stdout.startswith(" 50%  Port Ellery")
    assert json.loads(hermes("kb", "lookup", "Marlin", "(ferry)", "--json").stdout)["entity"] == "Marlin (ferry)"
    assert "no name 'Fed'" in hermes("kb", "lookup", "Fed", status=1).stderr
    assert "Federal Reserve" in hermes("kb", "lookup", "Fed", "--language", "en").stdout
    assert "only for it, en" in hermes("kb", "lookup", "Fed", "--language", "de", status=2).stderr


def test_looking_up_does_not_import_numba():
    script = "import sys; from hermes_cli.main import hermes; hermes(['kb', 'lookup', 'Fed'], standalone_mode=False)"
    done = subprocess.run([sys.executable, "-c", f"{script}; print('numba' in sys.modules)"], capture_output=True)
    assert done.stdout.split()[-1] == b"False"
