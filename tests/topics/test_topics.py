import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.errors import HermesError, UsageError
from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.vocabulary import load_model
from tests.documents import tagged

EXAMPLES = {
    "arts, culture, entertainment and media": "Her second novel is being made into a television drama.",
    "conflict, war and peace": "Artillery pounded the border villages as the truce broke down.",
    "crime, law and justice": "A former clerk was jailed for six years for stealing from clients.",
    "disaster, accident and emergency incident": "A ferry capsized in the strait, and divers are seeking survivors.",
    "economy, business and finance": "The brewer's profits doubled, sending its shares to a record.",
    "education": "Primary schools will give pupils less homework and fewer exams.",
    "environment": "Otters are returning as wetlands recover from decades of pollution.",
    "health": "A vaccine has cut infections among elderly patients, doctors say.",
    "human interest": "A grandmother was reunited with her pet tortoise on her birthday.",
    "labour": "Bus drivers will strike on Friday in a dispute over wages and shifts.",
    "lifestyle and leisure": "Whisk the eggs with sugar, fold in the flour and bake for twenty minutes.",
    "politics": "The coalition lost its majority, and an early election is likely.",
    "religion": "The new bishop gave a sermon on faith and prayer.",
    "science and technology": "Physicists have built a quantum computer from trapped atoms.",
    "society": "Campaigners say that disabled people face discrimination in housing.",
    "sport": "The visitors won the league with a penalty in the last match of the season.",
    "weather": "Expect scattered showers on Sunday, with light winds and a chilly night.",
}
OWN = """
[shipping]
description = "Cargo ships, ports, containers and freight rates"

[beekeeping]
examples = [
    "The hives produced less honey after a wet summer.",
    "Beekeepers lost a third of their bees over the winter.",
    "A swarm of bees left the hive to follow a new queen.",
]

["Zorvatex"]
description = "Our product Zorvatex"
"""


def topics(text, title=None, language="en", own=None):
    document = tagged("1", text, title=title, language=language)
    return Pipeline(Settings(topics=own), ["topics"]).analyse(document).document.topics


def labels(*arguments, **options):
    return [topic.label for topic in topics(*arguments, **options)]


@pytest.fixture
def own(tmp_path):
    path = tmp_path / "topics.toml"
    path.write_text(OWN, encoding="utf-8")
    return path


@pytest.mark.parametrize(("label", "text"), EXAMPLES.items())
def test_each_topic_is_found(label, text):
    assert labels(text)[0] == label


def test_a_title_alone_has_a_topic():
    assert labels("", title=EXAMPLES["sport"]) == ["sport"]


def test_a_book_has_the_topic_of_most_of_its_text():
    assert labels(EXAMPLES["sport"] + f" {EXAMPLES['health']}" * 20_000) == ["health"]


@pytest.mark.parametrize("text", ["", "12 + 7", "Hi Ivo, see you at five. Thanks!", "lol that was so funny"])
def test_small_talk_has_no_topic(text):
    assert labels(text) == []


def test_a_language_with_no_dictionary_has_no_topics(own):
    assert labels("Zorvatex: football, tennis, rugby", language="fi", own=own) == []


@given(st.lists(st.sampled_from(list(EXAMPLES.values())) | st.text(max_size=20), max_size=12).map(" ".join))
def test_topics_are_probabilities_best_first(text):
    scores = [topic.score for topic in topics(text)]
    assert scores == sorted(scores, reverse=True)
    assert all(score > 0 for score in scores)
    assert sum(scores) < 1.01


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The vessel waited a week outside the port to unload its cargo.", {"shipping"}),
        ("She keeps bees on the roof and sells the honey.", {"beekeeping"}),
        ("Has anyone tried ZORVATEX yet?", {"Zorvatex"}),
        *((text, set()) for label, text in EXAMPLES.items() if label in ("politics", "sport", "health", "weather")),
    ],
)
def test_own_topics_are_added_to_the_standard_ones(own, text, expected):
    found = labels(text, own=own)
    assert set(found) - set(EXAMPLES) == expected
    assert [label for label in found if label in EXAMPLES] == labels(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_own_topics_are_read_as_windows_saves_them(own, encoding):
    own.write_text(OWN, encoding=encoding, newline="\r\n")
    assert "Zorvatex" in labels("Zorvatex is out.", own=own)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[ships\n", "line 1"),
        ("[ships]\n", "'ships' is empty"),
        ('[ships]\ndescripton = "Ports"', "unknown field `descripton`"),
        ('[ships]\nexamples = "Ports"', "Expected `array`"),
        ('[Sport]\ndescription = "Games"', "'Sport' needs a name that no other topic has"),
        ('["?"]\ndescription = "12"', "has no words"),
        ("format = 2", "has format 2"),
        ("".join(f"[t{number}]\n" for number in range(201)), "The most is 200"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(own, content, cause):
    own.write_text(content, encoding="utf-8")
    with pytest.raises(UsageError, match=rf"topics\.toml.*{cause}"):
        topics("Anything", own=own)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"Cannot read the topics in .*absent\.toml"):
        topics("Anything", own=tmp_path / "absent.toml")


def test_editing_own_topics_changes_the_version(hermes, own, monkeypatch):
    def annotate():
        row = json.dumps({"text": "Freight rates for containers fell.", "language": "en"})
        return json.loads(hermes("annotate", "--only", "topics", stdin=row).stdout)

    monkeypatch.setenv("HERMES_TOPICS", str(own))
    before = annotate()
    own.write_text(OWN.replace("ports", "harbours"), encoding="utf-8")
    assert "shipping" in [topic["label"] for topic in before["topics"]]
    assert annotate()["versions"]["topics"] != before["versions"]["topics"]


def test_a_model_of_another_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text('{"format": 0}')
    with pytest.raises(HermesError, match="has format 0"):
        load_model(tmp_path, ())
