"""Stories and copies: accuracy, and cost as the live articles grow: ``python -m benchmarks.stories DATA``."""

import argparse
import gc
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import msgspec
import numpy as np
import psutil
from datasketch import MinHash, MinHashLSH

from benchmarks.facts import Row, clean
from hermes.batching import batches
from hermes.messages import TaggedDocument
from hermes.messages.features import AnnotatedDocument
from hermes.ports.bus import Delivery
from hermes.ports.store.sqlite import SqliteStore
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.features import story_features
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.text.tokens import tokenise
from hermes_stories.grouping import Grouper
from hermes_stories.stage import StoriesStage
from training.data import ARTICLES_FILE, dev_file, folder_with, read_rows

SETS = ("allsides-full", "allsides-leads", "current-events", "uci")
ACROSS_LANGUAGES = (dev_file("languages/stories/ntrex-en"), dev_file("languages/stories/ntrex-mixed"))
FEW, MANY, TIMED = 5_000, 100_000, 2_000


def analysed(row: Row) -> Analysis:
    document = TaggedDocument(**msgspec.structs.asdict(clean(row)))
    return Analysis(document, tokenise(document.text, document.title))


def featured(rows: list[Row]) -> list[AnnotatedDocument]:
    pipeline = Pipeline(Settings(), ["stories"])
    return [item for row in rows for item in pipeline.annotate([(clean(row), ())])]


def b_cubed(data: Path, gold: Path, items: list[AnnotatedDocument]) -> float:
    Grouper(None).assign(items)
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps({"id": item.document.id, "story": item.document.story}) + "\n" for item in items)
        file.flush()
        scores = subprocess.check_output([sys.executable, data.parent / "score" / "stories.py", gold, file.name])
    return 100 * json.loads(scores)["f1"]


def report_accuracy(data: Path) -> None:
    print("B-cubed F1       in order  shuffled")
    scores = []
    for name in SETS:
        gold = data / "stories" / f"{name}.dev.jsonl.gz"
        items = featured(read_rows(gold))
        scores.append([b_cubed(data, gold, each) for each in (items, random.Random(0).sample(items, len(items)))])
        print(f"{name:16} {scores[-1][0]:8.1f}  {scores[-1][1]:8.1f}")
    print("{:16} {:8.1f}  {:8.1f}".format("mean", *np.mean(scores, axis=0)))
    for file in ACROSS_LANGUAGES:
        score = b_cubed(data, data / file, featured(read_rows(data / file)))
        print(f"{Path(file).name.partition('.')[0]:16} {score:8.1f}")


def report_copies(rows: list[Row]) -> None:
    """Each copy loses its last fifth, has one word in a hundred changed, and gains another site's closing lines."""
    chance, originals, copies = random.Random(0), rows[:1000], []
    for row, other in zip(originals[::2], rows[1000:], strict=False):
        words = [word if chance.random() > 0.01 else "changed" for word in row["text"].split(" ")]
        text = " ".join(words[: len(words) * 4 // 5] + other["text"].split(" ")[-len(words) // 10 :])
        copies.append(row | {"id": f"copy of {row['id']}", "title": other["title"], "text": text})
    analyses = [analysed(row) for row in originals + copies]
    began = time.process_time()
    items = [AnnotatedDocument(document=each.document, features=story_features(each)) for each in analyses]
    features_done = time.process_time()
    Grouper(None).assign(items)
    ours_done = time.process_time()
    index, theirs = MinHashLSH(threshold=0.5), []
    texts = (row["text"].lower().split() for row in originals + copies)
    shingles = ([" ".join(words[at : at + 4]).encode() for at in range(len(words) - 3)] for words in texts)
    for number, minhash in enumerate(MinHash.generator(shingles)):
        theirs.append(bool(index.query(minhash)))
        index.insert(number, minhash)
    times = np.diff([began, features_done, ours_done, time.process_time()]) / len(items) * 1000
    for name, found in (("Hermes", [bool(item.document.duplicate_of) for item in items]), ("datasketch", theirs)):
        print(f"{name}: {sum(found[1000:])} of {len(copies)} made copies, and {sum(found[:1000])} among the originals")
    print(f"an article: features {times[0]:.3f} ms, stories and copies {times[1]:.3f} ms; datasketch {times[2]:.3f} ms")


def endless(items: list[AnnotatedDocument]) -> Iterator[AnnotatedDocument]:
    """The articles over and over, a year later each time, with half of their terms changed so that none is a copy."""
    chance = np.random.default_rng(0)
    for turn in range(1, 100):
        for item in items:
            assert item.features
            terms = np.frombuffer(item.features.terms, "<u4")
            changes = {"terms": np.where(terms & 1, terms * (2 * turn + 1), terms), "signature": chance.bytes(128)}
            features = msgspec.structs.replace(item.features, **{name: bytes(new) for name, new in changes.items()})
            written = item.document.written + timedelta(days=365 * turn)
            document = msgspec.structs.replace(item.document, id=f"{turn}-{item.document.id}", published=written)
            yield AnnotatedDocument(document=document, features=features)


def report_growth(rows: list[Row]) -> None:
    """Time the whole stage, with its JSON and its SQLite store, on fully annotated articles."""
    gc.set_threshold(50_000)  # As the command does.
    pipeline = Pipeline(Settings())
    stream = endless(pipeline.annotate([(clean(row), ()) for row in rows[:TIMED]]))
    with tempfile.TemporaryDirectory() as folder, closing(SqliteStore(Path(folder, "store.sqlite"))) as store:
        live, costs = 0, []
        for size in (FEW, MANY):
            filler = Grouper(store)
            for batch in batches((next(stream) for _ in range(size - live)), 1000):
                filler.assign(batch)
            deliveries = [Delivery(msgspec.json.encode(next(stream)), 0, "") for _ in range(TIMED)]
            stage, memory, began = StoriesStage(store), psutil.Process().memory_info().rss, time.process_time()
            stage.process(deliveries[:1])
            loaded, memory = time.process_time(), psutil.Process().memory_info().rss - memory
            for first in range(1, TIMED, stage.batch_size):
                stage.process(deliveries[first : first + stage.batch_size])
            costs.append((time.process_time() - loaded) / (TIMED - 1))
            print(
                f"{size:7,} live: {costs[-1] * 1000:.3f} ms an article, {1 / costs[-1]:,.0f} a second;"
                f" a restart takes {loaded - began:.2f} s and {memory / 2**20:.0f} MB"
            )
            live = size + TIMED
    print(f"{costs[1] / costs[0]:.2f} times the cost with {MANY // FEW} times the articles")


def main() -> None:
    needs = [*(dev_file(f"stories/{name}") for name in SETS), *ACROSS_LANGUAGES, ARTICLES_FILE, "../score/stories.py"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    data = parser.parse_args().data
    report_accuracy(data)
    rows = read_rows(data / ARTICLES_FILE)
    report_copies(rows)
    report_growth(rows)


if __name__ == "__main__":
    main()
