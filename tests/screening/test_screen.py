"""What a screening says of each party, and its report in each format."""

import csv
import io
import json
from datetime import UTC, datetime

import lxml.html
import pytest

from hermes.access.users import User
from hermes.query.syntax import quote
from hermes.query.tree import Keys
from hermes.screening.page import as_html
from hermes.screening.reports import as_text, render
from hermes.screening.screen import screen
from hermes.screening.verdicts import Verdict, Verdicts
from hermes.spreadsheets import LONGEST_CELL
from hermes_ops.context import Context
from hermes_ops.entities import EntityOps
from hermes_ops.screening import ScreeningOps
from tests.documents import shelve
from tests.screening.reports import BRIBES, report

WAGES = "[Zorvex] was sued by animators over unpaid overtime."


@pytest.fixture
def context(backend):
    return Context(backend, User(name="ana", role="admin", collections=None), "192.0.2.1")


def one(context, name="Zorvex", **options):
    (party,) = ScreeningOps(context).screen(name, **options).parties
    return party


def test_matters_come_worst_and_newest_first(either_backend, backend, context):
    shelve(
        backend,
        [
            report(0, BRIBES, "corruption/charged", source="a.example"),
            report(1, BRIBES, "other crime/charged", source="b.example"),
            report(2, "[Zorvex] was sued by a novelist.", "lawsuit/charged"),
            report(3, WAGES, "lawsuit/charged"),
            report(4, "[Zorvex] was cleared of laundering diamonds.", "money laundering/cleared"),
            report(5, "[Norvik] was fined for dumping oil, said [Zorvex].", "safety/established"),
        ],
    )
    party = one(context)
    assert [(each.type, each.last.day) for each in party.matters] == [
        ("corruption", 2),
        ("lawsuit", 4),
        ("lawsuit", 3),
        ("money laundering", 5),
    ]
    worst = party.matters[0]
    assert (worst.types, worst.first.day, worst.sources) == (
        ["corruption", "other crime"],
        1,
        ["a.example", "b.example"],
    )
    assert party.summary == "4 matters found after reading 6 documents naming it."


def test_one_report_among_many_does_not_name_the_offence(backend, context):
    kinds = ["regulatory"] * 3 + ["fraud"]
    shelve(backend, [report(day, BRIBES, f"{kind}/established") for day, kind in enumerate(kinds)])
    assert [each.types for each in one(context).matters] == [["regulatory", "fraud"]]


def test_what_was_not_read_is_never_shown_as_clear(either_backend, backend, context):
    shelve(
        backend,
        [
            report(0, "[Norvik] met [Tarnwick]."),
            report(1, "[Tarnwick] met [Orvane].", versions={"reader": "fast"}),
            report(2, "[Orvane] grew.", versions={"linking": "1"}),
            report(3, "[Orvane] kasvoi.", language="fi", skipped=["reader"]),
        ],
    )
    screening = ScreeningOps(context).screen("Norvik", "Tarnwick", "Orvane", "Wexlo")
    assert [(each.outcome, each.documents, each.unread) for each in screening.parties] == [
        ("nothing found", 1, 0),
        ("partly checked", 2, 1),
        ("not checked", 3, 3),
        ("not named", 0, 0),
    ]
    text = " ".join(as_text(screening).split())
    for said in (
        "Nothing found after reading 1 document",
        "Not checked: 1 more",
        "Unknown name",
        "No document names it",
    ):
        assert said in text
    assert "outside the period" in one(context, "Norvik", during="2020").summary


def test_a_period_shows_its_matters_with_their_past(either_backend, backend, context):
    stages = {0: "charged", 100: "cleared", 400: "charged"}
    shelve(backend, [report(day, BRIBES, f"corruption/{stage}", key=str(day)) for day, stage in stages.items()])
    shelve(backend, [report(5, WAGES, "lawsuit/charged")])
    assert [(each.stage, each.documents) for each in one(context, during="2025").matters] == [("cleared", 3)]
    assert [each.stage for each in one(context, during="2024-01").matters] == ["charged", "charged"]
    (party,) = screen(context.search, ["Zorvex"], among=Keys("id", ("400",))).parties
    assert [each.stage for each in party.matters] == ["cleared"]


@pytest.mark.parametrize(
    ("query", "types"),
    [
        ("-stage:cleared", ["lawsuit"]),
        ("stage:charged", ["lawsuit"]),
        ("risk:corruption OR risk:cyber", ["corruption"]),
        ("animators risk:any", ["lawsuit"]),
    ],
)
def test_filters_on_risk_choose_matters_and_hide_no_outcome(backend, context, query, types):
    shelve(backend, [report(0, BRIBES, "corruption/charged"), report(50, BRIBES, "corruption/cleared")])
    shelve(backend, [report(5, WAGES, "lawsuit/charged")])
    assert [each.type for each in one(context, query=query).matters] == types


