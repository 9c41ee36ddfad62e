"""The few matters with which a finding is worth comparing, so that a party with hundreds is grouped in good time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from hermes.screening.signatures import Signature

_MOST_ALIKE = 48  # A party with no more matters than this has all of them compared.
_NEIGHBOURS = 8  # Findings on either side in time. Short reports of one matter may share nothing but their day.


class Shortlist:
    """Notes the matter of each finding, in the order of writing. Matters are known by their places."""

    def __init__(self) -> None:
        self._by_term: defaultdict[int, set[int]] = defaultdict(set)
        self._places: list[int] = []
        self._matters = 0

    def add(self, finding: Signature, place: int) -> None:
        self._places.append(place)
        self._matters = max(self._matters, place + 1)
        for term in _terms(finding):
            self._by_term[term].add(place)

    def places(self, finding: Signature, at: int) -> list[int]:
        """The matters that share most with the finding numbered ``at``, and those reported just before or after it."""
        if self._matters <= _MOST_ALIKE:
            return list(range(self._matters))
        shared = Counter(chain.from_iterable(self._by_term.get(term, ()) for term in _terms(finding)))
        near = self._places[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
        return sorted({*near, *(place for place, _ in shared.most_common(_MOST_ALIKE))})


def _terms(finding: Signature) -> Iterable[int]:
    return chain(finding.words, finding.names, finding.figures, (finding.story, finding.sentence))
