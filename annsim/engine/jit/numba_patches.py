"""Patches to how numba links and caches a kernel, for speed and to save memory.

They use private parts of numba, so they are applied only to the versions in
`target.TESTED_NUMBA`. Kernels work without them.
"""

import copy
import functools
import importlib
import pickle
from pathlib import Path
from typing import Any

import llvmlite.binding
from numba.core import serialize, sigutils

from annsim.engine.jit.cache import digest_of, keep, kept, symbol_for


def adapt(dispatcher: Any, *, is_large: bool, is_cached: bool) -> None:
    """Apply the patches to one kernel's dispatcher, which is numba's object for the function."""
    add_overload = dispatcher.add_overload

    def on_compiled(result: Any) -> None:
        # These functions load the large and optional kernels that this kernel calls. numba passes
        # them on from callee to caller, but not if the callee came from the cache.
        result.library._reload_init.update(result.reload_init)
        if is_cached:  # and so not merged: once it is added, any thread may call it
            for load in result.library._reload_init:
                load()
        add_overload(result)
        if is_large:
            _call_by_name(dispatcher.py_func, result)

    dispatcher.add_overload = on_compiled
    _remember_results(dispatcher)
    if is_cached:
        cache = dispatcher._cache
        cache._cache_file = _FilesByKey(Path(cache.cache_path), cache._impl.filename_base)
        _keep_source_packed(cache._impl)


def _call_by_name(function: Any, result: Any) -> None:
    """Make later callers reach a large kernel by name, as they reach a routine of BLAS.

    numba would copy the kernel into each caller and compile it there again. With the passes inside
    every rule, that would be most of the time spent compiling, and most of the machine code.
    """
    identity = function.__module__, function.__name__, tuple(result.signature.args)
    name = symbol_for(*identity)
    address = result.library.get_pointer_to_function(result.fndesc.mangled_name)
    llvmlite.binding.add_symbol(name, address)

    declaration = copy.copy(result.fndesc)
    declaration.mangled_name = name
    context, library = result.target_context, _EmptyLibrary(functools.partial(_load, *identity))
    context.remove_user_function(result.entry_point)
    context.insert_user_function(result.entry_point, declaration, [library])


def _load(module: str, name: str, argument_types: tuple[Any, ...]) -> None:
    """Load a large kernel from the cache, or compile it, so that a cached caller can find it."""
    getattr(importlib.import_module(module), name).dispatcher.compile(argument_types)


class _EmptyLibrary:
    """A stand-in that a caller links with in place of a large kernel.

    It has no code. It only tells numba to call `load` when the caller comes from the cache.
    """

    def __init__(self, load: functools.partial[None]) -> None:
        self._reload_init = {load}

    def _ensure_finalized(self) -> None:
        """There is nothing to finish."""

    def _get_module_for_linking(self) -> Any:
        return llvmlite.binding.parse_assembly("")


class _FilesByKey:
    """A kernel's files in the cache, each named after its key, which includes the argument types.

    It replaces numba's index of numbered files, which fails for good once one of them is damaged,
    and in which two processes that compile at once can take the same number.
    """

    def __init__(self, folder: Path, kernel_name: str) -> None:
        self._folder, self._kernel_name = folder, kernel_name

    def _name(self, key: Any) -> str:
        return f"{self._kernel_name}.{digest_of(key)}.kernel"

    def load(self, key: Any) -> Any:
        key = _without_return_type(key)
        content = kept(self._folder, self._name(key))
        saved_key, machine_code = pickle.loads(content) if content else (None, None)
        return machine_code if saved_key == key else None

    def save(self, key: Any, machine_code: Any) -> None:
        key = _without_return_type(key)
        keep(self._folder, self._name(key), serialize.dumps((key, machine_code)))


def _without_return_type(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """A key that is the same whether a kernel is first called directly or through a pointer."""
    signature, *rest = key
    argument_types, _return_type = sigutils.normalize_signature(signature)
    return tuple(argument_types), *rest


def _keep_source_packed(cache: Any) -> None:
    """Free a cached kernel's parsed LLVM code, which takes ten times the memory of its bitcode.

    Only compiling a new caller needs the parsed code, so it is parsed again for that.
    """
    rebuild = cache.rebuild

    def rebuild_lean(context: Any, saved: Any) -> Any:
        result = rebuild(context, saved)
        _name, _kind, (_machine_code, bitcode) = saved[0]
        result.library._shared_module.close()
        result.library._get_module_for_linking = functools.partial(
            llvmlite.binding.parse_bitcode, bitcode
        )
        return result

    cache.rebuild = rebuild_lean


def _remember_results(dispatcher: Any) -> None:
    """Make a kernel quick to pass as a function pointer.

    At every such call, numba looks the kernel up by a hash of all its nested types, and asks LLVM
    for its address, which takes a tenth of a millisecond. The signature is always the same object,
    so its identity will do.
    """
    look_up, found = dispatcher.get_compile_result, dict[int, Any]()

    def get_compile_result(signature: Any) -> Any:
        if id(signature) not in found:
            result = look_up(signature)
            library = result.library
            library.get_pointer_to_function = functools.cache(library.get_pointer_to_function)
            found[id(signature)] = result, signature  # kept, so that its id is not reused
        return found[id(signature)][0]

    dispatcher.get_compile_result = get_compile_result
