"""The only module that handles raw pointers: views without copies, BLAS, LAPACK and threads.

numba's own `np.dot` and `np.linalg` allocate and cannot accumulate, so kernels call scipy's
routines directly. They do so by name, which unlike an address can be cached.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from annsim.engine.cores.board import BOARD


def _view(context: Any, builder: Any, kind: Any, source: Any, first: Any, shape: list[Any]) -> Any:
    """A contiguous vector or matrix that views the numbers of `source`, from index `first` on."""
    view = context.make_array(kind)(context, builder)
    context.populate_array(
        view,
        data=builder.gep(source.data, [first]),
        shape=shape,
        strides=[*(builder.mul(length, source.itemsize) for length in shape[1:]), source.itemsize],
        itemsize=source.itemsize,
        meminfo=None,
    )
    return view._getvalue()


@intrinsic
def matrix_at(_typing: Any, vector: Any, start: Any, rows: Any, columns: Any) -> Any:
    """`vector[start : start + rows * columns].reshape(rows, columns)`, at no cost."""
    matrix_type = types.Array(vector.dtype, 2, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        source, first, *shape = arguments
        flat = context.make_array(vector)(context, builder, source)
        return _view(context, builder, matrix_type, flat, first, shape)

    return matrix_type(vector, types.intp, types.intp, types.intp), generate


@intrinsic(prefer_literal=True)
def first_rows(_typing: Any, matrix: Any, count: Any) -> Any:
    """`tuple(matrix[:count])`, for a constant count.

    If a matrix is simply unpacked, numba forgets that its rows are contiguous, and no loop over
    them vectorises.
    """
    if matrix.layout != "C" or not isinstance(count, types.IntegerLiteral):
        return None
    rows_type = types.UniTuple(types.Array(matrix.dtype, 1, "C"), count.literal_value)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        whole = context.make_array(matrix)(context, builder, arguments[0])
        length = builder.extract_value(whole.shape, 1)
        starts = (builder.mul(length, length.type(row)) for row in range(rows_type.count))
        rows = [_view(context, builder, rows_type.dtype, whole, at, [length]) for at in starts]
        return context.make_tuple(builder, rows_type, rows)

    return rows_type(matrix, count), generate


class _Fours:
    """Writes LLVM vector instructions, which work on four neighbouring numbers at once."""

    kind = ir.VectorType(ir.DoubleType(), 4)

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def _address(self, array_type: Any, array: Any, *indices: Any) -> Any:
        parts = self.context.make_array(array_type)(self.context, self.builder, array)
        first = cgutils.get_item_pointer(self.context, self.builder, array_type, parts, indices)
        return self.builder.bitcast(first, self.kind.as_pointer())

    def load(self, *place: Any) -> Any:
        return self.builder.load(self._address(*place), align=8)

    def store(self, numbers: Any, *place: Any) -> None:
        self.builder.store(numbers, self._address(*place), align=8)

    def add_to(self, terms: Any, *place: Any) -> None:
        self.store(self.builder.fadd(self.load(*place), terms, flags=["contract"]), *place)

    def times(self, first: Any, second: Any) -> Any:
        return self.builder.fmul(first, second, flags=["contract"])

    def pick(self, first: Any, second: Any, lanes: list[int]) -> Any:
        """The four numbers at `lanes`, out of the eight in `first` and `second`."""
        return self.builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), 4)(lanes))

    def pair_sums(self, first: Any, second: Any) -> Any:
        """The sums of the four neighbouring pairs in `first` and `second`."""
        halves = (self.pick(first, second, lanes) for lanes in ([0, 2, 4, 6], [1, 3, 5, 7]))
        return self.builder.fadd(*halves)


@intrinsic
def add_scaled_four(_typing: Any, into: Any, factor: Any, source: Any, start: Any) -> Any:
    """`into[start : start + 4] += factor * source[start : start + 4]`"""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        fours, (sums, scale, terms, i) = _Fours(context, builder), arguments
        one = builder.insert_element(fours.kind(ir.Undefined), scale, ir.IntType(32)(0))
        products = fours.times(fours.pick(one, one, [0] * 4), fours.load(source, terms, i))
        fours.add_to(products, into, sums, i)
        return context.get_dummy_value()

    return types.none(into, types.float64, source, types.intp), generate


@intrinsic
def add_four_by_four(_typing: Any, into: Any, matrix: Any, vector: Any, i: Any, j: Any) -> Any:
    """`into[i : i + 4] += matrix[i : i + 4, j : j + 4] @ vector[j : j + 4]`"""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        fours, (sums, left, right, row, column) = _Fours(context, builder), arguments
        x = fours.load(vector, right, column)
        rows = (builder.add(row, row.type(below)) for below in range(4))
        products = [fours.times(fours.load(matrix, left, each, column), x) for each in rows]
        dots = fours.pair_sums(fours.pair_sums(*products[:2]), fours.pair_sums(*products[2:]))
        fours.add_to(dots, into, sums, row)
        return context.get_dummy_value()

    return types.none(into, matrix, vector, types.intp, types.intp), generate


@intrinsic
def copy_four_by_four(_typing: Any, into: Any, source: Any, rows: Any, i: Any, j: Any) -> Any:
    """`into[i : i + 4, j : j + 4] = source[rows[j : j + 4], i : i + 4].T`, all contiguous."""
    if {into.layout, source.layout, rows.layout} != {"C"}:
        return None

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        fours, (columns, table, chosen, top, left) = _Fours(context, builder), arguments
        numbers = builder.gep(context.make_array(rows)(context, builder, chosen).data, [left])
        block = [
            fours.load(source, table, builder.load(builder.gep(numbers, [left.type(k)])), top)
            for k in range(4)
        ]
        for _round in range(2):  # two perfect shuffles of the 16 numbers transpose them
            halves = [0, 4, 1, 5], [2, 6, 3, 7]
            block = [fours.pick(block[k], block[k + 2], half) for k in (0, 1) for half in halves]
        for k, row in enumerate(block):
            fours.store(row, into, columns, builder.add(top, top.type(k)), left)
        return context.get_dummy_value()

    return types.none(into, source, rows, types.intp, types.intp), generate


def _fortran_routine(library: str, name: str) -> Callable[..., int]:
    """Wrap a BLAS or LAPACK routine, so that kernels can call it with a tuple of its arguments.

    Fortran takes everything by reference, and LAPACK reports its status in its last argument, so
    the call returns what that argument holds afterwards.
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
trsm = _fortran_routine("scipy.linalg.cython_blas", "dtrsm")
gelsy = _fortran_routine("scipy.linalg.cython_lapack", "dgelsy")
potrf = _fortran_routine("scipy.linalg.cython_lapack", "dpotrf")
potrs = _fortran_routine("scipy.linalg.cython_lapack", "dpotrs")
trtri = _fortran_routine("scipy.linalg.cython_lapack", "dtrtri")


