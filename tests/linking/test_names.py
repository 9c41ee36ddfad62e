import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.errors import BadItemError
from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from tests.documents import tagged


def names(analysis):
    document = analysis.document
    return [((document.title if m.in_title else document.text)[m.start : m.end], m.type) for m in document.mentions]


def followed(analysis):
    """Each mention's words, with the name of its entity."""
    entities = [analysis.document.entities[place].name for place in analysis.mention_entities]
    return [(words, entity) for (words, _), entity in zip(names(analysis), entities, strict=True)]


def test_unknown_names_are_typed_and_kept_unlinked(analyse):
    analysis = analyse("Chief Executive Marta Quillfeather said Zorvex Holdings Ltd would open a plant in Brindlewick.")
    expected = [("Marta Quillfeather", "person"), ("Zorvex Holdings Ltd", "organisation"), ("Brindlewick", "place")]
    assert names(analysis) == expected
    assert [(e.name, e.type) for e in analysis.document.entities if not e.linked] == expected
    assert all(mention.entity is None for mention in analysis.document.mentions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Germany Warns Of Slower Growth As Exports Fall", {"Germany": "Germany"}),
        ("ANGELA MERKEL VISITS FRANCE FOR TALKS", {"ANGELA MERKEL": "Angela Merkel", "FRANCE": "France"}),
        ("Microsoft's profit and Japan’s exports rose.", {"Microsoft": "Microsoft", "Japan": "Japan"}),
        ("so proud of #BarackObama today", {"#BarackObama": "Barack Obama"}),
        ("just saw barack obama on tv", {"barack obama": "Barack Obama"}),
        ("Sales in the U.S. fell, AT&T said.", {"U.S.": "United States", "AT&T": "AT&T"}),
        ("The London-based lender grew.", {"London": "London"}),
        ("See https://example.com/France/Obama or write to paris@example.com today.", {}),
        ("Inflation is high. Banks lend money, and an apple a day is cheap.", {}),
    ],
)
def test_names_however_they_are_written(links, text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The plan came from Gen. Quillfeather.", [("Quillfeather", "person")]),
        ("Sen. Marta Quillfeather, D-VA, said no.", [("Marta Quillfeather", "person"), ("VA", "place")]),
        ("The Senator left. She lives in Brindlewick, Calif.", [("Brindlewick", "place"), ("Calif.", "place")]),
        ("They thanked Marta Quillfeather Foundation.", [("Marta Quillfeather Foundation", "organisation")]),
        ("It fell in December 2015, and again in December. On Friday it rose.", []),
        ("He taught at Cornell University. and left", [("Cornell University", "organisation")]),
        ("Iran Denies Any New Tax Plan Or Peace Process", [("Iran", "place")]),
    ],
)
def test_where_a_name_begins_and_ends(analyse, text, expected):
    assert names(analyse(text)) == expected


def test_a_handle_is_one_name(analyse):
    assert names(analyse("thanks @marta_quill77 for the tip")) == [("@marta_quill77", "person")]
    assert [words for words, _ in names(analyse("@marta @orrin thanks"))] == ["@marta", "@orrin"]


def test_a_long_run_of_capitalised_words_is_no_name(analyse):
    found = names(analyse("Zorvex " + "Holdings " * 200 + "Ltd said so."))
    assert [words for words, _ in found if len(words.split()) > 20] == []


def test_a_name_does_not_run_from_the_title_into_the_text(analyse):
    analysis = analyse("Quillfeather said no.", title="A day with Marta")
    assert [words for words, _ in names(analysis)] == ["Marta", "Quillfeather"]
    assert [mention.in_title for mention in analysis.document.mentions] == [True, False]


@pytest.mark.parametrize(
    ("text", "short", "full"),
    [
        ("Bill Gates spoke in Seattle. Mr. Gates then left.", "Gates", "Bill Gates"),
        ("Wendeline Obama runs a bakery. Obama said trade was slow.", "Obama", "Wendeline Obama"),
        ("Tobiah Jordan runs a bakery. Jordan said trade was slow.", "Jordan", "Tobiah Jordan"),
        ("Ottilie van Brakel resigned. Later van Brakel said she was tired.", "van Brakel", "Ottilie van Brakel"),
        ("Zorvex Shipping Ltd made a loss. Shares of Zorvex fell.", "Zorvex", "Zorvex Shipping Ltd"),
        ("Apple Lane Dairy Inc. makes cheese. Apple said it would grow.", "Apple", "Apple Lane Dairy Inc."),
        ("The Fenwick Bakers Institute (FBI) met. The FBI wants cheaper flour.", "FBI", "Fenwick Bakers Institute"),
        ("The European Central Bank met. The ECB kept rates.", "ECB", "European Central Bank"),
        ("Ottilie Quarnby resigned. Later O. Quarnby said she was tired.", "O. Quarnby", "Ottilie Quarnby"),
        ("Tobiah Quarnby Jr. resigned. Later Quarnby said he was tired.", "Quarnby", "Tobiah Quarnby Jr."),
        ("Tobiah al-Quarnby resigned. Later Quarnby said he was tired.", "Quarnby", "Tobiah al-Quarnby"),
    ],
)
def test_a_short_form_follows_the_full_name(analyse, text, short, full):
    assert followed(analyse(text))[-1] == (short, full)


def test_an_acronym_is_not_the_surname_with_its_letters(links):
    assert links("Kim Jong Un spoke on Monday. The U.N. met in New York.")["U.N."] == "United Nations"


def test_a_surname_that_is_used_as_a_place_stays_one_there(analyse):
    text = "Tobiah Jordan runs a bakery. He was born in Jordan. Jordan said trade was slow."
    assert followed(analyse(text))[1:] == [("Jordan", "Jordan"), ("Jordan", "Tobiah Jordan")]


