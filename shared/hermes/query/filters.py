"""Give a query its meaning: turn each ``field:value`` into the keys and ranges that an index holds."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import TypeVar, get_args

from hermes.annotators import installed_fields
from hermes.errors import UsageError
from hermes.messages import Kind, RiskStage, RiskType
from hermes.query import choices, keys, phrases, readings, syntax
from hermes.query.calendar import query_terms
from hermes.query.periods import Period, read_period
from hermes.query.syntax import Filter, Group, Negation, Node, filters_in, leaves
from hermes.query.tree import All, AnyOf, Between, KeyField, Keys, Not, NumberField, Query, Words, all_of

Choice = TypeVar("Choice", bound=str)
Sought = Mapping[tuple[str, ...], tuple[str, ...]]
"""The keys that find some parties, under the collections in which they do. Under none, they do in all."""
Subjects = tuple[tuple[Sought, ...], ...]
"""For each entity filter that must hold, the parties that satisfy it."""

_EXACT: dict[str, KeyField] = {"id": "id", "parent": "parent", "story": "story"}
_FOLDED = ("source", "author", "version")
_NAMED = ("entity", "with", "speaker", "list", "kind", "collection", "lang", "is", "has", "copies", syntax.TITLE)
ON_TONE, ON_RISK = ("sentiment",), ("risk", "stage")
OF_PARTIES = (*ON_TONE, *ON_RISK, "event")  # Beside an entity, each is that entity's.
_TIMED = ("published", "fetched", "written", "about", "coming", "valid")
ON_ANNOTATOR = {
    "topics": ("topic",),
    "facts": ("event", "relation"),
    "times": ("about", "coming", "valid"),
    "quotations": ("speaker",),
}
"""The other filters that cannot apply to a document whose language an annotator skipped."""
FIELDS = tuple(sorted({*_EXACT, *_FOLDED, *choices.SHIPPED, *_NAMED, *OF_PARTIES, *_TIMED}))
"""The built-in filters. Plug-in annotators add theirs."""

_MOST_COMING_DAYS = 366  # Each day is a term of the query.
_LOCAL: dict[NumberField, NumberField] = {
    "published": "published_local",
    "valid_from": "valid_from_local",
    "valid_until": "valid_until_local",
}

# These bound the terms that an index is given, once prefixes, phrases and watchlists are expanded.
MOST_PREFIXES = 100
MOST_SPACED_WORDS = 10_000
MOST_KEYS = 400_000


def no_watchlist(name: str) -> Sought:
    raise UsageError(f"There is no watchlist called {name!r}.")


@dataclass(frozen=True)
class Interpreter:
    """Turns a query's text into the tree that an index runs."""

    watchlist: Callable[[str], Sought] = no_watchlist
    now: datetime = field(default_factory=lambda: datetime.now().astimezone())
    full_id: Callable[[str], str] = lambda start: start
    is_indexed: Callable[[Query], bool] = lambda query: False
    """Whether any document matches. A plug-in's field is then known even where the plug-in is not installed."""
    own_types: Callable[[choices.Closed], Iterable[str]] | None = lambda name: ()
    """The types of event, relation or topic that Hermes does not ship. With None, any value is let through."""
    party: Callable[[str], Sought] = lambda name: {(): (keys.entity_key(name),)}
    ignored: Sequence[str] = ()
    """Filters to pass over, so as to find the documents that they could not judge."""

    def parse(self, text: str) -> Query:
        """Raise ``UsageError`` if the text is not a query. An empty one matches everything."""
        return self._lower(self._read(text), ())

    def has_subject(self, text: str) -> bool:
        """Whether a ``sentiment:`` added to the query would be the tone toward an entity."""
        return any(self._subjects(self._read(text)))

    def _read(self, text: str) -> Node:
        node = syntax.read(text)
        _check_cost(node, self.watchlist)
        return node

    def _lower(self, node: Node, subjects: Subjects) -> Query:
        match node:
            case Words():
                return node
            case Negation(part):
                return all_of() if asks(part, self.ignored) else Not(self._lower(part, subjects))
            case Filter(name, value) if asks(node, self.ignored):
                return naming(self.party(value)) if name == "speaker" else all_of()
            case Group(True, parts):
                return AnyOf(tuple(self._lower(part, subjects) for part in parts))
            case Group(_, parts):
                subjects = tuple(self._subjects(node)) or subjects
                applied = [part for part in parts if isinstance(part, Filter) and part.field not in self.ignored]
                # A tone toward a party implies the party, and a long list is slow to look for twice.
                toned = any(asks(part, ON_TONE) for part in applied)
                lowered = [all_of() if toned and self._names(part) else self._lower(part, subjects) for part in parts]
                staged = (_of_parties(key, subjects) for key in _staged_risks(applied))
                return All((*readings.with_wholes(lowered), *staged))
            case Filter("sentiment", value):
                return self._tone(value, subjects)
            case Filter("risk" | "stage"):
                return _of_parties(risk_filter_key(node), subjects)
            case Filter("event", value):
                self._check_type("event", value)
                return _of_parties(keys.key("event", value), subjects)
        assert isinstance(node, Filter)
        return self._filter(node)

    def _subjects(self, node: Node) -> Iterator[tuple[Sought, ...]]:
        if isinstance(node, Group) and not node.either:
            for part in node.parts:
                yield from self._subjects(part)
        elif names := self._names(node):
            yield names

    def _names(self, node: Node) -> tuple[Sought, ...]:
        """The entities of which the node wants any one; none if it can be satisfied in another way."""
        match node:
            case Filter("entity", name):
                return (self.party(name),)
            case Filter("list", name):
                return (self.watchlist(name),)
            case Group(True, parts) if all(choices := [self._names(part) for part in parts]):
                return tuple(name for names in choices for name in names)
        return ()

    def _tone(self, value: str, subjects: Subjects) -> Query:
        tone = _choose("sentiment", value, keys.TONES)
        toward = [naming(*parties, tied_to=tone) for parties in subjects]
        return all_of(*toward) if toward else Keys("tone", (tone,))

    def _filter(self, node: Filter) -> Query:
        name, value = node.field, node.value
        match name:
            case "entity" | "with" | "list":
                return naming(self.watchlist(value) if name == "list" else self.party(value))
            case "speaker":
                return naming(self.party(value), tied_to=keys.SPOKE)
            case "kind":
                return Keys("kind", (_choose(name, value, get_args(Kind)),))
            case "collection":
                return Keys("collection", (value.lower(),))
            case "lang":
                if not re.fullmatch("[A-Za-z]{2,3}", value):
                    raise UsageError(f"lang:{value} is not known. Give a language's code, such as en, de or zh.")
                return Keys("language", (value.lower(),))
            case "has":
                return Keys("key", (keys.key(name, _choose(name, value, choices.HAS)),))
            case "relation" | "topic":
                self._check_type(name, value)
                return Keys("key", (keys.key(name, value),))
            case "copies":
                return Keys("key", (keys.key(name, self.full_id(value)),))
            case "is":
                return Keys("key", (_choose(name, value, [keys.TAGGED]),))
        if name in _TIMED:
            return _timed(name, read_period(value, self.now, local_days=name in ("fetched", "written")))
        if name in _EXACT:
            return Keys(_EXACT[name], (self.full_id(value),))
        if name in _FOLDED:
            return Keys("key", (keys.key(name, value.removeprefix("www.") if name == "source" else value),))
        if self.is_indexed(Keys("key", (keys.field_key(name),))) or name in (added := list(installed_fields())):
            if value.endswith("*") and value != "*":
                raise UsageError(f"{name}: takes a whole value, or * alone for any.")
            return Keys("key", (keys.field_key(name, value),))
        known = sorted({*FIELDS, *added})
        close = difflib.get_close_matches(name, known, n=1)
        advice = f"Did you mean {close[0]}:?" if close else f"The filters are {', '.join(known)}."
        raise UsageError(f"There is no filter called {name}:. {advice} Put text in quotes to search for it.")

    def _check_type(self, name: choices.Closed, value: str) -> None:
        def is_among(types: Iterable[str]) -> bool:
            spelt = (word for each in types for word in (keys.topic_names(each) if name == "topic" else [each]))
            return keys.fold(value) in map(keys.fold, spelt)

        shipped = choices.SHIPPED[name]
        if self.own_types and not is_among(shipped) and not is_among(own := list(self.own_types(name))):
            known = [each if each.isalpha() else syntax.quote(each) for each in sorted({*shipped, *own})]
            raise _unknown(name, value, known)


