"""The resolver's directory, over the knowledge bases and the user's own entities. Nothing here imports Numba."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from hermes.names.directory import Alias, Known, Usage
from hermes.ports.backend import Backend
from hermes.query.keys import entity_key
from hermes_nlp.kb import STARTER, Kind, KnowledgeBase, knowledge_bases, local_languages, local_names, starter_among
from hermes_nlp.kb.keys import name_key
from hermes_nlp.kb.layout import WHOLE
from hermes_nlp.kb.pages import identify
from hermes_nlp.linking.entity_file import EntityFileError, FollowedFile
from hermes_nlp.linking.entity_store import EntityStore

_MOST_SENSES = 8  # The rest are too rare to be what anyone means.
_CLEAR_LEAD = 3  # A local sense comes before the English ones if it has this many times as many links as they have.
# An English sense with a type counts as at least this many links, and a ticker as more. Client lists have many.
_TYPED_CLAIM, _TICKER_CLAIM = 12, 50


class KnowledgeDirectory:
    """English is asked first. A name has its sense in another language if that is far the better known."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        bases = knowledge_bases(backend.settings)
        starter = starter_among(bases)
        self._local = [local_names(starter, language) for language in local_languages(STARTER)]
        self._local_keys = frozenset(key for base in self._local for key in base.names.keys.tolist())
        self._bases = [bases.pop("en"), *bases.values()]
        self.version = "-".join(base.version for base in (*self._bases, *self._local))
        self._usage = lru_cache(65536)(self._look_up)
        self._file: FollowedFile | None = None
        self._marks: dict[str, str] | None = None
        self._aliases: dict[str, list[Alias]] = {}
        self._lock = threading.Lock()

    def titled(self, title: str) -> Known | None:
        for base in self._bases:
            if (entity := base.find_title(title)) is not None or (entity := base.find_qid(title)) is not None:
                return _known(base, entity)
        return None

    def usage(self, name: str) -> Usage:
        return self._usage(name)

    def listed_as(self, ticker: str) -> list[Known]:
        return [_known(self._bases[0], entity) for entity in self._bases[0].find_ticker(ticker)]

    def names(self, entity: Known) -> list[str]:
        number = self._bases[0].find_title(entity.title)
        return [entity.title] if number is None else self._bases[0].names_of(number)

    def tickers(self, entity: Known) -> list[str]:
        number = self._bases[0].find_title(entity.title)
        return [] if number is None else self._bases[0].tickers(number)

    def own_aliases(self) -> Mapping[str, list[Alias]]:
        """A file that is wrong stops no search. Tagging and `hermes entity list` say where it is wrong."""
        settings, store = self._backend.settings, EntityStore(self._backend)
        with self._lock, suppress(EntityFileError):
            self._file = self._file or FollowedFile(settings)
            marks = store.marks() if settings.has_shared_store else {}
            if self._file.reread() or marks != self._marks:
                aliases = defaultdict(list)
                for row in store.rows(self._file.rows) if settings.has_shared_store else self._file.rows:
                    for name in (row.name, *row.aliases) if row.rule != "never" else ():
                        aliases[entity_key(name)].append(Alias(row.name, row.collections))
                self._aliases, self._marks = dict(aliases), marks
        return self._aliases

    def _look_up(self, name: str) -> Usage:
        english = self._bases[0]
        key = name_key(name, english.names.letters)
        bases = self._bases if english.find_key(key) is not None else self._bases[1:]
        usage, links = next(filter(None, (_usage(base, name) for base in bases)), (Usage(), 0))
        if key not in self._local_keys or not (found := self._local_usages(name)):
            return usage
        votes: Counter[Known] = Counter()
        for local, count in found:
            votes[local.senses[0][0]] += round(count * local.senses[0][1])
        [(best, best_links)] = votes.most_common(1)
        usual = next((known for known, share in usage.senses[:1] if share or known.title == name), None)
        if usual == best:
            return usage
        claim = max(links, _TYPED_CLAIM * bool(usual and usual.type), _TICKER_CLAIM * bool(self.listed_as(name)))
        leads = best_links >= _CLEAR_LEAD * claim
        first = next(local for local, _ in found if local.senses[0][0] == best) if leads else usage
        senses = dict(first.senses)
        if leads and usual and usual.type and links >= _TYPED_CLAIM:  # The name is then ambiguous, and finds both.
            senses[usual] = senses[best] / 2
        for other in (usage, *(local for local, _ in found)):  # With no share, they are offered and not looked for.
            senses |= {known: 0.0 for known, _ in other.senses if known not in senses and first.senses}
        return Usage(
            sorted(senses.items(), key=lambda each: -each[1])[:_MOST_SENSES], max(first.lower_case, usage.lower_case)
        )

    def _local_usages(self, name: str) -> list[tuple[Usage, int]]:
        found = (_usage(base, name) for base in self._local)
        return [each for each in found if each and each[0].senses]


def _usage(base: KnowledgeBase, name: str) -> tuple[Usage, int] | None:
    """How a knowledge base uses a name, and its number of links."""
    if (number := base.find_name(name)) is None:
        return None
    senses = [(_known(base, each.entity), each.commonness) for each in base.senses(name)[:_MOST_SENSES]]
    return Usage(senses, base.names.lower_case.item(number) / WHOLE), base.names.links.item(number)


def _known(base: KnowledgeBase, entity: int) -> Known:
    title, qid, kind = identify(base, entity)
    return Known(title, qid, None if base.kind(entity) == Kind.CONCEPT else kind)
