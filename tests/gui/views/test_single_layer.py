"""A perceptron's line, and the weight vectors of a layer with no target."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from annsim.data.split import Subset
from annsim.gui.system import theme
from annsim.gui.views.base import all_views
from annsim.gui.views.response.neuron_lines import NeuronLines, WrongPoints
from annsim.gui.views.response.regions import PANEL_WIDTH
from annsim.project.edits import setup
from annsim.project.lessons import catalogue, experiments
from annsim.project.runs.precompile import compile_job
from annsim.studies.fitting.fit import build
from tests.gui.user import NO_KEYS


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


def overlay_of(view, kind):
    return next(each for each in view.overlays if isinstance(each, kind))


def test_an_update_is_gone_through_phase_by_phase(start_annsim):
    user = start_annsim(catalogue.open_lesson("perceptron-boundary"))
    user.settle()
    view = user.window.view_area.views["regions"]
    panel, rings = view.panel, overlay_of(view, WrongPoints).rings
    assert (
        panel.isVisible()
        and " ".join(panel.arithmetic.text().split()) == "p = (0, 1), n = 0.1398, a = 1"
    )
    assert np.c_[rings.x_values, rings.y_values].tolist() == [[0, 1]]
    line = np.array(overlay_of(view, NeuronLines).lines.getData())
    assert len(panel.arrows.shown) == 1 and not view.former_line.getData()[0].size

    user.click(panel.phases.buttons[3])
    old, change, new = panel.arrows.shown
    assert change.tail.tolist() == old.vector.tolist() == [-0.8161, 0.3078]
    assert change.vector == pytest.approx([0, -1]) and "= −1.168" in panel.arithmetic.text()
    assert np.array(view.former_line.getData()) == pytest.approx(line)
    assert rings.x_values.tolist() == [-0.5, -0.5] and user.project.run is None

    user.press("F10")
    user.settle()
    assert user.project.weights[:2].tolist() == new.vector.tolist()
    assert view.walkthrough.at == 3 and panel.title.text() == "Epoch 1, batch"


def test_the_frame_widens_to_hold_the_line_or_says_that_it_cannot(start_annsim):
    start = catalogue.open_lesson("perceptron-boundary")
    user = start_annsim(setup.with_weights(start, [1, 0, -2]))
    user.settle()
    view = user.window.view_area.views["regions"]
    assert overlay_of(view, NeuronLines).lines.getData()[0] == pytest.approx([2, 2])
    assert not view.far_line_note.isVisible()
    user.document.edit("Far", lambda old: setup.with_weights(old, [1, 0, -200]))
    user.wait_until(view.far_line_note.isVisible)


def test_during_a_run_a_far_line_does_not_shrink_the_points_to_a_clump(start_annsim):
    start = setup.with_settings(catalogue.open_lesson("perceptron-boundary"), {"lr": 0.0001})
    user = start_annsim(setup.with_weights(start, [1, 0, -2]))
    user.settle()
    view = user.window.view_area.views["regions"]
    at_rest = np.ptp(view.plot.viewRange()[0])
    user.document.training.worker.speed = 0.3
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: view.drawn.project.epoch > 0)
    assert np.ptp(view.plot.viewRange()[0]) < at_rest / 2


def test_the_wheel_zooms_in_on_a_point_and_out_to_the_whole(start_annsim):
    user = start_annsim(catalogue.open_lesson("perceptron-outlier"))
    user.settle()
    plot = user.window.view_area.views["regions"].plot
    whole = np.array(plot.viewRange())
    for turn, share in ((960, 1 / 16), (-2400, 1)):
        at = QPointF(*plot.pixels_of(0, 0))
        rest = Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(
            plot.viewport(), QWheelEvent(at, at, QPoint(), QPoint(0, turn), *rest)
        )
        user.settle()
        assert np.array(plot.viewRange()) == pytest.approx(whole * share, abs=1e-6)


def test_a_perceptron_s_errors_are_counted_down_to_zero(start_annsim):
    user = start_annsim(catalogue.open_lesson("perceptron-boundary").but(views=("error",)).train())
    user.settle()
    view = user.window.view_area.views["error"]
    assert view.curves[Subset.training].getData()[1].tolist() == [1, 2, 2, 1, 0]
    assert view.caption.text() == "misclassified samples" and not view.plot.left.in_decades

    # Beside a smooth neuron's run the axis is logarithmic, and an error of 0 leaves it.
    smooth = user.project.lesson.experiments[3]
    user.document.edit("Smooth", lambda old: experiments.with_experiment_setup(old, smooth))
    user.settle()
    (line,), (lowest, _highest) = view.plot.lines, view.plot.viewRange()[1]
    assert view.plot.left.in_decades and line.curve[1][-1] < -100
    assert lowest == pytest.approx(np.log10(user.project.stage.stop.goal), abs=0.1)


def test_the_buttons_of_an_update_are_whole_in_the_narrowest_view_that_shows_them(start_annsim):
    user = start_annsim(catalogue.open_lesson("perceptron-boundary"))
    user.settle()
    view = user.window.view_area.views["regions"]
    view.setFixedSize(PANEL_WIDTH * theme.current().small, 300)
    user.settle()
    assert view.panel.isVisible()
    assert all(each.width() >= each.sizeHint().width() for each in view.panel.phases.buttons)
