"""The shipped models, a folder each. ``training/`` rebuilds them."""

from pathlib import Path

MODELS = Path(__file__).parent
