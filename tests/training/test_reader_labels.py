"""Drawing, answering and loading labelled sentences, on made-up news."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training import made_up
from training.reader import labelled
from training.reader.answers import Question, label, show
from training.reader.labelled import Label, Party, Span
from training.reader.labelling import main
from training.reader.sources import LANGUAGE_FILES, SOURCE_FILES, read_documents
from training.words.corpus import EVENT_PAGES

TITLE = "Microsoft is fined over a made-up merger"
TEXT = "Zoë Quell runs the Zentra Bank of Brimwick. She was charged with fraud by the FBI on Monday."
HELD_OUT = "Boeing recalls all of the plimful gliders that it sold to Dornholm last spring."
SENTENCE = "Port Authority fined Zentra Mills under the Quay Act, and she quit Wexlo for Wexlo."
QUESTION = Question(
    "articles", "a", Span("text", 20, 20 + len(SENTENCE)), SENTENCE,
    [(0, 14), (21, 27), (44, 52)], [(Span("text", 0, 19), "So Ansa Quell knew.")],
)  # fmt: skip


def write(data, name, *rows):
    lines = (json.dumps(dict(zip(("id", "title", "text"), row, strict=True))) + "\n" for row in rows)
    path = data / f"{name}.jsonl.gz"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("".join(lines).encode()))


@pytest.fixture
def data(tmp_path):
    data = made_up.write(tmp_path / "data", [EVENT_PAGES])
    write(data, "risk/unlabelled.train", ("a", TITLE, TEXT), ("same-id", "", "Google is sued by a grodly rival."))
    write(
        data, "risk/adverse.train", ("quotes", "", f"So it goes. {HELD_OUT.upper()}"), ("titled", "Intel sued", "Hm.")
    )
    events = ((f"e{number}", "", f"Toyota lays off {number} workers in Eskvik.") for number in range(20))
    write(data, "topics/current-events.train", *events)
    write(data, "risk/findings.dev", ("f", "Intel sued", HELD_OUT))
    write(data, "risk/findings-languages.dev", ("same-id", None, "Ganz anders."))
    return data


@pytest.fixture
def run(tmp_path, capsys):
    def run(*arguments):
        main([*map(str, arguments), "--labels", str(tmp_path / "labels")])
        return capsys.readouterr().out

    return run


@pytest.fixture
def answered(data, run, tmp_path):
    """The folder of labels, after one sentence is drawn and answered. The answer's number is beside it."""
    lines = run("draw", data, tmp_path / "sheet").splitlines()
    [number] = [line.split()[0] for line in lines if line.endswith("by the [1 FBI] on Monday.")]
    (tmp_path / "answers").write_text(f'{number} "She"="Zoë Quell"- fraud3\n', encoding="utf-8")
    run("record", tmp_path / "sheet", tmp_path / "answers")
    return tmp_path / "labels", number


def test_documents_that_share_an_id_a_title_or_text_with_an_evaluation_set_are_left_out(data):
    assert [id_ for source, id_ in read_documents(data) if source in ("articles", "adverse")] == ["a"]


def test_an_answer_is_loaded_with_its_text_and_stores_none(data, run, answered):
    [sentence] = labelled.load(data, answered[0])
    she, agency = sentence.parties
    assert sentence.text == "She was charged with fraud by the FBI on Monday."
    assert she == Party(0, 3, "negative", (("fraud", "charged"),), (), Span("text", 0, 9))
    assert agency == Party(34, 37)
    assert "Quell" not in (answered[0] / "1-of-1.tsv").read_text()
    assert "risk\tfraud\t1\n" in run("count", data)


def test_a_labelled_sentence_is_not_drawn_again(data, run, answered, tmp_path):
    shown = run("draw", data, tmp_path / "next")
    assert "[1 Microsoft] is fined" in shown
    assert "She was charged" not in shown


def test_a_sheet_is_never_overwritten(data, run, answered, tmp_path):
    with pytest.raises(SystemExit, match="sheet exists"):
        run("draw", data, tmp_path / "sheet")


def test_a_later_answer_replaces_an_earlier_one_and_a_bad_one_loses_no_other(data, run, answered, tmp_path):
    folder, number = answered
    (tmp_path / "answers").write_text(f"999 1-\n{number} 1+\n")
    with pytest.raises(SystemExit, match="answer 999: the sheet has no sentence"):
        run("record", tmp_path / "sheet", tmp_path / "answers")
    assert [each.parties for each in labelled.load(data, folder)] == [(Party(34, 37, "positive"),)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("a", TITLE, TEXT.replace("fraud", "arson")), "not the one that was labelled"),
        (("b", TITLE, TEXT), "is not in"),
    ],
)
def test_a_changed_or_missing_text_is_refused(data, answered, row, cause):
    write(data, "risk/unlabelled.train", row)
    with pytest.raises(SystemExit, match=f"articles a text:44-92: .*{cause}"):
        labelled.load(data, answered[0])


