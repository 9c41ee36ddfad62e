"""What is read from a question, and how passages are cut for it."""

from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hermes.errors import UsageError
from hermes.messages import Quote
from hermes.search import Search
from hermes_answers.passages import LONGEST, passages
from hermes_answers.questions import read_question, read_words
from tests.answers.test_answers import report
from tests.documents import FETCHED, at, shelve, tagged


@pytest.mark.parametrize(
    ("text", "language", "expects"),
    [
        ("Who bought the shipyard, and for how much?", "en", "party"),
        ("The shipyard was sold for how much?", "en", "number"),
        ("A firm that was fined when it failed has a new owner. Where is it based?", "en", "location"),
        ("Which Italian city banned scooters?", "en", "place"),
        ("When did the U.S. Mint close?", "en", "time"),
        ("how long did the strike last", "en", "duration"),
        ("Was Los Angeles fined?", "en", None),
        ("Was the hull red or blue?", "en", "other"),
        ("Zorvex shipyard", None, None),
        ("Was kaufte die Firma?", "de", "other"),
        ("In welchem Jahr wurde die Werft verkauft?", "de", "time"),
        ("Combien a coûté le chantier ?", "fr", "number"),
        ("Où est le chantier ?", "fr", "location"),
        ("¿Quién compró el astillero?", "es", "party"),
        ("Chi ha comprato il cantiere?", "it", "party"),
        ("Quando è stato venduto il cantiere?", "it", "time"),
    ],
)
def test_a_questions_language_and_type(text, language, expects):
    question = read_words(text, FETCHED)
    assert (question.language, question.expects) == (language, expects)


@pytest.mark.parametrize(
    ("text", "parties", "places"),
    [
        ("Who is the CEO of Zorvex Holdings?", ["Zorvex Holdings"], []),
        ("Who runs the Bank of England?", ["Bank of England"], []),
        ("Former boxers met in Lisbon. Along whose quay?", [], ["Lisbon"]),
        ("How much did Boeing pay the Guardian?", ["Boeing", "Guardian"], []),
        ("Wer kaufte die Werft von Siemens?", ["Siemens"], []),
        ("Wer gründete Tessaro Ports?", ["Tessaro Ports"], []),
        ("WHO BOUGHT THE SHIPYARD?", [], []),
    ],
)
def test_a_questions_names(backend, text, parties, places):
    names = read_question(text, FETCHED, Search(backend), lambda *_: []).names
    assert [[each.typed for each in names if each.is_party is kind] for kind in (True, False)] == [parties, places]


def test_the_documents_decide_between_languages_that_fit_equally(either_backend, backend):
    shelve(backend, [tagged("de", "Norvik kaufte Öl.", language="de"), tagged("en", "Oil was cheap.")])
    found = [
        read_question(text, FETCHED, Search(backend), lambda *_: [])
        for text in ("Was kaufte Norvik?", "Was oil cheap?")
    ]
    assert [(each.language, each.expects) for each in found] == [("de", "other"), ("en", None)]


def cut(text, question, **fields):
    read = read_words(question, FETCHED)
    return passages(read, dict.fromkeys(read.words, 1.0), [tagged("a", text, **fields)])


@pytest.mark.parametrize(
    ("text", "question", "language", "marked"),
    [
        (
            "Both companies bought Nestlé's shares.",
            "Which company did buy NESTLE?",
            "en",
            ["companies", "bought", "Nestlé"],
        ),
        ("Tell us of the US and its bus.", "Where is the US?", "en", ["US"]),
        ("A chief executive sang.", "Who is the CEO?", "en", ["chief executive"]),
        ("Der Geldwäscheverdacht wuchs.", "Was ist Geldwäsche?", "de", ["Geldwäscheverdacht"]),
        ("İzmir 😀 builds ships.", "Who built the ship?", "en", ["builds", "ships"]),
    ],
)
def test_a_word_is_found_in_its_other_forms(text, question, language, marked):
    (passage,) = cut(text, question, language=language)
    assert [text[start:end] for start, end in sorted(passage.marks)] == marked


def test_a_passage_keeps_to_its_subject_and_a_question_is_followed_by_its_reply():
    other = "Rain fell all week along the coast, and the roads to the north were closed until further notice."
    sale = "The shipyard was sold on Monday, after talks that had gone on for the better part of a year."
    assert cut(f"{other}\n\n{sale}\n\n{other}", "Who sold the shipyard?")[0].text == sale
    asking = "After all those talks, and so many months of waiting, who has in the end sold the shipyard?"
    assert cut(f"{other}\n\n{asking}\n\nNorvik did.", "Who sold the shipyard?")[0].text == f"{asking}\n\nNorvik did."


def test_what_a_mail_quotes_has_the_date_of_the_mail_that_it_quotes(backend, models, ask):
    reply = "Thanks for the note, which I have only now had the time to read with the care that it deserves.\n\n"
    text = f"{reply}Tom Vale is chief executive of Zorvex."
    mail = report(
        "mail", text, "2025-03-01", kind="mail", quotes=[Quote(len(reply), len(text), at("2020-01-01T00:00Z"))]
    )
    shelve(backend, [mail, report("a", "Ana Brook is the chief executive of Zorvex.", "2024-01-01")])
    found = ask("Who is the chief executive of Zorvex?")
    assert [(each.answer, each.published.year) for each in found.claims] == [("Ana Brook", 2024), ("Tom Vale", 2020)]


PIECES = st.sampled_from(
    ["Norvik", "bought", "shipyard", "who", "9999", "?", ". ", "\n\n", " ", " ", "x" * 700, "İß😀"]
)
TEXTS = st.lists(PIECES | st.text(max_size=5), max_size=30).map("".join)


@given(TEXTS)
def test_passages_are_short_and_apart_and_hold_their_marks(text):
    found = sorted(cut(text, "Who bought the shipyard?"), key=lambda each: each.start)
    assert all(one.end <= other.start for one, other in pairwise(found))
    for each in found:
        assert 0 < each.end - each.start <= LONGEST
        assert all(each.start <= start < each.end for start, _ in each.marks)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(question=TEXTS)
def test_any_question_is_answered_with_quotations_or_refused(backend, models, ask, question):
    text = "İß😀 Norvik bought the harbour shipyard in 9999."
    if not backend.documents.get("a"):
        shelve(backend, [report("a", text)])
    try:
        found = ask(question)
    except UsageError:
        return
    assert all(each.text == text[each.start : each.end] for each in found.passages)
    assert found.answer is None or found.answer in found.passages[0].text
