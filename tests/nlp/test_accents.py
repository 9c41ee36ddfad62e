import unicodedata
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.messages import Quote
from hermes.settings import Settings
from hermes_nlp.accents import Joined
from hermes_nlp.linking.explanation import Explainer
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.times import when
from tests.documents import tagged

apart, together = partial(unicodedata.normalize, "NFD"), partial(unicodedata.normalize, "NFC")

TITLE = "Déjà visée, la Société Générale écope d'une amende"
TEXT = (
    "Le 9 février, la Société Générale a été condamnée à une amende de 4 millions d'euros. "
    "« Nous ferons appel dès cet été », a déclaré Hélène Bréval à Genève."
)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Settings())


def findings(document):
    stretches = [*document.mentions, *(role for event in document.events for role in event.roles)]
    in_text = [*document.times, *document.quotations, *document.identifiers]
    words = [*map(document.words, stretches), *(document.text[each.start : each.end] for each in in_text)]
    words += map(document.sentence, range(len(document.sentences)))
    return [*map(together, words)], document.entities, document.risks, [time.value for time in document.times]


def test_separate_accents_change_nothing_but_the_offsets(pipeline):
    documents = [tagged("a", form(TEXT), title=form(TITLE), language="fr") for form in (together, apart)]
    plain, separate = pipeline.annotate([(each, ()) for each in documents])
    assert plain.document.times
    assert plain.document.quotations
    assert findings(separate.document) == findings(plain.document)
    assert separate.features == plain.features
    assert (separate.document.title, separate.document.text) == (apart(TITLE), apart(TEXT))


def test_targets_and_quotes_keep_the_offsets_that_they_were_given(pipeline):
    text, name = apart(TEXT), apart("Hélène Bréval")
    target, quotes = (text.index(name), text.index(name) + len(name)), [Quote(text.index("«"), len(text))]
    document = pipeline.analyse(tagged("a", text, language="fr", quotes=quotes), [target]).document
    assert target in [(mention.start, mention.end) for mention in document.mentions]
    assert document.quotes == quotes


def test_when_and_explain_read_them_too():
    text = apart("Écrit à Genève le 9 février 2024.")
    [time] = when(text).times
    assert (text[time.start : time.end], time.value) == (apart("le 9 février 2024"), "2024-02-09")
    [city] = [each for each in Explainer(Settings()).explain(text, language="fr") if each.entity == "Geneva"]
    assert text[city.mentions[0].start : city.mentions[0].end] == apart("Genève")


@given(st.lists(st.sampled_from(["a", " ", "é", apart("é"), apart("ệ"), "q\u0301"])))
def test_each_offset_between_letters_goes_there_and_back(letters):
    joined = Joined("".join(letters))
    assert joined.text == together("".join(letters))
    for count in range(len(letters) + 1):
        before = "".join(letters[:count])
        assert joined.to_joined(len(before)) == len(together(before))
        assert joined.to_written(len(together(before))) == len(before)
