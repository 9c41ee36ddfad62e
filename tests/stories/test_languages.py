"""Stories in other languages than English, and across them."""

import pytest

from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.features.weighing import terms_of
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.text.tokens import tokenise
from hermes_stories.grouping import Grouper
from tests.documents import at, tagged
from tests.stories.news import BANK, FERRY, RETOLD, annotated, assign


@pytest.fixture(scope="module")
def stories():
    """The story of each text, which is given with its language, once its names are found."""
    pipeline, written = Pipeline(Settings(reading="fast"), ["stories"]), at("2025-03-04T09:00Z")

    def group(*texts):
        documents = [
            tagged(
                str(number),
                text.partition("\n")[2],
                title=text.partition("\n")[0],
                language=language,
                published=written,
            )
            for number, (language, text) in enumerate(texts)
        ]
        return [
            int(each.story) for each in assign(Grouper(None), *pipeline.annotate([(each, ()) for each in documents]))
        ]

    return group


@pytest.mark.parametrize("language", RETOLD)
def test_a_report_in_another_language_joins_its_story_and_is_no_copy(language):
    documents = assign(
        Grouper(None), annotated("a", BANK), annotated("b", FERRY), annotated("c", RETOLD[language], language=language)
    )
    assert [(document.story, document.duplicate_of) for document in documents] == [
        ("a", None),
        ("b", None),
        ("b", None),
    ]


def test_a_text_is_a_copy_only_in_its_own_language():
    assert assign(Grouper(None), annotated("a", FERRY), annotated("b", FERRY, language="nl"))[1].duplicate_of is None


def test_a_linked_name_has_its_english_terms_and_a_surname_is_not_translated():
    def terms(language, text):
        analysis = Pipeline(Settings(reading="fast"), ["linking"]).analyse(tagged("1", text, language=language))
        return set(terms_of(analysis).hashes.tolist())

    german = terms("de", "Die EZB tagt in Mailand, sagte Ansgar Fischer.")
    assert german >= terms("en", "Milan, European Central Bank, Fischer")


@pytest.mark.parametrize(
    ("language", "common", "rare"),
    [("de", "gegenüber", "Riff"), ("pl", "wszystkim", "rafa"), ("ru", "который", "риф"), ("zh", "我们", "渡轮")],
)
def test_a_common_word_weighs_little_however_long_it_is(language, common, rare):
    def weight(word):
        return terms_of(Analysis(tagged("1", word, language=language), tokenise(word))).weights[-1]

    assert weight(common) < 0.6 * weight(rare)


def test_one_firms_name_does_not_join_two_matters(stories):
    assert stories(
        (
            "en",
            "Disney sued over pay\nWomen at Disney have sued Disney, saying that men earn more for the same work. "
            "Disney denied the claim, which a judge will hear.",
        ),
        (
            "en",
            "Disney opens a ride\nDisney has opened a roller coaster at a Disney park. Visitors queued for hours, and "
            "Disney expects record crowds all summer.",
        ),
        (
            "en",
            "Disney faces pay claim\nA judge will hear the claim of women who say that Disney pays men more. Disney "
            "has denied it, and their lawyers want damages.",
        ),
    ) == [0, 1, 0]
