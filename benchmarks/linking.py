"""The accuracy of links, and whether their scores are probabilities: ``python -m benchmarks.linking DATA``."""

import argparse
import runpy
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from hermes.messages import CleanDocument, Mention
from hermes.settings import load_settings
from hermes_nlp.kb import KnowledgeBase, knowledge_bases
from hermes_nlp.pipeline import Pipeline
from training.data import dev_file, folder_with, read_rows

NEWS, SHORT = ("news-fair", "msnbc", "rss-500"), ("tweeki", "kore50")
OTHER_LANGUAGES = tuple(dev_file(f"languages/linking/{name}") for name in ("news100-de", "hipe-de", "hipe-fr"))

Row = dict[str, Any]
Counter = Callable[[Row, list[Row]], tuple[int, int, int]]


def document(row: Row) -> CleanDocument:
    fields = {"id": "benchmark", "collection": "public", "fetched": datetime.now(UTC)}
    return CleanDocument(
        **fields, language=row.get("language", "en"), kind="article", text=row["text"], title=row.get("title")
    )


def gold(data: Path, names: Iterable[str]) -> list[Row]:
    return [row for name in names for row in read_rows(data / "linking" / f"{name}.dev.jsonl.gz")]


def counter(data: Path) -> Counter:
    """The scorer that comes with the data. It gives a document's right, wrong and missed links."""
    return runpy.run_path(str(data.parent / "score" / "linking.py"))["count"]


def links(mentions: list[Mention]) -> list[Row]:
    return [
        {"start": m.start, "end": m.end, "title": m.entity, "qid": m.qid, "score": m.score}
        for m in mentions
        if m.entity
    ]


def figures(counts: Iterable[tuple[int, int, int]]) -> str:
    right, wrong, missed = map(sum, zip(*counts, strict=True))
    precision, recall = right / max(right + wrong, 1), right / (right + missed)
    return f"P {precision * 100:.1f}  R {recall * 100:.1f}  F1 {200 * right / (2 * right + wrong + missed):.1f}"


def only_known(row: Row, base: KnowledgeBase, qids: set[int]) -> Row:
    """Make optional the mentions whose entity the knowledge base lacks."""

    def is_lacking(mention: Row) -> bool:
        titles = filter(None, [mention["title"], *mention.get("aliases", [])])
        is_known = int((mention["qid"] or "Q-1")[1:]) in qids or any(base.find_title(t) is not None for t in titles)
        return bool(mention["title"] or mention["qid"]) and not is_known

    return row | {
        "mentions": [mention | {"optional": True} if is_lacking(mention) else mention for mention in row["mentions"]]
    }


def print_calibration(answers: list[tuple[Row, list[Row]]], count: Counter) -> None:
    """A score says which entity a name means, so it is judged where the labels mark the same words."""
    judged = [
        (link["score"], count(row, [link]))
        for row, found in answers
        for link in found
        if any((link["start"], link["end"]) == (mention["start"], mention["end"]) for mention in row["mentions"])
    ]
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)):
        band = [(score, right > 0) for score, (right, wrong, _) in judged if low <= score < high and right + wrong]
        scores, outcomes = zip(*band, strict=True)
        print(f"{len(band):4} links score {fmean(scores):.2f} on average, and {fmean(outcomes):.2f} of them are right")


def main() -> None:
    needs = [
        *(dev_file(f"linking/{name}") for name in (*NEWS, *SHORT, "wiki-fair")),
        *OTHER_LANGUAGES,
        "../score/linking.py",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    data, settings = parser.parse_args().data, load_settings()
    pipeline, count, base = Pipeline(settings, ["linking"]), counter(data), knowledge_bases(settings)["en"]
    qids = set(base.entities.qid.tolist())
    answers = {
        name: [(row, links(pipeline.analyse(document(row)).document.mentions)) for row in gold(data, [name])]
        for name in (*NEWS, *SHORT, "wiki-fair")
    }
    for names in (*([name] for name in answers), NEWS, SHORT):
        pooled = [answer for name in names for answer in answers[name]]
        every = [count(row, found) for row, found in pooled]
        known = [count(only_known(row, base, qids), found) for row, found in pooled]
        total, in_base = (sum(right + missed for right, _, missed in counts) for counts in (every, known))
        print(f"{' + '.join(names):28} {figures(every)}", end="   ")
        print(f"without the {total - in_base} of {total} that are not known: {figures(known)}")
    print_calibration([answer for name in (*NEWS, *SHORT) for answer in answers[name]], count)
    for file in OTHER_LANGUAGES:
        rows = read_rows(data / file)
        counts = [count(row, links(pipeline.analyse(document(row)).document.mentions)) for row in rows]
        print(f"{Path(file).name.partition('.')[0]:28} {figures(counts)}")


if __name__ == "__main__":
    main()
