"""Settings: from flags, then ``HERMES_*`` variables, then the home's ``hermes.toml``."""

import os
import typing
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec

from hermes.errors import UsageError
from hermes.settings.alerts import AlertSettings
from hermes.settings.answers import AnswerSettings
from hermes.settings.cleaning import CleaningSettings
from hermes.settings.cluster import ClusterSettings
from hermes.settings.nlp import NlpSettings
from hermes.settings.sources import SourceSettings
from hermes.settings.web import WebSettings

MEGABYTE = 1_000_000  # The unit of the settings whose names end in _mb.

FILE_NAME = "hermes.toml"


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _usual_home() -> Path:
    import platformdirs  # Workers are handed their settings, and start sooner without what reads them.

    return platformdirs.user_data_path("hermes", appauthor=False)


@dataclass(frozen=True, kw_only=True)
class Settings(
    AlertSettings, AnswerSettings, CleaningSettings, ClusterSettings, NlpSettings, SourceSettings, WebSettings
):
    home: Path = field(default_factory=_usual_home)
    """The folder that holds all state."""
    workers: Annotated[int, msgspec.Meta(ge=1)] = field(default_factory=_usable_cores)
    """The most processes that cleaning, or annotating, may use."""
    item_seconds: Annotated[float, msgspec.Meta(gt=0)] = 120.0
    """How long one item may take in one stage before it is dead-lettered."""

    @property
    def has_shared_store(self) -> bool:
        """Whether workers on other machines may use the store, and so cannot be reached through the home."""
        return bool(self.hbase)

    def embedded(self) -> Self:
        """These settings with no server, so that the home's own bus, store and index are used."""
        return replace(self, kafka=None, hbase=None, elasticsearch=None)


def load_settings(config: object = None, **flags: object) -> Settings:
    """Read the settings. Their file is ``config``, else the one in ``HERMES_CONFIG``, else the home's own."""
    types = typing.get_type_hints(Settings, include_extras=True)
    given = _from_environment(types) | {
        name: _convert(name, value, types, name) for name, value in flags.items() if value is not None
    }
    if named := config or os.environ.get("HERMES_CONFIG"):
        return Settings(**_from_file(Path(str(named)).expanduser().absolute(), types) | given)
    own = (given.get("home") or _usual_home()) / FILE_NAME
    with suppress(OSError):  # The current folder may be gone, or closed to this user.
        if (here := Path.cwd() / FILE_NAME).is_file() and here.resolve() != own.resolve():
            _tell_passed_over(here)
    return Settings(**(_from_file(own, types) if own.is_file() else {}) | given)


@cache  # Once is enough, however often a program reads its settings.
def _tell_passed_over(path: Path) -> None:
    """A file in the current folder may be someone else's, and a setting can send text to any address."""
    import logging

    logging.getLogger("hermes").warning("%s is not read. To use it, name it in --config or HERMES_CONFIG.", path)


def _from_environment(types: dict[str, Any]) -> dict[str, Any]:
    variables = {name: f"HERMES_{name.upper()}" for name in types}
    return {
        name: _convert(name, os.environ[variable], types, variable)
        for name, variable in variables.items()
        if os.environ.get(variable)
    }


def _from_file(path: Path, types: dict[str, Any]) -> dict[str, Any]:
    import tomllib

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"The settings file {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    return {name: _convert(name, value, types, f"{path}: {name}", path.parent) for name, value in table.items()}


def _convert(name: str, value: object, types: dict[str, Any], place: str, folder: Path = Path()) -> Any:
    if name not in types:
        import difflib

        close = difflib.get_close_matches(name, types, n=1)
        raise UsageError(f"{place} is not a setting." + (f" Did you mean {close[0]}?" if close else ""))
    if Path in (types[name], *typing.get_args(types[name])):
        return (folder / Path(str(value)).expanduser()).absolute()
    if typing.get_origin(types[name]) is tuple and isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    try:
        return msgspec.convert(value, types[name], strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"{place}: {error}") from None
