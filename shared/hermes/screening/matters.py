"""The rule that says which of a party's findings are one matter, and what stage that matter has reached.

It takes one finding at a time, so a report and an alert that sees documents stream by can share it::

    known: list[Outline] = []                  # One party's matters. They hold no text, and msgspec can save them.
    for risk in in_order(risks):               # That party's, in one document.
        place, before = file_under(known, signature(document, party, risk))
        is_news = before is None or before.stage != known[place].stage
"""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

import msgspec
from msgspec.structs import replace

from hermes.messages import RiskStage, RiskType
from hermes.screening.signatures import DAY, Prominence, Signature

_STAGES: tuple[RiskStage, ...] = get_args(RiskStage)
_OPEN = ("alleged", "investigated", "charged")
_INCIDENTS = ("safety", "cyber")
_CRIMES: frozenset[RiskType] = frozenset(
    ("fraud", "corruption", "money laundering", "sanctions", "terrorism", "other crime")
)

_MOST_TERMS = 64  # Of words, and of names. An outline keeps the commonest, which bounds its size.
_MOST_RECENT = 16  # Stories and sentences.
_FEW_WORDS = 4  # With no names and so few words, a follow-up says too little to tell which matter it follows.
_MANY_WORDS = 15  # More than a post or a news brief has.
_NEWS_CYCLE = 7 * DAY  # Outlets report one step of a case within this time.
_LONG_SILENCE = 90 * DAY
_WELL_KNOWN = 5  # Findings. An outcome with so many is not overturned by one, which is likelier a misreading.

# A finding joins a matter if the cosines of their words and of their names, and these signs, add up to _ENOUGH.
# They were tuned by reading the matters of 2,176 real articles, and on the invented cases in tests/screening.
_ENOUGH = 0.22
_WORDS, _NAMES, _NAMES_ACROSS_LANGUAGES = 0.7, 0.3, 0.6
_SAME_OFFENCE = 0.06
_SAME_CYCLE = 0.05
_SAME_STORY = 0.05
_NEXT_STAGE = 0.04
_ONE_PERSONS_CRIMES = 0.15  # Few people face two prosecutions at once.
_SAYS_LITTLE = 0.22
_OTHER_LANGUAGE = 0.12  # Its words cannot agree.
_OTHER_NAMES = -0.15
_OTHER_OFFENCE = -0.15
_LATER_INCIDENT = -0.10  # Cases run for years, but a recall after a silence is usually another recall.


class Outline(msgspec.Struct, frozen=True, kw_only=True):
    """All that the rule remembers of a matter."""

    types: frozenset[RiskType] = frozenset()
    offences: frozenset[RiskType] = frozenset()
    languages: frozenset[str] = frozenset()
    first: int
    last: int
    stories: tuple[int, ...] = ()
    sentences: tuple[int, ...] = ()
    words: dict[int, int] = {}
    names: dict[int, int] = {}
    """How many of its findings have each."""
    stage: RiskStage | None = None
    since: int = 0
    prominence: Prominence = Prominence.PASSING
    """When that stage was last reported as news, or else first mentioned, and how prominently at best."""
    support: int = 0
    """How many findings have given that stage."""
    doubted: tuple[int, int] | None = None
    """The time and sentence of a lone report that a well-known outcome was overturned."""
    was_established: bool = False


def file_under(known: list[Outline], finding: Signature) -> tuple[int, Outline | None]:
    """Add a finding to its matter, or as a new one. Return its place in ``known``, and what was there before."""
    place = matter_of(known, finding)
    if place is None:
        known.append(extended(None, finding))
        return len(known) - 1, None
    before, known[place] = known[place], extended(known[place], finding)
    return place, before


def matter_of(known: Sequence[Outline], finding: Signature) -> int | None:
    """The place of the matter that a finding is about, the latest of equals, or None if it is a new one."""
    scores = ((_likeness(matter, finding), matter.last, place) for place, matter in enumerate(known))
    score, _, place = max(scores, default=(0.0, 0, 0))
    return place if score >= _ENOUGH else None


def extended(matter: Outline | None, finding: Signature) -> Outline:
    """A matter with one more finding, or the new matter of a first one."""
    matter = matter or Outline(first=finding.time, last=finding.time)
    is_copy = finding.sentence in matter.sentences
    return replace(
        _with_stage(matter, finding),
        types=matter.types | {finding.type} if finding.type else matter.types,
        offences=matter.offences | finding.offences,
        languages=matter.languages | {finding.language or ""},
        first=min(matter.first, finding.time),
        last=max(matter.last, finding.time),
        stories=_with_recent(matter.stories, finding.story),
        sentences=_with_recent(matter.sentences, finding.sentence),
        words=matter.words if is_copy else _with_counted(matter.words, finding.words),
        names=matter.names if is_copy else _with_counted(matter.names, finding.names),
    )


