"""Annotate texts with other models than the shipped ones: ``annotate.py MODELS TASK LANGUAGE TEXT...``."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec

import hermes_nlp.models

if __name__ == "__main__":
    models, task, language, *texts = sys.argv[1:]
    hermes_nlp.models.MODELS = Path(models)  # Before the annotators are imported, since they read it then.

    from hermes.messages import CleanDocument
    from hermes.settings import Settings
    from hermes_nlp.pipeline import Pipeline

    pipeline, written = Pipeline(Settings(reading="fast"), [task]), datetime(2025, 3, 4, tzinfo=UTC)
    fields = {"id": "0", "collection": "public", "kind": "article", "language": language, "fetched": written}
    documents = [pipeline.analyse(CleanDocument(text=text, **fields)).document for text in texts]
    sys.stdout.buffer.write(msgspec.json.encode(documents))
