"""How well and how fast questions are answered: ``python -m benchmarks.answers DATA [--among 500000]``.

Each set is split in two. The first half was tuned on, and the second was not.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.clients import read_rows
from benchmarks.scale import made_up_articles
from hermes.batching import BATCH_SIZE, batches
from hermes.messages import TaggedDocument
from hermes.messages.identity import Step
from hermes.ports.backend import Backend
from hermes.ports.store.documents import INDEXER, receipt
from hermes.query.keys import fold
from hermes.settings import load_settings
from hermes_answers.results import Answer
from hermes_cli import Hermes
from training.data import ARTICLES_FILE, folder_with

Row = dict[str, Any]

FILES = {name: f"questions/{name}.dev.jsonl.gz" for name in ("quiz", "xquad", "quiz-documents", "xquad-documents")}
_SPARE_WORDS = 4
_TIMED = 200
_FIRST_DAY, _DAYS = datetime(2024, 1, 1, tzinfo=UTC), 730  # The quiz is asked in the second of these years.


def words(text: str | None) -> list[str]:
    found = (word for piece in (text or "").split() for word in re.findall(r"\w+", fold(piece)))
    return [word for word in found if word not in ("a", "an", "the")]


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "


def is_right(found: Answer, row: Row) -> bool:
    """It has a right answer and few more words, or is at least half of one."""
    given = words(found.answer)
    return any(
        (holds(given, right) and len(given) <= len(right) + _SPARE_WORDS)
        or (holds(right, given) and 2 * len(given) >= len(right))
        for right in map(words, row["answers"])
    )


def is_shown(found: Answer, row: Row, among: int) -> bool:
    return any(holds(words(each.text), words(right)) for each in found.passages[:among] for right in row["answers"])


def halves(data: Path) -> dict[str, list[Row]]:
    """A paragraph's questions stay together."""
    quiz, xquad = (list(read_rows(data / FILES[name])) for name in ("quiz", "xquad"))
    sides = {paragraph: at % 2 for at, paragraph in enumerate(sorted({row["paragraph"] for row in xquad}))}
    parts = {}
    for side, half in enumerate(("first", "second")):
        parts[f"quiz, {half}"] = quiz[side::2]
        for language in ("en", "de", "es"):
            rows = [row for row in xquad if (row["language"], sides[row["paragraph"]]) == (language, side)]
            parts[f"xquad {language}, {half}"] = rows
    return dict(sorted(parts.items()))


def report(hermes: Hermes, name: str, rows: list[Row]) -> None:
    hermes.ask(rows[0]["question"].upper())  # It loads the models.
    pairs, waits, began = [], [], time.process_time()
    for row in rows:
        asked = time.perf_counter()
        pairs.append((hermes.ask(row["question"], asked=row.get("asked")), row))
        waits.append(time.perf_counter() - asked)
    spent = (time.process_time() - began) / len(rows)
    answerable = [(found, row) for found, row in pairs if row.get("answerable", True)]
    shares = [
        *([is_shown(*pair, among) for pair in answerable] for among in (1, 5)),
        [is_right(*pair) for pair in answerable],
        [is_right(found, row) for found, row in pairs if found.answer],
        [is_right(found, row) for found, row in pairs if found.is_sure],
    ]
    figures = " | ".join(f"{100 * statistics.fmean(each or [0]):.1f}" for each in shares)
    slow = statistics.quantiles(waits, n=20)[-1]
    print(f"| {name} | {len(rows)} | {figures} | {1000 * spent:.0f} ms | {1000 * slow:.0f} ms |", flush=True)


def fill(data: Path, home: Path, first: int, stop: int) -> None:
    """Write made-up articles of ordinary length straight to the store and the index, with no annotations."""

    def document(number: int, line: bytes) -> TaggedDocument:
        row, day = json.loads(line), _FIRST_DAY + timedelta(days=number % _DAYS)
        fields = row | {"id": f"made-up-{number}", "published": day, "fetched": day, "revision": 1}
        return TaggedDocument(collection="public", kind="article", language="en", **fields)

    documents = map(document, range(first, stop), islice(made_up_articles(data, first), stop - first))
    with Backend(load_settings(home=home)) as backend:
        for batch in batches(documents, BATCH_SIZE):
            backend.documents.save([(each, msgspec.json.encode(each)) for each in batch], Step.CLEAN)
            backend.index.write(batch)
            backend.store.put("documents", [receipt(each, INDEXER, Step.CLEAN) for each in batch])
        backend.index.commit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(ARTICLES_FILE, *FILES.values()))
    parser.add_argument("--home", type=Path, help="keep the documents here, for the next run")
    parser.add_argument("--only", default="", help="a pattern for the parts to ask, such as 'quiz|en, second'")
    parser.add_argument("--among", type=int, help="fill the home up to so many documents, and ask part of the quiz")
    arguments = parser.parse_args()
    parts = {name: rows for name, rows in halves(arguments.data).items() if re.search(arguments.only, name)}
    with tempfile.TemporaryDirectory() as scratch, Hermes(home=(home := arguments.home or Path(scratch))) as hermes:
        hermes.fetch_answer_models()
        if not hermes.count():
            hermes.push(*(arguments.data / FILES[name] for name in ("quiz-documents", "xquad-documents")))
        if arguments.among:
            fill(arguments.data, home, hermes.count(), arguments.among)
            parts = {f"quiz, among {hermes.count():,}": halves(arguments.data)["quiz, second"][:_TIMED]}
        print("| Questions | Rows | First passage | Five | Right | Precision | If sure | CPU | 95% within |")
        print("|---" * 9 + "|")
        for name, rows in parts.items():
            report(hermes, name, rows)


if __name__ == "__main__":
    main()
