"""What a document says of one party, reduced to hashes by which its matter can be told. None holds any text."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache

import msgspec

from hermes.messages import Entity, Mention, Risk, RiskStage, RiskType, TaggedDocument
from hermes.query.keys import fold, seconds
from hermes.screening.words import AUTHORITIES, OFFENCES, PLAIN, STEM

DAY = 86_400

_WORD = re.compile(r"[^\W\d_]{4,}")
_FIGURE = re.compile(r"([$€£¥] ?)?(\d+(?:[.,\u00a0\u202f]\d+)*)( ?(?i:[mb]ill|mil[il]|mio|bn|m\b))?")
_COUNT = re.compile(
    r"(?<![$€£¥\d.,])\b(?:(?P<whole>\d{1,3}(?:[.,\u00a0\u202f ]\d{3}){1,3})\b"
    r"|(?P<scaled>\d{1,3}(?:[.,]\d\d?)?)(?:(?P<thousand>[kK]\b)| ?(?i:mil[il]|mio|m\b)))"
)
_SIZE_STEP = 1.05  # Sizes within a step count as one, as "nearly 700,000" and "694,304" must.
_YEAR_OR_SMALL = re.compile(r"(?:19|20)\d\d|\d\d?")
_AUTHORITIES = frozenset(AUTHORITIES.split())
_OPENING = 2  # Sentences. News says in these what is new, or in the next if a byline comes first.
_LONGEST_SENTENCE = 600  # Characters. The rest of a longer one is a list or a table, and was not read either.
_TELLING_WORDS = 8  # A sentence with so many does without its neighbours, which in a round-up are of other things.
_LONG_AGO = 60 * DAY  # A sentence that names only times this far back gives background.
_SURE = 0.7  # In real articles, most findings with a lower score had the wrong party or stage.


class Prominence(IntEnum):
    """How surely a finding is the news of its document, and not its background."""

    DOUBTFUL = -1
    """The reader was unsure of it, or it is in a headline that asks a question, and no analyst has confirmed it."""
    PASSING = 0
    OPENING = 1
    HEADLINE = 2

    @property
    def is_news(self) -> bool:
        return self >= Prominence.OPENING


class Signature(msgspec.Struct, frozen=True, kw_only=True):
    type: RiskType | None
    offences: frozenset[RiskType]
    """Its type, unless that says only who pursues the matter; and else those that its words suggest."""
    stage: RiskStage | None
    time: int
    """When the document was written, in seconds since 1970."""
    prominence: Prominence
    is_person: bool
    language: str | None
    story: int
    sentence: int
    """The evidence, which copies share."""
    words: frozenset[int]
    names: frozenset[int]
    figures: frozenset[int]
    """What is said around the finding. Any language shares the other names and the figures there."""
    sizes: frozenset[int]
    """Of a recall, the counts of a thousand or more around it, each as the nearest power of ``_SIZE_STEP``."""


def signature(document: TaggedDocument, party: Entity, risk: Risk | None = None) -> Signature:
    """Of one finding, or with no ``risk``, of what a document is about once the party's name is set aside."""
    own = [each for each in document.mentions if _is_of(document, each, party)]
    evidence = risk.sentence if risk else party.evidence
    numbers = _context(document, evidence, is_about_party=not risk or any(each.in_title for each in own))
    text = " ".join(document.sentence(number)[:_LONGEST_SENTENCE] for number in numbers)
    others = [each for each in _mentions_in(document, numbers) if each not in own]
    written = " ".join([party.name, *map(document.words, own)])
    authorities = [each for each in others if _is_authority(document.name_of(each))]
    names = {_name_hash(document.name_of(each), each.type == "person") for each in others if each not in authorities}
    unsaid = _stems(" ".join([written, *map(document.words, authorities)]))
    stems = _stems(text) - unsaid
    suggested = {_offence_stems()[stem] for stem in stems & _offence_stems().keys()}
    return Signature(
        type=risk.type if risk else None,
        offences=frozenset([risk.type] if risk and risk.type in OFFENCES else suggested),
        stage=risk.stage if risk else None,
        time=seconds(document.written),
        prominence=_prominence(document, risk) if risk else Prominence.PASSING,
        is_person=party.type == "person",
        language=document.language,
        story=_hash(document.story or document.id),
        sentence=_hash(" ".join(document.sentence(evidence).casefold().split()) or document.id),
        words=frozenset(map(_hash, stems - _plain_stems(document.language))),
        names=frozenset(names),
        figures=frozenset(map(_hash, _figures(text) - _figures(written))),
        sizes=frozenset(_sizes(text) if risk and (risk.type, risk.stage) == ("safety", "established") else ()),
    )


