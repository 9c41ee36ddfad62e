"""The steps from a document's tokens to its links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hermes_nlp.kb import Kind, KnowledgeBase
from hermes_nlp.kernels import Floats, Ints
from hermes_nlp.linking import ranker
from hermes_nlp.linking.anchors import find_anchors
from hermes_nlp.linking.ballot import MOST_CANDIDATES, Ballot, draw_ballot, tabulate
from hermes_nlp.linking.edges import mend_edges
from hermes_nlp.linking.finder import find_names
from hermes_nlp.linking.greetings import mark_greeted
from hermes_nlp.linking.links import Link, identify
from hermes_nlp.linking.models import Models
from hermes_nlp.linking.names import Name, gather_names, try_other_forms
from hermes_nlp.linking.own import OwnEntities, contest
from hermes_nlp.linking.short_forms import ShortForms
from hermes_nlp.linking.spots import TYPE, UNREAD, impose, merge_spots, target_spots
from hermes_nlp.linking.units import consult_lexicon, split_units
from hermes_nlp.linking.voting import Mode, vote
from hermes_nlp.text.tokens import Tokens

THRESHOLD = 0.5
MODE: Mode = "minhash"

_CONCEPT = int(Kind.CONCEPT)
_NO_ROWS = np.empty((0, 3), np.int32)
_LEAST_LINK_PROBABILITY = 13  # Of 255. With no name finder, an anchor that is linked less often is an everyday phrase.


class Reading(NamedTuple):
    """Everything that the linker made of one document."""

    spots: Ints
    owners: Ints
    """For each spot, the place of its name."""
    names: list[Name]
    ballot: Ballot
    votes: Floats
    features: Floats
    chances: Floats
    links: list[Link | None]
    """For each name."""


@dataclass(frozen=True)
class Linker:
    """Links the documents of one language."""

    base: KnowledgeBase
    models: Models
    own: OwnEntities | None = None
    finds_names: bool = True
    """The name finder knows only English."""
    uses_base: bool = True
    """False if the knowledge base is for another language, and so serves only the user's own entities."""
    threshold: float = THRESHOLD
    mode: Mode = MODE
    most_candidates: int = MOST_CANDIDATES

    def read(self, tokens: Tokens, targets: Sequence[tuple[int, int]] = ()) -> Reading:
        spots = self._spot(tokens, targets)
        names, owners = gather_names(tokens, spots, self.base)
        try_other_forms(names, tokens.text, spots, self.base)
        if self.own:
            self.own.attach_rules(names)
        names, owners = ShortForms(names, owners, tokens, spots).resolve()
        about = tabulate(names)
        ballot = draw_ballot(about, self.base, self.most_candidates if self.uses_base else 0)
        if self.own:
            ballot = self.own.amend(ballot, names)
        votes = vote(ballot, self.base.graph, self.base.pages, self.mode)
        features = ranker.describe(ballot, votes, about, tokens, self.base)
        chances = ranker.probabilities(ballot, features, self.models.ranker)
        links = self._choose(names, ballot, votes, chances)
        return Reading(spots, owners, names, ballot, votes, features, chances, links)

    def _spot(self, tokens: Tokens, targets: Sequence[tuple[int, int]]) -> Ints:
        units = split_units(tokens)
        if self.finds_names:
            consult_lexicon(units, self.models.lexicon)
        anchors = find_anchors(tokens, units, self.base) if self.uses_base else _NO_ROWS
        if self.finds_names:
            found = mend_edges(find_names(units, self.models.name_weights), tokens, units)
            spots = merge_spots(tokens, units, found, anchors)
            mark_greeted(spots, tokens)
        else:
            anchors = anchors[self.base.names.probability[anchors[:, 2]] >= _LEAST_LINK_PROBABILITY]
            spots = merge_spots(tokens, units, _NO_ROWS, anchors)
            spots[:, TYPE] = UNREAD
        if self.own and len(own_spots := self.own.find(tokens, units, spots)):
            spots = impose(spots, own_spots)
        return impose(spots, target_spots(tokens, targets)) if targets else spots

    def _choose(self, names: list[Name], ballot: Ballot, votes: Floats, chances: Floats) -> list[Link | None]:
        links: list[Link | None] = [None] * len(names)
        rows = (chances >= max(self.threshold, 1e-9)).nonzero()[0]
        entities, scores = ballot.entity[rows], chances[rows].astype(float).round(3)
        columns = (rows, ballot.name[rows], entities, self.base.entities.kind[entities], scores)
        for row, place, entity, kind, chance in zip(*[column.tolist() for column in columns], strict=True):
            if kind != _CONCEPT and ((link := links[place]) is None or chance > link.score):
                links[place] = Link(*identify(self.base, entity), chance, row)
        if self.own:
            for place, name in enumerate(names):
                if name.rules and name.rules.meanings:
                    meanings = contest(name, ballot.rows_of(place), ballot, votes, links[place])
                    best = max(meanings, key=lambda link: link.score)
                    links[place] = best if best.score >= 0.5 else links[place]
        return links
