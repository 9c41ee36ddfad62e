"""Names in a language that gives every noun a capital, as German does, and that changes their endings.

A name may there begin and end at any word of a run, so each stretch of it gets the key of its plain form.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from hermes.names.capitals import UPPER
from hermes.names.forms import plain, without_umlauts
from hermes.names.keys import Evidence, Keys, spelled_keys
from hermes.names.languages import Grammar, grammar_of
from hermes.names.words import LEGAL_FORMS, SPELLINGS

_MOST_WORDS = 4  # In a stretch. A longer name is found where it is the whole run, or the name finder's.
_WORD = rf"[{UPPER}][\w\u0300-\u036f]*+(?:['’.]\w++)*+"
# A small word joins only near a legal form: "Weber und Sohn KG".
_JOINT = r"(?:[- \xa0](?:[&+] )?| (?:und|für|von) (?=\w+ [A-Z]\w*[A-Z]))"
_RUN = re.compile(rf"[{UPPER}](?<!\w\w)[\w\u0300-\u036f]*+(?:['’.]\w++)*+(?:{_JOINT}{_WORD}){{0,12}}")
_WORDS = re.compile(_WORD)

Stretch = tuple[Keys, int, int]


def stretches(text: str, language: str) -> Iterator[Stretch]:
    """The keys and offsets of what may be names. A run that is repeated is given once."""
    grammar, seen = grammar_of(language), set()
    determiners = grammar.determiners
    for run in _RUN.finditer(text):
        if (written := run[0]) in seen:
            continue
        start, end = run.span()
        before = text[text.rfind(" ", max(0, start - 9), max(0, start - 1)) + 1 : start - 1] if start else ""
        if before in determiners and written.isalpha():
            continue
        seen.add(written)
        owns = written.endswith(grammar.genitives) and _is_before_noun(text, end, grammar)
        for keys, first, last in _stretches(written, language, owns, before in grammar.genitive_articles):
            yield keys, start + first, start + last


def _is_before_noun(text: str, end: int, grammar: Grammar) -> bool:
    """Whether an adjective and a noun follow, as in "Nordtechs neuer Chef"."""
    adjective, noun, *_ = (*text[end + 1 : end + 40].split(" ", 2), "")
    is_adjective = adjective.isalpha() and adjective.endswith(grammar.adjective_endings)
    return is_adjective and adjective not in grammar.determiners and noun[:1].isupper()


@lru_cache(maxsize=65536)
def _stretches(run: str, language: str, owns: bool, is_genitive: bool) -> list[Stretch]:
    """``owns`` says that the last word may be a genitive, and ``is_genitive`` that any may."""
    grammar = grammar_of(language)
    if run.isalpha():  # Most are one noun.
        stems = grammar.without_genitive(run) if owns else []
        keys = tuple([key for word in (run, *stems) for key in _keys([word], Evidence(word in stems))])
        return [] if run.lower() in grammar.openers else [(keys, 0, len(run))]
    spans = [word.span() for word in _WORDS.finditer(run)]
    words = [run[start:end] for start, end in spans]
    opener = words[0].lower()
    is_genitive = is_genitive or opener in grammar.genitive_articles
    forms = [at for at, word in enumerate(words) if at and plain(word) in LEGAL_FORMS and not word.istitle()]
    size, found = min(forms, default=len(words)), []
    for first in range(size):
        is_called_firm = first > 0 and grammar.is_kind_of_firm(words[first - 1])
        opens = first == (opener in grammar.openers) or is_called_firm
        # "Müller Bau" is not the "Müller Bau Service GmbH".
        for stop in [size] if forms else range(first + 1, size + 1):
            part, after = words[first:stop], run[spans[stop - 1][1] : spans[stop - 1][1] + 1]
            is_firm = is_called_firm or bool(forms)
            stems = grammar.without_genitive(part[-1]) if after == " " or (owns and not after) else []
            if len(part) > _MOST_WORDS and not (opens and stop == size):
                continue
            if len(part) == 1:
                is_alone = after == "-" or (stop == size and (is_firm or opener not in grammar.determiners))
                if not opens or not (is_alone or is_called_firm or stems):
                    continue
                spellings = [part] * (is_alone or is_called_firm)
            else:
                spellings = [part, *grammar.declined(part), *(_without_inner_genitive(part, grammar) * is_genitive)]
            evidence = Evidence.FIRM if is_firm else Evidence(len(part) == 1 and (after == "-" or bool(stems)))
            spellings += [[*part[:-1], stem] for stem in stems]
            keys = tuple(dict.fromkeys(key for each in spellings for key in _keys(each, evidence)))
            found.append((keys, spans[first][0], spans[stop if forms else stop - 1][1]))
    return found


def _without_inner_genitive(words: list[str], grammar: Grammar) -> list[list[str]]:
    """After "des", one noun of a name has the ending: "des Autohauses Kramer", "des Nordischen Kontors"."""
    bare = [
        [*words[:at], stem, *words[at + 1 :]]
        for at, word in enumerate(words)
        for stem in grammar.without_genitive(word)
    ]
    return bare + [declined for each in bare for declined in grammar.declined(each)]


def _keys(words: list[str], evidence: Evidence) -> Keys:
    """The keys that ``written_keys`` would give a firm's name, without the work of reading it as a person's."""
    return spelled_keys(
        without_umlauts("".join([SPELLINGS.get(small := plain(word), small) for word in words])), evidence
    )
