"""The ways in which a document may have the words of a query. Both indexes, and snippets, look for just these."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, islice, pairwise
from typing import NamedTuple

from hermes.identifiers import find
from hermes.query import analysis, compounds, phrases, spellings
from hermes.query.tree import All, AnyOf, Query, Words

_MOST_READINGS = 32  # Each is a phrase query. This is every way to write five words that each have two.
_MOST_SPACED_READINGS, _FEW_SPACINGS = 4, 300
"""With ``~``, each reading is many phrase queries. There may be more readings only while those stay few in all."""
_MOST_ATOMS = 50
"""A longer phrase was pasted, and so is looked for only as it is written."""
_ALSO_WORDS = frozenset(("EU", "ICE", "IT", "UN", "US", "WHO"))
"""Acronyms that are far commoner as plain words, in English or a neighbouring language. Their capitals count."""
_LETTERS_AND_FIGURE = re.compile(r"([^\W\d_]+) ?([0-9]{1,4})")


class Reading(NamedTuple):
    """A phrase of terms, and what else the same title or text must have. With no terms, that alone decides."""

    terms: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    unstemmed: tuple[str, ...] = ()


class Pattern(NamedTuple):
    """Any term that is within so many edits of this one or, with no edits, starts with it."""

    term: str
    edits: int
    is_unstemmed: bool
    """Whether it is among the unstemmed words, and not among the analyser's terms."""


class _Step(NamedTuple):
    """One way to read the atoms from some place up to ``stop``: as it stands, or in the parts that a name has."""

    stop: int
    reading: Reading = Reading()
    name: str | None = None
    whole: str | None = None
    """For an exact word: what the parts must spell."""


def readings(words: Words, analyser: str, written: Collection[str] | None) -> list[Reading]:
    """The words as they were typed, and then their other spellings, and one word as part of a compound.

    ``written`` has the keys that the documents have for ``names``. With None, which only ``is_one_word`` allows, a
    reading may be just a name.
    """
    steps, required = _steps(words, analyser)
    if not steps:
        return []
    found: Iterator[Reading]
    if written is None:
        found = (Reading(spellings=(step.name,)) if step.name else step.reading for step in steps[0])
    else:
        found = _paths([[each for step in place for each in _in_parts(step, written, analyser)] for place in steps], 0)
    distinct = dict.fromkeys(each for each in islice(found, _MOST_READINGS) if each.terms or each.spellings)
    kept = [each._replace(spellings=each.spellings + required) for each in distinct]
    kept = [each for each in kept if phrases.can_space(each.terms, words.slop)]
    totals = accumulate(phrases.count_spacings(each.terms, words.slop) for each in kept)
    kept = kept[: max(_MOST_SPACED_READINGS, sum(total <= _FEW_SPACINGS for total in totals))]
    is_plain = words.text.isalpha() and not (words.exact or words.capitals or words.slop)
    if is_plain and compounds.is_split(analyser):
        kept += [Reading(spellings=(compounds.PART + term,)) for term in analysis.terms(words.text, analyser)]
    return kept


def names(words: Words, analysers: Iterable[str] = analysis.ANALYSERS) -> set[str]:
    """Those under which a document may have some of the words, written in parts."""
    return {step.name for each in analysers for place in _steps(words, each)[0] for step in place if step.name}


def is_one_word(words: Words) -> bool:
    """Whether a document that has the words' name matches, whatever the parts."""
    return not words.exact and all(len(_steps(words, each)[0]) <= 1 for each in (analysis.PLAIN, analysis.UNSPACED))


def patterns(words: Words, analyser: str) -> list[Pattern]:
    """What ``word*`` and ``word~`` match beside the word's own readings."""
    if not (words.prefix or words.edits) or len(folded := analysis.unstemmed(words.text, analysis.PLAIN)) != 1:
        return []
    is_stemmed = analysis.is_stemmed(analyser)
    among_stems = [Pattern(folded[0], 0, is_unstemmed=False)] if words.prefix and is_stemmed else []
    return [Pattern(folded[0], words.edits, is_stemmed), *among_stems]


def with_wholes(parts: Sequence[Query]) -> Iterator[Query]:
    """Where neighbouring words are one thing, as the groups of an IBAN are, its other spellings match too."""
    for is_plain, run in groupby(parts, lambda part: isinstance(part, Words) and part == Words(part.text)):
        if len(nodes := list(run)) == 1 or not is_plain:
            yield from nodes
            continue
        texts = [node.text for node in nodes if isinstance(node, Words)]
        starts, text, at = [0, *accumulate(len(each) + 1 for each in texts)], " ".join(texts), 0
        for start, end in sorted(_spaced_wholes(text), key=lambda span: (span[0], -span[1])):
            within = [place for place in range(len(texts)) if start < starts[place + 1] - 1 and starts[place] < end]
            if len(within) > 1 and within[0] >= at:
                first, stop = within[0], within[-1] + 1
                yield from nodes[at:first]
                yield AnyOf((All(tuple(nodes[first:stop])), Words(" ".join(texts[first:stop]))))
                at = stop
        yield from nodes[at:]


