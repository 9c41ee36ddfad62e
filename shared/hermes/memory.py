"""The limit on the memory of a worker process."""

import resource
from contextlib import suppress

from hermes.settings import Settings

_MEGABYTE = 1_000_000


def limit_memory(settings: Settings) -> None:
    """Holds for the rest of this process's life. A lower limit that is already set stays."""
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    lowest = min(size for size in (_megabytes(settings) * _MEGABYTE, *limits) if size != resource.RLIM_INFINITY)
    with suppress(ValueError, OSError):  # macOS may refuse.
        resource.setrlimit(resource.RLIMIT_DATA, (lowest, limits[1]))


def out_of_memory(settings: Settings) -> str:
    return f"needs more memory than the limit of {_megabytes(settings):,} MB (max_memory_mb)"


def _megabytes(settings: Settings) -> int:
    """A worker must at least be able to receive the largest item."""
    return max(settings.max_memory_mb, 3 * settings.max_item_mb)
