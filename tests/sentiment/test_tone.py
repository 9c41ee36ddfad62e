import json
import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.sentiment.annotator import tone_of
from tests.documents import tagged

PLAIN = (
    "The committee will meet again in May. Its report covers the year to June. The offices are on the second floor. "
    "A summary will be sent to members next week. The agenda has nine items, and the minutes are kept by the clerk. "
) * 2


@cache
def pipeline(reading="careful"):
    return Pipeline(Settings(reading=reading), ["sentiment"])


def judge(text, title=None, language="en", targets=(), reading="careful"):
    document = tagged("1", text, title=title, language=language)
    return pipeline(reading).analyse(document, targets).document


def toward(marked):
    """The tone toward each name in [brackets]."""
    names = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(name.start() - 2 * number, name.end() - 2 * number - 2) for number, name in names]
    mentions = judge(re.sub(r"[\[\]]", "", marked), targets=spans).mentions
    return [mention.sentiment for mention in mentions if (mention.start, mention.end) in spans]


def entity(document, name):
    (found,) = [entity for entity in document.entities if entity.name == name]
    return found


@pytest.mark.parametrize(
    ("text", "tone"),
    [
        ("It's amazing how your customer service never gets it right", "negative"),
        ("It's amazing how your customer service always gets it right", "positive"),
        ("Oh wonderful, the boiler has broken again.", "negative"),
        ("The room was good.", "positive"),
        ("The room was not good.", "negative"),
        ("I have never had a problem with them.", "positive"),
        ("The plot is slow, but the acting is wonderful.", "positive"),
        ("The view was lovely, but the beds were dreadful.", "negative"),
        ("Losses narrowed in the spring.", "positive"),
        ("Losses widened in the spring.", "negative"),
        ("Margins narrowed in the spring.", "negative"),
        ("Unemployment fell to its lowest level in a decade.", "positive"),
        ("Off to the dentist 😭", "negative"),
        ("Off to the airport 😍", "positive"),
        ("Off to the airport ❤️", "positive"),
        ("Off to the airport :(", "negative"),
        ("Off to the airport", "neutral"),
        ("THIS IS A TERRIBLE IDEA", "negative"),
        ("The shares will be listed on the exchange in July.", "neutral"),
    ],
)
def test_the_tone_of_a_short_text(text, tone):
    assert judge(text).sentiment.label == tone


@pytest.mark.parametrize(
    ("marked", "tones"),
    [
        ("[Quillon] beat [Dravex].", ["positive", "negative"]),
        ("[Quillon] was beaten by [Dravex].", ["negative", "positive"]),
        ("[Quillon] lost to [Dravex] at the weekend.", ["negative", "positive"]),
        ("[Quillon] shares jumped, while [Dravex] slumped.", ["positive", "negative"]),
        ("[Mara Voss] accused [Dravex] of cheating its suppliers.", ["neutral", "negative"]),
        ("[Mara Voss] praised [Dravex] for its quick response.", ["neutral", "positive"]),
        ("[Dravex] said that its losses narrowed.", ["positive"]),
        ("A fire in [Tarnby] killed four people, [Quillon News] reported.", ["neutral", "neutral"]),
        ("[Quillon]'s losses narrowed, but [Dravex]'s profit plunged.", ["positive", "negative"]),
        ("[Dravex] makes pumps.", ["neutral"]),
        ("[Mara Voss] will meet [Ivo Renn] on Tuesday.", ["neutral", "neutral"]),
    ],
)
def test_the_tone_toward_each_name(marked, tones):
    assert toward(marked) == tones


def test_tone_does_not_depend_on_who_is_named():
    names = ["Trump", "Obama", "Enron", "Hope", "Grim", "Quillon"]
    documents = [judge(f"{name} spoke about the plan on Monday.", targets=[(0, len(name))]) for name in names]
    assert len({(document.sentiment.score, document.entities[0].sentiment.score) for document in documents}) == 1


def test_evidence_is_the_sentence_of_the_body_that_shows_the_tone():
    text = f"Dravex Holdings makes pumps. {PLAIN} Dravex Holdings was fined for defrauding its customers. {PLAIN}"
    document = judge(text, title="A week in business")
    dravex = entity(document, "Dravex Holdings")
    assert dravex.sentiment.label == "negative"
    assert text[slice(*document.sentences[dravex.evidence])].startswith("Dravex Holdings was fined")


