import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.facts.marking import annotate, events
from tests.facts.test_relations import NAMES

DEAL = {"buyer": "Orvane", "target": "Kestrel"}
POST = {"person": "Ana", "organisation": "Orvane"}

STATED = [
    ("A magnitude 6.1 earthquake struck off the coast of {S} on [t Monday].", "earthquake",
     {"magnitude": "6.1", "location": "Selwyn", "time": "Monday"}),
    ("A strong quake measuring 7.2 on the Richter scale shook northern {S}.", "earthquake",
     {"magnitude": "7.2", "location": "Selwyn"}),
    ("{S} was hit by a 5.0-magnitude earthquake.", "earthquake", {"magnitude": "5.0", "location": "Selwyn"}),
    ("{O} acquired {K} for $2.5 billion in [t May].", "acquisition", DEAL | {"price": "$2.5 billion", "time": "May"}),
    ("{O} said on [t Monday] it has agreed to buy its smaller rival {K} in a €40m deal.", "acquisition",
     DEAL | {"price": "€40m", "time": "Monday"}),
    ("{O}, based in {S}, agreed [t yesterday] to buy {K}.", "acquisition", DEAL | {"time": "yesterday"}),
    ("{K}, which was set up in [t 1990], was bought by {O}.", "acquisition", DEAL),
    ("On [t Friday], {O} completed its takeover of {K}.", "acquisition", DEAL | {"time": "Friday"}),
    ("{O} has appointed {A} as its new chief executive.", "appointment", POST),
    ("{A} was named chairman of {O} on [t Monday].", "appointment", POST | {"time": "Monday"}),
    ("{A} has been appointed as {O}'s finance director.", "appointment", POST),
    ("{A} resigned as chief executive of {O}.", "resignation", POST),
    ("{O} chairman {A} stepped down on [t Friday] after a row.", "resignation", POST | {"time": "Friday"}),
    ("{A}, the head of {O}, has resigned.", "resignation", POST),
    ("{A} announced her resignation from {O}.", "resignation", POST),
    ("{O} laid off 1,200 workers in {S}.", "layoffs", {"company": "Orvane", "count": "1,200", "location": "Selwyn"}),
    ("{O} said it would cut about 300 jobs.", "layoffs", {"company": "Orvane", "count": "300"}),
    ("[p Fabrik] said it will lay off 30 staff.", "layoffs", {"company": "Fabrik", "count": "30"}),
    ("{O} is laying off 10% of its workforce.", "layoffs", {"company": "Orvane", "count": "10%"}),
    ("{O} was fined £3 million for misleading savers.", "fine", {"party": "Orvane", "amount": "£3 million"}),
    ("The {K} fined {O} 5 million euros on [t Monday].", "fine",
     {"party": "Orvane", "amount": "5 million euros", "time": "Monday"}),
    ("{O} agreed to pay a $90,000 penalty.", "fine", {"party": "Orvane", "amount": "$90,000"}),
    ("{O} filed for [x Chapter 11] bankruptcy protection in {S} on [t Sunday].", "bankruptcy",
     {"company": "Orvane", "location": "Selwyn", "time": "Sunday"}),
    ("{O} has gone into administration.", "bankruptcy", {"company": "Orvane"}),
    ("{O} was hit by a ransomware attack [t last week].", "cyberattack", {"victim": "Orvane", "time": "last week"}),
    ("Hackers breached {O}'s systems.", "cyberattack", {"victim": "Orvane"}),
    ("A cyberattack on {O} shut its branches.", "cyberattack", {"victim": "Orvane"}),
    ("Though it did not say why, {O} declared bankruptcy.", "bankruptcy", {"company": "Orvane"}),
]  # fmt: skip


@pytest.mark.parametrize(("text", "kind", "roles"), STATED)
def test_a_stated_event_is_found_with_its_roles(text, kind, roles):
    assert events(annotate(text.format(**NAMES))) == [(kind, roles)]


@pytest.mark.parametrize(
    "text",
    [
        "{O} did not acquire {K}.",
        "{O} could buy {K} for $2 billion.",
        "{O} is in talks to buy {K}.",
        "{O} denied reports that {A} resigned.",
        "If {O} buys {K}, prices will rise.",
        "Analysts expect that {O} will cut 500 jobs.",
        "{O} will cut 500 jobs unless sales recover.",
        "Critics urged {O} to cut 500 jobs.",
        "Has {A} resigned?",
        "When {O} buys {K}, it will lead the market.",
        "{A} said she would resign rather than sign.",
        "No cyberattack on {O} took place.",
        "{O} averted a cyberattack on {K}.",
        "A magnitude 8 earthquake could strike {S}.",
        "The bridge is built to withstand a magnitude 8 earthquake.",
        "A political earthquake shook {S}.",
        "The verdict was an earthquake that shook {S}.",
        "{O} is morally bankrupt.",
        "{A} resigned herself to defeat.",
        "{A} stepped down from the stage.",
        "A lawyer for {A} resigned.",
        "{O} bought {K} shares.",
        "{O} bought {K}'s argument.",
        "{A} took over {O} as its chief.",
        "{A} was elected president.",
        "{A} was named in the lawsuit.",
        "{O} is doing fine.",
        "{O} cut prices by 10%.",
    ],
)
def test_what_is_denied_supposed_or_figurative_gives_none(text):
    assert events(annotate(text.format(**NAMES))) == []


def test_two_quakes_in_neighbouring_sentences_stay_two():
    text = "A magnitude 6.1 quake hit [l Selwyn]. A magnitude 4.4 quake hit [l Halden]."
    assert [roles["location"] for _, roles in events(annotate(text))] == ["Selwyn", "Halden"]


def test_a_time_from_another_clause_is_not_taken():
    text = "[p Ana] resigned, weeks after she was hired in [t May]."
    assert events(annotate(text)) == [("resignation", {"person": "Ana"})]


_PIECES = [word for text, *_ in STATED for word in text.format(**NAMES).replace("[t ", "").split() if "]" not in word]


@given(st.lists(st.sampled_from([piece for piece in _PIECES if "[" not in piece] + [*NAMES.values(), "\n\n"])))
def test_roles_and_sentences_always_lie_in_the_text(pieces):
    document = annotate(" ".join([*pieces, "[o Orvane] went bankrupt", *pieces]), title="Hackers hit a bank")
    for event in document.events:
        assert event.sentence < len(document.sentences)
        assert all(0 <= role.start < role.end <= len(document.text) for role in event.roles)
