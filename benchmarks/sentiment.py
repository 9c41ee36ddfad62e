"""The accuracy and speed of tone, beside VADER: ``python -m benchmarks.sentiment DATA``."""

import argparse
import runpy
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from hermes.messages import CleanDocument
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.pipeline import Pipeline
from hermes_nlp.sentiment.annotator import SentimentAnnotator
from training.data import ARTICLES_FILE, dev_file, folder_with, read_rows

SETS = "newsmtsc-rw newsmtsc-mt sentfin finentity phrasebank tweeteval vader-tweets vader-nyt persent"
ARTICLES = 200

Row = dict[str, Any]


def analyse(pipeline: Pipeline, row: Row) -> Analysis:
    document = CleanDocument(
        id="row",
        collection="public",
        kind="article",
        title=row.get("title"),
        text=row["text"],
        language=row.get("language", "en"),
        fetched=datetime.now(UTC),
    )
    return pipeline.analyse(document, [(row["target"]["start"], row["target"]["end"])] if "target" in row else [])


def macro_f1(data: Path, rows: list[Row], guesses: Sequence[str | None]) -> float:
    score = runpy.run_path(str(data.parent / "score" / "labels.py"))["score"]
    gold = {number: row.get("labels") or [row["label"]] for number, row in enumerate(rows)}
    return float(100 * score(gold, dict(enumerate(guesses)))["macro_f1"])


def milliseconds_each(work: Callable[[Any], object], items: Sequence[Any], rounds: int = 3) -> float:
    """CPU time in the quickest round."""
    seconds = []
    for _ in range(rounds):
        started = time.process_time()
        for item in items:
            work(item)
        seconds.append(time.process_time() - started)
    return 1000 * min(seconds) / len(items)


def articles(data: Path) -> list[Row]:
    rows = read_rows(data / ARTICLES_FILE)
    return rows[:: len(rows) // ARTICLES][:ARTICLES]


def by_hermes(analysis: Analysis, of_entity: bool) -> str | None:
    document = analysis.document
    for mention, entity in zip(document.mentions, analysis.mention_entities, strict=True):
        if (mention.start, mention.end) in analysis.targets:
            return document.entities[entity].sentiment.label if of_entity else mention.sentiment
    return document.sentiment and document.sentiment.label


def by_vader(vader: SentimentIntensityAnalyzer, text: str) -> str:
    score = vader.polarity_scores(text)["compound"]
    return "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral"


def main() -> None:
    needs = [*(dev_file(f"sentiment/{name}") for name in SETS.split()), ARTICLES_FILE, "../score/labels.py"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    data = parser.parse_args().data
    pipeline, vader = Pipeline(Settings(reading="fast"), ["sentiment"]), SentimentIntensityAnalyzer()

    print("macro-F1      Hermes  VADER")
    for name in SETS.split():
        rows = read_rows(data / "sentiment" / f"{name}.dev.jsonl.gz")
        ours = macro_f1(data, rows, [by_hermes(analyse(pipeline, row), of_entity=name == "persent") for row in rows])
        print(f"{name:13} {ours:6.1f} {macro_f1(data, rows, [by_vader(vader, row['text']) for row in rows]):6.1f}")

    def vader_by_sentence(analysis: Analysis) -> None:
        for start, end in analysis.document.sentences:
            vader.polarity_scores(analysis.document.text[start:end])

    annotator = SentimentAnnotator(Settings())
    posts = read_rows(data / "sentiment" / "tweeteval.dev.jsonl.gz")
    for kind, rows in (("an article", articles(data)), ("a post", posts)):
        analyses = [analyse(pipeline, row) for row in rows]
        ours = milliseconds_each(annotator.annotate, [[analysis] for analysis in analyses])
        theirs = milliseconds_each(vader_by_sentence, analyses)
        print(f"{kind}: {ours:.3f} ms, VADER {theirs:.3f} ms, {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
