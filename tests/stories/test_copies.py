import numpy as np
import pytest
from datasketch import MinHash, MinHashLSH

from hermes_stories.grouping import Grouper
from tests.stories.news import BANK, BOILERPLATE, FERRY, FERRY_AGAIN, annotated, assign, gibberish


def originals(*items):
    return [document.duplicate_of for document in assign(Grouper(None), *items)]


@pytest.mark.parametrize(
    "copy",
    [
        FERRY,
        FERRY.upper().replace("\n", "  ").replace(",", ""),
        f"PORT SELWYN (Island Wire) - {FERRY}\n\n{BOILERPLATE}",
        FERRY.replace("Tuesday", "Tues.").replace("harbours", "harbors"),
        FERRY[: FERRY.index("Sailings")],
    ],
    ids=["same", "reformatted", "boilerplate", "house style", "cut short"],
)
def test_a_copy_names_its_original_whatever_its_title_and_date(copy):
    first = annotated("a", FERRY, title="Ferry runs aground")
    original, found = assign(Grouper(None), first, annotated("b", copy, "2025-09-01", title="Hundreds rescued at sea"))
    assert (original.duplicate_of, found.duplicate_of, found.story) == (None, "a", "a")


def test_a_copy_of_a_copy_names_the_first():
    longer = f"{FERRY} {BOILERPLATE}"
    assert originals(annotated("a", FERRY), annotated("b", longer), annotated("c", longer)) == [None, "a", "a"]


def test_another_report_of_the_event_is_no_copy():
    assert originals(annotated("a", FERRY), annotated("b", FERRY_AGAIN)) == [None, None]


def test_two_texts_with_one_long_footer_are_no_copies():
    footer = gibberish(1, 500)
    assert originals(annotated("a", f"{FERRY} {footer}"), annotated("b", f"{BANK} {footer}")) == [None, None]


def test_a_short_text_is_a_copy_only_word_for_word():
    posts = ["Orvane Bank shares rise 4% after its results", "Orvane Bank shares fall 4% after its results"]
    assert originals(*(annotated(str(n), text) for n, text in enumerate(posts * 2))) == [None, None, "0", "1"]


@pytest.mark.parametrize("kind", ["mail", "document"])
def test_mail_and_documents_are_copies_only_word_for_word(kind):
    texts = [BANK, f"Do not send this.\n\n{BANK}", BANK.replace("twelve", "twenty"), BANK]
    assert originals(*(annotated(str(n), text, kind=kind) for n, text in enumerate(texts))) == [None, None, None, "0"]


def runs(text):
    words = text.split()
    return {" ".join(words[at : at + 4]).encode() for at in range(len(words) - 3)}


def test_signatures_estimate_the_share_of_common_runs_without_bias():
    errors = []
    for seed in range(100):
        shared = gibberish(seed, 20 + 2 * seed)
        texts = [f"{shared} {gibberish(f'{seed}{side}', 50)}" for side in "ab"]
        one, other = (np.frombuffer(annotated("x", text).features.signature, "<u2") for text in texts)
        errors.append(
            np.mean(one == other) - len(runs(texts[0]) & runs(texts[1])) / len(runs(texts[0]) | runs(texts[1]))
        )
    assert abs(np.mean(errors)) < 0.02
    assert np.std(errors) < 0.08


def test_it_finds_the_copies_that_datasketch_finds():
    texts = [gibberish(seed) for seed in range(300)]
    texts += [f"{text} {gibberish(-seed - 1000, 30)}" for seed, text in enumerate(texts[::3])]
    index, theirs = MinHashLSH(threshold=0.5), []
    for number, minhash in enumerate(MinHash.bulk(map(runs, texts))):
        theirs.append(next(iter(index.query(minhash)), None))
        index.insert(str(number), minhash)
    assert sum(map(bool, theirs)) == 100
    assert originals(*(annotated(str(number), text) for number, text in enumerate(texts))) == theirs
