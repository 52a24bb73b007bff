"""The controllers against plain numpy, and what must hold for any of them."""

import numpy as np
import pytest

from annsim.analysis.scores.control import trace_of
from annsim.analysis.step.table import explained_step
from annsim.bench.bench import Bench
from annsim.network.layout import Layout
from annsim.project import file
from annsim.project.edits import control, setup, wiring
from annsim.project.faults import find_faults
from annsim.project.runs import rewind
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.control import CONTROLLERS
from annsim.rules.control.networks import IDENTIFIER, TUNER
from tests.rules.control.benches import DELAYED, HEATER, ready, scores_of
from tests.rules.control.plain import plain_trial
from tests.support import timeless

ADAPTIVE = ["neuron_pid", "bp_pid", "rbf_pid", "drnn_pid"]
CASES = [
    *((HEATER, name, {}) for name in CONTROLLERS),
    *((DELAYED, name, {"gradient": g}) for name in ADAPTIVE for g in ("loop", "one_step")),
    *((DELAYED, name, {"hidden": 2}) for name in ("bp_pid", "rbf_pid", "drnn_pid", "predictive")),
    (DELAYED, "predictive", {"hidden": 0, "horizon": 5}),
    (HEATER, "drnn_control", {"hidden": 3, "pole": 0.5}),
]
every_controller = pytest.mark.parametrize("name", CONTROLLERS)


def after(project, steps):
    trainer = Trainer(project)
    trainer.advance(steps)
    return trainer.snapshot()


@pytest.mark.parametrize(("bench", "name", "settings"), CASES)
def test_a_whole_trial_equals_that_of_plain_numpy(bench, name, settings):
    project = ready(bench, name, **settings)
    trace, (y, u) = trace_of(project.train()), plain_trial(project)
    assert trace.y == pytest.approx(y, abs=1e-7) and trace.u == pytest.approx(u, abs=1e-8)


@pytest.mark.parametrize("name", ADAPTIVE)
def test_an_adaptive_pid_that_does_not_learn_is_the_fixed_pid(name):
    fixed, adaptive = (
        trace_of(p.train()) for p in (ready(DELAYED, "pid"), ready(DELAYED, name, lr=0))
    )
    assert adaptive.u == pytest.approx(fixed.u, abs=1e-12)


@every_controller
def test_other_units_for_y_u_and_time_give_the_same_cost(name):
    def in_y(celsius):
        return 1.8 * celsius + 32

    other = HEATER.but(  # y in °F, u in thousandths from −200, and time in minutes
        numerator=(30 * 1.8 / 1000,),
        denominator=(0.05 / 3600, 0.7 / 60, 1),
        dead_time=0.1 / 60,
        sample_time=0.5 / 60,
        reference=[in_y(level) for level in HEATER.reference],
        limits=(-200, 1300),
        start_output=in_y(20),
        start_input=-100,
        load=((90, -50),),
        noise=0.05 * 1.8,
    )
    assert abs(scores_of(ready(other, name)).cost - scores_of(ready(HEATER, name)).cost) < 1e-9


@every_controller
def test_the_measure_of_a_run_is_the_cost_of_its_scores(name):
    project = ready(HEATER, name, epochs=2)
    assert project.train().run.error == pytest.approx(scores_of(project).cost, rel=1e-12)


@every_controller
def test_a_run_is_saved_resumed_and_rewound_exactly_at_any_step(name, tmp_path):
    start, path = ready(HEATER, name, epochs=3), tmp_path / "loop.annsim"
    whole = start.train()
    whole.save(path)
    reopened = file.load(path)
    for steps in (1, 2, 91, 239, 240, 241, 500, 719):
        paused = after(start, steps)
        assert len(trace_of(paused)) == (steps - 1) % 240 + 1
        assert timeless(rewind.replay(reopened, divmod(steps, 240))) == timeless(paused)
        paused.save(path)
        assert timeless(file.load(path).train()) == timeless(whole)


