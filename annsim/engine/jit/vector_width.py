"""How wide the compiler makes each turn of a kernel's loops.

Left to itself, LLVM takes four vectors a turn, which is up to 32 numbers. Most loops here are
shorter than that, and would spend their time choosing among the versions for what is left over.
"""

from typing import Any, ClassVar

import llvmlite.binding
from numba.core.compiler import Compiler

AUTOMATIC = 0
_wanted = [AUTOMATIC]  # by each compilation under way: a caller's waits for those of its callees


def _set_vectors_per_turn() -> None:
    llvmlite.binding.set_option("annsim", f"-force-vector-interleave={_wanted[-1]}")


class OneVector(Compiler):
    vectors_per_turn: ClassVar = 1

    def compile_extra(self, function: Any) -> Any:
        """The setting is the whole process's, so it is put back for any other user of numba."""
        _wanted.append(self.vectors_per_turn)
        _set_vectors_per_turn()
        try:
            return super().compile_extra(function)
        finally:
            _wanted.pop()
            _set_vectors_per_turn()


class SeveralVectors(OneVector):
    """For a long sum, in which each addition would otherwise wait for the one before."""

    vectors_per_turn: ClassVar = AUTOMATIC
