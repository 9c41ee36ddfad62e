"""Follow submitted items to their end, by the receipts in the store."""

import time
from collections import Counter, deque
from collections.abc import Iterable
from typing import Literal

from hermes.backend import Backend
from hermes.identity import Step, at_step, replay_of
from hermes.messages import DeadLetter
from hermes.store.documents import INDEXER, PERSISTER, Cleaned
from hermes.submitting import Ticket

Outcome = Literal["tagged", "unchanged", "deleted", "failed"]

CHECK_SECONDS = 0.1

_BATCH = 256


class Outcomes:
    """An item has ended once it and its children are tagged, stored and searchable, or dead-lettered."""

    def __init__(self, backend: Backend) -> None:
        self.counts: Counter[Outcome] = Counter()
        self._backend = backend
        self._waiting: deque[Ticket] = deque()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def expect(self, tickets: Iterable[Ticket]) -> None:
        self._waiting.extend(tickets)

    def check(self) -> list[DeadLetter]:
        """Count those that have ended since the last call, and return their dead letters.

        Items end roughly in order, so it stops at the first batch in which none has.
        """
        letters: list[DeadLetter] = []
        unsettled: list[Ticket] = []
        try:
            while batch := [self._waiting[at] for at in range(min(_BATCH, len(self._waiting)))]:
                left = self._settle(batch, letters)
                unsettled += left
                for _ in batch:
                    self._waiting.popleft()
                if len(left) == len(batch):
                    break
        finally:
            self._waiting.extendleft(reversed(unsettled))
        return letters

    def wait(self, seconds: float) -> list[DeadLetter]:
        """As ``check``, until all have ended or the time is up."""
        deadline, letters = time.monotonic() + seconds, self.check()
        while self.waiting and time.monotonic() < deadline:
            time.sleep(CHECK_SECONDS)
            letters += self.check()
        return letters

    def _settle(self, tickets: list[Ticket], reported: list[DeadLetter]) -> list[Ticket]:
        documents = self._backend.documents
        # Receipts are read before letters, since the cleaner clears an old letter before it writes its receipt.
        cleaned = documents.cleaned([ticket.id for ticket in tickets])
        cleaned |= documents.cleaned([child for receipt in cleaned.values() for child in receipt.children])
        stored, indexed = (documents.versions(list(cleaned), stage) for stage in (PERSISTER, INDEXER))
        failed = {letter.id: letter for letter in self._backend.letters.get([*{t.id for t in tickets}, *cleaned])}

        def has_ended(key: str) -> bool:
            passed = cleaned[key].passed
            wanted = max(passed, at_step(passed, Step.TAGGED))
            return key in failed or min(stored.get(key, -1), indexed.get(key, -1)) >= wanted

        left = []
        for ticket in tickets:
            receipt, letter = cleaned.get(ticket.id), failed.get(ticket.id)
            if letter and letter.version >= ticket.version:
                self.counts["failed"] += 1
                reported.append(letter)
            elif receipt and _has_seen(receipt, ticket) and all(map(has_ended, [ticket.id, *receipt.children])):
                self.counts["failed" if letter else _outcome(receipt, ticket)] += 1
                reported += [failed[key] for key in (ticket.id, *receipt.children) if key in failed]
            else:
                left.append(ticket)
        return left


def _has_seen(receipt: Cleaned, ticket: Ticket) -> bool:
    return receipt.passed >= ticket.version if ticket.forced else receipt.fetched >= ticket.fetched


def _outcome(receipt: Cleaned, ticket: Ticket) -> Outcome:
    if receipt.held:
        return "deleted"
    return "tagged" if ticket.forced or receipt.changed == ticket.fetched else "unchanged"


def history(backend: Backend, document_id: str) -> str:
    """What happened to a document, in a sentence."""
    documents = backend.documents
    receipt = documents.cleaned([document_id]).get(document_id)
    steps = []
    if receipt and receipt.passed == at_step(receipt.passed, Step.DELETED):
        steps.append("deleted; `hermes push --undelete` takes it in again" if receipt.held else "removed from its mail")
    elif receipt and receipt.passed:
        wanted = at_step(receipt.passed, Step.TAGGED)
        done = min(documents.versions([document_id], stage).get(document_id, -1) for stage in (PERSISTER, INDEXER))
        steps.append("cleaned, tagged, stored and indexed" if done >= wanted else "cleaned, and not yet tagged")
        if replays := replay_of(receipt.passed):
            steps.append(f"replayed {replays}×")
    steps += [f"failed in the {letter.stage} stage: {letter.cause}" for letter in backend.letters.get([document_id])]
    return "; ".join(steps) or "no document has this id"
