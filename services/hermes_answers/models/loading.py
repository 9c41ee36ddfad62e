"""Give a question the models that it needs, or say why it cannot have them."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import TypeVar

from hermes.errors import HermesError
from hermes.process.background import in_background
from hermes.settings import Settings
from hermes_answers.models.catalogue import Model
from hermes_answers.models.fetching import fetch
from hermes_answers.models.running import Ranker, Reader

Loaded = TypeVar("Loaded", Ranker, Reader)

_RETRY_SECONDS = 600  # Or each question on a closed network would wait for the hub to time out.

_lock = threading.Lock()
_downloads: dict[Path, tuple[float, Future[None]]] = {}


class MissingModelError(HermesError):
    """A model is not on this machine, or cannot be opened."""


class Models:
    """With ``waits``, a missing model is fetched at once. Without, that goes on in the background."""

    def __init__(self, settings: Settings, notice: Callable[[str], None], *, waits: bool) -> None:
        self._settings, self._notice, self._waits = settings, notice, waits

    def require(self, models: Sequence[Model]) -> None:
        """Raise ``MissingModelError`` unless all are here."""
        if not (missing := self._missing(models)):
            return
        if folder := self._settings.answer_models:
            raise MissingModelError(f"{folder} lacks {_listed(missing)}. `hermes ask --fetch` fills it.")
        download = self._download(missing)
        if not (self._waits or download.done()):
            raise MissingModelError(f"Hermes is fetching {_listed(missing)}. Ask again in a few minutes.")
        if error := download.exception():
            raise MissingModelError(f"{error} On a closed network, copy the models in and set answer_models.")

    def open(self, model: Model, kind: type[Loaded]) -> Loaded:
        folder = model.folder(self._settings)
        try:
            with _lock:
                loaded: Loaded = _opened(kind, folder)  # type: ignore[arg-type]
        except Exception as error:  # Neither library's errors have a narrower base.
            raise MissingModelError(f"{folder} is damaged. Remove it, and run `hermes ask --fetch`.") from error
        return loaded

    def fetch(self, models: Sequence[Model]) -> None:
        """Block until all are here."""
        if missing := self._missing(models):
            megabytes = sum(model.megabytes for model in missing)
            self._notice(
                f"Fetching {_listed(missing)} from Hugging Face, {megabytes} MB. "
                "This happens once, and sends none of your text."
            )
        for model in missing:
            fetch(model, model.folder(self._settings))

    def _missing(self, models: Sequence[Model]) -> list[Model]:
        """So is one in a folder that this account may not open."""
        return [model for model in models if not os.access(model.folder(self._settings), os.R_OK)]

    def _download(self, missing: Sequence[Model]) -> Future[None]:
        key = missing[-1].folder(self._settings)
        with _lock:
            began, download = _downloads.get(key, (0.0, None))
            has_failed = download and download.done() and download.exception()
            if not download or (download.done() and not (has_failed and time.monotonic() < began + _RETRY_SECONDS)):
                download = in_background(lambda: self.fetch(missing))
                _downloads[key] = time.monotonic(), download
        return download


@cache
def _opened(kind: type[Loaded], folder: Path) -> Loaded:
    return kind(folder)


def _listed(models: Sequence[Model]) -> str:
    return " and ".join(model.name for model in models)
