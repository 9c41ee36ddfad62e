"""Hermes from Python. Import it as ``from hermes_cli import Hermes``."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Self

import msgspec

from hermes.errors import Unreadable
from hermes.messages import TaggedDocument
from hermes.pipeline.supervisor import Supervisor
from hermes.ports.index import Sort
from hermes.settings import load_settings
from hermes_answers.results import QuotedPassage
from hermes_cli import serving
from hermes_ops.alerts import AlertOps
from hermes_ops.annotating import AnnotationOps
from hermes_ops.answers import AnswerOps
from hermes_ops.context import Operations, Reporter, local_context
from hermes_ops.coverage import CoverageOps
from hermes_ops.documents import DocumentOps
from hermes_ops.entities import EntityOps
from hermes_ops.exporting import flat
from hermes_ops.failures import FailureOps
from hermes_ops.maintenance import MaintenanceOps
from hermes_ops.models import KnowledgeBaseOps, TimeModelOps
from hermes_ops.pushing import Pushed
from hermes_ops.retention import RetentionOps
from hermes_ops.screening import ScreeningOps
from hermes_ops.sources import SourceOps
from hermes_ops.users import UserOps
from hermes_ops.watchlists import WatchlistOps

__all__ = ["Documents", "Hermes", "Pushed"]


class Documents(list[TaggedDocument]):
    """Tagged documents. ``pandas.DataFrame(documents.rows())`` makes a table of them, and so does Polars."""

    def __init__(self, documents: Iterable[TaggedDocument] = ()) -> None:
        super().__init__(documents)
        self.failed: list[Unreadable] = []
        """The rows that could not be annotated, each with its cause."""
        self.passages: list[QuotedPassage] = []
        """If a search for several plain words found nothing: the passages that have most of them."""

    @classmethod
    def of(cls, results: Iterable[TaggedDocument | Unreadable]) -> Self:
        """Part the documents from the failures."""
        documents = cls()
        for result in results:
            if isinstance(result, Unreadable):
                documents.failed.append(result)
            else:
                documents.append(result)
        return documents

    def rows(self) -> list[dict[str, Any]]:
        """One for each document, with the columns of ``hermes export``."""
        return list(map(flat, self))

    def entities(self) -> list[dict[str, Any]]:
        """One for each entity of each document, with the tone toward it and the sentence that shows it."""
        return [
            {
                "document": document.id,
                "published": document.published,
                "source": document.source,
                "entity": entity.name,
                "qid": entity.qid,
                "type": entity.type,
                "salience": entity.salience,
                "sentiment": entity.sentiment and entity.sentiment.label,
                "sentiment_score": entity.sentiment and entity.sentiment.score,
                "evidence": None if entity.evidence is None else document.sentence(entity.evidence),
            }
            for document in self
            for entity in document.entities
        ]


class Hermes(DocumentOps, AnnotationOps, AnswerOps, CoverageOps, MaintenanceOps, ScreeningOps):
    """Takes any setting by name, or their file as ``config``. Use it in a ``with`` block, or call ``close``."""

    def __init__(self, **settings: object) -> None:
        AnnotationOps.__init__(self, load_settings(**settings))
        context = self._closers.enter_context(local_context(self._settings, "library", Reporter()))
        Operations.__init__(self, context)
        self.alerts, self.entities, self.failures = AlertOps(context), EntityOps(context), FailureOps(context)
        self.retention, self.sources, self.users = RetentionOps(context), SourceOps(context), UserOps(context)
        self.kb, self.time_models, self.watchlists = (
            KnowledgeBaseOps(context),
            TimeModelOps(context),
            WatchlistOps(context),
        )

    def annotate_many(
        self,
        rows: Iterable[str | Mapping[str, Any]],
        only: Collection[str] | None = None,
        collection: str | None = None,
    ) -> Documents:
        """Annotate texts or rows on every core, in order, and find the stories among them."""
        return Documents.of(
            each if isinstance(each, Unreadable) else each.document()
            for each in self.annotate_rows(rows, only, collection)
        )

    def clean(self, *files: str | os.PathLike[str]) -> Documents:
        """The items in files or folders as plain text, with no annotations."""
        cleaned = self.clean_files(*(os.fspath(file) for file in files))
        decode = msgspec.json.Decoder(TaggedDocument).decode
        return Documents.of(each if isinstance(each, Unreadable) else decode(each) for each in cleaned)

    def search(self, query: str = "", limit: int = 10, sort: Sort = "relevance", *, fold: bool = True) -> Documents:
        """The first matches of a query. ``find`` gives their number too."""
        found = self.find(query, limit, sort, fold=fold)
        for notice in filter(None, [found.warning, *([] if found.total else found.notes)]):
            self._context.reporter.notice(notice)
        documents = Documents(result.document for result in found.results)
        documents.passages = found.passages
        return documents

    def up(self) -> AbstractContextManager[Supervisor]:
        """Run every stage, the saved sources and the web page, for the length of a ``with`` block."""
        return serving.up(self._context)

    def serve(self, service: str) -> AbstractContextManager[Supervisor]:
        """Run one service, for the length of a ``with`` block."""
        return serving.serving(self._context, service)

    def serve_mcp(self, host: str = "127.0.0.1", port: int = serving.MCP_PORT) -> AbstractContextManager[str]:
        """Serve users' assistants over HTTP, for the length of a ``with`` block, which is given the address."""
        from hermes_mcp.transports import serving_http

        return serving_http(self._backend, host, port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
