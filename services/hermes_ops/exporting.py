"""Documents as JSON Lines, CSV or Parquet, in pieces, so that an export of any size streams."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from hermes.batching import batches
from hermes.errors import UsageError
from hermes.messages import TaggedDocument
from hermes.spreadsheets import csv_header, csv_rows

Format = Literal["jsonl", "csv", "parquet"]

MEDIA_TYPES: dict[Format, str] = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
}

_TEXTS = ("id", "collection", "kind", "source", "url", "title", "language", "story", "duplicate_of", "sentiment")
_TIMES = ("published", "fetched", "valid_from", "valid_until")
_LISTS = ("authors", "topics", "entities", "positive_toward", "negative_toward", "times", "events")
COLUMNS = (*_TEXTS, "sentiment_score", *_TIMES, *_LISTS, "text", "fields", "identifiers", "risks", "quotations")

_ROWS_A_PIECE = 256  # Enough that a write is worth its cost, and few enough that a download starts at once.
_ROWS_A_GROUP = 4096  # Parquet compresses each row group alone, and a whole group is held in memory.


def export(documents: Iterable[TaggedDocument], format_name: Format) -> Iterator[bytes]:
    """JSON Lines holds whole documents. The other two hold one flat row for each."""
    if format_name == "jsonl":
        return map(msgspec.json.Encoder().encode_lines, batches(documents, _ROWS_A_PIECE))
    if format_name == "csv":
        return _csv(documents)
    try:
        import pyarrow.parquet
    except ImportError:
        advice = "Install Hermes with its `parquet` extra. In a clone: pip install '.[parquet]'"
        raise UsageError(f"Parquet needs pyarrow, which is not installed. {advice}") from None
    return _parquet(documents, pyarrow)


def flat(document: TaggedDocument) -> dict[str, Any]:
    """A document as one row of a table, with the keys in ``COLUMNS``."""
    sentiment, validity = document.sentiment, document.validity
    toned = [(entity.name, entity.sentiment.label) for entity in document.entities if entity.sentiment]
    derived = {
        "sentiment": sentiment and sentiment.label,
        "sentiment_score": sentiment and sentiment.score,
        "valid_from": validity and validity.begin,
        "valid_until": validity and validity.end,
        "topics": [topic.label for topic in document.topics],
        "entities": [entity.name for entity in document.entities],
        "positive_toward": [name for name, tone in toned if tone == "positive"],
        "negative_toward": [name for name, tone in toned if tone == "negative"],
        "times": [time.value for time in document.times],
        "events": [event.type for event in document.events],
        "risks": list(map(document.describe, document.risks)),
        "quotations": list(map(document.spoken, document.quotations)),
        "identifiers": list(dict.fromkeys(f"{each.type}:{each.value}" for each in document.identifiers)),
    }
    return {name: derived[name] if name in derived else getattr(document, name) for name in COLUMNS}


def _csv(documents: Iterable[TaggedDocument]) -> Iterator[bytes]:
    yield csv_header(COLUMNS)
    for batch in batches(documents, _ROWS_A_PIECE):
        yield csv_rows(flat(row).values() for row in batch)


class _Pieces(io.BytesIO):
    """A buffer that can be emptied while Parquet writes to it. ``tell`` counts what was taken too."""

    _given = 0

    def tell(self) -> int:
        return self._given + super().tell()

    def take(self) -> bytes:
        piece = self.getvalue()
        self._given += len(piece)
        self.seek(0)
        self.truncate()
        return piece


def _parquet(documents: Iterable[TaggedDocument], arrow: Any) -> Iterator[bytes]:
    types = dict.fromkeys(_TIMES, arrow.timestamp("us", "UTC")) | dict.fromkeys(
        (*_LISTS, "identifiers", "risks", "quotations"), arrow.list_(arrow.string())
    )
    types |= {"sentiment_score": arrow.float64(), "fields": arrow.map_(arrow.string(), arrow.list_(arrow.string()))}
    schema, file = arrow.schema([(name, types.get(name, arrow.string())) for name in COLUMNS]), _Pieces()
    with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in batches(map(flat, documents), _ROWS_A_GROUP, lambda row: len(row["text"])):
            writer.write_table(arrow.Table.from_pylist(rows, schema))
            yield file.take()
    yield file.take()
