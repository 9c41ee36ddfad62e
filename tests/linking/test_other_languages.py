"""The name finders of languages other than English, on sentences that they were not trained on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes.settings import Settings
from hermes_nlp.linking import steps
from hermes_nlp.linking.languages import DEFAULT_LANGUAGE, described_languages, load_language
from hermes_nlp.pipeline import Pipeline
from tests.documents import tagged

LANGUAGES = [code for code in described_languages() if code != DEFAULT_LANGUAGE and load_language(code).name_finder]


@pytest.fixture(scope="module")
def names():
    """The words and the type of each mention of a person, an organisation or a place."""
    pipeline = Pipeline(Settings(reading="fast"), ["linking"])

    def run(language, text, title=None):
        mentions = pipeline.analyse(tagged("a", text, title=title, language=language)).document.mentions
        return [((title if m.in_title else text)[m.start : m.end], m.type) for m in mentions if m.type != "other"]

    return run


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Geschäftsführerin Marta Quellmann führt die Vantrel Logistik GmbH seit Jahren von Bremen aus."),
        ("fr", "L'avocate Marta Quellmann défend la société Vantrel Industries, installée à Rouen."),
        ("es", "La abogada Marta Quellmann defiende a la empresa Vantrel Holding, instalada en Bilbao."),
        ("it", "L'avvocato Marta Quellmann difende la società Vantrel Holding, che ha sede a Verona."),
    ],
)
def test_unknown_names_are_found_and_typed(names, language, text):
    found = names(language, text)
    assert [kind for _, kind in found] == ["person", "organisation", "place"]
    assert found[0][0] == "Marta Quellmann"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Gestern sprach VW-Chef Oliver Blume mit der Deutschen Bank.", ["VW", "Oliver Blume", "Deutschen Bank"]),
        ("de", "Volkswagens Absatz sinkt seit Monaten.", ["Volkswagens"]),
        ("de", "Die Ermittlungen wegen des Geldwäscheverdachts belasten den Vorstand der deutschen Firma.", []),
        ("de", "Das ist ein Brief von Olaf Scholz.", ["Olaf Scholz"]),
        ("fr", "Il dit qu'Airbus a reçu l’appui d’Emmanuel Macron.", ["Airbus", "Emmanuel Macron"]),
        ("fr", "L'Allemagne critique la Banque centrale européenne.", ["Allemagne", "Banque centrale européenne"]),
        ("fr", "Le discours de Marine Le Pen a déplu.", ["Marine Le Pen"]),
        ("es", "¿Lo sabía Pedro Sánchez? Lo publicó ayer El País.", ["Pedro Sánchez", "El País"]),
        ("it", "Dell’Eni si parla poco, dice Giorgia Meloni all'Ansa.", ["Eni", "Giorgia Meloni", "Ansa"]),
        ("it", "Lo ha deciso ieri la Banca centrale europea.", ["Banca centrale europea"]),
    ],
)
def test_a_name_is_cut_from_its_article_elision_or_compound(names, language, text, expected):
    assert [words for words, _ in names(language, text)] == expected


def test_a_name_is_found_again_where_nothing_shows_that_it_is_one(names):
    title, text = "Zarvantes caras", "Lo dijo ayer el ministro José Manuel Zarvantes."
    assert names("es", "Nada más.", title) == []
    assert names("es", text, title) == [("Zarvantes", "person"), ("José Manuel Zarvantes", "person")]


def test_a_finder_is_not_read_until_a_document_needs_it(monkeypatch):
    loaded, load = [], steps.load_models
    monkeypatch.setattr(steps, "load_models", lambda folder: loaded.append(folder) or load(folder))
    linkers = steps.Linkers(Settings())
    linkers.for_language("en")
    linkers.for_language("de")
    assert loaded == ["names", "names/de"]


_WORDS = [
    "Anna",
    "Quellmann",
    "Bank",
    "Zorvexbanks",
    "AG",
    "de",
    "l'",
    "ministère",
    "-",
    "«",
    "»",
    ". ",
    " ",
    " ",
    "\n",
]


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(LANGUAGES), st.lists(st.sampled_from(_WORDS), min_size=1).map("".join))
def test_names_are_stretches_of_the_text_in_order(names, language, text):
    rest = text
    for words, _ in names(language, text):
        assert words.strip() == words != ""
        assert words in rest
        rest = rest.partition(words)[2]


def test_a_firm_with_an_everyday_name_opens_a_headline(names):
    assert names("fr", "Casino cède ses entrepôts") == [("Casino", "organisation")]
    assert names("fr", "Carrefour ferme trois magasins") == [("Carrefour", "organisation")]
    assert names("fr", "Total des pertes : trois millions") == []


@pytest.mark.parametrize(
    ("language", "text", "surname"),
    [
        ("fr", "Bonjour Madame Morel, voici le devis. Cordialement,", "Morel"),
        ("fr", "M. Dupont a été mis en examen.", "Dupont"),
        ("de", "Hallo Frau Bosch, anbei der Vertrag.", "Bosch"),
        ("it", "Gentile signor Ferrari, le invio la fattura.", "Ferrari"),
    ],
)
def test_one_who_is_addressed_is_a_person_and_no_firm(names, links, language, text, surname):
    assert names(language, text) == [(surname, "person")]
    assert links(text, language=language) == {surname: None}


@pytest.mark.parametrize(
    ("language", "text"), [("es", "El BCE multa al Banco Santander"), ("it", "La Bce alza i tassi")]
)
def test_a_local_acronym_outweighs_its_rare_english_senses(links, language, text):
    assert "European Central Bank" in links(text, language=language).values()
