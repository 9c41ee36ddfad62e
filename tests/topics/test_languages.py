"""Topics in other languages than English, and the glosses that they rest on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_nlp.dictionary import gloss, gloss_any
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.text.words import word_hash
from tests.topics.test_topics import EXAMPLES, OWN, labels

LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")
TRANSLATIONS = {
    "labour": (
        "Die Busfahrer streiken am Freitag für höhere Löhne und bessere Schichten.",
        "Les chauffeurs de bus feront grève vendredi pour leurs salaires.",
        "Los conductores de autobús irán a la huelga el viernes por sus salarios.",
        "Gli autisti degli autobus scioperano venerdì per i salari, dicono i sindacati.",
        "Os motoristas farão greve na sexta-feira por melhores salários.",
        "De vakbonden kondigen een staking aan voor hogere lonen.",
    ),
    "health": (
        "Ein Impfstoff hat die Infektionen bei älteren Patienten verringert.",
        "Un vaccin a réduit les infections chez les patients âgés.",
        "Una vacuna ha reducido las infecciones entre los pacientes mayores.",
        "Un vaccino ha ridotto le infezioni tra i pazienti anziani.",
        "Uma vacina reduziu as infecções entre os pacientes idosos.",
        "Een vaccin heeft het aantal infecties bij oudere patiënten verlaagd.",
    ),
}
OWN_ABROAD = """
[Schifffahrt]
description = "Frachtschiffe, Häfen, Container und die Preise für Fracht"

[apiculture]
examples = ["Les abeilles ont donné moins de miel.", "The bees left the hive, and there is no honey."]

[Gaspreisdeckelrechner]
description = "Unser Produkt, der Gaspreisdeckelrechner"
"""


def glosses(text, language):
    return gloss(tokenise(text), language).word.tolist()


def hashes(words):
    return [word_hash(word) for word in words.split()]


@pytest.mark.parametrize("label", TRANSLATIONS)
@pytest.mark.parametrize("place", range(len(LANGUAGES)), ids=LANGUAGES)
def test_a_translation_has_the_topic_of_the_english_text(label, place):
    assert labels(TRANSLATIONS[label][place], language=LANGUAGES[place])[0] == labels(EXAMPLES[label])[0]


@pytest.mark.parametrize(
    ("language", "text"), [("de", "Hallo Ivo, bis später. Danke!"), ("fr", "Salut, merci et à demain !")]
)
def test_small_talk_has_no_topic(language, text):
    assert labels(text, language=language) == []


@pytest.mark.parametrize(
    ("language", "text", "english"),
    [
        ("de", "Gift", "poison"),
        ("fr", "pain", "bread"),
        ("de", "Bußgeld BUSSGELD", "fine fine"),
        ("de", "Geldwäschestreik", "money laundering strike"),
        ("de", "Insolvenzenen", "bankruptcy"),
        ("de", "Zorvatex, 12", "Zorvatex , 12"),
    ],
)
def test_a_word_is_glossed_whole_by_its_parts_or_as_it_is_spelt(language, text, english):
    assert glosses(text, language) == hashes(english)


@given(st.text() | st.lists(st.sampled_from(["geld", "wäsche", "s", "strom", "ß", " "])).map("".join))
def test_every_token_has_glosses_in_order(text):
    tokens = tokenise(text)
    found = gloss(tokens, "de").token.tolist()
    assert found == sorted(found)
    assert set(found) == set(range(len(tokens.arrays.word)))


@pytest.mark.parametrize(
    "text", ["", "Zorvatex", "Gift cards", "Die casting", "Pain relief", "Nokia, Siemens, Renault"]
)
def test_english_and_names_are_not_taken_for_another_language(text):
    assert gloss_any(tokenise(text)) is None


@pytest.mark.parametrize(
    ("definitions", "language", "text", "expected"),
    [
        (OWN, "de", "Das Schiff wartete eine Woche vor dem Hafen, um seine Fracht zu entladen.", {"shipping"}),
        (OWN, "es", "Cría abejas en el tejado y vende la miel.", {"beekeeping"}),
        (OWN, "it", "Qualcuno ha provato Zorvatex?", {"Zorvatex"}),
        (OWN, "de", TRANSLATIONS["health"][0], set()),
        (OWN_ABROAD, "en", "The vessel waited a week outside the port to unload its cargo.", {"Schifffahrt"}),
        (OWN_ABROAD, "de", "Sie hält Bienen auf dem Dach und verkauft den Honig.", {"apiculture"}),
        (OWN_ABROAD, "en", "Has anyone tried Gaspreisdeckelrechner yet?", {"Gaspreisdeckelrechner"}),
        (OWN_ABROAD, "en", EXAMPLES["sport"], set()),
    ],
    ids=lambda value: "" if value in (OWN, OWN_ABROAD) else None,
)
def test_own_topics_in_any_language_are_found_in_any_other(tmp_path, definitions, language, text, expected):
    (own := tmp_path / "topics.toml").write_text(definitions, encoding="utf-8")
    assert set(labels(text, language=language, own=own)) - set(EXAMPLES) == expected
