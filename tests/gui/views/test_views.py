"""The views of weights, of the rule's state and of the fit."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from annsim.data.examples.generators import Moons, TypedFunction
from annsim.data.split import Subset
from annsim.gui.plots.figure import copy_figure
from annsim.gui.state.selection import Selection
from annsim.gui.views.base import all_views
from annsim.gui.views.view_figure import figure_of_view
from annsim.network.layout import Layout
from annsim.project.edits import setup, wiring
from annsim.project.edits.neurons import Neuron
from annsim.project.templates.registry import example_for
from tests.gui.user import NO_KEYS
from tests.support import dataset, project_for, wavy_project


def open_view(user, name, page=None):
    tabs = user.window.view_area.tabs
    index = [tabs.tabData(i) for i in range(tabs.count())].index(name)
    user.click(tabs, tabs.tabRect(index).center())
    view = user.window.view_area.views[name]
    if page:
        user.settle()
        user.click(view.switch.buttons[page])
    user.settle()
    return view


def numbers(view):
    """The view's CSV rows, without the headings and the first column."""
    return np.array([row[1:] for row in list(view.rows(view.drawn))[1:]])


def cell(grid, row, column):
    return grid.visualRect(grid.model().index(row, column)).center()


@pytest.fixture
def matrix(start_annsim):
    user = start_annsim(wavy_project().but(data=None))
    view = open_view(user, "weights")
    return user, view, view.pages["matrix"]


def test_a_weight_is_typed_in_either_orientation_with_no_data(matrix):
    user, _view, page = matrix
    expected = user.project.weights.copy()
    for orientation, place in (("Wp", 1), ("XW", 2)):
        user.click(page.orientation.buttons[orientation])
        user.click(page.grid.viewport(), cell(page.grid, 0, 1))
        QTest.keyClick(page.grid, Qt.Key.Key_7)
        editor = QApplication.focusWidget()
        assert isinstance(editor, QLineEdit)
        QTest.keyClicks(editor, ",25")
        QTest.keyClick(editor, Qt.Key.Key_Return)
        user.settle()
        expected[place] = 7.25
        assert user.project.weights.tolist() == expected.tolist()
    assert page.caption.text() == "Rows: Input. Columns: Hidden 1."
    assert len(user.document.history.past) == 2


def test_a_matrix_is_pasted_and_copied_and_a_wrong_shape_is_refused(matrix, qtbot):
    user, _view, page = matrix
    before, clipboard = user.project, QApplication.clipboard()
    user.click(page.grid.viewport(), cell(page.grid, 0, 0))
    clipboard.setText("[1 2; 3 4]")
    with qtbot.waitSignal(user.document.refused) as refusal:
        user.press("Ctrl+V")
    assert refusal.args == ["That is 2 × 2, but W is 6 × 2, or 6 × 3 with b; copy that shape."]
    assert user.project is before
    text = "\n".join(f"{row}\t0.5\t-1" for row in range(6))
    clipboard.setText(text)
    user.click(page.paste_button)
    user.settle()
    assert user.project.weights[:18].tolist() == [*np.c_[0:6, [0.5] * 6].ravel(), *[-1] * 6]
    user.press("Ctrl+C")
    assert clipboard.text() == "0"
    user.click(page.copy_button)
    assert clipboard.text() == text
    user.press("Ctrl+A")
    user.press("Del")
    assert not user.project.weights[:18].any() and user.project.network is before.network


def test_the_matrix_follows_the_canvas_and_shows_a_delayed_link(matrix):
    user, view, page = matrix
    user.click(user.canvas, user.card_of("Output"))
    user.settle()
    assert numbers(view).ravel().tolist() == user.project.weights[18:].tolist()
    user.document.edit("", lambda project: wiring.connect(project, "Hidden 1", "Hidden 1"))
    user.document.select(Selection(links=(("Hidden 1", "Hidden 1"),)))
    user.settle()
    feedback = Layout(user.project.network).links["Hidden 1", "Hidden 1"].of(user.project.weights)
    assert page.grid.values[:, :6].tolist() == feedback.tolist()
    assert "delayed" in view.links.currentText()