def test_an_attached_party_has_matters_of_its_own(backend, context):
    subsidiary = report(30, BRIBES.replace("Zorvex", "Norvik"), "corruption/cleared")
    shelve(backend, [report(0, BRIBES, "corruption/charged"), subsidiary])
    EntityOps(context).attach("Zorvex", "Norvik")
    assert [(each.party, each.stage) for each in one(context).matters] == [("Zorvex", "charged"), ("Norvik", "cleared")]
    EntityOps(context).separate("Zorvex", "Norvik")
    EntityOps(context).merge("Zorvex", "Norvik")
    assert [each.stage for each in one(context).matters] == ["cleared"]


def test_an_ambiguous_name_is_said_in_every_format(context):
    screening = ScreeningOps(context).screen("Prudential")
    assert all(b"mbiguous" in render(screening, name) for name in ("text", "html", "csv", "json"))


def test_a_hidden_collection_gives_no_matter_and_no_count(backend):
    shelve(backend, [report(0, BRIBES, "corruption/charged", collection="hr"), report(1, "[Zorvex] grew.")])
    party = one(Context(backend, User(name="ben"), "192.0.2.1"))
    assert (party.outcome, party.documents) == ("nothing found", 1)


def test_the_page_keeps_text_as_text_and_links_only_to_the_web(backend, context):
    markup = '</p><script>alert(1)</script><img src="//x.example">'
    urls = ["javascript:alert(1)", 'https://a.example/"><img src=x>', None, "HTTP://b.example/4", "https://c.example/5"]
    shelve(
        backend,
        [
            report(day, f"{BRIBES} {markup} {day}", "corruption/alleged", title=markup, source=markup, url=url)
            for day, url in enumerate(urls)
        ],
    )
    page = lxml.html.fromstring(
        as_html(ScreeningOps(context).screen("Zorvex", markup, query=f"bribes OR {quote(markup)}"))
    )
    assert not page.xpath("//script | //img | //link | //iframe | //*[@src]")
    assert sorted(page.xpath("//a/@href")) == sorted([urls[1], *urls[3:]])
    assert markup in page.text_content()
    assert page.xpath("//h3/text()") == ["Corruption: alleged, not proven"]


def test_a_briefing_leaves_out_the_parties_with_nothing(backend, context):
    shelve(backend, [report(0, BRIBES, "corruption/charged")])
    screening = ScreeningOps(context).screen("Zorvex", "Wexlo", "Orvane", "Norvik")
    for written in (as_html, as_text):
        assert "Wexlo" in written(screening)
        assert "Wexlo" not in written(screening, only_matters=True)


def test_the_table_is_safe_in_a_spreadsheet_and_counts_what_a_cell_cannot_hold(backend, context):
    url = "https://a.example/" + "x" * 1000
    shelve(backend, [report(0, f"=1+1 {BRIBES}", "corruption/charged", key=str(n), url=f"{url}{n}") for n in range(40)])
    table = render(ScreeningOps(context).screen("Zorvex", "@SUM(A1)"), "csv").decode("utf-8-sig")
    matter, nothing = csv.DictReader(io.StringIO(table))
    assert (matter["evidence"][:5], matter["documents"], nothing["name"]) == ("'=1+1", "40", "'@SUM(A1)")
    assert len(matter["links"]) <= LONGEST_CELL
    assert matter["links"].endswith(f"and {40 - matter['links'].count('https')} more")


def test_the_command_takes_a_filter_among_the_names(backend, hermes):
    shelve(backend, [report(0, BRIBES, "corruption/charged"), report(5, WAGES + "\x1b[2J", "lawsuit/charged")])
    printed = hermes("screen", "Zorvex", "NYSE:BA", "-risk:corruption").stdout
    assert "2 parties" in printed
    assert ("animators" in printed, "bribes" in printed, "\x1b" in printed) == (True, False, False)


@pytest.mark.parametrize(
    ("words", "names", "types"),
    [
        ("Zorvex risk:corruption OR risk:lawsuit", ["Zorvex"], ["corruption", "lawsuit"]),
        ("Zorvex NOT risk:corruption", ["Zorvex"], ["lawsuit"]),
        ("Zorvex OR risk:lawsuit", ["Zorvex", "OR"], ["lawsuit"]),
    ],
)
def test_an_operator_among_filters_is_not_screened_as_a_name(backend, hermes, words, names, types):
    shelve(backend, [report(0, BRIBES, "corruption/charged"), report(5, WAGES, "lawsuit/charged")])
    parties = json.loads(hermes("screen", *words.split(), "--format", "json").stdout)["parties"]
    assert ([each["name"] for each in parties], [each["type"] for each in parties[0]["matters"]]) == (names, types)


def test_a_confirmed_finding_sets_the_stage_however_low_its_score(backend, context):
    outcome = report(50, BRIBES.replace("charged with", "convicted of"), "corruption/established")
    outcome.risks[0].score = 0.5
    shelve(backend, [report(0, BRIBES, "corruption/charged"), outcome])
    assert [each.stage for each in one(context).matters] == ["charged"]
    Verdicts(backend.store).save(outcome, outcome.risks, Verdict("confirmed", "ana", datetime.now(UTC)))
    assert [each.stage for each in one(context).matters] == ["established"]
