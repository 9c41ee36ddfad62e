"""Settings for reading files and cleaning them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CleaningSettings:
    pass
