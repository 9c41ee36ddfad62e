"""Runs of capitalised words: which stretches of them may be names, and what the words around one say of it."""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate

from hermes.names.forms import plain
from hermes.names.keys import Evidence
from hermes.names.words import (
    BUSINESS_WORDS,
    COMMON_STARTS,
    FUNCTION_WORDS,
    JOINERS,
    KINDS_OF_FIRM,
    LEGAL_FORMS,
    TITLES,
    VERBS,
)

OWNS = ("'s", "’s", "'S", "’S")

_MOST_WORDS = 8  # Hardly any name is longer, and each word more adds keys.
_CONTEXT = 90  # Characters after a name in which a word of business counts: about a clause.
_BEFORE = 30  # Characters: room for the two words before a name.
UPPER = "".join(filter(str.isupper, map(chr, (*range(0x530), *range(0x1E00, 0x1F00)))))
_SYLLABLE = r"(?:[b-z][hw]?)?[aeiouy]{1,3}(?:ng?|k)?\b"  # Of a Chinese or Korean name, as in "Jae-hyun".
_REST = rf"[\w\u0300-\u036f]*+(?:(?:['’&.+]|-(?!led|run|era)(?:(?![a-z]{{4}})|(?={_SYLLABLE})))\w++)*+"
_INITIAL_DOT = rf"(?:(?<=\b[{UPPER}])\.|(?<=\b(?:St|Mr|Dr|Ms|Co))\.)?"
_WORD = rf"(?:(?:[ae]l-|d['’])?[{UPPER}]){_REST}{_INITIAL_DOT}"
RUN = re.compile(
    rf"[{UPPER}](?<!\w\w\w){_REST}{_INITIAL_DOT}"
    rf"(?:[ \xa0](?:(?=[a-z&+])(?:(?:{'|'.join(sorted(JOINERS))}|&|\+) ){{1,2}})?{_WORD}){{0,40}}"
)
"""Capitalised words, with the small words that may join them in a name. Of "eBay" or "3M", it lacks the first sign."""

_NEVER_FIRST = TITLES | {"the", "a", "an", "but", "and", "in", "on", "at", "as", "if", "when", "while", "after"}
_EDGES = JOINERS | FUNCTION_WORDS | TITLES | LEGAL_FORMS
_AFTER = re.compile(
    r" (\w+)|, (?:an?|the) (?:[\w-]+ ){0,3}?(\w+)(?:,| (?:of|in|that|which|based)\b)| ?(\([A-Za-z]+ ?:)"
)
_CLAUSE = re.compile(r"[^.!?\n]*")
_SMALL_WORD = re.compile(r"(?<![\w'’])[a-z]{4}")
_PLACES_OF = frozenset(("town", "city", "village", "port", "island", "county", "state", "province", "region"))
_ADJECTIVE_ENDINGS = ("ed", "ing", "ly", "ian", "ish", "ese")
_BEFORE_PLACES = frozenset(("in", "at", "near", "to", "from", "of", "outside", "the", "a"))
_AT_FIRMS = frozenset(("staff", "workers", "employees", "jobs", "sales", "profits", "revenue", "layoffs"))
_STOCK = frozenset(("shares", "stock", "stake"))


def without_possessive(name: str) -> str:
    return name[:-2] if name.endswith(OWNS) else name


def _is_headline(text: str, start: int, end: int) -> bool:
    """Whether a stretch lies in a line whose every long word has a capital, so that capitals mark no name."""
    begin = text.rfind("\n", max(0, start - _CONTEXT), start) + 1 or max(0, start - _CONTEXT)
    line = text[begin : end + _CONTEXT].partition("\n")[0]
    return not _SMALL_WORD.search(line) and line.count(" ") >= 3


def names_in(text: str, start: int, end: int, mentions: list[int]) -> list[tuple[int, int]]:
    """The stretches of a run that may be whole names. ``mentions`` are where the name finder began one, in order."""
    run = text[start:end]
    found = tuple([at - start for at in mentions[bisect_left(mentions, start + 2) : bisect_left(mentions, end)]])
    stretches = _stretches(run, found, run.count(" ") > 2 and (run.isupper() or _is_headline(text, start, end)))
    return [(start + first, start + last) for first, last in stretches]


def follows_kind_of_firm(text: str, start: int) -> bool:
    return text[start - 1 : start] == " " and _is_kind_of_firm(text[text.rfind(" ", 0, start - 1) + 1 : start - 1])


def is_called_firm(text: str, start: int, end: int) -> bool:
    """Whether a name is introduced as a firm's: "builder Crestline", or "Crestline, a Texas builder,"."""
    if text.startswith(", ", end) and (after := _AFTER.match(text, end)) and _is_kind_of_firm(after[2]):
        return True
    return follows_kind_of_firm(text, start)


