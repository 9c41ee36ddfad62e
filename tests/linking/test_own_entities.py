import csv
import json

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from hermes.errors import UsageError
from hermes_nlp.linking.entity_file import OwnEntity, add_entity, read_entities, write_entities
from hermes_nlp.linking.explanation import Explainer

HEADER = "name,aliases,type,related,rule\n"
ZORVEX = OwnEntity("Zorvex Société", ("Zorvex", "ZVX"), "organisation", ("Rotterdam",))


def record_correction(settings, name, entity):
    add_entity(settings, OwnEntity(entity or "", (name,), rule="always" if entity else "never"))


@pytest.fixture
def write(home):
    def run(rows, header=HEADER, encoding="utf-8"):
        home.mkdir(exist_ok=True)
        (home / "entities.csv").write_text(header + rows, encoding=encoding)
        return home / "entities.csv"

    return run


def test_own_names_are_linked_in_any_spelling_and_language(analyse, links, write):
    write("Zorvex Société,Zorvex|ZVX,organisation,,\n")
    assert set(links("Shares of ZVX fell. Is zorvex societe safe? #Zorvex").values()) == {"Zorvex Société"}
    assert links("They sued Zorvex Inc. today.") == {"Zorvex Inc.": "Zorvex Société"}
    [entity] = analyse("Akcje firmy Zorvex spadły.", language="pl").document.entities
    assert (entity.name, entity.qid, entity.type, entity.linked) == ("Zorvex Société", None, "organisation", True)


def test_an_alias_is_not_found_in_a_common_word_or_a_longer_name(links, write):
    write("Project Harvest,Harvest,other,,\nMercury Desk,Mercury,organisation,,\n")
    assert links("The harvest was late.") == {}
    assert links("We delayed Harvest again.") == {"Harvest": "Project Harvest"}
    assert links("Freddie Mercury sang.") == {"Freddie Mercury": "Freddie Mercury"}


def test_a_short_acronym_needs_its_capitals(links, write):
    write("Integrated Tools,IT|US|BEN|LA,organisation,,\n")
    assert "Integrated Tools" not in links("It is late, so Ben will tell us.").values()
    assert links("Elle ouvre la porte.", language="fr") == {}
    assert links("IT said that BEN rose. #ben") == dict.fromkeys(("IT", "BEN", "#ben"), "Integrated Tools")


def test_a_title_in_another_letter_case_is_still_the_page(links, write):
    write("NVIDIA,Team Green,company,,\nGoldman sachs,Goldie,,,\n")
    assert set(links("Team Green and Nvidia hired Goldie.").values()) == {"Nvidia", "Goldman Sachs"}


def test_the_comma_before_a_legal_form_makes_no_difference(links, write):
    write('"Zorvex, Inc.",,,,\nBrindle Ltd,,,,\n')
    assert set(links("They sued Zorvex Inc and Brindle, Ltd today.").values()) == {"Zorvex, Inc.", "Brindle Ltd"}


def test_related_entities_decide_between_an_own_sense_and_a_known_one(links, write):
    write("Amazon Ferries,Amazon,organisation,Rotterdam|Marta Quillfeather,\nMarta Quillfeather,,person,,\n")
    assert links("Amazon said that Marta Quillfeather would lead it.")["Amazon"] == "Amazon Ferries"
    assert links("Amazon said it would leave Rotterdam.")["Amazon"] == "Amazon Ferries"
    assert links("Amazon, Google and Microsoft fell, Jeff Bezos said.")["Amazon"] == "Amazon (company)"


def test_an_own_entity_votes_for_those_related_to_it(settings, write):
    write("Zorvex,,organisation,Georgia (country),\n")
    georgia = Explainer(settings).explain("Zorvex opened an office in Georgia.")[1]
    country = next(candidate for candidate in georgia.candidates if candidate.entity == "Georgia (country)")
    assert country.voters[0].name == "Zorvex"
    assert country.vote == max(candidate.vote for candidate in georgia.candidates)


def test_a_sense_can_be_overridden_or_blocked(analyse, links, write):
    write("Bank of England,Fed,,,always\nFrance,France,,,never\n,Norway,,,never\nJapan,,,,never\n")
    found = links("The Fed met envoys from France, Norway, Japan and Peru.")
    assert (found["Fed"], found["Norway"], found["Japan"], found["Peru"]) == ("Bank of England", None, None, "Peru")
    assert found["France"] != "France"
    assert (
        analyse("The Fed met.").document.mentions[0].qid == analyse("The Bank of England met.").document.mentions[0].qid
    )


def test_a_namesake_of_another_type_does_not_get_the_pages_id(analyse, write):
    write("Norway,,organisation,,\n")
    [entity] = analyse("We hired Norway.").document.entities
    assert (entity.name, entity.qid, entity.type) == ("Norway", None, "organisation")


def test_corrections_reach_a_running_annotator_and_the_last_holds(analyse, links, settings):
    text = "Talks were held in Paris."
    version = analyse(text).document.versions["linking"]
    for entity in ("Paris, Texas", None, "Paris", "Our Paris office"):
        record_correction(settings, "Paris", entity)
        assert links(text) == {"Paris": entity}
    assert analyse(text).document.versions["linking"] != version