def naming(*parties: Sought, tied_to: str | None = None) -> Query:
    """Documents that name any of these; if it is given, tied to a tone, to speaking, or to a risk or an event."""
    parts: list[Query] = []
    for collections, found in (pair for sought in parties for pair in sought.items()):
        named = Keys("key", tuple(keys.tied_key(each, tied_to) for each in found) if tied_to else found)
        parts.append(all_of(named, Keys("collection", collections)) if collections else named)
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def _of_parties(key: str, subjects: Subjects) -> Query:
    tied = [naming(*parties, tied_to=key) for parties in subjects]
    return all_of(*tied) if tied else Keys("key", (key,))


def risk_filter_key(node: Filter) -> str:
    """What a ``risk:`` or a ``stage:`` looks for."""
    return _risk_key(kind=node.value) if node.field == "risk" else _risk_key(stage=node.value)


def _risk_key(kind: str = keys.ANY_RISK, stage: str | None = None) -> str:
    kind = _choose("risk", kind.replace("_", " ").replace("-", " "), (keys.ANY_RISK, *get_args(RiskType)))
    return keys.risk_key(kind, None if stage is None else _choose("stage", stage, get_args(RiskStage)))


def _staged_risks(parts: Sequence[Filter]) -> list[str]:
    """A type and a stage that stand side by side are those of one risk."""
    kinds, stages = (sorted({part.value.lower() for part in parts if part.field == name}) for name in ON_RISK)
    return [_risk_key(kind, stage) for kind in kinds for stage in stages]