def test_a_step_back_from_the_end_of_a_trial_is_its_last_step():
    whole = ready(HEATER, "bp_pid").train()
    assert rewind.replay(whole, rewind.step_before(whole, (1, 0), by_sample=True)).position == (
        0,
        239,
    )


def test_a_rate_that_is_changed_within_a_trial_is_replayed():
    changed = setup.with_settings(after(ready(HEATER, "neuron_pid"), 100), {"lr": 0.1})
    assert timeless(rewind.replay(changed.train(), (0, 130))) == timeless(after(changed, 30))


@every_controller
def test_only_the_weights_carry_over_to_the_next_trial(name):
    first = ready(HEATER, name).train()
    second, afresh = first.train(epochs=2), first.but(run=None).train()
    assert np.array_equal(trace_of(second).u, trace_of(afresh).u)


def test_a_diverging_loop_stops_and_keeps_its_trace_in_a_file_too(tmp_path):
    bench = Bench(
        equation="y(k) = 1.2*y(k-1) + u(k-1)",
        steps=200,
        reference=(1,),
        limits=(-2, 2),
        load=((50, 9),),
    )
    ready(bench, "neuron_pid", kp=0.9, ki=0.1).train().save(tmp_path / "lost.annsim")
    lost = file.load(tmp_path / "lost.annsim")
    trace = trace_of(lost)
    assert lost.run.stopped_by == "diverged" and setup.has_settled(lost)
    assert 50 < len(trace) == lost.position[1] < 70 and trace.y[49] == pytest.approx(1, abs=0.05)
    assert bench.output_scale.scaled(1.2 * trace.y[-1] + trace.u[-1] + 9) > 100
    assert np.array_equal(trace_of(rewind.replay(lost, (0, 40))).y, trace.y[:40])
    assert explained_step(lost).caption == f"The loop diverges at step {len(trace)}."


@pytest.mark.parametrize(("name", "part"), [("bp_pid", TUNER), ("drnn_pid", IDENTIFIER)])
def test_frozen_weights_stay_put(name, part):
    ends = part.inputs, part.hidden
    start = wiring.change_link(ready(HEATER, name), ends, frozen=True)
    changes = start.train().weights - start.weights
    assert changes.any() and not Layout(start.network).links[ends].of(changes).any()


def test_a_network_of_another_shape_is_refused_and_can_be_rebuilt():
    usual = control.control_project(HEATER, "bp_pid")
    for other in (
        wiring.change_layer(usual, TUNER.hidden, activation="logsig"),
        wiring.change_layer(usual, TUNER.output, size=2),
        wiring.change_link(usual, (TUNER.inputs, TUNER.hidden), pattern="one-to-one"),
    ):
        (fault,) = find_faults(other)
        assert "only its own network" in fault.sentence and fault.fix.edit(other) == usual
    assert not find_faults(wiring.change_layer(usual, TUNER.hidden, size=9))


@pytest.mark.parametrize(("bench", "name", "settings"), CASES)
@pytest.mark.parametrize("steps", [0, 65, 240])
def test_the_arithmetic_adds_up_to_the_step_that_is_then_taken(bench, name, settings, steps):
    project = after(ready(bench, name, **settings, epochs=2), steps)
    table, following = explained_step(project), after(project, 1)
    lines = {table.name_of(i): value for i, value in enumerate(table.columns["value"])}

    def line(start="", end=""):
        return next(v for key, v in lines.items() if key.startswith(start) and key.endswith(end))

    u = bench.input_scale.scaled(trace_of(following).u[-1])
    assert line("u(k) =") == pytest.approx(u, abs=1e-12)
    if project.stage.rule.has_gains:
        assert np.clip(lines["u(k−1) + K·x"], -1, 1) == pytest.approx(u, abs=1e-12)
    if name in ADAPTIVE:
        assert line("Δw") == pytest.approx(line(end="after") - line(end="before"), abs=1e-12)
        assert bool(line("Δw")) == (steps == 65)
    if name == "drnn_control":
        assert np.clip(lines["s₁"] + lines["s₂"] * lines["a"], -1, 1) == pytest.approx(u, abs=1e-12)