@pytest.mark.parametrize(("heading", "cell"), [("collections", "hr|legal"), ("Collection", '"HR, Legal"')])
def test_a_row_holds_only_in_the_collections_that_it_names(analyse, links, write, heading, cell):
    text = "Talks were held in Paris."
    untouched = analyse(text).document
    write(f"Our Paris office,Paris,always,{cell}\n", f"name,aliases,rule,{heading}\n")
    assert [links(text, collection=name)["Paris"] for name in ("hr", "legal")] == ["Our Paris office"] * 2
    assert analyse(text).document == untouched


def test_a_file_broken_under_a_running_annotator_leaves_the_entities_as_they_were(links, write, caplog):
    write("Zorvex,,organisation,,\n")
    assert links("They sued Zorvex.") == {"Zorvex": "Zorvex"}
    path = write("Zorvex,,spaceship,,\n")
    assert links("They sued Zorvex.") == {"Zorvex": "Zorvex"}
    assert "line 2: 'spaceship' is not a type" in caplog.text
    path.unlink()
    assert links("They sued Zorvex.") == {"Zorvex": None}


@pytest.mark.parametrize(
    ("header", "rows", "encoding"),
    [
        (
            "Our clients\n\nName;Aliases;Type;Related entities;Notes\n",
            "Zorvex Société;Zorvex|ZVX;Company;Rotterdam;x\n;;;;\n",
            "cp1252",
        ),
        ("TYPE\tNAME\tALIAS\tRELATED\r\n", "Organization\tZorvex Société\tZorvex; ZVX\tRotterdam", "utf-16"),
    ],
)
def test_a_file_is_read_and_added_to_as_people_save_it(settings, write, header, rows, encoding):
    path = write(rows, header, encoding)
    assert read_entities(path) == [ZORVEX]
    record_correction(settings, "Z, Inc.", "Zorvex Société")
    assert read_entities(path) == [ZORVEX, OwnEntity("Zorvex Société", ("Z, Inc.",), rule="always")]
    assert rows.splitlines()[0] in path.read_text(encoding="utf-8-sig")


def test_a_list_of_names_alone_can_be_added_to(settings, write):
    path = write("Zorvex, Inc.\n", "name\n")
    record_correction(settings, "Fed", None)
    assert read_entities(path) == [OwnEntity("Zorvex, Inc."), OwnEntity("", ("Fed",), rule="never")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Zorvex,,,,sometimes", "'sometimes' is not a rule"),
        (",Zorvex,,,", "the name is missing"),
        ('Zorvex,"Quill, Marta",,,', "may be one alias or several"),
        ("Zorvex,--,,,", "'--' is not a name"),
        ("Z" * 300, "longer than the limit"),
    ],
)
def test_a_wrong_row_is_named_with_its_cause(write, row, cause):
    with pytest.raises(UsageError, match=f"entities.csv line 2: .*{cause}"):
        read_entities(write(row))


@examples(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text("=+@-'\",; aé", max_size=6).map(lambda text: " ".join(f"{text}x".split())))
def test_any_name_comes_back_and_is_no_formula(settings, name):
    record_correction(settings, name, name)
    path = settings.home / "entities.csv"
    assert read_entities(path)[-1] == OwnEntity(name, (name,), rule="always")
    assert not any(cell.startswith(tuple("=+@-")) for row in csv.reader(path.read_text().splitlines()) for cell in row)
    rows = [OwnEntity(name, (name,), "person", (name, name), "never", ("hr", "legal"))]
    write_entities(copy := path.with_name("copy.csv"), rows)
    assert read_entities(copy) == rows


def test_a_row_is_not_added_where_it_would_break_the_file(settings):
    path, content = settings.home / "entities.csv", 'name,aliases,"notes\nZorvex,ZVX,\n'
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    with pytest.raises(UsageError, match="quotation mark"):
        record_correction(settings, "ECB", "England and Wales Cricket Board")
    assert path.read_text() == content


def test_a_missing_file_that_was_asked_for_is_an_error(hermes, monkeypatch):
    monkeypatch.setenv("HERMES_ENTITIES", "gone.csv")
    assert "gone.csv cannot be read" in hermes("explain", "Paris", status=2).stderr


def test_the_entity_commands(hermes):
    hermes("entity", "add", "Zorvex Société", "--alias", "Zorvex", "--alias", "ZVX", "--type", "organisation")
    assert "an entity of your own" in hermes("entity", "link", "Fed", "Fedora Desk").stderr
    hermes("entity", "block", "Paris")
    assert "is not a name" in hermes("entity", "block", "", status=2).stderr
    assert [json.loads(line)["rule"] for line in hermes("entity", "list", "--json").stdout.splitlines()] == [
        "vote",
        "always",
        "never",
    ]
    printed = hermes("explain", "ZVX told the Fed about it in Paris.").stdout
    assert all(line in printed for line in ("ZVX → Zorvex Société", "Fed → Fedora Desk", "Paris → not linked"))


def test_the_commands_may_name_collections(hermes):
    assert "in hr, legal." in hermes("entity", "block", "Paris", "--collection", "HR", "--collection", "legal").stderr
    assert "only in: hr, legal" in hermes("entity", "list").stdout
    assert "Paris → Paris" in hermes("explain", "We met in Paris.").stdout
    assert "Paris → not linked" in hermes("explain", "We met in Paris.", "--collection", "hr").stdout
    printed = hermes("annotate", "--only", "linking", "--collection", "hr", stdin='{"text": "We met them in Paris."}')
    assert [mention["entity"] for mention in json.loads(printed.stdout)["mentions"]] == [None]
