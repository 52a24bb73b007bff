"""Passing a large tuple of arrays from kernel to kernel as one address.

numba would pass every word of every array, which is hundreds for a `Run`. For a small network that
takes longer than the arithmetic. Like `numba_patches.py`, this is used only on tested versions of
numba.

Such a tuple is stored where it is made, in the stack of the kernel or of the call from Python, and
carries that address with it. So a kernel that makes one must be a `view_kernel` to return it.
"""

from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.cpu import CPUContext
from numba.core.datamodel import default_manager, models

from annsim.engine.jit.compiler import PASSED_BY_ADDRESS


def _is_passed_by_address(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) in PASSED_BY_ADDRESS


class _AddressModel(models.StructModel):
    """numba's description of a tuple whose hidden, last field is the address of a copy of it."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(
            manager, kind, [*zip(kind.fields, kind, strict=True), ("_at", types.voidptr)]
        )

    def get_argument_type(self) -> Any:
        return cgutils.voidptr_t

    def as_argument(self, builder: Any, value: Any) -> Any:
        return self.get(builder, value, "_at")

    def from_argument(self, builder: Any, address: Any) -> Any:
        stored = builder.bitcast(address, self.get_value_type().as_pointer())
        places = range(self.field_count - 1)
        fields = [builder.load(cgutils.gep_inbounds(builder, stored, 0, i)) for i in places]
        return cgutils.pack_struct(builder, [*fields, address])  # LLVM drops those not used


@cache
def install() -> None:
    """Patch numba, once. Other libraries' tuples are treated as before."""
    make_tuple = CPUContext.make_tuple

    def model(manager: Any, kind: Any) -> Any:
        return (_AddressModel if _is_passed_by_address(kind) else models.TupleModel)(manager, kind)

    def make_stored_tuple(context: Any, builder: Any, kind: Any, fields: Any) -> Any:
        if not _is_passed_by_address(kind):
            return make_tuple(context, builder, kind, fields)
        stored = cgutils.alloca_once(builder, context.get_value_type(kind))
        address = builder.bitcast(stored, cgutils.voidptr_t)
        value = make_tuple(context, builder, kind, [*fields, address])
        builder.store(value, stored)
        return value

    default_manager.register(types.NamedTuple, model)
    CPUContext.make_tuple = make_stored_tuple
