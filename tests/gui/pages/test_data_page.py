"""The Data page, worked with the mouse and the keyboard."""

import threading

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QPushButton

import annsim
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.gui.pages.data import step_dialogs
from annsim.gui.pages.data.findings import Findings
from annsim.gui.state.data_changes import is_large
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.gui.dialogs.test_tables import click_cell, type_cells
from tests.support import dataset

SHIFT, TOOLTIP = Qt.KeyboardModifier.ShiftModifier, Qt.ItemDataRole.ToolTipRole
MIXES = "<b>sand</b>,kind,y\n1,soft,2\n2,hard,5\n4,soft,8\n3,hard,7\n5,soft,10\n2.5,hard,6\n"
FAR_ROW = 21


def write_cubes(path):
    """Forty mixes of three cubes, with a mistyped cell and a load that gives the strength away."""
    random = np.random.default_rng(3)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:G1", "配合比试验")
        sheet.write_row("A2", ["编号", "水泥", "水", "粉煤灰", "龄期", "荷载", "强度"])
        sheet.write_row("B3", ["kg", "kg", "%", "d", "kN", "MPa"])
        for mix in range(40):
            cement, water = random.integers(300, 450), random.integers(130, 250)
            ash, age = random.choice([5, 10, 15, 20, 25]), random.choice([3, 7, 28, 90])
            for row in range(3 * mix, 3 * mix + 3):
                strength = round(12 * cement / water + 4 * np.log(age) + random.normal(), 1)
                typed = 10 * ash if row == FAR_ROW else ash
                cells = [f"S{row}", cement, water, typed, age, strength * 22.5, strength]
                sheet.write_row(3 + row, 0, cells)
    return path


@pytest.fixture
def cubes(start_annsim, tmp_path):
    user = start_annsim()
    user.drop_file(write_cubes(tmp_path / "试验.xlsx"))
    user.settle()
    return user


@pytest.fixture
def trained(start_annsim, tmp_path):
    (tmp_path / "mixes.csv").write_text(MIXES)
    user = start_annsim(annsim.fit(tmp_path / "mixes.csv", "y", hidden=[2], rule="trainlm"))
    user.show_data()
    return user


def cells_of(user, name):
    column = user.project.data.table.column(name)
    return [column.text_at(row) for row in range(column.values.size)]


def card_about(user, kind):
    checks, cards = user.grid.shown.findings.checks, user.window.data_page.side.checks.cards
    (check,) = (each for each in checks if each.kind == kind)
    return check, next(card for card in cards if card.accessibleName() == check.title)


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.press("Ctrl+V")
    user.settle()


def pick_for_cells(user, text):
    user.grid.customContextMenuRequested.emit(QPoint(5, 5))
    user.pick(QApplication.activePopupWidget(), text)
    user.settle()


def add_step(user, text, kind):
    user.click(user.window.data_page.side.steps.add)
    user.pick(QApplication.activePopupWidget(), text)
    return user.dialog(kind)


def accept(user, dialog):
    user.settle()
    user.click(dialog.accept_button)
    user.settle()


