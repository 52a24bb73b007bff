"""The cache of machine code: damaged, unwritable, from another processor, or shipped."""

import llvmlite.binding
import pytest

from annsim.engine.jit import target

pytestmark = pytest.mark.skipif(not target.is_patched(), reason="this numba keeps its own files")

HITS = "print(outer(1), len(outer.dispatcher.stats.cache_hits))"
DAMAGES = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "overwritten": lambda content: content[:200] + bytes(100) + content[300:],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_compiled_again_and_replaced(in_a_new_process, tmp_path, damage):
    assert in_a_new_process(HITS).stdout == "30 0\n"
    files = list(tmp_path.rglob("*.kernel"))
    assert len(files) == 3
    for file in files:
        file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert in_a_new_process(HITS).stdout == "30 0\n"
    assert in_a_new_process(HITS).stdout == "30 1\n"


def test_each_version_of_a_kernel_has_a_file_of_its_own(in_a_new_process):
    in_a_new_process("inner(1)")
    in_a_new_process("inner(1.5)")
    code = "print(inner(4), inner(0.25), len(inner.dispatcher.stats.cache_hits))"
    assert in_a_new_process(code).stdout == "8 0.5 2\n"


def test_one_file_serves_a_direct_call_and_a_function_pointer(in_a_new_process):
    in_a_new_process("middle(1)")
    as_pointer = 'middle.dispatcher.compile("int64(int64)")'
    ran = in_a_new_process(f"{as_pointer}\nprint(len(middle.dispatcher.stats.cache_hits))")
    assert ran.stdout == "1\n"


FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""


def test_a_cache_that_cannot_be_written_is_passed_over(in_a_new_process, tmp_path):
    pytest.importorskip("resource")
    ran = in_a_new_process(f"import sys; sys.dont_write_bytecode = True{FULL_DISK}{HITS}")
    assert (ran.stdout, ran.stderr) == ("30 0\n", "")
    assert not [path for path in (tmp_path / "kernels").rglob("*") if path.is_file()]


MARKER = """
from annsim.project.runs import precompile
print(precompile.is_compiled("forward"))
precompile.keep(*precompile._marker("forward"))
"""


def test_what_was_compiled_for_another_processor_does_not_count(in_a_new_process):
    assert in_a_new_process(MARKER).stdout == "False\n"
    assert in_a_new_process(MARKER).stdout == "True\n"
    cloned = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: 'another'"
    assert in_a_new_process(cloned + MARKER).stdout == "False\n"


INSTALLED = """
import os, pathlib
from annsim.engine.jit import target
target.SHIPPED = pathlib.Path("program/kernels")
target.SHIPPED.mkdir(parents=True, exist_ok=True)
os.environ["ANNSIM_CACHE_DIR"] = "{cache}"
"""


def test_shipped_kernels_serve_an_empty_cache_but_not_an_older_processor(in_a_new_process):
    features = llvmlite.binding.get_host_cpu_features()
    if not all(features.get(name) for name in target.SHIPPED_NEEDS):
        pytest.skip("this processor cannot run the shipped kernels")
    in_a_new_process(INSTALLED.format(cache="program") + HITS)
    user = INSTALLED.format(cache="user")
    said = in_a_new_process(
        f"{user}{HITS}\nprint(outer.dispatcher.targetctx.codegen().magic_tuple())"
    )
    assert said.stdout.startswith("30 1\n") and "'x86-64-v3', ''" in said.stdout
    as_a_child_on_windows = "os.environ['NUMBA_CPU_NAME'] = target.SHIPPED_FOR\n"
    assert in_a_new_process(user + as_a_child_on_windows + HITS).stdout == "30 1\n"
    older = "target.SHIPPED_NEEDS += ('an instruction that it lacks',)\n"
    assert in_a_new_process(user + older + HITS).stdout == "30 0\n"
