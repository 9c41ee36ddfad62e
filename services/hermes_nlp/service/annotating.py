"""What the service's worker processes run."""

from collections.abc import Sequence
from datetime import UTC, datetime

from hermes.errors import BadItemError
from hermes.messages import CleanDocument, TaggedDocument
from hermes.ports.bus import Message
from hermes.process.workers import Together
from hermes.settings import Settings
from hermes_nlp.service.protocol import Text
from hermes_nlp.tasks import Work

Job = Work | tuple[tuple[str, ...], Text]
"""A worker's message, or a text with the tasks to run on it."""


def job_runner(settings: Settings) -> Together[Job, Message | TaggedDocument]:
    """Load every annotator once. The jobs of a chunk come from one request, so they are of one kind."""
    from hermes_nlp.pipeline import Pipeline

    pipeline = Pipeline(settings)

    def run(jobs: Sequence[Job]) -> list[Message | TaggedDocument]:
        if texts := [job for job in jobs if not isinstance(job, Work)]:
            given = [(_as_document(text, settings), text.targets) for _, text in texts]
            return [analysis.document for analysis in pipeline.analyse_many(given, tasks=texts[0][0])]
        return list(pipeline.annotate_messages([job for job in jobs if isinstance(job, Work)]))

    return Together(run)


def _as_document(text: Text, settings: Settings) -> CleanDocument:
    if len(text.text) + len(text.title or "") > settings.max_text_mb * 1_000_000:
        raise BadItemError(f"it has more than {settings.max_text_mb} million characters (the setting max_text_mb)")
    return CleanDocument(
        id=str(text.id if text.id is not None else "-"),
        collection="public",
        kind=text.kind,
        title=text.title,
        text=text.text,
        language=text.language[:3].rstrip("-_").lower(),
        published=text.published,
        fetched=datetime.now(UTC),
    )
