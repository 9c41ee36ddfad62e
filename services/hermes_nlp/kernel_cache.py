"""Numba's cache of compiled kernels, changed in two ways.

Numba watches only a kernel's own file, though it compiles in the kernels and constants that the file imports. After an
upgrade that would leave old machine code running, so this cache watches the imports too. And Numba sets up its whole
compiler before it loads anything, which takes longer than all the rest of a worker's start.
"""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash
from numba.core import caching
from numba.core.runtime.nrt import rtsys

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from hermes_nlp([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def stamp(path: Path) -> int:
    """A hash of a module, and of all that it imports from this package, however indirectly."""
    files, waiting = set(), [path]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _read(file)[1]
    return sum(_read(file)[0] for file in files)


@cache
def _read(path: Path) -> tuple[int, list[Path]]:
    source, imported = path.read_bytes(), list[Path]()
    for module, names in _IMPORT.findall(source):
        base = _PACKAGE.joinpath(*module.decode().split("."))
        if base.is_dir():
            choices = [base / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names.decode())]]
            imported += filter(Path.is_file, choices)
        else:
            imported.append(base.with_suffix(".py"))
    return xxhash.xxh3_64_intdigest(source), imported


class _WatchingImports:
    _py_file: str

    def get_source_stamp(self) -> int:
        return stamp(Path(self._py_file))


class _Chosen(_WatchingImports, caching.UserProvidedCacheLocator):
    """In ``NUMBA_CACHE_DIR``."""


class _BesideSource(_WatchingImports, caching.InTreeCacheLocator):
    """In ``__pycache__``, if that can be written."""


class _UserWide(_WatchingImports, caching.UserWideCacheLocator):
    """In the user's cache folder."""


class _ReadOnly(_BesideSource):
    """Where nothing can be written, as in a hardened container: what is in ``__pycache__`` is used, and not kept up."""

    def ensure_cache_path(self) -> None:
        pass


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [_Chosen, _BesideSource, _UserWide, _ReadOnly]  # noqa: RUF012


class KernelCache(caching.FunctionCache):
    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # Machine code needs only the runtime that counts references to arrays.
        return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # On a full or read-only disk, the kernel serves this process alone.
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
