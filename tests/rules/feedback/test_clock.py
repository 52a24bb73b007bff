"""Networks that are ticked by the clock, against the equations worked in numpy."""

import numpy as np
import pytest

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.step.ready import unit_states
from annsim.analysis.step.states import next_state_step
from annsim.analysis.step.table import states_table
from annsim.data.patterns import inputs_only_data
from annsim.engine.evaluate import outputs
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.project.edits import setup, wiring
from annsim.project.edits.clock import ticked
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.rules.building import chain
from annsim.rules.feedback.clock import traces
from tests.support import dataset, project_for


def lateral(feedback, x, direct=None, biases=None, activation="purelin", **settings):
    size = len(x)
    project = TEMPLATES["lateral"].apply(Project(data=inputs_only_data("", "x", [x])))
    project = wiring.change_layer(project, "Units", activation=activation)
    project = wiring.change_link(project, ("Input", "Units"), pattern="full")
    direct = np.eye(size) if direct is None else direct
    parts = [direct, feedback, np.zeros(size) if biases is None else biases]
    return setup.with_weights(project, np.concatenate([*map(np.ravel, parts)])).train(**settings)


def units(project):
    return unit_states(project)["Units"]


def test_linear_layers_collapse_into_one_affine_map():
    x = np.random.default_rng(0).normal(size=(9, 3))
    project = project_for(dataset(x, x[:, :2]), [4])
    project = wiring.change_layer(project, "Hidden 1", activation="purelin")
    layout = Layout(project.network)
    first, second = (block.of(project.weights) for block in layout.links.values())
    inner, outer = (block.of(project.weights) for block in layout.biases.values())
    wanted = x @ (second @ first).T + second @ inner + outer
    assert outputs(project.network, project.weights, x) == pytest.approx(wanted)


def test_a_linear_lateral_net_with_held_input_settles_where_algebra_says():
    random = np.random.default_rng(0)
    direct, feedback = random.normal(size=(2, 5, 5))
    x, biases = random.normal(size=(2, 5))
    feedback *= 0.9 / np.abs(np.linalg.eigvals(feedback)).max()
    settled = lateral(feedback, x, direct, biases)
    wanted = np.linalg.solve(np.eye(5) - feedback, direct @ x + biases)
    assert stop_summary(settled).startswith("Stable")
    assert units(settled) == pytest.approx(wanted, abs=1e-7)
    assert settled.predict([x])[0] == pytest.approx(units(settled), abs=1e-12)


@pytest.mark.parametrize("period", [2, 3, 7, 150])
def test_a_pulse_that_goes_round_a_ring_is_a_cycle_of_the_ring_s_length(period):
    pulse = np.eye(period)[0]
    ended = lateral(np.roll(np.eye(period), 1, axis=0), pulse, input="pulsed")
    assert stop_summary(ended).startswith(f"A cycle of period {period}:")
    assert np.isnan(ended.predict([pulse])).all()


def test_a_swing_that_dies_away_is_stable_and_no_cycle():
    assert lateral([[-0.97]], [1.0]).run.stopped_by == "stable"


def test_what_never_repeats_has_not_settled():
    turn = [[np.cos(1), -np.sin(1)], [np.sin(1), np.cos(1)]]
    assert stop_summary(lateral(turn, [1.0, 0])).startswith("Not settled at step 1,000")
    assert stop_summary(lateral([[3.0]], [1.0])) == "Not settled: the outputs grow without bound."


def test_the_traces_keep_the_latest_steps_of_a_long_run():
    steps, seen = traces(lateral([[1.0]], [1.0], epochs=1500).run.memory.table)
    assert steps[[0, -1]].tolist() == [500, 1500] and np.array_equal(seen[:, 1], steps)


def test_maxnet_leaves_only_the_winner():
    ended = TEMPLATES["maxnet"].apply(Project()).train()
    assert ended.run.stopped_by == "stable"
    assert units(ended) == pytest.approx([0, 0, 0, 0.420864], abs=1e-12)


def test_the_mexican_hat_keeps_a_mirror_symmetry():
    ended = TEMPLATES["mexican_hat"].apply(Project()).train()
    seen = traces(ended.run.memory.table)[1][:, 11:]
    assert ended.weights[121:].reshape(11, 11)[5, 5:10].tolist() == [0.6, 0.6, -0.4, -0.4, 0]
    assert seen == pytest.approx(seen[:, ::-1]) and seen[-1, 5] == 1 and seen[-1, 0] == 0


def test_a_random_half_of_the_weights_stays_exactly_zero():
    project = wiring.change_link(example_for("traingd"), ("Input", "Hidden 1"), pattern="random")
    is_cut = ~Layout(project.network).existing()
    trained = project.train(epochs=5)
    assert is_cut.any() and not trained.weights[is_cut].any() and trained.weights[~is_cut].all()


def drawn_loop():
    layers = [Layer(name="x", kind="input", size=2), Layer(name="h", size=3, activation="tansig")]
    project = wiring.with_network(Project(), chain([*layers, Layer(name="o", size=2)]))
    return wiring.connect(project, "o", "h")


def test_a_drawn_loop_with_no_data_is_offered_the_clock_and_feeds_its_output_back():
    project = drawn_loop()
    project = find_faults(project)[0].fix.edit(project).train(epochs=4)
    layout = Layout(project.network)
    w = {key: block.of(project.weights) for key, block in (layout.links | layout.biases).items()}
    o = np.zeros(2)
    for _tick in range(4):
        o = w["h", "o"] @ np.tanh(w["x", "h"] @ [1, 1] + w["o", "h"] @ o + w["h"]) + w["o"]
    assert unit_states(project)["o"] == pytest.approx(o)
    step = next_state_step(project)
    sums = step.net_inputs()
    assert step.after[2:] == pytest.approx([*np.tanh(sums[2:5]), *sums[5:]])


def test_a_run_that_has_stopped_gives_no_next_state_beside_its_net_inputs():
    project = ticked(drawn_loop())
    assert "next" in states_table(project).columns
    assert list(states_table(project.train()).columns) == ["now", "n"]


def test_the_typed_input_follows_a_change_of_size():
    project = wiring.change_layer(ticked(drawn_loop()), "x", size=3)
    assert find_faults(project)[0].fix.edit(project).data.inputs.tolist() == [[1, 1, 1]]


def test_ticking_never_replaces_a_table_of_measurements():
    data = dataset(np.eye(3), np.ones((3, 1)))
    project = ticked(drawn_loop().but(data=data))
    assert project.data == data and find_faults(project)[0].fix.edit(project).data == data


def test_a_network_with_no_inputs_starts_from_the_row():
    rivals = ticked(example_for("hopfield_drawn")).train()
    assert stop_summary(rivals).startswith("A cycle of period 2")
    assert rivals.predict([[1, -1]]).tolist() == [[1, -1]]
