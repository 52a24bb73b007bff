import os
import subprocess
import sys

import pytest

from annsim.engine.blas_threads import blas_threads
from annsim.errors import InputError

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


def test_a_caller_from_the_cache_finds_a_large_kernel_that_another_process_compiled(
    in_a_new_process,
):
    assert in_a_new_process("print(middle(1))").stdout == "3\n"
    assert in_a_new_process("print(outer(1))").stdout == "30\n"
    cached = in_a_new_process("print(outer(2), len(outer.dispatcher.stats.cache_hits))\nouter(-1)")
    assert cached.stdout == "50 1\n"
    assert cached.stderr.endswith("ValueError: below zero\n")


def test_versions_that_are_saved_at_once_do_not_overwrite_each_other(in_a_new_process, tmp_path):
    in_a_new_process("inner(1)")
    (index,) = tmp_path.rglob("*.nbi")
    first = index.read_bytes()
    index.unlink()  # as a second process sees it, just before the first has saved
    in_a_new_process("inner(1.5)")
    index.write_bytes(first)
    assert in_a_new_process("print(inner(4))").stdout == "8\n"


def blas_counts():
    from threadpoolctl import threadpool_info

    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_has_one_thread_unless_more_are_asked_for(monkeypatch):
    monkeypatch.delenv("ANNSIM_THREADS", raising=False)
    with blas_threads():
        assert blas_counts() == {1}
    monkeypatch.setenv("ANNSIM_THREADS", "2")
    with blas_threads():
        assert blas_counts() == {min(2, os.cpu_count())}
    monkeypatch.setenv("ANNSIM_THREADS", "many")
    with pytest.raises(InputError, match="whole number"), blas_threads():
        pass
