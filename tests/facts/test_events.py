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
    ("A 6.2 quake struck 40 km south of {S}.", "earthquake", {"magnitude": "6.2", "location": "Selwyn"}),
    ("An earthquake in {S} killed 12 people.", "earthquake", {"location": "Selwyn"}),
    ("The quake, which had a magnitude of 6.9, was felt in {S}.", "earthquake",
     {"magnitude": "6.9", "location": "Selwyn"}),
    ("{O} to buy {K} for $2 billion", "acquisition", DEAL | {"price": "$2 billion"}),
    ("{O} paid $3 billion for {K}.", "acquisition", DEAL | {"price": "$3 billion"}),
    ("{K} was sold to {O}.", "acquisition", DEAL),
    ("In a $2bn deal, {O} bought drugmaker Kestrel.", "acquisition", DEAL | {"price": "$2bn"}),
    ("{O}'s $9m takeover of {K} was completed.", "acquisition", DEAL | {"price": "$9m"}),
    ("{A} named CEO of {O}", "appointment", POST),
    ("{A} will succeed {B} as chief executive of {O}.", "appointment", POST),
    ("{A} joins {O} as finance director.", "appointment", POST),
    ("The board of {O} has appointed {A} to lead the company.", "appointment", POST),
    ("{O} said that {A} has been appointed chairman.", "appointment", POST),
    ("{O} boss {A} to step down", "resignation", POST),
    ("{O} boss {A} quits", "resignation", POST),
    ("{O} said its chief executive, {A}, had resigned.", "resignation", POST),
    ("{O} announced the resignation of {A}.", "resignation", POST),
    ("The chairman of {O}, {A}, resigned.", "resignation", POST),
    ("Carmaker {O} to cut 900 jobs", "layoffs", {"company": "Orvane", "count": "900"}),
    ("About 500 workers were laid off by {O}.", "layoffs", {"company": "Orvane", "count": "500"}),
    ("{O} plans to cut 80 jobs.", "layoffs", {"company": "Orvane", "count": "80"}),
    ("{O} fired 70 employees.", "layoffs", {"company": "Orvane", "count": "70"}),
    ("{O} laid off 20 welders.", "layoffs", {"company": "Orvane", "count": "20"}),
    ("{O} will reduce its workforce by 5,000.", "layoffs", {"company": "Orvane", "count": "5,000"}),
    ("{O} fined $1m over leak", "fine", {"party": "Orvane", "amount": "$1m"}),
    ("Regulators hit {O} with a $1m fine.", "fine", {"party": "Orvane", "amount": "$1m"}),
    ("A fine of 9,000 euros was imposed on {O}.", "fine", {"party": "Orvane", "amount": "9,000 euros"}),
    ("{O} was handed a fine of about $2 million.", "fine", {"party": "Orvane", "amount": "$2 million"}),
    ("{O} was fined for the spill in {S} in [t 2012].", "fine", {"party": "Orvane"}),
    ("A court declared {O} bankrupt.", "bankruptcy", {"company": "Orvane"}),
    ("{O} entered administration.", "bankruptcy", {"company": "Orvane"}),
    ("{O} hit by cyberattack", "cyberattack", {"victim": "Orvane"}),
    ("{O} said hackers had stolen its files.", "cyberattack", {"victim": "Orvane"}),
    ("A ransomware gang attacked {O}.", "cyberattack", {"victim": "Orvane"}),
    ("{O} halted production after a cyberattack.", "cyberattack", {"victim": "Orvane"}),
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
        "Investors want {O} to cut 500 jobs.",
        "{O} to buy {K}?",
        "{O} will buy {K}, one analyst predicts.",
        "{O} bought {K}, according to a false report.",
        "Reports that {A} resigned were denied.",
        "{A} bought {O} at $120 a share.",
        "{O} paid $3 million for {K} software.",
        "{O} hacked {K}.",
        "He assumed that {O} had been hacked.",
        "Word that {A} had resigned turned out not to be true.",
        "{O} seeks bankruptcy advice.",
        "Officials warned of a cyberattack on {O}.",
        "A cyberattack on {O} is unlikely.",
        "A magnitude 7 earthquake in {S} would kill thousands.",
        "An earthquake hit {S} politics.",
        "A court ordered {O} to pay $2 million in damages.",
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
