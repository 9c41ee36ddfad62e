"""Which findings are one matter, and what stage it has reached."""

from itertools import product
from typing import get_args

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes.messages import RiskStage, RiskType
from hermes.screening import matters
from hermes.screening.matters import Outline, file_under, gathered
from hermes.screening.signatures import in_order, signature
from tests.screening.reports import BRIBES, report

FILLER = "Shares rose. | Analysts were pleased. | A dividend is planned. | Margins grew. | "


def filed(documents):
    """The matters, and the place of each finding among them."""
    known = []
    return known, [file_under(known, finding)[0] for finding in signatures(documents)]


def signatures(documents):
    return [signature(each, each.entities[0], risk) for each in documents for risk in in_order(each.risks)]


def recall(day, size, fault):
    text = f"Notices last week covered {size} [Zorvex] vehicles over {fault}. | Is your vehicle on the list?"
    return report(day, text, "safety/established/title", title="Check car recalls: [Zorvex] among vehicles recalled")


ONE = {
    "typed differently": [
        report(0, BRIBES, "corruption/charged"),
        report(0, "Prosecutors indicted [Zorvex] over payments for [Nigerian=Nigeria] ports.", "other crime/charged"),
        report(1, "A watchdog is examining how [Zorvex] won its port contracts.", "regulatory/investigated"),
    ],
    "over years": [
        report(0, BRIBES, "corruption/charged"),
        report(900, "[Zorvex] will pay $40m to end the [Nigeria] bribery case.", "regulatory/established"),
    ],
    "in two languages": [
        report(0, BRIBES, "corruption/charged"),
        report(40, "[Zorvex] soll in [Nigeria] Beamte geschmiert haben.", "corruption/alleged", language="de"),
    ],
    "in two languages, with no other name": [
        report(0, "[Zorvex] recalled kettles that catch fire.", "safety/established"),
        report(1, "[Zorvex] rappelle des bouilloires.", "safety/established", language="fr"),
    ],
    "with a bare follow-up": [
        report(0, BRIBES, "corruption/charged"),
        report(300, "[Zorvex] was cleared of bribery after a lengthy trial.", "other crime/cleared"),
    ],
    "of two types in one sentence": [
        report(0, "[Zorvex] was sued for harassing its drivers.", "lawsuit/charged", "misconduct/charged")
    ],
    "by its figure": [
        report(
            0,
            "[Zorvex] will pay $25 million to end a suit by [Norvik] over a suspended account.",
            "lawsuit/established",
        ),
        report(
            150,
            "It follows the $25m deal that [Zorvex] struck with [Tom Vale] in winter, on his account.",
            "lawsuit/established",
        ),
    ],
    "a recall typed as an order": [
        report(0, "[Zorvex] recalled kettles that catch fire.", "safety/established"),
        report(1, "[Zorvex] was told to take its kettles off the shelves.", "regulatory/established"),
    ],
    "a recall whose size is rounded": [recall(0, "694,304", "tyre lights"), recall(20, "nearly 700K", "tyre lights")],
    "a recall counted in two ways at once": [recall(0, "376,000", "steering"), recall(1, "1.2 million", "steering")],
    "in other words on one day": [
        report(0, "[Zorvex] lost the details of its savers to hackers.", "cyber/established"),
        report(1, "[Zorvex] confirmed that a cyberattack exposed records.", "cyber/established"),
    ],
    "a person's sentence": [
        report(0, "[Ana Brook] was charged with embezzling from a charity.", "fraud/charged"),
        report(200, "[Ana Brook] was jailed for stealing.", "other crime/established"),
    ],
    "of a person": [
        report(0, "[Ana Brook] was arrested over missing pension savings.", "other crime/charged"),
        report(200, "[Ana Brook], a former trustee, was jailed for looting a pension fund.", "fraud/established"),
    ],
}
TWO = {
    "suits": [
        report(0, "[Zorvex] was sued by animators over unpaid overtime.", "lawsuit/charged", story="s"),
        report(0, "[Zorvex] was sued by a novelist who says it copied her plot.", "lawsuit/charged", story="s"),
    ],
    "short suits": [
        report(0, "[Zorvex] sued over wages", "lawsuit/charged"),
        report(1, "[Zorvex] settles copyright lawsuit", "lawsuit/established"),
    ],
    "recalls": [
        report(0, "[Zorvex] recalls 5,000 kettles over a fire risk.", "safety/established", story="s"),
        report(2, "[Zorvex] recalls prams over a risk of choking.", "safety/established", story="s"),
    ],
    "recalls under one title": [recall(0, "700,000", "tyre lights"), recall(7, "375,000", "steering")],
    "recalls of millions under one title": [recall(0, "1.2 million", "brakes"), recall(60, "850K", "doors")],
    "bribes": [
        report(0, BRIBES, "corruption/charged"),
        report(3, "[Zorvex] was cleared of bribing doctors in [Brazil] for hospital contracts.", "corruption/cleared"),
    ],
    "bribes, in two languages": [
        report(0, BRIBES, "corruption/charged"),
        report(1, "[Zorvex] soll in [Brasilien=Brazil] Ärzte bestochen haben.", "corruption/alleged", language="de"),
    ],
    "fines by one regulator": [
        report(
            0, "[Zorvex] was fined by the [European Commission] for fixing cement prices.", "regulatory/established"
        ),
        report(
            5, "[Zorvex] was fined by the [European Commission] for tracking children online.", "regulatory/established"
        ),
    ],
    "a bankruptcy and its cause": [
        report(0, "[Zorvex] went bankrupt amid opioid suits.", "distress/established", "lawsuit/charged")
    ],
    "a breach and the suit over it": [
        report(0, "[Zorvex] lost patients' files to hackers.", "cyber/established"),
        report(2, "[Zorvex] was sued over the patients' files that it lost.", "lawsuit/charged"),
    ],
    "a recall and a crime beside it": [
        report(0, "[Zorvex] recalled vans amid an arson inquiry.", "safety/established", "terrorism/established")
    ],
    "breaches of two sizes": [
        report(0, "[Zorvex] lost the files of 4,500 drivers to hackers.", "cyber/established"),
        report(1, "[Zorvex] said that malware exposed 870 passports.", "cyber/established"),
    ],
    "a person's charge and an acquittal of something else": [
        report(0, "[Ana Brook] was charged with embezzling from a charity.", "fraud/charged"),
        report(200, "[Ana Brook] was acquitted of speeding.", "other crime/cleared"),
    ],
    "crimes of a person": [
        report(0, "[Ana Brook] was charged with drunk driving.", "other crime/charged", story="s"),
        report(2, "[Ana Brook] was charged with insider trading in mining shares.", "fraud/charged", story="s"),
    ],
}


