from typing import Annotated

from fastapi import Query as Parameter

from hermes.process.serving import Routes
from hermes_answers.results import Answer
from hermes_ops.answers import MOST_PASSAGES, PASSAGES, AnswerOps
from hermes_web.access.callers import Reader

routes = Routes("answers", "/api")


@routes.get("/ask")
def ask(
    context: Reader,
    question: str,
    within: Annotated[str, Parameter(alias="in")] = "",
    asked: str | None = None,
    limit: Annotated[int, Parameter(ge=1, le=MOST_PASSAGES)] = PASSAGES,
) -> Answer:
    """Answer a question with quoted passages, from the matches of the query `in`, as of the time `asked`."""
    return AnswerOps(context).ask(question, within, asked, limit)