def asks(node: Node, fields: Sequence[str]) -> bool:
    """Whether the query has any of these filters, anywhere. ``has:quotation`` counts as ``speaker:``."""
    return any(
        ("speaker" if (found.field, found.value.lower()) == ("has", choices.QUOTATION) else found.field) in fields
        for found in filters_in(node)
    )


def named_collections(node: Node) -> list[str]:
    """The collections that the query asks for. One that it only leaves out is not among them."""
    if isinstance(node, Group):
        return [name for part in node.parts for name in named_collections(part)]
    return [node.value.lower()] if isinstance(node, Filter) and node.field == "collection" else []


def _choose(name: str, value: str, known: Sequence[Choice]) -> Choice:
    for choice in known:
        if choice == value.lower():
            return choice
    raise _unknown(name, value, known)


def _unknown(name: str, value: str, known: Sequence[str]) -> UsageError:
    advice = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(value.lower(), known, n=1))
    return UsageError(f"{name}:{value} is not known.{advice} Choose from {', '.join(known)}.")


def _timed(name: str, period: Period) -> Query:
    match name:
        case "published" | "fetched" | "written":
            return _within(name, period)
        case "valid":
            return _valid(period)
    first = period.begin.date() if period.begin else date.min
    last = (period.end - timedelta(microseconds=1)).date() if period.end else date.max
    if name == "about":
        return Keys("about", query_terms(first, last))
    if (days := (last - first).days + 1) > _MOST_COMING_DAYS:
        raise UsageError("coming: takes at most a year. about: takes any range.")
    return Keys("coming", tuple((first + timedelta(days=ahead)).isoformat() for ahead in range(days)))


def _clock(name: NumberField, moment: datetime) -> NumberField:
    return name if moment.tzinfo else _LOCAL.get(name, name)


def _within(name: NumberField, period: Period) -> Query:
    sides = [Between(_clock(name, period.begin), low=keys.seconds(period.begin))] if period.begin else []
    sides += [Between(_clock(name, period.end), high=keys.seconds(period.end))] if period.end else []
    return all_of(*sides or [Between(name)])


def _valid(period: Period) -> Query:
    """The window begins before the period ends, and ends after it begins."""
    after = period.begin and period.begin + timedelta(seconds=1)
    return all_of(_within("valid_from", Period(None, period.end)), _within("valid_until", Period(after, None)))


def _check_cost(query: Node, watchlist: Callable[[str], Sought]) -> None:
    """Refuse a short query that stands for too much work, before it is saved as an alert or its export begins."""
    words = [leaf for leaf in leaves(query) if isinstance(leaf, Words)]
    filters = list(filters_in(query))
    if sum(bool(each.prefix or each.edits) for each in words) > MOST_PREFIXES:
        raise UsageError(f"The query has more than {MOST_PREFIXES} words that end in * or ~.")
    if sum(map(phrases.spaced_words, words)) > MOST_SPACED_WORDS:
        raise UsageError("The query's phrases can be spaced in too many ways. Use fewer, or a smaller ~.")
    listed = sum(len(found) for each in filters if each.field == "list" for found in watchlist(each.value).values())
    counts = Counter(each.field for each in filters)
    ties = sum(counts[name] for name in OF_PARTIES) + counts["risk"] * counts["stage"]
    if listed * (1 + ties) > MOST_KEYS:
        raise UsageError(f"The query's watchlists stand for {listed:,} spellings, which is too many for one query.")
