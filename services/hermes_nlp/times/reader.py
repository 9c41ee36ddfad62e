"""Read the times of one text in one language: tag, parse, resolve, and find the window."""

import re
import struct
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from hermes.dates import day_first_in
from hermes.messages import Quote, Time, Validity
from hermes_nlp.kernels import Ints
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.times.labels import LABELS, role_of
from hermes_nlp.times.lexicon import load_lexicon
from hermes_nlp.times.tagging.forms import COLUMNS, LABEL
from hermes_nlp.times.tagging.model import Model
from hermes_nlp.times.tagging.phrases import find_phrases
from hermes_nlp.times.tagging.terms import read_terms
from hermes_nlp.times.tagging.viterbi import Tagger
from hermes_nlp.times.translation.dates import FUTURE, PAST, Context
from hermes_nlp.times.translation.expression import Expression, Word
from hermes_nlp.times.translation.parser import parse
from hermes_nlp.times.translation.periods import midnight
from hermes_nlp.times.translation.points import Habits
from hermes_nlp.times.translation.resolver import Resolved, resolve
from hermes_nlp.times.translation.window import find_stated_window, find_window

SHORT_TEXT = 150
"""The most tokens in "a text of a few sentences"."""

_ROW = struct.Struct(f"{COLUMNS - LABEL}i")
_ROLES = [role_of(label) for label in LABELS]
_BEGINS = [label.startswith("B") for label in LABELS]
_CACHED_PHRASES = 50_000
_UNLIKE_DAYS = (datetime(2001, 2, 5, tzinfo=UTC), datetime(2010, 8, 20, 13, 40, tzinfo=UTC))


class Reading(NamedTuple):
    times: list[Time]
    """Those of the body, and not of the title."""
    time_tokens: list[int]
    """The first and stop token of each, one after another."""
    validity: Validity | None
    terms: Ints


class TimeReader:
    def __init__(self, model: Model, language: str, locale: str | None = None) -> None:
        self.lexicon = lexicon = load_lexicon(language)
        self._tagger = Tagger(model, lexicon)
        spoken, *parts = re.split("[-_.]", locale or "")
        regions = [part.upper() for part in parts if len(part) == 2 and spoken.lower() == language]
        country = regions[0] if regions else lexicon.country
        day_first = bool(day_first_in(f"{language}-{country}"))
        self._habits = Habits(country, day_first, lexicon.twelve_hours, lexicon.half_is_before)
        self._parse = lru_cache(_CACHED_PHRASES)(self._parse_phrase)

    def label(self, tokens: Tokens) -> Ints:
        terms = read_terms(tokens, self.lexicon)
        self._tagger.label(terms, tokens.word)
        return terms

    def read(self, tokens: Tokens, written: datetime, quotes: Sequence[Quote] = ()) -> Reading:
        return self.translate(tokens, self.label(tokens), written, quotes)

    def translate(self, tokens: Tokens, terms: Ints, written: datetime, quotes: Sequence[Quote] = ()) -> Reading:
        phrases = find_phrases(terms, self.lexicon.flags, tokens.bounds)
        if not phrases.rows:
            return Reading([], [], None, terms)
        is_short = len(tokens.word) <= SHORT_TEXT
        is_report = phrases.past_words >= 4 + 1.5 * phrases.offer_words
        is_offer = phrases.offer_words > 0 and not is_report
        context = Context(written, midnight(written), self._habits.country, is_report)
        quoted = _Quoted(quotes, context) if quotes else None

        times: list[Time] = []
        time_tokens: list[int] = []
        candidates: list[Resolved] = []
        keys, spans = phrases.terms[:, LABEL:].tobytes(), phrases.terms[:, :LABEL].tolist()
        start_of, end_of, offset = tokens.start.item, tokens.end.item, tokens.body_offset
        for first, stop, tense, in_offer in phrases.rows:
            expressions = self._parse(keys[first * _ROW.size : stop * _ROW.size])
            context.tense = tense if is_report else PAST if tense == PAST and not is_offer else FUTURE
            if quoted:
                found = quoted.resolve(expressions, start_of(spans[first][0]) - offset)
            else:
                found = resolve(expressions, context)
            for resolved in found:
                said, period = resolved.said, resolved.period
                if said.loose and (is_report or not is_short):
                    continue
                if is_short or in_offer or is_offer:
                    candidates.append(resolved)
                first_token, stop_token = spans[first + said.first][0], spans[first + said.stop - 1][1]
                if first_token >= tokens.body_token and (is_offer or not said.vague):
                    start, end = start_of(first_token) - offset, end_of(stop_token - 1) - offset
                    interval = (period.begin, period.end) if period else ()
                    times.append(Time(start, end, resolved.type, resolved.value, *interval))
                    time_tokens += (first_token, stop_token)
        return Reading(times, time_tokens, _validity(candidates, written, is_short, is_offer), terms)

    def _parse_phrase(self, key: bytes) -> tuple[Expression, ...]:
        senses = self.lexicon.senses
        words = [
            Word(_ROLES[label], _BEGINS[label], senses[meaning], meaning, a, b, c, width)
            for label, meaning, a, b, c, width in _ROW.iter_unpack(key)
        ]
        return parse(words, self._habits)


def _validity(candidates: list[Resolved], written: datetime, is_short: bool, is_offer: bool) -> Validity | None:
    if not candidates:
        return None
    try:
        if is_short:
            return find_window(candidates, written, is_offer)
        return find_stated_window([time for time in candidates if is_offer or not time.said.vague], written)
    except (ValueError, OverflowError):  # A length that runs off the calendar.
        return None


class _Quoted:
    """Resolves the phrases of a mail, in order, each from the date of the message that it was written in."""

    def __init__(self, quotes: Sequence[Quote], own: Context) -> None:
        self._own = own
        self._waiting = sorted(quotes, key=lambda quote: (-quote.start, quote.end))
        self._open: list[tuple[Quote, Context | None]] = []

    def resolve(self, expressions: Sequence[Expression], start: int) -> list[Resolved]:
        while self._waiting and self._waiting[-1].start <= start:
            quote = self._waiting.pop()
            self._open.append((quote, quote.written and self._context(quote.written)))
        while self._open and self._open[-1][0].end <= start:
            self._open.pop()
        context = self._open[-1][1] if self._open else self._own
        if context is None:
            return self._undated(expressions)
        context.tense = self._own.tense
        return resolve(expressions, context)

    def _context(self, written: datetime) -> Context:
        return Context(written, midnight(written), self._own.country, self._own.is_report, self._own.tense)

    def _undated(self, expressions: Sequence[Expression]) -> list[Resolved]:
        """Keep only what comes out the same on two unlike days."""
        days = [day.replace(tzinfo=self._own.now.tzinfo) for day in _UNLIKE_DAYS]
        one, other = (resolve(expressions, self._context(day)) for day in days)
        kept = []
        for a, b in zip(one, other, strict=False):
            parts = zip(re.split(r"(\d+)", a.value), re.split(r"(\d+)", b.value), strict=False)
            value = "".join(mine if mine == theirs else "X" * len(mine) for mine, theirs in parts)
            if not (a.said.vague or a.said.lasting) and a.said == b.said:
                kept.append(Resolved(a.said, a.type, value, a.period if a.period == b.period else None))
        return kept
