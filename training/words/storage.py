"""Write a model in the form that ``hermes_nlp.vocabulary.load_model`` reads."""

import json
import zlib
from collections.abc import Mapping

import numpy as np

from hermes_nlp.models import MODELS
from hermes_nlp.vocabulary import FORMAT


def save_model(name: str, arrays: Mapping[str, np.ndarray], **card: object) -> None:
    folder = MODELS / name
    folder.mkdir(exist_ok=True)
    checksum = 0
    for field, array in arrays.items():
        # Renamed into place, since a running worker has the old file mapped.
        np.save(folder / "new.npy", np.ascontiguousarray(array))
        (folder / "new.npy").replace(folder / f"{field}.npy")
        checksum = zlib.crc32(array.tobytes(), checksum)
    card = {"format": FORMAT, "version": f"{checksum:08x}", **card}
    (folder / "model.json").write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