def test_a_row_and_its_neuron_point_at_each_other(matrix):
    user, view, page = matrix
    QTest.mouseMove(page.grid.viewport(), cell(page.grid, 2, 1))
    user.wait_until(lambda: user.document.hover.neuron == Neuron("Hidden 1", 2))
    user.document.hover.point_at(Neuron("Hidden 1", 4))
    assert np.argwhere(page.grid.lit).tolist() == [[4, 0], [4, 1], [4, 2]]
    user.click(view.switch.buttons["hinton"])
    user.settle()
    diagram = view.pages["hinton"].diagram  # which has the six neurons across
    QTest.mouseMove(diagram, diagram.frame.cell(0, 5).center().toPoint())
    user.wait_until(lambda: user.document.hover.neuron == Neuron("Hidden 1", 5))


def test_paths_histograms_and_the_rule_s_state_show_the_run(start_annsim):
    start = wavy_project(epochs=6)
    user = start_annsim(start.train())
    view = open_view(user, "weights", "paths")
    places = view.drawn.table.places.ravel()
    ends = [start.weights[places].tolist(), user.project.weights[places].tolist()]
    assert numbers(view)[[0, -1]].tolist() == ends
    user.document.hover.point_at(Neuron("Hidden 1", 0))
    user.settle()
    assert set(start.weights[[0, 1, 12]]) <= set(view.pages["paths"].lit.getData()[1])
    open_view(user, "weights", "histogram")
    assert numbers(view)[:, 1:].sum(axis=0).tolist() == [12, 12]
    for series in ("mu", "slope"):
        open_view(user, "state")
        shown = numbers(open_view(user, "state", series)).ravel()
        assert shown.tolist() == user.project.run.history.curve(series)[1].tolist()


def test_the_hovered_neuron_s_share_is_lit_and_points_can_be_added_to_the_fit(start_annsim):
    user = start_annsim(project_for(TypedFunction(rows=20).generate(), [3]))
    view = open_view(user, "curve")
    user.click(view.shares_button)
    user.document.hover.point_at(Neuron("Hidden 1", 1))
    predicted, bias, *shares = numbers(view).T
    assert bias + sum(shares) == pytest.approx(predicted) and view.shares.getData()[0].size
    assert view.lit_share.getData()[1] == pytest.approx(bias + shares[1])
    user.click(view.add_button)
    user.click(view.plot.viewport(), QPoint(*map(round, view.plot.pixels_of(0.5, 1.5))))
    added = [column.values[20] for column in user.project.data.table.columns]
    assert added == pytest.approx([0.5, 1.5], abs=0.05)


def test_confusion_and_regression_show_the_chosen_rows(start_annsim):
    user = start_annsim(project_for(Moons().generate(), [3], "traingd"))
    view = open_view(user, "confusion")
    assert numbers(view).sum() == user.project.data.rows(Subset.validation).size
    user.choose(view.subset, "all")
    user.settle()
    assert numbers(view).sum(axis=1).tolist() == [150, 150]
    user.document.open(wavy_project())
    view = open_view(user, "regression")
    user.choose(view.subset, "test")
    user.settle()
    assert numbers(view)[:, 1].tolist() == ["test"] * 30


@pytest.fixture
def bowl(start_annsim):
    data = dataset([[1], [-1.2]], [[0.5], [1]])
    user = start_annsim(project_for(data, [], "traingd", lr=0.3, epochs=8))
    return user, open_view(user, "surface")


