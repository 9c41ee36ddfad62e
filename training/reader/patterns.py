"""Turn the patterns of ``patterns.txt`` into labelled sentences."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from hermes_nlp.reader.encoding import Subject
from training.reader.answers import parse_event, parse_risk
from training.reader.examples import Asked, Example
from training.reader.labelled import TONES, Party
from training.reader.relations import parse_relations
from training.sentiment.examples import CERTAIN
from training.sentiment.patterns import expand

_MARK = re.compile(r'\[(@)?(?:"([^"]+)")?([-+]?)([^\]]*)\]')
_PLACES = "Dallas,London,Ohio,Calif.,Japan,Geneva,New York,Moscow,Washington,Texas,St. Louis,Brazil,Fla.,Milan,Beijing"


def pattern_examples(each: int) -> Iterator[Example]:
    """``each`` sentences from every pattern."""
    fillers, random = {}, Random(0)
    for line in Path(__file__).with_name("patterns.txt").read_text(encoding="utf-8").splitlines():
        if slot := re.fullmatch(r"(\w+): (.*)", line):
            fillers[slot[1]] = [slot[2]]
        elif line and not line.startswith("#"):
            pattern, arrow, relations = line.partition("=>")
            for _ in range(each):
                yield _example(expand(pattern, fillers, random), relations if arrow else None, random)


def _example(marked: str, relations: str | None, random: Random) -> Example:
    text, *rest = _MARK.split(marked)
    asked: list[Asked] = []
    for place, words, sign, codes, after in zip(*(rest[field::5] for field in range(5)), strict=True):
        name = random.choice(_PLACES.split(",")) if place else words or f"Name{len(asked)}"
        subject = Subject(len(text), len(text) + len(name), not (place or words))
        if relations is None:
            risks = tuple(parse_risk(code) for code in codes.split() if code.islower())
            events = tuple(parse_event(code) for code in codes.split() if code.isupper())
            asked.append(Asked(subject, CERTAIN[TONES[sign or "0"]], Party(*subject[:2], risks=risks, events=events)))
        else:
            asked.append(Asked(subject))
        text += name + after
    if relations is None:
        return Example("written", text, asked)
    return Example("written relations", text, asked, relations=parse_relations(relations, len(asked)))
