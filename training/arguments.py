"""The arguments that the training scripts share, and the folder of models that they read and write."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from hermes_nlp.models import MODELS
from training.data import folder_with


def training_parser(description: str | None, needs: Iterable[str]) -> argparse.ArgumentParser:
    """A parser of DATA, which must hold ``needs``, and of ``--models``."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=folder_with(*needs), help="the folder that docs/data.md describes")
    add_models(parser)
    return parser


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--models",
        type=Path,
        default=MODELS,
        help="where to write this model, and to read those that it builds on (default: the shipped models)",
    )


def add_scale(
    parser: argparse.ArgumentParser, what: str = "generate this share of the made-up texts, for a trial"
) -> None:
    parser.add_argument("--scale", type=float, default=1, help=what)


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def output_path(models: Path, shipped: Path) -> Path:
    """Where a shipped file or folder belongs under ``models``. Its parent is created."""
    path = models / shipped.relative_to(MODELS)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def input_path(models: Path, shipped: Path, script: str) -> Path:
    """The same for a model that an earlier script must have written."""
    return made_by(script, models / shipped.relative_to(MODELS))


def made_by(script: str, path: Path) -> Path:
    if not path.exists():
        raise SystemExit(f"{path} is missing. Run training.{script} first; docs/data.md gives the order.")
    return path
