"""Which models there are, and where a machine keeps them."""

from pathlib import Path
from typing import NamedTuple

from hermes.settings import Settings

FORMAT = 1
"""Raise it when a model would be converted differently. It is then converted again, beside the old one."""
GRAPH, WEIGHTS, TOKENIZER = "model.onnx", "weights.bin", "tokenizer.json"


class Model(NamedTuple):
    name: str
    """Its name on the Hugging Face hub."""
    revision: str
    """The commit that was measured. A later one cannot change anyone's answers."""
    megabytes: int
    """The size of the download."""

    def folder(self, settings: Settings) -> Path:
        """It exists only once it is whole."""
        return models_folder(settings) / f"{self.name.partition('/')[2]}-{self.revision[:8]}-v{FORMAT}"


RANKER = Model("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 92)
READER = Model("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf", 328)
MULTILINGUAL_RANKER = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", 488
)
MODELS = (RANKER, READER, MULTILINGUAL_RANKER)


def models_folder(settings: Settings) -> Path:
    """By default every home of an account shares one."""
    import platformdirs

    return settings.answer_models or platformdirs.user_cache_path("hermes", appauthor=False) / "answer-models"
