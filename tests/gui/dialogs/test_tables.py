"""Reading, typing and predicting tables in the window."""

import csv
import threading

import numpy as np
import pytest
import scipy.io
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import annsim
from annsim.gui.dialogs.prediction.new_rows import RowsDialog
from annsim.gui.state.data_changes import change_data

TOOLTIP = Qt.ItemDataRole.ToolTipRole
MIXES = "<b>sand</b>,kind,y\n1,soft,2\n2,hard,5\n4,soft,8\n3,hard,7\n5,soft,10\n2.5,hard,6\n"


@pytest.fixture
def trained(start_annsim, tmp_path):
    (tmp_path / "mixes.csv").write_text(MIXES)
    return start_annsim(annsim.fit(tmp_path / "mixes.csv", "y", hidden=[2], rule="trainlm"))


def predict_tab(user):
    user.settle()
    return user.window.results_page.contents["predict"]


def click_cell(user, sheet, row, place):
    user.click(sheet.viewport(), sheet.visualRect(sheet.cells.index(row, place)).center())


def type_cells(user, sheet, *cells):
    """Tab follows each cell, and Enter the last."""
    for number, text in enumerate(cells, 1):
        if sheet.state() != sheet.State.EditingState:
            QTest.keyClick(sheet, Qt.Key.Key_F2)
        line = sheet.indexWidget(sheet.currentIndex())
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return if number == len(cells) else Qt.Key.Key_Tab)
        user.qtbot.wait(5)
    user.settle()


def paste(user, tab, text):
    QApplication.clipboard().setText(text)
    user.click_button(tab, "Paste")
    user.settle()


def test_changes_to_the_data_that_overlap_are_all_made_and_in_their_own_project(trained):
    user, before, go_on = trained, trained.project, threading.Event()
    user.document.jobs.start(go_on.wait, bool, description="Busy")
    change_data(user.document, "", lambda data: data.with_scaling("mapstd"))
    change_data(user.document, "", lambda data: data.with_split(data.split.but(seed=7)))
    go_on.set()
    user.settle()
    assert (user.project.data.scaling, user.project.data.split.seed) == ("mapstd", 7)

    user.document.open(before)
    change_data(user.document, "", lambda data: data.with_scaling("mapstd"))
    user.document.open(before)
    user.settle()
    assert user.project is before


def test_typed_and_pasted_rows_are_predicted_flagged_and_saved(trained, tmp_path):
    user = trained
    user.press("Ctrl+Shift+P")
    tab = predict_tab(user)
    click_cell(user, tab.sheet, 0, 0)
    type_cells(user, tab.sheet, "3.5", "Soft")
    paste(user, tab, "KIND\t<b>sand</b>\nhard\t50\n=wet\t2\n")
    assert tab.summary.text() == "3 rows predicted, 2 flagged"
    assert "&lt;b&gt;sand" in tab.sheet.cells.index(1, 0).data(TOOLTIP)
    user.click_button(tab, "Save as CSV…")
    user.give_file(tmp_path / "out.csv")
    user.settle()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        _names, fine, outside, unseen = csv.reader(stream)
    assert float(fine[2]) == pytest.approx(user.project.predict([[3.5, "soft"]])[0])
    assert not fine[3] and "1 to 5" in outside[3] and "never saw" in unseen[3]
    assert unseen[1] == "'=wet"


def test_saving_predictions_takes_the_cell_that_is_being_typed(trained, tmp_path):
    user = trained
    user.press("Ctrl+Shift+P")
    tab = predict_tab(user)
    paste(user, tab, "2\thard\n")
    click_cell(user, tab.sheet, 0, 0)
    QTest.keyClick(tab.sheet, Qt.Key.Key_F2)
    QTest.keyClicks(tab.sheet.indexWidget(tab.sheet.currentIndex()), "4")
    user.click_button(tab, "Save as CSV…")
    user.give_file(tmp_path / "out.csv")
    user.settle()
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1].startswith("4,hard,")


def test_the_rows_to_predict_can_be_another_variable_of_a_mat_file(start_annsim, tmp_path):
    x, path = np.random.default_rng(0).uniform(size=(20, 3)), tmp_path / "data.mat"
    scipy.io.savemat(path, {"X": x, "Y": x.sum(axis=1, keepdims=True), "new_X": x[:5]})
    user = start_annsim(annsim.fit(path, "Y", hidden=[2], rule="trainlm"))
    user.press("Ctrl+P")
    user.give_file(path)
    dialog = user.dialog(RowsDialog)
    user.settle()
    user.choose(dialog.choices["sheet"], "new_X")
    user.settle()
    user.click(dialog.accept_button)
    (predicted,) = predict_tab(user).predicted.prediction.columns
    assert predicted.values == pytest.approx(user.project.predict(x[:5]))
