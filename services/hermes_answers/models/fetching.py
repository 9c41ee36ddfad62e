"""Download a model with the hub's own client, and convert it. No question or document is sent."""

import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from hermes.errors import HermesError
from hermes_answers.models.catalogue import TOKENIZER, WEIGHTS, Model


def fetch(model: Model, folder: Path) -> None:
    """Make ``folder``, whole or not at all. A second process waits for the first."""
    from huggingface_hub import hf_hub_download

    from hermes_answers.models.converting import convert

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{folder.name}.lock"):
            if folder.exists():
                return
            config, tokenizer, checkpoint = (
                Path(hf_hub_download(model.name, name, revision=model.revision))
                for name in ("config.json", TOKENIZER, "model.safetensors")
            )
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (draft := Path(scratch) / folder.name).mkdir()
                convert(config, checkpoint, draft)
                shutil.copyfile(tokenizer, draft / TOKENIZER)
                shutil.copymode(draft / TOKENIZER, draft / WEIGHTS)  # The onnx package makes it private.
                draft.rename(folder)
    except Exception as error:  # The client raises its own errors, and those of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0].removesuffix(".")
        raise HermesError(f"{model.name} could not be fetched: {cause}.") from error
