import pytest

from hermes.access.users import User
from hermes_ops.answers import AnswerOps
from hermes_ops.context import Context
from tests.answers.made_up import made_up_models

WORDS = "chief executive zorvex bought shipyard harbour paid fine erupted volcano"
WORDS += " werft kaufte chantier acheté astillero compró cantiere comprato"
ANSWERS = ["Ana Brook", "Tom Vale", "Norvik", "Tarnwick", "$40 million", "$45 million", "Etna", "Hekla"]


@pytest.fixture
def models(settings):
    made_up_models(settings.answer_models, WORDS, ANSWERS)


@pytest.fixture
def ask(backend):
    return AnswerOps(Context(backend, User(name="ana", collections=None))).ask
