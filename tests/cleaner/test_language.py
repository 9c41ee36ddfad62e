import pytest

from hermes.messages import RawItem
from hermes.settings import Settings
from hermes_cleaner.cleaning import clean

TEXTS = {
    "en": "The ferry was late again this morning, and the passengers were cold.",
    "de": "Die Fähre hatte heute Morgen wieder Verspätung, und die Fahrgäste froren.",
    "fr": "Le ferry était encore en retard ce matin, et les passagers avaient froid.",
    "no": "Ferja var forsinket igjen i morges, og passasjerene ble stående ute på kaia uten noe å gjøre.",
    "he": "המעבורת שוב איחרה הבוקר, ולנוסעים היה קר.",
    "zh": "今天早上渡輪又遲到了，乘客們都覺得很冷，只好在碼頭等待。",
}


@pytest.fixture(autouse=True, params=["as installed", "without CLD2"])
def platform(request, monkeypatch):
    if request.param == "without CLD2":
        monkeypatch.setattr("hermes_cleaner.language.pycld2", None)


def language(text, stated=None, **settings):
    return clean(RawItem(id="a", text=text, language=stated), Settings(**settings))[0].language


@pytest.mark.parametrize("code", TEXTS)
def test_a_sentence_is_enough(code):
    assert language(TEXTS[code]) == code


@pytest.mark.parametrize("text", ["ENDS 4/5", "Sale ends soon", "@mehmet_yilmaz so late lol https://example.com/zug"])
def test_a_few_english_words_are_english(text):
    assert language(text) == "en"


@pytest.mark.parametrize("text", ["12:30 🎉", "https://example.com/a"])
def test_no_words_have_no_language(text):
    assert language(text) is None


def test_control_characters_do_not_stop_detection():
    assert language(TEXTS["fr"] + "\x92\x01") == "fr"


@pytest.mark.parametrize(
    ("stated", "code"),
    [("EN_gb", "en"), ("French", "fr"), ("ita", "it"), ("nb", "no"), ("iw", "he"), ("und", "de"), ("xx", "de")],
)
def test_a_stated_language_counts_if_it_is_one(stated, code):
    assert language(TEXTS["de"], stated) == code


def test_langdetect_can_be_selected():
    welsh = "Roedd y fferi yn hwyr eto y bore yma, ac roedd y teithwyr yn oer."
    maltese = "Il-vapur reġa' wasal tard dalgħodu, u l-passiġġieri kienu qed iħossu l-bard."
    assert language(welsh, language_detector="langdetect") == "cy"
    assert language(maltese) == "mt" != language(maltese, language_detector="langdetect")


@pytest.mark.parametrize(
    "names",
    [
        ("Annegret Vollmer", "Thibault Delacroix", "Berlin"),
        ("Giulia Castellani", "Íñigo Muñoz", "Rio de Janeiro"),
        ("Harbour Street Holdings", "Joost van der Wiel", "West Virginia"),
    ],
)
@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("en", "{} met {} in {}."),
        ("de", "{} trifft {} in {}"),
        ("fr", "{} rencontre {} à {}."),
        ("es", "{} recibe a {} en {}."),
        ("it", "{} incontra {} a {}."),
    ],
)
def test_names_do_not_decide_a_short_text(code, sentence, names):
    assert language(sentence.format(*names)) == code


@pytest.mark.parametrize(
    ("code", "verb"),
    [("de", "lobt"), ("fr", "remercie"), ("fr", "rec\u0327oit"), ("es", "defiende"), ("it", "sfida"), ("en", "snubs")],
)
def test_one_verb_between_two_names_tells_the_language(code, verb):
    assert language(f"Giorgia Meloni {verb} Donald Trump") == code
