"""Typed names among one reader's documents: the keys that find them, and an account of what each was taken for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

import msgspec

from hermes.errors import UsageError
from hermes.messages import EntityType
from hermes.names.directory import Alias, Known
from hermes.ports.backend import Backend
from hermes.process.progress import counted
from hermes.query.filters import Sought, naming
from hermes.query.keys import entity_key, fold
from hermes.query.tree import Keys, Query, all_of
from hermes.search.ties import Collections, Tie, Ties, overlap
from hermes.search.watchlists import Watchlists

Status = Literal["matched", "ambiguous", "not seen"]

_POOL = 4  # How many names are counted for each that is shown, as some prove to be the same party.


class Meaning(msgspec.Struct):
    entity: str
    qid: str | None
    type: EntityType | None


class Resolution(msgspec.Struct):
    """What a typed name was taken for. It is watched for whatever its status."""

    name: str
    status: Status
    entity: str | None
    """What it matched: a page's title, an entity of the user's own, or else the name that documents have."""
    qid: str | None
    type: EntityType | None
    how: str
    """By its `title`, `name`, `legal name`, `short name`, `ticker`, `Wikidata id`, `own alias` or `spelling`."""
    sure: float | None
    """From 0 to 1: this meaning's share of the name's uses. Null for a party that has no page."""
    documents: int
    candidates: list[Meaning]
    """If it is ambiguous, those between which to choose, which are all found until then. Else others, which are not."""
    ties: list[Tie]
    """The merges and attachments through which it finds more."""

    @property
    def is_as_typed(self) -> bool:
        """Whether it is just what was typed, so that there is nothing to tell."""
        return self.entity == self.name and not self.ties

    @property
    def coverage(self) -> str:
        """Whom it finds, in a sentence."""
        meant = "; ".join(each.entity for each in self.candidates) if self.status == "ambiguous" else self.entity
        tied = [name for tie in self.ties for name in (tie.name, tie.party) if name not in (self.name, self.entity)]
        also = f", and also {'; '.join(dict.fromkeys(tied))} (merged or attached)" if tied else ""
        return f"{self.name} covers {meant or self.name}, however written{also}: {counted(self.documents, 'document')}."

    def __str__(self) -> str:
        found = counted(self.documents, "document") if self.documents else "no document yet"
        others = "; ".join(each.entity for each in self.candidates)
        if self.status == "ambiguous":
            said = f"ambiguous between {others}. All are watched for until you name one: {found}."
        elif self.status == "not seen":
            said = "not seen yet, and watched for."
        else:
            unsure = f", {self.sure:.0%} sure" if self.sure is not None and self.sure < 1 else ""
            said = f"matched {self.entity}{f' ({self.qid})' if self.qid else ''} by {self.how}{unsure}: {found}."
        said += "".join(f" {str(tie).removesuffix('.')}." for tie in self.ties)
        return f"{self.name}: {said}" + (f" Not taken for {others}." if others and self.status != "ambiguous" else "")


class Parties:
    """It tells only of documents within ``scope``, and only of what users said of its collections."""

    def __init__(self, backend: Backend, scope: Query) -> None:
        self._backend, self._scope = backend, scope
        self._collections = scope.values if isinstance(scope, Keys) and scope.field == "collection" else None
        self._lists: dict[str, Sought] = {}

    @cached_property
    def ties(self) -> Ties:
        return Ties(self._backend.store, self._backend.resolver, self._collections)

    def sought(self, *names: str) -> Sought:
        """The keys that find any of these."""
        parties = list(map(self._backend.resolver.resolve, names))
        keys = tuple(frozenset().union(*(party.keys for party in parties)))
        return self._widened(keys, {each for party in parties for each in party.ids})

    def listed(self, watchlist: str) -> Sought:
        if watchlist not in self._lists:
            self._lists[watchlist] = self._widened(*Watchlists(self._backend).resolved(watchlist))
        return self._lists[watchlist]

    def report(self, names: Sequence[str]) -> list[Resolution]:
        counts = self._backend.index.counts(self._scope, [naming(self.sought(name)) for name in names])
        return [self._resolution(name, count) for name, count in zip(names, counts, strict=True)]

    def require_unambiguous(self, name: str) -> None:
        if len(meanings := self._backend.resolver.resolve(name).meanings) > 1:
            raise UsageError(f"{name!r} is ambiguous. Name one of: {'; '.join(each.title for each in meanings)}.")

    def commonest(self, query: Query, size: int, besides: str | None = None) -> dict[str, int]:
        """The parties that the matches of a query name most, each once, with how many of them ``entity:`` finds."""
        names = self._backend.index.facets(all_of(query, self._scope), {"entity": _POOL * size + 1})["entity"]
        if besides is None:
            return self.counted(query, self.distinct(names)[:size])
        return self.counted(query, self.distinct([besides, *names], keep_first=True)[1 : size + 1])

    def counted(self, query: Query, names: Sequence[str]) -> dict[str, int]:
        """How many matches of a query name each, the commonest first. One that none names is left out."""
        counts = self._backend.index.counts(all_of(query, self._scope), [naming(self.sought(name)) for name in names])
        return dict(sorted((pair for pair in zip(names, counts, strict=True) if pair[1]), key=lambda pair: -pair[1]))

    def distinct(self, names: Iterable[str], *, keep_first: bool = False) -> list[str]:
        """One name for each party, in order: what it was merged into, else its page's title, else its first."""
        from hermes.names.people import is_given_name  # A search for words does without the word lists.

        groups: dict[frozenset[str], list[str]] = {}
        for name in names:
            groups.setdefault(self.identity(name), []).append(name)
        labels = [self._label(group) for group in groups.values()]
        full_names = [words for words in map(str.split, labels) if len(words) > 1 and is_given_name(fold(words[0]))]
        halves = {word for words in full_names for word in (words[0], words[-1])}
        # "Louise" adds nothing beside "Louise Kitchen", though no one document may say that they are the same.
        return [
            label
            for at, label in enumerate(labels)
            if label not in halves or self._is_title(label) or (keep_first and at == 0)
        ]

    def identity(self, name: str) -> frozenset[str]:
        """What all the names of one party share, merged ones too."""
        resolve = self._backend.resolver.resolve
        merged = [other for _, other, _ in self.ties.reached(resolve(name).ids, merged_only=True)]
        return frozenset(resolve(each).identity for each in (name, *merged))

    def _label(self, names: list[str]) -> str:
        ties = [tie for tie, _, _ in self.ties.reached(self._backend.resolver.resolve(names[0]).ids, merged_only=True)]
        kept = {tie.party for tie in ties} - {tie.name for tie in ties}
        return min(kept) if kept else next(filter(self._is_title, names), names[0])

    def _is_title(self, name: str) -> bool:
        return any(each.title == name and each.type for each in self._backend.resolver.resolve(name).meanings)

    def _widened(self, keys: tuple[str, ...], ids: Iterable[str]) -> Sought:
        """Add the keys of what is merged with these parties or attached to them, and of the user's own entities."""
        ids, resolve = set(ids), self._backend.resolver.resolve
        more: defaultdict[Collections, set[str]] = defaultdict(set)
        for alias in self._aliases_among(ids):
            more[alias.collections] |= resolve(alias.entity).keys
            ids |= frozenset() if alias.collections else resolve(alias.entity).ids
        for _, name, where in self.ties.reached(ids):
            more[where] |= resolve(name).keys
        return {(): (*keys, *more.pop((), ())), **{where: tuple(each) for where, each in more.items()}}

    def _aliases_among(self, ids: Iterable[str]) -> Iterator[Alias]:
        for key in self._aliases.keys() & ids:
            for alias in self._aliases[key]:
                if (holds_in := overlap(alias.collections, self._collections)) is not None:
                    yield alias._replace(collections=holds_in)

    @cached_property
    def _aliases(self) -> Mapping[str, list[Alias]]:
        return self._backend.resolver.directory.own_aliases()

    def _resolution(self, name: str, documents: int) -> Resolution:
        party = self._backend.resolver.resolve(name)
        meanings, others, how, sure = party.meanings, party.others, party.how, party.sure if party.meanings else None
        for alias in list(self._aliases_among([entity_key(name)]))[-1:]:
            known = self._backend.resolver.directory.titled(alias.entity) or Known(alias.entity, None, None)
            if alias.entity != name or not meanings:
                meanings = tuple(dict.fromkeys((known, *meanings)))
                how, sure = "own alias", 1.0
        status: Status = "ambiguous" if len(meanings) > 1 else "matched" if meanings or documents else "not seen"
        meant = meanings[0] if len(meanings) == 1 else Known(party.label, None, None)
        return Resolution(
            name=name,
            status=status,
            entity=meant.title if status == "matched" else None,
            qid=meant.qid,
            type=meant.type,
            how=how,
            sure=sure,
            documents=documents,
            candidates=[Meaning(*each) for each in (meanings if status == "ambiguous" else others)],
            ties=list(dict.fromkeys(tie for tie, _, _ in self.ties.reached(party.ids))),
        )


def summary(report: Sequence[Resolution]) -> str:
    """How many names have each status, in a sentence."""
    statuses = [each.status for each in report]
    said: dict[Status, str] = {"matched": "matched", "ambiguous": "ambiguous", "not seen": "not seen yet"}
    return ", ".join(f"{statuses.count(status):,} {words}" for status, words in said.items()) + "."