@pytest.mark.parametrize("case", ONE)
def test_reports_of_one_matter_are_joined(case):
    assert len(filed(ONE[case])[0]) == 1


@pytest.mark.parametrize("case", TWO)
def test_unrelated_matters_stay_apart(case):
    assert filed(TWO[case])[1] == [0, 1]
    assert len(gathered(signatures([*TWO[case], TWO[case][0]]))) == 2


def test_a_report_joins_what_later_news_shows_to_be_one_matter():
    documents = [
        report(0, "[Zorvex] was raided over invoices from a consultant in [Lagos].", "corruption/investigated"),
        report(
            30, "[Zorvex] was charged with bribery over ports, cranes and dredging in [Nigeria].", "corruption/charged"
        ),
        report(
            60,
            "[Zorvex] said a [Lagos] consultant's invoices hid bribes for ports, cranes and dredging in [Nigeria].",
            "corruption/established",
        ),
    ]
    assert filed(documents)[1] == [0, 1, 1]
    assert [(matter.stage, own) for matter, own in gathered(signatures(documents))] == [("established", [0, 1, 2])]


def test_among_hundreds_of_matters_a_finding_is_compared_with_few_and_still_finds_its_own(monkeypatch):
    things = ["".join(letters) + "ware" for letters in product("bcdfgh", repeat=3)]
    suits = [(f"[Zorvex] was sued by [{each.title()}] over {each}.", "lawsuit/charged") for each in things]
    findings = signatures(report(10 * at, *suit) for at, suit in enumerate(suits * 2))
    compared, likeness = [], matters._likeness
    monkeypatch.setattr(matters, "_likeness", lambda *pair: compared.append(pair) or likeness(*pair))
    assert [own for _, own in gathered(findings)] == [[at, at + len(things)] for at in range(len(things))]
    assert len(compared) < 20 * len(findings)


def test_a_follow_up_goes_to_its_own_matter():
    outcome = report(400, "A court convicted [Zorvex] over the [Nigeria] port deals.", "other crime/established")
    known, places = filed([*TWO["bribes"], outcome])
    assert places == [0, 1, 0]
    assert [matter.stage for matter in known] == ["established", "cleared"]


def test_documents_with_no_risk_are_compared_without_the_partys_name():
    texts = [
        "[Zorvex] opens a theme park in [Dubai].",
        "[Zorvex] raises streaming prices.",
        "A park for [Zorvex] in [Dubai].",
    ]
    known, documents = [], [report(0, text, story="s") for text in texts]
    assert [file_under(known, signature(each, each.entities[0]))[0] for each in documents] == [0, 1, 0]


