"""Relations between two names in one sentence."""

from hermes.messages import Mention, Relation
from hermes_nlp.analysis import Analysis
from hermes_nlp.facts.matching import Matcher
from hermes_nlp.facts.rules import Rules
from hermes_nlp.facts.symbols import Spelling

_NATIONALITY_ENDINGS = ("an", "ish", "ese", "ch", "i", "ek", "ic", "ss")


class RelationFinder:
    """A pattern marks one ``head`` and one ``tail``. Further ones, in a list of names, are ``head2`` or ``tail2``."""

    def __init__(self, rules: Rules) -> None:
        self._matcher = Matcher(rules, rules.relations)

    def find(self, analysis: Analysis, spelling: Spelling) -> list[Relation]:
        found = set()
        for rule, match in self._matcher.matches(spelling.text):
            ends: dict[str, list[int]] = {"head": [], "tail": []}
            for role, group in match.re.groupindex.items():
                if (place := match.start(group)) >= 0:
                    ends[role[:4]].append(spelling.item.item(place))
            sentence = spelling.sentence.item(match.start())
            found.update([(sentence, head, tail, rule.name) for head in ends["head"] for tail in ends["tail"]])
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
