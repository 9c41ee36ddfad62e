"""Questions about what someone said. The documents are as an earlier release stored them: with no quotations."""

import re

import pytest

from hermes_answers.questions import read_words
from hermes_answers.speech import asked_speech
from hermes_ops.quotations import with_quotations
from tests.documents import FETCHED, at, shelve, tagged

RATES = (
    'Jerome Powell spoke on Monday.\n\n"Inflation is still too high," he said.\n\n"The weather is fine," Powell said.'
    '\n\n"Inflation is dead and gone," Donald Trump said.'
)


def report(name, text, day="2025-03-01", **fields):
    return tagged(name, text, published=at(f"{day}T00:00Z"), **fields)


@pytest.mark.parametrize(
    ("question", "speaker", "words"),
    [
        ("What did Jerome Powell say about interest rates?", "Jerome Powell", ("interest", "rates")),
        ("What has the Fed chair Jerome Powell said on inflation?", "Jerome Powell", ("inflation",)),
        ("What did the Bank of England say?", "Bank of England", ()),
        ("What did a lawyer for Donald Trump say about bail?", "lawyer for Donald Trump", ("bail",)),
        ("Was sagte Ursula von der Leyen über Zölle?", "Ursula von der Leyen", ("Zölle",)),
        ("Was hat Merz zur Rente gesagt?", "Merz", ("Rente",)),
        ("Qu'a dit Dominique de Villepin sur la guerre ?", "Dominique de Villepin", ("guerre",)),
        ("Qu’est-ce que Macron a dit de l'Ukraine ?", "Macron", ("Ukraine",)),
        ("¿Qué dijo el Banco de España sobre la vivienda?", "Banco de España", ("vivienda",)),
        ("Cosa ha detto Meloni sull'immigrazione?", "Meloni", ("immigrazione",)),
        ("Che cosa ha detto Luigi Di Maio sui dazi?", "Luigi Di Maio", ("dazi",)),
    ],
)
def test_the_speaker_and_the_topic_are_read(question, speaker, words):
    speech = asked_speech(read_words(question, FETCHED))
    assert (speech.speaker, speech.topic.words) == (speaker, words)


@pytest.mark.parametrize("question", ["Who said that rates would fall?", "What did Powell say he would cut?"])
def test_other_questions_are_left_alone(question):
    assert asked_speech(read_words(question, FETCHED)) is None


@pytest.mark.parametrize("is_old", [True, False])
def test_only_that_speakers_words_on_that_topic_are_given(either_backend, backend, settings, ask, is_old):
    document = report("a", RATES)
    shelve(backend, [document if is_old else with_quotations(settings, document)])
    found = ask("What did Jerome Powell say about inflation?")
    (passage,) = found.passages
    assert (found.answer, found.is_sure) == ("Inflation is still too high", True)
    assert [RATES[passage.start + start : passage.start + end] for start, end in passage.marks] == [found.answer]
    assert "quotations of Jerome Powell" in found.notes[0]


def test_the_newest_comes_first_unless_a_time_is_asked_for_and_a_repeat_comes_once(backend, ask):
    earlier = '"Inflation will soon pass," Jerome Powell said.'
    shelve(backend, [report("a", RATES), report("b", earlier, "2021-06-01"), report("c", earlier, "2021-06-02")])
    assert [each.document for each in ask("What did Jerome Powell say about inflation?").passages] == ["a", "c"]
    assert ask("What did Jerome Powell say about inflation in 2021?").answer == "Inflation will soon pass"


def test_a_surname_that_several_bear_gets_no_short_answer(backend, settings, ask):
    said = {"a": '"The harbour is safe," Anna Varnholt said.', "b": '"The harbour is lost," Thomas Varnholt said.'}
    shelve(backend, [with_quotations(settings, report(*each)) for each in said.items()])
    assert ask("What did Varnholt say about the harbour?", "id:a").answer == "The harbour is safe"
    found = ask("What did Varnholt say about the harbour?")
    assert (found.answer, len(found.passages)) == (None, 2)
    assert "several speakers" in found.notes[0]


def test_with_no_quotation_that_is_said_and_no_answer_is_sure(backend, models, ask):
    shelve(backend, [report("a", "Jerome Powell did not say why Norvik bought the harbour shipyard.")])
    found = ask("What did Jerome Powell say about the harbour shipyard?")
    assert found.passages
    assert not found.is_sure
    assert "No direct quotation of Jerome Powell fits the question." in found.notes


@pytest.mark.parametrize(
    ("language", "text", "question"),
    [
        ("de", "„Die Rente ist sicher“, sagte Olaf Scholz am Montag.", "Was sagte Olaf Scholz zur Rente?"),
        ("fr", "« La retraite est sûre », a déclaré Emmanuel Macron.", "Qu'a dit Emmanuel Macron sur la retraite ?"),
        ("es", "«La vivienda es un derecho», dijo Pedro Sánchez.", "¿Qué dijo Pedro Sánchez sobre la vivienda?"),
        ("it", "«I dazi sono un errore», ha detto Giorgia Meloni.", "Cosa ha detto Giorgia Meloni sui dazi?"),
    ],
)
def test_other_languages_in_which_an_earlier_release_found_no_names(backend, ask, language, text, question):
    shelve(backend, [report("a", text, language=language)])
    assert ask(question).answer == re.search("[„«] ?(.*?) ?[“»]", text)[1]
