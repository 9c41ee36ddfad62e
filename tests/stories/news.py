"""Made-up news, and a way to give it to the stories stage."""

import random

from hermes.messages.features import AnnotatedDocument
from hermes_nlp.analysis import Analysis
from hermes_nlp.features import story_features
from hermes_nlp.text.tokens import tokenise
from tests.documents import at, tagged

FERRY = """The ferry Marigold ran aground off Port Selwyn on Tuesday with 212 passengers aboard, the coastguard said.
Lifeboats from three harbours took everyone to shore before dark, and two people were treated for cuts. The vessel,
run by Selwyn Lines, struck the Kettle Reef in thick fog shortly after leaving the quay. Divers will inspect the hull
on Wednesday, and a salvage tug is on its way from Halden. Investigators have taken the voyage recorder and will
interview the master, who has worked the route for eleven years. Sailings to the outer islands are suspended until
further notice, which leaves farmers there without a way to bring their lambs to market."""
FERRY_AGAIN = """Passengers described a grinding noise as the Marigold hit Kettle Reef. All 212 people on the Selwyn
Lines ferry were rescued by lifeboats, according to the coastguard in Port Selwyn, where fog had cut visibility to a
few metres. Nobody was badly hurt. The company apologised and promised refunds, while islanders asked how long they
would be cut off. A tug should reach the stranded ferry overnight, but salvage experts doubt that she can be refloated
before the next spring tide."""
RETOLD = {
    "de": "Die Fähre Marigold ist im Nebel auf ein Riff gelaufen. Rettungsboote brachten alle 212 Passagiere an Land, "
    "teilte die Küstenwache mit. Taucher sollen den Rumpf untersuchen.",
    "fr": "Le ferry Marigold a heurté un récif dans le brouillard. Les 212 passagers ont été ramenés au port, selon "
    "les garde-côtes de Selwyn. Des plongeurs vont inspecter la coque.",
    "es": "El ferry Marigold chocó contra un arrecife en medio de la niebla. Los 212 pasajeros llegaron a salvo al "
    "puerto de Selwyn, y unos buzos van a inspeccionar el casco.",
    "it": "Il traghetto Marigold ha urtato uno scoglio nella nebbia. I 212 passeggeri sono stati portati a riva a "
    "Selwyn, e i sommozzatori ispezioneranno lo scafo.",
}
BANK = """Orvane Bank raised its savings rates on Tuesday and said that mortgage lending had doubled in a year. Its
chief executive, Ilse Varnhagen, told shareholders that deposits were growing faster than at any rival, and that the
dividend would rise by a fifth. Analysts had expected less. The lender also plans twelve branches in the north,
bucking a long retreat from the high street, and will replace the accounting software that failed twice last winter.
Its shares closed four per cent higher."""
BOILERPLATE = """Sign up for the morning briefing from the Halden Courier, and never miss what matters. Our journalism
is paid for by readers like you. All rights reserved."""


def annotated(name, text="", day="2025-03-04", **fields):
    document = tagged(name, text, published=at(f"{day}T09:00Z"), **fields)
    if document.deleted:
        return AnnotatedDocument(document=document)
    features = story_features(Analysis(document, tokenise(text, document.title)))
    return AnnotatedDocument(document=document, features=features)


def gibberish(seed, words=200):
    """A text that shares no word with any other."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijklmnopqrtuvwxyz", k=7)) for _ in range(words))


def assign(grouper, *items):
    grouper.assign(items)
    return [item.document for item in items]
