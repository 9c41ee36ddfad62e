"""Load the annotators, and run them over batches of documents."""

import pkgutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from hermes.annotators import AnnotatorSpec
from hermes.errors import BadItemError, HermesError, OutageError, describe
from hermes.messages import CleanDocument, TaggedDocument
from hermes.messages.features import AnnotatedDocument
from hermes.messages.topics import ANNOTATED_NEWS
from hermes.ports.bus import Message
from hermes.process.workers import Together
from hermes.settings import Settings
from hermes_nlp.accents import JoinedDocument
from hermes_nlp.analysis import Analysis, Annotator
from hermes_nlp.compile_lock import taking_turns
from hermes_nlp.tasks import STORIES, Work, annotators, with_requirements
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.validation import accept, checked_copy
from hermes_nlp.watched import watched_entities

Targets = Sequence[tuple[int, int]]
Batch = Sequence[tuple[CleanDocument, Targets]]

_STORY_FEATURES = "hermes_nlp.features:story_features"
_WARM_UP: dict[str, Any] = {  # It has names, times, an event and enough sentences for a summary, to reach each kernel.
    "language": "en",
    "title": "Example Corp buys a rival",
    "text": "Example Corp of London bought Sample Bank for $2 million on Monday. Paris and Berlin welcomed the deal. "
    "The two firms will join their offices next year. Sample Bank has not said how many of its staff will stay.",
}
_documents = msgspec.json.Decoder(CleanDocument)


class Pipeline:
    """The annotators for ``tasks``, by default all, and those that they need.

    A document that fails raises for its whole batch. A worker then tries each document alone: see ``Together``.
    """

    def __init__(self, settings: Settings, tasks: Collection[str] | None = None) -> None:
        """Load the models and kernels now, so that the time is not counted against the first document."""
        self._specs = annotators()
        needed = with_requirements(tasks, self._specs)
        with taking_turns():
            self.annotators = {
                name: _make(name, spec, settings) for name, spec in self._specs.items() if name in needed
            }
            self._story_features = pkgutil.resolve_name(_STORY_FEATURES) if STORIES in needed else lambda _: None
            self._warm_up()

    def analyse(self, clean: CleanDocument, targets: Targets = ()) -> Analysis:
        """Annotate one document. The result's ``document`` is the tagged one."""
        return self.analyse_many([(clean, targets)])[0]

    def analyse_many(self, given: Batch, tasks: Collection[str] | None = None, watched: bytes = b"") -> list[Analysis]:
        """Give each annotator the whole batch in turn. ``tasks`` chooses among those that are loaded.

        ``watched`` is the watchlists' keys, from ``WatchedKeys``.
        """
        with self._analysed(given, tasks, watched) as batch:
            return batch

    def annotate(self, given: Batch, watched: bytes = b"") -> list[AnnotatedDocument]:
        """Annotate documents, and add what the stories stage needs of them."""
        with self._analysed(given, None, watched) as batch:
            return [AnnotatedDocument(document=each.document, features=self._story_features(each)) for each in batch]

    def annotate_messages(self, works: Sequence[Work]) -> list[Message]:
        """Turn messages of ``clean-news``, which come from one batch, into those of ``annotated-news``."""
        try:
            documents = [_documents.decode(work.message) for work in works]
        except ValueError as error:
            raise BadItemError(f"not a valid message: {error}") from None
        watched = works[0].watched if works else b""
        annotated = iter(self.annotate([(clean, ()) for clean in documents if not clean.deleted], watched))
        results = (_tombstone(clean) if clean.deleted else next(annotated) for clean in documents)
        return [Message(ANNOTATED_NEWS, each.document.collection, msgspec.json.encode(each)) for each in results]

    @contextmanager
    def _analysed(self, given: Batch, tasks: Collection[str] | None, watched: bytes) -> Iterator[list[Analysis]]:
        """Within it, each document has its accents joined, as its tokens have. Afterwards it is as it was given."""
        joined = [JoinedDocument(clean, targets) for clean, targets in given]
        batch = [_begin(each.clean, each.targets) for each in joined]
        for name in self.annotators if tasks is None else with_requirements(tasks, self._specs):
            if watched and name == "reader":
                for analysis in self._served(name, batch):
                    analysis.watched = watched_entities(analysis.document, watched)
            self._apply(name, batch)
        yield batch
        for each, analysis in zip(joined, batch, strict=True):
            each.restore(analysis.document)

    def _served(self, name: str, batch: Sequence[Analysis]) -> Sequence[Analysis]:
        languages = self.annotators[name].languages
        return batch if languages is None else [each for each in batch if each.document.language in languages]

    def _apply(self, name: str, batch: Sequence[Analysis]) -> None:
        annotator, spec, served = self.annotators[name], self._specs[name], self._served(name, batch)
        for field in spec.fields:
            for analysis in batch:
                analysis.document.fields.setdefault(field, [])
        if served and spec.package:
            _apply_plugin(annotator, spec.label(name), spec.produces, served)
        elif served:
            annotator.annotate(served)
        for document in (analysis.document for analysis in batch):
            document.versions.setdefault(name, annotator.version)
            if annotator.languages and document.language not in annotator.languages:
                document.skipped.append(name)

    def _warm_up(self) -> None:
        """A plug-in that fails on the sample may do well on real documents, so the others go on without it."""
        sample = CleanDocument(id="0", collection="public", kind="article", fetched=datetime.now(UTC), **_WARM_UP)
        analysis = _begin(sample, ())
        for name in self.annotators:
            attempt, analysis = analysis, _begin(sample, ())
            with suppress(BadItemError):
                self._apply(name, [attempt])
                analysis = attempt
        self._story_features(analysis)


