"""The rule that says which of a party's findings are one matter, and what stage that matter has reached.

It takes one finding at a time, so a report and an alert that sees documents stream by can share it::

    known: list[Outline] = []                  # One party's matters. They hold no text, and msgspec can save them.
    for risk in in_order(risks):               # That party's, in one document.
        place, before = file_under(known, signature(document, party, risk))
        is_news = before is None or before.stage != known[place].stage
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import reduce
from typing import get_args

import msgspec
from msgspec.structs import replace

from hermes.messages import RiskStage, RiskType
from hermes.screening.shortlist import Shortlist
from hermes.screening.signatures import DAY, Prominence, Signature

_STAGES: tuple[RiskStage, ...] = get_args(RiskStage)
_OPEN = ("alleged", "investigated", "charged")
_INCIDENTS = ("safety", "cyber")
_CRIMES: frozenset[RiskType] = frozenset(
    ("fraud", "corruption", "money laundering", "sanctions", "terrorism", "other crime")
)
_RARE = _CRIMES | {"cyber", "distress"}
"""A party is seldom reported for two of these at once, as it may be for two suits or recalls."""

_MOST_TERMS = 64  # Of each kind. An outline keeps the commonest, which bounds its size.
_MOST_RECENT = 16  # Stories and sentences.
_FEW_WORDS = 4  # With no names and so few words, a follow-up says too little to tell which matter it follows.
_MANY_WORDS = 15  # More than a post or a news brief has.
_NEWS_CYCLE = 7 * DAY  # Outlets report one step of a case within this time.
_SAME_NEWS = 2 * DAY  # And most of them within this.
_LONG_SILENCE = 90 * DAY
_WELL_KNOWN = 5  # Findings. An outcome with so many is not overturned by one, which is likelier a misreading.

# A finding joins a matter if the cosines of their words and of their names, and these signs, add up to _ENOUGH.
# They were tuned by reading the matters of 2,176 real articles, and on the invented cases in tests/screening.
_ENOUGH = 0.22
_CERTAIN = 10.0
_WORDS, _NAMES, _NAMES_ACROSS_LANGUAGES = 0.7, 0.3, 0.6
_SAME_OFFENCE = 0.06
_SAME_FIGURE = 0.18
_SAME_CYCLE = 0.05
_SAME_STORY = 0.05
_NEXT_STAGE = 0.04
_ONE_PERSONS_CRIMES = 0.15  # Few people face two prosecutions at once.
_ONE_FIRMS_DISTRESS = 0.10
_IMPLIED = 0.22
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
    figures: dict[int, int] = {}
    """How many of its findings have each."""
    sizes: frozenset[int] = frozenset()
    stage: RiskStage | None = None
    since: int = 0
    prominence: Prominence = Prominence.PASSING
    """When that stage was last reported as news, or else first mentioned, and how prominently at best."""
    support: int = 0
    """How many findings have given that stage."""
    doubted: tuple[int, int] | None = None
    """The time and sentence of a lone report that a well-known outcome was overturned."""
    was_established: bool = False
    previous: RiskStage | None = None
    """The last sure stage before this one, to go back to if this one is marked wrong."""


def file_under(
    known: list[Outline], finding: Signature, among: Iterable[int] | None = None
) -> tuple[int, Outline | None]:
    """Add a finding to its matter, or as a new one. Return its place in ``known``, and what was there before."""
    place = matter_of(known, finding, among)
    if place is None:
        known.append(extended(None, finding))
        return len(known) - 1, None
    before, known[place] = known[place], extended(known[place], finding)
    return place, before


def gathered(findings: Sequence[Signature]) -> list[tuple[Outline, list[int]]]:
    """The matters of findings that are in the order of writing, each with the places of its own.

    Early reports of a case may share too little to be joined. So a matter then joins a larger one that would take
    most of its findings now.
    """
    known: list[Outline] = []
    members: defaultdict[int, list[int]] = defaultdict(list)
    shortlist, grown = Shortlist(), set()
    for at, finding in enumerate(findings):
        place, _ = file_under(known, finding, shortlist.places(finding, at))
        members[place].append(at)
        shortlist.add(finding, place)

    def larger_matter(at: int, than: int) -> int | None:
        larger = [place for place in shortlist.places(findings[at], at) if len(members.get(place, ())) > than]
        return matter_of(known, findings[at], larger)

    for small in sorted(members, key=lambda place: len(members[place])):
        size = len(members[small])
        ((choice, votes),) = Counter(larger_matter(at, size) for at in members[small]).most_common(1)
        if choice is not None and 2 * votes > size:
            own = sorted(members[choice] + members[small])
            if _are_compatible({findings[at].type for at in own}):
                members[choice] = own
                grown.add(choice)
                del members[small]
    for place in grown & members.keys():
        known[place] = _outline([findings[at] for at in members[place]])
    return [(known[place], own) for place, own in members.items()]


def matter_of(known: Sequence[Outline], finding: Signature, among: Iterable[int] | None = None) -> int | None:
    """The place of the matter that a finding is about, the latest of equals, or None if it is a new one."""
    places = range(len(known)) if among is None else among
    scores = ((_likeness(known[place], finding), known[place].last, place) for place in places)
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
        figures=matter.figures if is_copy else _with_counted(matter.figures, finding.figures),
        sizes=matter.sizes | finding.sizes,
    )


def without(matter: Outline, finding: Signature) -> Outline | None:
    """A matter less a finding that was marked wrong, as far as an outline can tell. None if that was all of it."""
    if finding.sentence not in matter.sentences or finding.type not in matter.types:
        return matter
    if not (rest := tuple(each for each in matter.sentences if each != finding.sentence)):
        return None
    if (matter.stage, matter.since) != (finding.stage, finding.time):
        return replace(matter, sentences=rest)
    was_established = matter.was_established and finding.stage != "established"
    return replace(matter, sentences=rest, stage=matter.previous, previous=None, was_established=was_established)


def _outline(findings: Sequence[Signature]) -> Outline:
    return reduce(extended, findings[1:], extended(None, findings[0]))


def _likeness(matter: Outline, finding: Signature) -> float:
    kind, types = finding.type, matter.types
    apart = max(matter.first - finding.time, finding.time - matter.last, 0)
    if apart > _SAME_NEWS and _is_another_recall(matter, finding):
        return 0.0
    is_recent, is_foreign = apart <= _NEWS_CYCLE, (finding.language or "") not in matter.languages
    is_copy = is_recent and finding.sentence in matter.sentences
    if not (is_copy and kind in types) and not _may_join(matter, finding, is_recent=is_recent):
        return 0.0
    if is_copy:
        return _CERTAIN + (kind in types)
    words, names = _cosine(matter.words, finding.words), _cosine(matter.names, finding.names)
    is_same_figure, is_same_story = not finding.figures.isdisjoint(matter.figures), finding.story in matter.stories
    has_other_names = bool(matter.names and finding.names) and not (names or is_same_figure)
    is_same_offence = not finding.offences.isdisjoint(matter.offences)
    is_other_offence = bool(finding.offences and matter.offences) and not is_same_offence
    is_crime = kind in _CRIMES and not types.isdisjoint(_CRIMES)
    is_of_a_kind = is_same_offence or ((kind in types or is_crime) and not is_other_offence)
    is_implied = is_of_a_kind and not has_other_names and _is_implied(matter, finding)
    is_prosecution = finding.is_person and is_crime
    # Short texts share a story on a name alone. Whole articles that do are about the same thing.
    is_covered = is_prosecution and is_same_story and len(finding.words) >= _MANY_WORDS
    if not (words or names or is_same_figure or is_implied or is_covered or (is_foreign and is_of_a_kind)):
        return 0.0
    signs = (
        (_SAME_OFFENCE, is_same_offence),
        (_SAME_FIGURE, is_same_figure),
        (_SAME_CYCLE, is_recent),
        (_SAME_STORY, is_same_story),
        (_NEXT_STAGE, not is_recent and _is_next_stage(matter, finding)),
        (_ONE_PERSONS_CRIMES, is_prosecution),
        (_ONE_FIRMS_DISTRESS, kind == "distress" and apart <= _LONG_SILENCE),
        (_IMPLIED, is_implied),
        (_OTHER_LANGUAGE, is_foreign and is_recent and is_of_a_kind),
        (_OTHER_NAMES, has_other_names and not (is_prosecution and is_recent)),
        (_OTHER_OFFENCE, is_other_offence and not is_crime and kind not in types),
        (_LATER_INCIDENT, kind in _INCIDENTS and apart > _LONG_SILENCE),
    )
    shared = _WORDS * words + (_NAMES_ACROSS_LANGUAGES if is_foreign else _NAMES) * names
    return shared + sum(weight for weight, holds in signs if holds)


def _is_another_recall(matter: Outline, finding: Signature) -> bool:
    """Recalls are announced in the same words, often under the same title. It is their sizes that differ."""
    if not (finding.sizes and matter.sizes and finding.prominence.is_news):
        return False
    return all(abs(size - known) > 1 for size in finding.sizes for known in matter.sizes)


def _is_implied(matter: Outline, finding: Signature) -> bool:
    """Whether a finding of the matter's kind is about it though they share no word, as short reports may not."""
    offences = finding.offences & matter.offences
    has_other_figures = bool(matter.figures and finding.figures) and finding.figures.isdisjoint(matter.figures)
    is_same_news = finding.stage == matter.stage and abs(finding.time - matter.last) <= _SAME_NEWS
    if is_same_news and not offences.isdisjoint(_RARE) and not has_other_figures:
        return True
    is_prosecution = finding.is_person and finding.type in _CRIMES and finding.stage != "cleared"
    most_words = _FEW_WORDS if (offences or is_prosecution) and _is_next_stage(matter, finding) else 0
    return any(not each.names and len(each.words) <= most_words for each in (finding, matter))


