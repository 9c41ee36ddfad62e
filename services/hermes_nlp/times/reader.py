"""Read the times of one text in one language: tag, parse, resolve, and find the window."""

import re
import struct
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from hermes.messages import Quote, Time, Validity
from hermes.parsing.dates import day_first_in
from hermes_nlp.kernels import Ints
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.times.forms import FIRST, STOP
from hermes_nlp.times.labels import LABELS, role_of
from hermes_nlp.times.lexicon import Lexicon, checked_language, load_lexicon
from hermes_nlp.times.namesakes import Namesakes
from hermes_nlp.times.tagging.model import SHIPPED, Model, Tagger, load_model
from hermes_nlp.times.tagging.phrases import END, KEY_COLUMNS, START, Phrases, find_phrases
from hermes_nlp.times.tagging.terms import read_terms
from hermes_nlp.times.translation.dates import FUTURE, PAST, Context
from hermes_nlp.times.translation.expression import Expression, Word
from hermes_nlp.times.translation.parser import parse
from hermes_nlp.times.translation.periods import midnight
from hermes_nlp.times.translation.resolver import QuotedContexts, Resolved, resolve
from hermes_nlp.times.translation.slots import Habits
from hermes_nlp.times.translation.window import find_stated_window, find_window, window_of_phrase
from hermes_nlp.times.verbs import Verbs

_ROW = struct.Struct(f"{KEY_COLUMNS}i")
_ROW_SIZE = _ROW.size
_ROLES = [role_of(label) for label in LABELS]
_BEGINS = [label.startswith("B") for label in LABELS]
_SHORT_TEXT = 150  # The most tokens in "a text of a few sentences".
_BARE_PHRASE = 3  # Tokens. So short a text, such as "48 hours", is itself a window.
_TOKENS_AN_OFFER_WORD_COVERS = 50  # An offer has a word such as "sale" in every hundred tokens or so.
_PAST_WORDS_OF_A_REPORT = 3  # More than one listed verb: see ``Phrases.past_words``.
_CACHED_PHRASES = 40_000  # Phrases repeat, so their parses are cached. These two bound the memory.
_LONGEST_CACHED = 12 * _ROW_SIZE


class FoundTimes(Struct, gc=False):
    times: list[Time]
    """Those of the body, and not of the title."""
    time_tokens: list[int]
    """The first and stop token of each, one after another."""
    validity: Validity | None
    terms: Ints


class TimeReader:
    def __init__(self, model: Model, language: str, locale: str | None = None) -> None:
        self.lexicon = load_lexicon(language)
        self.tagger = Tagger(model, self.lexicon)
        self._habits = _habits(self.lexicon, language, locale, model.is_own)
        self._namesakes, self._verbs = Namesakes(self.lexicon), Verbs(self.lexicon)
        self._parsed: dict[bytes, tuple[Expression, ...]] = {}

    def read(self, tokens: Tokens, written: datetime, quotes: Sequence[Quote] = ()) -> FoundTimes:
        terms = read_terms(tokens, self.lexicon)
        if not self.tagger.label(terms, tokens.arrays.word):
            return FoundTimes([], [], None, terms)
        return self.translate(tokens, terms, written, quotes)

    def translate(self, tokens: Tokens, terms: Ints, written: datetime, quotes: Sequence[Quote] = ()) -> FoundTimes:
        phrases = find_phrases(tokens, terms, self.lexicon.tables.flags)
        if phrases is None:
            return FoundTimes([], [], None, terms)
        is_offer, is_report, is_short = _genre(phrases, tokens)
        keeps_loose = is_short and not is_report
        context = Context(written, midnight(written), self._habits.country, is_report)
        quoted = QuotedContexts(quotes, context) if quotes else None

        times: list[Time] = []
        time_tokens: list[int] = []
        candidates: list[Resolved] = []
        places = phrases.places
        for first, stop, tense, holds in phrases.rows:
            key = phrases.keys[first * _ROW_SIZE : stop * _ROW_SIZE]
            if (expressions := self._parsed.get(key)) is None:
                expressions = self._parse(key)
            context.has_passed = False
            if any(map(_is_named_without_year, expressions)):
                expressions = self._without_names(expressions, tokens, places, first)
                if expressions and not (is_offer or (date := expressions[0]).side or tense == FUTURE):
                    if date.month:
                        context.has_passed = self._verbs.has_passed(tokens, *_token_span(date, places, first))
                    elif not (tense or is_report) and self._verbs.has_passed(tokens, *_token_span(date, places, first)):
                        tense = PAST  # Of a verb that the tagger's lists lack: "gewann am Samstag".
            elif _is_only_tomorrow(expressions) and self._namesakes.is_morning(
                tokens, _token_span(expressions[0], places, first)[1]
            ):
                continue
            if is_report:
                context.tense = PAST if tense < 0 else tense
            else:
                context.tense = FUTURE if is_offer else _message_tense(tense, expressions)
            found = quoted.resolve(expressions, places[first, START]) if quoted else resolve(expressions, context)
            for resolved in found:
                expr, period = resolved.expr, resolved.period
                if expr.loose and not keeps_loose:
                    continue
                if is_short or holds or is_offer:
                    candidates.append(resolved)
                start, end = places[first + expr.first, START], places[first + expr.stop - 1, END]
                if start < 0 or (expr.vague and not is_offer):  # An offset below 0 is in the title.
                    continue
                begin, until = (period.begin, period.end) if period else (None, None)
                times.append(Time(start, end, resolved.type, resolved.value, begin, until))
                time_tokens += _token_span(expr, places, first)
        validity = _validity(candidates, written, is_offer, is_short, len(tokens.arrays.word)) if candidates else None
        return FoundTimes(times, time_tokens, validity, terms)

    def _without_names(
        self, expressions: tuple[Expression, ...], tokens: Tokens, places: memoryview, first: int
    ) -> tuple[Expression, ...]:
        """A phrase is kept whole if any of it is surely a time, as "Mo. bis Fr." is."""
        spans = (_token_span(expr, places, first) for expr in expressions)
        return () if all(self._namesakes.is_no_time(tokens, *span) for span in spans) else expressions

    def _parse(self, key: bytes) -> tuple[Expression, ...]:
        senses = self.lexicon.senses
        words = [
            Word(_ROLES[label], _BEGINS[label], senses[meaning], meaning, a, b, c, width)
            for label, meaning, a, b, c, width in _ROW.iter_unpack(key)
        ]
        expressions = parse(words, self._habits)
        if len(self._parsed) >= _CACHED_PHRASES:
            self._parsed.clear()
        if len(key) <= _LONGEST_CACHED:
            self._parsed[key] = expressions
        return expressions


