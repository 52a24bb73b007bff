"""Ctrl-C for Python users, who get an ordinary KeyboardInterrupt."""

import signal
import sys
import time

import pydantic
import pytest

from annsim.interrupts import SafeInterrupts

CTRL_C_INSIDE_LLVM = """
import signal, sys

def watch(frame, event, _argument):
    if frame.f_code.co_name == "_raw_object_cache_notify":
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(watch)
try:
    outer(1)
except KeyboardInterrupt:
    print("interrupted", outer.dispatcher.signatures)
print(outer(1), signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""

CTRL_C_WHILE_A_THREAD_COMPILES = """
import signal
from concurrent.futures import ThreadPoolExecutor
from annsim.interrupts import SafeInterrupts

signal.signal(signal.SIGINT, signal.default_int_handler)
with SafeInterrupts(), ThreadPoolExecutor() as pool:
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print(repr(pool.submit(outer, 1).exception()), inner(1))
"""


def test_ctrl_c_ends_a_compilation_and_leaves_numba_and_the_cache_usable(in_a_new_process):
    ended = in_a_new_process(CTRL_C_INSIDE_LLVM)
    assert (ended.stdout, ended.stderr) == ("interrupted []\n30 True\n", "")
    assert in_a_new_process("print(outer(2))").stdout == "50\n"


def test_after_ctrl_c_only_the_main_thread_goes_on_compiling(in_a_new_process):
    assert in_a_new_process(CTRL_C_WHILE_A_THREAD_COMPILES).stdout == "KeyboardInterrupt() 2\n"


@pytest.fixture
def ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, usual)


def work_on():
    for _moment in range(1000):
        time.sleep(0.01)
    pytest.fail("Ctrl-C was lost")


def test_ctrl_c_inside_pydantic_comes_once_it_has_finished(ctrl_c):
    class Model(pydantic.BaseModel):
        @pydantic.model_serializer
        def _serialise(self):
            ctrl_c()
            return "whole"

    dumped, hook = [], sys.unraisablehook
    with pytest.raises(KeyboardInterrupt), SafeInterrupts():
        dumped.append(Model().model_dump())
        work_on()
    assert dumped == ["whole"] and sys.unraisablehook is hook


def test_ctrl_c_inside_a_finaliser_is_raised_again(ctrl_c):
    class Finalised:
        def __del__(self):
            ctrl_c()

    with pytest.raises(KeyboardInterrupt), SafeInterrupts():
        Finalised()
        work_on()


def test_an_error_that_ctrl_c_has_caused_becomes_a_keyboard_interrupt(ctrl_c):
    with pytest.raises(KeyboardInterrupt), SafeInterrupts():
        try:
            ctrl_c()
        except KeyboardInterrupt:
            raise RuntimeError from None


def test_a_handler_of_the_program_is_left_alone(ctrl_c):
    received = []
    signal.signal(signal.SIGINT, lambda number, _frame: received.append(number))
    with SafeInterrupts():
        ctrl_c()
    ctrl_c()
    assert received == [signal.SIGINT] * 2