def test_a_click_on_the_surface_starts_there_and_training_only_adds_the_path(bowl):
    user, view = bowl
    shaded = view.drawn.shaded
    for start in ([0.5, 0.25], [-0.25, 1.25]):
        user.click(view.plot.viewport(), QPoint(*map(round, view.plot.pixels_of(*start))))
        assert user.project.weights == pytest.approx(start, abs=0.03) and user.project.epoch == 0
        user.click(user.window.toolbar.train)
        user.settle()
        assert view.drawn.path[0] == pytest.approx(start, abs=0.03)
        assert view.drawn.path[-1].tolist() == user.project.weights.tolist() != start
    assert view.drawn.shaded is shaded
    user.click(user.window.toolbar.reset)
    assert user.project.weights == pytest.approx(start, abs=0.03)


def test_a_diverging_path_is_drawn_through_the_minimum_that_it_overshoots(bowl):
    user, view = bowl
    user.document.edit("", lambda old: setup.with_settings(old, {"lr": 0.9, "epochs": 45}).train())
    user.settle()
    assert np.abs(view.drawn.path[-1]).max() > 200 * view.drawn.shaded.surface.window.reach
    inputs = np.column_stack([user.project.data.inputs, [1, 1]])
    minimum = np.linalg.solve(
        inputs, user.project.data.targets(user.project.network.output_ranges())
    ).ravel()
    gentlest = np.linalg.eigh(inputs.T @ inputs)[1][:, 0]  # along which the run has converged
    last_step = np.transpose(view.path.getData())[-2:]
    assert (last_step - minimum) @ gentlest == pytest.approx([0, 0], abs=1e-3)


def test_the_surface_is_zoomed_with_the_wheel_and_centred_again(bowl):
    user, view = bowl
    window, at = view.drawn.shaded.surface.window, QPointF(*view.plot.pixels_of(0, 0))
    wheel = (
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        NO_KEYS,
        Qt.ScrollPhase.NoScrollPhase,
    )
    QApplication.sendEvent(view.plot.viewport(), QWheelEvent(at, at, *wheel, False))
    user.settle()
    assert view.drawn.shaded.surface.window.reach == window.reach / 2
    user.click(view.fit_button)
    user.settle()
    assert view.drawn.shaded.surface.window == window


def test_in_three_dimensions_a_drag_turns_and_a_click_starts(bowl):
    user, view = bowl
    user.click(view.switch.buttons["relief"])
    user.settle()
    relief, before, picture = view.relief, user.project, view.relief.grab().toImage()
    user.drag(relief, QPoint(100, 50), QPoint(130, 110))
    assert relief.grab().toImage() != picture and user.project is before
    shaded = view.drawn.shaded
    pixel = relief.seen(np.array(0.5), np.array(0.0), shaded.heights[30, 45])[0]
    user.click(relief, QPoint(*map(round, pixel)))
    expected = shaded.surface.axes[[0, 1], [45, 30]]
    assert user.project.weights == pytest.approx(expected, abs=0.05 * shaded.surface.window.reach)


def test_the_surface_s_weights_are_chosen_from_a_list_or_by_selecting_one(start_annsim):
    user = start_annsim(wavy_project())
    view = open_view(user, "surface")
    assert view.drawn.names == ("w: x1 → Hidden 1·1", "b: Hidden 1·1")
    user.choose(view.choice.lists[0], 24)
    grid = open_view(user, "weights").pages["matrix"].grid
    user.click(grid.viewport(), cell(grid, 2, 1))
    assert open_view(user, "surface").drawn.names == ("b: Output", "w: x2 → Hidden 1·3")
    assert view.drawn.shaded.surface.pair == (24, 5)


@pytest.mark.parametrize("case", ["diverged", "all zeros", "huge units"])
def test_every_page_of_every_view_draws_an_extreme_run(start_annsim, case):
    x = np.linspace(0, 1, 9)[:, None]
    project = {
        "diverged": lambda: project_for(dataset(x, x), [2], "traingd", lr=1e6).train(),
        "all zeros": lambda: setup.with_weights(project_for(dataset(x, 0 * x), [2]), np.zeros(7)),
        "huge units": lambda: project_for(
            dataset(1e12 * np.hstack([x, x**2]), x, scaling="mapstd"), [2]
        ),
    }[case]()
    user = start_annsim(project)
    for name in ("weights", "surface", "state", "regression", "curve", "response", "epochs"):
        if name in [view.name for view in all_views() if view.applies(project)]:
            view = open_view(user, name)
            for page in list(view.switch.buttons) if hasattr(view, "switch") else [None]:
                open_view(user, name, page).grab()
                assert len(list(view.rows(view.drawn))) > 1 or project.run is None