def _spaced_wholes(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of what is one thing though it may have spaces: an identifier, ``250 000``, ``S&P 500``."""
    atoms = spellings.atoms(text, analysis.PLAIN)
    yield from ((start, end) for start, end, _, _ in _identifiers(text, analysis.PLAIN))
    yield from (atom.span() for atom in atoms if atom["number"])
    yield from ((one.start(), two.end()) for one, two in pairwise(atoms) if _is_numbered(one, two))


@lru_cache(maxsize=2**14)
def _steps(words: Words, analyser: str) -> tuple[list[list[_Step]], tuple[str, ...]]:
    """The steps that begin at each atom, and the keys that every reading needs."""
    text, atoms = words.text, spellings.atoms(words.text, analyser)
    # Word by word, since an ampersand with spaces, as in "war & peace", is only punctuation.
    loose = analysis.set_apart(text, analyser).split()
    required = tuple(dict.fromkeys(key for word in loose for key in spellings.symbols(word, typed=True)))

    def read(written: str, *keys: str | None) -> Reading:
        unstemmed = analysis.unstemmed(written, analyser) if words.exact and analysis.is_stemmed(analyser) else ()
        return Reading(tuple(analysis.terms(written, analyser)), tuple(filter(None, keys)), tuple(unstemmed))

    def as_one(start: int, stop: int) -> str:
        return "".join(analysis.unstemmed(text[atoms[start].start() : atoms[stop - 1].end()], analyser))

    def in_parts(stop: int, word: str) -> list[_Step]:
        stems = analysis.terms(word, analyser)
        return [_Step(stop, name=stems[0], whole=word if words.exact else None)] if len(stems) == 1 else []

    if len(atoms) > _MOST_ATOMS:
        return [[_Step(1, read(text))]], required
    steps: list[list[_Step]] = [[] for _ in atoms]
    for at, atom in enumerate(atoms):
        written = text[atom.start() : atom.end()]
        has_capitals = words.capitals or (written in _ALSO_WORDS and not (text.isupper() and " " in text))
        # Without its key, 250,000 would be found in 1,250,000.
        parts = analysis.unstemmed(written, analyser)
        number = next(iter(spellings.joined(parts, analyser)), None) if atom["group"] == "," else None
        steps[at].append(_Step(at + 1, read(written, spellings.capitals(written) if has_capitals else number)))
        if not atom["number"] and not atom["acronym"]:
            steps[at] += in_parts(at + 1, as_one(at, at + 1))
        # A380 is not "a 380", but S&P500 is "S&P 500".
        if (split := _LETTERS_AND_FIGURE.fullmatch(written)) and (len(split[1]) > 1 or "&" in text):
            steps[at].append(_Step(at + 1, read(f"{split[1]} {split[2]}")))
        if at and _is_numbered(atoms[at - 1], atom):
            steps[at - 1].append(_Step(at + 1, read(as_one(at - 1, at + 1))))
    for start, stop in spellings.compounds(atoms, analyser):
        word = as_one(start, stop)
        is_acronym = stop == start + 1 and atoms[start]["acronym"] and (atoms[start][0].isupper() or len(word) == 2)
        steps[start] += [_Step(stop, read(word, spellings.capitals(word.upper()) if is_acronym else None))]
        steps[start] += in_parts(stop, word)
    for begin, end, known_as, is_code in _identifiers(text, analyser):
        within = [at for at, atom in enumerate(atoms) if begin < atom.end() and atom.start() < end]
        start, stop = within[0], within[-1] + 1
        steps[start] += [_Step(stop, name=name) for name in known_as]
        steps[start] += [_Step(stop, read(as_one(start, stop)))] if is_code else []
    return steps, required


def _is_numbered(one: re.Match[str], two: re.Match[str]) -> bool:
    return one.end() < two.start() and bool(_LETTERS_AND_FIGURE.fullmatch(one.string, one.start(), two.end()))


def _identifiers(text: str, analyser: str) -> Iterator[tuple[int, int, list[str], bool]]:
    """The start, end and names of each, and whether it may be written as one word."""
    if re.search(r"[0-9@]|[\[(](?:at|AT)", text):  # Or else its patterns need not be compiled.
        for each in find(text, "zh" if analyser == analysis.UNSPACED else analyser, typed=True):
            yield each.start, each.end, spellings.names(each, typed=True), each.type in ("iban", "phone")


def _in_parts(step: _Step, written: Collection[str], analyser: str) -> Iterator[_Step]:
    if not step.name:
        yield step
        return
    start = step.name + spellings.PARTS
    for key in sorted(key for key in written if key.startswith(start)):
        parts = key.removeprefix(start)
        if step.whole in (None, parts.replace(" ", "")):
            yield _Step(step.stop, Reading(tuple(analysis.terms(parts, analyser)), (key,)))


def _paths(steps: list[list[_Step]], start: int) -> Iterator[Reading]:
    if start == len(steps):
        yield Reading()
        return
    seen: set[tuple[int, tuple[str, ...]]] = set()
    for stop, (terms, keys, unstemmed), _, _ in steps[start]:
        if (stop, terms) not in seen:  # One that needs no key covers any other with its terms.
            seen |= set() if keys or unstemmed else {(stop, terms)}
            for rest in _paths(steps, stop):
                yield Reading(terms + rest.terms, keys + rest.spellings, unstemmed + rest.unstemmed)
