import os
import subprocess
import sys

import pytest

KERNELS = """
from annsim.engine.jit.compiler import kernel, large_kernel

@large_kernel
def inner(x):
    if x < 0:
        raise ValueError("below zero")
    return 2 * x

@kernel
def middle(x):
    return inner(x) + 1

@kernel
def outer(x):
    return 10 * middle(x)
"""


@pytest.fixture
def in_a_new_process(tmp_path):
    """Runs Python code that has three small kernels, and a cache of its own."""
    (tmp_path / "nested.py").write_text(KERNELS)

    def run(code):
        return subprocess.run(
            [sys.executable, "-c", f"from nested import *\n{code}"],
            cwd=tmp_path,
            env=os.environ | {"ANNSIM_CACHE_DIR": str(tmp_path)},
            capture_output=True,
            text=True,
        )

    return run
