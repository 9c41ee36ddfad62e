"""Numba's cache of compiled kernels, changed to be safer and quicker.

Numba watches only a kernel's own file, though it compiles in the kernels and constants that the file imports. After an
upgrade that would leave old machine code running, so this cache watches the imports too. And Numba sets up its whole
compiler, and parses each kernel's bitcode, to load it. That takes longer than all the rest of a worker's start.
"""

import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import xxhash
from llvmlite.binding import parse_bitcode
from numba.core import caching
from numba.core.codegen import JITCodeLibrary
from numba.core.runtime.nrt import rtsys

from hermes_nlp.compile_lock import wait_for_turn
from hermes_nlp.step_compiler import making_libraries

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


class _MachineCode(JITCodeLibrary):
    """A loaded kernel. Its bitcode is needed only to compile a caller of it, so it is parsed only then."""

    @classmethod
    def _unserialize(cls, codegen: Any, state: Any) -> Any:
        name, _, (machine_code, bitcode) = state
        library: Any = codegen.create_library(name)
        library._bitcode = bitcode
        library.enable_object_caching()
        library._set_compiled_object(machine_code)
        library._finalize_final_module()
        return library

    def _get_module_for_linking(self: Any) -> Any:
        return parse_bitcode(self._bitcode)

    def get_pointer_to_function(self, name: str) -> Any:
        return self._codegen._engine.get_function_address(name)


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [_Chosen, _BesideSource, _UserWide, _ReadOnly]  # noqa: RUF012

    def reduce(self, cres: Any) -> Any:
        """Leave out the Python objects of the functions called. No kernel uses them, and they import the compiler."""
        return (*cres._reduce()[:-1], ())

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        with making_libraries(target_context.codegen(), _MachineCode):
            return super().rebuild(target_context, payload)  # type: ignore[no-untyped-call]


class KernelCache(caching.FunctionCache):
    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # Machine code needs only the runtime that counts references to arrays.
        load = partial(self._load_overload, sig, target_context)
        return load() or (load() if wait_for_turn(Path(self.cache_path)) else None)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # On a full or read-only disk, the kernel serves this process alone.
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
