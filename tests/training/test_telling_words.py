import pytest

from tests.training.rebuilding import run_script


@pytest.mark.training
def test_a_word_is_listed_for_the_languages_that_alone_have_it(tmp_path):
    run_script("telling_words", "--out", tmp_path / "words.txt", "--words", "500")
    lines = (line.split(":") for line in (tmp_path / "words.txt").read_text("utf-8").splitlines())
    listed = {word: codes for codes, words in lines for word in words.split()}
    assert (listed["nicht"], listed["toujours"]) == ("de", "fr")
    assert "internet" not in listed
