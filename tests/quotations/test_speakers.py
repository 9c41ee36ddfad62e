"""Each case is a text whose names are marked: <a person>, {an organisation}. So no case depends on the name finder."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.messages import Mention
from hermes_nlp.analysis import Analysis
from hermes_nlp.quotations.annotator import QuotationAnnotator
from hermes_nlp.quotations.wording import LANGUAGES
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.validation import accept, checked_copy
from tests.documents import tagged


def annotated(marked, language="en", title=None):
    text = re.sub("[<>{}]", "", marked)
    tokens = tokenise(text, title, language)
    analysis = Analysis(tagged("a", text, language=language, title=title, sentences=tokens.sentence_spans()), tokens)
    before = checked_copy(analysis.document)
    for number, name in enumerate(re.finditer("<(.+?)>|{(.+?)}", marked)):
        start, words, kind = name.start() - 2 * number, name[1] or name[2], "person" if name[1] else "organisation"
        analysis.document.mentions.append(Mention(start, start + len(words), words.split()[-1], None, kind, 1.0))
    accept(analysis, before, ["mentions", "entities"])
    QuotationAnnotator(None).annotate([analysis])
    return analysis.document


def spoken(marked, language="en"):
    document = annotated(marked, language, title="A title")
    return " ".join(map(document.spoken, document.quotations))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"We will stay," <Ana Varn> said.', "Varn: “We will stay”"),
        ("“We will stay,” said {Acme} chief executive <Ana Varn>.", "Varn: “We will stay”"),
        ("‘The workers’ jobs are safe,’ <Ana Varn>, 45, told {Reuters}.", "Varn: “The workers’ jobs are safe”"),
        ('"We will stay," said the head of {Acme}, <Ana Varn>.', "Varn: “We will stay”"),
        ('<Ana Varn> (Ind.), who beat <Tom Vale>, said on Monday: "We will stay."', "Varn: “We will stay.”"),
        ('<Ana Varn> said:\n\n"We will stay."', "Varn: “We will stay.”"),
        ('"Why not?" <Ana Varn> asked.', "Varn: “Why not?”"),
        ('"We will stay," according to <Ana Varn>.', "Varn: “We will stay”"),
        ('"We will stay," according to {Acme}.', "Acme: “We will stay”"),
        ('<Ana Varn> left and said, "We will be back."', "Varn: “We will be back.”"),
        ('<Ana Varn> called the plan "a danger to us all".', "Varn: “a danger to us all”"),
        ('"We will stay," a spokesman for {Acme} said.', "Acme: “We will stay”"),
        ('"We," <Ana Varn> said, "will stay."', "Varn: “We” Varn: “will stay.”"),
        ('"We stay," <Ana Varn> said. "It is ours. We built it."', "Varn: “We stay” Varn: “It is ours. We built it.”"),
        ('<Ana Varn> said: "We stay.\n\n"It is ours."', 'Varn: “We stay. "It is ours.”'),
        ('"They call it “junk” here," <Ana Varn> said.', "Varn: “They call it “junk” here”"),
        ("“They call it “junk” here,” <Ana Varn> said.", "Varn: “They call it “junk” here”"),
        ('<Ana Varn> opened the port.\n\n"We will stay," she said.', "Varn: “We will stay”"),
        ('<Ana Varn> said <Tom Vale> had left. "We will stay," she added.', "Varn: “We will stay”"),
        ('Trade minister <Ana Varn> opened the port. "We will stay," the minister said.', "Varn: “We will stay”"),
        ('{Acme} opened the port. "We will stay," the company said.', "Acme: “We will stay”"),
    ],
)
def test_a_speaker_is_found(text, expected):
    assert spoken(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        '"We will stay," said a lawyer for <Ana Varn>.',
        '"We will stay," said a spokesman for President <Ana Varn>.',
        '"We will stay," <Ana Varn>\'s lawyer said.',
        '"We will stay," a <Varn> campaign official said.',
        '"We will stay," a worker told <Ana Varn>.',
        '"We will stay," <Ana Varn> and <Tom Vale> said.',
        '"We will stay," the woman who accused <Tom Vale> said.',
        '<Ana Varn> met <Eve Moss>. "We will stay," she said.',
        '<Tom Vale> opened the port. "We will stay," she said.',
        '<Ana Varn> opened the port. A woman watched. "We will stay," she said.',
        '<Ana Varn> opened the port. It rained. Ships came. Ships left. Night fell. "We will stay," she said.',
        'Former minister <Ana Varn> opened the port. "We will stay," the minister said.',
        '<Ana Varn> opened the port. "We will stay," the minister said.',
        '{Acme} fined {Bolt}. "We will stay," the company said.',
    ],
)
def test_a_speaker_in_doubt_is_left_out(text):
    assert spoken(text) == "“We will stay”"


@pytest.mark.parametrize(
    "text",
    [
        '<Ana Varn> was told: "We will stay here."',
        '<Ana Varn> did not say: "We will stay here."',
        '<Ana Varn> said a sign read: "We will stay here."',
        '<Ana Varn> said <Tom Vale> promptly sang: "We will stay here."',
        '<Ana Varn> said nothing more.\n\n"We will stay here."',
    ],
)
def test_the_nearest_name_is_not_taken_for_the_speaker(text):
    assert spoken(text) == "“We will stay here.”"


@pytest.mark.parametrize(
    "text",
    [
        '<Ana Varn> wrote "The Fall of the Harbour Bank" last year.',
        '"The Long Way Home," <Ana Varn> said, sold well.',
        '<Ana Varn> told "Today" that she would stay.',
        '<Ana Varn> said the "reform" had failed.',
        'The so-called "too big to fail" banks grew.',
        '<Ana Varn> said the 12" pipe and the 14" pipe were hers.',
        '<Ana Varn> said it was "never closed.\n\n<Tom Vale> left.',
    ],
)
def test_titles_scare_quotes_and_stray_marks_are_no_quotations(text):
    assert spoken(text) == ""


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "„Wir bleiben“, sagte Ministerin <Ana Varn> (SPD) am Montag.", "Varn: “Wir bleiben”"),
        ("de", "Am Montag sagte <Ana Varn> der {dpa}: »Wir bleiben.«", "Varn: “Wir bleiben.”"),
        ("de", '<Ana Varn> kam zu spät. "Wir bleiben", sagte sie.', "Varn: “Wir bleiben”"),
        ("de", "«Wir bleiben», so <Varn>.", "Varn: “Wir bleiben”"),
        ("de", "„Wir bleiben“, sagte <Varns> Sprecher.", "“Wir bleiben”"),
        ("fr", "« Nous restons », a déclaré à l'{AFP} <Anne Roux>.", "Roux: “Nous restons”"),
        ("fr", "<Anne Roux> est venue. « Nous restons », a-t-elle ajouté.", "Roux: “Nous restons”"),
        (
            "fr",
            "« Nous restons, explique <Anne Roux>, car il le faut. »",
            "Roux: “Nous restons” Roux: “car il le faut.”",
        ),
        ("fr", "« Nous restons », a dit l'avocat d'<Anne Roux>.", "“Nous restons”"),
        ("es", "«Nos quedamos», dijo la ministra de {Hacienda}, <Ana Ruiz>.", "Ruiz: “Nos quedamos”"),
        ("es", "<Ana Ruiz> habló ayer. “Nos quedamos”, añadió.", "Ruiz: “Nos quedamos”"),
        ("es", "«Nos quedamos», dijo a <Ana Ruiz>.", "“Nos quedamos”"),
        ("es", "«Nos quedamos», dijo a {Efe}.", "“Nos quedamos”"),
        ("it", "«Restiamo qui», ha detto <Anna Neri>.", "Neri: “Restiamo qui”"),
        ("it", '"Restiamo - ha detto <Anna Neri> - in questo porto".', "Neri: “Restiamo” Neri: “in questo porto”"),
        ("it", "<Anna Neri>, che conosce <Ugo Riva> da anni, dice: «Restiamo qui».", "Neri: “Restiamo qui”"),
        ("it", "<Anna Neri> ha scritto «Il porto dei sogni perduti» nel 2020.", ""),
    ],
)
def test_other_languages(language, text, expected):
    assert spoken(text, language) == expected


PIECES = [
    *"\"“”„«»‘’',:.?-()",
    " ",
    " ",
    "\n",
    "\n\n",
    "<Ana Varn>",
    "{Acme}",
    " said ",
    " dit ",
    " detto ",
    " she ",
    "we go",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(LANGUAGES))
def test_quotations_are_in_order_and_within_the_text_and_no_speaker_is_inside_one(marked, language):
    document = annotated(marked, language)
    edges = [0, *(at for each in document.quotations for at in (each.start, each.end)), len(document.text)]
    assert (np.diff(edges) >= 0).all()
    for each in document.quotations:
        assert each.start < each.end
        if each.mention is not None:
            mention = document.mentions[each.mention]
            assert document.entities[each.entity].name == mention.entity
            assert not each.start <= mention.start < each.end
