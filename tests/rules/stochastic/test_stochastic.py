"""Simulated annealing and the Boltzmann machine, against enumeration of every state."""

from itertools import product

import numpy as np
import pytest

import annsim
from annsim.analysis.families.annealing import next_proposals
from annsim.analysis.families.boltzmann import pattern_probabilities
from annsim.analysis.step.ready import unit_states
from annsim.analysis.step.table import explained_step
from annsim.data.patterns import pattern_data
from annsim.errors import InputError
from annsim.network.symmetry import coupling
from annsim.project.edits import setup, wiring
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, example_for
from tests.support import errors, wavy_project

PARITY = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])


def built(template, rows, hidden=None, seed=1):
    rows = np.array(rows, float)
    data = pattern_data("", [str(i) for i in range(len(rows))], rows[:, None])
    return TEMPLATES[template].build(Project(seed=seed), data, None, hidden)


def with_random_weights(project):
    return setup.with_weights(project, np.random.default_rng(0).normal(size=project.weights.size))


def energies(project, states, weights=None):
    W, b = coupling(project.network, project.weights if weights is None else weights)
    return -0.5 * ((states @ W) * states).sum(axis=-1) - states @ b


def all_states(project, values=(0, 1)):
    """In the order of their codes, so the first unit changes fastest."""
    count = sum(layer.size for layer in project.network.layers)
    return np.array(list(product(values, repeat=count)))[:, ::-1]


def visible_chances(project, T=1, weights=None):
    chances = np.exp(-energies(project, all_states(project), weights) / T)
    return chances.reshape(-1, 2 ** project.network.layers[0].size).sum(axis=0) / chances.sum()


def divergence(project, rows, weights=None):
    codes, counts = np.unique(rows @ 2 ** np.arange(rows.shape[1]), return_counts=True)
    shares = counts / len(rows)
    return shares @ np.log(shares / visible_chances(project, 1, weights)[codes])


def spin_glass():
    glass = built("annealed-states", [[1] * 12, [-1] * 12])
    return with_random_weights(wiring.change_layer(glass, "Units", bias=True))


def test_annealing_finds_the_lowest_of_all_states():
    cooled = spin_glass().train()
    lowest = energies(cooled, all_states(cooled, (-1, 1))).min()
    assert cooled.run.error == pytest.approx(lowest)
    assert energies(cooled, unit_states(cooled)["Units"]) == pytest.approx(lowest)


def test_the_energy_follows_an_edit_to_the_weights_in_mid_run():
    trained = TEMPLATES["hopfield"].apply(Project()).train()
    paused = setup.with_rule(trained, "anneal_states").train(epochs=3)
    edited = setup.with_weights(paused, -paused.weights).train(epochs=4)
    (states,) = unit_states(edited).values()
    assert edited.run.error == pytest.approx(energies(edited, states))


@pytest.mark.parametrize("rule", ["anneal_states", "anneal"])
def test_the_best_energy_never_rises_though_the_present_one_does(rule):
    cooled = example_for(rule).train()
    assert cooled.run.stopped_by == "finished"
    assert np.diff(errors(cooled, "lowest")).max() <= 0 < np.diff(errors(cooled, "energy")).max()
    assert cooled.run.error == pytest.approx(errors(cooled, "lowest")[-1])


@pytest.mark.parametrize("rule", ["anneal_states", "anneal"])
@pytest.mark.parametrize("T", [0, 0.05, 3])
def test_a_rise_is_accepted_with_metropolis_s_chance_and_never_at_zero(rule, T):
    log = next_proposals(setup.with_settings(example_for(rule), {"t_start": T})).log
    rises = log["rise"]
    chances = np.exp(-np.maximum(rises, 0) / T) if T else (rises <= 0).astype(float)
    assert rises.size == 50 and (rises > 0).any() and log["probability"] == pytest.approx(chances)
    assert np.array_equal(log["accepted"], log["drawn"] < chances)


def test_the_usual_schedule_has_135_temperatures():
    temperatures = errors(wavy_project("anneal", rows=20).train(), "T")
    assert temperatures == pytest.approx(0.95 ** np.arange(136))


def test_the_energy_of_weights_is_the_summed_error_in_any_measure():
    summed, mean = (wavy_project("anneal", perf=perf).train(epochs=5) for perf in ("sse", "mse"))
    assert mean.weights == pytest.approx(summed.weights)
    assert errors(mean, "lowest") == pytest.approx(errors(summed))


def test_annealing_trains_step_neurons_on_xor_from_every_seed():
    for seed in range(10):
        trained = setup.with_seed(example_for("anneal"), seed).train()
        assert trained.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("T", [0.7, 1, 3])