@pytest.mark.parametrize(
    ("name", "entity"),
    [("Joe R. Biden", "Joe Biden"), ("Nvidia Holdings, Inc.", "Nvidia"), ("UniCredit S.p.A.", "UniCredit")],
)
def test_a_name_is_found_without_what_is_often_left_off(links, name, entity):
    assert links(f"A spokesman for {name} said so on Monday.") == {name: entity}


def test_mr_and_mrs_tell_apart_those_who_share_a_surname(analyse):
    both = followed(analyse("Hillary Clinton and Bill Clinton arrived. Mr. Clinton waved, and Mrs. Clinton spoke."))
    assert [entity for _, entity in both[2:]] == ["Bill Clinton", "Hillary Clinton"]
    one = analyse("Donald Trump arrived. Mrs. Trump stayed at home.").document.mentions
    assert [mention.entity for mention in one] == ["Donald Trump", None]


def test_a_headline_follows_the_text(analyse):
    analysis = analyse("Wendeline Obama, a baker, has won a prize.", title="Obama wins prize")
    assert followed(analysis) == [("Obama", "Wendeline Obama"), ("Wendeline Obama", "Wendeline Obama")]
    assert not analysis.document.entities[0].linked


def test_a_place_is_not_taken_for_a_short_form(links):
    assert links("Tobiah Jordan is a baker. He was born in Jordan, near Syria.")["Jordan"] == "Jordan"
    assert links("China Widget Corp makes toys. Wages in China are rising.")["China"] == "China"


def test_an_everyday_adjective_is_no_short_form_of_a_body(links):
    found = links("The Federal Reserve met on Monday. Federal debt is rising, it said.")
    assert [words for words, entity in found.items() if entity == "Federal Reserve"] == ["Federal Reserve"]


def test_salience_favours_the_title_frequency_and_an_early_place(analyse):
    text = "Talks began in Peru. Chile objected, and Chile left. " + "Nothing came of it. " * 30 + "Norway paid."
    entities = analyse(text, title="Chile walks out").document.entities
    assert [entity.name for entity in entities] == ["Chile", "Peru", "Norway"]
    assert 1 >= entities[0].salience > entities[1].salience > entities[2].salience > 0


def test_targets_become_mentions_in_place_of_found_names(analyse):
    analysis = analyse("Angela Merkel liked the soup in France.", [(24, 28), (7, 13), (32, 38)], title="Lunch")
    assert [(m.start, m.end) for m in analysis.document.mentions] == [(7, 13), (24, 28), (32, 38)]
    assert [m.entity for m in analysis.document.mentions][1:] == [None, "France"]


@pytest.mark.parametrize("target", [(3, 4), (5, 5), (4, 99), (-2, 3)])
def test_a_target_that_holds_no_words_is_refused(analyse, target):
    with pytest.raises(BadItemError, match="is not a stretch of words"):
        analyse("One two", [target])


def test_a_target_is_a_mention_in_a_language_with_no_models(analyse):
    [mention] = analyse("Ceny ropy znowu rosną.", [(5, 9)], language="pl").document.mentions
    assert (mention.start, mention.end, mention.entity) == (5, 9, None)


@pytest.mark.parametrize("language", ["pl", "tr", None])
def test_known_names_are_found_in_a_language_with_no_models(links, language):
    found = links("Boeing zapłaci karę. Angela Merkel i NATO: sprawę bada Deutsche Bank.", language=language)
    assert found == {name: name for name in ("Boeing", "Angela Merkel", "NATO", "Deutsche Bank")}
    assert links("Wczoraj Trump skrytykował Google.", language=language)["Trump"] == "Donald Trump"


def test_an_english_name_is_not_taken_from_a_word_of_a_language_with_no_models(links):
    assert links("Ford bywa płytki. Sale są puste. To nie PO ani Ten Pan.", language="pl") == {}


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    return Pipeline(Settings(home=tmp_path_factory.mktemp("home")), ["linking"])


WORDS = "To:|By|Getty|Facebook|on|Follow|Visa|was|Moody|Obama|Bank of|U.S.|Inc.|Jr.|The|the|New York|B.|van|FBI|'s|\n\n"
PIECES = [*WORDS.split("|"), *":;/&()#@-.,_7中éİ\n", *" " * 12]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@given(texts, texts)
def test_mentions_are_in_order_and_agree_with_tokens_and_entities(pipeline, title, text):
    analysis = pipeline.analyse(tagged("a", text, title=title))
    document, spans = analysis.document, analysis.mention_tokens.tolist()
    assert all(before[1] <= after[0] for before, after in itertools.pairwise(spans))
    assert set(analysis.mention_entities.tolist()) == set(range(len(document.entities)))
    for mention, span, place in zip(document.mentions, spans, analysis.mention_entities, strict=True):
        entity = document.entities[place]
        assert (mention.start, mention.end) == analysis.tokens.span(*span)
        assert mention.entity == (entity.name if entity.linked else None)
        assert 0 <= mention.score <= 1
        assert 0 < entity.salience <= 1


@given(texts, st.integers(0, 60), st.integers(1, 20), st.sampled_from(["en", "de"]))
def test_any_target_is_kept_exactly(pipeline, text, start, length, language):
    text = text[:start].ljust(start) + "x" + text[start:].ljust(length)
    document = pipeline.analyse(tagged("a", text, language=language), [(start, start + length)]).document
    assert [(m.start, m.end) for m in document.mentions if m.start < start + length and start < m.end] == [
        (start, start + length)
    ]
