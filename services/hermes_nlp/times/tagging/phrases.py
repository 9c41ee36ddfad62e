"""Gather labelled terms, with the small words around them, into phrases for the translator."""

from typing import NamedTuple

import numpy as np

from hermes_nlp.kernels import Ints, kernel
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.tagging.forms import COLUMNS, FIRST, LABEL, MEANING

_MOST_SMALL_WORDS = 4
_LONG_PHRASE, _LONGEST_PHRASE = 40, 160  # A table of times is cut, if possible before a word such as "on".
_REACH = 40  # How many terms away a verb or a word such as "valid" still counts.


class Phrases(NamedTuple):
    terms: Ints
    """The terms of all the phrases, one phrase after another."""
    rows: list[list[int]]
    """Each phrase's first and stop row in ``terms``, its tense, and whether its sentence speaks of validity.

    The tense is 1 for the future, -1 for the past, -2 if a word merely ends like a past verb, and 0 if unknown.
    """
    past_words: int
    """A listed verb counts twice, and a word that merely ends like one counts once."""
    offer_words: int


def find_phrases(terms: Ints, flags: Ints, bounds: Ints) -> Phrases:
    kept, rows = np.empty_like(terms), np.empty((len(terms), 4), np.int32)
    count, size, past_words, offer_words = _gather(terms, flags, bounds, kept, rows)
    return Phrases(kept[:size], rows[:count].tolist(), past_words, offer_words)


@kernel
def _gather(terms: Ints, flags: Ints, bounds: Ints, kept: Ints, rows: Ints) -> tuple[int, int, int, int]:
    count = size = past_words = offer_words = sentence = stop = 0
    for at in range(len(terms)):
        meaning = terms[at, MEANING]
        if flags[meaning] & forms.PAST:
            past_words += 1 if meaning == forms.PAST_FORM else 2
        offer_words += flags[meaning] & forms.OFFER > 0
        if at < stop or not terms[at, LABEL]:
            continue

        # The terms begin and end with a break, which has no flags, so none of these loops can run off an end.
        first = reach = at
        while reach > max(stop, at - _MOST_SMALL_WORDS) and flags[terms[reach - 1, MEANING]] & forms.JOINS:
            reach -= 1
            first = reach if flags[terms[reach, MEANING]] & forms.LEADS else first
        stop = reach = at + 1
        while terms[reach, LABEL] or (reach - stop < _MOST_SMALL_WORDS and flags[terms[reach, MEANING]] & forms.JOINS):
            if reach - at >= (_LONG_PHRASE if flags[terms[reach, MEANING]] & forms.LEADS else _LONGEST_PHRASE):
                break
            stop = reach + 1 if terms[reach, LABEL] else stop
            reach += 1
        reach = stop
        while reach < stop + 2 and flags[terms[reach, MEANING]] & forms.TRAILS:
            reach += 1
        stop = reach

        while bounds[sentence + 1] <= terms[at, FIRST]:
            sentence += 1
        rows[count, 0], rows[count, 1] = size, size + stop - first
        rows[count, 2], rows[count, 3] = _setting(terms, flags, at, bounds[sentence], bounds[sentence + 1])
        for term in range(first, stop):
            for column in range(COLUMNS):
                kept[size, column] = terms[term, column]
            size += 1
        count += 1
    return count, size, past_words, offer_words


@kernel
def _setting(terms: Ints, flags: Ints, at: int, first_token: int, stop_token: int) -> tuple[int, int]:
    """The tense of the nearest verb before the term, or else after it, and whether its sentence speaks of validity."""
    tense = holds = 0
    for step in range(-1, 2, 2):
        term = at
        while 0 < term < len(terms) - 1 and first_token <= terms[term, FIRST] < stop_token and abs(term - at) < _REACH:
            bits = flags[terms[term, MEANING]]
            holds |= bits & forms.VALIDITY > 0
            if tense == 0 and bits & (forms.PAST | forms.FUTURE):
                is_future = (bits | flags[terms[term - 1, MEANING]]) & forms.FUTURE  # As in "will be announced".
                tense = 1 if is_future else -2 if terms[term, MEANING] == forms.PAST_FORM else -1
            term += step
    return tense, holds
