import pytest

from hermes.settings import load_settings
from hermes_nlp.pipeline import Pipeline
from tests.documents import tagged


@pytest.fixture
def analyse():
    """Annotate with one pipeline, built on first use, as a worker does."""
    pipelines = []

    def run(text, targets=(), **fields):
        if not pipelines:
            pipelines.append(Pipeline(load_settings(), ["linking"]))
        return pipelines[0].analyse(tagged("a", text, **fields), targets)

    return run


@pytest.fixture
def links(analyse):
    """Each mention's words, with its entity."""

    def run(text, **fields):
        document = analyse(text, **fields).document
        return {(document.title if m.in_title else text)[m.start : m.end]: m.entity for m in document.mentions}

    return run
