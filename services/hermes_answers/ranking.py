"""Order passages: first by their words and dates, and then the best few by a model too."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from hermes_answers.passages import Candidate, passages
from hermes_answers.questions import Question
from hermes_answers.retrieval import Retrieved
from hermes_answers.timing import freshness, is_later, mismatch

if TYPE_CHECKING:
    from hermes_answers.models.running import Ranker

_ALL_WORDS = 12.0  # The log odds between none of the question's words and all. Half of them are an even chance.

_GOOD, _FAR_BEHIND = 0.0, 3.0  # Log odds. They save about a third of the work, and cost hardly an answer.
RANKED = 7
"""The model scores so many. Twelve gave no more answers."""


def by_words(question: Question, retrieved: Retrieved) -> list[Candidate]:
    """The best first. A passage that repeats a better one, as wire copy and quoted mail do, is left out."""
    found = passages(question, retrieved.weights, retrieved.documents)
    dates = (each.published for each in retrieved.documents if each.published and each.published <= question.asked)
    newest = max(dates, default=question.asked)
    for each in found:
        each.relevance = _ALL_WORDS * (each.coverage - 0.5)
        each.mismatch = mismatch(question, each)
        each.freshness = freshness(question, each.published, newest)
    best = list(islice(_distinct(_in_order(found)), RANKED))
    # An answer that has changed is shown beside the old one, which all the newer passages would crowd out.
    earlier = (each for each in found if is_later(best[0].published, each.published) and each.fit >= best[0].fit)
    if not question.periods and (rival := max(earlier, key=lambda each: (each.fit, each.score), default=None)):
        return list(_distinct(_in_order([rival, *best[: RANKED - (rival not in best)]])))
    return best


def by_model(question: Question, found: list[Candidate], ranker: "Ranker") -> list[Candidate]:
    """Those of ``by_words``, in a better order.

    After a good one, those that are far behind it are left out, unless that is only for their age.
    """
    ranked: list[Candidate] = []
    least_score = least_fit = -math.inf
    for each in found:
        score, fit = each.score, each.fit
        if score >= least_score or fit >= least_fit:
            each.relevance = ranker.score(question.text, each.text)
            ranked.append(each)
            if each.fit >= _GOOD:
                least_score, least_fit = max(least_score, score - _FAR_BEHIND), max(least_fit, fit)
    return _in_order(ranked)


def _in_order(found: list[Candidate]) -> list[Candidate]:
    """Ties do not depend on the order in which an index gave the documents."""
    return sorted(found, key=lambda each: (-each.score, each.document.id, each.start))


def _distinct(found: Iterable[Candidate]) -> Iterator[Candidate]:
    seen: set[str] = set()
    for each in found:
        if (text := " ".join(each.text.casefold().split())) not in seen:
            seen.add(text)
            yield each
