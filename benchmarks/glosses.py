"""The topics of translations and the time to read them, beside English: ``python -m benchmarks.glosses DATA``."""

import argparse
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.facts import Row, clean
from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from training.data import folder_with, read_rows, train_file

TRANSLATIONS = train_file("languages/text/ntrex")
OPENING = 3  # Sentences, of which the first is the title.
PASSES = 5


def articles(data: Path) -> dict[str, list[list[str]]]:
    """The sentences of each article in each language, in the same order."""
    sentences: dict[str, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in read_rows(data / TRANSLATIONS):
        number = int(row["id"].rpartition("-")[2])
        sentences["en"][row["doc"]][number] = row["english"]
        sentences[row["language"]][row["doc"]][number] = row["text"]
    return {language: [list(each[name].values()) for name in sorted(each)] for language, each in sentences.items()}


def cuts(language: str, texts: list[list[str]]) -> list[list[Row]]:
    """The whole articles, their openings, and their single sentences."""
    whole, openings = (
        [{"id": 0, "language": language, "title": each[0], "text": " ".join(each[1:stop])} for each in texts]
        for stop in (None, OPENING)
    )
    return [whole, openings, [{"id": 0, "language": language, "text": text} for each in texts for text in each]]


def first_topics(pipeline: Pipeline, rows: list[Row]) -> list[str | None]:
    found = (pipeline.analyse(clean(row)).document.topics for row in rows)
    return [topics[0].label if topics else None for topics in found]


def milliseconds(pipeline: Pipeline, rows: list[Row]) -> float:
    """For all the kernels to read an article: the best of several passes."""
    batch, passes = [(clean(row), ()) for row in rows], []
    for _ in range(PASSES):
        began = time.process_time()
        pipeline.annotate(batch)
        passes.append(time.process_time() - began)
    return min(passes) / len(rows) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(TRANSLATIONS))
    rows = {language: cuts(language, texts) for language, texts in articles(parser.parse_args().data).items()}
    topics, kernels = Pipeline(Settings(), ["topics"]), Pipeline(Settings(reading="fast"))
    english, english_time = [first_topics(topics, cut) for cut in rows["en"]], milliseconds(kernels, rows.pop("en")[0])
    print(f"same first topic: articles, openings, sentences; time, where English is 1 ({english_time:.2f} ms)")
    for language, own in rows.items():
        pairs = (zip(first_topics(topics, cut), labels, strict=True) for cut, labels in zip(own, english, strict=True))
        agreed = [[one == other for one, other in each] for each in pairs]
        shares = "".join(f"{100 * sum(each) / len(each):7.1f}" for each in agreed)
        print(f"{language}{shares}{milliseconds(kernels, own[0]) / english_time:7.2f}")


if __name__ == "__main__":
    main()
