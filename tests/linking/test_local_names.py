"""One entity in every language."""

import shutil

import numpy as np
import pytest

from hermes.errors import HermesError
from hermes.settings import Settings
from hermes_nlp.kb import STARTER, KnowledgeBase, in_language, knowledge_bases, local_languages, local_names
from hermes_nlp.kb.build.builder import Options, build
from hermes_nlp.kb.pages import find_page, identify
from tests.kb.dumps import WIKI, dump


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("de", "Die EZB tagt in Mailand, und die USA warten.", ("EZB", "Mailand", "USA")),
        ("fr", "La BCE se réunit à Milan, et les États-Unis attendent.", ("BCE", "Milan", "États-Unis")),
        ("es", "El BCE se reúne en Milán, y Estados Unidos espera.", ("BCE", "Milán", "Estados Unidos")),
        (
            "it",
            "La Banca centrale europea si riunisce a Milano, e gli Stati Uniti aspettano.",
            ("Banca centrale europea", "Milano", "Stati Uniti"),
        ),
    ],
)
def test_a_local_name_is_linked_to_the_english_entity(links, language, text, names):
    titles = ("European Central Bank", "Milan", "United States")
    assert links(text, language=language) == dict(zip(names, titles, strict=True))


@pytest.mark.parametrize(
    ("language", "text", "written", "title"),
    [
        ("de", "Der Chef der Deutschen Bank tritt zurück.", "Deutschen Bank", "Deutsche Bank"),
        ("de", "Er rät der Europäischen Zentralbank ab.", "Europäischen Zentralbank", "European Central Bank"),
        ("de", "Gestern sank Volkswagens Gewinn.", "Volkswagens", "Volkswagen"),
        ("de", "Angela Merkel sprach. Viele lobten Merkels Rede.", "Merkels", "Angela Merkel"),
        ("de", "Öl floss in den Golf von Mexiko.", "Golf von Mexiko", "Gulf of Mexico"),
        ("es", "China responde a EE. UU. con aranceles.", "EE. UU.", "United States"),
        ("it", "Il Gruppo Generali alza il dividendo.", "Gruppo Generali", "Assicurazioni Generali"),
        ("fr", "L'AMF sanctionne un courtier.", "AMF", "Autorité des marchés financiers (France)"),
        ("es", "China firmó un acuerdo con Panamá.", "Panamá", "Panama"),
        ("de", "Der VW-Chef tritt zurück.", "VW", "Volkswagen"),
        ("de", "Der US-Präsident reist ab.", "US", "United States"),
        ("de", "Der Gewinn von Siemens steigt.", "Siemens", "Siemens"),
        ("fr", "La France exporte vers l'Allemagne.", "Allemagne", "Germany"),
        ("it", "Crescono gli utili dell'Eni e di Enel.", "Eni", "Eni"),
    ],
)
def test_an_inflected_name_is_the_same_name(links, language, text, written, title):
    found = {name.rstrip("."): entity for name, entity in links(text, language=language).items()}
    assert found[written.rstrip(".")] == title


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("de", "Der Prüfer Wendelin Zorvet schweigt. Das sagte Zorvets Anwalt.", "Wendelin Zorvet"),
        ("de", "Der Prüfer Jan Peters schweigt. Dann sagte Peters ab.", "Jan Peters"),
        ("es", "El auditor Juan Zorvales López dimitió. Ayer, Zorvales declaró ante el juez.", "Juan Zorvales López"),
    ],
)
def test_a_stranger_s_surname_follows_the_full_name(analyse, language, text, name):
    document = analyse(text, language=language).document
    assert ([entity.name for entity in document.entities], len(document.mentions)) == ([name], 2)


def test_an_english_name_that_is_an_everyday_word_is_not_linked(links):
    assert not any(links("Im Mai lag das Gift im Bad. Sein Chef war ein Fischer.", language="de").values())
    assert not any(links("Este año sale caro. Sale mal. Nacional es el plan.", language="es").values())


def test_a_local_name_means_nothing_in_english(links):
    assert not any(links("The EZB met in Mailand.").values())


def test_an_own_entity_is_found_in_every_case(links, settings):
    settings.home.mkdir(exist_ok=True)
    (settings.home / "entities.csv").write_text("name,aliases\nNordische Zorvexwerft,Nordtech\n")
    found = links("Er leitet die Kantine der Nordischen Zorvexwerft. Dann sank Nordtechs Umsatz.", language="de")
    assert found == dict.fromkeys(("Nordischen Zorvexwerft", "Nordtechs"), "Nordische Zorvexwerft")


@pytest.mark.parametrize("language", local_languages(STARTER))
def test_a_table_replaces_its_own_names_and_keeps_all_others(language):
    starter = KnowledgeBase(STARTER)
    table, both = local_names(starter, language), in_language(starter, language)
    assert np.array_equal(both.names.keys, np.union1d(starter.names.keys, table.names.keys))

    def senses(base, key):
        name = base.find_key(key)
        return base.candidates.entity[base.candidates.starts[name] : base.candidates.starts[name + 1]].tolist()

    for key in [*starter.names.keys[::997].tolist(), *table.names.keys[::29].tolist()]:
        assert senses(both, key) == senses(starter if table.find_key(key) is None else table, key)


def test_a_table_that_was_made_for_another_starter_is_refused(tmp_path):
    (tmp_path / "wiki.xml").write_bytes(dump(WIKI))
    other = build([tmp_path / "wiki.xml"], tmp_path / "kb", Options())
    shutil.copy(STARTER / "names-it.bin", tmp_path / "kb")
    with pytest.raises(HermesError, match=r"names-it\.bin was made for another"):
        in_language(other, "it")


def test_another_wikipedia_joins_the_same_entities(tmp_path):
    town, person = "{{Divisione amministrativa}}\nUna città.", "{{Bio}}\nUna persona."
    pages = {"Città del Duomo": town, "Londra": town, "Angela Merkel": person, "Boeing": person, "Berlino": town}
    pages |= {"Assicuratori londinesi": "Un mercato.", "Parigi": town}
    (tmp_path / "it.xml").write_bytes(dump(pages, "it"))
    (tmp_path / "page_props.sql").write_text(
        "INSERT INTO `page_props` VALUES (1,'wikibase_item','Q490',NULL),(5,'wikibase_item','Q999999999',NULL);\n"
        "-- Dump completed\n"
    )
    (tmp_path / "langlinks.sql").write_text(
        "INSERT INTO `langlinks` VALUES (6,'de','Boeing'),(6,'en','Lloyd\\'s of London'),(7,'en','Velmora');\n"
    )
    build([tmp_path], tmp_path / "kb", Options())
    base = knowledge_bases(Settings(kb=tmp_path / "kb"))["it"]
    assert [identify(base, base.find_title(title))[:2] for title in pages] == [
        ("Milan", "Q490"),  # By its id.
        ("London", "Q84"),  # By a local name.
        ("Angela Merkel", "Q567"),  # By its title and type.
        ("Boeing", None),  # Of another type.
        ("Berlino", "Q999999999"),  # With another id.
        ("Lloyd's of London", identify(base.join.english, base.join.english.find_title("Lloyd's of London"))[1]),
        ("Parigi", None),  # Its link is to a page that the starter lacks.
    ]
    assert find_page(base, "Milan") == base.find_title("Città del Duomo")
    assert find_page(base, "London", aliases=["Londra"]) == base.find_title("Londra")
