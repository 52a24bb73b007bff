"""Kernels that only some networks reach, which are compiled or loaded only when one needs them.

numba would compile every branch of a pass before the first run, and a plain network reaches about
half of them. So a caller finds an optional kernel through a slot, which is filled with the kernel's
address once its feature has been required. Like `numba_patches.py`, this is used only on tested
versions of numba.
"""

import ctypes
import importlib
import inspect
from enum import Enum, auto
from functools import partial
from typing import Any

from annsim.engine.jit.cache import symbol_for
from annsim.interrupts import SafeInterrupts


class Feature(Enum):
    """What a network or its run may have, that takes kernels of its own."""

    TIME = auto()  # delayed links, or a free run
    DISTANCE = auto()  # a layer whose net input is a distance
    CHOICE = auto()  # a layer of adaptive resonance theory
    SOFTMAX = auto()
    PIECES = auto()  # enough rows to share among the cores
    THIN_PRODUCTS = auto()  # many rows, and a BLAS that is slow with small matrices
    ACCURACY = auto()  # a goal on another quantity than the error


class _Slot:
    """The place where callers look for the address of a kernel, for some types of arguments."""

    def __init__(self, kernel: Any, argument_types: tuple[Any, ...]) -> None:
        self._kernel, self._argument_types = kernel, argument_types
        self.address = ctypes.c_void_p()

    def fill_if_required(self) -> None:
        if not self.address and self._kernel.feature in _required:
            with SafeInterrupts():
                self._kernel.dispatcher.compile(self._argument_types)
                result = self._kernel.dispatcher.overloads[self._argument_types]
                name = result.fndesc.mangled_name
                self.address.value = result.library.get_pointer_to_function(name)


_required: set[Feature] = set()
_slots: dict[str, _Slot] = {}


def require(*features: Feature) -> None:
    """Make the kernels of some features ready, for all their callers, now and from now on."""
    _required.update(features)
    for slot in list(_slots.values()) if features else ():
        slot.fill_if_required()


def _slot_for(module: str, name: str, argument_types: tuple[Any, ...]) -> _Slot:
    import llvmlite.binding

    kernel = getattr(importlib.import_module(module), name)
    symbol = symbol_for(module, name, argument_types)
    slot = _slots.setdefault(symbol, _Slot(kernel, argument_types))
    llvmlite.binding.add_symbol(symbol, ctypes.addressof(slot.address))
    return slot


def _prepare_slot(module: str, name: str, argument_types: tuple[Any, ...]) -> None:
    """Make a slot ready for a caller that has just been compiled, or is coming from the cache."""
    _slot_for(module, name, argument_types).fill_if_required()


def type_for_callers(function: Any) -> Any:
    """numba's type for an optional kernel. Its result's type comes from its annotation."""
    from numba import types
    from numba.core import cgutils
    from numba.core.typing.templates import AbstractTemplate
    from numba.extending import lower_builtin

    result_types = {None: types.none, int: types.int64, float: types.float64}
    result_type = result_types[inspect.signature(function).return_annotation]

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, argument_types: Any, _keywords: Any) -> Any:
            return result_type(*map(types.unliteral, argument_types))

    @lower_builtin(function, types.VarArg(types.Any))
    def call_through_slot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        identity = function.__module__, function.__name__, tuple(signature.args)
        _slot_for(*identity)
        context.active_code_library._reload_init.add(partial(_prepare_slot, *identity))
        calls = context.call_conv
        pointer_type = calls.get_function_type(result_type, signature.args).as_pointer()
        callee = builder.load(context.get_c_value(builder, pointer_type, symbol_for(*identity)))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, callee)):
            calls.return_user_exc(builder, RuntimeError, ("a feature was not required",))
        status, result = calls.call_function(
            builder, callee, result_type, signature.args, arguments
        )
        with cgutils.if_unlikely(builder, status.is_error):
            calls.return_status_propagate(builder, status)
        return result

    return types.Function(Template)