def message_annotator(settings: Settings) -> Together[Work, Message]:
    """What each process of the NLP stage runs: from a message on ``clean-news`` to one on ``annotated-news``."""
    return Together(Pipeline(settings).annotate_messages)


def _make(name: str, spec: AnnotatorSpec, settings: Settings) -> Annotator:
    try:
        annotator = (pkgutil.resolve_name(spec.factory) if isinstance(spec.factory, str) else spec.factory)(settings)
        if not isinstance(annotator, Annotator):
            raise HermesError("it must be a subclass of hermes_nlp.analysis.Annotator")
        if not isinstance(getattr(annotator, "version", None), str):
            raise HermesError('it needs a version, as a string such as "1"')
        if isinstance(annotator.languages, str) or not isinstance(annotator.languages, Collection | None):
            raise HermesError('its languages must be a list, such as ["en"]')
    except Exception as error:
        if not spec.package or isinstance(error, OutageError):
            raise
        raise HermesError(f"The {spec.label(name)} cannot be loaded: {describe(error)}") from error
    return annotator


def _apply_plugin(annotator: Annotator, label: str, produces: Collection[str], batch: Sequence[Analysis]) -> None:
    before = [checked_copy(analysis.document) for analysis in batch]
    try:
        annotator.annotate(list(batch))
    except (OutageError, MemoryError):
        raise
    except Exception as error:
        raise BadItemError(f"the {label} failed: {describe(error)}") from error
    try:
        for analysis, document in zip(batch, before, strict=True):
            accept(analysis, document, produces)
    except (ValueError, TypeError) as error:
        raise BadItemError(f"the {label} gave a bad result: {error}") from None


def _begin(clean: CleanDocument, targets: Targets) -> Analysis:
    tokens = tokenise(clean.text, clean.title, clean.language)
    fields = {name: getattr(clean, name) for name in CleanDocument.__struct_fields__}
    return Analysis(TaggedDocument(**fields, sentences=tokens.sentence_spans()), tokens, targets)


def _tombstone(clean: CleanDocument) -> AnnotatedDocument:
    return AnnotatedDocument(document=TaggedDocument(**msgspec.structs.asdict(clean)))
