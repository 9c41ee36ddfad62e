"""Taking documents in, finding them, and sending them out, again through the pipeline, or away."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from hermes.batching import BATCH_SIZE, batches
from hermes.errors import ForbiddenError, NotFoundError, Unreadable, UsageError
from hermes.identifiers import completed
from hermes.messages import RawItem, TaggedDocument
from hermes.messages.identity import checked_collection
from hermes.pipeline.deletions import note_deletion
from hermes.ports.index import Sort
from hermes.ports.store.documents import Cleaned
from hermes.process.progress import counted
from hermes.query.tree import Keys, Not, Query, all_of
from hermes.search import Result
from hermes_answers.nearest import nearest_passages
from hermes_answers.results import QuotedPassage
from hermes_ops.checks import index_gap, recent_index_gap, store_gap
from hermes_ops.context import Operations
from hermes_ops.failures import FailureOps
from hermes_ops.pushing import Push, Pushed, left_of, within

_AUDITED_IDS = 10
"""Of a deletion. More would leave no room for its query in the entry."""

_UNSEEN_LIST = "No document names anyone on {0} yet. `hermes watchlist check {0}` says what each name was taken for."
_UNREAD = (
    "{} could not be checked for risks: in a language with no model, or stored without the careful reader. "
    "`hermes replay` reads stored documents again."
)
_NO_MODEL = "matched all but the filter on {0}, but had no {0} looked for, as there was no model for the language."
_SKIPPED = {
    "topics": _NO_MODEL.format("topics"),
    "facts": _NO_MODEL.format("events or relations"),
    "times": _NO_MODEL.format("times"),
    "quotations": (
        "may match too, but had no quotations looked for: in a language with no rules, "
        "or stored by an earlier release. `hermes replay` reads stored documents again."
    ),
}
"""What to say of the documents that each annotator skipped."""


class Found(NamedTuple):
    """A page of matches, and what the caller should know of those that are not there."""

    query: Query
    results: list[Result]
    total: int
    """Matches, copies included."""
    unjudged: int
    """How many more matched all but a filter on tone, in a language whose tone is not judged."""
    suggestions: dict[str, list[str]]
    """When nothing matches: for each entity that no document names, those that it may have meant."""
    warning: str | None
    """Why the answer may be incomplete."""
    notes: list[str]
    """What each name was taken for, unless that is just what was typed; the watchlists that match nobody; and
    how many documents a filter could not apply to."""
    passages: list[QuotedPassage]
    """When several plain words match nothing: the passages that have most of them."""

    def remarks(self) -> Iterator[str]:
        """``unjudged``, ``notes`` and ``suggestions``, in sentences."""
        if self.unjudged:
            yield f"{self.unjudged:,} more matched all but the tone, in a language whose tone is not judged."
        yield from self.notes
        for name, others in self.suggestions.items():
            advice = f" Did you mean {' or '.join(map(repr, others))}?" if others else ""
            yield f'No document names "{name}".{advice}'


class DocumentOps(Operations):
    def push(
        self,
        *sources: str | os.PathLike[str],
        rows: Iterable[str | Mapping[str, Any]] = (),
        collection: str | None = None,
        wait: bool = True,
        timeout: float | None = None,
        undelete: bool = False,
    ) -> Pushed:
        """Take in files, folders, URLs and rows. With ``wait``, return once they are searchable."""
        from hermes_ops.inputs import Meter, program_rows
        from hermes_producer.intake import Intake
        from hermes_producer.reading import read

        meter = Meter(names := [os.fspath(source) for source in sources])
        intake = Intake(self._settings, checked_collection(collection), meter.add_bytes)
        given = (row if isinstance(row, Unreadable) else row.item for row in program_rows(rows, intake))
        items = meter.counting(chain(*(read(name, intake) for name in names), given))
        push = Push(self._context, "Pushing", meter.expected, wait, timeout, intake.collection, undelete)
        return push.run(self._permitted(items))

    def upload(self, data: bytes, name: str = "", *, collection: str | None = None, wait: bool = True) -> Pushed:
        """Take in the bytes of one file. Its name helps to tell its format."""
        from hermes_producer.intake import Intake
        from hermes_producer.reading import read_bytes

        intake = Intake(self._settings, checked_collection(collection))
        push = Push(self._context, "Pushing", lambda: None, wait, collection=intake.collection)
        return push.run(self._permitted(read_bytes(data, name or "upload", intake)))

    def find(
        self, query: str, limit: int = 10, sort: Sort = "relevance", *, fold: bool = True, skip: Query | None = None
    ) -> Found:
        """The first matches that are not among ``skip``. With ``fold``, one result stands for a text and its copies."""
        search, upgrading = self._context.search, self._context.upgrade_index()
        parsed = search.parse(query)
        results = list(search.results(all_of(parsed, Not(skip)) if skip else parsed, sort, limit, fold_copies=fold))
        results = [result._replace(document=completed(result.document)) for result in results]
        total = self._backend.index.count(parsed)
        check = recent_index_gap if results or skip else store_gap if total else index_gap
        warning = check(self._backend) or upgrading
        if not warning and (unread := search.unread(query)):
            warning = _UNREAD.format(counted(unread, "document", "documents"))
        names = search.resolutions(query)
        suggestions = {each.name: search.entities_like(each.name) for each in names if not (total or each.documents)}
        notes = [str(each) for each in names if not (each.is_as_typed and (each.documents or not total))]
        notes += [_UNSEEN_LIST.format(name) for name in ([] if total else search.unseen_lists(query))]
        notes += [
            f"{counted(count, 'more document', 'more documents')} {_SKIPPED[name]}"
            for name, count in search.skipped(query).items()
        ]
        passages = [] if total else nearest_passages(search, query)
        return Found(parsed, results, total, search.unjudged(query), suggestions, warning, notes, passages)

    def count(self, query: str = "") -> int:
        """How many documents match, copies included."""
        return self._backend.index.count(self._whole(query))

    def get(self, document_id: str) -> TaggedDocument:
        """One document, by its id or the start of it. One that the user may not see is as if it did not exist."""
        document = self._backend.documents.get(self._full_id(document_id))
        if document and self._context.user.may_see(document.collection):
            return completed(document)
        why = f"{document_id}: {self.history(document_id)}" if self._context.is_local else "There is no such document."
        raise NotFoundError(why)

    def history(self, document_id: str) -> str:
        """What happened to a document in the pipeline, in a sentence."""
        from hermes.pipeline.outcomes import history

        return history(
            self._backend, self._full_id(document_id) if self._context.is_local else self.get(document_id).id
        )

    def export(self, query: str = "") -> Iterator[TaggedDocument]:
        """Stream every match, copies included. A wrong query is refused before the first is asked for."""
        parsed = self._whole(query)
        self._context.audit("export", query=query)

        def matches() -> Iterator[TaggedDocument]:
            with self._context.reporter.bar("Exporting", "documents", self._backend.index.count(parsed)) as bar:
                for document in self._context.search.documents(parsed):
                    bar.update()
                    yield completed(document)

        return matches()

    def whom(self, query: str) -> list[str]:
        """Whom the query's names and watchlists stand for, merged and attached parties included: a sentence each."""
        return self._context.search.coverage(query)

    def delete(
        self,
        query: str,
        *,
        wait: bool = True,
        timeout: float | None = None,
        confirm: Callable[[int, int], bool] = lambda documents, letters: True,
    ) -> Pushed:
        """Erase the matches, with their originals and attachments, and the dead letters that have the query's words.

        ``confirm`` is told how many there are of each, and may refuse. An ambiguous name is refused.
        """
        from hermes_ops.matching import every_match, matching_letters

        self._context.require_admin()
        if not query.strip():
            raise UsageError("Give a query. To delete everything, the query is '*'.")
        self._context.search.require_unambiguous(query)

        def matches() -> tuple[list[str], set[str]]:
            ids = every_match(self._backend, parsed := self._whole(query))
            return ids, matching_letters(self._backend, parsed, FailureOps(self._context).all())

        (ids, letters), timeout = within(timeout, matches)
        if not (confirm(len(ids), len(letters)) and (ids or letters)):
            return Pushed(items=len(ids))
        return self._erase(ids, letters, query, wait, timeout)

    def delete_one(self, document_id: str, *, wait: bool = True) -> Pushed:
        """Erase one document, with its original and attachments."""
        self._context.require_admin()
        if self.get(document_id).id != document_id:
            raise NotFoundError("There is no such document. Deleting takes a whole id.")
        return self._erase([document_id], set(), f"id:{document_id}", wait, None)

    def move(
        self,
        query: str,
        collection: str,
        *,
        wait: bool = True,
        timeout: float | None = None,
        confirm: Callable[[int], bool] = lambda documents: True,
    ) -> Pushed:
        """Move the matches to another collection, if ``confirm`` agrees to their number. They keep their ids.

        An attachment moves with its mail, and only with it.
        """
        from hermes.pipeline.placing import note_move
        from hermes.pipeline.revising import moves
        from hermes_ops.matching import every_match

        self._context.require_admin()
        if not query.strip() or not (target := checked_collection(collection)):
            raise UsageError("Give a query and a collection. To move everything, the query is '*'.")
        if not self._context.user.may_see(target):
            raise ForbiddenError(f"You were not granted the collection {target}.")
        self._context.search.require_unambiguous(query)

        def matches() -> list[str]:
            elsewhere = all_of(self._whole(query), Not(Keys("collection", (target,))))
            return self._with_attachments(every_match(self._backend, elsewhere))

        ids, timeout = within(timeout, matches)
        if not (confirm(len(ids)) and ids):
            return Pushed(items=len(ids))
        _, timeout = within(
            timeout, lambda: self._context.audit("move", f"{len(ids)} to {target} matching", query=query)
        )

        def items() -> Iterator[RawItem | Unreadable]:
            origins, left = set[str](), set(ids)
            for item in moves(self._backend, ids, target):
                left.discard(item.id)
                if item.moved_from and item.moved_from not in origins:
                    origins.add(item.moved_from)
                    note_move(self._backend, [item.moved_from], target)
                yield item
            for document in self._backend.documents.stream(left):
                if document.collection != target and not document.parent:
                    yield Unreadable(document.id, "was being edited, and was not moved; move it again")

        return Push(self._context, "Moving", lambda: len(ids), wait, timeout, target).run(items())

    def replay(self, query: str = "", *, wait: bool = True, timeout: float | None = None) -> Pushed:
        """Run the matches through the pipeline again, as after a new model or knowledge base."""
        from hermes.pipeline.revising import replays

        self._context.require_admin()
        ids, timeout = within(timeout, lambda: list(self._backend.index.ids(self._whole(query))))
        return Push(self._context, "Replaying", lambda: len(ids), wait, timeout).run(replays(self._backend, ids))

    def _whole(self, query: str) -> Query:
        """The query, for work that promises to cover every match."""
        self._context.require_current_index()
        return self._context.search.parse(query)

    def _erase(self, ids: list[str], letters: set[str], query: str, wait: bool, timeout: float | None) -> Pushed:
        from hermes.pipeline.revising import deletions, replays

        def prepare() -> set[str]:
            listed = ", ".join(ids[:_AUDITED_IDS]) + (", …" if len(ids) > _AUDITED_IDS else "")
            self._context.audit("delete", f"{len(ids)} ({listed}) matching", query=query)
            erased = set(ids)
            rows = [letter.id for letter in self._backend.letters.scan() if letter.document in erased]
            self._backend.letters.remove([*letters, *rows])
            note_deletion(self._backend.store)
            return self._older_mails(ids) - erased

        mails, timeout = within(timeout, prepare)
        # The first release did not record which attached mail an attachment lies in. Reading the mail again does.
        if mails:
            began = time.monotonic()
            Push(self._context, "Reading mails", lambda: len(mails), timeout=timeout).run(replays(self._backend, mails))
            timeout = left_of(timeout, began)
        return Push(self._context, "Deleting", lambda: len(ids), wait, timeout).run(deletions(self._backend, ids))

    def _older_mails(self, ids: list[str]) -> set[str]:
        mails = {receipt.parent for _, receipt in self._receipts(ids) if receipt.parent}
        return {key for key, receipt in self._receipts(mails) if not receipt.collection and len(receipt.children) > 1}

    def _with_attachments(self, ids: list[str]) -> list[str]:
        """The attachments of the mails among these, in place of any attachments that are."""
        alone = {key for key, receipt in self._receipts(ids) if receipt.parent}
        children = [child for _, receipt in self._receipts(set(ids) - alone) for child in receipt.children]
        attached = [key for key, receipt in self._receipts(children) if receipt.is_live]
        if left := len(alone.difference(attached)):
            self._context.reporter.notice(f"{counted(left, 'attachment')} matched, but can move only with the mail.")
        return [key for key in ids if key not in alone] + attached

    def _receipts(self, ids: Iterable[str]) -> Iterator[tuple[str, Cleaned]]:
        for batch in batches(ids, BATCH_SIZE):
            yield from self._backend.documents.cleaned(batch).items()

    def _full_id(self, start: str) -> str:
        return self._context.search.full_id(start)

    def _permitted(self, items: Iterable[RawItem | Unreadable]) -> Iterator[RawItem | Unreadable]:
        self._context.require_admin()
        may_see = self._context.user.may_see
        return (
            Unreadable(item.origin or item.id, f"you were not granted the collection {item.collection}")
            if isinstance(item, RawItem) and not may_see(item.collection)
            else item
            for item in items
        )
