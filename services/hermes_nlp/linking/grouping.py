"""Step 5: group a document's spans into distinct names, and look each one up in the knowledge base."""

from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from hermes_nlp.kb.keys import EMPTY_KEY
from hermes_nlp.kb.layout import NameTables
from hermes_nlp.kb.search import UNKNOWN, chain, extend_key, find_name, first_with_key
from hermes_nlp.kernels import Codes, Hashes, Ints, allocating_step, step
from hermes_nlp.linking.finder import ORGANISATION, OTHER, PERSON, PLACE
from hermes_nlp.linking.languages.word_lists import WordLists, is_listed, list_keys
from hermes_nlp.linking.spans import (
    AFTER_ARTICLE,
    AFTER_MR,
    AFTER_MS,
    AFTER_TITLE,
    AS_FIRM,
    AS_PLACE,
    BEFORE_CAPITAL,
    BEFORE_VERB,
    BESIDE_CAPITAL,
    CAPITAL_ANYWAY,
    CORRESPONDENT,
    CUES,
    END,
    FIRST,
    FIXED,
    GREETED,
    INVERTED,
    MANY_WORDS,
    NO_CAPITALS,
    NO_LOWER_CASE,
    ONE_WORD,
    QUOTED,
    SHORT,
    START,
    STOP,
    TAGGED,
    TARGET,
    TYPE,
    UNCHECKED,
    UNTYPED,
)
from hermes_nlp.text.words import (
    EMPTY_HASH,
    GLUED,
    LOWER,
    MIXED,
    TITLE,
    TokenArrays,
    contains,
    extend_hash,
    fold,
    word_set,
)

NONE = -1  # In place of the index of a name, an entity or a candidate.
THOUSANDTHS = 1000  # Scores and salience are held as whole numbers of these.
BLANK, DOT, COMMA = map(ord, " .,")

_AT, _HASH, _AND_SIGN, _A, _D, _N, _Z, _CAPITAL_A = map(ord, "@#&adnzA")
# A name has the first cues if all its spans do, the second if any does, and the rest from its best-spelled span.
_OF_EVERY_SPAN = CAPITAL_ANYWAY | BESIDE_CAPITAL | BEFORE_CAPITAL
_OF_ANY_SPAN = TARGET | GREETED | AS_PLACE | AS_FIRM | FIXED | CORRESPONDENT
_OF_ANY_SPAN |= AFTER_ARTICLE | AFTER_TITLE | QUOTED | BEFORE_VERB
_BEST_SPELLING = UNCHECKED + 1  # The column of a name's scores that follows those of the types.
_LONGEST_SHORT = 3  # Characters, for the cue SHORT that the ranker was trained with.
_AMPERSAND = word_set("&")[0]
_LEGAL_FORMS, _PARTNERS, _AND, _TRADES, _STATES = list_keys("legal_forms partners and trades states")


class Name(Struct):
    """One name of a document, with all its spans. Kernels hold a ``NameTable``, whose records have these fields."""

    start: int  # Where ``Tokens.text`` spells it best.
    end: int
    best_span: int  # The span that has that spelling.
    span: int  # Its first span.
    body_span: int  # Its first span outside the title, or else the number of spans.
    spans: int  # How many it has.
    first: int  # The tokens of its first span.
    stop: int
    type: int
    cues: int
    number: int  # Of the same name in the knowledge base.
    usual_kind: int  # The kind of its commonest sense.
    is_changed: int  # The knowledge base knew it only once something was left off.
    initial: int  # If that was an initial, its code point.
    full_name: int  # The index of the name that it is short for.
    entity: int  # What it is linked to, with that entity's kind, its row among the candidates, and its score.
    kind: int
    row: int
    score: int


NameTable = NDArray[Any]
_RECORD = np.dtype([(field, np.int64) for field in Name.__struct_fields__])


def unpack(names: NameTable) -> list[Name]:
    return [Name(*record) for record in names.tolist()]


def as_name(written: str, cues: int) -> str:
    """A name as users see it: on one line, and with the given name first."""
    if cues & INVERTED:
        surname, _, given = written.partition(",")
        written = f"{given} {surname}"
    return " ".join(written.split())


