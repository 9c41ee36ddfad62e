"""The daily briefing."""

import json
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from starlette.testclient import TestClient

from hermes.alerts import Alerts
from hermes.alerts.briefings import Briefings
from hermes.alerts.definitions import AlertChange, NewAlert, NewChannel, Schedule
from hermes.errors import OutageError
from hermes.ports.store.records import Records
from hermes.screening.verdicts import Verdict, Verdicts
from hermes.search.watchlists import Watchlists
from hermes_alerts.delivery import Dispatcher
from hermes_web.access.site import Site
from hermes_web.app import web_app
from tests.alerts.matches import arrive
from tests.alerts.test_alerts import later
from tests.alerts.test_channels import hooks, send
from tests.alerts.test_mail import start  # noqa: F401
from tests.alerts.test_matters import BREACH, BRIBES, PARK, marked_wrong, told
from tests.documents import at, shelve
from tests.sources.servers import Reply, in_turn


def in_an_hour():
    return Schedule(f"{datetime.now(UTC) + timedelta(hours=1):%H:%M}")


def bribes(key="bribes", **fields):
    return told(key, BRIBES, "corruption/alleged", **fields)


def breach():
    return told("breach", BREACH.format("Quillon Freight"), "cyber/established", story="t")


@pytest.fixture
def alert(backend, site):
    Watchlists(backend).add("clients", ["Zorvex", "Quillon Freight", "Norvik"])
    channels = [*hooks(site, "/hook"), NewChannel("feed")]
    wanted = NewAlert(query="list:clients risk:any", name="Clients", channels=channels, briefing=in_an_hour())
    return Alerts(backend).add(replace(wanted, digest_minutes=3 * 24 * 60), None)


def received(site):
    return [json.loads(asked.body)["briefing"] for asked in site.asked]


def parties(site):
    return [[party["name"] for party in briefing["report"]["parties"]] for briefing in received(site)]


def test_each_day_covers_what_arrived_since_the_last_and_says_when_there_is_nothing(
    either_backend, alert, backend, site
):
    shelve(backend, [replace(breach(), id="before the alert")])
    arrive(backend, bribes(day=-900), told("park", PARK))
    send(backend, minutes=58)
    assert site.asked == []
    for hours, documents in ((1, []), (2, [breach()]), (25, [told("park 2", PARK)]), (49, []), (73, [])):
        send(backend, hours=hours)
        arrive(backend, *documents)
    assert parties(site) == [["Zorvex"], ["Quillon Freight"], [], []]
    assert [briefing["summary"].partition(".")[0] for briefing in received(site)] == [
        "1 matter of 1 party in 2 new documents",
        "1 matter of 1 party in 1 new document",
        "Nothing to report: no matter was found in 1 new document",
        "Nothing to report: no new document matches",
    ]
    assert [each["since"] for each in received(site)[1:]] == [each["until"] for each in received(site)[:-1]]
    assert len(Alerts(backend).newest(alert, 9)) == 2


def test_days_of_downtime_give_one_briefing_and_a_redelivery_is_not_in_the_next(alert, backend, site):
    arrive(backend, first := bribes())
    for hours in (80, 81):
        send(backend, hours=hours)
    arrive(backend, first, replace(first, replay=1))
    send(backend, hours=98)
    assert parties(site) == [["Zorvex"], []]


def test_after_a_downtime_it_waits_for_the_backlog(alert, backend, site):
    class Stop:
        """Lets the dispatcher look twice, a minute apart, and has the backlog arrive in between."""

        def wait(self, seconds):
            looks.append(None)
            if len(looks) == 2:
                arrive(backend, bribes())
            return len(looks) > 2

    looks = []
    Dispatcher(backend, lambda: later(days=1, minutes=len(looks))(), lambda: len(looks) < 2).run(Stop())
    assert parties(site) == [["Zorvex"]]


@pytest.mark.parametrize("writes", range(3))
def test_a_crash_while_it_is_made_neither_loses_nor_doubles_it(alert, backend, site, monkeypatch, writes):
    def put_many(records, values):
        if not next(allowed, None):
            raise OutageError("The store is gone.")
        write(records, values)

    arrive(backend, bribes())
    allowed, write = iter([True] * writes), Records.put_many
    with monkeypatch.context() as patch:
        patch.setattr(Records, "put_many", put_many)
        send(backend, hours=1)
    assert site.asked == []
    for hours in (2, 3, 25):
        send(backend, hours=hours)
    assert parties(site) == [["Zorvex"], []]


