import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_stories.grouping import Grouper
from tests.stories.news import BANK, FERRY, FERRY_AGAIN, annotated, assign, gibberish


def stories(*items, **options):
    return [document.story for document in assign(Grouper(None, **options), *items)]


def test_reports_of_one_event_share_a_story_named_after_the_first():
    assert stories(annotated("a", FERRY), annotated("b", BANK), annotated("c", FERRY_AGAIN)) == ["a", "b", "a"]


def test_a_headline_alone_finds_its_story():
    headlines = ["Ferry Marigold aground off Port Selwyn", "Orvane Bank lifts dividend", "Zoo welcomes twin otters"]
    items = [annotated(str(number), title=title) for number, title in enumerate(headlines)]
    assert stories(annotated("a", FERRY), annotated("b", BANK), *items) == ["a", "b", "a", "b", "2"]


@pytest.mark.parametrize(
    ("language", "first", "other", "second"),
    [
        (
            "de",
            "Die Fähre Marigold ist im Nebel vor Selwyn auf ein Riff gelaufen, alle Passagiere wurden gerettet.",
            "Die Bank ist mit dem Jahr zufrieden und will im Norden auf ein Dutzend Filialen wachsen.",
            "Nach dem Unglück der Fähre Marigold vor Selwyn berichten gerettete Passagiere von dichtem Nebel.",
        ),
        (
            "zh",
            "金盏花号渡轮在塞尔温港外触礁，乘客全部获救。",
            "银行宣布提高存款利率，股价上涨。",
            "获救乘客讲述金盏花号渡轮触礁经过。",
        ),
    ],
)
def test_other_languages_are_grouped_too(language, first, other, second):
    items = [annotated(name, text, language=language) for name, text in zip("abc", (first, other, second), strict=True)]
    assert stories(*items) == ["a", "b", "a"]


def test_a_like_event_a_year_later_is_another_story():
    assert stories(annotated("a", FERRY), annotated("b", FERRY_AGAIN, "2026-03-04")) == ["a", "b"]


def test_a_name_alone_does_not_join_short_items_weeks_apart():
    items = [
        annotated("a", "The regulator fined Quillon Bank over hidden fees.", "2025-03-01", title="Quillon Bank fined"),
        annotated("b", "Quillon Bank had its best year.", "2025-03-15", title="Quillon Bank posts record profit"),
        annotated("c", day="2025-03-22", title="Quillon Bank wins the trust of exporters"),
    ]
    assert stories(*items) == ["a", "b", "c"]


def test_a_story_that_runs_for_days_stays_together_as_it_moves_on():
    words = gibberish(1, 200).split()
    days = [
        annotated(f"day-{n}", " ".join(words[10 * n : 10 * n + 30]), f"2025-03-{n + 1:02}", title="Marigold salvage")
        for n in range(15)
    ]
    assert set(stories(*days)) == {"day-0"}


def test_an_archive_is_grouped_behind_todays_news_in_any_order():
    today = [annotated(f"today-{n}", gibberish(n, 30), "2026-06-01") for n in range(600)]
    items = [annotated("a", FERRY, "2019-05-02"), *today, annotated("b", FERRY_AGAIN, "2019-05-01")]
    found = stories(*items)
    assert (found[-1], len(set(found))) == ("a", 601)


def test_collections_never_mix():
    documents = assign(Grouper(None), annotated("a", FERRY), annotated("b", FERRY, collection="private"))
    assert [(document.story, document.duplicate_of) for document in documents] == [("a", None), ("b", None)]


def test_only_the_latest_arrivals_are_live():
    between = [annotated(str(n), gibberish(n)) for n in range(3)]
    assert stories(annotated("a", FERRY), *between, annotated("b", FERRY_AGAIN), live=4)[-1] == "a"
    assert stories(annotated("a", FERRY), *between, annotated("b", FERRY_AGAIN), live=3)[-1] == "b"


def test_texts_without_words_have_nothing_in_common():
    documents = assign(Grouper(None), annotated("a", "..."), annotated("b", "?!"), annotated("c", ""), annotated("d"))
    assert [(document.story, document.duplicate_of) for document in documents] == [(name, None) for name in "abcd"]


def test_the_size_of_the_batches_changes_nothing():
    chance, words = random.Random(1), gibberish(2, 400).split()
    texts = [" ".join(chance.sample(words, 25)) for _ in range(300)]
    grouper = Grouper(None)
    singly = [assign(grouper, annotated(str(n), text))[0].story for n, text in enumerate(texts)]
    assert singly == stories(*(annotated(str(n), text) for n, text in enumerate(texts)))


@given(st.lists(st.text(), max_size=6), st.sampled_from(["en", "ja", None]))
def test_any_text_gets_the_story_of_an_earlier_document_or_its_own(texts, language):
    found = stories(*(annotated(str(n), text, language=language) for n, text in enumerate(texts)))
    assert all(int(story) <= n and found[int(story)] == story for n, story in enumerate(found))
