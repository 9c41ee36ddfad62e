"""Risks, events, tone, relations and CPU under each ``reading``: ``python -m benchmarks.reader DATA``."""

import argparse
import runpy
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.facts import Row, clean, outcomes
from benchmarks.sentiment import analyse, articles, by_hermes, macro_f1
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis
from hermes_nlp.pipeline import Pipeline
from training.data import ARTICLES_FILE, dev_file, folder_with, read_rows

READINGS = ("careful", "fast", "thorough")
TONE_SETS = ("newsmtsc-rw", "newsmtsc-mt", "sentfin", "finentity", "phrasebank")
TONE_SETS_ABROAD = ("gerntsa-de", "finances-es", "elecciones-es")
_MAIN_ROLES = ("target", "person", "company", "party", "victim")

Figures = Iterator[tuple[str, float]]


def adverse(pipeline: Pipeline, data: Path) -> Figures:
    """A party that is given as a target has all of its sentences read. Otherwise it must be found and chosen."""
    rows = read_rows(data / dev_file("risk/adverse"))
    for name, is_given in (("given as a target", True), ("not given", False)):
        guesses = []
        for row in rows:
            start, end = row["target"]["start"], row["target"]["end"]
            analysis = pipeline.analyse(clean(row), [(start, end)] if is_given else [])
            document, entities = analysis.document, analysis.mention_entities.tolist()
            parties = {
                entity
                for mention, entity in zip(document.mentions, entities, strict=True)
                if not mention.in_title and mention.start < end and start < mention.end
            }
            guesses.append("adverse" if any(risk.entity in parties for risk in document.risks) else "clear")
        yield f"adverse macro-F1, party {name}", macro_f1(data, rows, guesses)


def predicted(analysis: Analysis) -> Row:
    document = analysis.document
    named = list(zip(document.mentions, analysis.mention_entities.tolist(), strict=True))

    def spellings(*entities: int) -> list[str]:
        return [document.words(mention) for mention, entity in named if entity in entities]

    risks = [{"party": spellings(risk.entity), "type": risk.type, "stage": risk.stage} for risk in document.risks]
    events = [
        {
            "party": [document.words(role), *spellings(*(at for each, at in named if role.overlaps(each)))],
            "type": event.type,
        }
        for event in document.events
        for role in event.roles
        if role.role in _MAIN_ROLES and any(role.overlaps(mention) for mention in document.mentions)
    ]
    return {"risks": risks, "events": events}


def findings(pipeline: Pipeline, data: Path, name: str = "risk/findings") -> Figures:
    rows = read_rows(data / dev_file(name))
    return score_findings(data, rows, {row["id"]: predicted(pipeline.analyse(clean(row))) for row in rows})


def score_findings(data: Path, rows: list[Row], given: dict[str, Row]) -> Figures:
    sys.path.append(str(data.parent / "score"))  # The scorer imports those beside it.
    measure = runpy.run_path(str(data.parent / "score" / "findings.py"))["measure"]
    for name, fields in (("party", ()), ("party and type", ("type",)), ("party, type and stage", ("type", "stage"))):
        yield f"findings F1, {name}", 100 * measure(rows, given, "risks", *fields)["f1"]
    for kind, fields in (("risks", ()), ("events", ("type",))):
        result = measure(rows, given, kind, *fields)
        yield from ((f"findings, {kind} {side}", 100 * result[side]) for side in ("recall", "precision"))


def tone(pipeline: Pipeline, data: Path, folder: str = "sentiment", sets: Sequence[str] = TONE_SETS) -> Figures:
    for name in sets:
        rows = read_rows(data / dev_file(f"{folder}/{name}"))
        yield f"tone, {name}", macro_f1(data, rows, [by_hermes(analyse(pipeline, row), False) for row in rows])


def languages(pipeline: Pipeline, data: Path) -> Figures:
    yield from ((f"languages, {name}", figure) for name, figure in findings(pipeline, data, "risk/findings-languages"))
    yield from tone(pipeline, data, "languages/sentiment", TONE_SETS_ABROAD)


def relations(pipeline: Pipeline, data: Path) -> Figures:
    rows = read_rows(data / dev_file("facts/conll04"))
    counts = Counter(outcome for row in rows for _, outcome in outcomes(row, pipeline.analyse(clean(row)).document))
    yield "conll04 recall", 100 * counts["recalled"] / (counts["recalled"] + counts["missed"])
    yield "conll04 precision", 100 * counts["right"] / (counts["right"] + counts["wrong"])


def speed(pipeline: Pipeline, data: Path) -> Figures:
    documents = [(clean(row), ()) for row in articles(data)]
    started = time.process_time()
    analyses = pipeline.analyse_many(documents)
    yield "ms of CPU an article, all annotators", 1000 * (time.process_time() - started) / len(documents)
    yield (
        "sentences chosen an article",
        sum(len(each.reading.sentences) for each in analyses if each.reading) / len(analyses),
    )


PARTS: dict[str, Any] = {part.__name__: part for part in (adverse, findings, tone, languages, relations, speed)}


def main() -> None:
    sets = ["risk/adverse", "risk/findings", "facts/conll04", *(f"sentiment/{name}" for name in TONE_SETS)]
    sets += ["risk/findings-languages", *(f"languages/sentiment/{name}" for name in TONE_SETS_ABROAD)]
    needs = [*map(dev_file, sets), ARTICLES_FILE, "../score/labels.py", "../score/findings.py"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(*needs))
    parser.add_argument("--reading", nargs="+", choices=READINGS, default=READINGS)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    for reading in arguments.reading:
        pipeline = Pipeline(Settings(reading=reading))
        for part in arguments.only:
            for name, figure in PARTS[part](pipeline, arguments.data):
                print(f"{reading:9}{name:50}{figure:6.1f}", flush=True)


if __name__ == "__main__":
    main()