def step(day, stage, where):
    """A report of the one case: in its headline, its opening, or in passing."""
    text = f"{FILLER if where == 'passing' else ''}On day {day + 100}, {BRIBES}"
    sentence = {"headline": "title", "opening": 0, "passing": 4}[where]
    return report(day, text, f"corruption/{stage}/{sentence}", title=f"[Zorvex] and the ports, part {day}")


@pytest.mark.parametrize(
    ("steps", "latest"),
    [
        ("0 alleged opening, 30 charged passing", "charged"),
        ("0 charged opening, 30 investigated headline", "charged"),
        ("0 charged opening, 30 cleared opening, 90 charged passing", "cleared"),
        ("0 charged opening, 30 cleared opening, 90 charged opening", "cleared"),
        ("0 charged opening, 30 cleared headline, 31 charged headline", "cleared"),
        ("0 charged opening, 30 established opening, 90 charged headline", "established"),
        ("0 established opening, 30 cleared passing", "established"),
        ("0 established opening, 30 cleared opening, 90 established passing", "cleared"),
        ("0 charged headline, 1 cleared passing", "charged"),
        ("0 charged headline, 1 established passing", "charged"),
        ("0 investigated opening, 30 cleared opening, 300 charged headline", "charged"),
        ("0 established headline, 0 cleared opening", "established"),
        ("0 established opening, 0 cleared headline", "cleared"),
        ("0 established opening, 90 cleared headline, 200 charged headline, 300 established passing", "charged"),
        ("0 established opening, 90 cleared headline, 200 charged headline, 300 established opening", "established"),
        ("0 cleared opening, 300 established opening", "established"),
        ("90 cleared opening, 0 established headline", "cleared"),
        ("90 charged headline, 0 cleared headline", "charged"),
        (", ".join(["0 established opening"] * 5) + ", 90 cleared headline", "established"),
        (", ".join(["0 established opening"] * 5) + ", 90 cleared headline, 91 cleared opening", "cleared"),
    ],
)
def test_the_latest_stage(steps, latest):
    documents = [step(int(day), stage, where) for day, stage, where in map(str.split, steps.split(", "))]
    assert [matter.stage for matter in filed(documents)[0]] == [latest]


def test_a_doubtful_finding_never_sets_the_stage_of_a_sure_one():
    sure, doubtful = step(0, "charged", "passing"), step(0, "established", "headline")
    doubtful.risks[0].score = 0.5
    assert [filed(order)[0][0].stage for order in ([sure, doubtful], [doubtful, sure])] == ["charged"] * 2


def test_a_headline_that_asks_sets_no_stage():
    asking = report(30, BRIBES, "corruption/established/title", title="Will [Zorvex] be convicted? What to know")
    assert [matter.stage for matter in filed([step(0, "charged", "opening"), asking])[0]] == ["charged"]


def test_the_end_of_a_suit_does_not_clear_a_crime():
    known, _ = filed([report(0, BRIBES, "corruption/charged"), report(3, BRIBES, "lawsuit/cleared")])
    assert [matter.stage for matter in known] == ["charged"]


WORDS = ["kettles", "ports", "[Nigeria]", "[Brazil]", "wages", "bribes", "5,000", "said", "cement", "|"]
FINDINGS = st.builds(
    lambda day, words, kind, stage: report(day, f"[Zorvex] {' '.join(words)} too.", f"{kind}/{stage}"),
    st.integers(0, 400),
    st.lists(st.sampled_from(WORDS), max_size=6),
    st.sampled_from(get_args(RiskType)),
    st.sampled_from(get_args(RiskStage)),
)


@given(st.lists(FINDINGS, min_size=1, max_size=12))
def test_invariants(documents):
    documents = sorted(documents, key=lambda each: each.written)
    known, places = filed(documents)
    groups = gathered(signatures(documents))
    assert sorted(at for _, own in groups for at in own) == list(range(len(documents)))
    # A report may join what an alert told apart, and never parts what it told as one.
    assert sum(len({places[at] for at in own}) for _, own in groups) == len(known)
    for matter, members in groups:
        own = [documents[at] for at in members]
        times = [each.written.timestamp() for each in own]
        assert (matter.first, matter.last) == (min(times), max(times))
        assert matter.types == {each.risks[0].type for each in own}
        assert "distress" not in matter.types or len(matter.types) == 1
        stages = {each.risks[0].stage for each in own}
        assert matter.stage in stages
        if "cleared" not in stages:
            assert matter.stage == max(stages, key=get_args(RiskStage).index)

    # A copy is never news.
    again, _ = filed([*documents, documents[-1]])
    assert [matter.stage for matter in again] == [matter.stage for matter in known]

    # What is saved holds no text, and is all that the rule needs.
    saved = msgspec.json.encode(known)
    assert not any(word in saved.lower() for word in (b"zorvex", b"kettle", b"nigeria"))
    assert msgspec.json.decode(saved, type=list[Outline]) == known
