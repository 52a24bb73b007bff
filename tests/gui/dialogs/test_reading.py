"""The dialog "How the file is read"."""

from functools import partial

import numpy as np
import pytest
import scipy.io
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

from annsim.data.readers.source import DataFile, ReadOptions
from annsim.gui.dialogs.data.reading import ReadingDialog, read_file

NUMBERS = np.random.default_rng(0).uniform(1, 9, (10, 3)).round(2)


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "试验.xlsx") as book:
        sheet = book.add_worksheet("数据")
        sheet.write("A1", "配合比试验")
        for line, cells in enumerate([["水泥", "水", "强度"], *NUMBERS], 1):
            sheet.write_row(line, 0, cells)
        for line, cells in enumerate([["u", "v"], *NUMBERS[:6, :2] * 10], 1):
            sheet.write_row(line, 4, cells)
        book.add_worksheet("别的").write_column("A1", ["level", 4, 1, 7])
    return tmp_path / "试验.xlsx"


def start_reading(user, path, **options):
    """Read a file, and return the list that receives the user's options and the table."""
    taken = []
    jobs, opened = user.document.jobs, partial(DataFile.open, path)
    read_file(user.window, jobs, "", opened, lambda _file, *rest: taken.extend(rest), **options)
    user.settle()
    return taken


def centre(view, line, column):
    return view.visualRect(view.cells.index(line, column)).center()


def test_a_plain_file_is_used_with_no_question(start_annsim, tmp_path):
    (tmp_path / "plain.csv").write_text("Trials\na,y\n1,2\n5,3\n")
    reading, table = start_reading(start_annsim(), tmp_path / "plain.csv")
    assert reading == ReadOptions() and table.n_rows == 2


def test_a_block_is_clicked_and_a_range_is_dragged_or_typed(start_annsim, workbook):
    user = start_annsim()
    taken = start_reading(user, workbook)
    dialog = user.dialog(ReadingDialog)
    view = dialog.view
    assert list(map(str, view.blocks)) == ["A2:C12", "E2:F8"] and view.cells.text(1, 4) == "u"
    assert (dialog.summary.text(), taken) == ("10 samples, 2 inputs, 1 target", [])
    user.click(view.viewport(), centre(view, 4, 5))
    user.settle()
    assert dialog.summary.text() == "6 samples, 1 input, 1 target"
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=centre(view, 1, 1))
    QTest.mouseMove(view.viewport(), centre(view, 8, 2))
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=centre(view, 8, 2))
    user.settle()
    assert dialog.range_line.text() == str(view.highlighted) == "B2:C9"
    user.type_into(dialog.range_line, "B2-")
    user.settle()
    assert "two of its corners" in dialog.problem.text() and not dialog.accept_button.isEnabled()
    user.type_into(dialog.range_line, "a2:c6")
    user.settle()
    assert not taken
    user.click(dialog.accept_button)
    assert taken[0] == ReadOptions(range="a2:c6")
    assert taken[1].column("强度").values.tolist() == NUMBERS[:4, 2].tolist()


def test_accepting_the_likeliest_block_settles_it(start_annsim, workbook):
    user = start_annsim()
    taken = start_reading(user, workbook)
    user.click(user.dialog(ReadingDialog).accept_button)
    assert taken[0] == ReadOptions(range="A2:C12")
    assert "blocks" not in [guess.kind for guess in taken[1].guesses]


def test_another_sheet_forgets_the_range(start_annsim, workbook):
    user = start_annsim()
    start_reading(user, workbook, reading=ReadOptions(range="E2:F8"), always_ask=True)
    dialog = user.dialog(ReadingDialog)
    user.choose(dialog.choices["sheet"], "别的")
    user.settle()
    assert dialog.range_line.text() == "A1:A4"


def test_an_unclear_file_opens_with_its_question_and_can_be_settled(start_annsim, tmp_path):
    (tmp_path / "unclear.csv").write_text("<i>a</i>;b\n1,250;3\n2,500;5\n")
    user = start_annsim()
    taken = start_reading(user, tmp_path / "unclear.csv")
    dialog = user.dialog(ReadingDialog)
    assert "<i>a</i>" in dialog.problem.text() and not dialog.accept_button.isEnabled()
    assert "--" not in dialog.problem.text() and dialog.view.cells.text(1, 0) == "1,250"
    shown = [each for each in dialog.findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in shown} == {Qt.TextFormat.PlainText}
    user.choose(dialog.choices["decimal"], ",")
    user.settle()
    user.click(dialog.accept_button)
    assert taken[1].columns[0].values.tolist() == [1.25, 2.5]


def test_targets_come_from_a_second_file_and_can_be_left_out_again(start_annsim, tmp_path):
    np.savetxt(tmp_path / "p.txt", NUMBERS)
    np.savetxt(tmp_path / "t.txt", NUMBERS[:, :2].T ** 2)
    user = start_annsim()
    start_reading(user, tmp_path / "p.txt", always_ask=True)
    dialog = user.dialog(ReadingDialog)
    user.click_button(dialog, "Targets from a second file…")
    user.give_file(tmp_path / "t.txt")
    user.settle()
    assert dialog.summary.text() == "10 samples, 3 inputs, 2 targets"
    user.click_button(dialog, "Leave out t.txt")
    user.settle()
    assert dialog.summary.text() == "10 samples, 2 inputs, 1 target"


def test_other_matlab_variables_bring_their_own_target(start_annsim, tmp_path):
    variables = {"inputs": NUMBERS[:, :2], "targets": NUMBERS[:, 2], "outputs": NUMBERS[:, 2] + 1}
    scipy.io.savemat(tmp_path / "run.mat", variables)
    user = start_annsim()
    user.drop_file(tmp_path / "run.mat")
    user.settle()
    user.window.data.read_again(user.project.data.table.guesses[0].remedies[0].reading)
    user.settle()
    assert [column.name for column in user.project.data.table.targets] == ["outputs"]


def test_the_file_of_targets_is_never_overwritten(start_annsim, tmp_path):
    np.savetxt(tmp_path / "p.txt", NUMBERS)
    np.savetxt(tmp_path / "t.csv", NUMBERS[:, 0] ** 2)
    user = start_annsim()
    user.drop_file(tmp_path / "p.txt")
    user.settle()
    user.window.data.read_again({"targets": tmp_path / "t.csv"})
    user.settle()
    assert [column.name for column in user.project.data.table.targets] == ["y"]
    (tmp_path / "t.csv").unlink()  # so that the file dialog has no question of its own
    user.window.files.export("Save", "out.csv", lambda path: path.write_text("lost"))
    user.give_file(tmp_path / "t.csv")
    assert "is being read" in user.dialog(QMessageBox).text()
    assert not (tmp_path / "t.csv").exists()
