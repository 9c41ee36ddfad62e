"""How kernels are compiled, and the array types that they pass around."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from hermes_nlp.kernel_cache import KernelCache

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Ints = NDArray[np.int32]

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk.

    Arrays read from globals are frozen into the compiled code, so pass tables as arguments.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(F, compiled)


class _CompilingNotice(event.Listener):
    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("hermes_nlp"):
            self.told = True
            print("Compiling Hermes's kernels. This happens once, and takes up to half a minute.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        """Only the start is worth telling."""


event.register("numba:compile", _CompilingNotice())  # type: ignore[no-untyped-call]
