"""How many vectors the compiler handles in each iteration of a kernel's loops.

By default, LLVM takes four vectors in an iteration, which is up to 32 numbers. Most loops here are
shorter than that, and would spend their time choosing among the versions of the loop that handle
the remainder. Like `numba_patches.py`, this is used only on tested versions of numba.
"""

from typing import Any, ClassVar

import llvmlite.binding

from annsim.engine.jit.short_pipeline import ShortPipeline

AUTOMATIC = 0
_settings = [AUTOMATIC]  # a stack of settings, as compiling a kernel also compiles its callees


def _apply_setting() -> None:
    llvmlite.binding.set_option("annsim", f"-force-vector-interleave={_settings[-1]}")


class OneVector(ShortPipeline):
    """A numba compiler whose loops take one vector in each iteration."""

    vectors_per_iteration: ClassVar = 1

    def compile_extra(self, function: Any) -> Any:
        """Compile a function with this class's setting.

        The setting holds for the whole process, so it is put back for any other user of numba.
        """
        _settings.append(self.vectors_per_iteration)
        _apply_setting()
        try:
            return super().compile_extra(function)
        finally:
            _settings.pop()
            _apply_setting()


class SeveralVectors(OneVector):
    """A numba compiler that lets LLVM take several vectors in each iteration.

    That suits a long sum, in which each addition would otherwise wait for the one before.
    """

    vectors_per_iteration: ClassVar = AUTOMATIC
