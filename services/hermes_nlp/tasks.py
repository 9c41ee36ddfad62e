"""Which annotators there are, and the order in which they run. It loads none of them, and no Numba."""

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from hermes.annotators import AnnotatorSpec, installed_annotators
from hermes.errors import HermesError, UsageError
from hermes.messages import TaggedDocument

Specs = Mapping[str, AnnotatorSpec]

BUILT_IN: Specs = {
    "times": AnnotatorSpec(
        "hermes_nlp.times.annotator:TimeAnnotator",
        produces=["times", "validity"],
        description="Find time expressions, and how long the text says that something holds",
    ),
    "linking": AnnotatorSpec(
        "hermes_nlp.linking.annotator:LinkAnnotator",
        produces=["mentions", "entities"],
        description="Find names, and link them to Wikipedia",
    ),
    "reader": AnnotatorSpec(
        "hermes_nlp.reader.annotator:ReaderAnnotator",
        produces=["risks"],
        needs=["mentions", "entities"],
        description="Read the sentences that matter closely, and find each party's risks",
    ),
    "sentiment": AnnotatorSpec(
        "hermes_nlp.sentiment.annotator:SentimentAnnotator",
        produces=["sentiment"],
        needs=["mentions", "entities", "risks"],
        description="Judge the tone of the text, and toward each entity",
    ),
    "topics": AnnotatorSpec(
        "hermes_nlp.topics.annotator:TopicAnnotator", produces=["topics"], description="Name the topics"
    ),
    "facts": AnnotatorSpec(
        "hermes_nlp.facts.annotator:FactAnnotator",
        produces=["relations", "events", "summary"],
        needs=["times", "mentions", "risks"],
        description="Find relations and events, and choose a summary",
    ),
    "quotations": AnnotatorSpec(
        "hermes_nlp.quotations.annotator:QuotationAnnotator",
        produces=["quotations"],
        needs=["mentions", "entities"],
        description="Find direct speech, and who spoke it",
    ),
    "identifiers": AnnotatorSpec(
        "hermes_nlp.identifiers:IdentifierAnnotator",
        produces=["identifiers"],
        description="Find IBANs, phone numbers, mail addresses and amounts of money",
    ),
}
STORIES = "stories"
"""A task that is no annotator, since it compares documents. It runs with ``linking``."""
CHUNK_SIZE = 48
"""The most documents in an annotator's batch. A batch keeps its model in the processor's cache."""

_RESERVED_NAMES = (STORIES, "annotate", "messages")  # The last two are endpoints of the NLP service.


class Work(NamedTuple):
    """A message of ``clean-news``, with the watchlists' keys. A chunk shares those, and so pickles them once."""

    message: bytes
    watched: bytes = b""


def annotators() -> Specs:
    """The built-in annotators and the plug-ins, in running order. A plug-in replaces the built-in one of its name."""
    plugins = installed_annotators()
    for name, spec in plugins.items():
        _check_names(name, spec)
    specs = {**BUILT_IN, **plugins}
    before = {name: _predecessors(name, specs) for name in specs}
    try:
        TopologicalSorter(before).prepare()
    except CycleError as error:
        circle = ", and the ".join(specs[name].label(name) for name in error.args[1][1:])
        raise HermesError(f"These need each other's products, so none can run first: the {circle}.") from None
    ordered: dict[str, AnnotatorSpec] = {}
    while waiting := [name for name in specs if name not in ordered]:
        name = next(name for name in waiting if ordered.keys() >= set(before[name]))
        ordered[name] = specs[name]
    return ordered


def with_requirements(tasks: Collection[str] | None = None, specs: Specs | None = None) -> tuple[str, ...]:
    """These tasks, or all, with the annotators that they need, in running order. Raise ``UsageError`` if unknown."""
    specs = annotators() if specs is None else specs
    known = (*specs, STORIES)
    needed = set(known if tasks is None else tasks)
    if unknown := sorted(needed.difference(known)):
        raise UsageError(f"There is no annotator called {unknown[0]!r}. Choose from {', '.join(known)}.")
    for name in reversed(known):
        if name in needed:
            needed.update(["linking"] if name == STORIES else _predecessors(name, specs))
    return tuple(name for name in known if name in needed)


def _predecessors(name: str, specs: Specs) -> list[str]:
    """Those that produce what it needs. Where several amend one product, they do so in the order of ``specs``."""
    spec, found = specs[name], []
    for product in dict.fromkeys((*spec.needs, *spec.produces)):
        producers = [other for other in specs if product in specs[other].produces]
        sources = [other for other in producers if product not in specs[other].needs]
        if not sources:
            replaced = [other for other in BUILT_IN if product in BUILT_IN[other].produces]
            cause = "".join(f" The {specs[other].label(other)} replaces the one that did." for other in replaced)
            raise HermesError(f"The {spec.label(name)} needs {product}, which no other annotator produces.{cause}")
        if len(sources) > 1:
            first, second = (specs[other].label(other) for other in sources[:2])
            advice = "To replace an annotator, take its name. To amend its product, need that too."
            raise HermesError(f"The {first} and the {second} both produce {product}. {advice}")
        if product in spec.needs:
            amenders = [other for other in producers if other not in sources]
            found += sources + (amenders[: amenders.index(name)] if name in amenders else amenders)
    return found


def _check_names(name: str, spec: AnnotatorSpec) -> None:
    from hermes.query.filters import FIELDS

    subject = f"The {spec.label(name)}"
    if name in _RESERVED_NAMES or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        rule = f"Use small letters, digits, - and _, and none of {', '.join(_RESERVED_NAMES)}."
        raise HermesError(f"{subject} needs another name. {rule}")
    for field in spec.fields:
        if field in FIELDS or field in TaggedDocument.__struct_fields__:
            raise HermesError(f"{subject} has a field called {field}, which is a filter or field of Hermes's own.")
        if not re.fullmatch("[a-z]+", field):  # A query would take anything else for a word.
            raise HermesError(f"{subject} has a field called {field!r}. A field's name has only the letters a to z.")
