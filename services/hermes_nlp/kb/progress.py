"""How long work reports its progress."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

Progress = Callable[[str, str, int], "tqdm[Any]"]
"""Makes the bar for one step, from its label, unit and total."""


def silent(label: str, unit: str, total: int) -> "tqdm[Any]":
    from tqdm import tqdm

    return tqdm(disable=True)
