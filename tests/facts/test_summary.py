from hypothesis import given
from hypothesis import strategies as st

from tests.facts.marking import annotate

SENTENCES = [
    "Share this",
    "It was the sort of morning that most people would rather have stayed in for.",
    "The ferry Marigold ran aground on Kettle Reef off Port Selwyn with 212 passengers aboard.",
    "The ferry Marigold, with 212 passengers, is aground on Kettle Reef off Port Selwyn.",
    "“It was not what we had in mind at all,” one of them said.",
    "Lifeboats rescued the passengers, and a salvage tug from Halden will try to refloat the hull.",
    "There will be more on this later in the day.",
]


def test_the_summary_has_the_substance_and_does_not_repeat_itself():
    assert annotate("\n\n".join(SENTENCES), title="Ferry aground off Port Selwyn").summary == [2, 5]


def test_captions_and_the_title_over_again_are_passed_over():
    title = "Ferry Marigold aground on Kettle Reef off Port Selwyn"
    lines = [f"{title}.", f"{SENTENCES[3]} | Ana Varn/Island Photo", SENTENCES[2], SENTENCES[5]]
    document = annotate("\n\n".join(lines), title=title)
    assert [document.text[slice(*document.sentences[number])] for number in document.summary] == lines[2:]


def test_a_long_text_gets_three_sentences():
    assert len(annotate(" ".join(SENTENCES[1:] * 3)).summary) == 3


@given(st.lists(st.text(st.characters(exclude_characters="["), max_size=30)), st.sampled_from(["en", "zh", None]))
def test_the_summary_is_distinct_sentences_in_order(paragraphs, language):
    document = annotate("\n\n".join(paragraphs), language=language, title="A title")
    assert document.summary == sorted(set(document.summary) & set(range(len(document.sentences))))
    assert min(2, len(document.sentences)) <= len(document.summary) <= 3
