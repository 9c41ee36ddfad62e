from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.query.compounds import splitter
from hermes.query.tree import Words
from hermes.search.marks import word_marks


def parts(word):
    return [word[start:end] for start, end in splitter("de").split(word)]


@pytest.mark.parametrize(
    "expected",
    ["geld wasche verdacht", "steuer hinterziehung", "straf verfahren", "buss geld", "zorvex skandal", "daten leck"],
)
def test_a_compound_is_cut_into_its_smallest_parts(expected):
    assert parts(expected.replace(" ", "")) == expected.split()


@pytest.mark.parametrize("word", ["wirtschaft", "versicherung", "unternehmen", "nachteile", "ermittlungen", "a" * 5000])
def test_affixes_are_no_parts(word):
    assert parts(word) == []


@given(st.lists(st.sampled_from(["geld", "bank", "s", "en", "wasche", "verdacht", "x", "rat", "ung"]), max_size=8))
def test_parts_are_in_order_and_within_the_word(pieces):
    word = "".join(pieces)
    found = splitter("de").split(word)
    assert len(found) != 1
    assert all(0 <= start < end <= len(word) for start, end in found)
    assert all(one[1] <= other[0] for one, other in pairwise(found))


def test_the_compound_is_marked_whole():
    text = "Sie zahlt wegen des Geldwäscheverdachts."
    assert [text[start:end] for start, end in word_marks(text, "de", [Words("Geldwäsche")])] == ["Geldwäscheverdachts"]
