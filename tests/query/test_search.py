import json

import msgspec
import pytest

from hermes.messages import Mention, Sentiment
from hermes.ports.backend import Backend
from hermes.query.tree import Keys
from hermes.search import Search
from hermes.search.snippets import snippet
from tests.documents import at, entity, shelve, tagged

NEUTRAL = Sentiment("neutral", 0.0)


@pytest.fixture
def backend(settings):
    documents = [
        tagged("original", "Harbour dues rise.", published=at("2025-01-01T00:00Z"), sentiment=NEUTRAL),
        tagged("copy", "Harbour dues rise. Wire", published=at("2025-01-03T00:00Z"), duplicate_of="original"),
        tagged("other", "The harbour \x1b[2J reopens.", published=at("2025-01-02T00:00Z"), collection="private"),
        tagged("bank", "Aster lends.", entities=[entity("Aster Bank", "negative")], sentiment=NEUTRAL),
        tagged("banca", "Aster presta.", language="it", entities=[entity("Aster Bank")]),
    ]
    with Backend(settings) as opened:
        shelve(opened, documents)
        yield opened


def found(search, text, **options):
    return [(result.document.id, result.copies) for result in search.results(search.parse(text), "newest", **options)]


def test_copies_fold_into_their_original_and_are_counted(backend):
    assert found(Search(backend), "harbour") == [("original", 1), ("other", 0)]
    assert found(Search(backend), "harbour", limit=1, offset=1) == [("other", 0)]
    assert found(Search(backend), "harbour", fold_copies=False) == [("copy", 0), ("other", 0), ("original", 0)]


def test_a_copy_stands_in_when_its_original_does_not_match(backend):
    assert found(Search(backend), "wire") == [("copy", 0)]


def test_an_original_edited_into_another_story_no_longer_hides_its_copies(backend):
    shelve(backend, [tagged("original", "Harbour festival.", revision=2, story="original")])
    assert sorted(found(Search(backend), "harbour")) == [("copy", 0), ("original", 0), ("other", 0)]


def test_no_query_leaves_its_scope(backend):
    search = Search(backend, Keys("collection", ("public",)))
    assert found(search, "reopens OR collection:private OR id:other") == []


def test_a_tone_filter_says_what_it_could_not_judge(backend, hermes):
    result = hermes("search", 'entity:"Aster Bank" sentiment:negative', "--json")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["bank"]
    assert "1 more matched all but the tone" in result.stderr


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("topic:economy", "2 more documents matched all but the filter on topics"),
        ("event:fine", "2 more documents matched all but the filter on events or relations"),
        ("about:2025", "1 more document matched all but the filter on times"),
    ],
)
def test_other_filters_say_what_had_no_model(backend, hermes, query, said):
    skipped = {"versions": {"reader": "fast"}, "skipped": ["times", "topics", "facts"]}
    older_release = tagged("older", "Zorvex im Hafen.", language="de")
    shelve(backend, [tagged("polish", "Zorvex w porcie.", language="pl", **skipped), older_release])
    assert said in hermes("search", f"Zorvex {query}").stderr
    assert "matched all but" not in hermes("search", f"Zorvex lang:en {query}").stderr


def test_an_unknown_entity_gets_suggestions(backend, hermes):
    assert "Did you mean 'Aster Bank'?" in hermes("search", "entity:aster").stderr


def test_a_query_may_come_as_several_shell_words(backend, hermes):
    assert "1 match" in hermes("search", "harbour", "-dues", "--limit", "5").stderr
    assert "1 match" in hermes("search", "entity:Aster Bank", "-lang:it").stderr


def test_a_document_cannot_steer_the_terminal(backend, hermes):
    assert "reopens" in (shown := hermes("search", "reopens").stdout + hermes("show", "other").stdout)
    assert "\x1b" not in shown


def test_a_wrong_query_is_a_wrong_call(hermes):
    assert "no filter called colour:" in hermes("search", "colour:red", status=2).stderr


def test_watchlists_work_in_queries(backend, hermes, tmp_path):
    (tmp_path / "clients.csv").write_text("Our clients\n\nName;Country\nAster Bank;IT\n")
    hermes("watchlist", "add", "Clients", "Q1", "--file", "clients.csv")
    assert found(Search(backend), "list:clients sentiment:negative") == [("bank", 0)]
    hermes("watchlist", "remove", "clients", "aster bank")
    assert json.loads(hermes("watchlist", "list", "--json").stdout) == {"name": "clients", "entities": ["Q1"]}
    assert found(Search(backend), "list:clients") == []
    hermes("watchlist", "remove", "clients")
    hermes("search", "list:clients", status=2)


def marked(piece):
    return [piece.text[start:end] for start, end in piece.marks]


def test_a_snippet_marks_stems_far_into_a_text(backend):
    document = tagged("a", "Café 😀 filler. " * 100 + "Interest rates fell. Rating agencies agreed.")
    assert marked(snippet(document, Search(backend).parse('"interest rate" agenc* -fell'))) == [
        "Interest rates",
        "agencies",
    ]


def test_a_snippet_shows_the_evidence_for_an_entity(backend):
    bank = msgspec.structs.replace(entity("Aster Bank", "negative"), evidence=1)
    mentions = [Mention(start, start + 5, "Aster Bank", None, "organisation", 1) for start in (0, 13)]
    text, sentences = "Aster opens. Aster fails.", [(0, 12), (13, 25)]
    document = tagged("a", text, sentences=sentences, entities=[bank], mentions=mentions)
    assert snippet(document, Search(backend).parse('entity:"aster bank"')) == ("Aster fails.", [(0, 5)])


def test_a_short_option_is_never_taken_for_a_word_to_leave_out(backend, hermes):
    assert "No such option" in hermes("export", "harbour", "-o", "out.csv", status=2).stderr
    assert len(hermes("search", "harbour", "-zebra", "-n1", "--json").stdout.splitlines()) == 1
