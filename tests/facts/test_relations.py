import pytest

from tests.facts.marking import annotate, relations

NAMES = {"A": "[p Ana]", "B": "[p Ben]", "O": "[o Orvane]", "K": "[o Kestrel]", "S": "[l Selwyn]"}

STATED = {
    ("Ana", "spouse", "Ben"): [
        "{A} married {B} in [t 1994].",
        "{A} and {B} tied the knot.",
        "{A} married her boyfriend, {B}.",
        "{A} is {B}'s wife.",
        "{A} lives in {S} with her husband, {B}.",
        "{A} is married to waitress {B}.",
        "{A} is married to the painter {B}.",
        "{A} has been married to {B} for years.",
        "{A} and {B} were married in {S}.",
        "{A}'s husband, {B}, did not comment.",
        "{A} and her husband {B} run a farm.",
        "{A}, 54, the widow of {B}, spoke first.",
    ],
    ("Ana", "child", "Ben"): [
        "{B} is the son of {A}.",
        "{A}’s eldest son {B} took over.",
        "{A}, the mother of {B}, wept.",
        "{B} was born in [t 1980] to {A}.",
        "{B}'s mother is {A}.",
        "{A} gave birth to a son, {B}.",
        "{A} handed control to her son {B}.",
        "{B}, whose mother is {A}, won.",
    ],
    ("Ana", "employer", "Orvane"): [
        "{A} works for {O}.",
        "{A} works as a baker at {O}.",
        "{O} spokeswoman {A} would not say.",
        "{O}'s chief financial officer, {A}, left early.",
        "Prices will rise, said {A}, a senior economist at {O}.",
        "{A}, a glaciologist with {O}, disagreed.",
        "{A}, assistant news director for {O}, agreed.",
        "{A} is the chief executive of {O}.",
        "{A}, an {O} engineer, found the fault.",
        "{A} of {O} was there.",
        "{A} has been working at {O} for years.",
        "{A} joined {O} in [t 2015].",
        "{O} named {A} its finance director.",
        "The head of {O}, Dr. {A}, spoke.",
        "{A} at the {O} says so.",
        "{A} joined {O} as an analyst.",
    ],
    ("Orvane", "headquarters location", "Selwyn"): [
        "{O} is headquartered in {S}.",
        "{O}, which is based in {S}, grew.",
        "The {S}-based lender {O} grew.",
        "{O}, a lender based in {S}, may close.",
        "Crowds gathered at {O}'s {S} headquarters.",
        "{O} has its headquarters in {S}.",
        "The headquarters of {O} are in {S}.",
        "Based in {S}, {O} grew.",
        "{O} moved its headquarters to {S}.",
    ],
    ("Orvane", "founded by", "Ana"): [
        "{O} was founded by {A}.",
        "{O} was founded in [t 1998] by {A}.",
        "{A} founded {O} in a garage.",
        "{A}, who co-founded {O}, retired.",
        "{O} co-founder {A} retired.",
        "Founded in [t 2002] by {A}, {O} grew.",
        "{A} started {O} in a shed.",
        "{A} is one of the founders of {O}.",
    ],
    ("Orvane", "owned by", "Kestrel"): [
        "{O} is owned by {K}.",
        "{K} owns {O}.",
        "{O} belongs to {K}.",
        "{O} is a {K} subsidiary.",
        "{K}, {O}'s parent company, grew.",
        "{O}, a wholly owned subsidiary of {K}, grew.",
        "{O}'s parent company, {K}, grew.",
    ],
    ("Ana", "member of", "Orvane"): [
        "{A} is a member of {O}.",
        "{A}, a founding member of the {O}, agreed.",
        "{A} sits on the board of {O}.",
        "{A} joined the {O} in [t 1997].",
    ],
}


@pytest.mark.parametrize(("text", "relation"), [(text, key) for key, texts in STATED.items() for text in texts])
def test_a_stated_relation_is_found(text, relation):
    assert relations(annotate(text.format(**NAMES))) == [relation]


@pytest.mark.parametrize(
    "text",
    [
        "{A} never married {B}.",
        "{A} is not married to {B}.",
        "{A} may marry {B}.",
        "If {A} married {B}, the farms would be joined.",
        "Had {A} married {B}, she would be rich.",
        "{A} denied that she is the wife of {B}.",
        "It is not true that {A} founded {O}.",
        "Is it true that {K} owns {O}?",
        "The claim that {A} works for {O} is false.",
        "{A} no longer works for {O}.",
        "{A} would be the chief executive of {O}.",
        "{A} married {B}'s sister.",
        "A cousin of {A} married {B}.",
        "{A}, the wife of {B} adviser [p Carl]'s rival, left.",
        "{A} is the father of modern {O}.",
        "{A} owns {O} shares.",
        "{K} owned {O} on [t Saturday].",
        "{A} said she met her husband {B}'s aunt.",
        "Prices at {O} rose during President {A}'s term.",
        "They met {A} at the {O}.",
        "Goods from non-{O} member {S} pay duty.",
        "{A}, a student at {O}, agreed.",
        "{A}, a critic of {O}, agreed.",
        "{O} accused President {A} of lying.",
        "As {O} director, {A} chose {B}.",
        "She told {O} President {A} was wrong.",
        "{S} ({O}) - Prices rose.",
        "({O}) President {A} spoke.",
        "In {S} {O} opened a shop.",
        "It was read by an envoy of {O} in [l Swedish=Sweden].",
    ],
)
def test_what_is_denied_supposed_or_said_of_another_gives_none(text):
    assert relations(annotate(text.format(**NAMES))) == []


def test_a_relation_has_its_sentence_of_the_body():
    document = annotate("It rained. [p Ana] and [p Ben] founded [o Orvane].", title="A wet day. A new bank")
    assert [(relation.tail, relation.sentence) for relation in document.relations] == [(0, 1), (1, 1)]


def test_other_languages_get_no_english_guess():
    document = annotate("[p Ana] married [p Ben]. [o Orvane] filed for bankruptcy.", language="nl")
    assert (document.relations, document.events, document.summary) == ([], [], [0, 1])