def in_order(risks: Iterable[Risk]) -> list[Risk]:
    """A document's findings in the order in which to file them: first those that say most of their matter."""
    return sorted(risks, key=lambda risk: (risk.type not in OFFENCES, -risk.score, risk.type))


def _context(document: TaggedDocument, evidence: int | None, *, is_about_party: bool) -> list[int | None]:
    """The evidence with its neighbours, the title and the opening. Of a passing mention, as little as will do."""
    opens = is_about_party or evidence is None or evidence < _OPENING
    if not opens and len(_stems(document.sentence(evidence)) - _plain_stems(document.language)) >= _TELLING_WORDS:
        return [evidence]
    near = [] if evidence is None else [evidence - 1, evidence, evidence + 1]
    numbers = {*near, *(range(_OPENING) if opens else ())}
    return [*([None] if opens else []), *sorted(each for each in numbers if 0 <= each < len(document.sentences))]


def _mentions_in(document: TaggedDocument, numbers: list[int | None]) -> Iterator[Mention]:
    spans = [document.sentences[number] for number in numbers if number is not None]
    for mention in document.mentions:
        if None in numbers if mention.in_title else any(start <= mention.start < end for start, end in spans):
            yield mention


def _is_of(document: TaggedDocument, mention: Mention, party: Entity) -> bool:
    name = document.name_of(mention)
    return name == party.name or (not mention.entity and f" {name} " in f" {party.name} ")


def _prominence(document: TaggedDocument, risk: Risk) -> Prominence:
    if not risk.confirmed and (risk.score < _SURE or (risk.sentence is None and "?" in document.sentence(None))):
        return Prominence.DOUBTFUL
    if risk.sentence is None:
        return Prominence.HEADLINE
    start, end = document.sentences[risk.sentence]
    ends = [seconds(time.until) for time in document.times if time.until and start <= time.start < end]
    is_background = bool(ends) and max(ends) < seconds(document.written) - _LONG_AGO
    return Prominence.OPENING if risk.sentence <= _OPENING and not is_background else Prominence.PASSING


def _stems(text: str) -> set[str]:
    return set(map(_stem, _WORD.findall(text)))


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    return fold(word).removesuffix("s")[:STEM]


@cache
def _plain_stems(language: str | None) -> frozenset[str]:
    return frozenset(_stems(PLAIN.get(language or "", "")) | _offence_stems().keys())


@cache
def _offence_stems() -> dict[str, RiskType]:
    return {stem: kind for kind, words in OFFENCES.items() for stem in _stems(words)}


def _figures(text: str) -> set[str]:
    """Their digits, as languages group them differently. Years, days and round figures are in any report."""
    figures = set()
    for currency, figure, scale in _FIGURE.findall(text):
        digits = re.sub(r"\D", "", figure)
        is_exact = len(digits.strip("0")) > 1 and (currency or not _YEAR_OR_SMALL.fullmatch(figure))
        if is_exact or (scale and len(digits) > 1):
            figures.add(digits)
    return figures


def _sizes(text: str) -> Iterator[int]:
    for found in _COUNT.finditer(text):
        if found["whole"]:
            count = float(re.sub(r"\D", "", found["whole"]))
        else:
            count = float(found["scaled"].replace(",", ".")) * (1e3 if found["thousand"] else 1e6)
        if count:
            yield round(math.log(count, _SIZE_STEP))


@lru_cache(maxsize=65536)
def _is_authority(name: str) -> bool:
    return not _AUTHORITIES.isdisjoint(fold(name).split())


@lru_cache(maxsize=65536)
def _name_hash(name: str, is_person: bool) -> int:
    """A person goes by the surname, which one report links and the next does not."""
    bare = fold(name).partition(" (")[0]
    return _hash(bare.rpartition(" ")[2] if is_person else bare)


def _hash(text: str) -> int:
    """Of 24 bits: enough to tell a party's matters apart, and too few to single a name out of all names."""
    return zlib.crc32(text.encode(errors="replace")) >> 8
