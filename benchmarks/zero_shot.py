"""Risks by off-the-shelf transformers, beside the reader: ``python -m benchmarks.zero_shot DATA``.

dslim/bert-base-NER finds the parties. facebook/bart-large-mnli is asked whether each is at fault or in trouble, and
only of those that are, which type of risk that is. Both run in bfloat16 on one thread. It needs the training libraries.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import pipeline

from benchmarks.facts import Row, clean
from benchmarks.reader import predicted, score_findings
from hermes.settings import Settings
from hermes_nlp.pipeline import Pipeline
from training.data import dev_file, folder_with, read_rows

_AT_RISK = "is accused of wrongdoing, or is in legal or financial trouble"
_TYPES = {
    "is accused of fraud": "fraud",
    "is accused of corruption": "corruption",
    "is accused of money laundering": "money laundering",
    "is under sanctions": "sanctions",
    "is involved in terrorism": "terrorism",
    "is accused of a crime": "other crime",
    "is investigated or fined by a regulator": "regulatory",
    "is being sued": "lawsuit",
    "is bankrupt or is cutting jobs": "distress",
    "was hacked": "cyber",
    "is responsible for a recall or an accident": "safety",
    "is accused of harassment or discrimination": "misconduct",
}
_LIKELY = 0.5


class ZeroShot:
    def __init__(self) -> None:
        options = {"dtype": torch.bfloat16, "device": "cpu"}
        self._names = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first", **options)
        self._classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli", **options)

    def __call__(self, row: Row) -> Row:
        text = ". ".join(filter(None, (row["title"], row["text"])))
        found = (name for name in self._names(text) if name["entity_group"] in ("PER", "ORG"))
        names = list(dict.fromkeys(text[name["start"] : name["end"]] for name in found))
        risks = []
        for name in names:
            if any(name in other for other in names if other != name):  # A surname, beside the full name.
                continue
            if self._classify(text, [f"{name} {_AT_RISK}"], hypothesis_template="{}.")["scores"][0] >= _LIKELY:
                claims = [f"{name} {claim}" for claim in _TYPES]
                best = self._classify(text, claims, hypothesis_template="{}.", batch_size=len(claims))["labels"][0]
                risks.append({"party": [name], "type": _TYPES[best.removeprefix(f"{name} ")]})
        return {"risks": risks}


def report(label: str, read: Callable[[Row], Row], data: Path, rows: list[Row]) -> None:
    read(rows[0])  # The first call sets much up.
    started = time.process_time()
    given = {row["id"]: read(row) for row in rows}
    milliseconds = 1000 * (time.process_time() - started) / len(rows)
    figures = dict(score_findings(data, rows, given))
    party, typed = figures["findings F1, party"], figures["findings F1, party and type"]
    print(f"{label:10} F1: party {party:.1f}, and type {typed:.1f}; {milliseconds:.1f} ms of CPU a text", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=folder_with(dev_file("risk/findings"), "../score/findings.py"))
    parser.add_argument("--sample", type=int, default=40, help="How many texts are drawn, always the same ones.")
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / dev_file("risk/findings"))
    rows = random.Random(0).sample(rows, min(arguments.sample, len(rows)))
    torch.set_num_threads(1)
    hermes = Pipeline(Settings(), ["reader"])
    report("Hermes", lambda row: predicted(hermes.analyse(clean(row))), arguments.data, rows)
    report("zero-shot", ZeroShot(), arguments.data, rows)


if __name__ == "__main__":
    main()
