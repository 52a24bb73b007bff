import numpy as np
import pytest

from annsim.analysis.contours import heights_at
from annsim.analysis.model.error_surface import Window, error_surface, fitting_window
from annsim.project.edits import setup
from annsim.project.edits.weight_table import started_from
from tests.support import dataset, project_for, wavy_project


def test_the_surface_of_the_course_s_linear_neuron(course):
    example = course["example_2_2"]
    reference = example["reference"]["error_surface"]
    data = dataset(np.transpose(example["P"]), np.transpose(example["T"]))
    project = project_for(data, [], "traingd", perf="sse")
    surface = error_surface(project, (0, 1), Window(0, 0, 1), finest=21)
    lowest = reference["grid_minimum"]
    assert surface.axes[0] == pytest.approx(np.arange(-10, 11) / 10)
    assert surface.lowest == pytest.approx([lowest["w"], lowest["b"]])
    assert surface.errors.min() == pytest.approx(lowest["sse"])
    assert surface.errors[10, 10] == pytest.approx(reference["sse_at_origin"])


def test_a_point_of_the_surface_is_the_error_of_a_run_started_there():
    project = wavy_project(epochs=3).train()
    surface = error_surface(project, (20, 4), Window(1, -1, 2))
    started = started_from(project, (20, 4), (surface.axes[0, 3], surface.axes[1, 17]))
    assert started.run is None and started.trained
    assert started.train(epochs=0).run.error == pytest.approx(surface.errors[17, 3])


def test_many_rows_are_sampled_and_their_sum_is_scaled_up():
    x = np.random.default_rng(0).uniform(-1, 1, (100_000, 1))
    project = project_for(dataset(x, 3 * x), [], "traingd", perf="sse")
    surface = error_surface(project, (0, 1), Window(0, 0, 1))
    assert surface.n_rows < 20_000
    assert surface.errors[10, 10] == pytest.approx(np.sum(9 * x**2), rel=0.03)


def test_a_surface_holds_until_another_weight_or_the_measure_changes():
    project = wavy_project()
    surface = error_surface(project, (0, 12), Window(0, 0, 1))
    assert surface.still_holds(started_from(project, (0, 12), (5, 5)), (0, 12))
    assert not surface.still_holds(started_from(project, (0, 1), (5, 5)), (0, 12))
    assert not surface.still_holds(setup.with_settings(project, {"perf": "sse"}), (0, 12))


def test_the_first_window_takes_in_the_start_and_the_bottom_of_the_bowl():
    project = project_for(dataset([[-1], [1]], [[-11], [3]]), [], "traingd")  # w = 7 and b = −4
    window = fitting_window(project, (0, 1))
    assert window.holds(np.array([7, -4])) and window.holds(project.weights) and window.reach <= 16


def test_heights_between_grid_points_are_exact_on_a_saddle():
    side, points = np.linspace(-1, 1, 5), np.random.default_rng(0).uniform(-1, 1, (9, 2))
    x, y = points.T
    assert heights_at(side * side[:, None] + side, points) == pytest.approx(x * y + x)
