"""Screening parties for adverse matters, and giving verdicts on what is found."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from hermes.batching import BATCH_SIZE, batches
from hermes.errors import NotFoundError, UsageError
from hermes.messages import Risk, TaggedDocument
from hermes.pipeline.revising import replays
from hermes.process.progress import counted
from hermes.screening.verdicts import Verdict, Verdicts, every_risk, finding_id, finding_key, judged
from hermes.search.watchlists import Watchlists, checked_names
from hermes_ops.context import Operations
from hermes_ops.pushing import Push

if TYPE_CHECKING:
    from hermes.screening.results import Screening

Decision = Literal["confirmed", "wrong", "undo"]

_AUDITED_IDS = 10  # More would not fit in an entry.
_MOST_REPLAYS = 3  # An edit that is on its way may overtake one. That is rare, and twice is rarer.


class Judged(NamedTuple):
    findings: int
    pending: list[str]
    """The documents that the pipeline has not yet tagged again. Until it has, only screening follows the verdict."""


class ScreeningOps(Operations):
    def screen(
        self, *names: str, watchlist: str | None = None, query: str = "", during: str | None = None
    ) -> "Screening":
        """The matters of some parties, or of those on a watchlist, that were reported ``during`` a period."""
        screening = self.matters(*names, watchlist=watchlist, query=query, during=during)
        detail = counted(len(screening.parties), "party", "parties")
        screened = [watchlist] if watchlist else [party.name for party in screening.parties]
        self._context.audit("screening", detail, query=query or None, names=screened)
        return screening

    def matters(
        self, *names: str, watchlist: str | None = None, query: str = "", during: str | None = None
    ) -> "Screening":
        """The same for a view that shows them unasked. It is not audited, since nobody chose to screen."""
        from hermes.screening.screen import screen  # It loads the word lists of names, which a search does without.

        given = checked_names(names)
        if bool(given) == bool(watchlist):
            raise UsageError("Name the parties to screen, or a watchlist, but not both.")
        parties = Watchlists(self._backend).get(watchlist) if watchlist else given
        self._context.require_current_index()
        return screen(self._context.search, parties, query, during, watchlist=watchlist and watchlist.lower())

    def judge(self, verdict: Decision, *findings: str, whole_matter: bool = False) -> Judged:
        """Mark findings ``confirmed`` or ``wrong``, or ``undo`` that, and wait until searches follow.

        With ``whole_matter``, it covers every finding of their matters, in the documents that the user may see.
        """
        if verdict not in get_args(Decision):
            raise UsageError(f"{verdict!r} is not a verdict. Choose from {', '.join(get_args(Decision))}.")
        if not findings:
            raise UsageError("Name at least one finding. `hermes screen` prints their ids.")
        chosen = self._located(self._whole_matters(findings) if whole_matter else findings)
        given = None if verdict == "undo" else Verdict(verdict, self._context.user.name, datetime.now(UTC))
        ids = [finding_id(document, risk) for document, risks in chosen for risk in risks]
        listed = ", ".join(ids[:_AUDITED_IDS]) + (", …" if len(ids) > _AUDITED_IDS else "")
        self._context.audit(f"verdict {'undone' if verdict == 'undo' else verdict}", f"{len(ids)} ({listed})")
        verdicts = Verdicts(self._backend.store)
        for document, risks in chosen:
            verdicts.save(document, risks, given)
        documents = [document.id for document, _ in chosen]
        # A deletion may have passed the stage that erases verdicts since the document was read.
        verdicts.erase([key for key, receipt in self._backend.documents.cleaned(documents).items() if receipt.is_gone])
        return Judged(len(ids), self._tag_again(documents))

    def _located(self, findings: Iterable[str]) -> list[tuple[TaggedDocument, list[Risk]]]:
        """Each document, with those of its risks that are named. One that the user may not see is as if it were not."""
        search = self._context.search
        wanted: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for finding in findings:
            start, _, key = finding.rpartition(":")
            wanted[search.full_id(start)][key] = finding
        located = []
        for document in self._backend.documents.stream([each for each in wanted if each]):
            keys = wanted[document.id] if search.may_see(document.collection) else {}
            if risks := [risk for risk in every_risk(document) if keys.pop(finding_key(document, risk), None)]:
                located.append((document, risks))
        for finding in (each for keys in wanted.values() for each in keys.values()):
            raise NotFoundError(f"There is no finding {finding}, so nothing was changed. Screen the party again.")
        return located

    def _whole_matters(self, findings: Sequence[str]) -> list[str]:
        chosen = [(document, risk) for document, risks in self._located(findings) for risk in risks]
        ids = {finding_id(document, risk) for document, risk in chosen}
        names = list(dict.fromkeys(document.entities[risk.entity].name for document, risk in chosen))
        parties = self.matters(*names).parties
        matters = ({each.id for each in matter.findings} for party in parties for matter in party.matters + party.wrong)
        return sorted(ids.union(*(own for own in matters if own & ids)))

    def _tag_again(self, ids: list[str]) -> list[str]:
        """Replay those documents that differ from their verdicts. Return those that still do."""
        for _ in range(_MOST_REPLAYS):
            if not (ids := self._behind(ids)):
                return []
            pushed = Push(self._context, "Replaying", ids.__len__).run(replays(self._backend, ids))
            if pushed.failed or pushed.pending:
                break
        return self._behind(ids)

    def _behind(self, ids: list[str]) -> list[str]:
        behind = []
        for batch in batches(ids, BATCH_SIZE):
            rows = Verdicts(self._backend.store).rows(batch)
            documents = self._backend.documents.stream(batch)
            behind += [each.id for each in documents if judged(each, rows.get(each.id, {})) != each]
        return behind
