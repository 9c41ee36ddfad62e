"""The words that do not tell one matter from another. ``languages/en.toml`` explains each language's lists."""

import tomllib
from pathlib import Path

from hermes.messages import RiskType

STEM = 6  # Letters. Cutting words short joins their inflections in most languages, as it does for stories.

_PATHS = sorted(Path(__file__).with_name("languages").glob("*.toml"))
_FILES = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in _PATHS}

PLAIN: dict[str, str] = {language: lists["plain"] for language, lists in _FILES.items()}
OFFENCES: dict[RiskType, str] = {
    kind: " ".join(lists["offences"].get(kind, "") for lists in _FILES.values()) for kind in _FILES["en"]["offences"]
}

AUTHORITIES = """
    administration agency associated attorney authority bbc bloomberg bureau cnn commission congress council court
    department district federal government house journal ministry news office parliament police post prosecutor
    reuters senate times
"""
"""A name with one of these words judges or reports many matters, and so tells none apart."""
