"""Alerts fire once for each party and matter."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from hermes.alerts import Alerts
from hermes.alerts.definitions import AlertChange, NewAlert
from hermes.messages import Event, Role, Sentiment
from hermes.ports.store.records import Records
from hermes.search.watchlists import Watchlists
from tests.alerts.matches import arrive
from tests.alerts.test_channels import hooks, send
from tests.documents import shelve
from tests.screening.reports import report

BRIBES = "[Zorvex] paid bribes for harbour contracts in [Lagos], prosecutors say."
PARK = "[Zorvex] opens a theme park with roller coasters in [Osaka]."
FILM = "[Zorvex] delays the sequel to its animated film after [Ana Brook] quit as director."
BREACH = "Hackers stole customer records from [{}] through the file service [Movex]."
QUERIES = ["entity:Zorvex", "list:clients", "list:clients risk:any", "risk:any"]


def told(key, text, *risks, day=0, **fields):
    return report(day, text, *risks, key=key, **{"story": "s", "fetched": datetime.now(UTC)} | fields)


def marked_wrong(document):
    return replace(document, risks=[], wrong_risks=document.risks, replay=document.replay + 1)


@pytest.fixture
def watch(backend):
    """Make an alert. It gives a function that has documents arrive one by one, and returns all that was said."""
    Watchlists(backend).add("clients", ["Zorvex Holdings Ltd", "Zorvex", "Quillon Freight"])

    def add(query, **fields):
        def hear(*documents):
            for document in documents:
                arrive(backend, document)
            return [(match.document, match.why) for match in reversed(Alerts(backend).newest(hear.alert, 100))]

        hear.alert = Alerts(backend).add(NewAlert(query=query, **fields), None)
        return hear

    return add


def documents(said):
    return [document for document, _ in said]


@pytest.mark.parametrize("query", QUERIES[:2])
def test_an_unrelated_story_fires_though_it_was_merged_on_the_name(watch, query):
    again = "[Zorvex] has opened its [Osaka] theme park, with six roller coasters."
    said = watch(query)(told("park", PARK), told("film", FILM), told("again", again, story="another"))
    assert said == [("park", "new story for Zorvex"), ("film", "new story for Zorvex")]


def test_whole_articles_of_one_story_are_told_once_unless_they_are_weeks_apart(watch):
    rest = " | It said more." * 200
    reports = [told("a", PARK + rest), told("b", FILM + rest, day=1), told("c", BRIBES + rest, day=30)]
    assert documents(watch("entity:Zorvex")(*reports)) == ["a", "c"]


def test_a_like_story_fires_once_it_is_no_longer_the_same_news(watch):
    reports = [told(str(day), PARK.replace("opens", f"opens {day}00"), day=day, story=str(day)) for day in (1, 3, 5)]
    assert documents(watch("entity:Zorvex")(*reports)) == ["1", "5"]


def test_a_story_that_names_a_party_only_in_passing_fires_once(watch):
    opening = "Shares rose on Monday, as traders awaited the central bank. | " * 6
    first, second = (told(key, opening + text) for key, text in (("a", PARK), ("b", FILM)))
    first.entities[0].evidence = second.entities[0].evidence = 6
    assert documents(watch("entity:Zorvex")(first, second)) == ["a"]


@pytest.mark.parametrize("query", QUERIES[1:])
def test_a_second_firm_in_the_same_breach_fires(watch, query):
    first, second = (told(firm, BREACH.format(firm), "cyber/established") for firm in ("Zorvex", "Quillon Freight"))
    assert watch(query)(first, replace(second, duplicate_of="Zorvex"), replace(first, id="again")) == [
        (firm, f"new matter for {firm}: cyber (reported as established)") for firm in ("Zorvex", "Quillon Freight")
    ]


def test_an_event_fires_for_the_party_that_it_befell_and_not_for_a_bystander(watch):
    text = "[Zorvex] was hacked, and [Quillon Freight] helped it."
    hear = watch("list:clients event:cyberattack")
    first = told("a", text, events=[Event("cyberattack", 0, [Role("victim", 0, 6)])])
    second = told("b", "[Quillon Freight] was hacked.", events=[Event("cyberattack", 0, [Role("victim", 0, 15)])])
    assert [why.partition(";")[0] for _, why in hear(first, second)] == [
        "new story for Zorvex",
        "new story for Quillon Freight",
    ]


@pytest.mark.parametrize("query", QUERIES)
def test_a_matter_fires_at_each_stage_and_not_for_other_reports_of_it(watch, query):
    outlet = told("outlet", "Prosecutors allege that [Zorvex] won [Lagos] contracts by bribes.", "corruption/alleged")
    outlet.entities[0].sentiment = Sentiment("negative", -0.9)
    german = "[Zorvex] soll in [Lagos] Schmiergeld gezahlt haben."
    convicted = "[Zorvex] was convicted of bribes for [Lagos] harbour contracts."
    assert watch(query)(
        told("first", BRIBES, "corruption/alleged"),
        told("copy", BRIBES, "corruption/alleged", duplicate_of="first"),
        replace(outlet, story="t"),
        told("german", german, "corruption/alleged", language="de", story="u"),
        told("unread", german, language="de"),
        told("convicted", convicted, "corruption/established", day=200, story="v"),
        told("late", BRIBES, "corruption/alleged", day=201, story="v"),
    ) == [
        ("first", "new matter for Zorvex: corruption (alleged, not proven)"),
        ("convicted", "new stage for Zorvex: corruption (reported as established)"),
    ]


def test_the_names_that_one_entry_finds_are_one_party(watch):
    texts = (BREACH.format(name) for name in ("Quillon Freight", "Quillon Freight Ltd"))
    reports = [told(str(at), text, "cyber/established", story=str(at)) for at, text in enumerate(texts)]
    assert documents(watch("list:clients risk:any")(*reports)) == ["0"]


def test_an_uncertain_reading_is_marked_and_is_told_only_if_risks_were_asked_for(watch):
    alerts, doubtful = [watch("entity:Zorvex"), watch("risk:any")], told("a", BRIBES, "corruption/alleged")
    doubtful.risks[0].score = 0.5
    assert [hear(doubtful)[0][1] for hear in alerts] == [
        "new story for Zorvex",
        "new matter for Zorvex: possibly corruption (alleged, not proven), an uncertain reading",
    ]


def test_only_the_risk_that_was_asked_for_is_told(watch):
    text = f"{BRIBES} | It has filed for bankruptcy."
    ((_, why),) = watch("entity:Zorvex risk:corruption stage:charged")(
        told("a", text, "corruption/charged", "distress/charged/1")
    )
    assert why == "new matter for Zorvex: corruption (charged or sued, not proven)"


def test_a_webhook_is_told_the_party_type_and_stage_and_no_name_is_stored(watch, backend, site):
    watch("risk:any", channels=hooks(site, "/hook"))(told("a", BRIBES, "corruption/investigated"))
    stored = [cell.value for cell in backend.store.scan("records", prefix="alert")]
    assert (len(stored), [value for value in stored if b"orvex" in value or b"ribes" in value]) == (5, [])
    send(backend)
    (match,) = json.loads(site.asked[0].body)["matches"]
    assert (match["reason"], match["parties"]) == (
        "new matter",
        [
            {"reason": "new matter", "party": "Zorvex", "type": "corruption", "stage": "investigated"}
            | {
                "allegation": True,
                "uncertain": False,
                "summary": "Zorvex: corruption (under investigation, not proven)",
            }
        ],
    )


def test_a_finding_marked_wrong_is_not_sent_nor_its_copy_and_hides_no_true_report(watch, backend, site):
    hear, misread = (
        watch("list:clients risk:any", channels=hooks(site, "/hook")),
        told("a", BRIBES, "corruption/charged"),
    )
    assert documents(hear(misread)) == ["a"]
    assert hear(marked_wrong(misread), replace(misread, id="copy", duplicate_of="a")) == []
    send(backend)
    assert (site.asked, list(Alerts(backend).outbox.items())) == ([], [])
    true = told("b", "[Zorvex] was charged over bribes for [Lagos] harbour contracts.", "corruption/charged", day=3)
    assert documents(hear(true)) == ["b"]


def test_once_a_misread_conviction_is_marked_wrong_the_true_one_fires_and_the_charge_does_not_again(watch):
    hear = watch("list:clients risk:any")
    first, misread, again, true = (
        told(key, f"{BRIBES[:-1]} {key}.", f"corruption/{stage}", day=30 * at)
        for at, (key, stage) in enumerate(
            {"first": "charged", "misread": "established", "again": "charged", "true": "established"}.items()
        )
    )
    assert documents(hear(first, misread, marked_wrong(misread), again, true)) == ["first", "true"]


@pytest.mark.parametrize(("wrong", "left"), [(1, "corruption"), (0, "lawsuit")])
def test_one_of_a_sentences_findings_is_marked_wrong_and_the_other_is_told_once(watch, backend, wrong, left):
    hear, both = watch("list:clients risk:any"), told("a", BRIBES, "corruption/charged", "lawsuit/charged")
    judged = replace(both, risks=[both.risks[1 - wrong]], wrong_risks=[both.risks[wrong]], replay=1)
    assert hear(both, judged) == [("a", f"new matter for Zorvex: {left} (charged or sued, not proven)")]
    assert len(list(Alerts(backend).notices.items())) == 2 - wrong


def test_a_verdict_that_is_undone_shows_its_match_once(watch):
    hear, first = watch("risk:any"), told("a", BRIBES, "corruption/charged")
    assert documents(hear(first, marked_wrong(first), replace(first, replay=2))) == ["a"]


def test_a_verdict_in_another_collection_changes_nothing(watch):
    hear, first = watch("risk:any", collections=["public"]), told("a", BRIBES, "corruption/charged")
    hidden = marked_wrong(replace(first, id="hidden", collection="hr"))
    assert documents(hear(first, hidden, replace(first, id="outlet"))) == ["a"]


@pytest.mark.parametrize("query", QUERIES)
def test_a_copy_that_opens_with_the_outcome_fires(watch, query):
    update = f"[Zorvex] was convicted over [Lagos] harbour contracts. | {BRIBES}"
    assert watch(query)(
        told("a", BRIBES, "corruption/charged"),
        told("update", update, "corruption/established", day=1, duplicate_of="a"),
        told("its copy", update, "corruption/established", day=1, duplicate_of="a"),
    )[1:] == [("update", "new stage for Zorvex: corruption (reported as established)")]


@pytest.mark.parametrize("query", QUERIES)
def test_a_replay_or_a_redelivery_tells_nothing_again(watch, query):
    reports = [told("a", BRIBES, "corruption/charged"), told("b", BRIBES, "corruption/cleared", day=90, story="t")]
    hear = watch(query)
    reports = [replace(each, fetched=datetime.now(UTC)) for each in reports]
    said = hear(*reports)
    assert documents(said) == ["a", "b"]
    assert hear(*reports, *(replace(each, replay=1) for each in reversed(reports))) == said


@pytest.mark.parametrize("replays", [False, True])
def test_an_upgrade_tells_nothing_again_and_still_tells_what_is_new(either_backend, watch, backend, replays):
    hear = watch("list:clients")
    old = told("old", BRIBES, versions={"linking": "1"})
    shelve(backend, [old])
    first_format = {"events": [], "tones": [], "last": datetime.now(UTC)}
    Records(backend.store, "alert-told", dict).put(f"{hear.alert.id}-s", first_format)
    outlet = told("outlet", "[Zorvex] is accused of bribes for [Lagos] harbour contracts.", "corruption/alleged")
    replayed = replace(told("old", BRIBES, "corruption/alleged", fetched=old.fetched), replay=1)
    assert hear(*[replayed] * replays, outlet, told("copy", BRIBES, "corruption/alleged", duplicate_of="old")) == []
    charged = told("charged", "[Zorvex] was charged over [Lagos] harbour bribes.", "corruption/charged", day=30)
    second = told("second", BRIBES.replace("Zorvex", "Quillon Freight"))
    assert sorted(documents(hear(told("film", FILM), second, charged))) == ["charged", "film", "second"]


def test_what_was_told_under_one_query_is_not_told_again_under_the_next(watch, backend):
    hear = watch("harbour")
    hear(told("a", BRIBES, "corruption/alleged"))
    for query in ("entity:Zorvex", "list:clients risk:any", "bribes"):
        Alerts(backend).edit(hear.alert.id, AlertChange(query=query))
        assert documents(hear(told(query, BRIBES, "corruption/alleged"))) == ["a"]