def test_a_document_that_is_not_indexed_yet_is_in_the_next(alert, backend, site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tests.alerts.matches.shelve", lambda *_: None)
        arrive(backend, document := bribes())
    send(backend, hours=1)
    shelve(backend, [document])
    send(backend, hours=25)
    assert parties(site) == [[], ["Zorvex"]]


def test_a_retry_has_the_same_id_and_nothing_that_was_deleted_or_marked_wrong(alert, backend, site):
    site.pages["/hook"] = in_turn(Reply(status=503), Reply())
    arrive(backend, misread := bribes(), breach())
    send(backend, hours=1)
    assert not any(b"orvex" in cell.value for cell in backend.store.scan("records", prefix="alert"))
    arrive(backend, marked_wrong(misread))
    judge(backend, misread)
    shelve(backend, [replace(breach(), revision=2, deleted=True)])
    send(backend, hours=2)
    assert (parties(site), len({asked.headers["webhook-id"] for asked in site.asked})) == (
        [["Zorvex", "Quillon Freight"], []],
        1,
    )


def judge(backend, document):
    Verdicts(backend.store).save(document, document.risks, Verdict("wrong", "ana", datetime.now(UTC)))


def test_one_that_is_too_large_goes_as_its_summary(alert, backend, site):
    site.pages["/hook"] = in_turn(Reply(status=413), Reply())
    arrive(backend, bribes())
    send(backend, hours=1)
    assert parties(site) == [["Zorvex"], []]
    assert received(site)[1]["summary"].startswith("1 matter of 1 party")
    assert list(Alerts(backend).outbox.items()) == []


def test_an_earlier_briefing_stays_as_it_was_and_shows_in_the_feed(alert, backend):
    arrive(backend, bribes(title="<b>Bribes</b>"))
    send(backend, hours=1)
    (first,) = Briefings(backend, alert).newest(9)
    convicted = "[Zorvex] was convicted of bribes for [Lagos] harbour contracts."
    arrive(backend, told("later", convicted, "corruption/established", day=50, fetched=later(hours=2)()))
    send(backend, hours=25)
    edited = Alerts(backend).edit(alert.id, AlertChange(query="entity:Norvik"))
    second, again = Briefings(backend, edited).newest(9)
    assert (again.title, again.report.parties[0].matters) == (first.title, first.report.parties[0].matters)
    assert second.report.parties[0].matters[0].stage == "established"
    client = TestClient(web_app(Site(backend, 1)), "http://localhost")
    entries = ElementTree.fromstring(client.get(Alerts(backend).report(alert, "").feed).content).findall("{*}entry")
    assert [entry.findtext("{*}title") for entry in entries[:2]] == [second.title, first.title]
    page = entries[1].findtext("{*}content")
    assert ("alleged, not proven" in page, "<b>Bribes" in page) == (True, False)


def test_a_mail_has_the_report_as_text_and_as_a_page(start):  # noqa: F811
    relay, sender = start(None, password=None)
    sender.alerts.edit(sender.alert.id, AlertChange(query="entity:Zorvex", name="Clients", briefing=in_an_hour()))
    arrive(sender.backend, bribes())
    sender.send(hours=1)
    waited, mail = relay.mails
    assert ("Aster Bank" in waited.get_content(), mail.as_bytes().isascii()) == (True, True)
    assert mail["Subject"] == f"[Clients] Briefing of {later(hours=1)():%Y-%m-%d}: 1 matter"
    for kind in ("plain", "html"):
        assert "paid bribes for harbour" in mail.get_body([kind]).get_content()
        assert "alleged, not proven" in mail.get_body([kind]).get_content()


@pytest.mark.parametrize(
    ("moment", "following"),
    [
        ("2025-01-10T01:29Z", "2025-01-10T01:30Z"),
        ("2025-01-10T01:30Z", "2025-01-11T01:30Z"),
        ("2025-03-29T01:30Z", "2025-03-30T01:30Z"),
        ("2025-03-30T01:30Z", "2025-03-31T00:30Z"),
        ("2025-10-26T00:30Z", "2025-10-27T01:30Z"),
    ],
)
def test_the_time_follows_the_clocks_of_its_zone(moment, following):
    assert Schedule("2:30", "Europe/Rome").after(at(moment)) == at(following)


@given(
    st.timedeltas(timedelta(0), timedelta(days=1000)).map(at("2024-01-01T00:00Z").__add__),
    st.times(),
    st.sampled_from(["UTC", "America/Santiago", "America/Nuuk", "Australia/Lord_Howe", "Pacific/Kiritimati"]),
)
def test_briefings_are_a_day_apart_in_any_zone(moment, time, zone):
    schedule = Schedule(f"{time:%H:%M}", zone)
    first = schedule.after(moment)
    assert timedelta(0) < first - moment <= timedelta(hours=25)
    assert timedelta(hours=23) <= schedule.after(first) - first <= timedelta(hours=25)
