"""What is answered, and what is not. The models are made up: see ``made_up.py``."""

import pytest

from hermes.errors import UsageError
from hermes.messages import Entity, Mention, Time
from tests.documents import at, shelve, tagged

CHIEF = "Who is the chief executive of Zorvex?"
BUYER = "Who bought the harbour shipyard?"


def report(name, text, day="2025-03-01", names=(), **fields):
    """``names`` are its mentions: the words, the entity and the type of each."""
    mentions = [
        Mention(text.index(words), text.index(words) + len(words), entity, None, kind, 1)
        for words, entity, kind in names
    ]
    fields = {"source": f"{name}.example", "published": day and at(f"{day}T00:00Z"), "mentions": mentions} | fields
    return tagged(name, text, **fields)


def claims(found):
    return [(each.answer, each.sources, each.published and f"{each.published:%Y-%m-%d}") for each in found.claims]


def marked(passage):
    return [passage.text[start:end] for start, end in passage.marks]


def test_the_answer_is_quoted_from_its_passage(either_backend, backend, models, ask):
    text = "Rain is expected on the coast.\n\nOn Monday, Norvik bought the old harbour shipyard. It employs 300."
    shelve(backend, [report("a", text, title="A sale"), report("b", "Tarnwick opened a shop by the harbour.")])
    found = ask(BUYER)
    first = found.passages[0]
    assert (found.answer, found.is_sure, claims(found), found.notes) == (
        "Norvik",
        True,
        [("Norvik", 1, "2025-03-01")],
        [],
    )
    assert (first.document, first.title, first.source, marked(first)) == ("a", "A sale", "a.example", ["Norvik"])
    assert first.text == text[first.start : first.end] == text.partition("\n\n")[2]
    assert [first.text[start:end] for start, end in first.matches] == ["bought", "harbour", "shipyard"]


def test_with_no_answer_the_nearest_passages_are_given(backend, models, ask):
    shelve(backend, [report("a", "Nobody has bought the harbour shipyard.")])
    found = ask(BUYER)
    assert (found.answer, found.score, found.claims, len(found.passages)) == (None, 0, [], 1)


def test_sources_that_agree_count_for_more_and_copies_count_once(either_backend, backend, models, ask):
    text = "Norvik bought the shipyard."
    shelve(backend, [report("a", text), report("copy", text, duplicate_of="a"), report("wire", f"News.\n\n{text}")])
    shelve(backend, [report("again", "The shipyard was bought by Norvik.", source="a.example")])
    shelve(backend, [report(name, f"Norvik bought the shipyard ({name}).", source="a.example") for name in "xy"])
    alone = ask(BUYER, "source:a.example")
    assert (claims(alone)[0][1], claims(ask(BUYER, "id:a OR id:copy OR id:wire"))[0][1]) == (1, 1)
    assert ask(BUYER, "id:a").passages[0].copies == 1
    shelve(backend, [report("b", "It was Norvik that bought the shipyard.")])
    together = ask(BUYER, "source:a.example OR source:b.example")
    assert (claims(together)[0][1], together.score > alone.score) == (2, True)


def test_a_later_answer_replaces_an_earlier_however_often_that_was_given(backend, models, ask):
    old = [report(f"old{n}", f"Tom Vale is chief executive of Zorvex, {n} said.", "2023-01-10") for n in range(3)]
    shelve(backend, [*old, report("new", "Ana Brook is now chief executive of Zorvex.", "2023-06-01")])
    found = ask(CHIEF)
    assert (found.answer, found.is_sure) == ("Ana Brook", True)
    assert [(each.answer, each.is_overtaken) for each in found.claims] == [("Ana Brook", False), ("Tom Vale", True)]
    assert [marked(each) for each in found.passages[:2]] == [["Ana Brook"], ["Tom Vale"]]
    assert claims(ask(CHIEF, asked="2023-05-31")) == [("Tom Vale", 3, "2023-01-10")]
    assert ask(CHIEF, asked="2023-06-01").answer == "Ana Brook"


