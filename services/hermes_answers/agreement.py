"""Weigh the short answers of several passages: which are the same, which is best, and which others deserve showing."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from hermes_answers.passages import Candidate, Span
from hermes_answers.spans import Offer, logistic, telling_stems
from hermes_answers.timing import is_later

# These were tuned, in round numbers, on half of the quiz and of xquad.
_SCALE = 3.0  # The ranker is surer than it is right, so its log odds are divided by this.
_FURTHER_SOURCE, _SAME_SOURCE = 0.5, 0.25  # What each document after the first counts for, as they draw on each other.
_AS_RELEVANT = 2.0  # Log odds.
_OFF_SUBJECT = (3.0, 0.4)
"""Log odds to take off, and a share to keep. Asked what a firm was fined, the reader takes any sum beside its name."""
_LEAST = 0.17
SURE = 0.6
DOUBTFUL = 0.5  # The most for an answer that a passage puts in doubt.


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
    def _shares(self) -> list[tuple[Offer, float]]:
        """What each counts for. One that repeats another's document or sentence counts for nothing."""
        shares: list[tuple[Offer, float]] = []
        for offer in self.offers:
            passage, earlier = offer.passage, [each.passage for each, _ in shares]
            if not any(each.document is passage.document or each.sentence == passage.sentence for each in earlier):
                is_new = _source(passage) not in map(_source, earlier)
                shares.append((offer, _FURTHER_SOURCE if is_new else _SAME_SOURCE) if shares else (offer, 1.0))
        return shares

    @property
    def sources(self) -> int:
        return len({_source(offer.passage) for offer, _ in self._shares})

    @property
    def weight(self) -> float:
        return sum(share * _weight(offer) for offer, share in self._shares)

    @property
    def support(self) -> float:
        """From 0 to 1, as if nothing spoke against it."""
        together = 1 - math.prod(1 - share * _support(offer) for offer, share in self._shares)
        return max(together, *map(_support, self.offers))

    @property
    def published(self) -> datetime | None:
        return max(filter(None, (offer.passage.published for offer in self.offers)), default=None)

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
    doubted: Offer | None = None
    """One whose ``doubt`` is a reason not to be sure of the answer, or for there being none."""


def weigh(offers: Sequence[Offer]) -> Outcome:
    """A denial is no answer, and puts the same answer of other sources in doubt unless they came later."""
    denials = [each for each in offers if each.doubt and each.doubt.is_denial]
    outcome = _chosen(each for each in offers if each not in denials)
    if not outcome.claims:
        return Outcome(doubted=next((each for each in denials if _support(each) >= _LEAST), None))
    best = outcome.claims[0]
    doubts = [each for each in denials if _are_same(each, best.leading)]
    doubts = [each for each in doubts if not is_later(best.published, each.passage.published)]
    doubts += best.offers if all(each.doubt for each in best.offers) else ()
    return outcome._replace(doubted=next(iter(doubts), None))


def _chosen(offers: Iterable[Offer]) -> Outcome:
    if not (ranked := sorted(_grouped(offers), key=lambda each: -each.weight)):
        return Outcome()
    best = ranked[0]
    for each in ranked[1:]:
        # However many sources gave the old answer, an equally good later one replaces it.
        if is_later(each.published, best.published) and _is_rival(each, best):
            best = each
    others = [each for each in ranked if each is not best]
    rivals = [each for each in others if _is_rival(each, best) or (each is ranked[0] and each.support >= SURE)]
    overtaken = [each for each in rivals if is_later(best.published, each.published)]
    against = sum(each.weight for each in others if each not in overtaken)
    score = best.support * (best.weight / (best.weight + against)) ** 2 if best.weight else 0.0
    if score >= _LEAST:
        return Outcome([best, *rivals], score)
    return Outcome([best, *rivals]) if rivals and best.support >= SURE else Outcome()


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
    """They name one entity, or one time lies in the other, or one has all the other's words and the same figures."""
    if one.time and other.time:
        return one.time.value.startswith(other.time.value) or other.time.value.startswith(one.time.value)
    if one.entity and other.entity and one.text != other.text:
        return one.entity == other.entity
    if _figures(one.text) != _figures(other.text):
        return False
    first, second = (telling_stems(each.text, each.passage.document.language) for each in (one, other))
    return first <= second or second <= first


def _source(passage: Candidate) -> tuple[str, ...]:
    """A mailbox or a network has many writers. A document with no source is its own."""
    document = passage.document
    return (document.source or document.id, *(document.authors if document.kind in ("mail", "post") else ()))


def _figures(text: str) -> Sequence[str]:
    return re.findall(r"\d+", re.sub(r"(?<=\d)[.,\s](?=\d{3}\b)", "", text))


def _weight(offer: Offer) -> float:
    """For choosing among answers, where the newer passage is the likelier to be meant."""
    return math.exp(offer.passage.score / _SCALE) * offer.belief * offer.passage.named


def _support(offer: Offer) -> float:
    """For trusting an answer, where being new is no reason."""
    passage = offer.passage
    penalty, share = (0.0, 1.0) if passage.is_on_subject else _OFF_SUBJECT
    is_relevant = logistic((passage.relevance + offer.allowance - penalty) / _SCALE)
    return is_relevant * share * offer.belief * passage.named * (1 - passage.mismatch)
