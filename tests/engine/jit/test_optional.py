"""Kernels that are compiled only once their feature is required."""

import pytest

from annsim.engine.jit import target

pytestmark = pytest.mark.skipif(not target.is_patched(), reason="this numba compiles them all")

OPTIONAL = """
from annsim.engine.jit.compiler import kernel, optional_kernel
from annsim.engine.jit.optional import Feature, require

@optional_kernel(Feature.TIME)
def rare(x: float) -> float:
    if x > 100:
        raise ValueError("too large")
    return 2.0 * x

@kernel
def branch(x):
    return rare(x) if x > 0 else x
"""
COUNTS = "print(len(rare.dispatcher.overloads), len(branch.dispatcher.stats.cache_hits))"


@pytest.fixture
def run(in_a_new_process, tmp_path):
    (tmp_path / "branching.py").write_text(OPTIONAL)
    return lambda *lines: in_a_new_process("\n".join(["from branching import *", *lines]))


def test_it_is_compiled_only_once_required_whether_its_caller_is_new_or_cached(run):
    assert run("print(branch(-1.0))", COUNTS).stdout == "-1.0\n0 0\n"
    later = "branch(-1.0)", COUNTS, "require(Feature.TIME)", "print(branch(3.0))"
    assert run(*later).stdout == "0 1\n6.0\n"
    assert run("require(Feature.TIME)", "print(branch(3.0))", COUNTS).stdout == "6.0\n1 1\n"


def test_its_exception_reaches_python(run):
    ran = run("require(Feature.TIME)", "print(branch(3.0))", "branch(101.0)")
    assert ran.stdout == "6.0\n" and ran.stderr.endswith("ValueError: too large\n")


def test_reaching_it_without_its_feature_is_an_error_and_no_crash(run):
    ran = run("require(Feature.CHOICE)", "branch(3.0)")
    assert ran.stderr.endswith("RuntimeError: a feature was not required\n")
