"""The index keys of a document's risks, events and quotations: alone, and tied to each key of their party."""

from collections.abc import Iterator

from hermes.messages import Entity, Role, TaggedDocument
from hermes.names.spotting import Names
from hermes.query.choices import QUOTATION
from hermes.query.keys import SPOKE, WRONG_RISK, key, risk_keys, tied_key

_ONLOOKERS = ("authority", "attacker")  # An event does not befall those in these roles.


def matter_keys(document: TaggedDocument, names: Names) -> Iterator[str]:
    for risk in document.risks:
        parties = names.keys_of(document.entities[risk.entity])
        for each in risk_keys(risk):
            yield from (each, *(tied_key(party, each) for party in parties))
    for risk in document.wrong_risks:  # Only screening looks for these, so that a verdict can be seen and undone.
        yield from (tied_key(party, WRONG_RISK) for party in names.keys_of(document.entities[risk.entity]))
    yield from [key("has", QUOTATION)] if document.quotations else []
    for speaker in {quotation.entity for quotation in document.quotations if quotation.entity is not None}:
        yield from (tied_key(party, SPOKE) for party in names.keys_of(document.entities[speaker]))
    for event in document.events:
        yield (each := key("event", event.type))
        for role in event.roles:
            if role.role not in _ONLOOKERS:
                yield from (tied_key(party, each) for party in _player_keys(document, names, role))


def _player_keys(document: TaggedDocument, names: Names, role: Role) -> Iterator[str]:
    for keys, start, end, _ in names.in_title if role.in_title else names.in_text:
        if start < role.end and role.start < end:
            yield from keys
    for mention in filter(role.overlaps, document.mentions):
        if entity := _entity_called(document, document.name_of(mention)):
            yield from names.keys_of(entity)


def _entity_called(document: TaggedDocument, name: str) -> Entity | None:
    """A bare surname that is not linked has a shorter name than its entity."""
    same = [entity for entity in document.entities if entity.name == name]
    longer = [entity for entity in document.entities if not entity.linked and f" {name} " in f" {entity.name} "]
    return same[0] if same else longer[0] if len(longer) == 1 else None
