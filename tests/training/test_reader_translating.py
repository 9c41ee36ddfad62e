"""Carrying English labels over to other languages."""

import gzip
import json
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from hermes_nlp.reader.encoding import Subject
from hermes_nlp.text.words import word_hash
from training.reader.examples import Asked, Example
from training.reader.translating import PARALLEL_FILE, swap_words, translations

SUED = Example(
    "original",
    "Bank Rowe sued Wexlo and the bank",
    [Asked(Subject(0, 9), at_risk=0.0), Asked(Subject(15, 20), at_risk=0.9), Asked(Subject(25, 33, hidden=False))],
    tone=(0.8, 0.2, 0.0),
)


def asked(example):
    return [(example.text[each.subject.start : each.subject.end], each.at_risk) for each in example.asked]


@given(st.integers())
def test_swapping_words_leaves_each_label_on_its_subject(seed):
    lexicon = {word_hash("sued"): [("verklagte", 1)], word_hash("bank"): [("Geldhaus", 1)]}
    swapped = swap_words(SUED, lexicon, Random(seed))
    assert asked(swapped)[:2] == [("Bank Rowe", 0.0), ("Wexlo", 0.9)]
    assert asked(swapped)[2][0] in ("the bank", "the Geldhaus")
    assert swapped.held_out == SUED.held_out


def test_most_words_are_swapped():
    texts = [swap_words(SUED, {word_hash("sued"): [("verklagte", 1)]}, Random(seed)).text for seed in range(40)]
    assert 20 < sum("verklagte" in text for text in texts) < 40


def test_a_translation_takes_the_labels_of_its_names_in_its_own_order(tmp_path):
    texts = {"de": "Wexlo wurde von Bank Rowe verklagt", "fr": "La banque Rowe poursuit Wexlo", "fi": "Wexlo"}
    rows = (json.dumps({"language": code, "text": text, "english": SUED.text}) for code, text in texts.items())
    (tmp_path / PARALLEL_FILE).parent.mkdir(parents=True)
    (tmp_path / PARALLEL_FILE).write_bytes(gzip.compress("\n".join(rows).encode()))
    german, french = translations(tmp_path, [SUED])
    assert (asked(german), german.tone) == ([("Wexlo", 0.9), ("Bank Rowe", 0.0)], SUED.tone)
    assert asked(french) == [("Wexlo", 0.9)]
