"""Give each document its story, and mark the copies. Each collection is grouped apart, with all its languages."""

import sys
from collections.abc import Sequence

from hermes.messages import TaggedDocument
from hermes.messages.features import AnnotatedDocument, StoryFeatures
from hermes.messages.identity import Step, version
from hermes.ports.store import Store
from hermes_stories.live import LiveArticles
from hermes_stories.records import Assignment, Changes, StoryRecords, collection_of

LIVE_ARTICLES = 120_000
"""How many of a collection's latest arrivals in each language a new article is compared with. A process holds twice
as many in all, which bounds its memory."""

# A collection is idle once the others have had this share of ``LIVE_ARTICLES`` arrivals. Loading an article costs about
# a fifteenth of grouping one, so loading an idle collection again costs less than those arrivals did.
_IDLE_SHARE = 0.25


class Grouper:
    """Assigns stories. With a store, they are saved before ``assign`` returns; with none, they are kept in memory."""

    def __init__(self, store: Store | None, live: int = LIVE_ARTICLES) -> None:
        self._records = StoryRecords(store) if store else None
        self._live = live
        self._loaded: dict[str, LiveArticles] = {}
        self._arrivals = 0
        self._last_arrival: dict[str, int] = {}

    def assign(self, batch: Sequence[AnnotatedDocument]) -> None:
        """Set each document's ``story`` and ``duplicate_of``, and forget the deleted ones.

        A document that comes again gets what it had. One that comes after its own deletion gets no story.
        """
        known = self._records.assignments({item.document.id for item in batch}) if self._records else {}
        touched = {item.document.collection for item in batch}
        touched |= {collection_of(each.partition) for each in known.values() if each.partition}
        self._unload_outdated(touched)
        changes = Changes()
        try:
            for item in batch:
                document = item.document
                assignment = known[document.id] = self._decide(item, known.get(document.id), changes)
                if assignment.story and not document.deleted:
                    document.story, document.duplicate_of = assignment.story, assignment.duplicate_of
            self._make_room(changes)
            if self._records:
                self._records.save(changes)
        except BaseException:
            if self._records:
                self._loaded.clear()  # They are ahead of the store, and the batch will come again.
            raise

    def _decide(self, item: AnnotatedDocument, before: Assignment | None, changes: Changes) -> Assignment:
        document = item.document
        assignment = Assignment(version(document, Step.TAGGED), document.revision)
        stays = before is not None and collection_of(before.partition) == document.collection
        if before and self._records:
            is_replay = bool(before.story) and document.revision == before.revision and not document.deleted
            if (is_replay and stays) or assignment.version <= before.version:
                return before
        former = before.story if before else None
        belongs_in = _partition(document.collection, _language(document)) if item.features else None
        if before and before.partition and (before.partition != belongs_in or document.deleted):
            changes.articles[before.partition, document.id] = None
            if (live := self._loaded.get(collection_of(before.partition))) is not None:
                live.remove(document.id)
            former = ""  # Its story stays behind.
        if item.features and not document.deleted:
            self._assign_story(document, item.features, former, assignment, changes)
        changes.assignments[document.id] = assignment
        return assignment

    def _assign_story(
        self, document: TaggedDocument, features: StoryFeatures, former: str | None, to: Assignment, changes: Changes
    ) -> None:
        collection, language = document.collection, _language(document)
        partition, live = _partition(collection, language), self._load(collection, changes)
        article = live.assign(document.id, language, document.written.timestamp() / 86_400, features, former)
        to.partition, to.story, to.duplicate_of = partition, article.story, article.duplicate_of
        changes.articles[partition, document.id] = article
        for evicted in live.trim(language, self._live):
            changes.articles[partition, evicted] = None
        self._arrivals += 1
        self._last_arrival[collection] = self._arrivals

    def _load(self, collection: str, changes: Changes) -> LiveArticles:
        """A collection's live articles, read from the store on first use."""
        if collection not in self._loaded:
            saved = self._records.articles(collection) if self._records else ()
            self._loaded[collection] = LiveArticles(
                each for each in saved if (_partition(collection, each.language), each.id) not in changes.articles
            )
        return self._loaded[collection]

    def _unload_outdated(self, collections: set[str]) -> None:
        for name in self._records.changed_by_others(collections) if self._records else ():
            self._loaded.pop(name, None)

    def _make_room(self, changes: Changes) -> None:
        """Unload idle collections, and then shorten the longest windows. A busy one would only be loaded again."""
        if self._excess() <= 0:
            return
        self._unload_outdated(set(self._loaded))  # Only its writer may evict from a collection.
        for name in sorted(self._loaded, key=self._last_arrival.__getitem__):
            if self._excess() > 0 and self._arrivals - self._last_arrival[name] > _IDLE_SHARE * self._live:
                del self._loaded[name]
        sizes = {
            (name, language): size for name, live in self._loaded.items() for language, size in live.sizes().items()
        }
        limit = _fair_share(list(sizes.values()), 2 * self._live)
        for name, language in sizes:
            for evicted in self._loaded[name].trim(language, limit):
                changes.articles[_partition(name, language), evicted] = None

    def _excess(self) -> int:
        return sum(map(len, self._loaded.values())) - 2 * self._live


def _fair_share(sizes: list[int], room: int) -> int:
    """The largest limit on each size at which they all fit in ``room``."""
    for place, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - place) > room:
            return room // (len(sizes) - place)
        room -= size
    return max(sizes, default=0)


def _language(document: TaggedDocument) -> str:
    return sys.intern((document.language or "").replace("/", "-"))


def _partition(collection: str, language: str) -> str:
    return f"{collection}/{language}"
