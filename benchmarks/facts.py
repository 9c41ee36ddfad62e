"""Relations on CoNLL04, a sample of events to judge, and speed: ``python -m benchmarks.facts DATA``."""

import argparse
import gc
import random
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hermes.messages import CleanDocument, Mention, TaggedDocument
from hermes.settings import Settings
from hermes_nlp.facts.annotator import FactAnnotator
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.text.tokens import tokenise
from training.data import ARTICLES_FILE, dev_file, folder_with, read_rows, train_file

CONLL_NAMES = {"employer": "Work_For", "headquarters location": "OrgBased_In"}
EVENTS_TO_JUDGE = 50

Row = dict[str, Any]


def clean(row: Row) -> CleanDocument:
    written = datetime.fromisoformat((row.get("published") or "2000-01-01")[:10]).replace(tzinfo=UTC)
    fields = {"title": row.get("title"), "text": row["text"], "published": written, "fetched": written}
    fields["language"] = row.get("language", "en")
    return CleanDocument(id=str(row["id"]), collection="public", kind="article", **fields)


def overlaps(mention: Mention, entity: Row) -> bool:
    return any(mention.start < span["end"] and span["start"] < mention.end for span in entity["mentions"])


def outcomes(row: Row, document: TaggedDocument) -> Iterator[tuple[str, str]]:
    gold = [relation for relation in row["relations"] if relation["type"] in CONLL_NAMES.values()]
    recalled = set()
    for found in document.relations:
        if name := CONLL_NAMES.get(found.type):
            ends = {"head": document.mentions[found.head], "tail": document.mentions[found.tail]}
            same = {
                number
                for number, relation in enumerate(gold)
                if relation["type"] == name and all(overlaps(ends[end], row["entities"][relation[end]]) for end in ends)
            }
            recalled |= same
            yield name, "right" if same else "wrong"
    for number, relation in enumerate(gold):
        yield relation["type"], "recalled" if number in recalled else "missed"


def report_relations(pipeline: Pipeline, data: Path) -> None:
    for split in ("train", "dev"):
        rows = read_rows(data / "facts" / f"conll04.{split}.jsonl.gz")
        counts = Counter(outcome for row in rows for outcome in outcomes(row, pipeline.analyse(clean(row)).document))
        for names in (*([name] for name in CONLL_NAMES.values()), CONLL_NAMES.values()):
            right, wrong, recalled, missed = (
                sum(counts[name, outcome] for name in names) for outcome in ("right", "wrong", "recalled", "missed")
            )
            precision, recall = right / max(1, right + wrong), recalled / (recalled + missed)
            print(f"{split:6}{' and '.join(names):26} precision {precision:6.1%}  recall {recall:6.1%}")


def report_news(data: Path, seed: int) -> None:
    pipeline, annotator = Pipeline(Settings(), ["times", "linking"]), FactAnnotator(Settings())
    rows = [row for name in ("allsides", "wikinews-en") for row in read_rows(data / "news" / f"{name}.dev.jsonl.gz")]
    annotator.annotate([pipeline.analyse(clean(rows[0]))])
    gc.freeze()  # Or the collector would walk the whole corpus at our expense.
    events, seconds, tokenising = [], 0.0, 0.0
    for row in rows:
        analysis = pipeline.analyse(clean(row))
        document, began = analysis.document, time.process_time()
        annotator.annotate([analysis])
        ended = time.process_time()
        tokenise(document.text, document.title)
        seconds, tokenising = seconds + ended - began, tokenising + time.process_time() - ended
        for event in document.events:
            roles = {role.role: document.words(role) for role in event.roles}
            sentence = " ".join(document.sentence(event.sentence).split())
            events.append(f"{event.type} {roles}: {sentence}")
    print(*random.Random(seed).sample(events, EVENTS_TO_JUDGE), sep="\n")
    print(f"{len(events)} events in {len(rows):,} articles")
    print(f"an article: {seconds / len(rows) * 1000:.3f} ms, {seconds / tokenising:.1f} times what tokenising it takes")


def main() -> None:
    needs = [ARTICLES_FILE, dev_file("news/wikinews-en"), train_file("facts/conll04"), dev_file("facts/conll04")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    parser.add_argument("--only", choices=["relations", "news"])
    parser.add_argument("--seed", type=int, default=0, help="Which events are drawn.")
    arguments = parser.parse_args()
    if arguments.only != "news":
        report_relations(Pipeline(Settings(reading="fast"), ["facts"]), arguments.data)
    if arguments.only != "relations":
        report_news(arguments.data, arguments.seed)


if __name__ == "__main__":
    main()
