"""How kernels are compiled, and the array types that they pass around."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Ints = NDArray[np.int32]

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk.

    Numba's cache watches only the kernel's own file. After changing a kernel that another file calls, delete the
    ``*.nbi`` files. Arrays read from globals are frozen into the cache too, so pass tables as arguments.
    """
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
