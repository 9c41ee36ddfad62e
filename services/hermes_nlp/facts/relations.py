"""Relations between two names in one sentence."""

from hermes.messages import Mention, Relation
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.matching import Statement
from hermes_nlp.facts.symbols import Spelling

_NATIONALITY_ENDINGS = ("an", "ish", "ese", "ch", "i", "ek", "ic", "ss")


def find_relations(analysis: Analysis, spelling: Spelling, statements: list[Statement]) -> list[Relation]:
    """A pattern marks one ``head`` and one ``tail``. Further ones, in a list of names, are ``head2`` or ``tail2``."""
    found = set()
    for rule, match in statements:
        heads: list[int] = []
        tails: list[int] = []
        for role, (start, _) in match.roles.items():
            (heads if role.startswith("head") else tails).append(spelling.mention_at(start))
        sentence = spelling.sentence.item(match.start)
        found.update([(sentence, head, tail, rule.name) for head in heads for tail in tails])
    entity, document = analysis.mention_entities.item, analysis.document
    return [
        Relation(name, head, tail, sentence)
        for sentence, head, tail, name in sorted(found)
        if entity(head) != entity(tail) and not _is_adjective(document.mentions[tail], document.text)
    ]


def _is_adjective(mention: Mention, text: str) -> bool:
    """The linker takes "Swedish" to Sweden, but "in Swedish" and "a Swedish UN envoy" place nobody there."""
    if mention.type != "place" or not mention.entity:
        return False
    words = text[mention.start : mention.end]
    return words.endswith(_NATIONALITY_ENDINGS) and words not in mention.entity
