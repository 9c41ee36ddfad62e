"""Cleaning, annotating and explaining text with no bus or index. Nothing is kept."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from hermes.batching import batches, item_size
from hermes.errors import BadItemError, Unreadable, UsageError
from hermes.fetching.redaction import redact
from hermes.messages import CleanDocument, TaggedDocument
from hermes.messages.explanations import Explanation
from hermes.messages.identity import PRIVATE, checked_collection
from hermes.process.progress import Progress, silent
from hermes.process.workers import Failed, Together, WorkerPool
from hermes.settings import Settings
from hermes_nlp.own_state import OwnState
from hermes_nlp.tasks import CHUNK_SIZE, STORIES, annotators, with_requirements
from hermes_ops.inputs import Meter, Row, program_rows
from hermes_producer.files.targets import AnnotationRow
from hermes_producer.intake import Intake
from hermes_producer.reading import is_url, read, read_annotation_rows, total_size
from hermes_stories.stage import LazyDocument

if TYPE_CHECKING:
    from hermes_nlp.linking.explanation import Explainer
    from hermes_nlp.pipeline import Pipeline, Targets


class AnnotationOps:
    """Its models and workers start when they are first needed, and stay until it is closed.

    A text follows the own entities that hold everywhere, and those of the ``collection`` that it is taken to be in.
    A server sets ``isolated``, so that single texts run in a worker too, where one that crashes cannot take it down.
    """

    def __init__(self, settings: Settings, bar: Progress = silent, *, isolated: bool = False) -> None:
        self._settings, self._bar, self._closers = settings, bar, ExitStack()
        self._row_pools: dict[frozenset[str], WorkerPool[Row, bytes | Unreadable]] = {}
        self._own = self._closers.enter_context(closing(OwnState(settings)))
        self._run_one: Callable[[Any], Any] = _Models(self._own.settings)
        if isolated:
            pool = WorkerPool[Any, Any](f"{__name__}:_Models", replace(self._own.settings, workers=1))
            self._closers.enter_context(pool)
            self._run_one = lambda job: next(pool.map([job]))

    def annotate(self, text: str | None = None, *, collection: str | None = None, **fields: object) -> TaggedDocument:
        """Annotate one text. It takes a row's other fields, and raises ``BadItemError``."""
        (row,) = program_rows([{"text": text, **fields}], Intake(self._settings, checked_collection(collection)))
        document: TaggedDocument = self._one(row)
        document.id = str(fields.get("id", document.id))
        return document

    def explain(
        self, subject: str | CleanDocument, language: str | None = None, collection: str | None = None
    ) -> list[Explanation]:
        """Why each name in a text or a document is linked or not: its candidates, their scores, and who voted."""
        from hermes_cleaner.language import language_of

        if isinstance(subject, str):
            detected = language or language_of(None, subject, None, self._settings)
            text = _Text(subject, None, detected, checked_collection(collection) or PRIVATE)
        else:
            text = _Text(subject.text, subject.title, subject.language, subject.collection)
        return list(self._one(text._replace(language=language.lower()) if language else text))

    def annotate_rows(
        self,
        rows: Iterable[str | Mapping[str, Any]],
        only: Collection[str] | None = None,
        collection: str | None = None,
    ) -> Iterator[LazyDocument | Unreadable]:
        """Annotate texts or rows on every core, and find the stories among them. Each gives one result, in order."""
        return self._annotate_all(program_rows(rows, Intake(self._settings, checked_collection(collection))), only)

    def annotate_file(
        self, file: str, only: Collection[str] | None = None, collection: str | None = None
    ) -> Iterator[LazyDocument | Unreadable]:
        """As ``annotate_rows``, for a file of JSON Lines or CSV, or ``-``."""
        meter = Meter([file])
        intake = Intake(self._settings, checked_collection(collection), meter.add_bytes)
        rows = meter.counting(read_annotation_rows(file, intake))
        with self._bar("Annotating", "rows", None) as bar:
            for result in self._annotate_all(rows, only):
                bar.total = meter.expected()
                bar.update()
                yield result

    def clean_files(self, *files: str) -> Iterator[bytes | Unreadable]:
        """Each item in files or folders as the JSON of a clean document, in order. Nothing is fetched."""
        from hermes_cleaner.worker import cleaning_pool

        if address := next(filter(is_url, files), None):
            raise UsageError(f"clean reads only files. To fetch {redact(address)}, use 'hermes push'.")
        with self._bar("Cleaning", "B", total_size(files)) as bar, cleaning_pool(self._settings) as pool:
            bar.unit_scale, intake = True, Intake(self._settings, on_read=bar.update)
            for item, parts in pool.map_pairs(chain(*(read(file, intake) for file in files)), item_size):
                if isinstance(parts, Failed):
                    yield Unreadable(item.origin or "", parts.cause)
                else:
                    yield from (part if isinstance(part, Unreadable) else part.json for part in parts)

    def close(self) -> None:
        self._row_pools.clear()
        self._closers.close()

    def _one(self, job: "Row | _Text") -> Any:
        self._own.refresh()
        result = self._run_one(job)
        if isinstance(result, Failed | Unreadable):
            raise BadItemError(f"The text cannot be annotated: {result.cause}.")
        return result

    def _annotate_all(self, rows: Iterable[Row], only: Collection[str] | None) -> Iterator[LazyDocument | Unreadable]:
        """A row's own id stands for it, in ``story`` and ``duplicate_of`` too."""
        from hermes_stories.grouping import Grouper

        tasks = frozenset(with_requirements([only] if isinstance(only, str) else only))
        self._own.refresh()
        if tasks not in self._row_pools:
            pool = WorkerPool[Row, bytes | Unreadable](
                f"{__name__}:row_worker", self._own.settings, CHUNK_SIZE, (tasks,)
            )
            self._row_pools[tasks] = self._closers.enter_context(pool)
        grouper, own_ids = Grouper(None), dict[str, Any]()
        for batch in batches(self._row_pools[tasks].map_pairs(rows, _size), CHUNK_SIZE):
            results = [_decoded(row, result) for row, result in batch]
            if STORIES in tasks:
                grouper.assign([result.outline for result in results if isinstance(result, LazyDocument)])
            for (row, _), result in zip(batch, results, strict=True):
                if isinstance(row, AnnotationRow) and row.id is not None:
                    own_ids[row.item.id] = row.id
                if isinstance(result, LazyDocument):
                    _rename(result.outline.document, own_ids)
                yield result


