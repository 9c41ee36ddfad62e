import json

import pytest

from hermes_nlp.kb.build.builder import Options, build
from hermes_nlp.linking.explanation import Explainer

BASKETBALL = "Jordan scored 40 points as the Chicago Bulls beat the Utah Jazz, said Scottie Pippen."


def test_the_example_of_the_slides(analyse):
    gates, french = analyse("B. Gates married Melinda French on January 1, 1994.").document.mentions
    assert (gates.start, gates.end, gates.entity, gates.qid, gates.type) == (0, 8, "Bill Gates", "Q5284", "person")
    assert (french.start, french.end, french.type) == (17, 31, "person")


@pytest.mark.parametrize("mode", ["exact", "minhash", "lsh"])
def test_the_other_names_decide_the_sense(links, monkeypatch, mode):
    monkeypatch.setenv("HERMES_LINK_MODE", mode)
    assert links(BASKETBALL)["Jordan"] == "Michael Jordan"
    assert links("Refugees from Syria and Iraq crossed into Jordan, near Amman.")["Jordan"] == "Jordan"


def test_the_region_after_a_town_decides_which_it_is(links):
    assert links("She moved to Portland, Maine, last year.") == {"Portland": "Portland, Maine", "Maine": "Maine"}


def test_a_stranger_is_not_the_famous_person(links):
    assert links("Wendeline Merkel sells flowers. Merkel is 30.") == {"Wendeline Merkel": None, "Merkel": None}
    assert links("Ask Thompson in accounts about it.") == {"Thompson": None}


def test_names_of_one_entity_are_one_entity(analyse):
    document = analyse("The United States grew, but U.S. exports fell.").document
    assert [entity.name for entity in document.entities] == ["United States"]
    assert len(document.mentions) == 2


def test_the_threshold_is_a_setting(analyse, monkeypatch):
    monkeypatch.setenv("HERMES_LINK_THRESHOLD", "1")
    [mention] = analyse("Rain fell in Georgia.").document.mentions
    assert (mention.entity, mention.type) == (None, "place")


def test_a_long_text_is_linked_to_its_end(analyse):
    syllables = ["Bar", "Cor", "Dun", "Fen", "Gal", "Hob", "Kel", "Lun", "Mor", "Pim"]
    filler = " ".join(
        f"Mr. {a}{b.lower()}{c.lower()} said no." for a in syllables for b in syllables for c in syllables
    )
    document = analyse(f"{filler} {BASKETBALL}").document
    assert len(document.entities) > 1000
    assert "Chicago Bulls" in [mention.entity for mention in document.mentions[-4:]]


@pytest.mark.parametrize(
    ("language", "unlinked"), [("sv", {}), ("it", {"Angela Merkel": None})], ids=["alone", "with a finder"]
)
def test_another_language_is_linked_by_its_own_anchors(language, unlinked, links, tmp_path, monkeypatch):
    pages = {
        f"Pagina {n}": "La [[Banca di Velmora]] ha sede a [[Velmora]]. Ogni casa ha una [[porta]]." for n in range(30)
    }
    pages |= dict.fromkeys(("Banca di Velmora", "Velmora", "Porta"), "Una voce.")
    xml = "".join(
        f"<page><title>{title}</title><ns>0</ns><id>{n}</id><revision><text>{text}</text></revision></page>\n"
        for n, (title, text) in enumerate(pages.items(), 1)
    )
    (tmp_path / "it.xml").write_text(f'<mediawiki xml:lang="{language}">\n<siteinfo></siteinfo>\n{xml}</mediawiki>\n')
    build([tmp_path / "it.xml"], tmp_path / "kb", Options())
    monkeypatch.setenv("HERMES_KB", str(tmp_path / "kb"))
    found = links(
        "Ieri Angela Merkel ha aperto la porta della Banca di Velmora, nell'antica Velmora.", language=language
    )
    assert found == {"Banca di Velmora": "Banca di Velmora", "Velmora": "Velmora"} | unlinked
    assert links("Angela Merkel spoke.") == {"Angela Merkel": "Angela Merkel"}


def test_an_explanation_agrees_with_the_annotator_and_names_the_voters(analyse, settings):
    jordan = Explainer(settings).explain(BASKETBALL)[0]
    mention = analyse(BASKETBALL).document.mentions[0]
    best, *others = jordan.candidates
    assert (jordan.entity, best.entity, best.score) == (mention.entity, mention.entity, mention.score)
    assert "Jordan" in [candidate.entity for candidate in others]
    # LSH misses a related pair now and then, by the chance of the hashes, so not every one need vote.
    assert set() < {voter.name for voter in best.voters} <= {"Chicago Bulls", "Utah Jazz", "Scottie Pippen"}
    assert sum(candidate.score for candidate in jordan.candidates) <= 1.005


