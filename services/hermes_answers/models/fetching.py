"""Download a model with the hub's own client, and convert it. No question or document is sent."""

import shutil
from pathlib import Path

from filelock import FileLock

from hermes.errors import HermesError
from hermes_answers.models.catalogue import TOKENIZER, WEIGHTS, Model

_FILES = ("config.json", "model.safetensors", TOKENIZER)


def fetch(model: Model, folder: Path) -> None:
    """Make ``folder``, whole or not at all. A second process waits for the first."""
    from huggingface_hub import hf_hub_download

    work = folder.with_name(f"{folder.name}.partial")  # A download that is interrupted goes on from here.
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                for name in _FILES:
                    hf_hub_download(model.name, name, revision=model.revision, local_dir=work)
                _install(work, folder)
    except Exception as error:  # The client raises its own errors, and those of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0].removesuffix(".")
        raise HermesError(f"{model.name} could not be fetched: {cause}.") from error


def _install(work: Path, folder: Path) -> None:
    """The download is then removed. It is four times the size of the model, and if damaged must be made again."""
    from hermes_answers.models.converting import convert

    config, checkpoint, tokenizer = (work / name for name in _FILES)
    draft = work / "converted"
    try:
        shutil.rmtree(draft, ignore_errors=True)  # A process may have been killed while it converted.
        draft.mkdir()
        convert(config, checkpoint, draft)
        shutil.copyfile(tokenizer, draft / TOKENIZER)
        shutil.copymode(draft / TOKENIZER, draft / WEIGHTS)  # The onnx package makes it private.
        draft.rename(folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)
