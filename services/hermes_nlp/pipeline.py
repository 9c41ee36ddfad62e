"""Run the annotators over a document, in order."""

import pkgutil
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Self

from msgspec.structs import asdict

from hermes.features import AnnotatedDocument
from hermes.messages import CleanDocument, TaggedDocument
from hermes.settings import Settings
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.tasks import ANNOTATORS, TASKS, with_requirements
from hermes_nlp.text.tokens import tokenise

_STORY_FEATURES = "hermes_nlp.features:story_features"
_WARM_UP: dict[str, Any] = {
    "language": "en",
    "title": "Example Corp buys a rival",
    "text": "Example Corp of London bought Sample Bank for $2 million on Monday. Paris and Berlin welcomed the deal.",
}


class Pipeline:
    """The annotators for ``tasks``, and those that they depend on."""

    def __init__(self, settings: Settings, tasks: Collection[str] = TASKS) -> None:
        needed = with_requirements(tasks)
        self.annotators: dict[str, Annotator] = {
            name: pkgutil.resolve_name(path)(settings) for name, path in ANNOTATORS.items() if name in needed
        }
        self._story_features = pkgutil.resolve_name(_STORY_FEATURES) if "stories" in needed else None
        self._versions = {name: annotator.version for name, annotator in self.annotators.items()}

    def warmed_up(self) -> Self:
        """Load or compile the kernels now, so that the time is not counted against the first document."""
        self.annotate(CleanDocument(id="0", collection="public", kind="article", fetched=datetime.now(UTC), **_WARM_UP))
        return self

    def annotate(self, clean: CleanDocument, targets: Sequence[tuple[int, int]] = ()) -> AnnotatedDocument:
        """Annotate one document, and add what the stories stage needs of it."""
        analysis = self.analyse(clean, targets)
        features = self._story_features(analysis) if self._story_features else None
        return AnnotatedDocument(document=analysis.document, features=features)

    def analyse(self, clean: CleanDocument, targets: Sequence[tuple[int, int]] = ()) -> Analysis:
        """Annotate one document. The result's ``document`` is the tagged one."""
        tokens = tokenise(clean.text, clean.title)
        fields = {name: value for name, value in asdict(clean).items() if name in CleanDocument.__struct_fields__}
        document = TaggedDocument(**fields, sentences=tokens.sentence_spans(), versions=dict(self._versions))
        analysis = Analysis(document, tokens, targets)
        for annotator in self.annotators.values():
            annotator.annotate(analysis)
        return analysis