def test_at_a_fixed_temperature_states_occur_in_proportion_to_exp_of_minus_e_over_t(T):
    machine = with_random_weights(built("boltzmann", np.eye(4), hidden=[]))
    found = pattern_probabilities(
        machine.train("gibbs", hottest=T, temperature=T, reheat=0, epochs=20_000)
    )
    assert found.counted == 20_000 and found.exact == pytest.approx(visible_chances(machine, T))
    assert found.total_variation < 0.02


def test_a_clamp_gives_the_conditional_probabilities():
    machine = with_random_weights(built("boltzmann", PARITY, hidden=[2]))
    found = pattern_probabilities(machine.train("gibbs", clamp="?1 ?", reheat=0))
    fitting = visible_chances(machine) * (np.arange(8) & 2 > 0)
    assert found.exact == pytest.approx(fitting / fitting.sum()) and found.total_variation < 0.02
    assert found.share_on[1] == 1 and found.data[[0b011, 0b110]].tolist() == [0.5, 0.5]


def test_each_draw_of_a_sweep_is_against_the_logistic_of_the_net_input():
    machine = with_random_weights(built("boltzmann", PARITY, hidden=[2])).train("gibbs", epochs=5)
    (W, b), T = coupling(machine.network, machine.weights), machine.run.memory.numbers["T"]
    states, shown = (
        np.concatenate([*unit_states(machine).values()]),
        explained_step(machine).columns,
    )
    for i in range(5):
        assert shown["P"][i] == pytest.approx(1 / (1 + np.exp(-(W[i] @ states + b[i]) / T)))
        states[i] = shown["draw"][i] < shown["P"][i]
    assert np.array_equal(np.concatenate([*unit_states(machine.train(epochs=6)).values()]), states)


def test_an_exact_epoch_goes_down_the_slope_of_the_divergence():
    rows = np.vstack([PARITY, PARITY[1:2]])  # one pattern is twice as common
    machine = with_random_weights(built("boltzmann", rows, hidden=[2]))
    stepped = machine.train(epochs=1)
    assert errors(stepped)[0] == pytest.approx(divergence(machine, rows))
    for place in np.flatnonzero(machine.weights):
        nudged = setup.with_weights(
            machine, machine.weights + 1e-6 * np.eye(machine.weights.size)[place]
        )
        slope = (divergence(nudged, rows) - divergence(machine, rows)) / 1e-6
        assert (stepped.weights - machine.weights)[place] == pytest.approx(-0.5 * slope, abs=1e-5)


@pytest.mark.parametrize(("hidden", "low", "high"), [([], 0.6931, 0.6932), ([2], 0.02, 0.2)])
def test_on_parity_the_divergence_never_rises_and_falls_only_with_hidden_units(hidden, low, high):
    machine = built("boltzmann", PARITY, hidden)
    assert np.diff(errors(machine.train(epochs=1000))).max() < 1e-12
    trained = machine.train()
    assert np.diff(errors(trained)).max() < 1e-12 and low < trained.run.error < high


def test_a_hidden_unit_that_is_switched_off_is_as_if_it_were_not_there():
    machine = wiring.change_layer(built("boltzmann", PARITY, [2]), "Hidden", off=(0, 1)).train()
    assert (
        machine.run.error == pytest.approx(np.log(2)) and not unit_states(machine)["Hidden"].any()
    )


def test_a_large_machine_learns_by_sampling_estimates_its_divergence_and_completes_rows():
    rows = np.repeat(np.eye(3), 3, axis=1).astype(int)
    trained = built("boltzmann", rows, hidden=[4]).train(epochs=1500)
    exact = divergence(trained, rows)
    assert exact < 0.2 and trained.run.error == pytest.approx(exact, abs=0.05)
    assert np.array_equal(trained.predict(np.where(np.arange(9) % 3, np.nan, rows)), rows)


def test_predict_fills_in_the_missing_bit_in_the_data_s_own_values():
    trained = annsim.fit(2.0 * PARITY - 1, rule="boltzmann")
    assert trained.predict([[1, -1, np.nan], [np.nan, 1, 1]]).tolist() == [[1, -1, 1], [-1, 1, 1]]


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: built("boltzmann", [[0, 1], [0.3, 1]]).train(), "only two values"),
        (lambda: built("boltzmann", PARITY, [498]).train(), "at most 500 units"),
        (lambda: example_for("gibbs").train(clamp="10"), "2 marks"),
        (lambda: example_for("gibbs").train(clamp="1x0"), "1 for on"),
    ],
)
def test_what_does_not_suit_a_machine_gets_a_sentence(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()
