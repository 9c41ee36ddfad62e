"""Turn what a person typed into a party: the entities that it means, and the index keys under which it is found."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hermes.names.directory import Directory, Known
from hermes.names.firms import EVERYDAY, USUAL, evidence_needed, firm_within, short_keys, word_keys
from hermes.names.forms import read_name, read_title, without_brackets
from hermes.names.keys import Evidence, common_name, name_key, person_key, sought_keys, ticker_key
from hermes.names.people import in_spoken_order, is_given_name, personal_words, read_person
from hermes.names.tickers import read_ticker
from hermes.names.words import BROAD_WORDS, GIVEN_NAMES, TRADES
from hermes.query.keys import entity_key

_VERSION = 3  # Raise it when a name may get other keys, so that saved watchlists are resolved again.

_RIVAL = 1 / 3  # A second meaning makes a name ambiguous if it is at least this common, beside the first.
_MOST_CANDIDATES = 5
_KEPT = 2**15  # Room for three full watchlists.
_QID = re.compile(r"[Qq][1-9][0-9]{0,9}")
_HINT = re.compile(r"(.+?) \((Q[0-9]+|(?:\$|[A-Za-z]+ ?: ?)[^()]{1,20})\)")
_OTHER_NAME = re.compile(
    r",? \(?(?:d/b/a|dba|t/a|trading as|f/k/a|fka|a/k/a|aka|formerly(?: known as)?)[.:]? ", re.IGNORECASE
)
_BREAKS = re.compile(r", |\b\d+\b| - ")


class Party(NamedTuple):
    """What a typed name was taken for."""

    keys: frozenset[str]
    meanings: tuple[Known, ...] = ()
    """None if it has no page, and several if it is ambiguous. The keys find them all."""
    how: str = "spelling"
    sure: float = 1.0
    others: tuple[Known, ...] = ()
    """What else it may have been meant for. The keys do not find these."""
    label: str = ""
    """The name as it is counted, without a legal form, a ticker or other names."""
    identity: str = ""
    """What all the names of one party share."""
    ids: frozenset[str] = frozenset()
    """What a merge or an attachment holds on to: each of its meanings, or else its spelling."""


def with_hint(name: str, ticker_or_qid: str) -> str:
    """A name together with what says which party it is, as the resolver reads it."""
    return f"{name} ({'' if _QID.fullmatch(ticker_or_qid) else '$'}{ticker_or_qid.removeprefix('$')})"


class Resolver:
    """It knows nothing of the documents, so a name has the same keys for every user and on every day."""

    def __init__(self, directory: Directory) -> None:
        self.directory, self.version = directory, f"{_VERSION}-{directory.version}"
        self.resolve = lru_cache(_KEPT)(self._resolve)

    def _resolve(self, typed: str) -> Party:
        typed = " ".join(typed.split())
        first, *others = (part.removesuffix(")") if at else part for at, part in enumerate(_OTHER_NAME.split(typed)))
        party = self._hinted(*hint.groups()) if (hint := _HINT.fullmatch(first)) else self._named(first)
        keys = party.keys.union([entity_key(typed)], *(self._named(other).keys for other in others))
        label = hint[1] if hint else first
        name = read_name(in_spoken_order(label))
        person = read_person(name) if name.words and is_given_name(name.words[0]) else None
        spelt = person_key(person) if person else name_key(name) if name.words else entity_key(typed)
        meant = [entity_key(each.title) for each in party.meanings]
        identity = "|".join(map(_identity, party.meanings)) or spelt
        ids = frozenset((*(meant or [spelt]), entity_key(typed)))
        label = common_name(label, "," in label)
        return party._replace(keys=keys, ids=ids, identity=identity, label=label)

    def _hinted(self, name: str, hint: str) -> Party:
        """An id settles it. A ticker may be another's on another exchange, so it must fit the name if that is known."""
        named = self._named(name)
        if _QID.fullmatch(hint):
            by_id = self._named(hint)
            return self._as_written(name, by_id) if by_id.meanings else named._replace(keys=named.keys | by_id.keys)
        ticker = read_ticker(hint.removeprefix("$")) or hint.rpartition(":")[2].strip(" $")
        listed = self.directory.listed_as(ticker)
        start = read_name(name).words[:1]
        for entity in listed:
            if entity in named.meanings or any(read_name(each).words[:1] == start for each in self._names(entity)):
                return self._as_written(name, self._party([entity], "ticker"))
        if listed:
            return named._replace(others=(*named.others, *listed))
        return named._replace(keys=named.keys | {ticker_key(ticker)})

    def _named(self, text: str) -> Party:
        directory = self.directory
        if _QID.fullmatch(text):
            known = directory.titled(text.upper())
            return self._party([known], "Wikidata id") if known else Party(frozenset([entity_key(text)]))
        titled = directory.titled(text)
        senses = directory.usage(text).senses
        if titled and titled.title == text and (titled.type or not any(each.type for each, _ in senses[:1])):
            return self._party([titled], "title", others=_parties(senses))
        if (ticker := read_ticker(text)) and (party := self._listed(text, ticker)):
            return party
        name = read_name(text)
        party = next(filter(None, (self._meant(text, *spelling) for spelling in self._spellings(text))), None)
        if party and (party.meanings[0].type or not name.has_legal_form):
            return self._as_written(text, party)
        # A page of no known type is often a stub or a forerunner, beside which the firm has a page of its own.
        own = frozenset(self._own_keys(text)) | (party.keys if party else frozenset())
        if name.has_legal_form and (firm := firm_within(directory, name)):
            party = self._party([firm], "short name", USUAL)
        if party:
            return party._replace(keys=party.keys | own)
        similar = _parties(senses) or (_parties(directory.usage(name.written[0]).senses, _RIVAL) if name.words else ())
        similar = tuple(each for each in similar if each.type == "organisation" or not name.has_legal_form)
        return Party(own, others=similar)

    def _listed(self, text: str, ticker: str) -> Party | None:
        """Bare capitals are a ticker unless they are the usual name of some other party, as ``CIA`` is."""
        listed, is_marked = self.directory.listed_as(ticker), text != ticker
        if not listed:
            return Party(frozenset([ticker_key(ticker)])) if is_marked else None
        usage = self.directory.usage(text)
        usual = [each for each, share in usage.senses[:1] if share >= USUAL and each.type not in (None, "other")]
        if is_marked or not usual or usual[0] in listed or usage.lower_case >= USUAL:
            best = usual[0] if usual and usual[0] in listed else listed[0]
            return self._party([best], "ticker", others=(*listed, *usual))
        return self._party(usual, "name", usage.senses[0][1], tuple(listed))

    def _spellings(self, text: str) -> Iterator[tuple[str, str]]:
        """The forms under which the knowledge base may have a name, the closest first."""
        yield text, "name"
        spoken = in_spoken_order(text)
        name = read_name(spoken)
        if spoken != text:
            yield spoken, "name"
        yield name.text, "legal name" if name.has_legal_form else "name"
        if name.has_legal_form:
            yield from ((f"{name.text} {form}", "legal name") for form in ("Inc", "Group", "Company", "Corporation"))
        if "and" in name.words:
            for sign in ("&", "and"):
                words = zip(name.written, name.words, strict=True)
                yield " ".join(sign if word == "and" else written for written, word in words), "name"
        yield " ".join(name.words), "name"
        if person := read_person(name):
            given, *middle, surname = personal_words(name).written
            has_initial = bool(middle) and len(middle[0].rstrip(".")) == 1
            if is_given_name(given.lower()) or spoken != text or has_initial:
                yield f"{given} {surname}", "person"
                for other in _FORMS_OF.get(person.given, ()) if person.middle or spoken != text else ():
                    yield f"{other} {surname}", "person"
        stop = len(name.words)
        while name.has_legal_form and stop > 1 and name.words[stop - 1] in BROAD_WORDS:
            stop -= 1
            yield name.part(0, stop).text, "short name"

    def _meant(self, typed: str, spelling: str, how: str) -> Party | None:
        usage, name = self.directory.usage(spelling), read_name(spelling)
        senses = list(usage.senses)
        if not senses and (titled := self.directory.titled(spelling)):
            senses = [(titled, 1.0)]
        if how == "person":
            senses = [(each, share) for each, share in senses if _may_be_person(typed, each)]
        elif how != "name" or read_name(typed).has_legal_form:
            may_be_untyped = len(name.words) > 1 or how == "name"
            is_close = (how == "name" and name.has_legal_form) or (how != "short name" and usage.lower_case < EVERYDAY)
            if len(senses) == 1 and len(name.words) > 2:  # A registered name is seldom linked, and so has no share.
                senses = [(senses[0][0], 1.0)]
            senses = [
                (each, share)
                for each, share in senses
                if (each.type == "organisation" or (each.type is None and may_be_untyped and "(" not in each.title))
                and (read_title(each.title).key == name.key or (is_close and share >= USUAL))
                and (how != "short name" or usage.lower_case < EVERYDAY)
            ]
        elif len(name.words) == 1:  # A bare surname, or a stray link, says too little.
            senses = [
                (each, share)
                for each, share in senses
                if each.type and (share or read_title(each.title).key == name.key)
            ]
        if not senses:
            return None
        rivals = [(each, share) for each, share in senses if share >= senses[0][1] * _RIVAL][:_MOST_CANDIDATES]
        distinct = {_identity(each): each for each, _ in rivals[::-1]}
        sure = senses[0][1] / total if (total := sum(share for _, share in senses)) else 1 / len(distinct)
        how = "name" if how == "person" else how
        return self._party(list(distinct.values())[::-1], how, sure, _parties(usage.senses))

    def _party(self, meanings: list[Known], how: str, sure: float = 1.0, others: tuple[Known, ...] = ()) -> Party:
        keys = frozenset(key for entity in meanings for key in self._keys_of(entity))
        taken = set(map(_identity, meanings))
        rest = tuple(each for each in dict.fromkeys(others) if _identity(each) not in taken)
        return Party(keys, tuple(meanings), how, round(sure, 2), rest[:_MOST_CANDIDATES])

    def _as_written(self, text: str, party: Party) -> Party:
        """Where the linker left the typed name itself unlinked, it is still the party."""
        name, entity = read_name(in_spoken_order(text)), party.meanings[0]
        keys = list(sought_keys(name, linked=False)) if len(name.words) > 1 else []
        if len(name.words) == 1 and entity.type in ("organisation", None):
            keys += list(word_keys(self.directory, name, entity)) or [name_key(name, Evidence.FIRM)]
        return party._replace(keys=party.keys.union(keys))

    def _names(self, entity: Known) -> list[str]:
        title, *others = self.directory.names(entity)
        return [without_brackets(title), *others]

    def _keys_of(self, entity: Known) -> Iterator[str]:
        """Its links, and those of its names that mean it even where they were not linked."""
        yield entity_key(entity.title)
        yield from [entity_key(entity.qid)] if entity.qid else []
        yield from map(ticker_key, self.directory.tickers(entity))
        names = [read_name(text) for text in self._names(entity)]
        for name in names:
            if len(name.words) == 1:
                yield from word_keys(self.directory, name, entity) if entity.type == "organisation" else ()
                continue
            first = next((each for each, _ in self.directory.usage(name.text).senses), entity)
            if (
                first == entity
                or name.has_legal_form
                or (first.type is None and read_title(first.title).key == name.key)
            ):
                yield from sought_keys(name, linked=False) if entity.type == "person" else [name_key(name)]
        if entity.type == "organisation" and len(names[0].words) > 1 and names[0].words[-1] in TRADES:
            yield from short_keys(self.directory, names[0], entity)

    def _own_keys(self, text: str) -> Iterator[str]:
        """The keys of a party that has no page."""
        yield entity_key(text)
        for spelling in {text, in_spoken_order(text), without_brackets(text)}:
            name = read_name(spelling)
            if len(name.words) > 1:
                yield from sought_keys(name, linked=True)
                if name.has_legal_form or not TRADES.isdisjoint(name.words):
                    yield from short_keys(self.directory, name)
                # A number or a comma ends a run of capitals, so the longest piece between them stands for the name.
                pieces = [read_name(piece) for piece in _BREAKS.split(spelling)] if name.has_legal_form else []
                if pieces and 1 < len((piece := max(pieces, key=lambda each: len(each.key))).words) < len(name.words):
                    yield name_key(piece)
            elif len(name.key) > 1:
                yield name_key(name, evidence_needed(self.directory, name) if name.has_legal_form else Evidence.NAME)
                yield from [ticker_key(text)] if read_ticker(text) else []


