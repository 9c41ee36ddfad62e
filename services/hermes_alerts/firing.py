"""Deciding which of an alert's matches are news, against what it has already told."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert
from hermes.alerts.state import Memory, Notice, Told
from hermes.messages import Risk, TaggedDocument
from hermes.messages.identity import revision_at
from hermes.ports.backend import Backend
from hermes.query.keys import seconds
from hermes.query.tree import Between, Keys, Query, all_of
from hermes_alerts.news import NEW_STORY, development, learn, trim, unlearn
from hermes_alerts.parties import Party, PartyFinder

_MOST_RECALLED = 200  # Documents of one story, which take under a second. Earlier ones seldom name another party.


class Firing:
    """One alert's work on one batch. Nothing is stored until ``save``."""

    def __init__(self, backend: Backend, alert: Alert, query: Query) -> None:
        self._backend, self._alert, self._query, self._now = backend, alert, query, datetime.now(UTC)
        self._alerts = Alerts(backend)
        self._search = self._alerts.search(alert)
        self._finder = PartyFinder(self._search, alert.query, query)
        self._told: dict[str, Told] = {}
        self._memories: dict[str, Memory] = {}
        self.notices: dict[str, Notice] = {}

    def consider(self, documents: Sequence[TaggedDocument]) -> None:
        """Take some matches, in the order in which they arrived."""
        self._told |= self._alerts.told.get_many([self._story_name(document) for document in documents])
        arriving = {document.id for document in documents if not document.replay}
        originals = self._backend.documents.get_many([each.duplicate_of for each in documents if each.duplicate_of])
        wrong = {each.id: {_finding(each, risk) for risk in each.wrong_risks} for each in originals}
        for document in documents:
            if notice := self._notice(document, wrong.get(document.duplicate_of or "", set()), arriving):
                self.notices[_notice_name(self._alert, document)] = notice

    def take_back(self, documents: Sequence[TaggedDocument]) -> None:
        """Forget the findings of these documents that were marked wrong."""
        covered = (each for each in documents if self._search.may_see(each.collection))
        for document, risk in ((each, risk) for each in covered for risk in each.wrong_risks):
            name = self._party_name(self._finder.of_risk(document, risk))
            if memory := self._memories.get(name) or self._alerts.memories.get(name):
                unlearn(self._memories.setdefault(name, memory), document, risk)

    def save(self) -> None:
        """What was told is saved last: a crash before it repeats a notice under its own name, and loses none."""
        self._alerts.notices.put_many(self.notices)
        if not self._alert.briefing:
            self._alerts.queue(self._alert, self.notices)
        for memory in self._memories.values():
            trim(memory)
        self._alerts.memories.put_many(self._memories)
        self._alerts.told.put_many(self._told)

    def _notice(self, document: TaggedDocument, wrong: set[tuple[str, str]], arriving: set[str]) -> Notice | None:
        """``wrong`` has the findings that were marked wrong in the document of which this is a copy."""
        before, parties = self._told.get(name := self._story_name(document)), self._finder.in_document(document)
        if before and parties and not before.by_party:
            self._recall(document, before, arriving)
        told = self._told[name] = replace(before or Told(set(), set(), self._now), last=self._now)
        reason = development(told, document, [each.entity.sentiment for each in parties] or [document.sentiment])
        if not parties:
            reason = reason if before else NEW_STORY
            return Notice(document.id, reason, self._now) if reason else None
        told.by_party, news = True, []
        for party in parties:
            party = party._replace(risks=[risk for risk in party.risks if _finding(document, risk) not in wrong])
            news += learn(self._memory(party), document, party, is_story_told=before is not None)
        news.sort(key=lambda each: (not each.type, each.reason != NEW_STORY))
        return Notice(document.id, news[0].reason, self._now, news=news) if news else None

    def _recall(self, document: TaggedDocument, told: Told, arriving: set[str]) -> None:
        """Learn in silence of a story that was told as a whole, by an earlier release or under an earlier query."""
        story = Keys("story", (document.story,)) if document.story else Keys("id", (document.id,))
        query = all_of(self._query, story, Between("fetched", high=seconds(told.last) + 1))
        ids = [hit.id for hit in self._backend.index.search(query, "newest", _MOST_RECALLED) if hit.id not in arriving]
        earlier = [each for each in self._backend.documents.get_many(ids[::-1]) if each.fetched <= told.last]
        for each in earlier or [document]:  # If they are all gone, this one stands for them.
            for party in self._finder.in_document(each):
                memory = self._memory(party)
                known = len(memory.subjects)
                learn(memory, replace(each, replay=0), party, is_story_told=False)
                for subject in memory.subjects[known:]:
                    subject.events, subject.tones = subject.events | told.events, subject.tones | told.tones
                    subject.is_unread = each.versions.get("reader", "fast") == "fast"

    def _memory(self, party: Party) -> Memory:
        if (name := self._party_name(party.id)) not in self._memories:
            self._memories[name] = self._alerts.memories.get(name) or Memory(self._now)
        self._memories[name].last = self._now
        return self._memories[name]

    def _story_name(self, document: TaggedDocument) -> str:
        return f"{self._alert.id}-{document.story or document.id}"

    def _party_name(self, party: int) -> str:
        return f"{self._alert.id}-{party:08x}"


def _finding(document: TaggedDocument, risk: Risk) -> tuple[str, str]:
    return document.entities[risk.entity].name, risk.type


def _notice_name(alert: Alert, document: TaggedDocument) -> str:
    """It is the same at every delivery, and counts down so that a scan starts with the last to arrive."""
    name = f"{alert.id}-{2**63 - revision_at(document.fetched)}-{document.id}-{document.revision}"
    return f"{name}-{document.replay}" if document.replay else name
