"""An exported controller, fed a trial's references and readings, must give that trial's u."""

import runpy
from functools import cache

import numpy as np
import pytest

from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import Bench
from annsim.cli import run
from annsim.errors import InputError
from annsim.export.formats import FORMATS, export
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.edits.control import control_project, with_control_settings
from annsim.project.runs.preparing import prepared
from annsim.project.templates.control import CONTROLLERS
from tests.export.stepping import Calls, check_in_c, check_in_octave, check_in_python

TRIAL = {"steps": 160, "noise": 0.01, "gain": ((90, 1.4),), "load": ((50, 0.1),)}
# Its u reaches both limits, and nothing starts at 0.
PROMPT = Bench(
    equation="y(k) = 0.4 * y(k-1) / (1 + 0.1 * y(k-1)^2) + 0.8 * u(k-1)",
    limits=(-0.5, 2),
    reference=(1, 1.9, -0.6, 0.6),
    start_output=0.4,
    start_input=0.3,
    **TRIAL,
)
LATE = Bench(
    numerator=(-3,),
    denominator=(2, 3, 1),
    dead_time=1.3,
    sample_time=0.5,
    limits=(-2, 1),
    reference=(1, -2, 4, 2),
    **TRIAL,
)
CASES = {name: (PROMPT, name, {}) for name in CONTROLLERS}
CASES |= {f"{name}, late": (LATE, name, {}) for name in CONTROLLERS if name != "drnn_control"}
CASES |= {
    "one step": (LATE, "bp_pid", {"gradient": "one_step", "hidden": 1}),
    "one step, slope": (PROMPT, "rbf_pid", {"gradient": "one_step", "hidden": 1}),
    "pole": (PROMPT, "drnn_control", {"pole": 0.6, "hidden": 1}),
    "linear": (PROMPT, "predictive", {"hidden": 0, "horizon": 1, "move_penalty": 0}),
    "one neuron": (LATE, "predictive", {"hidden": 1}),
    "frozen": (PROMPT, "drnn_control", {}),
    "frozen tuner": (PROMPT, "bp_pid", {}),
}


def partly_frozen(project):
    network, random = project.network, np.random.default_rng(0)
    links = (
        link.but(frozen_weights=random.random(network.shape_of(link)) < 0.4)
        for link in network.links
    )
    return project.but(network=network.but(links=tuple(links)))


@cache
def ready(name):
    bench, controller, settings = CASES[name]
    project = with_control_settings(control_project(bench, controller), settings | {"epochs": 1})
    return prepared(partly_frozen(project) if "frozen" in name else project)


def calls_for(project, later, **fields):
    trace = trace_of(later)
    assert len(trace) == trace.bench.steps and np.ptp(trace.u) > 0
    return Calls(project, np.column_stack([trace.r, trace.measured]), trace.u, fields)


@cache
def trials(name):
    """The first trial, and the second, which starts from the weights that the first has left."""
    first = ready(name).train()
    second = setup.with_settings(first, {"epochs": 2}).train()
    assert second.epoch == 2
    return [calls_for(ready(name), first), calls_for(first, second)]


@pytest.mark.parametrize("check", [check_in_python, check_in_c])
@pytest.mark.parametrize("name", CASES)
def test_a_controller_gives_the_u_of_its_trial(name, check, tmp_path):
    for calls in trials(name):
        check(calls, tmp_path)


def test_controllers_give_the_u_of_their_trials_in_octave(tmp_path):
    check_in_octave([trials(name)[1] for name in CASES], tmp_path)


@pytest.mark.parametrize("name", ["neuron_pid", "bp_pid", "rbf_pid", "drnn_pid", "drnn_control"])
def test_with_learning_set_to_0_it_is_the_controller_whose_rate_is_0(name, tmp_path):
    learned = ready(name).train()
    assert (learned.weights != ready(name).weights)[Layout(learned.network).trainable()].any()
    held = setup.with_settings(learned, {"epochs": 2, "lr": 0}).train()
    for check in (check_in_python, check_in_c):
        check(calls_for(learned, held, learning=0), tmp_path)


@pytest.mark.parametrize("name", CONTROLLERS)
def test_a_reading_that_is_not_finite_changes_nothing(name, tmp_path):
    calls = trials(name)[0]
    rows = np.insert(calls.rows, [0, 7, 7], [[np.nan, 1], [1, np.inf], [1, np.nan]], axis=0)
    expected = np.insert(calls.expected, [0, 7, 7], [PROMPT.start_input, *calls.expected[[6, 6]]])
    for check in (check_in_python, check_in_c):
        check(Calls(calls.project, rows, expected), tmp_path)


@pytest.mark.parametrize("name", CONTROLLERS)
def test_wild_readings_leave_u_within_its_limits(name, tmp_path):
    export(ready(name), tmp_path / "controller.py")
    module = runpy.run_path(tmp_path / "controller.py")
    state = module["init"]()
    for y in [0.5, 1e6, -1e150, 1e308, -1e308, 0.5, 0.4, 0.3]:
        assert -0.5 <= module["step"](state, 1, y) <= 2


def test_the_command_writes_code_and_refuses_the_other_formats(tmp_path, capsys):
    project = control_project(LATE, "neuron_pid")
    assert export(project, tmp_path / "untried.m") == [
        "This controller has not been tried, even in simulation."
    ]
    project.train().save(tmp_path / "bench.annsim")
    assert run(["export", str(tmp_path / "bench.annsim"), "-o", str(tmp_path / "pid.c")]) == 0
    heading = " ".join((tmp_path / "pid.c").read_text().split("*/")[0].replace("*", "").split())
    assert (
        "every 0.5 s" in heading and "from -2 to 1" in heading and "only in simulation" in heading
    )
    assert "acts as in the next trial" in heading
    for suffix, chosen in FORMATS.items():
        if not chosen.is_offered(project):
            with pytest.raises(InputError, match="Python, C or MATLAB"):
                export(project, tmp_path / f"controller{suffix}")
    offered = {
        suffix for suffix, each in FORMATS.items() if each.holds_model and each.is_offered(project)
    }
    assert offered == {".py", ".c", ".m"}


def test_a_controller_that_was_not_stable_is_exported_with_a_warning(tmp_path):
    project = with_control_settings(control_project(LATE, "pid"), {"kp": -9, "ki": -9, "kd": 0})
    (warning,) = export(project.train(), tmp_path / "pid.py")
    assert "not stable" in warning and "not stable" in (tmp_path / "pid.py").read_text()
