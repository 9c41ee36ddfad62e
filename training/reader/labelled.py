"""Write and read label lines, and join them to the texts that they point to. ``README.md`` gives the format."""

import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, get_args

from hermes.messages import RiskStage, RiskType
from training.reader.sources import Document, checksum, language_of, read_documents

LABELS = Path(__file__).with_name("labels")

TONES = {"-": "negative", "0": "neutral", "+": "positive"}
RISKS: tuple[str, ...] = get_args(RiskType)
STAGES: tuple[str, ...] = get_args(RiskStage)
ROLES = {
    "acquisition": ("target", "buyer"),
    "appointment": ("person", "organisation"),
    "resignation": ("person", "organisation"),
    "layoffs": ("employer",),
    "fine": ("payer", "authority"),
    "bankruptcy": ("debtor",),
    "cyberattack": ("victim", "attacker"),
}
"""The roles in each type of event. The first is the event's own party."""

_HEADER = "# reader labels 1"
_SIGNS = {tone: sign for sign, tone in TONES.items()}
_PARTY = re.compile(r"(\d+-\d+)(?:=(\S+))? ([-0+])((?: [a-z_]+/[a-z]+)*)")


class Span(NamedTuple):
    """A stretch of a document's ``title`` or ``text``."""

    field: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.field}:{self.start}-{self.end}"

    def of(self, document: Document) -> str:
        return (document.title if self.field == "title" else document.text)[self.start : self.end]


class Party(NamedTuple):
    """A mention of a person or an organisation. Its offsets count from the start of the sentence."""

    start: int
    end: int
    tone: str = "neutral"
    risks: tuple[tuple[str, str], ...] = ()
    """Pairs of type and stage."""
    events: tuple[tuple[str, str], ...] = ()
    """Pairs of type and role."""
    name: Span | None = None
    """For words such as "she" or "the bank", the name that they stand for."""


class Label(NamedTuple):
    source: str
    id: str
    span: Span
    checksum: str
    parties: tuple[Party, ...]

    @property
    def key(self) -> tuple[str, str, Span]:
        return self.source, self.id, self.span


class Sentence(NamedTuple):
    document: Document
    span: Span
    text: str
    parties: tuple[Party, ...]


def load(data: Path, folder: Path = LABELS) -> list[Sentence]:
    """Every labelled sentence, with its text. Stops at a label whose text is missing, held out or changed."""
    documents_in, sentences = cache(partial(read_documents, data)), []
    for path in sorted(folder.glob("*.tsv")):
        for label in read_labels(path):
            where = f"{path}: {label.source} {label.id} {label.span}"
            document = documents_in(language_of(label.source)).get((label.source, label.id))
            if document is None:
                raise SystemExit(f"{where}: the document is not in {data}, or is held out for evaluation.")
            text = label.span.of(document)
            if checksum(text) != label.checksum:
                raise SystemExit(f"{where}: the sentence in {data} is not the one that was labelled.")
            if any(party.name and not party.name.of(document) for party in label.parties):
                raise SystemExit(f"{where}: a name lies outside the document.")
            sentences.append(Sentence(document, label.span, text, label.parties))
    return sentences


def read_labels(path: Path) -> list[Label]:
    header, *lines = path.read_text(encoding="utf-8-sig").splitlines() or [""]
    if header != _HEADER:
        raise SystemExit(f"{path} does not begin with {_HEADER!r}.")
    labels = []
    for number, line in enumerate(lines, 2):
        try:
            labels.append(parse_line(line))
        except ValueError as error:
            raise SystemExit(f"{path}, line {number}: {error}") from None
    return labels


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    lines = [_HEADER, *map(format_line, labels)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def format_line(label: Label) -> str:
    return "\t".join([label.source, label.id, str(label.span), label.checksum, *map(_format_party, label.parties)])


def parse_line(line: str) -> Label:
    if line.count("\t") < 3:
        raise ValueError("a line needs a source, an id, a span and a checksum, with tabs between")
    source, id_, place, digest, *cells = line.split("\t")
    span, parties = parse_span(place), tuple(map(_parse_party, cells))
    check_parties(parties, span.end - span.start)
    return Label(source, id_, span, digest, parties)


def check_parties(parties: Iterable[Party], length: int) -> None:
    """Raise ``ValueError`` unless the parties lie in order in a sentence of this length, with one stage to a risk."""
    reached = 0
    for party in parties:
        if not reached <= party.start < party.end <= length:
            raise ValueError(f"the party at {party.start}-{party.end} overlaps another, or is outside the sentence")
        if len(dict(party.risks)) < len(party.risks):
            raise ValueError(f"the party at {party.start}-{party.end} has one type of risk twice")
        reached = party.end


def _format_party(party: Party) -> str:
    place = f"{party.start}-{party.end}" + (f"={party.name}" if party.name else "")
    pairs = ("/".join(pair).replace(" ", "_") for pair in (*party.risks, *party.events))
    return " ".join([place, _SIGNS[party.tone], *pairs])


def _parse_party(cell: str) -> Party:
    if not (match := _PARTY.fullmatch(cell)):
        raise ValueError(f"{cell!r} is not a party, such as '4-10 - fraud/charged'")
    risks, events = [], []
    for pair in match[4].split():
        kind, value = pair.replace("_", " ").split("/")
        if kind in RISKS and value in STAGES:
            risks.append((kind, value))
        elif value in ROLES.get(kind, ()):
            events.append((kind, value))
        else:
            raise ValueError(f"{pair!r} is neither a risk and its stage nor an event and its role")
    start, end = map(int, match[1].split("-"))
    return Party(start, end, TONES[match[3]], tuple(risks), tuple(events), parse_span(match[2]) if match[2] else None)


def parse_span(text: str) -> Span:
    if not (match := re.fullmatch(r"(title|text):(\d+)-(\d+)", text)):
        raise ValueError(f"{text!r} is not a span, such as 'text:0-80'")
    return Span(match[1], int(match[2]), int(match[3]))
