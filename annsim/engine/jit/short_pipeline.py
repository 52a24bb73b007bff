"""A numba compiler that leaves out the steps which do nothing for a kernel.

Like `numba_patches.py`, this is used only on tested versions of numba.
"""

import gc
from collections.abc import Callable
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    """A kernel's LLVM code, which is optimised once.

    numba's two earlier rounds prepare for removing reference counts, and kernels have none.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _MergedLibrary(_Library):
    """The LLVM code of a kernel that is merged into its callers, and needs no machine code."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._shared_module = self._get_module_for_linking()  # a copy, for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM emits nothing
        super()._finalize_final_module()


def _call_with_room(compile_function: Callable[[Any], Any], function: Any) -> Any:
    """Make a call from a frame so large that Python takes one block for all the frames below it.

    Python takes a small block from the system whenever the stack grows into it, and gives it back
    on returning. numba's deep calls would do that some 80,000 times in a first run.
    """
    return compile_function(function)


_call_with_room.__code__ = _call_with_room.__code__.replace(co_stacksize=2**15)


class ShortPipeline(Compiler):
    """A numba compiler that uses those libraries, and collects no garbage meanwhile."""

    def compile_extra(self, function: Any) -> Any:
        kind = _MergedLibrary if self.state.flags.no_cpython_wrapper else _Library
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return _call_with_room(super().compile_extra, function)
        finally:
            if was_collecting:
                gc.enable()
