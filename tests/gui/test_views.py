"""The views of weights, of the rule's state and of the fit."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from annsim.data.dataset import Subset
from annsim.data.generators import Function, Moons
from annsim.gui.selection import Selection
from annsim.network.layout import Layout
from annsim.project import wiring
from annsim.project.parts import Neuron
from tests.support import project_for, wavy_project


def open_view(user, name, page=None):
    tabs = user.window.view_area.tabs
    index = [tabs.tabData(i) for i in range(tabs.count())].index(name)
    user.click(tabs, tabs.tabRect(index).center())
    view = user.window.view_area.views[name]
    if page:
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
    user.wait_until(lambda: user.document.attention.neuron == Neuron("Hidden 1", 2))
    user.document.attention.point_at(Neuron("Hidden 1", 4))
    assert np.argwhere(page.grid.lit).tolist() == [[4, 0], [4, 1], [4, 2]]
    user.click(view.switch.buttons["hinton"])
    user.settle()
    diagram = view.pages["hinton"].diagram  # which has the six neurons across
    QTest.mouseMove(diagram, diagram.frame.cell(0, 5).center().toPoint())
    user.wait_until(lambda: user.document.attention.neuron == Neuron("Hidden 1", 5))


def test_paths_histograms_and_the_rule_s_state_show_the_run(start_annsim):
    start = wavy_project(epochs=6)
    user = start_annsim(start.train())
    view = open_view(user, "weights", "paths")
    places = view.drawn.table.places.ravel()
    ends = [start.weights[places].tolist(), user.project.weights[places].tolist()]
    assert numbers(view)[[0, -1]].tolist() == ends
    user.document.attention.point_at(Neuron("Hidden 1", 0))
    user.settle()
    assert set(start.weights[[0, 1, 12]]) <= set(view.pages["paths"].lit.getData()[1])
    open_view(user, "weights", "histogram")
    assert numbers(view)[:, 1:].sum(axis=0).tolist() == [12, 12]
    for series in ("mu", "slope"):
        open_view(user, "state")
        shown = numbers(open_view(user, "state", series)).ravel()
        assert shown.tolist() == user.project.run.history.curve(series)[1].tolist()


def test_the_hovered_neuron_s_share_is_lit_and_points_can_be_added_to_the_fit(start_annsim):
    user = start_annsim(project_for(Function(rows=20).generate(), [3]))
    view = open_view(user, "curve")
    user.click(view.shares_button)
    user.document.attention.point_at(Neuron("Hidden 1", 1))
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