@step
def stands_alone(name: Name) -> bool:
    """Whether a name is worth keeping without a link. Titles of works, adjectives and stray anchors are not."""
    return name.type < OTHER or name.cues & TARGET > 0


@step
def _look_up(name: Name, known: NameTables, key: np.uint64) -> bool:
    """Give a name the number of the knowledge base's name with this key. Return whether there is one."""
    number = find_name(known, key)
    if number != UNKNOWN:
        name.number, name.usual_kind = number, known.kinds[known.candidates.entity[known.candidates.starts[number]]]
    return number != UNKNOWN


@step
def key_of(codes: NDArray[np.uint32], start: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    """The key of a name, a hashtag or a handle."""
    return extend_key(np.uint64(EMPTY_KEY), codes, start + (codes[start] in (_AT, _HASH)), end, letters)


@allocating_step
def group_spans(
    tokens: TokenArrays, body_token: int, spans: Ints, known: NameTables, fixed: Hashes
) -> tuple[NameTable, Ints]:
    """Return the names, and the index of each span's name. Letter case, accents, dots and spaces make no difference.

    ``fixed`` has the sorted keys of the names whose meaning the user has fixed.
    """
    size = len(spans)
    names, span_names, keys = np.empty(size, _RECORD), np.empty(size, np.int32), np.empty(size, np.uint64)
    seen, scores = np.zeros(2 * size + 1, np.int32), np.zeros((size, _BEST_SPELLING + 1), np.int32)
    count = 0
    for span in range(size):
        start, end = spans[span, START], spans[span, END]
        if spans[span, CUES] & INVERTED:
            comma = _comma_in(tokens, spans, span)
            key = key_of(tokens.codes, tokens.end[comma], end, known.names.letters)
            key = extend_key(key, tokens.codes, start, tokens.start[comma], known.names.letters)
        else:
            key = key_of(tokens.codes, start, end, known.names.letters)
        keys[span] = key + np.uint64(spans[span, CUES] & (AFTER_MR | AFTER_MS))  # Mr Smith is not Mrs Smith.
        twin = first_with_key(seen, keys, span)
        span_names[span] = count if twin == span else span_names[twin]
        if twin == span:
            _begin(names[count], spans, span, FIXED * contains(fixed, key))
            _look_up(names[count], known, key)
            count += 1
        _add_span(names[span_names[span]], scores[span_names[span]], tokens, body_token, spans, span)
    return names[:count], span_names


@step
def _comma_in(tokens: TokenArrays, spans: Ints, span: int) -> int:
    """The token between the surname and the given name of a span that is ``INVERTED``."""
    token = spans[span, FIRST] + 0
    while token < spans[span, STOP] - 1 and tokens.codes[tokens.start[token]] != COMMA:
        token += 1
    return int(token)


@step
def _begin(name: Name, spans: Ints, span: int, cues: int) -> None:
    name.span, name.body_span, name.first, name.stop = span, len(spans), spans[span, FIRST], spans[span, STOP]
    name.type, name.cues, name.spans = spans[span, TYPE], cues | _OF_EVERY_SPAN, 0
    name.number, name.usual_kind, name.is_changed, name.initial = UNKNOWN, 0, 0, 0
    name.full_name, name.entity, name.kind, name.row, name.score = NONE, NONE, 0, NONE, 0


@step
def _add_span(name: Name, scores: Ints, tokens: TokenArrays, body_token: int, spans: Ints, span: int) -> None:
    """Update a name with one more span. ``scores`` has a score for each type, and then that of its best spelling."""
    start, end, kind = spans[span, START], spans[span, END], spans[span, TYPE]
    in_body = spans[span, FIRST] >= body_token
    name.spans += 1
    if in_body:
        name.body_span = min(name.body_span, span)
    # The finder is surest in the body, and any type is better than none.
    scores[kind] = 1 if kind >= UNTYPED else scores[kind] + 2 + in_body
    if scores[kind] > scores[name.type]:
        name.type = kind

    cues = spans[span, CUES] | _spelling_cues(tokens, spans[span, FIRST], spans[span, STOP])
    cues |= TAGGED * (tokens.codes[start] in (_AT, _HASH)) | SHORT * (end - start <= _LONGEST_SHORT)
    # A tag is the worst spelling, then one without capitals, then one whose capital the writer did not choose.
    merit = 8 - 4 * (cues & TAGGED > 0) - 2 * (cues & NO_CAPITALS > 0) - (cues & CAPITAL_ANYWAY > 0)
    best = name.cues
    if merit > scores[_BEST_SPELLING]:
        scores[_BEST_SPELLING], name.start, name.end, name.best_span, best = merit, start, end, span, cues
    name.cues = (best & ~_OF_EVERY_SPAN) | (name.cues & cues & _OF_EVERY_SPAN) | ((name.cues | cues) & _OF_ANY_SPAN)
    if name.cues & GREETED:
        name.type, name.number, name.usual_kind = PERSON, UNKNOWN, 0
    elif name.cues & AS_FIRM:
        name.type = ORGANISATION


@step
def _spelling_cues(tokens: TokenArrays, first: int, stop: int) -> int:
    words, cues = 1, NO_LOWER_CASE | NO_CAPITALS
    for token in range(first, stop):
        words += token > first and tokens.gap[token] != GLUED
        cues &= ~(NO_LOWER_CASE * (tokens.shape[token] in (LOWER, TITLE, MIXED)))
        cues &= ~(NO_CAPITALS * (TITLE <= tokens.shape[token] <= MIXED))
    return cues | ONE_WORD * (words == 1) | MANY_WORDS * (words > 2)


class Spellings(NamedTuple):
    """The names as text that kernels can take apart: in lower case, with one space between words, given names first.

    A part of it is known by its hash. That of one word is the hash that a token with that word has.
    """

    text: Codes
    starts: NDArray[np.int64]
    """Name ``n`` is the text from ``starts[n]`` up to ``starts[n + 1]``."""


@allocating_step
def spell_names(names: NameTable, spans: Ints, tokens: TokenArrays, folded: Codes) -> Spellings:
    size = 0
    for name in names:
        size += name.end - name.start
    text, starts, at = np.empty(size, np.uint32), np.zeros(len(names) + 1, np.int64), 0
    for index in range(len(names)):
        name, span = names[index], names[index].best_span
        first, stop = spans[span, FIRST] + 0, spans[span, STOP] + 0
        is_inverted = spans[span, CUES] & INVERTED > 0
        opening = _comma_in(tokens, spans, span) + 1 if is_inverted else first
        for nth in range(stop - first - is_inverted):
            token = opening + nth if opening + nth < stop else opening + nth - (stop - first)
            if nth and (tokens.gap[token] != GLUED or token == first):
                text[at], at = BLANK, at + 1
            for offset in range(max(tokens.start[token], name.start), min(tokens.end[token], name.end)):
                small = fold(folded, tokens.codes[offset])
                text[at], at = small if small >= _A else tokens.codes[offset], at + 1  # Marks stay as typed.
        starts[index + 1] = at
    return Spellings(text, starts)


@step
def continue_hash(value: np.uint64, text: Codes, start: int, end: int) -> np.uint64:
    for at in range(start, end):
        value = extend_hash(value, text[at])
    return value


@step
def undotted_hash(text: Codes, start: int, end: int) -> np.uint64:
    value = EMPTY_HASH
    for at in range(start, end):
        value = value if text[at] == DOT else extend_hash(value, text[at])
    return value


@step
def hash_of(text: Codes, start: int, end: int) -> np.uint64:
    return continue_hash(EMPTY_HASH, text, start, end)


@step
def word_end(text: Codes, at: int, end: int) -> int:
    """The end of the word that begins at ``at``. The next begins one further on."""
    while at < end and text[at] != BLANK:
        at += 1
    return at


@step
def word_start(text: Codes, start: int, at: int) -> int:
    """The start of the word that ends at ``at``."""
    while at > start and text[at - 1] != BLANK:
        at -= 1
    return at


@step
def before_comma(text: Codes, start: int, end: int) -> int:
    return end - (end > start and text[end - 1] == COMMA)


@step
def before_legal_form(lists: WordLists, text: Codes, start: int, end: int) -> int:
    """Where a firm's name ends without its "Inc." or "& Co"; ``end`` if it has none."""
    last = word_start(text, start, end)
    form = undotted_hash(text, last, end)
    if last == start or not is_listed(lists, _LEGAL_FORMS, form):
        return end
    before = word_start(text, start, last - 1)
    if before > start and is_listed(lists, _PARTNERS, form):
        word = hash_of(text, before, last - 1)
        last = before if word == _AMPERSAND or is_listed(lists, _AND, word) else last
    return before_comma(text, start, last - 1)


@step
def try_other_forms(
    lists: WordLists,
    names: NameTable,
    spellings: Spellings,
    codes: Codes,
    spans: Ints,
    known: NameTables,
    is_foreign: bool,
) -> None:
    """Look a town up with the region that follows it, and an unknown name without its initials or legal form."""
    text, letters = spellings.text, known.names.letters
    for index in range(len(names)):
        name, start, end = names[index], spellings.starts[index], spellings.starts[index + 1]
        if name.type == PLACE and name.span + 1 < len(spans) and spans[name.span + 1, FIRST] == name.stop + 1:
            after = spans[name.span, END]
            has_comma = (codes[after], codes[after + 1]) in ((COMMA, BLANK), (BLANK, COMMA))
            if has_comma and not is_listed(lists, _STATES, hash_of(text, start, end)):
                town = key_of(text, start, end, letters)
                _look_up(name, known, extend_key(town, codes, after, spans[name.span + 1, END], letters))
        elif name.number != UNKNOWN or name.cues & ONE_WORD:
            continue
        elif name.type == PERSON and not name.cues & NO_CAPITALS:
            surname = _after_initials(text, start, end)
            name.is_changed = _look_up(name, known, _key_without_initials(text, surname, end, letters))
            name.initial = _capital(text[start]) if name.is_changed and surname > start else 0
        elif name.type == ORGANISATION:
            _look_up_firm(lists, name, text, start, end, known)
            second = word_end(text, start, end) + 1
            leads = is_foreign and is_listed(lists, _LEGAL_FORMS, undotted_hash(text, start, second - 1))
            if leads and name.number == UNKNOWN:  # As in "Groupe Danone".
                _look_up_firm(lists, name, text, second, end, known)
                name.is_changed = name.number != UNKNOWN


@step
def _look_up_firm(lists: WordLists, name: Name, text: Codes, start: int, end: int, known: NameTables) -> None:
    """Leave off a firm's last words, one at a time, until it is known. Each time, also try "and" for "&"."""
    letters, whole = known.names.letters, end
    while not (
        _look_up(name, known, key_of(text, start, end, letters))
        or _look_up(name, known, _key_with_and(text, start, end, letters))
    ):
        shorter, last = before_legal_form(lists, text, start, end), word_start(text, start, end)
        # One word that is left would be too often another firm's name: "Delta Financial".
        if (
            shorter == end
            and word_end(text, start, end) < last - 1
            and is_listed(lists, _TRADES, hash_of(text, last, end))
        ):
            shorter = last - 1
        if shorter == end:
            return
        end = shorter
    name.is_changed = end < whole


@step
def _key_with_and(text: Codes, start: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    key = np.uint64(EMPTY_KEY)
    for at in range(start, end):
        if text[at] == _AND_SIGN:
            key = chain(chain(chain(key, _A), _N), _D)
        else:
            key = extend_key(key, text, at, at + 1, letters)
    return key


@step
def _capital(small: int) -> int:
    return small - _A + _CAPITAL_A


@step
def _after_initials(text: Codes, start: int, end: int) -> int:
    """Where a word begins after any initials such as "j. r.". If none follows them, ``start``."""
    at = start
    while at + 2 < end and _A <= text[at] <= _Z and text[at + 1] == DOT:
        at += 2 + (text[at + 2] == BLANK)
    return at if at + 1 < end and text[at + 1] >= _A else start


@step
def _key_without_initials(text: Codes, at: int, end: int, letters: NDArray[np.uint16]) -> np.uint64:
    key = np.uint64(EMPTY_KEY)
    while at < end:
        stop = word_end(text, at, end)
        key, at = extend_key(key, text, at, stop, letters), _after_initials(text, stop + 1, end)
    return key
