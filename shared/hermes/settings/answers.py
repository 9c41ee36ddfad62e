"""Settings for answering questions."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class AnswerSettings:
    answer_models: Path | None = None
    """A folder of the models that answer questions. When it is set, only ``hermes ask --fetch`` downloads any."""
