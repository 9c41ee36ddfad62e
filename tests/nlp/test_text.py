import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_nlp.text.languages import WORD_LISTS
from hermes_nlp.text.tokens import LONGEST_SENTENCE, tokenise
from hermes_nlp.text.words import word_hash


def words(text, language=None):
    tokens = tokenise(text, language=language)
    return [tokens.words(at, at + 1) for at in range(len(tokens.arrays.word))]


def assert_cut_as_marked(marked, language):
    text = marked.replace("|", "")
    sentences = [text[start:end] for start, end in tokenise(text, language=language).sentence_spans()]
    assert sentences == [part.strip() for part in marked.split("|")]


def test_what_a_token_is():
    assert " ".join(words("Rome’s mayor didn't see O'Neil at 5pm; they're 東京😀")) == (
        "Rome ’s mayor didn't see O ' Neil at 5 pm ; they 're 東 京 😀"
    )


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. J. Aster spoke on Jan. 5.| She left.",
        "It sells in the U.S.| The firm grew.",
        "The U.S. Senate met.| No. 5 won.",
        "“Is it over?” he asked.| “Yes.”| They went.",
        "Prices rose 2.5 percent.| See example.com for more.",
        "sale ends soon.| shop now",
        "A heading|\n\nThe body follows.",
        "Dear all,|\nThe wrapped line of a mail runs on for long enough to reach\nLondon on the next line.",
        "1. Open the box.|\n2. Close it.",
        "你好。|再见。",
    ],
)
def test_sentences(marked):
    assert_cut_as_marked(marked, "en")


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "Er kam am 10. Juli in die 3. Liga.| Vom 1. bis 3. Mai spielt der 1. FC Köln."),
        ("de", "Sie feiert ihren 80. Ehrentag.| Er wurde 80.| Merkel gratulierte."),
        ("de", "Berlin, 10. Juli 2024.| Köln gewann 2:1.| Müller traf Mittwoch, 10. 7. 2024, zweimal."),
        ("de", "Sie kommt am 10.| Danach reist sie ab."),
        ("de", "Nach dem II. Weltkrieg kam die SPD.| Brandt blieb."),
        ("de", "Es kostet ca. 3 Mrd. Euro, z. B. für sog. Altlasten lt. Art. 5.| Es sind 4 Mio.| Das reicht."),
        ("de", "„Es ist vorbei.“| Er ging.| »Wirklich?«, fragte sie.| »Ja.«| «Gut.»| Sie blieb."),
        ("de", "Das macht Sinn, sagt der Rat.| Ich mag das Tal.| Bauern nicht."),
        ("fr", "« C'est fini. »| Il part.| «\u00a0Pourquoi\u202f?\u00a0» demande-t-elle.| « Non ! » : voilà tout."),
        ("fr", "M. Le Maire et J.-M. Le Pen ont vu Mgr. Aubry le 3 janv. 2024.| Il en a.| Macron aussi."),
        ("fr", "Il dirige Vexa S.A.| La France l'a décoré."),
        ("es", "El Sr. De la Rosa viajó a EE. UU. en mayo.| Vive en EE.UU.| ¿Volverá?| ¡Claro!| «Sí.»| Nadie lo sabe."),
        ("es", "Madrid, 3 may (EFE).-| La Dra. Ruiz llegó hace un año.| Vio el mar.| Pérez no."),
        ("it", "L'on. La Russa e il dott. Rossi citano l'art. 18.| Non lo è.| Meloni tace.| «Basta.»| Poi esce."),
        ("pt", "O Sr. Silva mora na Av. Paulista.| Ele saiu."),
        ("nl", "Dhr. De Vries kocht bijv. Philips.| Hij verloor."),
        ("xx", "Dr. Aster spoke.| She left."),
    ],
)
def test_each_language_has_its_own_abbreviations_ordinals_and_quotation_marks(language, marked):
    assert_cut_as_marked(marked, language)


def test_an_elision_is_no_english_clitic():
    assert " ".join(words("dell'M5S e l’S&P da McDonald's", "it")) == "dell ' M 5 S e l ’ S & P da McDonald 's"


def test_a_text_with_no_stops_is_cut_into_bounded_sentences():
    assert len(tokenise("word " * (3 * LONGEST_SENTENCE)).sentence_spans()) == 3


_PIECES = st.lists(st.sampled_from([" ", ". ", ".", "am", "3", "M", "Le", "l", "'s", "«", "»", "¿", "?", "\n"])).map(
    "".join
)


@given(st.text() | _PIECES, st.text(), st.sampled_from(sorted(WORD_LISTS)))
def test_offsets_hashes_and_sentences_agree_with_the_text(body, title, language):
    tokens = tokenise(body, title, language)
    for at in range(len(tokens.arrays.word)):
        start, end = tokens.span(at, at + 1)
        assert (body if at >= tokens.body_token else title)[start:end] == tokens.words(at, at + 1) != ""
        assert word_hash(tokens.words(at, at + 1)) == tokens.arrays.word[at]
    edges = [edge for span in tokens.sentence_spans() for edge in span]
    assert edges == sorted(edges)
    assert tokens.bounds[tokens.body_sentence] == tokens.body_token
    assert tokens.bounds[-1] == len(tokens.arrays.word)


@pytest.mark.parametrize("language", sorted(WORD_LISTS))
def test_a_languages_abbreviations_end_a_sentence_only_before_its_starters(language):
    lists = WORD_LISTS[language]
    assert lists.keys() <= WORD_LISTS["en"].keys()
    starter = lists["sentence_starters"].split()[0].title()
    for abbreviation in lists["abbreviations"].split():
        assert len(tokenise(f"Ask {abbreviation}. Orvane today", language=language).sentence_spans()) == 1
        assert len(tokenise(f"Ask {abbreviation}. {starter} today", language=language).sentence_spans()) == 2
