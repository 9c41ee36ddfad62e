"""How kernels are compiled, and the array types that they pass around."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from hermes_nlp.kernel_cache import KernelCache
from hermes_nlp.step_compiler import StepCompiler

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Ints = NDArray[np.int32]

F = TypeVar("F", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk.

    Arrays read from globals are frozen into the compiled code, so pass large tables as arguments.
    """
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(F, compiled)


def step(function: F) -> F:
    """A part of a kernel, compiled into each one that calls it. It can neither make an array nor return one.

    In return it does not count references to arrays, which in a loop can cost more than the work. A step must not call
    a kernel. Called from Python, it runs uncompiled.

    It is compiled again for each set of argument types. Adding 0 to a small integer makes it the usual 64-bit one.
    """
    return _part(function, allocates=False)


def allocating_step(function: F) -> F:
    """A step that may make arrays and return them. It leaves its loops to plain steps."""
    return _part(function, allocates=True)


def _part(function: F, allocates: bool) -> F:
    register: Any = register_jitable
    register(_nrt=allocates, pipeline_class=StepCompiler, forceinline=True, **_OPTIONS)(function)
    return function


class _CompilingNotice(event.Listener):
    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("hermes_nlp"):
            self.told = True
            print("Compiling Hermes's kernels. This happens once, and takes up to half a minute.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        """Only the start is worth telling."""


event.register("numba:compile", _CompilingNotice())  # type: ignore[no-untyped-call]
