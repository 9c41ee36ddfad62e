"""The reader's cues and patterns in each language."""

import pytest

from hermes_nlp.reader import wording
from hermes_nlp.reader.wording import BOILERPLATE, PLAIN, STRONG, WEAK, is_authority, load_wordings, may_be_firm
from hermes_nlp.text.tokens import tokenise


def test_a_cue_is_found_in_any_case_and_inside_a_compound(monkeypatch):
    monkeypatch.setattr(wording, "_MOST_REMEMBERED", 2)
    tokens = tokenise("STEUERBETRUGSFALL verurteilte Finanzaufsicht Newsletter Haus Haus", None, "de")
    for _ in range(2):
        assert load_wordings()["de"].cues(tokens).tolist() == [STRONG, STRONG, WEAK, BOILERPLATE, PLAIN, PLAIN]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Follow us on Twitter."),
        ("de", "Folgen Sie uns auf Facebook."),
        ("fr", "À lire aussi : Siemens condamné"),
        ("es", "Te puede interesar: Siemens, condenada"),
        ("it", "© RIPRODUZIONE RISERVATA"),
    ],
)
def test_boilerplate_has_a_cue_and_fits_the_pattern(language, text):
    own = load_wordings()[language]
    assert BOILERPLATE in own.cues(tokenise(text, None, language))
    assert own.boilerplate.search(text)


@pytest.mark.parametrize(
    ("language", "text", "found"),
    [
        ("de", "Am Montag wurde sie verhaftet.", "sie"),
        ("de", "Sie wurden verhaftet.", None),
        ("fr", "Il a été condamné.", "Il"),
        ("fr", "Il s'agit d'une fraude.", None),
        ("es", "Fue condenado en mayo.", "Fue"),
        ("es", "Fue un fraude.", None),
        ("it", "È stata arrestata ieri.", "È"),
        ("it", "È stata aperta un'inchiesta.", None),
    ],
)
def test_words_that_stand_for_one_person(language, text, found):
    match = load_wordings()[language].person.search(text)
    assert (match and match[0]) == found


def test_authorities_are_known_in_any_language():
    names = ["Metropolitan Police", "SEC", "Staatsanwaltschaft München", "Guardia di Finanza", "Reuters", "Secom"]
    assert list(map(is_authority, names)) == [True, True, True, True, False, False]
    assert list(filter(may_be_firm, names)) == ["Secom"]
