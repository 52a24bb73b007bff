"""The `@kernel` decorator: numba, loaded at first use and cached on disk.

A kernel runs without the GIL, allocates nothing and checks no bounds. Importing numba takes
longer than opening the window, so nothing imports it until a kernel is called.
"""

import importlib
import threading
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from annsim.engine.jit.cache import CacheLocator, cache_folder, is_writable
from annsim.engine.jit.optional import Feature, type_for_callers
from annsim.engine.jit.target import is_patched, load_numba
from annsim.interrupts import SafeInterrupts

Vector = np.ndarray  # float64, one dimension
Matrix = np.ndarray  # float64, two dimensions, row by row
Indices = np.ndarray  # int64, one dimension
Record = Any  # one row of a structured array, whose fields read as attributes

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

if TYPE_CHECKING:
    from annsim.engine.jit import intrinsics as native
else:
    # A stand-in that lets kernels say `native.gemm` without importing numba early.
    native = ModuleType("native")
    native.__getattr__ = lambda name: getattr(_load_native(name), name)

# A kernel that is merged into its callers is cached as part of them. It needs none of the wrappers
# that let Python or a pointer call it, which take longer to compile than it does.
MERGED: dict[str, Any] = {
    "forceinline": True,
    "cache": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}

PASSED_BY_ADDRESS: set[type] = set()  # named tuples; see `by_address.py`

_lock = threading.RLock()


def _load_native(wanted: str = "") -> Any:
    """Import `intrinsics`, unless the attribute `wanted` from it is private, such as `__file__`."""
    if wanted.startswith("_"):
        return None
    load_numba()
    return importlib.import_module("annsim.engine.jit.intrinsics")


class Kernel:
    """A function that is compiled when it is first called, from Python or from another kernel."""

    def __init__(
        self, function: Callable[..., Any], options: dict[str, Any], is_long: bool, is_large: bool
    ) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.targetoptions = options  # numba reads this and `py_func` to inline a callee
        self._is_long, self._is_large = is_long, is_large
        self._dispatcher: Any = None
        self.feature: Feature | None = None  # of an `optional_kernel`

    @property
    def dispatcher(self) -> Any:
        """numba's object for the function, which compiles it for each set of argument types."""
        with _lock:
            if self._dispatcher is None:
                with SafeInterrupts():
                    self._dispatcher = self._new_dispatcher()
        return self._dispatcher

    def _new_dispatcher(self) -> Any:
        """Hand the function to numba, with annsim's patches if this release has been tested."""
        _load_native()  # cached code calls BLAS by the names that this registers
        from annsim.engine.jit import listeners

        listeners.allow_interrupts()
        folder = cache_folder(self.py_func.__module__)
        is_cached = self.targetoptions["cache"] and (is_patched() or is_writable(folder))
        options = self.targetoptions | {"cache": is_cached}
        if is_patched():
            from annsim.engine.jit import by_address, numba_patches
            from annsim.engine.jit.vector_width import OneVector, SeveralVectors

            by_address.install()
            pipeline = SeveralVectors if self._is_long else OneVector
            # `_nrt` is a private option. Without reference counts, slicing an array is free.
            dispatcher = _njit(self.py_func, options | {"pipeline_class": pipeline, "_nrt": False})
            numba_patches.adapt(dispatcher, is_large=self._is_large, is_cached=is_cached)
        else:
            dispatcher = _njit(self.py_func, options)
            if is_cached:
                listeners.cache_lock(folder.parent).dispatchers.add(dispatcher)
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        if self.feature and is_patched():
            return type_for_callers(self.py_func)
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        with SafeInterrupts():
            return self._for_python.dispatcher(*arguments)

    @cached_property
    def _for_python(self) -> "Kernel":
        """The kernel to call from Python.

        A kernel that is merged into its callers has no wrapper for Python, so this is then a copy
        that has one.
        """
        if not self.targetoptions.get("no_cpython_wrapper"):
            return self
        options = {name: value for name, value in self.targetoptions.items() if name not in MERGED}
        return cast(Kernel, _declare(self.py_func, **options))


def _njit(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """`numba.njit`, with the function's machine code cached in its `cache_folder`."""
    numba = load_numba()
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{CacheLocator.__module__}.{CacheLocator.__name__}"
    try:
        return numba.njit(function, **options)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


def passed_by_address(tuple_class: Class) -> Class:
    """Mark a named tuple that is too large for kernels to pass to each other field by field."""
    PASSED_BY_ADDRESS.add(tuple_class)
    return tuple_class


_types: dict[Any, Any] = {}


def type_of(arrays: tuple[Any, ...]) -> Any:
    """numba's type for a tuple of arrays.

    It is remembered, because finding it again takes longer than a small run does.
    """
    key = _type_key(arrays)
    if key not in _types:
        with SafeInterrupts():
            _types[key] = load_numba().typeof(arrays)
    return _types[key]


def _type_key(value: Any) -> Any:
    """A key with everything that decides numba's type for an array, a number, or a tuple."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return (type(value), *map(_type_key, value)) if isinstance(value, tuple) else type(value)


def _declare(
    function: Function, is_long: bool = False, is_large: bool = False, **options: Any
) -> Function:
    """Make a `Kernel`, with numba's `options` in place of the defaults."""
    defaults = {
        "cache": True,
        "nogil": True,
        "error_model": "numpy",  # dividing by zero gives infinity, which the run loop catches
        "fastmath": {"contract"},  # fused multiply-add, and nothing that assumes finite numbers
    }
    return cast(Function, Kernel(function, defaults | options, is_long, is_large))


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers."""
    return _declare(function)


def large_kernel(function: Function) -> Function:
    """Compile a function that has much code and many callers, which then share one copy of it."""
    return _declare(function, is_large=True, no_cfunc_wrapper=True)


def optional_kernel(feature: Feature) -> Callable[[Function], Function]:
    """Compile a function that only a network with some feature reaches; see `optional.py`."""

    def declare(function: Function) -> Function:
        declared = _declare(function)
        cast(Kernel, declared).feature = feature
        return declared

    return declare


def inline_kernel(function: Function) -> Function:
    """Compile a short function by merging it into its callers, so that their loops vectorise."""
    return _declare(function, **MERGED)


def view_kernel(function: Function) -> Function:
    """Compile a function that returns a view of an array.

    Only the caller may hold the view, so numba inlines the function's source there.
    """
    return _declare(function, inline="always")


def summing_kernel(function: Function) -> Function:
    """Compile an `inline_kernel` whose sum may be added in any order, which lets it vectorise."""
    return _declare(function, **MERGED, fastmath={"contract", "reassoc"})


def long_summing_kernel(function: Function) -> Function:
    """Compile a sum of hundreds of terms, which are added in several parts side by side."""
    return _declare(function, is_long=True, fastmath={"contract", "reassoc"})


@cache
def merged(function: Function) -> Function:
    """A copy of a kernel that is merged into its caller, and so optimised for constants there."""
    source = cast(Kernel, function)
    return cast(Function, _declare(source.py_func, **source.targetoptions | MERGED))
