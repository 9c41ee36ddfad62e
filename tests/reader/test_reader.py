"""The careful reader, through the pipeline and with the shipped model."""

import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes.settings import Settings
from hermes_nlp.models import MODELS
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.validation import accept, checked_copy
from tests.documents import tagged

PLAIN = "The committee will meet again in May, and its report covers the year to June. " * 12


@cache
def pipeline(reading="careful"):
    return Pipeline(Settings(reading=reading))


def analyse(text, title=None, reading="careful", targets=(), language="en"):
    return pipeline(reading).analyse(tagged("1", text, title=title, language=language), targets)


def risks(*given, **options):
    document = analyse(*given, **options).document
    return [(document.words(document.mentions[risk.mention]), risk.type, risk.stage) for risk in document.risks]


def events(document):
    return [
        (each.type, each.sentence, {role.role: document.words(role) for role in each.roles}) for each in document.events
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Airbus sued Boeing over a patent.", [("Boeing", "lawsuit", "charged")]),
        ("Prosecutors charged Martin Keller with fraud, the FBI said.", [("Martin Keller", "fraud", "charged")]),
        ("Martin Keller was acquitted of bribery on Monday.", [("Martin Keller", "corruption", "cleared")]),
        ("Siemens is accused of paying bribes, which it denies.", [("Siemens", "corruption", "alleged")]),
        ("Toyota opened a plant in Texas.", []),
        ("Starbucks brings back free refills.", []),
        ("We lease 80 vans from Toyota.", []),
        ("Anyone who joins this wave of domestic terrorism against Toyota dealers will go to prison.", []),
        ("Prosecutors filed charges of terrorism against Martin Keller.", [("Martin Keller", "terrorism", "charged")]),
        ("Hackers stole customer data in an attack on Toyota.", [("Toyota", "cyber", "established")]),
        ("Thieves stole the jewels from Cartier, and the Metropolitan Police arrested two men.", []),
    ],
)
def test_a_risk_goes_to_the_party_at_fault_with_its_stage(text, found):
    assert risks(text) == found


def test_a_party_has_one_risk_of_a_type_at_its_furthest_stage():
    text = "Martin Keller was charged with fraud in May. Keller was convicted of fraud on Monday."
    [risk] = analyse(text).document.risks
    assert (risk.stage, risk.sentence) == ("established", 1)


def test_who_is_named_does_not_change_the_result():
    documents = [analyse(f"{name} was questioned about the loan.").document for name in ("Donald Trump", "Tom Hanks")]
    assert documents[0].risks == documents[1].risks
    assert documents[0].entities[0].sentiment == documents[1].entities[0].sentiment


def test_a_title_gives_risks_and_events_with_no_sentence():
    document = analyse(PLAIN, "Regulators fine Boeing $20 million over misleading customers").document
    assert [(risk.type, risk.sentence) for risk in document.risks] == [("regulatory", None)]
    assert events(document) == [("fine", None, {"party": "Boeing"})]


def test_an_event_that_a_pattern_found_too_is_given_once_with_its_details():
    assert events(analyse("Boeing was fined $20 million.").document) == [
        ("fine", 0, {"party": "Boeing", "amount": "$20 million"})
    ]


def test_words_that_stand_for_a_name_are_traced_to_it():
    assert events(analyse("Angela Keller has led the club since 2010. She resigned.").document) == [
        ("resignation", 1, {"person": "Angela Keller"})
    ]
    text = "Barclays has branches in Kenya, Reuters said. The bank was fined for money laundering."
    assert risks(text) == [("Barclays", "money laundering", "established")]


def test_a_pronoun_that_could_be_either_of_two_people_accuses_neither():
    assert risks("Martin Keller had lunch with Paul Brandt. He was later convicted of fraud.") == []


def test_a_pronoun_after_someone_with_no_name_does_not_accuse_the_speaker():
    assert risks("A man was held on Monday, said Paul Brandt. He was later convicted of fraud.") == []


def test_a_country_has_no_risk_even_as_a_target():
    assert risks("Switzerland was accused of fraud.", targets=[(0, len("Switzerland"))]) == []


@pytest.mark.parametrize(
    ("language", "opening", "cued"),
    [
        ("de", "Siemens baut Züge.", "Der Konzern steht unter Geldwäscheverdacht."),
        ("fr", "Siemens construit des trains.", "Le groupe a été condamné pour blanchiment."),
        ("es", "Siemens fabrica trenes.", "La empresa fue condenada por blanqueo de capitales."),
        ("it", "Siemens costruisce treni.", "L'azienda è stata condannata per riciclaggio."),
    ],
)
def test_each_language_has_its_cues_and_references(language, opening, cued):
    text = f"{'Eins, deux, tres, quattro. ' * 20}{opening} {cued}"
    assert [found[:2] for found in risks(text, language=language)] == [("Siemens", "money laundering")]