def test_explain_prints_candidates_and_reasons(hermes):
    printed = hermes("explain", f"{BASKETBALL} Marta Quillfeather watched.").stdout
    assert "Jordan → Michael Jordan" in printed
    assert "Marta Quillfeather → not linked" in printed
    assert "the knowledge base does not have this name" in printed
    [line] = hermes("explain", "-", "--name", "utah", "--json", stdin=BASKETBALL).stdout.splitlines()
    assert json.loads(line)["entity"] == "Utah Jazz"


def test_explain_detects_the_language(hermes):
    assert "Mailand → Milan" in hermes("explain", "Die Bank zieht im Herbst nach Mailand um.").stdout


def test_explain_reads_a_stored_document(hermes):
    hermes("push", "--wait", "-", stdin=json.dumps({"title": "Norway votes", "text": BASKETBALL, "language": "en"}))
    document_id = json.loads(hermes("search", "--json").stdout)["id"]
    first = json.loads(hermes("explain", document_id[:12], "--json").stdout.splitlines()[0])
    assert (first["entity"], first["mentions"][0]["in_title"]) == ("Norway", True)
    assert "no document has this id" in hermes("explain", "0123456789ab", status=1).stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dear Georgia,\nthe file is attached. Georgia, do sign it.", {"Georgia": None}),
        ("Hi Madison and Charlotte, see below. Cheers, Chad", dict.fromkeys(("Madison", "Charlotte", "Chad"))),
        ("We land in Paris.\n\nKind regards,\nVictoria\n", {"Paris": "Paris", "Victoria": None}),
        ("Hello London!", {"London": "London"}),
        ("Little has changed as regards Paris, he said.", {"Paris": "Paris"}),
    ],
)
def test_whoever_a_letter_greets_or_is_signed_by_is_no_place(links, text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "He has high blood pressure (BP), and BP is checked daily.",
        "Computed tomography (CT) found nothing.",
        "Apple pie is best with cream, so slice the apple thinly.",
        "Please send it ASAP, FYI the CFO needs the KPI by EOD.",
    ],
)
def test_everyday_words_and_their_abbreviations_are_no_names(links, text):
    assert links(text) == {}


def test_an_acronym_in_brackets_may_still_be_a_name(links):
    assert links("They asked the oil firm (BP) for help.")["BP"] == "BP"
    assert links("They asked the federal bureau of investigation (FBI) for help.")["FBI"]


def test_a_hyphen_may_join_two_people(links):
    assert links("Merkel-Macron plan fails") == {"Merkel": "Angela Merkel", "Macron": "Emmanuel Macron"}
    assert links("Later Obama-Smith said she was tired.") == {"Obama-Smith": None}


def test_an_explanation_says_why_a_known_name_has_no_candidates(settings):
    georgia, _, wife = Explainer(settings).explain("Dear Georgia, Donald Trump came. Mrs. Trump stayed at home.")
    assert "greeted" in georgia.reason
    assert "only to a man" in wife.reason


def test_a_state_in_a_list_is_no_town_in_the_next(links):
    assert links("The tour stops in Texas, New Jersey and Ohio.")["Texas"] == "Texas"
    assert links("Storms hit Arkansas, Kansas, Illinois and Iowa.")["Kansas"] == "Kansas"


@pytest.mark.parametrize("text", ["It starts at 5 p.m. CT on Friday.", "It was sent on Sun, 31 Jan 2016."])
def test_a_part_of_a_time_is_no_name(links, text):
    assert links(text) == {}


def test_a_known_name_may_end_in_an_everyday_word(links):
    assert links("He joined the U.S. military.") == {"U.S. military": "United States Armed Forces"}


def test_the_dateline_washington_is_the_capital(links):
    assert links("WASHINGTON − Farmers in Iowa and Montana will get help.")["WASHINGTON"] == "Washington, D.C."


@pytest.mark.parametrize("text", ['Her album "Pink Harbours" came out in May.', "They read the Quarnby Bible aloud."])
def test_one_word_of_an_unknown_title_is_not_linked(links, text):
    assert not any(links(text).values())
