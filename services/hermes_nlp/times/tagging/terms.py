"""Group tokens into terms, and give each its meaning: one from the lexicon, or else its form."""

import numpy as np

from hermes_nlp.kernels import Bytes, Codes, Hashes, Ints, kernel
from hermes_nlp.text.tokens import Tokens
from hermes_nlp.text.words import DIGITS, GLUED, LINE, LOWER, TITLE, UNCASED, UPPER
from hermes_nlp.times.lexicon import PHRASE_STEP, Lexicon
from hermes_nlp.times.tagging import forms
from hermes_nlp.times.tagging.forms import COLUMNS, FIRST, LABEL, MEANING, STOP, WIDTH, A, C
from hermes_nlp.times.tagging.numerals import read_numeral, read_offset
from hermes_nlp.times.tagging.tables import MISSING, look_up

_AT, _DASH, _DOT, _HASH, _S = map(ord, "@-.#s")
_MOST_YEARS = 20  # In a range such as "1998-99".


def read_terms(tokens: Tokens, lexicon: Lexicon) -> Ints:
    """One row for each term. A break, which has no tokens, stands on each side of every paragraph."""
    size = len(tokens.word)
    entries, flags = np.empty(size + 1, np.int32), np.empty(size + 1, np.int32)
    terms = np.empty((size + len(tokens.bounds) + 2, COLUMNS), np.int32)
    text = tokens.codes, tokens.start, tokens.end, tokens.shape, tokens.gap
    _look_up_words(tokens.word, lexicon.keys, lexicon.entries, lexicon.flags, entries, flags)
    count = _group(
        *text, tokens.word, tokens.bounds, entries, flags, lexicon.keys, lexicon.entries, lexicon.flags,
        lexicon.numbers, lexicon.past_ending, lexicon.ordinal_dot, terms,
    )  # fmt: skip
    return terms[:count]


@kernel
def _look_up_words(word: Hashes, keys: Hashes, table: Ints, meaning_flags: Ints, entries: Ints, flags: Ints) -> None:
    for at in range(len(word)):
        entries[at] = max(look_up(keys, table, word[at]), 0)
        flags[at] = meaning_flags[entries[at] >> 1]
    entries[len(word)] = flags[len(word)] = 0


@kernel
def _group(
    codes: Codes,
    start: Ints,
    end: Ints,
    shape: Bytes,
    gap: Bytes,
    word: Hashes,
    bounds: Ints,
    entries: Ints,
    flags: Ints,
    keys: Hashes,
    table: Ints,
    meaning_flags: Ints,
    numbers: Ints,
    past_ending: Codes,
    ordinal_dot: bool,
    terms: Ints,
) -> int:
    size = len(word)

    def clear(row: int) -> None:
        for column in range(LABEL, COLUMNS):
            terms[row, column] = 0

    def add(row: int, first: int, stop: int, meaning: int) -> int:
        terms[row, FIRST], terms[row, STOP], terms[row, MEANING] = first, stop, meaning
        clear(row + 1)
        return row + 1

    clear(0)
    count = at = sentence = checked = int(np.int64(0))  # A plain 0 would compile each callee twice.
    while at < size:
        while bounds[sentence] < at:
            sentence += 1
        if gap[at] >= LINE and bounds[sentence] == at:
            count = add(count, at, at, forms.BREAK)

        stop, meaning = at, entries[at] >> 1
        is_joined = at >= checked and at + 1 < size and gap[at + 1] == GLUED
        is_word = shape[at] != DIGITS
        if is_joined and not is_word and entries[at] & 1:  # "2moro".
            is_word = look_up(keys, table, word[at] * np.uint64(PHRASE_STEP) + word[at + 1]) > 1
            is_joined = not is_word
        if is_joined and (shape[at + 1] <= DIGITS or flags[at] & forms.ADDRESS):
            checked, is_code = _code_end(codes, start, shape, gap, entries, flags, at)
            stop = checked if is_code else at
        is_password = meaning_flags[terms[count - 1, MEANING]] & forms.PASSWORD  # "Code TODAY", "size 5/6".
        if is_password and stop == at and (shape[at] == UPPER or shape[at] == TITLE):
            stop = at + 1
        elif is_password and stop == at and shape[at] == DIGITS:
            stop = read_numeral(codes, start, end, shape, gap, at, terms[count])
        is_code = stop > at
        is_meridian = flags[at] & forms.MERIDIAN > 0 and at + 1 < size and gap[at + 1] == GLUED  # "UTC+2".
        follows_seconds = terms[count - 1, MEANING] == forms.CLOCK and terms[count - 1, C] >= 0  # "09:15:00 -0800".
        if not is_code and (is_meridian or follows_seconds):
            stop = max(at, read_offset(codes, start, end, shape, gap, at + is_meridian, terms[count]))
        if stop > at:
            meaning = forms.CODE if is_code else forms.OFFSET
        elif not is_word:
            stop = read_numeral(codes, start, end, shape, gap, at, terms[count])
            meaning = terms[count, MEANING]
            touches = stop < size and gap[stop] == GLUED
            dot = touches and codes[start[stop]] == _DOT
            whole = forms.TO_12 <= meaning <= forms.OLD_YEAR
            if flags[stop] & forms.PERCENT or (at and flags[at - 1] & forms.CURRENCY and gap[at] == GLUED):
                meaning = forms.AMOUNT
            elif whole and meaning <= forms.TO_99 and (flags[stop] & forms.ORDINAL_SUFFIX or (dot and ordinal_dot)):
                meaning, stop = forms.NTH, stop + 1
            elif whole and touches and flags[stop] & forms.DECADE_SUFFIX and terms[count, A] % 10 == 0:
                meaning, stop = forms.DECADE, stop + 1
            elif whole and terms[count, WIDTH] == 2 and at > 1 and codes[start[at - 1]] == _DASH and gap[at] == GLUED:
                years = (terms[count, A] - terms[count - 2, A]) % 100
                follows_year = terms[count - 2, MEANING] == forms.YEAR and gap[at - 1] == GLUED
                if follows_year and 0 < years <= _MOST_YEARS and (at == 2 or codes[start[at - 3]] != _DASH):
                    meaning, terms[count, A] = forms.YEAR, terms[count - 2, A] + years
            elif dot and (meaning == forms.DOT_DAY or meaning == forms.DOT_EITHER):
                meaning, stop = forms.DOT_CLOSED, stop + 1
        else:
            stop = at + 1
            if entries[at] & 1 and stop < size:
                # Most words that could begin a phrase do not, and this finds that out without the cost of a call.
                pair = look_up(keys, table, word[at] * np.uint64(PHRASE_STEP) + word[stop])
                if pair != MISSING or codes[start[stop]] == _DASH:
                    meaning, stop = _longest_phrase(codes, start, gap, word, keys, table, at, meaning)
            if meaning_flags[meaning] & forms.NUMBER:
                meaning, stop = _spelled_number(entries, flags, numbers, meaning, stop, terms[count])
            if meaning_flags[meaning] & forms.CASED:
                meaning += shape[at] if shape[at] <= UPPER else TITLE
            elif meaning == 0 and shape[at] == LOWER:
                matched = 0
                while matched < len(past_ending) and codes[end[at] - 1 - matched] == past_ending[matched]:
                    matched += 1
                if matched == len(past_ending) and end[at] - start[at] > matched + 2:
                    meaning = forms.PAST_FORM
                elif codes[end[at] - 1] == _S:
                    meaning = forms.PLURAL_WORD
            elif meaning == 0:
                meaning = forms.UPPER_WORD if shape[at] == UPPER else forms.TITLE_WORD
                meaning = meaning if shape[at] <= UNCASED else forms.MARK
        count, at = add(count, at, stop, meaning), stop
    return add(count, size, size, forms.BREAK)


