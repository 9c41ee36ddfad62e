"""A typed name against texts in which the name finder found nothing, or something wrong."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.messages import Entity, Mention
from hermes.names.forms import read_name
from hermes.names.resolver import Resolver
from hermes.names.spotting import Names, common_names
from hermes.ports.backend import Backend
from hermes.ports.index.entries import key_fields
from hermes.settings import Settings
from hermes_ops.context import open_directory
from tests.documents import tagged

FILLER = "The weather was mild, and the roads were clear. " * 30


@pytest.fixture(scope="module")
def resolve(tmp_path_factory):
    with Backend(Settings(home=tmp_path_factory.mktemp("names"))) as backend:
        return Resolver(open_directory(backend)).resolve


def finds(party, document):
    return not party.keys.isdisjoint(key_fields(document)["key"])


@pytest.mark.parametrize("before", ["", FILLER], ids=["short", "long"])
@pytest.mark.parametrize(
    ("typed", "naming", "other"),
    [
        ("Shell plc", "Shell was ordered to pay.", "It was a shell company. Shell fragments lay about."),
        ("Delta Air Lines, Inc.", "Delta cancelled its flights.", "Delta Dental grew. Delta said so."),
        ("Delta Dental", "She sued Delta Dental of Ohio.", "Airline Delta cancelled its flights."),
        ("Bank of New York Mellon Corp", "BNY Mellon grew.", "The Federal Reserve Bank of New York met."),
        ("Bank of Tarnwick", "The Bank of Tarnwick met.", "The Federal Reserve Bank of Tarnwick met."),
        ("Anchor Ltd", "Brewer Anchor is for sale.", "Anchor tenants are leaving."),
        ("Toys at Work plc", "Toys at Work grew.", "Few keep toys at work."),
        ("Harrow & Finch LLP", "Auctioneer Harrow and Finch has moved.", "Jo Finch lives in Harrow."),
        ("Zörvex Präzision GmbH & Co. KG", "ZOERVEX PRAEZISION OPENS NEW PLANT", "Ida Zörvex won. Zörvex smiled."),
        ("Zorvex Logistics Ltd", "The haulier Zorvex is hiring.", "The town of Zorvex has a fair."),
        ("Tarnwick Lane Bakeries Ltd", "Tarnwick Lane said that its sales rose.", "They closed Tarnwick Lane."),
        ("ООО Зорвекс", "It belongs to Zorveks.", "It belongs to Norveks."),
        ("Zorvex Inc. d/b/a Fjordlink", "Fjordlink added a ferry.", "A fjord link was built."),
        ("$ZRVX", "The firm (NYSE: ZRVX) grew.", "The form ZRVX is due."),
        ("Quillby, Robert J.", "Chief Executive Bob Quillby left.", "Robert K. Quillby left."),
        ("Wexcombe Building Society", "They sued Wexcombe last year.", "A barn in Wexcombe was sold."),
        ("QUILLBY Anna Marie", "They met Anna Marie Quillby.", "They met Marie Quillby."),
        ("Greg Quillby", "To: Quillby, Greg\n", "To: Quillby, Anne\n"),
        ("Yevgeniy Zorvetskiy", "Evgeny Zorvetsky was held.", "Irina Zorvetskaya was held."),
        ("Quillby-Adams, Grace", "They met Grace Quillby-Adams.", "They met Grace Adams."),
        ("Kim Jae-hyun", "They met Jae-hyun Kim.", "They met Jae-won Kim."),
        ("UAB Zorvita", "They fined Zorvita.", "They fined Norvita."),
        ("M/s Zorveer Textiles Pvt. Ltd.", "They raided Zorveer Textiles.", "They raided Zorveer Dental."),
        ("Zorkaya Tekstil Sanayi ve Ticaret A.Ş.", "They sued Zorkaya Tekstil.", "They met Ali Zorkaya."),
        ("Shenzhen Zorxin Optoelectronics Co., Ltd.", "They sued Zorxin Optoelectronics.", "Shenzhen grew."),
        ("Tarnwick Harbour Dev. Corp.", "They sued Tarnwick Harbor Development.", "Tarnwick Harbour is deep."),
        ("Leeds Community Healthcare Ltd", "They sued Leeds Community Healthcare.", "Community Healthcare grew."),
        ("Zorvex Water Ltd", "Customers of Zorvex want refunds.", "The people of Zorvex want a fair."),
        ("Quillby, Andrew James", "They met A.J. Quillby.", "They met A.K. Quillby."),
        ("ZRVX LN Equity", "The firm (LSE: ZRVX) grew.", "The firm (NYSE: ZRVX) grew."),
        ("Mohammed Al-Qurashani", "They met Muhammad al-Kurashani.", "They met Fatima al-Qurashani."),
    ],
)
def test_a_party_is_found_where_the_finder_missed_it_and_not_elsewhere(resolve, typed, naming, other, before):
    assert [finds(resolve(typed), tagged("a", before + text)) for text in (naming, other)] == [True, False]


@pytest.mark.parametrize(
    ("typed", "title", "how"),
    [
        ("Boeing", "Boeing", "title"),
        ("THE BOEING COMPANY", "Boeing", "name"),
        ("Amazon", "Amazon (company)", "name"),
        ("Toyota Motor Co., Ltd.", "Toyota", "legal name"),
        ("Deutsche Lufthansa AG", "Lufthansa", "legal name"),
        ("Lufthansa Logistics AG", "Lufthansa", "short name"),
        ("Hon Hai Precision Industry Co., Ltd.", "Foxconn", "short name"),
        ("William H. Gates III", "Bill Gates", "name"),
        ("NFLX", "Netflix", "ticker"),
        ("FBI", "Federal Bureau of Investigation", "name"),
        ("US", "United States", "name"),
        ("Q30", "United States", "Wikidata id"),
        ("Dimon, Jamie", "Jamie Dimon", "name"),
        ("Daimler AG", "Mercedes-Benz Group", "name"),
        ("Prudential ($PRU)", "Prudential Financial", "ticker"),
    ],
)
def test_a_name_means_its_page(resolve, typed, title, how):
    assert ([each.title for each in resolve(typed).meanings], resolve(typed).how) == ([title], how)


@pytest.mark.parametrize(
    "typed", ["Apple Plumbing LLC", "Amazon Roofing Inc.", "Oxford Ltd", "Dyson Roofing Ltd", "Target Systems Ltd"]
)
def test_a_private_firm_is_not_taken_for_its_famous_namesake(resolve, typed):
    assert resolve(typed).meanings == ()


def test_a_firm_is_found_where_it_was_linked_to_a_person(resolve):
    def document(text):
        start = text.index("Marlowe")
        mention = Mention(start, start + 7, "Christopher Marlowe", None, "person", 0.6)
        return tagged("a", text, mentions=[mention], entities=[Entity("Christopher Marlowe", None, "person")])

    texts = ("The testing firm Marlowe grew.", "A play by Marlowe opened.")
    assert [finds(resolve("Marlowe Ltd"), document(text)) for text in texts] == [True, False]


def test_unlinked_names_are_counted_under_one_form():
    people = ["Louise", "Kitchen", "Kitchen, Louise", "LOUISE KITCHEN", "Louise J. Kitchen", "Ms Louise Kitchen"]
    people += ['Louise "Lou" Kitchen', "Louise These"]
    people.append("Louise Kitchen COO Zorvex")
    entities = [Entity(name, None, "person", linked=False) for name in people]
    assert set(common_names(entities, [])) == {"Louise Kitchen"}
    assert common_names(entities[:1], ["Kitchen, Louise"]) == ["Louise Kitchen"]
    assert common_names(entities[:1], ["louise.kitchen@example.com"]) == ["Louise Kitchen"]
    assert common_names(entities[:1], ["Louise Kitchen", "Louise Vale"]) == ["Louise"]
    firms = [Entity(name, None, "organisation", linked=False) for name in ("Zorvex", "Zorvex Holdings Ltd.")]
    assert common_names(firms, []) == ["Zorvex", "Zorvex"]


PIECES = ["The", "Zorvex", "of", "&", "Ltd", "S.A.", "Mr", "J.", "'s", "(Q1)", "($A)", "d/b/a", "Ö", "3M", "李", "e"]
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from([*PIECES, " ", " ", " ", ", ", "\n", "-"])).map("".join)


@given(TEXTS)
def test_any_text_can_be_typed_and_read(resolve, text):
    assert resolve(text).keys
    for _, _, span in Names(tagged("a", text, title=text)).located():
        assert span is None or 0 <= span[0] < span[1] <= len(text)


@given(
    st.sampled_from(["Zorvex", "Müller & Vale", "Blue Heron Foods"]), st.sampled_from([", Inc.", " S.p.A.", " Oyj Abp"])
)
def test_a_legal_form_and_capitals_make_no_difference(name, form):
    assert read_name(f"The {name}{form}".upper()).key == read_name(name).key


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("EZB", "European Central Bank"),
        ("BCE", "European Central Bank"),
        ("Banca centrale europea", "European Central Bank"),
        ("Mailand", "Milan"),
        ("États-Unis", "United States"),
        ("Münchener Rück AG", "Munich Re"),
        ("OMC", "Omnicom Group"),
        ("ADP", "ADP (company)"),
        ("$BCE", "BCE Inc."),
    ],
)
def test_a_local_name_means_the_same_page_unless_english_has_as_good_a_claim(resolve, typed, title):
    assert [each.title for each in resolve(typed).meanings] == [title]


def test_a_firm_with_an_everyday_name_is_not_the_body_that_is_called_so(resolve):
    assert resolve("Consulta S.r.l.").meanings == ()


@pytest.mark.parametrize("before", ["", FILLER], ids=["short", "long"])
@pytest.mark.parametrize(
    ("language", "typed", "naming", "other"),
    [
        ("de", "Müller Bau GmbH", "Die Müller Bau GmbH ist pleite.", "Herr Müller leitet den Bau."),
        ("de", "Müller Bau GmbH", "Gestern hat Müller Bau Insolvenz angemeldet.", "Die Müller Bau Service GmbH lebt."),
        ("de", "Müller Bau GmbH", "Der Müller-Bau-Chef schweigt.", "Der Müller-Chef schweigt."),
        ("de", "Müller Bau GmbH", "Sie prüft Müller Baus Bilanz.", "Sie prüft Müllers Bau."),
        ("de", "Nordische Zorvexwerft AG", "Er führt die Nordischen Zorvexwerft.", "Die Südliche Zorvexwerft baut."),
        ("de", "Autohaus Zorvex e.K.", "Der Chef des Autohauses Zorvex schweigt.", "Das Autohaus schweigt."),
        ("de", "Nordtech AG", "Dann kam Nordtechs neuer Chef.", "Die Nordtechnik wächst."),
        ("de", "Nordtech AG", "Der Nordtech-Chef schweigt.", "Der Chef schweigt."),
        ("de", "Weber & Zorvex KG", "Er klagt gegen Weber und Zorvex KG.", "Er klagt gegen Weber."),
        ("de", "Sonnenhof GmbH", "Die Baufirma Sonnenhof ist pleite.", "Er kauft einen Sonnenhof."),
        ("de", "Basis GmbH", "Sie verklagt die Basis GmbH.", "Auf Basis der Zahlen gilt das. Basis ist der Plan."),
        ("de", "Zorvex AG", "Im Fall Zorvex wird ermittelt.", "Dann kam Wendelin Zorvex dazu."),
        ("de", "Jan Zorvet", "Sie traf Jan Zorvets Anwalt.", "Sie traf Jan Zorvets in Ulm."),
        ("fr", "Ormavex SA", "L'Ormavex licencie.", "L'Ormavexie licencie."),
        ("fr", "Marlowe SAS", "Il dirige la société Marlowe depuis peu.", "Il lit Marlowe depuis peu."),
        ("it", "Zorvex Costruzioni S.p.A.", "La Zorvex Costruzioni è fallita.", "Le costruzioni sono ferme."),
        ("tr", "Zorvex Lojistik A.Ş.", "Mahkeme, Zorvex Lojistik'e ceza verdi.", "Lojistik'e ceza yok."),
        ("pl", "Zorvex", "Klienci skarżą się na opłaty Zorvexu.", "Klienci skarżą się na opłaty Zorvexii."),
        ("pl", "Zorvex Logistyka sp. z o.o.", "Sąd ukarał firmę Zorvex Logistyka.", "Logistyka jest droga."),
    ],
)
def test_a_party_is_found_in_the_forms_of_another_language(resolve, language, typed, naming, other, before):
    documents = [tagged("a", before + text, language=language) for text in (naming, other)]
    assert [finds(resolve(typed), document) for document in documents] == [True, False]


@given(st.text(alphabet="ADGabemnsÄü -&.'\n", max_size=40))
def test_any_german_text_gives_names_that_lie_within_it(text):
    for _, start, end, _ in Names(tagged("a", text + " des AG", language="de")).in_text:
        assert 0 <= start < end <= len(text) + len(" des AG")
