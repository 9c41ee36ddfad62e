"""The knowledge base: what Wikipedia's links say about names and entities, as memory-mapped arrays.

Importing this package does not import Numba. The kernels that look names up are in ``hermes_nlp.kb.search``.
"""

from hermes_nlp.kb.bases import knowledge_bases, starter_among
from hermes_nlp.kb.layout import Kind, Source
from hermes_nlp.kb.local import in_language, local_languages, local_names
from hermes_nlp.kb.reader import STARTER, KnowledgeBase

__all__ = [
    "STARTER",
    "Kind",
    "KnowledgeBase",
    "Source",
    "in_language",
    "knowledge_bases",
    "local_languages",
    "local_names",
    "starter_among",
]
