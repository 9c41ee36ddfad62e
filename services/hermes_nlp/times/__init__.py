"""Time expressions and validity windows."""

from hermes_nlp.times.answer import When, when

__all__ = ["When", "when"]
