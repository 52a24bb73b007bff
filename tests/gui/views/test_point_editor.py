"""Editing the data as points on a plot."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from annsim.data.examples.generators import Xor
from annsim.gui.state.document import Selection
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES

XOR = [[0, 0, 0], [1, 0, 1], [0, 1, 1], [1, 1, 0]]


@pytest.fixture
def xor(start_annsim):
    project = TEMPLATES["bp"].apply(Project(data=Xor().generate()), "traingd")
    user = start_annsim(setup.with_settings(project, {"epochs": 10**9, "min_grad": 0, "goal": 0}))
    user.settle()
    return user, user.window.view_area.views["regions"]


def pixel(view, x, y):
    return QPoint(*map(round, view.plot.pixels_of(x, y)))


def table(user):
    return np.column_stack([column.values for column in user.project.data.table.columns])


def about(rows):
    return pytest.approx(np.array(rows), abs=0.02)


def pick_class(user, view, number):
    brushes = view.brushes
    user.click(brushes.viewport(), brushes.visualItemRect(brushes.item(number + 1)).center())


def test_a_click_adds_or_relabels_only_once_a_class_is_picked(xor):
    user, view = xor
    user.click(view.plot.viewport(), pixel(view, 0.3, 0.6))
    assert table(user).tolist() == XOR
    pick_class(user, view, 1)
    user.click(view.plot.viewport(), pixel(view, 0.3, 0.6))
    user.click(view.plot.viewport(), pixel(view, 0, 0))
    assert table(user) == about([[0, 0, 1], *XOR[1:], [0.3, 0.6, 1]])
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert table(user).tolist() == XOR


def test_a_drag_during_a_run_is_one_undo_step_and_the_run_goes_on(xor):
    user, view = xor
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.epoch > 1)
    viewport = view.plot.viewport()
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=pixel(view, 1, 1))
    for x in (0.8, 0.6):
        QTest.mouseMove(viewport, pixel(view, x, 0.5))
        user.wait_until(lambda x=x: table(user)[3] == about([x, 0.5, 0]))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=pixel(view, 0.6, 0.5))
    epoch = user.project.epoch
    user.wait_until(lambda: user.project.epoch > epoch)
    user.document.training.pause()
    labels = [step.label for step in user.document.history.past]
    assert labels == ["Training", "Move a point", "Training"]
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert table(user).tolist() == XOR


def test_a_point_dragged_off_the_plot_stays_at_its_edge(xor):
    user, view = xor
    user.drag(view.plot.viewport(), pixel(view, 1, 1), pixel(view, 5, 0.5))
    assert table(user)[3] == about([view.plot.viewRange()[0][1], 0.5, 0])


@pytest.mark.parametrize(
    ("entry", "rows"), [(0, [XOR[0], [1, 0, 0], *XOR[2:]]), (2, XOR[:1] + XOR[2:])]
)
def test_a_point_s_menu_relabels_and_deletes(xor, entry, rows):
    user, view = xor
    viewport, at = view.plot.viewport(), pixel(view, 1, 0)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
    QApplication.sendEvent(viewport, event)
    menu = user.dialog(QMenu)
    user.click(menu, menu.actionGeometry(menu.actions()[entry]).center())
    assert table(user).tolist() == rows


def test_the_keyboard_picks_moves_adds_and_deletes_points_and_not_layers(xor):
    user, view = xor
    network = user.project.network
    user.document.select(Selection(layers=("Output",)))
    pick_class(user, view, 0)
    view.plot.setFocus()
    for key in ("PgDown", "PgDown", "Del", "Ins", "Right", "Right"):
        user.press(key)
    *others, (x, y, label) = table(user).tolist()
    assert others == XOR[:1] + XOR[2:] and user.project.network is network
    assert 0.51 < x < 0.6 and y == pytest.approx(0.5, abs=0.01) and label == 0


def test_the_regions_are_the_network_s_predictions(xor):
    user, view = xor
    _headings, *rows = view.rows(view.drawn)
    points, classes = np.array([row[:2] for row in rows]), [float(row[2]) for row in rows]
    assert user.project.predict(points).tolist() == classes and set(classes) == {0, 1}