def may_be_name(text: str, start: int, end: int) -> bool:
    """A quick test of one word: it is not the first of its sentence, or a verb or a comma follows."""
    if start > 1 and (text[start - 2].isalnum() or text[start - 2] in ",;") and text[start - 1] == " ":
        return True
    following = text[end + 1 : text.find(" ", end + 1)]
    return _acts(following, text, end) or text.startswith(", ", end)


def evidence_for(text: str, start: int, end: int) -> Evidence | None:
    """What the words around a name show it to be. None if they show a place or a person."""
    following, described, listing = after.groups("") if (after := _AFTER.match(text, end)) else ("", "", "")
    if listing or (described and _is_kind_of_firm(described)):
        return Evidence.FIRM
    is_object = False
    if start > 1 and text[start - 2] not in ".\n":
        second_last, last = ("", "", *text[max(0, start - _BEFORE) : start].lower().split(" "))[-3:-1]
        if _is_kind_of_firm(last if following else last.removesuffix(",")) or (
            second_last in _STOCK and last in ("in", "of")
        ):
            return Evidence.FIRM
        if (last == "of" and second_last in BUSINESS_WORDS) or (last == "at" and second_last in _AT_FIRMS):
            return Evidence.FIRM
        if (second_last in _PLACES_OF and last == "of") or last in TITLES:
            return None
        if last in ("in", "near", "outside") and not text.endswith(OWNS, 0, end):  # A verb that follows is another's.
            return Evidence.NAME
        is_object = last.isalpha() and last not in _BEFORE_PLACES and text[start - 1 - len(last)].islower()
    if not _acts(following.lower(), text, end):
        return Evidence.ACTOR if is_object else Evidence.NAME
    clause = _CLAUSE.match(text, end, end + _CONTEXT)
    is_business = clause and not BUSINESS_WORDS.isdisjoint(clause[0].lower().replace(",", " ").split())
    return Evidence.FIRM if is_business else Evidence.ACTOR


def _acts(following: str, text: str, end: int) -> bool:
    owns = text.endswith(OWNS, 0, end) or text.startswith(("-led", "-owned", "-backed", "-run"), end)
    return owns or following in VERBS or following.endswith("ed") or following in _STOCK


@lru_cache(maxsize=16384)
def _is_kind_of_firm(word: str) -> bool:
    word = word.lower().rpartition("-")[2]
    return (word in KINDS_OF_FIRM or word.endswith("maker")) and word != "lawmaker"


@lru_cache(maxsize=65536)
def _may_mark_edge(token: str) -> bool:
    word = plain(token)
    return word in _EDGES or token.endswith((*OWNS, *_ADJECTIVE_ENDINGS, "&", "+")) or _is_kind_of_firm(word)


@lru_cache(maxsize=16384)
def _stretches(run: str, mentions: tuple[int, ...], in_headline: bool) -> list[tuple[int, int]]:
    """A name may begin or end only where something marks an edge, so "Delta Dental" never gives "Delta"."""
    written = run.replace("\xa0", " ").split(" ")
    if not (in_headline or mentions or any(map(_may_mark_edge, written))):
        return [(0, len(run))] if len(written) <= _MOST_WORDS else []
    words, offsets = list(map(plain, written)), [0, *accumulate(len(word) + 1 for word in written)]
    opens: list[tuple[int, int]] = []  # Where a name may begin, and the fewest words that it then has.
    closes: list[int] = []
    verbs: list[int] = []
    may_open = stands_alone = True
    for at, (token, word) in enumerate(zip(written, words, strict=True)):
        joins = token in JOINERS or token in ("&", "+") or (in_headline and word in ("of", "and"))
        is_verb = in_headline and (word in VERBS or (word.endswith("ed") and word not in ("united", "limited")))
        is_small = word in FUNCTION_WORDS and (at == 0 or (in_headline and len(word) > 1))
        breaks = (is_verb and at > 0) or is_small or word in TITLES
        if at and (joins or breaks) and token != "&" and at not in closes[-1:]:
            closes.append(at)
        if (may_open or offsets[at] in mentions) and not joins and not (breaks and word in _NEVER_FIRST):
            opens.append((at, 1 if stands_alone and not breaks else 2))
        if token.endswith(OWNS) or word in LEGAL_FORMS or at == len(words) - 1:
            closes.append(at + 1)
        if is_verb and word in VERBS:
            verbs.append(at)
        describes = (at == 0 or in_headline) and _is_kind_of_firm(word)
        stands_alone = (joins and token != "&") or breaks or describes or token.endswith(OWNS)
        may_open = stands_alone or (at == 0 and word.endswith(_ADJECTIVE_ENDINGS) and word not in COMMON_STARTS)
    return [
        (offsets[first], offsets[stop] - 1)
        for first, fewest in opens
        for stop in closes
        if fewest <= stop - first <= _MOST_WORDS
        and not (words[stop - 1] in FUNCTION_WORDS or written[stop - 1] in JOINERS)
        and not (verbs and any(first < at < stop for at in verbs))
    ]
