"""Words as people type them: the same on both indexes, in alerts, and in snippets."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hermes.ports.index.tantivy import matching
from hermes.query import analysis
from hermes.query.filters import Interpreter
from hermes.query.readings import readings
from hermes.query.tree import Words
from hermes.search.snippets import snippet
from tests.documents import tagged
from tests.ports.test_index import put

parse = Interpreter().parse

TEXTS = {
    "cpp": "We want C++ engineers, and some C++17.",
    "sharp": "Our C# engineers moved to .NET and ASP.NET.",
    "vitamin": "Vitamin C engineers mend a net, says fish.net at T junction.",
    "att": "AT&T's chief spoke of the S&P 500.",
    "spaced": "AT & T left the S&P500.",
    "tags": "Long $CAT #Apple #rust#golang",
    "pets": "A cat ate an apple, #apples they said, for US$5.",
    "dotted": "The U.S. economy and the U.S.-China talks.",
    "solid": "The US economy and the US-China talks.",
    "pronoun": "They gave us economy seats, and told us who won.",
    "hyphens": "Two F-16 jets got an e-mail order for COVID-19 tests from a start-up.",
    "joined": "Two F16 jets got an email order for Covid19 tests from a startup.",
    "decoys": "Not able to win 3-2, the rapist took a 380-seat jet with 1,250,000 others at 3.142 knots.",
    "grouped": "Some 250,000 people marched in İstanbul today.",
    "plain": "Some 250000 people marched in Istanbul today.",
    "aids": "Research on AIDS goes on.",
    "hearing": "Hearing aids are dear.",
    "aid": "Foreign aid fell, and nationalization with it.",
    "libya": "Qaddafi met Gadaffi.",
    "iban": "Pay to NL91 ABNA 0417 1643 00 by Friday, or call +44 (0)20 7946 0958.",
    "compact": "Pay to nl91abna0417164300 by Friday, or call 020-7946-0958.",
    "abroad": "Ring +49 207 9460958 or (713) 853-1234 about the $1.5 million fee.",
    "touching": "Ask Brook212-555-0134x12 about CO₂ per m².",
    "address": "Write to Ana.Brook [at] port [dot] example about the USD 1,500,000 fee.",
}
CORPUS = [
    *(tagged(name, text) for name, text in TEXTS.items()),
    tagged("german", "Rund 250.000 Menschen zahlten 1,5 Mio. Euro per E-Mail.", language="de"),
    tagged("compound", "Wegen Geldwäscheverdachts prüft die Krankenversicherung.", language="de"),
    tagged("parts", "Das Geld für die Wäsche zahlt keine Versicherung.", language="de"),
    tagged("french", "Quelque 250 000 personnes ont eu un café.", language="fr"),
    tagged("chinese", "美国出售F-16战机和C++软件 #军售", language="zh"),
    tagged("titled", "Nothing on trade.", title="Harbour e-mail on C# costs €40"),
]

MATCHES = {
    "Geldwäsche": "compound",
    "verdacht": "compound",
    "Versicherungen": "compound parts",
    "=Versicherung": "parts",
    "Sicherung": "",
    "C++": "cpp chinese",
    '"c++ engineers"': "cpp",
    "C#": "sharp titled",
    '"C engineers"': "cpp sharp vitamin",
    ".NET": "sharp",
    ".net": "sharp vitamin",
    "AT&T": "att spaced",
    "S&P500": "att spaced",
    '"S&P 500"': "att spaced",
    "S&P 500": "att spaced",
    "$CAT": "tags",
    "#apple": "tags",
    "#golang": "tags",
    "apple": "tags pets",
    "apple -#apple": "pets",
    "U.S. economy": "dotted solid",
    "US economy": "dotted solid",
    '"US economy"': "dotted solid",
    '"the U.S. economy"': "dotted solid",
    '"us economy"': "dotted solid pronoun",
    '"US" economy': "dotted solid",
    "US-China": "dotted solid",
    "U.S.-China": "dotted solid",
    "WHO": "",
    "F-16": "hyphens joined chinese",
    "f16": "hyphens joined chinese",
    "#军售": "chinese",
    "F16战机": "chinese",
    "emails": "hyphens joined german titled",
    "e-mail": "hyphens joined german titled",
    "mail": "hyphens german titled",
    '"F16 jets got an email order for covid19"': "hyphens joined",
    '"F-16 jets got an e-mail order for covid 19"': "hyphens joined",
    '"email tests"~4': "hyphens joined",
    '"order email"': "",
    '"a startup"': "hyphens joined",
    "notable OR therapist OR 32 OR A380 OR 3142": "",
    "250,000": "grouped plain german french",
    "250000": "grouped plain german french",
    '"some 250000 people"': "grouped plain",
    "1250000": "decoys",
    "İstanbul": "grouped plain",
    '"in istanbul today"': "grouped plain",
    "İST*": "grouped plain",
    "cafe\u0301": "french",
    "AIDS": "aids hearing aid",
    '"AIDS"': "aids hearing",
    "=aids": "aids hearing",
    "=AIDS": "aids",
    "=aid": "aid",
    '="hearing aid"': "",
    "=emails": "",
    "=email order": "hyphens joined",
    "nationalizat*": "aid",
    "Gaddafi~": "libya",
    "Kaddafy~1": "",
    "Qdadafi~1": "libya",
    "«people marched»": "grouped plain",
    "«marched people»": "",
    "title:harbour": "titled",
    "title:trade": "",
    'title:(C# "harbour email")': "titled",
    "e-mail -title:email": "hyphens joined german",
    "NL91ABNA0417164300": "iban compact",
    "NL91 ABNA 0417 1643 00": "iban compact",
    '"NL 91 ABNA 041 716 4300"': "iban compact",
    '"to NL91ABNA0417164300 by Friday"': "iban compact",
    "+442079460958": "iban compact",
    "+44 20 7946 0958": "iban compact",
    "02079460958": "iban compact abroad",
    "+1 (713) 853 1234": "abroad",
    "7138531234": "abroad",
    "ana.brook@port.example": "address",
    "$1,500,000": "abroad address",
    '"the $1.5m fee"': "abroad address",
    "€1.5m": "german",
    "has:iban": "iban compact",
    "2125550134": "touching",
    '"CO₂ per m²"': "touching",
    "has:phone -has:iban": "abroad touching",
    "has:email": "address",
    "has:amount": "pets abroad address german titled",
}
EXPECTED = {query: sorted(ids.split()) for query, ids in MATCHES.items()}


def test_each_spelling_finds_its_documents(index):
    put(index, *CORPUS)
    assert {query: sorted(index.ids(parse(query))) for query in MATCHES} == EXPECTED


def test_alerts_match_the_same():
    assert dict(zip(MATCHES, map(sorted, matching(CORPUS, list(map(parse, MATCHES)))), strict=True)) == EXPECTED


def test_every_match_in_a_text_is_marked():
    documents = {document.id: document for document in CORPUS if not document.title}
    pairs = [(query, name) for query, names in EXPECTED.items() for name in names if name in documents]
    assert [pair for pair in pairs if not snippet(documents[pair[1]], parse(pair[0])).marks] == []


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("C++", "Vitamin C, then C# and then C++.", ["C++"]),
        ("#apple", "An apple a day #Apple", ["#Apple"]),
        ("US", "Tell us of the U.S. and the US.", ["U.S", "US"]),
        ("email", "An e-mail, no mail, two emails.", ["e-mail", "emails"]),
        ("=aid", "It aids with aid.", ["aid"]),
        ("250,000", "Not 1,250,000 but 250000.", ["250000"]),
        ("Gaddafi~ istanbul", "İİ Qaddafi in İstanbul", ["Qaddafi", "İstanbul"]),
        ("nationalizat*", "A nation's nationalization.", ["nationalization"]),
        ("NL91ABNA0417164300", "Use NL91 ABNA 0417 1643 00 now.", ["NL91 ABNA 0417 1643 00"]),
        ("has:amount", "It cost £3bn in all.", ["£3bn"]),
        ("title:harbour", "The harbour.", []),
    ],
)
def test_a_snippet_marks_just_what_matched(query, text, marks):
    found = snippet(tagged("a", text), parse(query))
    assert [found.text[start:end] for start, end in found.marks] == marks


PIECES = [
    *"aU1 .,-+#$&_'’²é",
    "000",
    "250",
    "e-mail",
    "U.S.",
    "東",
    "कि",
    "ธ",
    "İ",
    "‑",
    "\u00a0",
    "+44 20 7946 0958",
    "€",
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@given(texts, st.sampled_from(["en", "de", analysis.PLAIN, analysis.UNSPACED]))
@settings(max_examples=1000)
def test_the_first_reading_is_the_text_as_it_was_typed(text, analyser):
    typed = tuple(analysis.terms(text, analyser))
    assert not typed or readings(Words(text), analyser, [])[0].terms == typed


@given(st.lists(texts, min_size=40, max_size=40), st.sampled_from(["en", "de", None, "zh"]))
@settings(max_examples=25, phases=[Phase.generate])  # Shrinking would build thousands of indexes.
def test_a_text_is_found_by_itself(some, language):
    documents = [tagged(f"{number}", f"Then {text} came", language=language) for number, text in enumerate(some)]
    found = matching(documents, [Words(document.text) for document in documents])
    assert [document.text for document, ids in zip(documents, found, strict=True) if document.id not in ids] == []


def test_the_largest_queries_run(index):
    put(index, *CORPUS)
    many = [f"nations{number}ing" for number in range(499)]
    assert index.count(parse(" OR ".join([*many, "harbour"]))) == 1
    assert index.count(parse(" OR ".join([*(f'"{word} rates"' for word in many[:200]), '"harbour email"']))) == 1
