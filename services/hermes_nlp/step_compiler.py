"""Compile a step only as far as LLVM's source, since it runs only as part of the kernels that call it.

Numba would optimise it and make machine code of it, and then do both again for each of its callers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _SourceOnly(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """The kernel is optimised as a whole."""

    def _finalize_final_module(self) -> None:
        for variable in self._final_module.global_variables:
            if variable.linkage == Linkage.common:  # Lets the kernel drop it, and so load faster.
                variable.linkage = Linkage.linkonce_odr
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: object) -> None:
        """Numba asks ``codegen`` to tell the machine code of its Python objects. There is neither."""


@contextmanager
def making_libraries(codegen: Any, kind: type[JITCodeLibrary]) -> Iterator[None]:
    """Numba holds a global lock while it compiles or loads, so no other thread sees the change."""
    usual, codegen._library_class = codegen._library_class, kind
    try:
        yield
    finally:
        codegen._library_class = usual


class StepCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        """The parts of Numba's own library that the step calls, such as ``np.empty``, are treated as it is."""
        with making_libraries(self.state.targetctx.codegen(), _SourceOnly):
            return super().compile_extra(func)  # type: ignore[no-untyped-call]
