"""Parties among stored documents: searches, tones, reports, ties and counts."""

import pytest

from hermes.access.users import User
from hermes.alerts import Alerts
from hermes.alerts.definitions import NewAlert
from hermes.errors import ForbiddenError, UsageError
from hermes.messages import Entity, Mention, Sentiment
from hermes.ports.backend import Backend
from hermes.ports.store.records import Records
from hermes.query.tree import EVERYTHING
from hermes.search import Search
from hermes.search.snippets import snippet
from hermes_ops.context import Context
from hermes_ops.documents import DocumentOps
from hermes_ops.entities import EntityOps
from hermes_ops.watchlists import WatchlistOps
from tests.alerts.matches import arrive
from tests.documents import shelve, tagged


def as_admin(backend, collections=None):
    return Context(backend, User(name="ana", role="admin", collections=collections), "192.0.2.1")


def naming(document_id, name, *, linked=False, tone=None, kind="organisation", **fields):
    mention = Mention(0, len(name), name if linked else None, None, kind, 1.0)
    entity = Entity(name, None, kind, sentiment=tone and Sentiment(tone, 0.0), linked=linked)
    return tagged(document_id, f"{name} was there.", mentions=[mention], entities=[entity], **fields)


def found(backend, query):
    return sorted(backend.index.ids(Search(backend).parse(query)))


def test_a_list_from_an_earlier_release_finds_its_parties_with_their_tones(either_backend, backend):
    Records(backend.store, "watchlists", list[str]).put("clients", ["Amazon", "Zorvex Marine Ltd"])
    cut_short = naming("cut", "Zorvex", tone="negative", kind="person")
    cut_short.text = "Zorvex Marine was fined."
    documents = [
        naming("linked", "Amazon (company)", linked=True, tone="negative"),
        naming("unlinked", "Amazon", tone="positive"),
        naming("river", "Amazon River", linked=True, kind="place", tone="negative"),
        tagged("missed", "Police raided Zorvex Marine.", sentiment=Sentiment("negative", -1.0)),
        cut_short,
    ]
    alert = Alerts(backend).add(NewAlert(query="list:clients sentiment:negative"), None)
    shelve(backend, documents)
    arrive(backend, *documents)
    assert found(backend, "list:clients") == ["cut", "linked", "missed", "unlinked"]
    assert found(backend, "list:clients sentiment:negative") == ["cut", "linked", "missed"]
    assert {match.document: match.matched for match in Alerts(backend).newest(alert, 9)} == {
        "cut": ["Zorvex Marine"],
        "linked": ["Amazon (company)"],
        "missed": ["Zorvex Marine"],
    }
    assert snippet(documents[3], Search(backend).parse("list:clients")).marks == [(14, 27)]


def test_each_party_is_counted_once(either_backend, backend):
    names = ["Amazon", "Zorvex", "Zorvex Holdings", "PG&E", "PG&E Corp.", "Pacific Gas & Electric", "Norvik"]
    documents = [naming(f"d{at}", name) for at, name in enumerate(names)]
    documents += [
        naming(name[:3], name, linked=True) for name in ("Amazon (company)", "Pacific Gas and Electric Company")
    ]
    documents += [
        naming(f"p{at}", name, kind="person") for at, name in enumerate(["Louise", "Louise Quillby", "Quillby, Louise"])
    ]
    shelve(backend, documents)
    EntityOps(as_admin(backend)).merge("Zorvex", "Norvik")
    assert Search(backend).parties.commonest(EVERYTHING, 9) == {
        "Pacific Gas and Electric Company": 4,
        "Zorvex": 3,
        "Amazon (company)": 2,
        "Louise Quillby": 2,
    }


