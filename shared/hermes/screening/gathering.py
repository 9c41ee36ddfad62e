"""Finding the risks of some parties in the documents, and gathering each party's into matters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from hermes.batching import batches
from hermes.messages import Entity, Risk, RiskStage, RiskType, TaggedDocument
from hermes.names.spotting import Names
from hermes.query.filters import naming
from hermes.query.keys import ANY_RISK, WRONG_RISK, risk_key
from hermes.query.tree import AnyOf, Query, all_of
from hermes.screening.matters import Outline, gathered
from hermes.screening.results import Finding, Matter
from hermes.screening.signatures import Prominence, Signature, in_order, signature
from hermes.screening.verdicts import Row, Verdicts, every_risk, finding_id, verdict_on
from hermes.screening.words import OFFENCES
from hermes.search import Search
from hermes.search.ties import Collections

_NAMES_AT_ONCE = 1000  # Keeps a query within what Elasticsearch allows.
_DOCUMENTS_AT_ONCE = 64  # They are held whole, while their verdicts are fetched.
_LONGEST_EVIDENCE = 700  # Characters. A longer sentence is cut around the party's name.
_NAMING_SHARE = 0.3  # Of its documents. So one misreading among many does not turn a fine into a fraud.

_GRAVITY: dict[RiskType, int] = {
    **dict.fromkeys(("terrorism", "sanctions", "money laundering", "corruption", "fraud"), 5),
    "other crime": 4,
    **dict.fromkeys(("regulatory", "distress"), 3),
    **dict.fromkeys(("cyber", "safety", "misconduct"), 2),
    "lawsuit": 1,
}
_PROGRESS: dict[RiskStage, int] = {"alleged": 1, "investigated": 2, "charged": 3, "established": 4}
"""A matter's severity is the sum of these two. Financial crime weighs most, as it is what a bank must screen for."""


class Found(NamedTuple):
    finding: Finding
    signature: Signature
    subject: str
    """Tells apart those whom one name covers: the meanings of an ambiguous one, and whoever is attached to it."""


class Watched:
    """Says which of some typed names find an entity of a document, by the same keys as ``entity:`` does."""

    def __init__(self, search: Search, names: Iterable[str]) -> None:
        self._search = search
        self.sought = {name: search.parties.sought(name) for name in names}
        self._by_key: defaultdict[str, list[tuple[str, Collections]]] = defaultdict(list)
        for name, sought in self.sought.items():
            for collections, keys in sought.items():
                for key in keys:
                    self._by_key[key].append((name, collections))

    def names(self, keys: Iterable[str], collection: str) -> set[str]:
        """Those that find an entity with these keys, which ``Names.keys_of`` gives."""
        pairs = (pair for key in keys for pair in self._by_key.get(key, ()))
        return {name for name, collections in pairs if not collections or collection in collections}

    def subject(self, name: str, entity: Entity, keys: set[str]) -> str:
        """Nothing if the entity is the party itself. Else who it is."""
        resolve = self._search.backend.resolver.resolve
        party = resolve(name)
        if len(party.meanings) > 1 and entity.linked:
            return entity.name
        merged = (other for _, other, _ in self._search.parties.ties.reached(party.ids, merged_only=True))
        is_itself = any(not keys.isdisjoint(resolve(each).keys) for each in (name, *merged))
        return "" if is_itself else resolve(entity.name).identity

    def with_findings(self, within: Query) -> set[str]:
        """The ids of the matches in which any of them has a risk, even one that was marked wrong."""
        ids: set[str] = set()
        for batch in batches(self.sought.values(), _NAMES_AT_ONCE):
            parts = (naming(*batch, tied_to=key) for key in (risk_key(ANY_RISK, None), WRONG_RISK))
            ids.update(self._search.backend.index.ids(all_of(within, AnyOf(tuple(parts)))))
        return ids


def findings(search: Search, watched: Watched, ids: Iterable[str]) -> dict[str, list[Found]]:
    """Each name's, in the order in which they were written."""
    found, verdicts = defaultdict(list), Verdicts(search.backend.store)
    for documents in batches(search.backend.documents.stream(ids), _DOCUMENTS_AT_ONCE):
        rows = verdicts.rows(document.id for document in documents)
        for document in documents:
            # The index may be a moment behind a move to another collection.
            if search.may_see(document.collection):
                for name, each in _found_in(document, rows.get(document.id, {}), watched):
                    found[name].append(each)
    return {
        name: sorted(each, key=lambda one: (one.signature.time, one.finding.document)) for name, each in found.items()
    }


