"""Names in a language that gives every noun a capital, as German does, and that changes their endings.

A name may there begin and end at any word of a run, so each stretch of it gets the key of its plain form.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from hermes.names.capitals import UPPER
from hermes.names.forms import plain, without_umlauts
from hermes.names.keys import Evidence, Keys, spelled_keys
from hermes.names.languages import Grammar, grammar_of
from hermes.names.words import LEGAL_FORMS, SPELLINGS
from hermes.query import compounds

_MOST_WORDS = 4  # In a stretch. A longer name is found where it is the whole run, or the name finder's.
_LONGEST_DETERMINER, _LONGEST_ADJECTIVE = 8, 30  # Characters that are read before and after a run.
_WORD = rf"[{UPPER}][\w\u0300-\u036f]*+(?:['’.]\w++)*+"
# A small word joins only near a legal form: "Weber und Sohn KG".
_JOINT = r"(?:[- \xa0](?:[&+] )?| (?:und|für|von) (?=\w+ [A-Z]\w*[A-Z]))"
_RUN = re.compile(rf"[{UPPER}](?<!\w\w)[\w\u0300-\u036f]*+(?:['’.]\w++)*+(?:{_JOINT}{_WORD}){{0,12}}")
_WORDS = re.compile(_WORD)

Stretch = tuple[Keys, int, int]


def stretches(text: str, language: str) -> Iterator[Stretch]:
    """The keys and offsets of what may be names. A run that is repeated is given once."""
    grammar, common, seen = grammar_of(language), _common_words(language), set()
    for run in _RUN.finditer(text):
        if (written := run[0]) in seen or written in common:
            continue
        start, end = run.span()
        before = text[max(0, start - _LONGEST_DETERMINER - 2) : start].removesuffix(" ").rpartition(" ")[2]
        if before in grammar.determiners and written.isalpha():
            continue
        seen.add(written)
        owns = written.endswith(grammar.genitives) and _is_before_noun(text, end, grammar)
        for keys, first, last in _stretches(written, language, owns, before in grammar.genitive_articles):
            yield keys, start + first, start + last


@cache
def _common_words(language: str) -> frozenset[str]:
    """The words that the index splits compounds by, and the openers: without accents, and with a capital."""
    counted = compounds.counted_words(language) if compounds.is_split(language) else ()
    return frozenset(map(str.capitalize, (*counted, *grammar_of(language).openers)))


def _is_common(word: str, language: str) -> bool:
    return (word if word.isascii() else plain(word).capitalize()) in _common_words(language)


def _is_before_noun(text: str, end: int, grammar: Grammar) -> bool:
    """Whether an adjective and a noun follow, as in "Nordtechs neuer Chef"."""
    adjective, noun, *_ = (*text[end + 1 : end + _LONGEST_ADJECTIVE].split(" ", 2), "")
    is_adjective = adjective.isalpha() and adjective.endswith(grammar.adjective_endings)
    return is_adjective and adjective not in grammar.determiners and noun[:1].isupper()


@lru_cache(maxsize=65536)
def _stretches(run: str, language: str, owns: bool, is_genitive: bool) -> list[Stretch]:
    """``owns`` says that the last word may be a genitive, and ``is_genitive`` that any may."""
    grammar = grammar_of(language)
    if run.isalpha():  # As most are.
        return [] if _is_common(run, language) else [(_word_keys(run, grammar, owns, Evidence.NAME), 0, len(run))]
    spans = [word.span() for word in _WORDS.finditer(run)]
    words = [run[start:end] for start, end in spans]
    opener, are_common = words[0].lower(), [_is_common(word, language) for word in words]
    is_genitive = is_genitive or opener in grammar.genitive_articles
    forms = [at for at, word in enumerate(words) if at and not word.istitle() and plain(word) in LEGAL_FORMS]
    size, opening, found = min(forms, default=len(words)), int(opener in grammar.openers), []
    for first in range(0 if forms else opening, size):
        is_called_firm = first > 0 and grammar.is_kind_of_firm(words[first - 1])
        opens, is_firm = first == opening or is_called_firm, is_called_firm or bool(forms)
        evidence = Evidence.FIRM if is_firm else Evidence.NAME
        # The one word of its run that is no everyday word, as in "Im Fall Zorvex".
        stands_out = are_common.count(False) == 1 and (first > 1 or opener not in grammar.determiners) and not forms
        for stop in [size] if forms else range(first + 1, size + 1):  # "Müller Bau" is not Müller Bau Service GmbH.
            part, after = words[first:stop], run[spans[stop - 1][1] :][:1]
            may_own = after == " " or (owns and not after)
            if len(part) > 1:
                is_short = len(part) <= _MOST_WORDS or (opens and stop == size)
                keys = _name_keys(part, grammar, may_own, is_genitive, evidence) if is_short else ()
            elif opens and (is_firm or (after == "-" and not are_common[first])):  # "Baufirma Zorvex", "Zorvex-Chef".
                keys = _word_keys(part[0], grammar, may_own, max(evidence, Evidence.ACTOR))
            else:
                is_name = stands_out or (opens and may_own and part[0].endswith(grammar.genitives))
                keys = _word_keys(part[0], grammar, may_own, evidence) if is_name and not are_common[first] else ()
            if keys:
                found.append((keys, spans[first][0], spans[stop if forms else stop - 1][1]))
    return found


def _word_keys(word: str, grammar: Grammar, may_own: bool, evidence: Evidence) -> Keys:
    keys = _keys([word], evidence)
    for stem in grammar.without_genitive(word) if may_own else ():
        keys += _keys([stem], max(evidence, Evidence.ACTOR))
    return keys


def _name_keys(words: list[str], grammar: Grammar, may_own: bool, is_genitive: bool, evidence: Evidence) -> Keys:
    """After "des", any noun of a name may have the ending: "des Autohauses Kramer", "des Nordischen Kontors"."""
    spellings = [words]
    for at in range(0 if is_genitive else len(words) - may_own, len(words)):
        spellings += [[*words[:at], stem, *words[at + 1 :]] for stem in grammar.without_genitive(words[at])]
    spellings += [each for spelling in spellings for each in grammar.declined(spelling, grammar.plain_endings)]
    return tuple({key: None for each in spellings for key in _keys(each, evidence)})


def _keys(words: list[str], evidence: Evidence) -> Keys:
    """The keys that ``written_keys`` would give a firm's name, without the work of reading it as a person's."""
    spelling = "".join([SPELLINGS.get(word, word) for word in map(plain, words)])
    return spelled_keys(without_umlauts(spelling), evidence)