def test_a_tie_holds_only_in_its_collections(either_backend, backend):
    shelve(backend, [naming(each, "Norvik", collection=each) for each in ("public", "hr", "legal")])
    everyone, hr = EntityOps(as_admin(backend)), EntityOps(as_admin(backend, ["hr"]))
    everyone.attach("Zorvex", "Norvik", collections=["hr", "legal"])
    assert found(backend, "entity:Zorvex") == ["hr", "legal"]
    assert [tie.collections for tie in hr.ties()] == [("hr",)]
    hr.separate("Zorvex", "Norvik")
    assert found(backend, "entity:Zorvex") == ["legal"]
    assert (hr.ties(), hr.resolve("Zorvex")[0].status) == ([], "not seen")
    everyone.merge("Zorvex", "Norvik")
    with pytest.raises(ForbiddenError):
        hr.separate("Zorvex", "Norvik")
    with pytest.raises(ForbiddenError):
        hr.merge("Zorvex", "Tarnwick", collections=["legal"])


def test_an_alias_of_the_users_own_finds_its_entity(either_backend, backend):
    shelve(backend, [naming("a", "Zorvex Marine", linked=True)])
    entities = EntityOps(as_admin(backend))
    assert entities.resolve("Project Kite")[0].status == "not seen"
    entities.add("Zorvex Marine", ["Project Kite"])
    (resolution,) = entities.resolve("project kite")
    assert (resolution.entity, resolution.how, resolution.documents) == ("Zorvex Marine", "own alias", 1)


def test_an_import_uses_every_part_of_a_row(backend):
    table = (
        b"Name,Ticker,QID\nPrudential,PRU,\nThe Boeing Company,BA,\nThe Client,,Q30\nZorvex Ltd,ZRVX,\nPrudential,,\n"
    )
    listed = WatchlistOps(as_admin(backend)).add("clients", table=table)
    assert [(each.name, each.entity or each.status) for each in listed.report] == [
        ("Prudential ($PRU)", "Prudential Financial"),
        ("The Boeing Company", "Boeing"),
        ("The Client (Q30)", "United States"),
        ("Zorvex Ltd ($ZRVX)", "not seen"),
        ("Prudential", "ambiguous"),
    ]
    assert {each.entity for each in listed.report[-1].candidates} == {"Prudential Financial", "Prudential plc"}


def test_a_list_is_resolved_again_for_another_knowledge_base(backend):
    shelve(backend, [naming("a", "Netflix", linked=True)])
    with Backend(backend.settings) as without:
        WatchlistOps(as_admin(without)).add("clients", "NFLX")
        assert found(without, "list:clients") == []
    assert found(backend, "list:clients") == ["a"]


def test_the_command_always_says_what_it_did(backend, hermes):
    shelve(backend, [naming("a", "Boeing", linked=True)])
    backend.index.release()
    added = hermes("watchlist", "add", "clients", "Prudential", "Zorvex Ltd")
    assert "Prudential: ambiguous between" in added.stdout
    assert "Zorvex Ltd: not seen yet, and watched for." in added.stdout
    assert "No document names anyone on clients yet" in hermes("search", "list:clients").stderr
    assert "The Boeing Company: matched Boeing" in hermes("search", 'entity:"The Boeing Company"').stderr
    assert "Zorvex: not seen yet" in hermes("search", "entity:Boeing OR entity:Zorvex").stderr
    assert "matched Boeing" not in hermes("search", "entity:Boeing").stderr


def test_deleting_says_whom_it_covers_and_nothing_of_hidden_collections(backend):
    shelve(backend, [naming("a", "Zorvex"), naming("b", "Norvik"), naming("c", "Quillby", collection="hr")])
    EntityOps(as_admin(backend)).attach("Zorvex Ltd", "Norvik")
    EntityOps(as_admin(backend)).attach("Zorvex Ltd", "Quillby", collections=["hr"])
    WatchlistOps(as_admin(backend)).add("clients", "Zorvex Ltd", "Tarnwick Ltd")
    for query in ('entity:"Zorvex Ltd"', "list:clients"):
        assert DocumentOps(as_admin(backend, ["public"])).whom(query) == [
            "Zorvex Ltd covers Zorvex, however written, and also Norvik (merged or attached): 2 documents."
        ]


def test_an_ambiguous_name_erases_nothing(backend):
    shelve(backend, [naming("a", "Orange")])
    with pytest.raises(UsageError, match="ambiguous"):
        DocumentOps(as_admin(backend)).delete("entity:Orange")
    assert found(backend, "entity:Orange") == ["a"]
