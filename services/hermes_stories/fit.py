"""How like a story an article must be to join it. These figures are the one setting for every kind of text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

NEAREST_SHARE = 0.6
"""How much the likeness to a story's nearest article counts, beside the likeness to its centroid."""
POPULARITY = 0.04
"""A story that draws reports is likelier to draw the next: its likeness grows by this power of their number."""

_THRESHOLD, _SHORTER, _LONGER = 0.245, 0.075, 0.042
_CROWDING = 0.3
_BYSTANDERS = slice(4, 10)
_HASTE, _HASTE_LONGER, _TIME_POWER_SHORTER = 0.39, 0.425, 0.5
_TIME_POWER, _PATIENCE_POWER, _LONGEST_GAP = 0.65, 0.35, 30.0
_USUAL_WORDS = 30


class Demands(NamedTuple):
    threshold: float
    haste: float
    time_power: float

    @classmethod
    def of(cls, words: int, cosines: Sequence[float]) -> "Demands":
        """For a text of this length, which is this like the centroids of its candidate stories.

        Headlines and whole articles share a smaller part of their terms with their fellows than summaries do. Long
        texts also share their background with other days' news, so time counts for more with them. A few words are
        mostly a name, which proves little a week later. And a text that resembles many stories is in a crowded field,
        where resemblance says less.
        """
        size = math.log(min(max(words, 8), 400) / _USUAL_WORDS)
        crowd = sum(sorted(cosines, reverse=True)[_BYSTANDERS]) / (_BYSTANDERS.stop - _BYSTANDERS.start)
        threshold = _THRESHOLD + _SHORTER * min(size, 0) - _LONGER * max(size, 0) + _CROWDING * crowd
        return cls(threshold, _HASTE + _HASTE_LONGER * max(size, 0), _TIME_POWER - _TIME_POWER_SHORTER * min(size, 0))

    def fading(self, gap: float, days_run: int) -> float:
        """What likeness is multiplied by, ``gap`` days from a story. One that has run for days may pause longer."""
        gap = min(gap, max(2 * gap - 1, 0.0), _LONGEST_GAP)  # Half a day is no distance.
        return 1 / (1 + self.haste * math.pow(gap, self.time_power) / math.pow(days_run, _PATIENCE_POWER))
