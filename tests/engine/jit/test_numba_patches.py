import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from annsim.engine.jit import cache, target
from tests.support import wavy_project

UNPATCHED = "from annsim.engine.jit import target; target.TESTED_NUMBA = ()\n"


def test_a_caller_from_the_cache_finds_a_large_kernel_that_another_process_compiled(
    in_a_new_process,
):
    assert in_a_new_process("print(middle(1))").stdout == "3\n"
    assert in_a_new_process("print(outer(1))").stdout == "30\n"
    cached = in_a_new_process("print(outer(2), len(outer.dispatcher.stats.cache_hits))\nouter(-1)")
    assert cached.stdout == "50 1\n"
    assert cached.stderr.endswith("ValueError: below zero\n")


# Having chosen a file's number, each process waits for the other to choose one too.
SAVE_TOGETHER = """
import pathlib, time
from numba.core.caching import IndexDataCacheFile

def wait_for_both(stage, seconds):
    pathlib.Path(f"{stage}-{x}").touch()
    deadline = time.monotonic() + seconds
    while len(list(pathlib.Path().glob(f"{stage}-*"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)

def save_late(files, index, save=IndexDataCacheFile._save_index):
    wait_for_both("numbered", 2)
    save(files, index)

IndexDataCacheFile._save_index = save_late
middle.dispatcher.targetctx.refresh()
wait_for_both("ready", 60)
print(inner(x))
"""


def test_unpatched_processes_that_compile_at_once_keep_their_versions_apart(in_a_new_process):
    with ThreadPoolExecutor(2) as pool:
        both = pool.map(in_a_new_process, [f"{UNPATCHED}x = {x}{SAVE_TOGETHER}" for x in (1, 1.5)])
        assert [each.stdout for each in both] == ["2\n", "3.0\n"]
    code = "print(inner(4), inner(0.25), len(inner.dispatcher.stats.cache_hits))"
    assert in_a_new_process(UNPATCHED + code).stdout == "8 0.5 2\n"


TRAIN = """
import json, sys
from numba.core import event
from annsim import load

with event.install_recorder("numba:compile") as compiled:
    weights = load(sys.argv[1]).train(epochs=50).weights.tolist()
patches = [name for name in sys.modules if name.endswith(("numba_patches", "vector_width"))]
print(json.dumps({"weights": weights, "compiled": len(compiled.buffer), "patches": patches}))
"""


def test_unpatched_numba_trains_to_the_same_weights_and_then_starts_from_the_cache(tmp_path):
    """It uses the usual cache, so that it compiles only after a change to the engine."""
    project = wavy_project("traingd", max_fail=0)
    project.save(tmp_path / "wavy.annsim")
    command = [sys.executable, "-c", UNPATCHED + TRAIN, tmp_path / "wavy.annsim"]
    first, second = (json.loads(subprocess.check_output(command)) for _start in range(2))
    # The patches set the order in which a sum's terms are added, and so its last bits.
    assert first["weights"] == pytest.approx(project.train(epochs=50).weights, rel=1e-12)
    assert second == {"weights": first["weights"], "compiled": 0, "patches": []}


@pytest.mark.parametrize(
    ("version", "is_patched"),
    [("0.68.0", True), ("0.68.7", True), ("0.69.0", False), ("0.680.0", False)],
)
def test_only_tested_releases_of_numba_are_patched(monkeypatch, version, is_patched):
    monkeypatch.setattr(target, "numba_version", lambda: version)
    assert target.is_patched() == is_patched


def test_patched_and_unpatched_kernels_are_cached_apart(monkeypatch):
    fingerprint, folder = cache._fingerprint.__wrapped__, Path(cache.__file__).parent
    monkeypatch.setattr(target, "is_patched", lambda: True)
    patched = fingerprint(folder)
    monkeypatch.setattr(target, "is_patched", lambda: False)
    assert fingerprint(folder) != patched


def test_a_change_in_a_subfolder_of_the_engine_changes_the_fingerprint(monkeypatch, tmp_path):
    for name in ("engine", "network"):
        shutil.copytree(cache._PACKAGE / name, tmp_path / name)
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path)
    fingerprint, family = cache._fingerprint.__wrapped__, tmp_path / "rules"
    before = fingerprint(family)
    assert fingerprint(family) == before
    with (tmp_path / "engine" / "maths" / "algebra.py").open("a") as source:
        source.write("LONG_SUM = 64\n")
    assert fingerprint(family) != before
