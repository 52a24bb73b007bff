"""The order of compile jobs, with a thread of the test's own in place of the other process."""

import multiprocessing
import threading
import time
from contextlib import nullcontext

import pytest

from annsim.project.runs import precompile
from annsim.project.runs.precompile import FORWARD, Compiler


@pytest.fixture
def other(monkeypatch):
    ours, theirs = multiprocessing.Pipe()
    monkeypatch.setattr(precompile, "is_compiled", lambda _job: False)
    monkeypatch.setattr(precompile, "_other_process", lambda: nullcontext(ours))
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