class _Text(NamedTuple):
    text: str
    title: str | None
    language: str | None
    collection: str


class _Models:
    """Annotates one row, or explains one text."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __call__(self, job: Row | _Text) -> TaggedDocument | list[Explanation] | Unreadable:
        if isinstance(job, _Text):
            return self._explainer.explain(*job)
        given = _cleaned(job, self._settings)
        return given if isinstance(given, Unreadable) else self._pipeline.analyse(*given).document

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from hermes_nlp.pipeline import Pipeline

        return Pipeline(self._settings, annotators())

    @cached_property
    def _explainer(self) -> "Explainer":
        from hermes_nlp.linking.explanation import Explainer

        return Explainer(self._settings)


def row_worker(settings: Settings, tasks: Collection[str]) -> Callable[[Row], bytes | Unreadable]:
    """What each worker process runs."""
    from hermes_nlp.pipeline import Pipeline

    pipeline = Pipeline(settings, tasks)

    def annotate(rows: Sequence[Row]) -> list[bytes | Unreadable]:
        given = [_cleaned(row, settings) for row in rows]
        annotated = iter(pipeline.annotate([each for each in given if not isinstance(each, Unreadable)]))
        return [each if isinstance(each, Unreadable) else msgspec.json.encode(next(annotated)) for each in given]

    return Together(annotate)


def _cleaned(row: Row, settings: Settings) -> "tuple[CleanDocument, Targets] | Unreadable":
    from hermes_cleaner.cleaning import clean

    if isinstance(row, Unreadable):
        return row
    document = clean(row.item, settings)[0]
    return document if isinstance(document, Unreadable) else (document, row.targets)


def _size(row: Row) -> int:
    return item_size(row if isinstance(row, Unreadable) else row.item)


def _decoded(row: Row, result: bytes | Unreadable | Failed) -> LazyDocument | Unreadable:
    if isinstance(result, Failed):
        return row if isinstance(row, Unreadable) else Unreadable(row.item.origin or row.item.id, result.cause)
    return result if isinstance(result, Unreadable) else LazyDocument.decode(result)


def _rename(document: TaggedDocument, own_ids: dict[str, Any]) -> None:
    document.id = own_ids.get(document.id, document.id)
    document.story = document.story and own_ids.get(document.story, document.story)
    document.duplicate_of = document.duplicate_of and own_ids.get(document.duplicate_of, document.duplicate_of)
