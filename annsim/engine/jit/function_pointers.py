"""Compiling the kernels that take other kernels as arguments.

Such an argument is declared as a function pointer. One cached copy of the kernel then serves every
rule, where an undeclared function would make numba compile it again at every start.
"""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def compile_loop(loop: Any, run_type: Any, monitor_type: Any) -> Callable[..., int]:
    """The machine code of `loop(run, monitor, assess, step, max_steps, pause_epoch)`."""
    from numba import types

    assess = types.FunctionType(types.none(run_type))
    step = types.FunctionType(types.int64(run_type, assess))
    return loop.dispatcher.compile((run_type, monitor_type, assess, step, types.int64, types.int64))


@cache
def compile_step(step: Any, assess: Any, run_type: Any) -> tuple[Any, Any]:
    """The machine code of a rule's `step(run, assess)`, and the function pointer for `assess`."""
    from numba import types

    signature = types.none(run_type)
    compiled = step.dispatcher.compile((run_type, types.FunctionType(signature)))
    # Given a dispatcher, numba would look its address up at every call, holding the GIL.
    return compiled, types.CompileResultWAP(assess.dispatcher.get_compile_result(signature))
