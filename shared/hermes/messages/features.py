"""What the NLP workers hand to the stories stage: the internal message on ``annotated-news``."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from hermes.messages import TaggedDocument

TERMS = 64
"""How many of a document's weightiest terms stand for it."""
HASHES = 64
"""The length of a MinHash signature."""


class StoryFeatures(Struct, gc=False):
    """A document reduced to what grouping compares. The arrays are little-endian, and none holds any text."""

    terms: Annotated[bytes, Meta(min_length=4 * TERMS, max_length=4 * TERMS)]
    """The hashes of words, as uint32, weightiest first."""
    weights: Annotated[bytes, Meta(min_length=TERMS, max_length=TERMS)]
    """Each term's weight, as uint8. A short text ends in zeros."""
    signature: Annotated[bytes, Meta(min_length=2 * HASHES, max_length=2 * HASHES)]
    """The MinHash of the text, as uint16."""
    words: Annotated[int, Meta(ge=0, lt=2**31)]
    """How long the title and text are."""
    subject: Annotated[bytes, Meta(max_length=TERMS)] = b""
    """Which of the terms, by place, are the words of its weightiest name, if that is an organisation's."""


class AnnotatedDocument(Struct, kw_only=True, gc=False):
    """A document that lacks only its story. A deletion has no features."""

    schema: Literal[1] = 1
    document: TaggedDocument
    features: StoryFeatures | None = None