def test_a_tone_that_only_the_title_shows_has_no_evidence():
    document = judge(f"Dravex Holdings is based in Tarnby. {PLAIN}", title="Dravex Holdings is accused of fraud")
    dravex = entity(document, "Dravex Holdings")
    assert (dravex.sentiment.label, dravex.evidence) == ("negative", None)


def test_one_remark_among_many_plain_mentions_leaves_an_entity_neutral():
    text = "Dravex Holdings will publish its report in May. " * 12 + "One customer criticised Dravex Holdings."
    assert entity(judge(text), "Dravex Holdings").sentiment.label == "neutral"


@pytest.mark.parametrize(
    ("news", "tone"),
    [
        ("The scandal has ruined many families. Victims are furious at the failure. ", "negative"),
        ("The festival was a wonderful success. Visitors loved the brilliant music. ", "positive"),
        ("One visitor was unhappy. ", "neutral"),
    ],
)
def test_the_tone_of_a_long_text_shows_through_its_plain_sentences(news, tone):
    assert judge((news * (1 if tone == "neutral" else 3) + PLAIN) * 2).sentiment.label == tone


@pytest.mark.parametrize("language", ["fi", None])
def test_a_language_with_no_dictionary_is_not_judged(language):
    document = judge("Dravex ist ein Desaster, terrible.", language=language, targets=[(0, 6)])
    assert document.sentiment is None
    assert [mention.sentiment for mention in document.mentions] == [None] * len(document.mentions)


@pytest.mark.parametrize(
    ("language", "good", "bad"),
    [
        ("de", "Dravex feiert einen großartigen Erfolg.", "Dravex erleidet schwere Verluste."),
        ("fr", "Dravex remporte un excellent succès.", "Dravex subit de lourdes pertes."),
        ("es", "Dravex logra un éxito excelente.", "Dravex sufre graves pérdidas."),
        ("it", "Dravex ottiene un ottimo successo.", "Dravex subisce gravi perdite."),
    ],
)
def test_another_language_is_judged_by_its_glosses(language, good, bad):
    documents = (judge(text, language=language, targets=[(0, 6)], reading="fast") for text in (good, bad))
    assert [each.mentions[0].sentiment for each in documents] == ["positive", "negative"]


def test_a_text_with_no_words_has_no_tone():
    assert judge(" \n").sentiment is None


def test_a_target_may_cross_sentences():
    assert len(toward(f"{PLAIN} It is [awful. Dravex] failed. {PLAIN}")) == 1


PIECES = st.sampled_from(["Dravex Holdings", "Mara Voss", "awful", "won", "not", ",", ".", "\n\n", "😀", "7", PLAIN])
TEXTS = st.lists(PIECES | st.text(max_size=5), max_size=30).map(" ".join)


@given(TEXTS, st.none() | TEXTS)
def test_scores_labels_and_evidence_agree(text, title):
    document = judge(text, title)
    for tone in filter(None, [document.sentiment, *(entity.sentiment for entity in document.entities)]):
        assert -1 <= tone.score <= 1
        assert tone.label == tone_of(tone.score)
    for found in document.entities:
        if found.evidence is not None:
            start, end = document.sentences[found.evidence]
            shown = [m.sentiment for m in document.mentions if not m.in_title and start <= m.start < end]
            assert shown
            assert found.sentiment.label in ("neutral", *shown)


def test_annotate_judges_a_rows_targets(hermes):
    row = {"text": "Quillon beat Dravex.", "language": "en", "targets": [{"start": 13, "end": 19}]}
    document = json.loads(hermes("annotate", "--only", "sentiment", stdin=json.dumps(row)).stdout)
    assert [mention["sentiment"] for mention in document["mentions"] if mention["start"] == 13] == ["negative"]


def test_a_book_is_judged_as_its_chapters_are():
    chapter = f"Mara Voss praised Dravex Holdings. {PLAIN} Ivo Renn cheated them.\n\n"
    tones = [mention.sentiment for mention in judge(chapter, reading="fast").mentions]
    assert len(set(tones)) == 3
    assert [mention.sentiment for mention in judge(chapter * 150, reading="fast").mentions] == tones * 150
