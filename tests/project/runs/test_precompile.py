"""The order of compile jobs, with a thread of the test's own in place of the other process."""

import multiprocessing
import threading
import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from annsim.project.runs import precompile
from annsim.project.runs.precompile import BACKWARD, FORWARD, Compiler, second_core_compiling


@pytest.fixture
def other(monkeypatch):
    ours, theirs = multiprocessing.Pipe()
    monkeypatch.setattr(precompile, "is_compiled", lambda _job: False)
    monkeypatch.setattr(precompile, "_other_process", lambda: nullcontext(ours))
    monkeypatch.setattr(precompile, "second_core_compiling", nullcontext)
    return theirs


def awaiting(compiler, job):
    thread = threading.Thread(target=compiler.ensure, args=(job,), daemon=True)
    thread.start()
    while not compiler.awaited:
        time.sleep(0.001)
    return thread


def test_an_awaited_job_goes_first_and_then_the_latest_wish(other):
    compiler = Compiler()
    compiler.compile_ahead(["usual", "rare", "opened"])
    order = [other.recv()]
    compiler.compile_ahead(["opened"])
    awaiting(compiler, "awaited")
    for _job in range(4):
        other.send(None)
        order.append(other.recv())
    assert order == [FORWARD, "awaited", "opened", "usual", "rare"]
    assert compiler.share_compiled == 0.75
    compiler.close()


def test_nobody_waits_for_a_process_that_has_died(other):
    waiter = awaiting(Compiler(), "awaited")
    other.recv()
    other.close()
    waiter.join(30)
    assert not waiter.is_alive()


@pytest.mark.parametrize(("cores", "jobs"), [(1, []), (2, [BACKWARD])])
def test_a_second_core_is_given_the_backward_pass_once(cores, jobs, monkeypatch, tmp_path):
    sent = []
    other = SimpleNamespace(send=sent.append)
    monkeypatch.setenv("ANNSIM_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(precompile, "core_count", lambda: cores)
    monkeypatch.setattr(precompile, "is_patched", lambda: True)
    monkeypatch.setattr(precompile, "_other_process", lambda: nullcontext(other))
    for _start in range(2):
        with second_core_compiling():
            assert sent == jobs