@kernel
def _code_end(
    codes: Codes, start: Ints, shape: Bytes, gap: Bytes, entries: Ints, flags: Ints, at: int
) -> tuple[int, bool]:
    """Where the touching letters and digits end, and whether they are an address, a handle or a code like FEB28SAVE."""
    size, stop = len(start), at + 1
    is_handle = (codes[start[at]] == _AT or codes[start[at]] == _HASH) and shape[stop] <= UNCASED
    if is_handle or flags[at] & forms.ADDRESS:
        while stop < size and gap[stop] == GLUED:
            stop += 1
        return stop, True
    stop, digits, unknown = at, False, False
    while stop < size and shape[stop] <= DIGITS and (stop == at or gap[stop] == GLUED):
        digits |= shape[stop] == DIGITS
        is_shouted = shape[stop] == UPPER and stop == at and start[at + 1] - start[at] > 3  # SPRING15, not DEC31.
        unknown |= shape[stop] != DIGITS and (entries[stop] == 0 or is_shouted)
        stop += 1
    return stop, digits and unknown


@kernel
def _longest_phrase(
    codes: Codes, start: Ints, gap: Bytes, word: Hashes, keys: Hashes, table: Ints, at: int, meaning: int
) -> tuple[int, int]:
    key, stop = word[at], at + 1
    for token in range(at + 1, len(word)):
        if gap[token] > LINE:
            break
        if codes[start[token]] == _DASH and codes[start[token - 1]] != _DASH:  # "Limited-time" is "limited time".
            continue
        key = key * np.uint64(PHRASE_STEP) + word[token]
        entry = look_up(keys, table, key)
        if entry == MISSING:
            break
        if entry >> 1:
            meaning, stop = entry >> 1, token + 1
    return meaning, stop


@kernel
def _spelled_number(entries: Ints, flags: Ints, numbers: Ints, meaning: int, stop: int, term: Ints) -> tuple[int, int]:
    """Add up "twenty-five", "two thousand and ten" or "nineteen ninety-six"."""
    total = int(numbers[meaning])
    while total < 10_000:
        token = stop + 1 if flags[stop] & forms.NUMBER_JOINER else stop
        if not flags[token] & (forms.NUMBER | forms.ORDINAL):
            break
        value = numbers[entries[token] >> 1]
        room = 1000 if total % 1000 == 0 else 100 if total % 100 == 0 else 20 if total % 100 in (60, 80) else 10
        if value >= 100 and value > total:
            total *= value
        elif value == 100 and 0 < total % 1000 < 10:
            total += total % 10 * 99
        elif total % 10 == 0 and total > 10 and value < room:
            total += value
        elif 15 <= total <= 20 and 10 <= value < 100 and token == stop:
            total = total * 100 + value
        else:
            break
        meaning, stop = forms.YEAR if 1500 <= total < 2100 else forms.SPELLED, token + 1
        term[A] = total
        if not flags[token] & forms.NUMBER:
            return forms.NTH, stop
    return meaning, stop