def test_another_language_gets_events():
    document = analyse("Microsoft kauft Nokia für fünf Milliarden Euro.", language="de").document
    assert events(document) == [("acquisition", 0, {"target": "Nokia", "buyer": "Microsoft"})]


def test_an_own_type_of_event_replaces_the_readers(tmp_path):
    (own := tmp_path / "events.toml").write_text('[events.fine]\npatterns = ["culprit:<name> got a ticket"]')
    text = "Boeing was fined $20 million. Airbus got a ticket."
    document = Pipeline(Settings(events=own), ["facts"]).analyse(tagged("1", text)).document
    assert events(document) == [("fine", 1, {"culprit": "Airbus"})]


def test_tone_is_the_readers_where_it_has_read():
    sold = analyse("Toyota has sold millions of hybrids").document
    settled = analyse("Johnson & Johnson settles for $20m to avoid opioid trial").document
    assert sold.entities[0].sentiment.score > 0
    assert settled.entities[0].sentiment.label == "negative"


def test_boilerplate_is_no_evidence():
    text = f"{PLAIN}Like us on Facebook, the best and most wonderful page!"
    targets = [(text.index("Facebook"), text.index(", the best"))]
    assert analyse(text, reading="fast", targets=targets).document.entities[0].sentiment.label == "positive"
    [facebook] = analyse(text, targets=targets).document.entities
    assert (facebook.sentiment.score, facebook.evidence) == (0, None)


def test_which_sentences_are_read():
    text = f"{PLAIN}Boeing makes jets. Airbus was convicted of fraud. A man was convicted of fraud."
    boeing = [(len(PLAIN), len(PLAIN) + len("Boeing"))]
    assert list(analyse(text, "Siemens in May").reading.sentences) == [-1, 13]
    assert list(analyse(text, targets=boeing).reading.sentences) == [12, 13]
    assert list(analyse(text, reading="thorough").reading.sentences) == list(range(15))
    assert analyse(text, language="fi").reading is None
    posts = (pipeline().analyse(tagged("1", words, kind="post")) for words in ("What a day", "Boeing, what a day"))
    assert [list(post.reading.sentences) for post in posts] == [[], [0]]


def test_every_sentence_about_a_watched_entity_is_read():
    analysis = Pipeline(Settings(), ["linking"]).analyse(tagged("1", f"{PLAIN}Boeing makes jets."))
    analysis.watched = [0]
    pipeline().annotators["reader"].annotate([analysis])
    assert list(analysis.reading.sentences) == [12]


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_fast_finds_no_risks_and_loads_no_model():
    assert risks("Airbus sued Boeing over a patent.", reading="fast") == []
    code = (
        "import sys; from hermes.settings import Settings; from hermes_nlp.pipeline import Pipeline;"
        "Pipeline(Settings(reading='fast')); print({'onnxruntime', 'tokenizers'} & set(sys.modules))"
    )
    assert python(code) == "set()"


def test_telemetry_is_off_before_the_runtime_is_loaded(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = (
        "import os, sys\n"
        "def show(event, given):\n"
        "    if event == 'import' and given[0] == 'onnxruntime': print(os.environ.get('ORT_DISABLE_TELEMETRY'))\n"
        "sys.addaudithook(show)\n"
        "import hermes_nlp.reader.model"
    )
    assert python(code) == "1"


def test_the_model_keeps_to_its_size():
    assert sum(file.stat().st_size for file in (MODELS / "reader").iterdir()) <= 45_000_000


PIECES = [
    "Boeing ",
    "Angela Keller ",
    "She ",
    "the bank ",
    "was fined ",
    "quit",
    ". ",
    "\n",
    "😀",
    "x" * 900,
    "a, " * 70,
    '"',
]
TEXTS = st.lists(st.sampled_from([*PIECES, "Like us on Facebook. ", "</s>"]), max_size=10).map("".join)


@settings(max_examples=60)
@given(TEXTS, TEXTS)
def test_any_text_gives_a_valid_document_whatever_else_is_in_the_batch(text, title):
    analysis = analyse(text, title)
    batch = [(tagged("2", "Airbus sued Boeing."), ()), (tagged("1", text, title=title), ())]
    assert pipeline().analyse_many(batch)[1].document == analysis.document
    accept(analysis, checked_copy(analysis.document), ())
