"""The plants that the kernels run, against scipy and the formula evaluator."""

import numpy as np
import pytest
from scipy.signal import lsim

from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import Bench
from annsim.data.formula import FUNCTIONS
from annsim.data.sequences.plant import simulate
from annsim.errors import InputError
from annsim.rules.control.pid_law import PidTrials
from annsim.rules.control.signals import NUDGE, U, Y, plain_trial
from tests.rules.control.benches import HEATER, ready

TRIAL = {"reference": (100,), "limits": (-1, 1)}


def open_loop(bench, hold=1):
    """A random u, and the y that it gives."""
    u = np.random.default_rng(0).uniform(-0.9, 0.9, bench.steps // hold).repeat(hold)
    trial = plain_trial(np.zeros(bench.steps))
    trial[:, NUDGE] = np.diff(u, prepend=0)
    return PidTrials(bench, trial).signals((0, 0, 0))[[U, Y]]


@pytest.mark.parametrize(
    ("numerator", "denominator", "dead_time", "sample_time"),
    [
        ([2], [3, 1], 0, 1),
        ([-1, 2], [4, 0.8, 1], 1.15, 0.5),
        ([1], [2, 1, 0], 0.3, 0.1),  # 0.3/0.1 is computed as 2.99…
        ([523500], [1, 87.35, 10470, 0], 0.0007, 0.001),
        ([1], np.poly([-1] * 8), 0.034, 0.01),
    ],
)
def test_the_hold_agrees_with_scipy_on_a_finer_grid(numerator, denominator, dead_time, sample_time):
    plant = {"numerator": numerator, "denominator": denominator, "dead_time": dead_time}
    u, y = open_loop(Bench(**plant, **TRIAL, sample_time=sample_time, steps=600), hold=4)
    fine = np.pad(u.repeat(10), (round(10 * dead_time / sample_time), 0))[:6000]
    times = np.arange(6000) * sample_time / 10
    _times, wanted, _states = lsim((numerator, denominator), fine, times, interp=False)
    assert np.abs(y - wanted[::10]).max() < 1e-10 * np.abs(wanted).max()


def test_a_plant_that_overflows_within_a_sample_is_refused():
    with pytest.raises(InputError, match="shorter sample time"):
        ready(Bench(numerator=[1], denominator=[1, -1000], steps=20, **TRIAL), "pid")


@pytest.mark.parametrize(
    "right_side",
    [
        *(f"{name}(0.5 + 0.4*u(k))" for name in FUNCTIONS if name not in ("min", "max")),
        "min(u(k), y(k)) - max(u(k-2), 0.1)/3",
        "-u(k-1)^2 + +u(k)^3 + 2^u(k) + (k - 7) % 3 - pi*e/(2 + y(k-3)^2)",
        "sign(u(k)) + floor(3*u(k-1)) + 0.5*y(k)",
    ],
)
def test_an_equation_runs_as_it_does_when_it_generates_data(right_side):
    bench = Bench(equation=f"y(k+1) = {right_side}", steps=30, start_output=0.2, **TRIAL)
    u, y = open_loop(bench)
    assert y == pytest.approx(simulate(bench.difference_equation, u, 0.2), abs=1e-12)


def test_the_load_and_the_gain_act_on_the_input_and_the_noise_only_on_the_reading():
    bench = HEATER.but(numerator=None, denominator=None, dead_time=0, equation="y(k) = 40*u(k-2)")
    trace = trace_of(ready(bench, "pid", seed=5).train())
    given = 0.1 + bench.plant_gains * (trace.u - 0.1) + bench.loads
    assert trace.y == pytest.approx(40 * np.append([0.1, 0.1], given[:-2]))
    noise = 0.05 * np.random.default_rng([5, 0]).standard_normal(bench.steps)
    assert trace.measured - trace.y == pytest.approx(noise, abs=1e-12)
