"""What the kernels are compiled by, and for: the release of numba, and the processor."""

import importlib.metadata
import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

# The releases of numba whose private parts annsim uses for speed (see `numba_patches.py`). Any
# other release runs unpatched. Before adding one, run the tests and the benchmarks with it.
TESTED_NUMBA = ("0.68",)

# The installers come with kernels that were compiled for this kind of processor, which nearly every
# PC since 2015 is. Only they have this folder.
SHIPPED = Path(str(files("annsim.resources"))) / "kernels"
SHIPPED_FOR = "x86-64-v3"
SHIPPED_NEEDS = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


@cache
def numba_version() -> str:
    return importlib.metadata.version("numba")


def is_patched() -> bool:
    """Whether annsim patches the installed numba. It does so only for a tested release."""
    return ".".join(numba_version().split(".")[:2]) in TESTED_NUMBA


@cache
def processor() -> tuple[str, str]:
    """The name and the features of the processor that numba compiles for.

    It is this computer's own, unless the shipped kernels will run here. numba is then told to
    compile for theirs, so that it finds them and can call them from any kernel that they lack.
    """
    import llvmlite.binding

    features = llvmlite.binding.get_host_cpu_features()
    can_run_shipped = SHIPPED.is_dir() and all(features.get(name) for name in SHIPPED_NEEDS)
    # A child process inherits the name, but Windows drops a variable that is empty.
    if can_run_shipped and os.environ.get("NUMBA_CPU_NAME", SHIPPED_FOR) == SHIPPED_FOR:
        os.environ.update(NUMBA_CPU_NAME=SHIPPED_FOR, NUMBA_CPU_FEATURES="")
    name = os.environ.get("NUMBA_CPU_NAME", llvmlite.binding.get_host_cpu_name())
    return name, os.environ.get("NUMBA_CPU_FEATURES", features.flatten())


def load_numba() -> Any:
    """Import numba, once the processor is settled, which it reads as it is imported.

    The package must come before its submodules. If one thread began with a submodule while another
    began with the package, each would wait for the other's import lock.
    """
    processor()
    import numba

    return numba
