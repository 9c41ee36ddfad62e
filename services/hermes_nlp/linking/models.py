"""The linker's models. The number in a file's name is its format."""

from typing import NamedTuple

import numpy as np
import xxhash

from hermes_nlp.kernels import Bytes, Codes, Floats
from hermes_nlp.models import MODELS

LEXICON = MODELS / "names" / "lexicon-1.npy"
NAME_WEIGHTS = MODELS / "names" / "weights-1.npy"
RANKER = MODELS / "linking" / "ranker-1.npy"


class Models(NamedTuple):
    lexicon: Codes
    name_weights: Bytes
    ranker: Floats

    def checksum(self) -> str:
        return xxhash.xxh32_hexdigest(b"".join(xxhash.xxh3_64_digest(array.data) for array in self))


def load_models() -> Models:
    return Models(*(np.asarray(np.load(path, mmap_mode="r")) for path in (LEXICON, NAME_WEIGHTS, RANKER)))
