"""The slides' two examples, with the real names and times."""

import pytest

from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from tests.documents import tagged
from tests.facts.marking import events, relations


@pytest.fixture(scope="module")
def analyse():
    pipeline = Pipeline(Settings(), ["facts"])
    return lambda text: pipeline.analyse(tagged("a", text)).document


def test_the_marriage(analyse):
    document = analyse("B. Gates married Melinda French on January 1, 1994")
    assert relations(document) == [("B. Gates", "spouse", "Melinda French")]


def test_the_earthquake_whose_roles_span_two_sentences(analyse):
    document = analyse(
        "San Bernardino, California was struck by a moderate earthquake on Thursday night, with shaking felt from "
        "Los Angeles to Orange County.\n\nA preliminary reading by the U.S. Geological Survey showed a 4.5-magnitude "
        "quake struck at 7:49pm."
    )
    roles = {"location": "San Bernardino, California", "magnitude": "4.5", "time": "7:49pm"}
    assert events(document) == [("earthquake", roles)]
