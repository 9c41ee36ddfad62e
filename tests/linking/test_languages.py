import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hermes_nlp.kernels import kernel
from hermes_nlp.linking import languages, steps
from hermes_nlp.linking.explanation import Explainer
from hermes_nlp.linking.languages import Language, load_language
from hermes_nlp.linking.languages.word_lists import build_word_lists, is_listed, list_keys
from hermes_nlp.text.words import word_hash


@pytest.mark.parametrize("code", [path.stem for path in Path(languages.__file__).parent.glob("*.toml")])
def test_each_word_is_in_its_own_lists_and_no_other(code):
    language, look_up = load_language(code), kernel(is_listed)
    table = build_word_lists(language)
    lists = {
        name: {*words.lower().split(), *words.lower().replace(".", "").split()}
        for name, words in language.words.items()
    }
    words = {word for listed in lists.values() for word in listed if "." not in word}
    for name, listed in lists.items():
        [key] = list_keys(name)
        assert {word for word in words if look_up(table, key, np.uint64(word_hash(word)))} == listed & words, name


def test_a_changed_word_list_changes_the_links_with_nothing_recompiled(links, settings, monkeypatch):
    text, english = "Welcome Georgia,\nthe contract is signed.", load_language("en")
    assert links(text)["Georgia"] is not None
    changed = Language(english.words | {"greetings": "welcome"}, english.name_finder, english.names_end_in_capital)
    monkeypatch.setattr(steps, "load_language", lambda code: changed)
    georgia = Explainer(settings).explain(text)[-1]
    assert (georgia.name, georgia.entity) == ("Georgia", None)
    assert "greeted" in georgia.reason


def test_a_language_with_no_file_borrows_the_word_lists_but_not_the_name_finder():
    assert load_language("xx") == Language(load_language("en").words, name_finder=None, names_end_in_capital=False)


def test_a_misspelled_list_is_refused():
    with pytest.raises(KeyError, match="honourifics"):
        build_word_lists(Language({"honourifics": "herr frau"}))


def test_editing_the_entities_file_needs_no_numba():
    code = "import sys, hermes_nlp.linking.entity_file, hermes_nlp.kb.pages; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
