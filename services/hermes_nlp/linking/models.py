"""Where the linker's models are. The number in a file's name is its format."""

from hermes_nlp.models import MODELS

LEXICON = MODELS / "names" / "lexicon-1.npy"
NAME_WEIGHTS = MODELS / "names" / "weights-1.npy"
RANKER = MODELS / "linking" / "ranker-1.npy"
