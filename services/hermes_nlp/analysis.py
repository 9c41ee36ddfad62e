"""One document on its way through the annotators, and what an annotator is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from hermes.messages import TaggedDocument
from hermes_nlp.kernels import Ints
from hermes_nlp.text.tokens import Tokens

if TYPE_CHECKING:
    from hermes_nlp.features.terms import Terms

_NO_SPANS = np.empty((0, 2), np.int32)
_NO_NUMBERS = np.empty(0, np.int32)


@dataclass(slots=True)
class Analysis:
    """The document being filled in, with the arrays that later annotators need from earlier ones."""

    document: TaggedDocument
    tokens: Tokens
    targets: Sequence[tuple[int, int]] = ()
    """Offsets in the text that the caller wants among the mentions, exactly as given."""
    mention_tokens: Ints = field(default_factory=lambda: _NO_SPANS)
    """The first and stop token of each of ``document.mentions``, in the order of the tokens."""
    mention_entities: Ints = field(default_factory=lambda: _NO_NUMBERS)
    """For each mention, its place in ``document.entities``."""
    time_tokens: Ints = field(default_factory=lambda: _NO_SPANS)
    """The first and stop token of each of ``document.times``."""
    terms: "Terms | None" = None
    """The document's weighed terms, kept by whichever of the summary and the story features needs them first."""


class Annotator(Protocol):
    """Built once from the settings, in each worker. It keeps nothing from one document to the next."""

    version: str
    """Changes whenever the answers may, so that documents tagged by an older model can be found and replayed."""

    def annotate(self, analysis: Analysis) -> None:
        """Fill in this annotator's fields, or leave them empty if the language is not supported."""
