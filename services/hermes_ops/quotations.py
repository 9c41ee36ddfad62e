"""Quotations for documents that an earlier release stored without them. Nothing is written back."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from hermes.messages import TaggedDocument
from hermes.settings import Settings

if TYPE_CHECKING:
    from hermes_nlp.pipeline import Pipeline

_lock = threading.Lock()  # Annotators are not made to be shared between threads.


def with_quotations(settings: Settings, document: TaggedDocument) -> TaggedDocument:
    """Its names are found afresh too, since earlier releases found none outside English."""
    if "quotations" in document.versions:
        return document
    with _lock:
        fresh = _pipeline(settings).analyse(document).document
    fresh.times, fresh.story, fresh.duplicate_of = document.times, document.story, document.duplicate_of
    return fresh


@lru_cache(maxsize=1)
def _pipeline(settings: Settings) -> "Pipeline":
    from hermes_nlp.pipeline import Pipeline

    return Pipeline(settings, ["quotations"])
