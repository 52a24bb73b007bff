"""The numbers behind the views."""

import numpy as np
import pytest

from annsim.analysis.contours import contour
from annsim.analysis.model.response import input_grid
from annsim.analysis.model.unit_shares import basis
from annsim.analysis.model.weight_statistics import histograms, paths
from annsim.analysis.sampling import even_sample
from annsim.data.split import Split
from annsim.project.edits import setup, wiring
from tests.support import dataset, example_2_3, project_for, wavy_project


def test_a_contour_of_a_cone_is_a_whole_circle():
    across, up = np.linspace(-2, 2, 81), np.linspace(-1, 3, 61)
    ends = contour(across, up, np.hypot(across, up[:, None] - 1), 1.23)
    assert np.hypot(ends[..., 0], ends[..., 1] - 1) == pytest.approx(1.23, abs=1e-3)
    length = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum()
    assert length == pytest.approx(2 * np.pi * 1.23, rel=1e-3)


def test_a_contour_ends_at_a_blank_and_does_not_run_along_it():
    side = np.linspace(-2, 2, 81)
    ends = contour(side, side, np.where(side <= 0, np.hypot(side, side[:, None]), np.nan), 1.23)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(
        np.pi * 1.23, 1e-3
    )


@pytest.mark.parametrize("period", [2, 3, 5, 10])
def test_a_sample_misses_no_class_that_comes_round_in_turn(period):
    counts = np.bincount(even_sample(30_000, 1000) % period)
    assert counts == pytest.approx(np.full(period, 1000 / period), rel=0.15)
    assert even_sample(7, 7).tolist() == list(range(7))


@pytest.mark.parametrize("scaling", ["mapminmax", "mapstd", "none"])
def test_the_shares_and_the_bias_add_up_to_the_prediction_in_the_data_s_units(scaling):
    x = np.linspace(10, 30, 60)[:, None]
    targets = np.hstack([np.cos(x), 1000 + 40 * np.sin(x / 3)])
    project = project_for(dataset(x, targets, Split(), scaling), [4], epochs=5)
    project = wiring.connect(project, "Input", "Output").train()
    grid = input_grid(project.data, 50)
    found = basis(project, project.kept_weights, grid.coded, 1)
    assert [neuron.layer for neuron in found.neurons] == ["Hidden 1"] * 4 + ["Input"]
    predicted = project.predict(grid.axes[0][:, None])[:, 1]
    assert found.shares.sum(axis=0) + found.bias == pytest.approx(predicted, rel=1e-10)


def test_a_share_is_a_hidden_unit_s_weighted_output(course):
    project = example_2_3(course, "traingd")
    w1, b1, w2, b2 = np.split(project.weights, [5, 10, 15])
    found = basis(project, project.weights, np.array([[0.3]]), 0)
    assert found.shares[:, 0] == pytest.approx(w2 * np.tanh(0.3 * w1 + b1))
    assert found.bias == pytest.approx(b2[0])
    curved = wiring.change_layer(project, "Output", activation="tansig")
    assert basis(curved, curved.weights, np.array([[0.3]]), 0) is None


def test_a_path_holds_the_weights_of_its_epochs_and_ends_at_the_present_ones():
    start = wavy_project("traingd", epochs=50)
    trained = start.train()
    edited = setup.with_weights(trained, trained.weights + 1)
    epochs, rows = paths(edited, np.array([3, 7]), 10)
    assert epochs.size <= 11 and epochs[[0, -1]].tolist() == [0, 50]
    assert rows[2].tolist() == start.train(epochs=int(epochs[2])).weights[[3, 7]].tolist()
    assert rows[-1].tolist() == edited.weights[[3, 7]].tolist()


def test_a_histogram_counts_every_weight_on_its_own_side_of_zero():
    edges, (counts,) = histograms(np.array([[-2.0, -0.01, 0.01, 0.5, 2.0]]))
    assert counts[edges[1:] <= 0].sum() == 2 and counts.sum() == 5