def matters(found: Sequence[Found]) -> list[Matter]:
    """One party's, the worst first, and of equals, the newest."""
    by_subject: defaultdict[str, list[Found]] = defaultdict(list)
    for each in found:
        by_subject[each.subject].append(each)
    every = (
        _matter(outline, [own[at] for at in places])
        for own in by_subject.values()
        for outline, places in gathered([each.signature for each in own])
    )
    return sorted(every, key=lambda matter: (matter.severity, matter.last), reverse=True)


def _found_in(document: TaggedDocument, row: Row, watched: Watched) -> Iterator[tuple[str, Found]]:
    spotted = Names(document)
    for risk in in_order(every_risk(document)):
        entity = document.entities[risk.entity]
        keys = spotted.keys_of(entity)
        if names := watched.names(keys, document.collection):
            finding = _finding(document, risk, row)
            # The stored risk follows a verdict only once its document has been tagged again.
            pair = finding, signature(document, entity, replace(risk, confirmed=_is_confirmed(finding)))
            yield from ((name, Found(*pair, watched.subject(name, entity, keys))) for name in names)


def _finding(document: TaggedDocument, risk: Risk, row: Row) -> Finding:
    return Finding(
        id=finding_id(document, risk),
        document=document.id,
        party=document.entities[risk.entity].name,
        type=risk.type,
        stage=risk.stage,
        score=risk.score,
        evidence=_evidence(document, risk),
        title=document.title,
        source=document.source,
        url=document.url,
        collection=document.collection,
        written=document.written,
        dated=document.published is not None,
        verdict=verdict_on(document, risk, row),
    )


def _evidence(document: TaggedDocument, risk: Risk) -> str:
    text = " ".join(document.sentence(risk.sentence).split())
    if len(text) <= _LONGEST_EVIDENCE:
        return text
    start = max(0, text.find(document.words(document.mentions[risk.mention])) - _LONGEST_EVIDENCE // 3)
    end = start + _LONGEST_EVIDENCE
    return ("… " if start else "") + text[start:end] + (" …" if end < len(text) else "")


def _matter(outline: Outline, own: list[Found]) -> Matter:
    stage, reports = outline.stage, [each.finding for each in own]
    assert stage
    types, doubtful = _types(own), not any(map(_is_sure, own))
    lead = max(own, key=lambda each: _as_evidence(each, types[0], stage)).finding
    return Matter(
        party=Counter(each.party for each in reports).most_common(1)[0][0],
        type=types[0],
        types=types,
        stage=stage,
        severity=0 if stage == "cleared" else 1 if doubtful else _GRAVITY[types[0]] + _PROGRESS[stage],
        first=reports[0].written,
        last=reports[-1].written,
        documents=len({each.document for each in reports}),
        sources=[source for source, _ in Counter(filter(None, (each.source for each in reports))).most_common()],
        confirmed=any(map(_is_confirmed, reports)),
        doubtful=doubtful,
        findings=[lead, *(each for each in reversed(reports) if each is not lead)],
    )


def _types(own: list[Found]) -> list[RiskType]:
    """The commonest first. But an offence that enough reports name goes before a type that says only who pursues it."""
    sure = list(filter(_is_sure, own)) or own
    counts = Counter(each.finding.type for each in sure)
    enough = _NAMING_SHARE * len({each.finding.document for each in sure})
    types = {each.finding.type for each in own}
    return sorted(types, key=lambda kind: (kind not in OFFENCES or counts[kind] < enough, -counts[kind], kind))


def _as_evidence(found: Found, kind: RiskType, stage: RiskStage) -> tuple[int, ...]:
    """The higher, the better a finding shows what its matter is now. The first news of a stage says most about it."""
    finding, is_news = found.finding, found.signature.prominence.is_news
    fits = (finding.stage == stage, _is_confirmed(finding), _is_sure(found), finding.type == kind, is_news)
    return *fits, -found.signature.time


def _is_sure(found: Found) -> bool:
    return found.signature.prominence > Prominence.DOUBTFUL


def _is_confirmed(finding: Finding) -> bool:
    return finding.verdict is not None and finding.verdict.ruling == "confirmed"
