"""Run the annotators over a document, in order."""

import pkgutil
from collections.abc import Collection, Sequence

from msgspec.structs import asdict

from hermes.errors import UsageError
from hermes.messages import CleanDocument, TaggedDocument
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.text.tokens import tokenise

# Imported by name, so that a caller who wants one annotator does not load the models of the others.
ANNOTATORS = {
    "times": "hermes_nlp.times.annotator:TimeAnnotator",
    "linking": "hermes_nlp.linking.annotator:LinkAnnotator",
    "sentiment": "hermes_nlp.sentiment.annotator:SentimentAnnotator",
    "topics": "hermes_nlp.topics.annotator:TopicAnnotator",
    "facts": "hermes_nlp.facts.annotator:FactAnnotator",
}
REQUIRES = {"sentiment": ("linking",), "facts": ("times", "linking"), "stories": ("linking",)}
TASKS = (*ANNOTATORS, "stories")


class Pipeline:
    """The annotators for ``tasks``, and those that they depend on."""

    def __init__(self, settings: Settings, tasks: Collection[str] = TASKS) -> None:
        if unknown := [task for task in tasks if task not in TASKS]:
            raise UsageError(f"There is no annotator called {unknown[0]!r}. Choose from {', '.join(TASKS)}.")
        needed = {name for task in tasks for name in (task, *REQUIRES.get(task, ()))}
        self._annotators: dict[str, Annotator] = {
            name: pkgutil.resolve_name(path)(settings) for name, path in ANNOTATORS.items() if name in needed
        }
        self._versions = {name: annotator.version for name, annotator in self._annotators.items()}

    def analyse(self, clean: CleanDocument, targets: Sequence[tuple[int, int]] = ()) -> Analysis:
        """Annotate one document. The result's ``document`` is the tagged one."""
        tokens = tokenise(clean.text, clean.title)
        fields = {name: value for name, value in asdict(clean).items() if name in CleanDocument.__struct_fields__}
        document = TaggedDocument(**fields, sentences=tokens.sentence_spans(), versions=dict(self._versions))
        analysis = Analysis(document, tokens, targets)
        for annotator in self._annotators.values():
            annotator.annotate(analysis)
        return analysis
