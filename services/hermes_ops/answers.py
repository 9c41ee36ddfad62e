"""Answering questions from the documents that the caller may see."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hermes.errors import Unreadable, UsageError
from hermes.messages import Time
from hermes.query.keys import seconds
from hermes.query.periods import read_period
from hermes.query.tree import Between, Not, Query, all_of
from hermes_answers.questions import YEARS, read_question
from hermes_answers.results import Answer
from hermes_ops.checks import index_gap, recent_index_gap
from hermes_ops.context import Operations
from hermes_ops.quotations import with_quotations

if TYPE_CHECKING:
    from hermes_answers.models.loading import Models

PASSAGES = 5
MOST_PASSAGES = 7  # As many as are ranked.


class AnswerOps(Operations):
    def ask(
        self, question: str, within: str = "", asked: str | datetime | None = None, limit: int = PASSAGES
    ) -> Answer:
        """Answer from the matches of the query ``within``, with up to ``limit`` passages.

        "This week" counts from ``asked``, which by default is now, and what was published later is left out.
        """
        from hermes_answers.answering import answer
        from hermes_answers.speech import answer_speech, asked_speech, unquoted

        if not 1 <= limit <= MOST_PASSAGES:
            raise UsageError(f"An answer has from 1 to {MOST_PASSAGES} passages.")
        search, upgrading = self._context.search, self._context.upgrade_index()
        narrowed, moment = search.parse(within), _moment(asked)
        narrowed = all_of(narrowed, Not(_published_after(moment))) if moment else narrowed
        now = moment if moment and moment.tzinfo else (moment or datetime.now(UTC)).astimezone()
        read = read_question(question, now, search, self._times)
        speech, complete = asked_speech(read), partial(with_quotations, self._settings)
        if not (found := answer_speech(speech, search, narrowed, complete, limit) if speech else None):
            found = answer(read, search, narrowed, self._models(), limit)
            found = unquoted(speech, found) if speech else found
        if warning := (recent_index_gap if found.passages else index_gap)(self._backend) or upgrading:
            found.notes.append(warning)
        elif not found.passages and not self._backend.index.count(narrowed):
            is_empty = not self._backend.index.count(search.parse(""))
            found.notes.append(
                "There are no documents yet." if is_empty else "No document matches that query and time."
            )
        found.notes += [str(each) for each in search.resolutions(within) if not (each.is_as_typed and each.documents)]
        return found

    def ask_file(
        self, file: str | os.PathLike[str], within: str = "", asked: str | datetime | None = None, limit: int = PASSAGES
    ) -> Iterator[Answer | Unreadable]:
        """Answer each JSON or CSV row of ``id``, ``question`` and ``asked``, in order. A bad row gives its cause."""
        from hermes_ops.question_rows import question_rows

        self._context.require_admin(of_everything=True)  # It reads this machine's files.
        self._context.search.parse(within)
        moment = _moment(asked)
        with self._context.reporter.bar("Answering", "questions", None) as bar:
            for row in question_rows(os.fspath(file), self._settings):
                bar.update()
                if isinstance(row, Unreadable):
                    yield row
                    continue
                try:
                    yield replace(self.ask(row.question, within, row.asked or moment, limit), id=row.id)
                except UsageError as error:
                    yield Unreadable(row.origin, str(error))

    def fetch_answer_models(self) -> Path:
        """Download every model that a question might need, and return their folder."""
        from hermes_answers.models.catalogue import MODELS, models_folder

        self._context.require_admin(of_everything=True)
        self._models().fetch(MODELS)
        return models_folder(self._settings)

    def _models(self) -> "Models":
        from hermes_answers.models.loading import Models

        return Models(self._settings, self._context.reporter.notice, waits=self._context.is_local)

    def _times(self, text: str, written: datetime, language: str) -> Sequence[Time]:
        from hermes_nlp.times import when

        settings = self._settings
        return when(text, written, language=language, locale=settings.locale, model=settings.time_model).times


def _moment(asked: str | datetime | None) -> datetime | None:
    """A day or a month stands for its end."""
    if isinstance(asked, str):
        if not (text := asked.strip()):
            return None
        if ".." in text or not (end := read_period(text, datetime.now().astimezone()).end):
            raise UsageError(f"A question is asked at one time, such as 2025-02-14, and {asked!r} is a range.")
        asked = end - timedelta(seconds=1)
    if asked and asked.year not in YEARS:
        raise UsageError(f"A question cannot be asked in the year {asked.year}.")
    return asked


def _published_after(moment: datetime) -> Query:
    """As in a query, a time with no zone is read on each document's own clock."""
    return Between("published" if moment.tzinfo else "published_local", seconds(moment) + 1)
