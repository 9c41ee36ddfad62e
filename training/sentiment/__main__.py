"""Train the model of tone: ``python -m training.sentiment DATA WORK``, after ``training.words``.

A fine-tuned MiniLM labels many texts, and the small network learns from those and from the true labels. What the
teacher says is kept in WORK, so that a change to the network or its patterns needs no new teacher.
"""

import argparse
import copy
import json
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import torch

from training.sentiment.examples import Example, Odds, public_examples
from training.sentiment.features import pauses, teachers_opinions, word_features
from training.sentiment.passages import read_passages
from training.sentiment.patterns import written_examples
from training.sentiment.student import Student
from training.sentiment.teacher import Teacher
from training.sentiment.unlabelled import other_texts, variations, with_names
from training.words.storage import save_model

_TEACHERS_SHARE = 0.4  # Of a label that people gave too.
_ROUND_SHARES = (0.25, 0.2, 0.55)  # An average of the rounds' weights is steadier than any one round's.


def consult_teacher(data: Path, work: Path, words: list[str]) -> None:
    public = [example for example in public_examples(data) if not example.held_out]
    teacher = Teacher()
    teacher.learn(public, epochs=2, rate=1.5e-4)
    np.save(work / "opinions.npy", teachers_opinions(teacher, words))
    teacher.learn(public[::3] + written_examples(25), epochs=1, rate=5e-5)
    varied = variations(public, words, np.load(work / "meanings.npy"))
    examples = list(with_names([*public, *other_texts(data), *varied]))
    (work / "taught.json").write_bytes(msgspec.json.encode(list(blend(examples, teacher.label(examples)))))


def blend(examples: list[Example], guesses: list[Example]) -> Iterator[Example]:
    def mix(known: Odds, guess: Odds) -> Odds:
        trust = 1 - _TEACHERS_SHARE
        return tuple(
            trust * true + (1 - trust * sum(known)) * guessed for true, guessed in zip(known, guess, strict=True)
        )

    for example, guess in zip(examples, guesses, strict=True):
        pairs = zip(example.targets, guess.targets, strict=True)
        targets = [target._replace(tone=mix(target.tone, guessed.tone)) for target, guessed in pairs]
        yield example._replace(targets=targets, tone=mix(example.tone, guess.tone))


def train_student(data: Path, work: Path, words: list[str]) -> Student:
    student = Student(
        word_features(words, np.load(work / "meanings.npy"), np.load(work / "opinions.npy")), pauses(words)
    )
    taught = msgspec.json.decode((work / "taught.json").read_bytes(), type=list[Example])
    public_sets = {example.source for example in public_examples(data)}
    public = [example for example in taught if example.source in public_sets]
    rows = len(student.features)
    student.learn(list(read_passages(taught + public + written_examples(80), rows)), epochs=6, rate=8e-3)
    rounds = [copy.deepcopy(student.state_dict())]
    # Later rounds lean on the true labels and the patterns, which the teacher's many guesses drown in the first.
    for seed in range(1, len(_ROUND_SHARES)):
        student.load_state_dict(rounds[0])
        closer = taught[::2] + public * 2 + written_examples(200, seed)
        student.learn(list(read_passages(closer, rows)), epochs=4, rate=5e-3)
        rounds.append(copy.deepcopy(student.state_dict()))
    shares = list(zip(_ROUND_SHARES, rounds, strict=True))
    student.load_state_dict({name: sum(share * state[name] for share, state in shares) for name in rounds[0]})
    return student


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    words = json.loads((arguments.work / "ordinary-words.json").read_text(encoding="utf-8"))
    if not (arguments.work / "taught.json").exists():
        consult_teacher(arguments.data, arguments.work, words)
    save_model("sentiment", train_student(arguments.data, arguments.work, words).export()._asdict())


if __name__ == "__main__":
    main()