def _likeness(matter: Outline, finding: Signature) -> float:
    kind, types = finding.type, matter.types
    if kind and types and (kind == "distress") != ("distress" in types):
        return 0.0  # A bankruptcy is a matter of its own, even where a lawsuit caused it.
    apart = max(matter.first - finding.time, finding.time - matter.last, 0)
    is_recent, is_foreign = apart <= _NEWS_CYCLE, (finding.language or "") not in matter.languages
    if is_recent and finding.sentence in matter.sentences:
        return math.inf
    words, names = _cosine(matter.words, finding.words), _cosine(matter.names, finding.names)
    is_same_offence = not finding.offences.isdisjoint(matter.offences)
    is_crime = kind in _CRIMES and not types.isdisjoint(_CRIMES)
    is_other_offence = bool(finding.offences and matter.offences) and not is_same_offence
    is_of_a_kind = is_same_offence or ((kind in types or is_crime) and not is_other_offence)
    is_next_stage = matter.stage in _OPEN and _is_further(finding.stage, matter.stage)
    most_words = _FEW_WORDS if is_next_stage and is_same_offence else 0
    says_little = is_of_a_kind and any(not each.names and len(each.words) <= most_words for each in (finding, matter))
    is_prosecution, is_same_story = finding.is_person and is_crime, finding.story in matter.stories
    # Short texts share a story on a name alone. Whole articles that do are about the same thing.
    is_covered = is_prosecution and is_same_story and len(finding.words) >= _MANY_WORDS
    if not (words or names or says_little or is_covered or (is_foreign and is_of_a_kind)):
        return 0.0
    signs = (
        (_SAME_OFFENCE, is_same_offence),
        (_SAME_CYCLE, is_recent),
        (_SAME_STORY, is_same_story),
        (_NEXT_STAGE, is_next_stage and not is_recent),
        (_ONE_PERSONS_CRIMES, is_prosecution),
        (_SAYS_LITTLE, says_little),
        (_OTHER_LANGUAGE, is_foreign and is_recent and is_of_a_kind),
        (_OTHER_NAMES, bool(matter.names and finding.names) and not names and not (is_prosecution and is_recent)),
        (_OTHER_OFFENCE, is_other_offence and not is_crime and kind not in types),
        (_LATER_INCIDENT, kind in _INCIDENTS and apart > _LONG_SILENCE),
    )
    shared = _WORDS * words + (_NAMES_ACROSS_LANGUAGES if is_foreign else _NAMES) * names
    return shared + sum(weight for weight, holds in signs if holds)


def _cosine(counts: Mapping[int, int], terms: frozenset[int]) -> float:
    if not (shared := terms.intersection(counts)):
        return 0.0
    return sum(counts[term] for term in shared) / (math.hypot(*counts.values()) * math.sqrt(len(terms)))


def _with_stage(matter: Outline, finding: Signature) -> Outline:
    if finding.stage == matter.stage:
        since = max(matter.since, finding.time) if finding.prominence.is_news else matter.since
        prominence = max(matter.prominence, finding.prominence)
        return replace(matter, since=since, prominence=prominence, support=matter.support + 1)
    if not _changes_stage(matter, finding):
        return matter
    if matter.stage == "established" and matter.support >= _WELL_KNOWN and not _is_seconded(matter, finding):
        return replace(matter, doubted=(finding.time, finding.sentence))
    stage = "established" if matter.was_established and finding.stage != "cleared" else finding.stage
    return replace(
        matter,
        stage=stage,
        since=finding.time,
        prominence=finding.prominence,
        support=1,
        was_established=matter.was_established or (stage == "established" and finding.prominence >= Prominence.PASSING),
    )


def _changes_stage(matter: Outline, finding: Signature) -> bool:
    """A matter only goes forward, since later reports retell its past. To undo an outcome takes news."""
    if not (matter.stage and finding.stage):
        return bool(finding.stage)
    if Prominence.DOUBTFUL in (matter.prominence, finding.prominence):
        return finding.prominence > matter.prominence
    later, is_news = finding.time - matter.since, finding.prominence.is_news
    if finding.stage not in _OPEN and not is_news and matter.prominence.is_news and abs(later) <= _NEWS_CYCLE:
        return False  # An outcome would have been the news. This is likelier "if he is convicted".
    if finding.stage == "cleared":
        if finding.type == "lawsuit" and not matter.types.isdisjoint(_CRIMES):
            return False  # The end of a suit is not that of the prosecution beside it.
        return later >= 0 and (is_news or matter.stage != "established")
    if matter.stage != "cleared":
        return _is_further(finding.stage, matter.stage)
    if later < 0 or not is_news:
        return False
    if later <= _NEWS_CYCLE:
        return not matter.prominence.is_news and finding.prominence == Prominence.HEADLINE
    is_first_conviction = finding.stage == "established" and not matter.was_established
    is_reopened = finding.prominence == Prominence.HEADLINE and _is_further(finding.stage, "investigated")
    return is_first_conviction or is_reopened


def _is_seconded(matter: Outline, finding: Signature) -> bool:
    time, sentence = matter.doubted or (0, finding.sentence)
    return sentence != finding.sentence and abs(finding.time - time) <= _NEWS_CYCLE


def _is_further(stage: RiskStage | None, than: RiskStage | None) -> bool:
    return stage is not None and than is not None and _STAGES.index(stage) > _STAGES.index(than)


def _with_recent(values: tuple[int, ...], value: int) -> tuple[int, ...]:
    return (*(each for each in values if each != value), value)[-_MOST_RECENT:]


def _with_counted(counts: Mapping[int, int], terms: Iterable[int]) -> dict[int, int]:
    """Of equally common terms, the newer are kept."""
    added = {term: counts.get(term, 0) + 1 for term in sorted(terms)}
    merged = added | {term: count for term, count in counts.items() if term not in added}
    return dict(heapq.nlargest(_MOST_TERMS, merged.items(), key=lambda pair: pair[1]))