def words_of(widget):
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def test_a_workbook_is_put_right_with_the_mouse_alone(cubes):
    user, grid = cubes, cubes.grid
    assert user.window.page_name == "data" and grid.shown.caption(1) == "kg"

    check, card = card_about(user, "far_value")
    user.click(card, QPoint(5, 5))
    assert (grid.currentIndex().row(), grid.currentIndex().column()) == (FAR_ROW, 3)
    assert check.sentence in grid.currentIndex().data(TOOLTIP) and grid.scroll_bar.shares.size
    typed = cells_of(user, "粉煤灰")[FAR_ROW]
    user.click_button(card, check.remedies[0].label)
    user.settle()
    assert cells_of(user, "粉煤灰")[FAR_ROW] == cells_of(user, "粉煤灰")[FAR_ROW + 1]
    assert f"the file has {typed}" in grid.currentIndex().data(TOOLTIP)

    check, card = card_about(user, "leak")
    assert "荷载" in grid.shown.findings.columns
    user.click_button(card, check.remedies[0].label)
    user.settle()
    assert [grid.has_rule_under(line) for line in range(6)] == [False, False, True] * 2

    user.pick_for_column("龄期", "Transform", "Log")
    dialog = add_step(user, "Derive a column…", step_dialogs.DeriveDialog)
    for key in "水", "÷", "水泥":
        user.click_button(dialog, key)
    accept(user, dialog)
    click_cell(user, grid, 13, 2)
    pick_for_cells(user, "Exclude row 14")

    table = user.project.data.table
    ratio = table.column("水").values / table.column("水泥").values
    assert table.column("水 ÷ 水泥").values == pytest.approx(ratio)
    assert table.column("龄期").transform == "log" and table.column("荷载").role == "ignored"
    assert user.window.status.sentence.text() == (
        "119 of 120 rows are used: 5 inputs, 1 target, 40 groups."
    )
    user.click(user.window.data_page.side.steps.removers[-1])
    assert not user.project.data.table.excluded.any()
    for _ in range(6):
        user.press("Ctrl+Z")
    assert not user.project.data.table.steps and cells_of(user, "粉煤灰")[FAR_ROW] == typed


def test_a_check_of_several_columns_marks_only_the_cells_that_it_means(start_annsim, tmp_path):
    cells = np.random.default_rng(0).uniform(1, 9, (60, 3)).round(1)
    cells[[3, 8, 20], 0] = cells[[8, 30, 41], 1] = -999
    np.savetxt(tmp_path / "codes.csv", cells, "%g", ",", header="a,b,y", comments="")
    user = start_annsim()
    user.drop_file(tmp_path / "codes.csv")
    user.settle()
    marked = {name: sorted(rows) for name, rows in user.grid.shown.findings.cells.items()}
    assert marked == {"a": [3, 8, 20], "b": [8, 30, 41]}


def test_a_drag_over_the_header_marks_many_columns_in_one_undo_step(cubes):
    user, header, before = cubes, cubes.grid.header, cubes.project
    start, end = (header.area_of(place).center().toPoint() + QPoint(0, 30) for place in (1, 4))
    user.drag(header.viewport(), start, end)
    user.pick_for_column("水", "Ignored")
    assert [each.name for each in user.project.data.table.inputs] == ["荷载"]
    user.press("Ctrl+Z")
    assert user.project is before


