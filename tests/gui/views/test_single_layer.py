"""A perceptron's line, and the weight vectors of a layer with no target."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from annsim.gui.views.base import all_views
from annsim.gui.views.response.neuron_lines import NeuronLines
from annsim.project.runs.precompile import compile_job
from annsim.studies.fitting.fit import build


def opened(start_annsim, template, rule):
    compile_job(rule)
    user = start_annsim()
    user.click(user.window.layer_palette.chips[template])
    user.settle()
    return user


def train(user):
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.run and user.project.run.is_finished)
    user.settle()


def test_the_perceptron_s_line_parts_the_points_and_follows_one_that_is_dragged(start_annsim):
    user = opened(start_annsim, "perceptron", "learnp")
    assert "outstar" not in user.window.layer_palette.chips
    view = user.window.view_area.views["regions"]
    (overlay,) = (each for each in view.overlays if isinstance(each, NeuronLines))

    def points_and_sides():
        x, y, classes = (column.values for column in user.project.data.table.columns)
        (arrow,), points = overlay.arrows.shown, np.column_stack([x, y])
        sides = (points - arrow.tail) @ arrow.vector / np.linalg.norm(arrow.vector)
        assert ((sides >= 0) == classes).all()
        return points, sides, arrow.vector / np.linalg.norm(arrow.vector)

    train(user)
    points, sides, normal = points_and_sides()
    nearest, before = np.abs(sides).argmin(), user.project.weights
    across_the_line = points[nearest] - normal * (sides[nearest] + 0.04 * np.sign(sides[nearest]))
    start, end = (
        QPoint(*map(round, view.plot.pixels_of(*p))) for p in (points[nearest], across_the_line)
    )
    user.drag(view.plot.viewport(), start, end)
    train(user)
    assert not np.array_equal(user.project.weights, before)
    points_and_sides()


def test_oja_s_vector_comes_to_lie_along_the_drawn_axis(start_annsim):
    user = opened(start_annsim, "oja", "oja")
    train(user)
    view = user.window.view_area.views["vectors"]
    (arrow,), axis = view.arrows.shown, np.diff(view.axis.getData()).ravel()
    assert abs(arrow.vector @ axis) / np.linalg.norm(axis) == pytest.approx(1, abs=0.002)
    heading, *rows = view.rows(view.drawn)
    assert heading == ["input", "principal axis", "w1"]
    assert [row[2] for row in rows] == user.project.weights.tolist()


@pytest.mark.parametrize("n_inputs", [1, 2, 5])
@pytest.mark.parametrize("has_target", [False, True])
def test_every_view_on_offer_draws_a_network_that_learns_no_target(
    start_annsim, n_inputs, has_target
):
    inputs = np.random.default_rng(0).normal(size=(40, n_inputs))
    target = np.arange(40) % 2 if has_target else ()
    compile_job("sanger")
    project = build(inputs, target, rule="sanger", hidden=3).train(epochs=3)
    user = start_annsim(project)
    for kind in (kind for kind in all_views() if kind.applies(project)):
        user.window.view_area.show_tab(kind.name)
        user.settle()
        assert user.window.view_area.views[kind.name].drawn is not None, kind.name