# The forms of each formal given name.
_FORMS_OF: dict[str, list[str]] = {}
for _form, _formal in GIVEN_NAMES.items():
    _FORMS_OF.setdefault(read_name(_formal).key, []).append(_form.title())


def _identity(entity: Known) -> str:
    """The knowledge base may have two pages for one body, under titles that differ only as its spellings do."""
    name = read_title(entity.title)
    is_body = entity.type not in ("person", "place") and len(name.words) > 1 and not entity.title.endswith(")")
    return name_key(name) if is_body else entity_key(entity.title)


def _may_be_person(typed: str, entity: Known) -> bool:
    """Whether a page may be about someone whose name was typed more fully than the page has it."""
    if entity.type != "person":
        return False
    middles = [
        person.middle
        for name in (read_name(in_spoken_order(typed)), read_title(entity.title))
        if (person := read_person(name))
    ]
    if entity.title.endswith(")") and any(middles[:1]):  # One of several who are called so, and nothing says which.
        return False
    return len(set(filter(None, middles))) < 2


def _parties(senses: Sequence[tuple[Known, float]], least: float = 0.0) -> tuple[Known, ...]:
    found = (each for each, share in senses if each.type in ("person", "organisation", "place") and share >= least)
    return tuple(found)[:_MOST_CANDIDATES]
