import json

import pytest

from hermes.query.tree import Keys
from hermes_trends import indexed
from hermes_trends.indexed import find_trends
from tests.cluster.namespaces import either_backend  # noqa: F401
from tests.documents import entity, shelve
from tests.trends.coverage import BURSTING, month, names, report, tombstone


@pytest.mark.usefixtures("either_backend")
def test_a_burst_and_a_swing_stand_out_and_steady_coverage_does_not(backend):
    shelve(backend, month())
    trends = find_trends(backend)
    assert (names(trends), names(trends, "swing")) == (set(BURSTING), {"Norrland Steel"})
    burst = next(trend for trend in trends if trend.kind == "burst")
    assert (burst.documents, burst.share, burst.usual_share, burst.usual_tone) == (6, 0.5, 0, None)
    assert (trends[0].tone, trends[0].usual_tone) == (-1, 1)


def test_a_busy_day_is_no_burst(backend):
    quiet = [report(f"old-{n}", 2 + n % 9, *[entity("Orvane Bank")] * (n % 5 == 0)) for n in range(50)]
    busy = [report(f"new-{n}", 0, *[entity("Orvane Bank")] * (n % 5 == 0)) for n in range(300)]
    shelve(backend, quiet + busy)
    assert find_trends(backend) == []


def test_nothing_trends_without_a_baseline(backend):
    shelve(backend, month()[:12])
    assert find_trends(backend) == []


def test_deleted_documents_leave_the_counts(backend):
    shelve(backend, month())
    shelve(backend, [tombstone(document) for document in month()[:4]])
    assert names(find_trends(backend)) == set()


def test_collections_never_mix(backend):
    shelve(backend, month())
    alone = find_trends(backend)
    mail = [report(f"mail-{n}", n % 9, entity("Orvane Bank", "negative"), collection="private") for n in range(90)]
    shelve(backend, mail)
    assert find_trends(backend) == alone
    assert find_trends(backend, Keys("collection", ("private",))) == []


def test_a_date_in_the_future_does_not_move_the_period(backend):
    shelve(backend, [*month(), report("misdated", -300 * 365, entity("Kestrel Air"))])
    assert names(find_trends(backend)) == set(BURSTING)


def test_an_entity_too_rare_for_the_baselines_list_is_counted_exactly(backend, monkeypatch):
    crowd = [entity(f"Firm {n}") for n in range(10)]
    earlier = [report(f"earlier-{n}", 5, *crowd, *[entity("Orvane Bank")] * (n < 2)) for n in range(9)]
    shelve(backend, month() + earlier)
    whole = find_trends(backend)
    monkeypatch.setattr(indexed, "_ENTITIES", 9)
    assert find_trends(backend) == whole
    assert next(trend for trend in whole if trend.entity == "Orvane Bank").usual_share > 0


def test_the_command_shows_the_latest_day_or_any_other(backend, hermes):
    shelve(backend, month())
    shown = hermes("trends")
    assert "6 documents, 50.0% of coverage, usually 0.0%" in shown.stdout
    assert "tone -1.00, usually +1.00" in shown.stdout
    assert hermes("trends", "--during", "2025-02-25").stdout == ""
    lines = hermes("trends", "collection:public", "--during", "2025-03-01", "--limit", 2, "--json").stdout.splitlines()
    assert [json.loads(line)["entity"] for line in lines] == ["Norrland Steel", "Brightwater"]


def test_the_command_explains_an_empty_home(hermes):
    assert "no tagged documents" in hermes("trends").stderr


@pytest.mark.parametrize("period", ["soon", "..2025", "2999..", "0001..2025"])
def test_the_command_refuses_a_period_that_it_cannot_compare(hermes, period):
    assert period in hermes("trends", "--during", period, status=2).stderr
