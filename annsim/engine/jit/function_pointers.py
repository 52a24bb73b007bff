"""Compiling the kernels that take other kernels as arguments.

Such an argument is declared as a function pointer. One cached copy of the kernel then serves every
rule, where an undeclared function would make numba compile it again at every start.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from annsim.interrupts import SafeInterrupts


@cache
def compile_loop(loop: Any, run_type: Any, monitor_type: Any) -> Callable[..., int]:
    """The machine code of `loop(run, monitor, assess, step, max_steps, pause_epoch)`."""
    from numba import types

    assess = types.FunctionType(types.none(run_type))
    step = types.FunctionType(types.int64(run_type, assess))
    return _compile(loop, (run_type, monitor_type, assess, step, types.int64, types.int64))


@cache
def compile_step(step: Any, assess: Any, run_type: Any) -> tuple[Any, Any]:
    """The machine code of a rule's `step(run, assess)`, and the function pointer for `assess`."""
    from numba import types

    signature = types.none(run_type)
    compiled = _compile(step, (run_type, types.FunctionType(signature)))
    # Given a dispatcher, numba would look its address up at every call, holding the GIL.
    with SafeInterrupts():
        return compiled, types.CompileResultWAP(assess.dispatcher.get_compile_result(signature))


def _compile(kernel: Any, argument_types: tuple[Any, ...]) -> Callable[..., int]:
    """A function that calls a kernel's machine code for these argument types, safe from Ctrl-C.

    At every call, the machine code runs Python code to find the address of each function that it
    was passed. It does not check that code for an exception.
    """
    with SafeInterrupts():
        machine_code = kernel.dispatcher.compile(argument_types)

    def call(*arguments: Any) -> int:
        with SafeInterrupts():
            return machine_code(*arguments)

    return call
