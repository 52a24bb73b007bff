"""The course's logic gates, its XOR experiment, and its curve fit under other conventions."""

import numpy as np
import pytest

from annsim.engine.evaluate import outputs
from annsim.network.model import Layer
from annsim.project.edits import setup
from annsim.rules.building import chain
from tests.support import dataset, errors, example_2_3, flat, project_for

BITS = [[0, 0], [1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("weights", "inputs", "expected"),
    [
        pytest.param([1, 1, -1.5], BITS, [0, 0, 0, 1], id="and"),
        pytest.param([1, 1, -0.5], BITS, [0, 1, 1, 1], id="or"),
        pytest.param([-1, 0.5], [[0], [1]], [1, 0], id="not"),
    ],
)
def test_a_mcculloch_pitts_neuron_is_a_logic_gate(weights, inputs, expected):
    source = Layer(name="x", kind="input", size=len(inputs[0]))
    neuron = chain([source, Layer(name="y", activation="hardlim")])
    found = outputs(neuron, np.array(weights, float), np.array(inputs, float))
    assert found[:, 0].tolist() == expected


def follows(trained, reference):
    assert (trained.epoch, trained.run.stopped_by) == (reference["epochs"], "goal")
    found = [errors(trained)[int(epoch)] for epoch in reference["sse"]]
    assert found == pytest.approx(list(reference["sse"].values()), rel=1e-8)
    assert trained.weights == pytest.approx(flat(reference["final"]), rel=1e-8)


def settings_of(example):
    words = ("network", "trainer", "init", "seeds")
    return {name: value for name, value in example["parameters"].items() if name not in words}


@pytest.mark.parametrize("name", ["example_2_3", "example_2_4"])
def test_the_true_gradient_gives_the_second_reference_run(course, name):
    example = course[name]
    project = example_2_3(course, example["parameters"]["trainer"], **settings_of(example))
    trained, reference = project.train(grad_scale=1), example["with_grad_scale_1"]
    follows(trained, reference)
    assert trained.predict([[0.5]]) == pytest.approx(reference["output_at_0_5"], rel=1e-8)


def test_the_same_rate_on_mse_is_weaker_by_the_number_of_rows(course):
    counts = course["example_2_3"]["indicative_with_perf_mse_grad_scale_1"]
    project = example_2_3(course, "traingd", lr=0.01, epochs=8000)
    assert project.train(goal=0.02).epoch == pytest.approx(counts["epochs_to_mse_0_02"], abs=5)
    assert project.train(goal=0.02 / 21).epoch == pytest.approx(counts["epochs_to_sse_0_02"], abs=5)


def test_example_2_4_first_rejects_a_step_when_the_reference_does(course):
    example = course["example_2_4"]
    rates = errors(example_2_3(course, "traingda", **settings_of(example)).train(), "lr")
    earliest, latest = example["reference"]["first_rejected_epoch_between"]
    assert earliest <= np.argmax(np.diff(rates) < 0) + 1 <= latest


def xor(course, hidden, part):
    example = course["xor_hidden_size"]
    data = dataset(np.transpose(example["P"]), np.transpose(example["T"]))
    return project_for(data, [hidden], part["parameters"]["trainer"], **settings_of(part))


def test_xor_from_a_fixed_start_follows_the_reference(course):
    fixed = course["xor_hidden_size"]["fixed_start"]
    follows(setup.with_weights(xor(course, 4, fixed), flat(fixed["start"])).train(), fixed)


def test_xor_needs_enough_hidden_neurons_and_more_of_them_take_fewer_epochs(course):
    example, medians = course["xor_hidden_size"], {}
    for reference in example["indicative"]:
        project = xor(course, reference["hidden"], example)
        runs = [setup.with_seed(project, seed).train().run for seed in range(30)]
        epochs = [run.epoch for run in runs if run.stopped_by == "goal"]
        assert len(epochs) / 30 == pytest.approx(reference["reached_goal_of_100"] / 100, abs=0.2)
        if reference["median_epochs_of_successes"] is None:
            assert min(run.error for run in runs) == pytest.approx(2 / 3, abs=0.01)
        else:
            medians[reference["hidden"]] = median = np.median(epochs)
            assert median == pytest.approx(reference["median_epochs_of_successes"], rel=0.4)
    assert medians[3] > max(medians[4], medians[5]) > medians[30]