def test_the_old_answer_is_shown_however_many_newer_passages_there_are(backend, models, ask):
    new = [report(f"new{n}", f"Ana Brook is chief executive of Zorvex, {n} said.") for n in range(9)]
    shelve(backend, [*new, report("old", "Tom Vale is the chief executive of Zorvex.", "2020-01-01")])
    assert [each.answer for each in ask(CHIEF, asked="2025-03-02").claims] == ["Ana Brook", "Tom Vale"]


def test_sources_that_disagree_are_both_shown_and_neither_is_sure(backend, models, ask):
    fines = {"a": "$40 million", "b": "$45 million"}
    shelve(backend, [report(name, f"Zorvex paid a fine of {fine}.") for name, fine in fines.items()])
    found = ask("How much was the fine that Zorvex paid?", limit=1)
    assert (sorted(each.answer for each in found.claims), found.is_sure) == (list(fines.values()), False)
    assert [marked(found.passages[each.passages[0]]) for each in found.claims] == [
        [each.answer] for each in found.claims
    ]


def test_this_week_means_the_week_of_asking(either_backend, backend, models, ask):
    shelve(backend, [report("a", "The volcano Etna erupted.", "2025-02-11")])
    shelve(backend, [report("b", "The volcano Hekla erupted, a big one.", "2025-03-04")])
    question = "Which volcano erupted this week?"
    assert [claims(ask(question, asked=day)) for day in ("2025-02-13", "2025-03-06")] == [
        [("Etna", 1, "2025-02-11")],
        [("Hekla", 1, "2025-03-04")],
    ]
    later = ask(question, asked="2025-06-01")
    assert (later.answer, later.notes) == (None, ["The nearest passage is of another time than “this week”."])


def test_a_year_in_the_question_prefers_the_passage_that_names_it(backend, models, ask):
    def erupted(name, year, day):
        text = f"In {year} the volcano {name} erupted."
        named = Time(3, 7, "DATE", str(year), at(f"{year}-01-01T00:00Z"), at(f"{year + 1}-01-01T00:00Z"))
        return report(name, text, day, times=[named])

    shelve(backend, [erupted("Etna", 2019, "2024-01-01"), erupted("Hekla", 2000, "2025-01-01")])
    assert claims(ask("Which volcano erupted in 2019?")) == [("Etna", 1, "2024-01-01")]


def test_a_document_with_no_date_is_of_any_time(backend, models, ask):
    shelve(backend, [report("a", "Norvik bought the harbour shipyard.", None)])
    assert claims(ask(BUYER, asked="2001")) == [("Norvik", 1, None)]


def test_what_is_said_of_one_party_is_no_answer_about_another(backend, models, ask):
    shelve(backend, [report("a", "Ana Brook is the chief executive of Quarrel Foods.")])
    found = ask(CHIEF)
    assert (found.answer, found.notes) == (None, ["None of these documents names Zorvex."])


def test_a_sum_beside_the_name_is_no_answer_to_a_question_on_another_subject(backend, models, ask):
    shelve(backend, [report("a", "Zorvex bought a ship for $40 million.")])
    assert [ask(f"How much did Zorvex {words}?").answer for words in ("owe", "buy it for")] == [None, "$40 million"]


def test_a_name_is_found_under_another_of_its_names(backend, models, ask):
    text = "Ana Brook is chief executive at the Federal Bureau of Investigation."
    names = [("Federal Bureau of Investigation", "Federal Bureau of Investigation", "organisation")]
    shelve(backend, [report("a", text, names=names)])
    assert ask("Who is the chief executive of the FBI?").answer == "Ana Brook"


