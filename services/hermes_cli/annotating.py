"""Clean, annotate and group rows with no bus, store or index."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from hermes.batching import batches
from hermes.errors import Unreadable
from hermes.features import AnnotatedDocument
from hermes.messages import CleanDocument, TaggedDocument
from hermes.settings import Settings
from hermes.submitting import item_size
from hermes.workers import Failed, Together, WorkerPool
from hermes_nlp.worker import CHUNK_SIZE
from hermes_producer.files.place import Place
from hermes_producer.files.rows import fields_of, read_rows
from hermes_producer.files.targets import AnnotationRow, with_targets
from hermes_producer.intake import Intake

Row = AnnotationRow | Unreadable

_annotated = msgspec.json.Decoder(AnnotatedDocument)


def annotation_rows(rows: Iterable[Mapping[str, Any]], intake: Intake) -> Iterator[Row]:
    """Read rows that come from a program, and not from a file."""
    fields = (fields_of(_as_json(row), f"row {number}") for number, row in enumerate(rows, 1))
    read = read_rows(fields, Place("rows", key=()), intake)
    return (row if isinstance(row, Unreadable) else with_targets(row) for row in read)


def annotate_rows(
    rows: Iterable[Row], settings: Settings, tasks: Collection[str]
) -> Iterator[TaggedDocument | Unreadable]:
    """One result for each row, in order. A row's own id stands for it, in ``story`` and ``duplicate_of`` too."""
    from hermes_stories.grouping import Grouper

    grouper = Grouper(None) if "stories" in tasks else None
    own_ids: dict[str, Any] = {}
    with WorkerPool[Row, bytes | Unreadable](f"{__name__}:row_annotator", settings, CHUNK_SIZE, (tasks,)) as pool:
        for batch in batches(pool.map_pairs(rows, _size), CHUNK_SIZE):
            results = [_decoded(row, result) for row, result in batch]
            if grouper:
                grouper.assign([result for result in results if isinstance(result, AnnotatedDocument)])
            for (row, _), result in zip(batch, results, strict=True):
                if isinstance(row, AnnotationRow) and row.id is not None:
                    own_ids[row.item.id] = row.id
                yield result if isinstance(result, Unreadable) else _renamed(result.document, own_ids)


def row_annotator(settings: Settings, tasks: Collection[str]) -> Callable[[Row], bytes | Unreadable]:
    """What each worker process runs."""
    from hermes_cleaner.cleaning import clean
    from hermes_nlp.pipeline import Pipeline, Targets

    pipeline = Pipeline(settings, tasks).warmed_up()

    def prepared(row: Row) -> tuple[CleanDocument, Targets] | Unreadable:
        if isinstance(row, Unreadable):
            return row
        document = clean(row.item, settings)[0]
        return document if isinstance(document, Unreadable) else (document, row.targets)

    def annotate(rows: Sequence[Row]) -> list[bytes | Unreadable]:
        given = list(map(prepared, rows))
        annotated = iter(pipeline.annotate([each for each in given if not isinstance(each, Unreadable)]))
        return [each if isinstance(each, Unreadable) else msgspec.json.encode(next(annotated)) for each in given]

    return Together(annotate)


def _as_json(row: Mapping[str, Any]) -> dict[str, Any]:
    """Dates, and a data frame's own kinds of value, are read as they would be written."""
    return dict(msgspec.to_builtins(dict(row), enc_hook=str, str_keys=True))


def _size(row: Row) -> int:
    return item_size(row if isinstance(row, Unreadable) else row.item)


def _decoded(row: Row, result: bytes | Unreadable | Failed) -> AnnotatedDocument | Unreadable:
    if isinstance(result, Failed):
        return row if isinstance(row, Unreadable) else Unreadable(row.item.origin or row.item.id, result.cause)
    return result if isinstance(result, Unreadable) else _annotated.decode(result)


def _renamed(document: TaggedDocument, own_ids: dict[str, Any]) -> TaggedDocument:
    document.id = own_ids.get(document.id, document.id)
    document.story = document.story and own_ids.get(document.story, document.story)
    document.duplicate_of = document.duplicate_of and own_ids.get(document.duplicate_of, document.duplicate_of)
    return document