def test_shards_divide_the_sentences(data, run, tmp_path):
    def drawn(shard):
        lines = run("draw", data, tmp_path / shard.replace("/", "-"), "--shard", shard).splitlines()
        return [line.partition(" ")[2] for line in lines if line[0].isdigit()]

    first, second = drawn("1/2"), drawn("2/2")
    assert first
    assert second
    assert sorted(first + second) == sorted(drawn("1/1"))
    with pytest.raises(SystemExit):
        drawn("0/2")


def test_named_cues_narrow_the_draw(data, run, tmp_path):
    assert run("draw", data, tmp_path / "sheet", "--cues", "fine") == "1 [1 Microsoft] is fined over a made-up merger\n"
    with pytest.raises(SystemExit, match="no cue 'fines'"):
        run("draw", data, tmp_path / "other", "--cues", "fines")


@pytest.mark.parametrize(
    ("language", "row", "shown"),
    [
        (
            "de",
            {
                "text": "Am 3. Mai wurde Quell in Eskvik verhaftet.",
                "entities": [{"start": 16, "end": 21, "type": "PER"}, {"start": 25, "end": 31, "type": "LOC"}],
            },
            "1 Am 3. Mai wurde [1 Quell] in Eskvik verhaftet.\n",
        ),
        ("it", {"text": "Ieri è stata arrestata Quell."}, "1 Ieri è stata arrestata [1 Quell].\n"),
    ],
)
def test_another_language_is_drawn_by_its_own_cues_and_loaded(data, run, tmp_path, language, row, shown):
    path = data / LANGUAGE_FILES[language]
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(json.dumps({"id": "a", **row}).encode()))
    assert run("draw", data, tmp_path / "sheet", "--language", language) == shown
    (tmp_path / "answers").write_text("1 1- crime3\n")
    assert f"{language}-1-of-1.tsv" in run("record", tmp_path / "sheet", tmp_path / "answers")
    [sentence] = labelled.load(data, tmp_path / "labels")
    [party] = sentence.parties
    assert (sentence.text[party.start : party.end], party.risks) == ("Quell", (("other crime", "charged"),))


def test_names_are_shown_numbered_with_the_context():
    assert show(7, QUESTION) == (
        "7 [1 Port Authority] fined [2 Zentra] Mills under the [3 Quay Act], and she quit Wexlo for Wexlo.\n"
        "  before: So Ansa Quell knew."
    )


def test_an_answer_corrects_drops_and_adds_names():
    answer = '1 FINE2 "Zentra Mills"- laun4 FINE 3x "she"="Ansa Quell" RES "Wexlo"@2+'
    assert labelled.format_line(label(QUESTION, answer)).split("\t")[4:] == [
        "0-14 0 fine/authority",
        "21-33 - money_laundering/established fine/payer",
        "58-61=text:3-13 0 resignation/person",
        "77-82 +",
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("fraud3", "follows no party"),
        ("4-", "has 3 numbered names"),
        ('"Wex"', "not in the sentence"),
        ('"she"="Borin"', "neither the sentence nor its context"),
        ("1 sa4", "exactly one of"),
        ("1 fraud6", "stage from 1 to 5"),
        ("1 fraud1 fraud2", "twice"),
        ("1 LAY2", "no second role"),
        ("1x fraud1", "is dropped"),
        ('2 "Zentra Mills"', "overlaps"),
    ],
)
def test_a_bad_answer_is_refused(answer, cause):
    with pytest.raises(ValueError, match=cause):
        label(QUESTION, answer)


@given(
    st.sampled_from(list(labelled.TONES.values())),
    st.dictionaries(st.sampled_from(labelled.RISKS), st.sampled_from(labelled.STAGES)),
    st.lists(st.sampled_from([(kind, role) for kind, roles in labelled.ROLES.items() for role in roles])),
    st.none() | st.builds(Span, st.sampled_from(["title", "text"]), st.integers(0, 9), st.integers(10, 99)),
)
def test_a_line_reads_back_as_it_was_written(tone, risks, events, name):
    parties = (Party(0, 4), Party(4, 9, tone, tuple(risks.items()), tuple(events), name))
    written = Label("events", "e1", Span("text", 5, 14), "00ff00ff", parties)
    assert labelled.parse_line(labelled.format_line(written)) == written


@pytest.mark.parametrize("party", ["0-4 - fraud/payer", "0-40 -", "0-4", "0-4=body:1-2 -"])
def test_a_bad_line_is_named(party, tmp_path):
    (tmp_path / "bad.tsv").write_text(f"# reader labels 1\nevents\te1\ttext:0-9\t00ff00ff\t{party}\n")
    with pytest.raises(SystemExit, match=r"bad\.tsv, line 2"):
        labelled.read_labels(tmp_path / "bad.tsv")


def test_the_manual_names_every_source():
    page = (labelled.LABELS.parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    assert [file for file in SOURCE_FILES if file.partition(".")[0].rpartition("/")[2] + "`" not in page] == []
