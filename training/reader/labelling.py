"""Draw sentences to label, record the answers, or check and count the labels. See training/reader/README.md."""

import argparse
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import msgspec

from training.data import folder_with
from training.reader.answers import Question, label, show
from training.reader.labelled import LABELS, load, read_labels, write_labels
from training.reader.sources import LANGUAGE_FILES, SOURCE_FILES, read_documents


class Sheet(msgspec.Struct):
    """Drawn sentences. They are others' text, so a sheet is kept outside the project."""

    shard: tuple[int, int]
    questions: list[Question]
    language: str = "en"


def draw_sheet(
    data: Path, sheet: Path, shard: tuple[int, int], language: str, cues: list[str], count: int, labels: Path
) -> None:
    from training.reader.drawing import draw, read_cues  # It loads Numba, which the other commands do without.

    if sheet.exists():
        raise SystemExit(f"{sheet} exists, and answers may refer to its numbers. Name another file.")
    done = {each.checksum for path in labels.glob("*.tsv") for each in read_labels(path)}
    questions = list(
        islice(draw(read_documents(data, language).values(), read_cues(cues, language), *shard, done), count)
    )
    sheet.write_bytes(msgspec.json.encode(Sheet(shard, questions, language)))
    for number, question in enumerate(questions, 1):
        print(show(number, question))


def record(sheet: Path, answers: Path, labels: Path) -> None:
    """Add the answers to their shard's file. A later answer replaces an earlier one, and a bad one is reported."""
    drawn = msgspec.json.decode(sheet.read_bytes(), type=Sheet)
    questions = {str(number): question for number, question in enumerate(drawn.questions, 1)}
    prefix = "" if drawn.language == "en" else f"{drawn.language}-"
    path = labels / "{}{}-of-{}.tsv".format(prefix, *drawn.shard)
    kept = {each.key: each for each in read_labels(path)} if path.exists() else {}
    errors = []
    for line in filter(str.strip, answers.read_text(encoding="utf-8-sig").splitlines()):
        number, _, answer = line.strip().partition(" ")
        try:
            if number not in questions:
                raise ValueError("the sheet has no sentence of this number")
            new = label(questions[number], answer)
            kept[new.key] = new
        except ValueError as error:
            errors.append(f"{answers}, answer {number}: {error}")
    write_labels(path, (kept[key] for key in sorted(kept)))
    print(f"{path} has {len(kept)} sentences.")
    if errors:
        raise SystemExit("\n".join(errors))


def count_labels(data: Path, labels: Path) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for sentence in load(data, labels):
        counts["sentences", f"{sentence.document.source} {sentence.span.field}"] += 1
        for party in sentence.parties:
            counts.update([("parties", "reference" if party.name else "name"), ("tone", party.tone)])
            counts.update(("risk", kind) for kind, _ in party.risks)
            counts.update(("stage", stage) for _, stage in party.risks)
            counts.update(("event", " ".join(event)) for event in party.events)
    for (group, value), count in sorted(counts.items()):
        print(f"{group}\t{value}\t{count}")


def _shard(argument: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", argument)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{argument!r} is not K/N with K from 1 to N, such as 3/8")
    return int(match[1]), int(match[2])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    drawing = commands.add_parser("draw", help="print sentences that have no label yet, and keep them in a sheet")
    recording = commands.add_parser("record", help="turn the answers to a sheet into label lines")
    counting = commands.add_parser("count", help="check every label against its text, and count them")
    for command in (drawing, counting):
        command.add_argument("data", type=folder_with(*SOURCE_FILES), help="the folder that docs/data.md describes")
    for command in (drawing, recording):
        command.add_argument("sheet", type=Path, help="the file of drawn sentences, outside the project")
    drawing.add_argument("--shard", type=_shard, default=(1, 1), metavar="K/N", help="draw from the Kth of N parts")
    drawing.add_argument("--language", choices=["en", *LANGUAGE_FILES], default="en", help="of the text (default: en)")
    drawing.add_argument("--cues", nargs="+", default=[], metavar="NAME", help="use only these lists of cues.toml")
    drawing.add_argument("--count", type=int, default=200, help="how many sentences to draw (default: 200)")
    recording.add_argument("answers", type=Path, help="a text file with a line for each sentence that was read")
    for command, run in ((drawing, draw_sheet), (recording, record), (counting, count_labels)):
        command.add_argument(
            "--labels", type=Path, default=LABELS, help="the folder of labels (default: the project's)"
        )
        command.set_defaults(run=run)
    given = vars(parser.parse_args(arguments))
    given.pop("run")(**given)


if __name__ == "__main__":
    main()
