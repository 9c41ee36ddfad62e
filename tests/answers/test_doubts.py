"""Denials, mere possibilities and namesakes give no sure answer. The models are made up: see ``made_up.py``."""

from datetime import UTC, datetime

import pytest

from hermes_answers.questions import read_words
from tests.answers.test_answers import BUYER, CHIEF, report
from tests.documents import shelve


@pytest.mark.parametrize(
    ("question", "text", "answer", "words"),
    [
        (BUYER, "Norvik did not buy the harbour shipyard.", None, "not buy"),
        (BUYER, "Norvik hasn’t  yet bought the harbour shipyard.", None, "hasn’t yet bought"),
        (BUYER, "Norvik denied that it had bought the harbour shipyard.", None, "denied that it had bought"),
        (BUYER, "Reports that Norvik bought the harbour shipyard are false.", None, "are false"),
        (BUYER, "Norvik may have bought the harbour shipyard.", "Norvik", "may have bought"),
        (CHIEF, "Ana Brook is the former chief executive of Zorvex.", "Ana Brook", "former chief"),
    ],
)
def test_what_is_not_stated_as_a_fact_is_no_sure_answer(backend, models, ask, question, text, answer, words):
    shelve(backend, [report("a", text)])
    found = ask(question)
    assert (found.answer, found.is_sure, found.passages[0].text) == (answer, False, text)
    assert words in found.notes[0]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (BUYER, "Norvik not only bought the harbour shipyard, but paid for it."),
        (BUYER, "Others did not buy the harbour shipyard, but Norvik bought it."),
        (BUYER, "Norvik, which bought the harbour shipyard, denied any wrongdoing."),
        (BUYER, "Others may buy ships. Norvik bought the harbour shipyard."),
        ("Who has not bought the harbour shipyard?", "Norvik has not bought the harbour shipyard."),
        ("Who was the chief executive of Zorvex?", "Norvik is the former chief executive of Zorvex."),
    ],
)
def test_a_doubt_of_something_else_or_one_that_is_asked_for_changes_nothing(backend, models, ask, question, text):
    shelve(backend, [report("a", text)])
    found = ask(question)
    assert (found.answer, found.is_sure, found.notes) == ("Norvik", True, [])


@pytest.mark.parametrize(("day", "is_sure"), [("2025-02-01", True), ("2025-03-02", False), ("2025-05-01", False)])
def test_a_denial_by_another_source_is_shown_unless_it_was_overtaken(backend, models, ask, day, is_sure):
    denial = report("b", "Norvik denied that it had bought the harbour shipyard.", day)
    shelve(backend, [report("a", "Norvik bought the harbour shipyard.", "2025-03-01"), denial])
    found = ask(BUYER, limit=1)
    assert (found.answer, found.is_sure, found.claims[0].sources) == ("Norvik", is_sure, 1)
    assert [each.document for each in found.passages] == ["a"] + ["b"] * (not is_sure)


@pytest.mark.parametrize(
    ("language", "question", "text", "words"),
    [
        ("de", "Wer kaufte die Werft?", "Norvik kaufte die Werft nicht.", "kaufte die Werft nicht"),
        ("fr", "Qui a acheté le chantier ?", "Norvik n’a pas acheté le chantier.", "n’a pas acheté"),
        ("es", "¿Quién compró el astillero?", "Norvik no compró el astillero.", "no compró"),
        ("it", "Chi ha comprato il cantiere?", "Norvik non ha comprato il cantiere.", "non ha comprato"),
    ],
)
def test_denials_in_the_other_languages(backend, models, ask, language, question, text, words):
    shelve(backend, [report("a", text, names=[("Norvik", None, "organisation")], language=language)])
    found = ask(question)
    assert (found.answer, f"“{words}”" in found.notes[0]) == (None, True)


def test_without_a_reader_the_roles_of_two_parties_are_not_sure(backend, models, ask):
    names = [(name, None, "organisation") for name in ("Norvik", "Zorvex")]
    texts = ["Zorvex kaufte die Werft von Norvik.", "Zorvex kaufte nun die Werft von Norvik."]
    shelve(backend, [report(str(at), text, names=names, language="de") for at, text in enumerate(texts)])
    found = ask("Wer kaufte die Werft von Zorvex?")
    assert (found.is_sure, "which of two parties" in found.notes[0]) == (False, True)


@pytest.mark.parametrize(
    ("asked", "written", "kind", "is_same"),
    [
        ("Zorvex Bank", "Zorvex Insurance", "organisation", False),
        ("Zorvex Bank", "Zorvex Group", "organisation", True),
        ("Zorvex Airlines", "Zorvex Airways", "organisation", True),
        ("Tom Zorvex", "Lena Zorvex", "person", False),
        ("Tom Zorvex", "Thomas Zorvex", "person", True),
        ("Billionaire Ivo Zorvex", "Ivo Zorvex", "person", True),
        ("Zorvex Holdings", "Zorvex", "organisation", True),
        ("Ivo Zorvexx", "Ivo Zorvex", "person", True),
        ("Ivo Quill", "Ivo Zorvex", "person", False),
        ("Senator Zorvex", "Lena Zorvex", "person", True),
    ],
)
def test_what_is_said_of_a_namesake_is_no_answer(backend, models, ask, asked, written, kind, is_same):
    text = f"{written} paid a fine of $40 million. Zorvex has a bank."
    shelve(
        backend,
        [report("a", text, names=[(written, None, kind)]), report("b", "Tom Zorvexx Quill, billionaire: airlines.")],
    )
    assert ask(f"How much was the fine that {asked} paid?").answer == ("$40 million" if is_same else None)


@pytest.mark.parametrize(
    ("question", "expects"),
    [
        ("Didn’t Zorvex pay the fine?", None),
        ("Won't Zorvex pay the fine?", None),
        ("In 2024, was Zorvex fined?", None),
        ("Can you tell me who bought the shipyard?", "party"),
        ("Do you know when the shipyard was sold?", "time"),
    ],
)
def test_a_question_of_yes_or_no_is_told_from_a_polite_one(question, expects):
    assert read_words(question, datetime(2025, 3, 1, tzinfo=UTC)).expects == expects