def test_a_rule_with_no_numbers_of_its_own_shows_how_fast_the_weights_move(start_annsim):
    start = example_for("adam")
    trained = start.train(epochs=1)
    view = open_view(start_annsim(trained), "state")
    _headings, (epoch, pace) = view.rows(view.drawn)
    assert (epoch, pace) == (1, pytest.approx(np.linalg.norm(trained.weights - start.weights)))


def test_the_views_can_take_the_room_of_the_canvas_and_give_it_back(start_annsim):
    user = start_annsim(example_for("adam"))
    area = user.window.view_area
    user.settle()
    usual = area.height()
    user.click(area.enlarge)
    user.wait_until(lambda: area.height() > 1.8 * usual)
    user.click(area.enlarge)
    user.wait_until(lambda: area.height() == usual)


def test_on_a_small_projector_the_past_runs_take_turns_with_the_error_curve(start_annsim):
    user = start_annsim(example_for("adam").train(epochs=20))
    user.window.use_theme("projector")
    user.window.resize(1366, 768)
    user.click(user.window.toolbar.reset)
    user.settle()
    error = user.window.view_area.views["error"]
    assert user.window.width() == 1366
    assert (
        error.plot.isVisible()
        and not error.runs.isVisible()
        and "adam" in error.legend.accessibleName()
    )
    user.click(error.list_runs)
    assert error.runs.isVisible() and not error.plot.isVisible()
    error.set_export_mode(True)  # a picture has the curves, and no button
    assert error.plot.isVisible() and not error.list_runs.isVisible()
    error.set_export_mode(False)
    user.window.resize(2400, 1000)
    user.wait_until(lambda: error.plot.isVisible() and error.runs.isVisible())


def test_a_copied_picture_has_no_buttons_of_a_list_that_only_it_has_room_for(start_annsim):
    user = start_annsim(example_for("adam").train(epochs=20))
    user.window.resize(1100, 700)
    user.click(user.window.toolbar.reset)
    user.settle()
    error, seen = user.window.view_area.views["error"], []
    assert not error.runs.isVisible()
    parts = [error.runs.table, *error.runs.findChildren(QPushButton)]
    error.render = lambda *_arguments: seen.extend(each for each in parts if each.isVisible())
    copy_figure(figure_of_view(error))
    assert seen == [error.runs.table]
    user.click(error.list_runs)
    assert all(each.isVisible() for each in parts)


def test_every_view_has_help():
    assert [view.name for view in all_views() if not getattr(view, "help", "")] == []


@pytest.mark.parametrize("leave", ["tab", "enlarge"])
def test_a_part_that_is_hidden_does_not_pass_the_keys_on_to_a_field(start_annsim, leave):
    user = start_annsim(wavy_project())
    grid = open_view(user, "weights").pages["matrix"].grid
    user.click(grid.viewport(), cell(grid, 0, 0))
    if leave == "tab":
        open_view(user, "state")
    else:
        user.window.canvas.setFocus()
        user.click(user.window.view_area.enlarge)
    assert QApplication.focusWidget() is None
    user.press("Space")
    user.settle()
    assert user.project.epoch > 0


def test_a_selection_brings_the_inspector_into_sight(start_annsim):
    user = start_annsim(wavy_project())
    user.window.resize(1366, 600)
    user.settle()
    user.window._settings.ensureWidgetVisible(user.window.seed_panel)
    assert user.window.inspector.visibleRegion().isEmpty()
    user.click(user.canvas, user.card_of(user.project.network.layers[1].name))
    user.settle()
    assert not user.window.inspector.form.editors["size"].visibleRegion().isEmpty()