@pytest.mark.parametrize(
    "question",
    [
        "How many people bought the harbour shipyard?",
        "Which country bought the harbour shipyard?",
        "Who helped when Ana Brook bought the harbour shipyard?",
        "Has anyone bought the harbour shipyard?",
        "harbour shipyard bought",
    ],
)
def test_words_of_the_wrong_type_or_from_the_question_are_no_answer(backend, models, ask, question):
    shelve(
        backend, [report("a", "Ana Brook bought the harbour shipyard.", names=[("Ana Brook", "Ana Brook", "person")])]
    )
    found = ask(question)
    assert (found.answer, len(found.passages), ask(BUYER).answer) == (None, 1, "Ana Brook")


@pytest.mark.parametrize(
    ("language", "question", "text"),
    [
        ("de", "Wer kaufte die Werft von Zorvex?", "Die Firma Norvik kaufte die Werft von Zorvex."),
        ("fr", "Qui a acheté le chantier de Zorvex ?", "Le groupe Norvik a acheté le chantier de Zorvex."),
        ("es", "¿Quién compró el astillero de Zorvex?", "El grupo Norvik compró el astillero de Zorvex."),
        ("it", "Chi ha comprato il cantiere di Zorvex?", "Il gruppo Norvik ha comprato il cantiere di Zorvex."),
    ],
)
def test_outside_english_only_a_sentence_with_one_name_of_the_type_gives_an_answer(
    backend, models, ask, language, question, text
):
    names = [(name, None, "organisation") for name in ("Norvik", "Zorvex")]
    english = report("en", "Tarnwick bought the shipyard of Zorvex.")
    doubtful = report(
        "two", text.replace("Norvik", "Norvik, Brill,"), names=[*names, ("Brill", None, "person")], language=language
    )
    second = report("b", f"{text[:-1]} (2).", names=names, language=language)
    shelve(backend, [report("a", text, names=names, language=language), second, english, doubtful])
    found = ask(question, "-id:two")
    assert (found.answer, {each.language for each in found.passages}) == ("Norvik", {language})
    found = ask(question, "id:two")
    assert (found.answer, found.passages[0].document, "Outside English" in found.notes[0]) == (None, "two", True)


def test_names_lead_to_documents_in_another_language(either_backend, backend, models, ask):
    text = "Regen am Morgen.\n\nIn Lissabon streiken die Hafenarbeiter."
    fields = {
        "language": "de",
        "entities": [Entity("Lisbon", None, "place")],
        "names": [("Lissabon", "Lisbon", "place")],
    }
    shelve(backend, [report("de", text, **fields), report("other", "In Porto regnet es.", language="de")])
    assert [each.text for each in ask("Who is on strike in Lisbon?").passages] == [
        "In Lissabon streiken die Hafenarbeiter."
    ]


def test_without_the_models_there_are_passages_and_a_reason(backend, settings, ask):
    shelve(backend, [report("a", "The harbour is closed."), report("b", "Norvik bought the harbour shipyard.")])
    found = ask(BUYER)
    assert (found.answer, [each.document for each in found.passages]) == (None, ["b", "a"])
    assert f"{settings.answer_models} lacks" in found.notes[0]


def test_a_document_that_is_only_a_title_is_quoted(backend, models, ask):
    shelve(backend, [report("a", "", title="Norvik bought the harbour shipyard")])
    found = ask(BUYER)
    assert (found.answer, found.passages[0].in_title) == ("Norvik", True)


def test_an_empty_home_or_query_is_said_to_be_so(backend, ask):
    assert ask(BUYER).notes == ["There are no documents yet."]
    shelve(backend, [report("a", "Norvik bought the harbour shipyard.")])
    assert ask(BUYER, "kind:mail").notes == ["No document matches that query and time."]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["?!"], "Give a question"),
        (["Who " * 200], "longer than 500"),
        ([BUYER, "colour:red"], "colour"),
        ([BUYER, "", "soon"], "not a time"),
        ([BUYER, "", "2024..2025"], "is a range"),
        ([BUYER, "", "0001"], "year 1"),
        ([BUYER, "", None, 99], "from 1 to"),
    ],
)
def test_a_wrong_call_is_refused(ask, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        ask(*arguments)