llvmlite.binding.add_symbol("annsim_board", BOARD.ctypes.data)


@intrinsic
def board(_typing: Any) -> Any:
    """The threads' `BOARD`. numba would take a global array for a constant, and copy it."""
    kind = types.Array(types.int64, 2, "C")

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        number, view = ir.IntType(64), context.make_array(kind)(context, builder)
        context.populate_array(
            view,
            data=context.get_c_value(builder, number, "annsim_board"),
            shape=[number(length) for length in BOARD.shape],
            strides=[number(stride) for stride in BOARD.strides],
            itemsize=number(BOARD.itemsize),
            meminfo=None,
        )
        return view._getvalue()

    return kind(), generate


@intrinsic
def swap(_typing: Any, entry: Any, _value: Any) -> Any:
    """Set `entry[0]` and return what it was, in one step that no other thread can come between."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = context.make_array(entry)(context, builder, arguments[0]).data
        return builder.atomic_rmw("xchg", first, arguments[1], "seq_cst")

    return types.int64(entry, types.int64), generate


@intrinsic
def count_down(_typing: Any, entry: Any) -> Any:
    """Take 1 from `entry[0]` and return what is left, in one such step."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first, one = (
            context.make_array(entry)(context, builder, arguments[0]).data,
            ir.IntType(64)(1),
        )
        return builder.sub(builder.atomic_rmw("sub", first, one, "seq_cst"), one)

    return types.int64(entry), generate


def _python_routine(name: str, result: Any, *parameters: Any) -> Any:
    """A function of Python's C interface that needs no GIL, for kernels to call by name."""
    address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
    llvmlite.binding.add_symbol(f"annsim_{name}", address)
    return types.ExternalFunction(f"annsim_{name}", result(*parameters))


acquire_lock = _python_routine("PyThread_acquire_lock", types.int32, types.intp, types.int32)
release_lock = _python_routine("PyThread_release_lock", types.void, types.intp)


def _job_type(context: Any, piece: Any) -> Any:
    """The type of every job's function, which takes a piece and the address of its arguments."""
    return context.call_conv.get_function_type(types.none, (piece, types.intp))


@intrinsic
def as_job(typing: Any, work: Any, piece: Any, given: Any) -> Any:
    """Two addresses, by which any thread can `call_job` until the caller returns.

    One is of a function that calls `work(piece, *given)`, and the other of a copy of `given`.
    """
    work_signature = typing.resolve_function_type(work, (piece, *given), {})

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        saved, module = cgutils.alloca_once_value(builder, arguments[2]), builder.module
        function = ir.Function(module, _job_type(context, piece), module.get_unique_name("job"))
        function.linkage = "internal"
        inner = ir.IRBuilder(function.append_basic_block())
        own, address = context.call_conv.decode_arguments(inner, (piece, types.intp), function)
        values = cgutils.unpack_tuple(inner, inner.load(inner.inttoptr(address, saved.type)))
        context.get_function(work, work_signature)(inner, (own, *values))
        context.call_conv.return_native_none(inner)
        addresses = [builder.ptrtoint(each, cgutils.intp_t) for each in (function, saved)]
        return context.make_tuple(builder, signature.return_type, addresses)

    return types.UniTuple(types.intp, 2)(work, piece, given), generate


@intrinsic
def call_job(_typing: Any, _function: Any, piece: Any, _given: Any) -> Any:
    """Do one piece of a job, from the addresses that `as_job` gave. False if it raised an error."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], _job_type(context, piece).as_pointer())
        status, _nothing = context.call_conv.call_function(
            builder, function, types.none, (piece, types.intp), arguments[1:]
        )
        return status.is_ok

    return types.boolean(types.intp, piece, types.intp), generate
