"""The steps from a document's tokens to its links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hermes_nlp.kb import KnowledgeBase
from hermes_nlp.kernels import Floats, Ints
from hermes_nlp.linking.ballot import MOST_CANDIDATES, Ballot
from hermes_nlp.linking.links import Identity, identify
from hermes_nlp.linking.models import Models
from hermes_nlp.linking.names import NameTable
from hermes_nlp.linking.naming import read_names
from hermes_nlp.linking.ranker import rank
from hermes_nlp.linking.spots import impose, target_spots
from hermes_nlp.linking.spotting import find_spots
from hermes_nlp.linking.units import Units
from hermes_nlp.linking.voting import Mode, vote
from hermes_nlp.text.characters import FOLDED
from hermes_nlp.text.tokens import Tokens

if TYPE_CHECKING:
    from hermes_nlp.linking.own import OwnEntities, Rules

THRESHOLD = 0.5
MODE: Mode = "minhash"

_NO_KEYS = np.empty(0, np.uint64)


class Reading(NamedTuple):
    """Everything that the linker made of one document."""

    spots: Ints
    owners: Ints
    """For each spot, the place of its name."""
    names: NameTable
    ballot: Ballot
    votes: Floats
    features: Floats
    chances: Floats
    rules: "dict[int, Rules]"
    """What the user said of the names, by their places."""


@dataclass(frozen=True)
class Linker:
    """Links the documents of one language."""

    base: KnowledgeBase
    models: Models
    own: "OwnEntities | None" = None
    finds_names: bool = True
    """The name finder knows only English."""
    uses_base: bool = True
    """False if the knowledge base is for another language, and so serves only the user's own entities."""
    threshold: float = THRESHOLD
    mode: Mode = MODE
    most_candidates: int = MOST_CANDIDATES

    @cached_property
    def identify(self) -> Callable[[int], Identity]:
        """The news keeps returning to the same few thousand entities, so the latest are kept."""
        return lru_cache(maxsize=2**14)(self.own.identify if self.own else partial(identify, self.base))

    def read(self, tokens: Tokens, targets: Sequence[tuple[int, int]] = ()) -> Reading:
        base, own, spots = self.base, self.own, self._spot(tokens, targets)
        tables = (base.name_tables, base.entity_tables)
        bound = own.bound if own else _NO_KEYS
        most = self.most_candidates if self.uses_base else 0
        names, owners, columns = read_names(tokens.arrays, FOLDED, tokens.body_token, spots, *tables, bound, most)
        ballot, rules = Ballot(*columns), {}
        if own:
            rules = own.rules_for(names, tokens.text)
            ballot = own.amend(ballot, rules)
        votes = vote(ballot, base.graph, base.pages, self.mode)
        features, chances = rank(
            names, ballot, votes, tokens.arrays.word, *tables, self.models.ranker, float(self.threshold)
        )
        if own:
            own.overrule(names, rules, ballot, votes)
        return Reading(spots, owners, names, ballot, votes, features, chances, rules)

    def _spot(self, tokens: Tokens, targets: Sequence[tuple[int, int]]) -> Ints:
        tables = (self.base.name_tables, self.models.lexicon, self.models.name_weights)
        choices = (self.finds_names, self.uses_base, self.base.language != "en")
        spots, first, traits = find_spots(tokens.arrays, tokens.bounds, *tables, *choices)
        if self.own and len(own_spots := self.own.find(tokens, Units(first, traits), spots)):
            spots = impose(spots, own_spots)
        return impose(spots, target_spots(tokens, targets)) if targets else spots