def _is_next_stage(matter: Outline, finding: Signature) -> bool:
    return matter.stage in _OPEN and _is_further(finding.stage, matter.stage)


def _may_join(matter: Outline, finding: Signature, *, is_recent: bool) -> bool:
    """A bankruptcy, breach or recall is a plain fact, and must not make a suit or charge over it seem established."""
    kind, types = finding.type, matter.types
    if not (kind and types):
        return True
    if kind not in types and not _are_compatible({kind, *types}):
        return False
    is_fact = kind in _INCIDENTS and finding.stage == "established"
    was_fact = not types.isdisjoint(_INCIDENTS) and matter.stage == "established"
    if not (is_fact or was_fact) or (kind in _INCIDENTS and kind in types):
        return True
    return is_recent and finding.stage == matter.stage


def _are_compatible(types: Set[RiskType | None]) -> bool:
    """Whether one matter can be reported as all of these."""
    if "distress" in types:
        return len(types) == 1
    return types.isdisjoint(_INCIDENTS) or _CRIMES.isdisjoint(types - {"other crime"})


def _cosine(counts: Mapping[int, int], terms: frozenset[int]) -> float:
    if not (shared := counts.keys() & terms):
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
    is_established = finding.stage == "established" and finding.prominence > Prominence.DOUBTFUL
    return replace(
        matter,
        stage=finding.stage,
        previous=matter.stage if matter.prominence > Prominence.DOUBTFUL else None,
        since=finding.time,
        prominence=finding.prominence,
        support=1,
        was_established=matter.was_established or is_established,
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
    if not later and {finding.stage, matter.stage} == {"established", "cleared"}:  # As one document may give both.
        return finding.prominence > matter.prominence
    if finding.stage == "cleared":
        if finding.type == "lawsuit" and not matter.types.isdisjoint(_CRIMES):
            return False  # The end of a suit is not that of the prosecution beside it.
        return later >= 0 and (is_news or matter.stage != "established")
    if matter.stage != "cleared":
        is_retold = matter.was_established and not is_news  # Reports of a retrial recall the first conviction.
        return _is_further(finding.stage, matter.stage) and not is_retold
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
