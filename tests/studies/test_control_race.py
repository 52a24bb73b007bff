"""Races of controllers, and the verdicts on them."""

import json

import numpy as np
import pytest

from annsim.analysis.families.control_verdict import control_warnings
from annsim.errors import InputError
from annsim.project.edits.control import change_bench, with_controller
from annsim.project.runs.preparing import prepared
from annsim.studies.bench_sources import open_bench
from annsim.studies.control_race import race_controllers, suitable_controllers

TRIAL = {"steps": 600, "reference": [1, 0.2, -0.6, -1, 0, 0.7], "limits": [-3, 3]}
LAG = TRIAL | {"numerator": [1], "denominator": [5, 1]}
LAGS = LAG | {"denominator": [40, 14, 1], "dead_time": 2}


def race(bench, *names, **settings):
    return race_controllers(open_bench(bench), names, settings)


@pytest.mark.parametrize(
    ("bench", "name", "settings", "said"),
    [
        ("oven", "pid", {}, "The tuned PID holds the loop steady."),
        ("oven", "neuron_pid", {}, "Single-neuron PID is no better than the tuned PID."),
        ("oven", "predictive", {}, "Predictive control beats PID. It costs 0.8"),
        ("oven", "pid", {"kp": 0.05, "ki": 0.001}, "is worse than the tuned PID"),
        ("gain_rises", "pid", {}, "oscillating. A fixed PID can hold it steady"),
        ("gain_rises", "neuron_pid", {}, "holds the loop steady, and the tuned PID does not."),
        ("gain_falls", "neuron_pid", {}, "costs 0.6"),
        ("servo", "pid", {"kp": -1, "ki": -1, "kd": 0}, "s. The tuned PID holds it steady."),
    ],
)
def test_the_verdict_on_a_preset(bench, name, settings, said):
    found = race(bench, name, **settings)
    assert said in str(found.verdict)
    assert found.entrants[0].beats_pid == ("beats" in said)


@pytest.mark.parametrize(
    "bench",
    [
        pytest.param(LAG | {"limits": [-0.1, 0.1]}, id="out of reach"),
        pytest.param(LAG | {"gain": [[300, -1]]}, id="the sign flips"),
        pytest.param(LAG | {"gain": [[300, 0]]}, id="the actuator fails"),
        pytest.param(LAG | {"numerator": [1, 0], "denominator": [25, 10, 1]}, id="no steady gain"),
        pytest.param(LAG | {"denominator": [100, -1], "load": [[400, 4]]}, id="slow runaway"),
        pytest.param(LAGS | {"reference": "sin(t)"}, id="too fast a sine"),
        pytest.param(LAGS | {"reference": "sin(t/40)", "gain": [[200, 4]]}, id="swings on a sine"),
        pytest.param(LAGS | {"reference": [1, -1] * 60, "gain": [[200, 6]]}, id="short levels"),
    ],
)
def test_a_loop_that_is_lost_without_diverging_is_not_praised(bench, tmp_path):
    found = race(bench, "pid")
    scores = found.entrants[0].scores
    assert (scores.status, scores.status_title) == ("stable", "not following")
    assert found.verdict.headline == "Fixed PID does not keep y near the reference."
    with pytest.warns(UserWarning, match="did not keep y near"):
        found.projects[0].export(tmp_path / "pid.c")


def test_the_limits_are_blamed_only_if_the_best_pid_is_at_them_too():
    assert "out of reach" in race(LAG | {"limits": [-0.1, 0.1]}, "pid").verdict.detail
    assert "out of reach" not in race(LAG, "pid", kp=0, ki=500, kd=0).verdict.detail


def test_typed_gains_that_the_search_missed_become_the_pid_in_hindsight():
    project = open_bench("gain_falls")
    first = race_controllers(project, ["pid"])
    best, done = first.pids.hindsight, first.projects[0].preparation
    missed = done.but(tuning=done.tuning.but(hindsight=done.tuning.tuned))
    found = race_controllers(project.but(preparation=missed), ["pid"], best.gains)
    assert found.pids.hindsight.cost == pytest.approx(best.cost)
    assert not found.entrants[0].beats_pid


def test_entrants_share_the_noise_and_each_runs_as_it_would_alone():
    found = race("gain_falls", "bp_pid", "rbf_pid", "predictive", lr=0.3, horizon=8)
    assert [each.controller for each in found.results[:3]] == ["pid", "hindsight", "bp_pid"]
    noises = [each.trace.measured - each.trace.y for each in found.results]
    assert np.ptp(noises, axis=0).max() < 1e-12 < np.ptp(noises[0])
    assert found.entrants[1].cost == race("gain_falls", "rbf_pid", lr=0.3).entrants[0].cost
    assert found.entrants[2].settings["horizon"] == 8
    with pytest.raises(InputError, match="setting pole"):
        race("gain_falls", "bp_pid", pole=0.5)


def test_a_race_with_a_diverged_run_is_valid_json():
    found = race("servo", "pid", kp=-1, ki=-1, kd=0).as_json()
    lost = json.loads(json.dumps(found, allow_nan=False))["runs"][2]
    assert lost["status"] == "diverged" and lost["diverged_at"] > 0
    assert lost["cost"] is lost["cost_ratio"] is lost["iae"] is None


def test_drnn_control_refuses_a_delay_and_warns_of_a_slow_plant():
    assert "drnn_control" not in suitable_controllers(open_bench("oven"))
    with pytest.raises(InputError, match="this one takes 17"):
        race("oven", "drnn_control")
    slow, fast = (race(b, "drnn_control", epochs=1).projects[0] for b in ("servo", "cubic"))
    assert "answers slowly" in control_warnings(slow)[0] and not control_warnings(fast)


@pytest.mark.parametrize("zero", [-1.5, -1.2, -0.8, -0.5, 0, 0.6, 1.5])
@pytest.mark.parametrize("pole", [0.3, 0.8])
def test_drnn_control_warns_of_a_zero_outside_the_unit_circle(pole, zero):
    equation = f"y(k) = {pole}*y(k-1) + u(k-1) - ({zero})*u(k-2)"
    project = change_bench(open_bench("cubic"), equation=equation, limits=(-5, 5))
    warnings = control_warnings(prepared(with_controller(project, "drnn_control")))
    assert ("unstable zero" in " ".join(warnings)) == (abs(zero) > 1)


@pytest.mark.parametrize("kind", ["transfer", "equation"])
def test_a_loop_that_only_rejects_a_load_is_tuned_alike_in_any_unit(kind):
    def tuned_error(zero, unit):
        plant = {"numerator": [0.5 * unit], "denominator": [30, 1], "dead_time": 3}
        if kind == "equation":
            plant = {"equation": f"y(k) = {zero} + 0.9*(y(k-1) - {zero}) + {0.05 * unit}*u(k-3)"}
        trial = {"reference": [zero], "start_output": zero, "load": [[100, 1], [400, -1]]}
        found = race(TRIAL | plant | trial, "pid").pids.pid
        assert found.holds and found.trace.bench.output_scale.half_width == pytest.approx(unit / 2)
        return found.scores.iae / unit

    celsius = tuned_error(0, 1)
    assert [tuned_error(300, 1), tuned_error(1e5, 1000)] == pytest.approx([celsius] * 2, rel=1e-3)