def test_the_role_menu_opens_from_the_keyboard(cubes):
    click_cell(cubes, cubes.grid, 0, 5)
    QTest.keyClick(cubes.grid, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    cubes.pick(QApplication.activePopupWidget(), "Target")
    assert [each.name for each in cubes.project.data.table.targets] == ["荷载", "强度"]


def test_cells_go_to_the_rows_on_show_under_a_sort_and_a_filter(trained):
    user, grid = trained, trained.grid
    user.pick_for_column("y", "Sort descending")
    user.pick_for_column("kind", "Filter", "soft")
    assert list(grid.cells.row_names) == [5, 3, 1]
    click_cell(user, grid, 1, 2)
    paste(user, "80\n20\n")
    assert cells_of(user, "y") == ["20", "5", "80", "7", "10", "6"]
    assert list(grid.cells.row_names) == [5, 3, 1]  # no row jumps away from under the cursor
    user.press("Ctrl+A")
    user.press("Ctrl+C")
    copied = QApplication.clipboard().text().splitlines()
    assert copied == ["<b>sand</b>\tkind\ty", "5\tsoft\t10", "4\tsoft\t80", "1\tsoft\t20"]

    user.document.row_requested.emit(3)
    user.settle()
    assert grid.selected_rows().tolist() == [3] and grid.order.sorted_by == "y"


def test_one_pasted_cell_fills_the_selection_and_delete_empties_it(trained):
    user, grid = trained, trained.grid
    click_cell(user, grid, 1, 0)
    user.click(grid.viewport(), grid.visualRect(grid.cells.index(3, 0)).center(), SHIFT)
    paste(user, "2.25")
    assert cells_of(user, "<b>sand</b>") == ["1", "2.25", "2.25", "2.25", "5", "2.5"]
    user.press("Del")
    assert cells_of(user, "<b>sand</b>") == ["1", "", "", "", "5", "2.5"]
    click_cell(user, grid, 2, 0)
    pick_for_cells(user, "Put back 4")
    assert cells_of(user, "<b>sand</b>") == ["1", "", "4", "", "5", "2.5"]


def test_the_filtered_rows_are_excluded_by_their_condition_with_a_reason(cubes):
    user, page = cubes, cubes.window.data_page
    user.pick_for_column("龄期", "Filter", "By a condition…")
    dialog = user.dialog(step_dialogs.ConditionDialog)
    QTest.keyClicks(dialog.formula, "900")
    user.settle()
    assert dialog.problem.text() and not dialog.accept_button.isEnabled()
    QTest.keyClick(dialog.formula, Qt.Key.Key_Backspace)
    QTest.keyClick(dialog.formula, Qt.Key.Key_Backspace)
    QTest.keyClick(dialog.formula, Qt.Key.Key_Return)
    user.settle()
    is_old = user.project.data.table.column("龄期").values > 9
    assert user.grid.rows.tolist() == np.flatnonzero(is_old).tolist()
    user.click(page.order_bar.excluder)
    dialog = user.dialog(step_dialogs.ConditionDialog)
    QTest.keyClicks(dialog.reason, "too old")
    accept(user, dialog)
    assert user.project.data.table.excluded.tolist() == is_old.tolist()
    assert "“too old”" in words_of(page.side.steps)
    click_cell(user, user.grid, 0, 1)
    pick_for_cells(user, "Include the row again")
    assert "by a condition" in user.window.status.sentence.text()


def test_typing_keeps_the_weights_refuses_a_word_and_can_be_undone(trained):
    user, grid, before = trained, trained.grid, trained.project
    click_cell(user, grid, 0, 0)
    type_cells(user, grid, "much")
    assert "“much” is not one" in user.window.status.sentence.text() and user.project is before
    type_cells(user, grid, "1,5")
    click_cell(user, grid, 6, 0)
    paste(user, "Y\tkind\t<b>sand</b>\n20\tSOFT\t9\n")
    sand, kind, y = user.project.data.table.columns
    assert (sand.values[1], sand.values[6], kind.text_at(6), y.values[6]) == (1.5, 9, "soft", 20)
    assert "outside the range" in words_of(user.window.data_page.side)
    pick_for_cells(user, "Delete rows")
    assert user.project.data.table.n_rows == 6
    assert np.array_equal(user.project.kept_weights, before.kept_weights)
    for _ in range(3):
        user.press("Ctrl+Z")
    assert user.project.data == before.data


def test_an_edit_that_resets_the_network_says_so_and_undo_brings_it_back(trained):
    user, before = trained, trained.project
    click_cell(user, user.grid, 0, 1)
    type_cells(user, user.grid, "firm")
    assert user.project.data.coding.n_inputs == 4 and not user.project.trained
    assert "Undo brings it back" in user.window.status.sentence.text()
    user.press("Ctrl+Z")
    assert np.array_equal(user.project.kept_weights, before.kept_weights)


@pytest.fixture
def fitted_cubes(start_annsim, tmp_path):
    path = write_cubes(tmp_path / "cubes.xlsx")
    user = start_annsim(annsim.fit(path, "强度", hidden=[2], rule="trainlm", epochs=3))
    user.show_data()
    return user


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_keeping_a_check_changes_nothing_else(fitted_cubes):
    user, before = fitted_cubes, fitted_cubes.project
    user.click_button(card_about(user, "far_value")[1], "Keep")
    user.settle()
    assert "far_value" not in {check.kind for check in user.grid.shown.findings.checks}
    assert user.project.but(data=before.data) == before
    assert user.project.data.fingerprint == before.data.fingerprint
    user.click_button(user.window.data_page, "Show the kept checks again")
    assert user.project == before


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_excluding_a_test_row_after_a_fit_is_disclosed(fitted_cubes):
    user = fitted_cubes
    row = int(user.project.data.rows(Subset.test)[0])
    user.document.row_requested.emit(row)
    pick_for_cells(user, f"Exclude row {row + 1}")
    assert f"after a fit, on test row {row + 1}" in words_of(user.window.data_page.side.steps)


def test_a_table_is_typed_from_nothing(start_annsim):
    user = start_annsim()
    user.show_data()
    user.click_button(user.window.data_page, "Type a table")
    user.settle()
    type_cells(user, user.grid, "0", "0", "0")
    type_cells(user, user.grid, "0", "1", "1")
    paste(user, "1\t0\t1\n1\t1\t0\n")
    assert [cells_of(user, name) for name in ("x1", "x2", "y")] == [
        *map(list, ["0011", "0101", "0110"])
    ]
    user.pick_for_column("x2", "Insert a column on the right")
    user.pick_for_column("x1", "Name and unit…")
    dialog = user.dialog(step_dialogs.NameDialog)
    QTest.keyClicks(dialog.name, "depth")
    QTest.keyClicks(dialog.unit, "m")
    accept(user, dialog)
    user.pick_for_column("x2", "Delete the column")
    assert [each.title for each in user.project.data.table.columns] == ["depth (m)", "x3", "y"]
    assert not user.project.data.table.steps


def test_a_block_with_a_header_replaces_the_empty_table(start_annsim):
    user = start_annsim()
    user.window.commands["new_table"].trigger()
    user.settle()
    paste(
        user,
        "a\tb\tc\tkind\n"
        + "".join(f"{i % 7}\t{i % 5}\t{i * i}\t{'uv'[i % 2]}\n" for i in range(60)),
    )
    data = user.project.data
    assert user.grid.names == ["a", "b", "c", "kind"] and data.rows(Subset.test).size
    assert user.grid.shown.is_typed


@pytest.mark.parametrize("name", ["bp", "sofm", "hopfield", "drnn"])
def test_an_empty_table_can_be_typed_into_under_any_network(start_annsim, name):
    user = start_annsim(TEMPLATES[name].apply(Project()))
    user.show_data()
    user.grid.grab()
    user.window.commands["new_table"].trigger()
    user.settle()
    type_cells(user, user.grid, "1", "-1", "1")
    assert cells_of(user, "x2") == ["-1"]


def test_reading_again_keeps_what_applies_and_names_what_does_not(cubes):
    user, data = cubes, cubes.window.data
    user.pick_for_column("荷载", "Ignored")
    user.pick_for_column("龄期", "Transform", "Log")
    click_cell(user, user.grid, 2, 2)
    pick_for_cells(user, "Exclude row 3")
    data.read_again({"first_row": 10})
    assert user.dialog(QMessageBox).text().endswith("\n\nExclude row 3")
    table = user.project.data.table
    assert table.n_rows == 114 and not table.excluded.any()
    assert table.column("荷载").role == "ignored" and table.column("龄期").transform == "log"
    user.document.undo()
    assert data.reading_at_hand().options.first_row is None
    user.window.commands["iris"].trigger()
    user.settle()
    assert data.reading_at_hand() is None


def test_a_remedy_that_reads_again_is_offered_only_while_the_file_is_at_hand(
    start_annsim, tmp_path
):
    lines = [
        "a,b,y,,c,z",
        *(f"{i % 7},{i % 5},{i * i % 11}.5,,{i % 3}.5,{i % 4}" for i in range(9)),
    ]
    (tmp_path / "blocks.csv").write_text("\n".join([*lines, "1,2,3.5,,,", "4,2,6.5,,,"]))
    user = start_annsim()
    user.drop_file(tmp_path / "blocks.csv")
    user.settle()
    guess, card = card_about(user, "joined")
    reopened = start_annsim(user.project)
    reopened.show_data()
    assert not card_about(reopened, "joined")[1].findChildren(QPushButton)
    user.click_button(card, guess.remedies[0].label)
    user.settle()
    assert user.grid.names == ["a", "b", "y"]


def test_test_rows_come_from_a_second_file(trained, tmp_path):
    (tmp_path / "more.csv").write_text("y,kind,<b>sand</b>\n4,hard,1.5\n9,soft,4.5\n")
    trained.window.commands["test_rows"].trigger()
    trained.give_file(tmp_path / "more.csv")
    trained.settle()
    assert trained.project.data.rows(Subset.test).tolist() == [6, 7]


def test_a_point_of_the_scatter_selects_its_row(cubes):
    user, scatter = cubes, cubes.window.data_page.scatter
    user.pick_for_column("粉煤灰", "Scatter plot")
    assert (scatter.plot.bottom.name, scatter.plot.left.name) == ("粉煤灰 (%)", "强度 (MPa)")
    x, y = (float(cells_of(user, name)[FAR_ROW]) for name in ("粉煤灰", "强度"))
    user.click(scatter.plot.viewport(), QPoint(*map(round, scatter.plot.pixels_of(x, y))))
    assert user.grid.selected_rows().tolist() == [FAR_ROW]


@pytest.fixture
def large(start_annsim):
    values = np.random.default_rng(0).uniform(size=(3, 10_000))
    columns = [Column(name=name, values=each) for name, each in zip("aby", values, strict=True)]
    table = Table(columns=tuple(columns)).with_roles(["y"])
    assert is_large(table)
    user = start_annsim(Project(data=Dataset.prepare(table)))
    user.show_data()
    return user


def test_edits_of_a_large_table_wait_in_order_and_stay_in_their_own_project(large):
    user, before, go_on = large, large.project, threading.Event()
    user.document.jobs.start(go_on.wait, description="Busy")
    for cell in "1", "word", "2":
        user.grid.written.emit(0, {0: [cell]})
    user.grid.written.emit(1, {1: ["3"]})
    assert user.project is before
    go_on.set()
    user.settle()
    assert (cells_of(user, "a")[0], cells_of(user, "b")[1]) == ("2", "3")
    assert len(user.document.history.past) == 3

    user.grid.written.emit(0, {0: ["4"]})
    user.document.open(before)
    user.settle()
    assert user.project is before


def test_selecting_and_painting_ask_only_about_the_cells_in_sight(large):
    grid, asked = large.grid, []
    grid.cells.can_edit = lambda line, place: asked.append(line) or True
    large.click(grid.header.viewport(), grid.header.area_of(1).center().toPoint() + QPoint(0, 30))
    large.press("Ctrl+A")
    grid.grab()
    assert grid.selected_rows().size == 10_000 and len(asked) < 100


def test_the_link_that_adds_a_step_stays_in_sight_under_many_steps(cubes):
    for row in range(10):
        click_cell(cubes, cubes.grid, row, 2)
        pick_for_cells(cubes, f"Exclude row {row + 1}")
        paste(cubes, "200")
    add = cubes.window.data_page.side.steps.add
    assert add.visibleRegion().boundingRect() == add.rect()


def test_what_the_reader_said_follows_a_change_of_language(cubes):
    try:
        cubes.window.use_language("zh_CN")
        cubes.settle()
        words = words_of(cubes.window.data_page.side.checks)
        assert "已忽略" in words and "ignored" not in words and "line" not in words
    finally:
        cubes.window.use_language("en")


def test_repeats_that_are_too_few_for_a_check_are_still_counted():
    x = np.random.default_rng(0).uniform(size=(100, 2))
    x[95:] = x[:5]
    assert Findings.of(dataset(x, x[:, :1] ** 2 + np.sin(9 * x[:, 1:]))).n_stray_repeats == 5


def test_a_dialog_keeps_its_height_when_a_refused_formula_is_completed(cubes):
    dialog = add_step(cubes, "Derive a column…", step_dialogs.DeriveDialog)
    height = dialog.height()
    for formula, is_refused in ("水 /", True), ("水 / 水泥", False):
        dialog.formula.setText(formula)
        cubes.settle()
        assert (dialog.problem.isVisible(), dialog.height()) == (is_refused, height)
    dialog.reject()