def _habits(lexicon: Lexicon, language: str, locale: str | None, sides_by_label: bool) -> Habits:
    """The conventions for dates and clock times. A locale counts only for its own language."""
    spoken, *parts = re.split("[-_.]", locale or "")
    regions = [part.upper() for part in parts if len(part) == 2 and spoken.lower() == language]
    country = regions[0] if regions else lexicon.country
    day_first = bool(day_first_in(f"{language}-{country}"))
    return Habits(country, day_first, lexicon.twelve_hours, lexicon.half_is_before, lexicon.marks_hours, sides_by_label)


def _genre(phrases: Phrases, tokens: Tokens) -> tuple[bool, bool, bool]:
    """Whether the text is an offer, whether it is a report of past events, and whether it is short."""
    size = len(tokens.arrays.word)
    is_offer = 2 * phrases.offer_words >= max(phrases.past_words, size / _TOKENS_AN_OFFER_WORD_COVERS)
    is_report = phrases.past_words >= _PAST_WORDS_OF_A_REPORT and not is_offer
    is_article = is_report and tokens.body_token > 0  # A report with a headline, however brief.
    return is_offer, is_report, size <= _SHORT_TEXT and not is_article


def _token_span(expr: Expression, places: memoryview, first: int) -> tuple[int, int]:
    """The first and stop token of an expression whose phrase begins at the term ``first``."""
    return places[first + expr.first, FIRST], places[first + expr.stop - 1, STOP]


def _is_named_without_year(expr: Expression) -> bool:
    return expr.year is None and bool(expr.month or expr.weekday is not None or expr.season or expr.holiday)


def _is_only_tomorrow(expressions: Sequence[Expression]) -> bool:
    if len(expressions) != 1 or (expr := expressions[0]).days != 1:
        return False
    return expr.hour is None and not (expr.part or expr.every)


def _message_tense(tense: int, expressions: Sequence[Expression]) -> int:
    """The tense of a message: future, unless a verb is past. The "extended" in "extended until Friday" is not."""
    is_past = tense == PAST or (tense < PAST and not any(expr.side in ("until", "begin") for expr in expressions))
    return PAST if is_past else FUTURE


def _validity(times: list[Resolved], written: datetime, is_offer: bool, is_short: bool, size: int) -> Validity | None:
    try:
        if is_short:
            window = find_window(times, written, is_offer)
            is_bare = size <= _BARE_PHRASE and not is_offer
            return window_of_phrase(times[0], written) if window is None and is_bare else window
        return find_stated_window([time for time in times if is_offer or not time.expr.vague], written)
    except (ValueError, OverflowError):  # A length that runs off the calendar.
        return None


class Readers:
    """A ``TimeReader`` for each language, made on first use: with a user's model if it knows the language."""

    def __init__(self, model: Path | None = None, locale: str | None = None) -> None:
        self._models = [load_model(folder) for folder in (model, SHIPPED) if folder]
        self._locale = locale
        self._readers: dict[str, TimeReader] = {}
        self.checksum = self._models[0].header.checksum

    def __getitem__(self, language: str) -> TimeReader:
        if language not in self._readers:
            code = checked_language(language)
            model = next((model for model in self._models if code in model.header.languages), self._models[-1])
            self._readers[language] = TimeReader(model, code, self._locale)
        return self._readers[language]
