"""Associators, BAM and the Hopfield networks, against the mathematics."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import xlogy

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.families.hopfield import overlaps
from annsim.analysis.step.ready import unit_states
from annsim.analysis.step.states import next_state_step
from annsim.data.dataset import Dataset
from annsim.data.patterns import inputs_only_data, pattern_data, training_signs
from annsim.data.readers.read import as_table
from annsim.errors import InputError
from annsim.project.edits import neurons, patterns, setup, wiring
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.rewind import replay
from annsim.project.templates.registry import TEMPLATES, applied, example_for, template_for
from annsim.rules.feedback.hopfield import hebb_matrix, projection_matrix
from annsim.rules.feedback.settling import recall
from tests.support import dataset, errors


def signs(*shape, seed=0):
    return np.random.default_rng(seed).choice([-1.0, 1.0], shape)


def memory(rule, inputs, targets=None, **settings):
    data = inputs_only_data("", "x", inputs) if targets is None else dataset(inputs, targets)
    return setup.with_settings(template_for(rule).apply(Project(data=data), rule), settings)


def states(project):
    return np.concatenate(list(unit_states(project).values()))


def random_couplings(rule, size, starts, **settings):
    random = np.random.default_rng(1)
    matrix, biases = np.triu(random.normal(size=(size, size)), 1), random.normal(size=size)
    matrix += matrix.T
    project = memory(rule, starts, **settings)
    return setup.with_weights(project, np.append(matrix, biases)), matrix, biases


def test_hebb_recalls_orthonormal_keys_exactly_and_others_with_crosstalk():
    random = np.random.default_rng(0)
    keys, values = np.linalg.qr(random.normal(size=(6, 4)))[0].T, random.normal(size=(4, 3))
    trained = memory("associator", keys, values).train()
    assert trained.weights == pytest.approx((values.T @ keys).ravel())
    assert trained.predict(keys) == pytest.approx(values)
    assert memory("associator", keys + 0.3, values).train().run.error > 0.01
    assert memory("associator", 5 * keys, values).train().predict(5 * keys) == pytest.approx(values)


def test_the_pseudo_inverse_recalls_independent_keys_and_interpolates():
    random = np.random.default_rng(0)
    keys, values = random.normal(1, 1, (4, 6)), random.normal(size=(4, 3))
    trained = memory("associator_pinv", keys, values).train()
    assert trained.weights == pytest.approx((values.T @ np.linalg.pinv(keys.T)).ravel())
    assert trained.predict(keys) == pytest.approx(values)
    assert trained.predict((keys[:2] + keys[2:]) / 2) == pytest.approx(
        (values[:2] + values[2:]) / 2
    )


def test_with_no_targets_an_associator_pairs_each_row_with_itself():
    rows = signs(3, 8)
    assert memory("associator_pinv", rows).train().predict(rows) == pytest.approx(rows)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_bam_takes_turns_and_its_energy_never_rises(direction):
    x, y = signs(7, 16), signs(7, 12, seed=1)
    matrix, longest = y.T @ x, 0
    for pattern in range(1, 8):
        start = memory("bam", x, y, direction=direction, pattern=pattern, noise=30)
        trained, (left, right) = start.train(), np.split(states(start), [16])
        for _turn in range(20):
            right = np.where(matrix @ left, np.sign(matrix @ left), right)
            left = np.where(right @ matrix, np.sign(right @ matrix), left)
        assert np.array_equal(trained.weights, matrix.ravel())
        assert np.array_equal(states(trained), np.append(left, right))
        assert trained.run.error == -right @ matrix @ left
        assert (np.diff(errors(trained)) <= 0).all() and trained.run.stopped_by == "stable"
        longest = max(longest, trained.epoch)
    assert longest > 2


def test_bam_predicts_each_row_s_partner():
    trained = example_for("bam").train()
    cues = trained.data.inputs * np.where(np.arange(100) % 9, 1, -1)
    assert np.array_equal(trained.predict(cues), training_signs(trained.data, "target"))


def test_the_stored_weights_are_those_of_the_formulas():
    z = signs(4, 12).T
    for rule, full in (("hopfield", z @ z.T / 12), ("hopfield_projection", z @ np.linalg.pinv(z))):
        wanted = full - np.diag(full.diagonal())
        assert memory(rule, z.T).train().weights == pytest.approx(wanted.ravel())


def test_the_energy_falls_at_every_flip_and_each_can_be_rewound_to():
    project, matrix, biases = random_couplings("hopfield_drawn", 30, signs(2, 30))
    trained = project.train()
    path = np.array([states(replay(trained, (step, 0))) for step in range(trained.epoch + 1)])
    assert len(path) > 8 and ((np.diff(path, axis=0) != 0).sum(axis=1) == 1).all()
    assert errors(trained) == pytest.approx([-s @ matrix @ s / 2 - biases @ s for s in path])
    assert (np.diff(errors(trained)) < 0).all()
    assert np.array_equal(path[-1], np.sign(matrix @ path[-1] + biases))


def test_the_negative_of_a_fixed_point_is_a_fixed_point():
    matrix = hebb_matrix(signs(9, 40))
    fixed = recall(matrix, signs(20, 40, seed=1))
    assert np.abs(fixed).all() and np.array_equal(recall(matrix, -fixed), -fixed)


def test_a_net_input_of_nearly_zero_keeps_the_state():
    cues = signs(4, 3)
    assert np.array_equal(recall(np.zeros((3, 3)), cues, 1e-13), cues)
    assert (recall(np.zeros((3, 3)), cues, 1e-11) == 1).all()


def test_two_rivals_that_update_together_cycle_and_so_give_no_answer():
    trained = example_for("hopfield_drawn").train(order="together")
    assert trained.weights[:4].tolist() == [0, -1, -1, 0] and states(trained).tolist() == [1, 1]
    assert stop_summary(trained).startswith("A cycle of period 2")
    assert np.array_equal(trained.predict([[1, 1], [1, -1]]), [[np.nan] * 2, [1, -1]], True)


def test_updating_all_together_ends_in_a_fixed_point_or_a_cycle_of_two():
    project, matrix, biases = random_couplings("hopfield_drawn", 8, signs(25, 8), order="together")
    endings = set()
    for pattern in range(1, 26):
        trained = project.train(pattern=pattern)
        once = np.sign(matrix @ states(trained) + biases)
        assert np.array_equal(np.sign(matrix @ once + biases), states(trained))
        assert np.array_equal(once, states(trained)) == (trained.run.stopped_by == "stable")
        endings.add(trained.run.stopped_by)
    assert endings == {"stable", "cycle"}


@pytest.mark.parametrize(
    ("load", "overlap", "within"),
    [(0.05, 1, 0.005), (0.1, 1, 0.005), (0.138, 0.95, 0.04), (0.2, 0.73, 0.15), (0.3, 0.36, 0.05)],
)
def test_hebb_s_capacity_is_about_0_138_patterns_for_each_unit(load, overlap, within):
    found = overlaps(hebb_matrix, 400, round(400 * load), trials=200)
    assert found.mean() == pytest.approx(overlap, abs=within)


def test_projection_holds_every_pattern_far_past_hebb_s_capacity():
    assert (overlaps(projection_matrix, 100, 60) == 1).all()


def test_a_memory_with_30_percent_of_its_links_cut_still_recalls():
    assert (overlaps(hebb_matrix, 100, 5, noise=10, cut=30) == 1).sum() >= 97
    trained = memory("hopfield", signs(5, 100), noise=10, cut=30).train()
    matrix = trained.weights.reshape(100, 100)
    assert np.array_equal(matrix, matrix.T) and (matrix == 0).sum() == 100 + 0.3 * 9900
    assert stop_summary(trained) == "Stable at step 10. It has recalled pattern 1."


def test_the_verdict_tells_a_negative_and_an_overloaded_memory():
    assert "negative of pattern 1" in stop_summary(example_for("hopfield").train(noise=85))
    assert "of its 30 patterns" in stop_summary(memory("hopfield", signs(30, 64)).train())


def test_a_unit_that_is_switched_off_stays_at_zero_and_the_rest_recall():
    trained = wiring.change_layer(example_for("hopfield"), "Units", off=(0, 55)).train()
    assert np.array_equal(states(trained), trained.data.inputs[0] * ~np.isin(range(100), (0, 55)))


@pytest.mark.parametrize("levels", [(0, 1), (-1, 1), (0, 255)])
def test_prediction_fills_gaps_and_answers_in_the_data_s_own_two_values(levels):
    rows = np.where(training_signs(example_for("hopfield").data) > 0, *levels[::-1]).astype(float)
    cues = rows.copy()
    cues[:, :50] = np.nan
    assert np.array_equal(memory("hopfield", rows).train().predict(cues), rows)


@pytest.mark.parametrize(
    ("rows", "settings", "cause"),
    [
        ([[1, 0, 1, 1], [1, 0, 0, np.nan]], {}, "unequal size: row 2 has 3 of the 4"),
        ([[1, 0, 1, 1], [1, 0.4, 0, 1]], {}, "x2 is 0.4 in row 2"),
        (np.eye(4), {}, "4 patterns are too many"),
        (np.eye(4)[:2], {"pattern": 3}, "no pattern 3"),
        (np.eye(4)[:2], {"cue": "#."}, "cue has 2 units"),
        (np.eye(4)[:2], {"cue": "#.1."}, "Write a cue with"),
    ],
)
def test_bad_patterns_get_a_sentence_that_names_the_cause(rows, settings, cause):
    with pytest.raises(InputError, match=cause):
        memory("hopfield", rows, **settings).train()


def test_a_file_of_named_patterns_is_stored_whole(tmp_path):
    path = tmp_path / "patterns.csv"
    path.write_text("name,a,b,c,d,e,f\nleft,1,1,1,0,0,0\nodd,1,0,1,0,1,1\nmid,1,0,1,1,0,0\n")
    project = setup.with_data(example_for("hopfield"), Dataset.prepare(as_table(path)))
    project = find_faults(project)[0].fix.edit(project)
    assert np.array_equal(project.data.inputs[1], [1, 0, 1, 0, 1, 1]) and not find_faults(project)


def test_a_drawn_layer_is_cured_into_a_hopfield_network():
    project = wiring.change_layer(example_for("hopfield"), "Units", activation="tansig")
    project = wiring.change_link(project, ("Units", "Units"), symmetric=False, pattern="full")
    for _cure in range(2):
        project = find_faults(project)[0].fix.edit(project)
    assert stop_summary(project.train()).endswith("recalled pattern 1.")


def test_patterns_are_painted_added_removed_and_resized():
    project = setup.with_settings(example_for("hopfield"), {"pattern": 4})
    new = signs(2, 100)
    project = patterns.added(project, ["一", ""], new[:1].repeat(2, 0))
    project = patterns.removed(patterns.painted(project, 5, "input", new[1]), 0)
    assert np.array_equal(project.data.inputs[3:], new) and project.stage.rule.pattern == 3
    larger = patterns.resized(project, (20, 20))
    doubled = project.data.inputs.reshape(5, 10, 10).repeat(2, 1).repeat(2, 2)
    assert np.array_equal(larger.data.inputs, doubled.reshape(5, 400))
    assert stop_summary(larger.train()).endswith("recalled pattern 3.")


def test_a_template_leaves_another_s_example_behind_but_never_the_user_s_data():
    assert applied(TEMPLATES["bam"], example_for("hopfield")).data == example_for("bam").data
    assert applied(TEMPLATES["hopfield"], example_for("trainlm")).data.table.n_rows == 4
    own = pattern_data("mine", "ab", signs(2, 3, 3))
    assert applied(TEMPLATES["hopfield"], Project(data=own)).data == own


@pytest.mark.parametrize("rule", ["hopfield", "bam"])
def test_the_arithmetic_shows_the_sums_that_decide_the_step(rule):
    step = next_state_step(example_for(rule).train(epochs=1))
    changed = np.flatnonzero(step.after != step.before)
    assert changed.size and np.array_equal(step.after[changed], np.sign(step.net_inputs()[changed]))
    assert step.terms_of(changed[0]).total == pytest.approx(step.net_inputs()[changed[0]])
    fall = (step.after - step.before) @ step.net_inputs()
    assert step.measure[0] - step.measure[1] == pytest.approx(fall)


@pytest.mark.parametrize("dt", [0.01, 5])
def test_continuous_energy_never_rises_and_it_rests_where_the_equation_does(dt):
    starts = np.random.default_rng(0).uniform(size=(2, 6))
    project, matrix, biases = random_couplings("hopfield_continuous", 6, starts, u0=0.5, tau=2)
    trained = project.train(dt=dt, epochs=1000)
    assert np.diff(errors(trained)).max() <= 1e-12
    assert (trained.run.memory.numbers["dt"] < dt) == (dt == 5)
    trained = trained.train(epochs=10_000)
    v = states(trained)
    assert trained.run.stopped_by == "stable"
    assert v == pytest.approx((1 + np.tanh(2 * (matrix @ v + biases) / 0.5)) / 2, abs=1e-5)
    entropy = (xlogy(v, v) + xlogy(1 - v, 1 - v)).sum()
    assert trained.run.error == pytest.approx(-v @ matrix @ v / 2 - biases @ v + entropy / 8)
    assert trained.predict(starts)[0] == pytest.approx(v)


def test_the_continuous_path_follows_the_differential_equation():
    trained = example_for("hopfield_continuous").train(dt=0.001, epochs=2000)

    def rate(_time, u):
        return -u - (1 + np.tanh(u[::-1] / 0.3)) / 2 + 0.5

    exact = solve_ivp(rate, (0, 2), 0.3 * np.arctanh([0.9, 0.8]), rtol=1e-9).y[:, -1]
    assert states(trained) == pytest.approx((1 + np.tanh(exact / 0.3)) / 2, abs=1e-3)


def test_reset_keeps_weights_that_were_typed_after_a_run():
    bias = neurons.Bias(neurons.Neuron("Units", 0))
    edited = neurons.set_value(example_for("hopfield_continuous").train(), bias, 0.7)
    assert neurons.value_of(setup.reset(edited.train()), bias) == 0.7
