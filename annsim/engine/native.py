"""The only module that handles raw pointers: views without copies, and calls to BLAS and LAPACK.

numba's own `np.dot` and `np.linalg` allocate and cannot accumulate, so kernels call scipy's
routines directly. They do so by name, which unlike an address can be cached.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic


@intrinsic
def matrix_at(_typing: Any, vector: Any, start: Any, rows: Any, columns: Any) -> Any:
    """`vector[start : start + rows * columns].reshape(rows, columns)`, at no cost."""
    matrix_type = types.Array(vector.dtype, 2, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        source, first, n_rows, n_columns = arguments
        flat = context.make_array(vector)(context, builder, source)
        matrix = context.make_array(matrix_type)(context, builder)
        context.populate_array(
            matrix,
            data=builder.gep(flat.data, [first]),
            shape=[n_rows, n_columns],
            strides=[builder.mul(n_columns, flat.itemsize), flat.itemsize],
            itemsize=flat.itemsize,
            meminfo=None,
        )
        return matrix._getvalue()

    return matrix_type(vector, types.intp, types.intp, types.intp), generate


def _fortran_routine(library: str, name: str) -> Callable[..., int]:
    """A routine that kernels call with one tuple of its arguments.

    Fortran takes everything by reference, and LAPACK reports in its last argument, so the call
    returns what that argument holds afterwards.
    """
    symbol = f"annsim_{name}"
    llvmlite.binding.add_symbol(symbol, get_cython_function_address(library, name))

    def reference(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Integer):  # sizes, and letters given as their codes
            value = context.cast(builder, value, kind, types.int32)
        return cgutils.alloca_once_value(builder, value)

    def routine(_typing: Any, given: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            pointers = [
                reference(context, builder, *pair) for pair in zip(given, values, strict=True)
            ]
            shape = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
            builder.call(cgutils.get_or_insert_function(builder.module, shape, symbol), pointers)
            return builder.load(pointers[-1])

        return types.int32(given), generate

    return intrinsic(routine)


gemm = _fortran_routine("scipy.linalg.cython_blas", "dgemm")
syrk = _fortran_routine("scipy.linalg.cython_blas", "dsyrk")
posv = _fortran_routine("scipy.linalg.cython_lapack", "dposv")
trtri = _fortran_routine("scipy.linalg.cython_lapack", "dtrtri")
