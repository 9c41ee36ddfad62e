import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest

from hermes.errors import HermesError, UsageError
from hermes.settings import load_settings
from hermes_nlp.kb import STARTER, Kind, KnowledgeBase, knowledge_bases, storage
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


def test_damage_that_a_worker_finds_reaches_the_user(base, hermes, tmp_path, monkeypatch):
    (tmp_path / base.file.path.name).write_bytes(base.file.path.read_bytes()[:5000])
    (tmp_path / "rows.jsonl").write_text('{"text": "Port Ellery"}')
    monkeypatch.setenv("HERMES_KB", str(tmp_path / base.file.path.name))
    assert "is damaged: it is cut short" in hermes("annotate", "rows.jsonl", "--only", "linking", status=1).stderr


def test_no_changed_byte_goes_unnoticed_unless_it_is_padding(base, tmp_path):
    whole, chance = base.file.path.read_bytes(), random.Random(0)
    sections = {name: base.file.array(name).tobytes() for name in base.file.manifest.sections}
    for place in [*range(16), *chance.sample(range(len(whole) - 6000, len(whole)), 300)]:
        (tmp_path / base.file.path.name).write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with suppress(HermesError):
            file = KnowledgeBase(tmp_path).file
            assert {name: file.array(name).tobytes() for name in sections} == sections


def test_a_large_file_is_verified_once_and_again_when_it_changes(base, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_QUICK_TO_VERIFY", 0)
    path, whole = tmp_path / base.file.path.name, base.file.path.read_bytes()
    path.write_bytes(whole)
    os.utime(path, (0, 0))
    KnowledgeBase(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(storage.StoredFile, "verify")
        assert KnowledgeBase(tmp_path).version == base.version
    path.write_bytes(whole[:300] + b"!" + whole[301:])
    with pytest.raises(HermesError, match=r"damaged: names\.letters"):
        KnowledgeBase(tmp_path)


def test_the_starter_is_at_most_50_mb():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 50_000_000


@pytest.mark.parametrize(
    ("name", "title", "kind"),
    [
        ("Fed", "Federal Reserve", Kind.ORGANISATION),
        ("ECB", "European Central Bank", Kind.ORGANISATION),
        ("Unicredit", "UniCredit", Kind.ORGANISATION),
        ("NVIDIA", "Nvidia", Kind.ORGANISATION),
        ("Coupang", "Coupang", Kind.ORGANISATION),
        ("Burisma Holdings", "Burisma", Kind.ORGANISATION),
        ("PG&E Corp.", "Pacific Gas and Electric Company", Kind.ORGANISATION),
        ("Pacific Gas and Electric", "Pacific Gas and Electric Company", Kind.ORGANISATION),
        ("Symantec", "Gen Digital", Kind.ORGANISATION),
        ("U.S. Federal Trade Commission", "Federal Trade Commission", Kind.ORGANISATION),
        ("Meloni", "Giorgia Meloni", Kind.PERSON),
        ("Zelensky", "Volodymyr Zelenskyy", Kind.PERSON),
        ("U.S.", "United States", Kind.PLACE),
        ("inflation", "Inflation", Kind.CONCEPT),
    ],
)
def test_the_starter_knows_everyday_names(starter, name, title, kind):
    best = starter.senses(name)[0]
    assert (best.title, starter.kind(best.entity)) == (title, kind)


@pytest.mark.parametrize(
    ("kind", "titles"),
    [
        (Kind.OTHER, "African Americans; Irish Americans; Roe v. Wade; Hurricane Harvey; Killing of Eric Garner"),
        (Kind.ORGANISATION, "Congressional Black Caucus; Michigan Senate; National Review; R.E.M."),
        (Kind.PLACE, "Helsinki; Pacific Ocean; Yosemite National Park"),
        (Kind.PERSON, "Pat Buchanan; Martin Luther King Jr.; Charles de Gaulle"),
    ],
)
def test_the_starter_is_not_misled_by_what_a_thing_is_named_after(starter, kind, titles):
    assert {title: starter.kind(starter.find_title(title)) for title in titles.split("; ")} == dict.fromkeys(
        titles.split("; "), kind
    )


@pytest.mark.parametrize("name", ["Inc.", "Corp.", "Ltd", "Mr", "Texas, New Jersey", "Kerala, India"])
def test_the_starter_lacks_the_names_that_would_mislead(starter, name):
    assert starter.senses(name) == []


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
    assert "European Central Bank" in hermes("kb", "lookup", "EZB", "--language", "de").stdout
    assert "only for de, en, es" in hermes("kb", "lookup", "Fed", "--language", "pl", status=2).stderr


def test_looking_up_does_not_import_numba():
    script = "import sys; from hermes_cli.main import hermes; hermes(['kb', 'lookup', 'Fed'], standalone_mode=False)"
    done = subprocess.run([sys.executable, "-c", f"{script}; print('numba' in sys.modules)"], capture_output=True)
    assert done.stdout.split()[-1] == b"False"


@pytest.mark.parametrize(
    ("ticker", "titles"),
    [
        ("NFLX", ["Netflix"]),
        ("$cat", ["Caterpillar Inc."]),
        ("BA", ["Boeing", "BAE Systems"]),
        ("BA.L", ["BAE Systems"]),
        ("BRK-B", ["Berkshire Hathaway"]),
        ("7203", ["Toyota"]),
        ("Netflix", []),
        ("", []),
    ],
)
def test_a_ticker_gives_its_companies(starter, ticker, titles):
    assert [starter.title(entity) for entity in starter.find_ticker(ticker)] == titles


def test_a_wikidata_id_gives_its_entity(starter):
    assert starter.title(starter.find_qid("Q76")) == "Barack Obama"
    assert [starter.find_qid(text) for text in ("Q0", "Q", "76", "Q999999999", "Q" + "9" * 5000)] == [None] * 5


def test_an_entity_gives_its_names_and_tickers(starter):
    apple = starter.find_title("Apple Inc.")
    assert starter.names_of(apple)[:2] == ["Apple Inc.", "Apple"]
    assert starter.tickers(apple) == ["AAPL"]


def test_a_knowledge_base_from_a_dump_has_names_too_and_only_the_tickers_of_its_entities(built):
    base = built(dump(WIKI))
    assert base.names_of(0)[0] == base.title(0)
    assert base.find_ticker("NFLX") == []
