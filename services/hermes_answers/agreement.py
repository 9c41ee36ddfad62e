"""Weigh the short answers of several passages: which are the same, which is best, and which others deserve showing."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from hermes_answers.passages import Candidate, Span
from hermes_answers.spans import Offer, logistic, telling_stems

# These were tuned, in round numbers, on half of the quiz and of xquad.
_SCALE, _SHIFT = 3.0, 5.0  # The ranker is surer than it is right, and doubts a passage that words things otherwise.
_FURTHER_SOURCE = 0.5  # Sources draw on each other, so each after the first counts for this much.
_AS_RELEVANT = 2.0  # Log odds.
_LEAST = 0.17
SURE = 0.6

_LATER = timedelta(days=7)  # Reports of one event come within this, and so do not overtake each other.


@dataclass(frozen=True)
class Agreed:
    """The offers of one answer, the weightiest first."""

    offers: tuple[Offer, ...]

    @cached_property
    def leading(self) -> Offer:
        """The one to quote: the weightiest, or one that has its name more fully."""
        first = self.offers[0]
        fuller = (
            each for each in self.offers if first.entity and each.entity == first.entity and first.text in each.text
        )
        return max(fuller, key=lambda each: len(each.text), default=first)

    @cached_property
    def independent(self) -> list[Offer]:
        """The best from each source. A document with no source is its own."""
        by_source: dict[str, Offer] = {}
        for offer in self.offers:
            by_source.setdefault(offer.passage.document.source or offer.passage.document.id, offer)
        return list(by_source.values())

    @property
    def weight(self) -> float:
        first, *others = map(_weight, self.independent)
        return first + _FURTHER_SOURCE * sum(others)

    @property
    def support(self) -> float:
        """From 0 to 1, as if nothing spoke against it."""
        first, *others = sorted(map(_support, self.independent), reverse=True)
        return 1 - (1 - first) * math.prod(1 - _FURTHER_SOURCE * each for each in others)

    @property
    def published(self) -> datetime | None:
        return max(filter(None, (offer.passage.document.published for offer in self.offers)), default=None)

    @property
    def relevance(self) -> float:
        return max(offer.passage.fit for offer in self.offers)

    def places(self, passage: Candidate) -> list[Span]:
        """Where a passage has the answer, whether or not it was read."""
        if offered := [(each.start, each.end) for each in self.offers if each.passage is passage]:
            return offered
        found = re.search(rf"(?<![\w.,]){re.escape(self.offers[0].text)}(?![.,]?\w)", passage.text)
        return [(passage.start + found.start(), passage.start + found.end())] if found else []


class Outcome(NamedTuple):
    claims: Sequence[Agreed] = ()
    """The best answer, and then any others that are well supported."""
    score: float = 0.0
    """That of the first, less for what speaks against it. It is 0 if sources are too evenly split to choose."""


def weigh(offers: Iterable[Offer]) -> Outcome:
    if not (ranked := sorted(_grouped(offers), key=lambda each: -each.weight)):
        return Outcome()
    best = ranked[0]
    for each in ranked[1:]:
        # However many sources gave the old answer, an equally good later one replaces it.
        if is_later(each.published, best.published) and _is_rival(each, best):
            best = each
    others = [each for each in ranked if each is not best]
    rivals = [each for each in others if _is_rival(each, best) or (each is ranked[0] and each.support >= SURE)]
    against = sum(each.weight for each in others if not (each in rivals and is_later(best.published, each.published)))
    score = best.support * (best.weight / (best.weight + against)) ** 2 if best.weight else 0.0
    if score >= _LEAST:
        return Outcome([best, *rivals], score)
    return Outcome([best, *rivals]) if rivals and best.support >= SURE else Outcome()


def is_later(one: datetime | None, other: datetime | None) -> bool:
    return bool(one and other and one - other > _LATER)


def _is_rival(one: Agreed, best: Agreed) -> bool:
    """It is well supported, as relevant, and of the same sort.

    A document that gives the best answer too does not dispute it, unless it came later: "Ana Brook succeeds Tom Vale".
    """
    passage = one.leading.passage
    gives_both = any(offer.passage.document is passage.document for offer in best.offers) or best.places(passage)
    return (
        one.support >= SURE
        and one.relevance >= best.relevance - _AS_RELEVANT
        and one.leading.sort == best.leading.sort
        and (not gives_both or is_later(one.published, best.published))
    )


def _grouped(offers: Iterable[Offer]) -> list[Agreed]:
    groups: list[list[Offer]] = []
    for offer in sorted(offers, key=lambda each: -_weight(each)):
        if group := next((group for group in groups if _are_same(group[0], offer)), None):
            group.append(offer)
        else:
            groups.append([offer])
    return [Agreed(tuple(group)) for group in groups]


def _are_same(one: Offer, other: Offer) -> bool:
    """They name one entity, or one has all the other's words. Figures must be equal."""
    if one.entity and other.entity:
        return one.entity == other.entity
    if _figures(one.text) != _figures(other.text):
        return False
    first, second = (telling_stems(each.text, each.passage.document.language) for each in (one, other))
    return first <= second or second <= first


def _figures(text: str) -> Sequence[str]:
    return re.findall(r"\d+", re.sub(r"(?<=\d)[.,\s](?=\d{3}\b)", "", text))


def _weight(offer: Offer) -> float:
    """For choosing among answers, where the newer passage is the likelier to be meant."""
    return math.exp(offer.passage.score / _SCALE) * offer.belief * offer.passage.named


def _support(offer: Offer) -> float:
    """For trusting an answer, where being new is no reason."""
    passage = offer.passage
    return logistic((passage.relevance + _SHIFT) / _SCALE) * offer.belief * passage.named * (1 - passage.mismatch)
