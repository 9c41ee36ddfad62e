"""Settings for sources on the network."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    pass
