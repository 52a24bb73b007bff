"""Changes to how numba links and caches a kernel.

They lean on the inside of its dispatcher, hence the limits on its version in `pyproject.toml`.
"""

import copy
import hashlib
import importlib
from functools import partial
from typing import Any

import llvmlite.binding


def adapt(dispatcher: Any, *, is_large: bool, is_cached: bool) -> None:
    """Follow each version of a kernel that its dispatcher compiles, or loads from the cache."""
    add_overload = dispatcher.add_overload

    def on_compiled(result: Any) -> None:
        add_overload(result)
        # numba hands these on from callee to caller, but not if the callee was in the cache.
        result.library._reload_init.update(result.reload_init)
        if is_large:
            _call_by_name(dispatcher.py_func, result)

    dispatcher.add_overload = on_compiled
    _remember_results(dispatcher)
    if is_cached:
        _save_by_key(dispatcher._cache._cache_file)
        _keep_source_packed(dispatcher._cache._impl)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _call_by_name(function: Any, result: Any) -> None:
    """Have later callers reach a large kernel by name, as they reach a routine of BLAS.

    numba would copy it into each of them and compile it there again. With the passes inside every
    rule, that would be most of the time spent compiling, and most of the machine code.
    """
    # numba's own name has a serial number in it, which differs from one process to the next.
    which = function.__module__, function.__name__, tuple(result.signature.args)
    name = f"annsim_{function.__name__}_{_digest(which)}"
    address = result.library.get_pointer_to_function(result.fndesc.mangled_name)
    llvmlite.binding.add_symbol(name, address)

    declaration = copy.copy(result.fndesc)
    declaration.mangled_name = name
    context, library = result.target_context, _EmptyLibrary(partial(_load, *which))
    context.remove_user_function(result.entry_point)
    context.insert_user_function(result.entry_point, declaration, [library])


def _load(module: str, name: str, argument_types: tuple[Any, ...]) -> None:
    getattr(importlib.import_module(module), name).dispatcher.compile(argument_types)


class _EmptyLibrary:
    """What a caller links with in place of a large kernel: no code, but the duty to load it."""

    def __init__(self, load: partial[None]) -> None:
        self._reload_init = {load}

    def _ensure_finalized(self) -> None:
        """There is nothing to finish."""

    def _get_module_for_linking(self) -> Any:
        return llvmlite.binding.parse_assembly("")


def _save_by_key(files: Any) -> None:
    """Name each version's file in the cache after what it holds.

    numba takes the first free number, so two processes that compile at once can take the same one.
    Its index would then lead to the wrong machine code.
    """

    def save(key: Any, data: Any) -> None:
        name = files._data_name(int(_digest(key), 16))
        files._save_data(name, data)
        files._save_index(files._load_index() | {key: name})

    files.save = save


def _keep_source_packed(cache: Any) -> None:
    """A cached kernel's LLVM source takes ten times the room once parsed.

    Only compiling a new caller needs it, so it is parsed again for that.
    """
    rebuild = cache.rebuild

    def rebuild_lean(context: Any, saved: Any) -> Any:
        result = rebuild(context, saved)
        _name, _kind, (_machine_code, bitcode) = saved[0]
        result.library._shared_module.close()
        result.library._get_module_for_linking = partial(llvmlite.binding.parse_bitcode, bitcode)
        return result

    cache.rebuild = rebuild_lean


def _remember_results(dispatcher: Any) -> None:
    """Make a kernel quick to pass as a function pointer.

    At every such call, numba looks the kernel up by a hash of all its nested types, which takes
    a tenth of a millisecond. The signature is always the same object, so its identity will do.
    """
    look_up, found = dispatcher.get_compile_result, dict[int, Any]()

    def get_compile_result(signature: Any) -> Any:
        if id(signature) not in found:  # it is kept too, so that nothing else can take its id
            found[id(signature)] = look_up(signature), signature
        return found[id(signature)][0]

    dispatcher.get_compile_result = get_compile_result
