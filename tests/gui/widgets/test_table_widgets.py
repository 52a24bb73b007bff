"""The model and the column fitter that all the tables share."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annsim.gui.pages.results.study_forms import form_for
from annsim.gui.views.training.run_table import RunTable, name_style
from annsim.gui.widgets.tables.numbers import NumberTable
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.gui.widgets.tables.view import TextTable
from annsim.project.values.study_specs import Optimise
from tests.support import wavy_project


@pytest.fixture
def show(application, qtbot):
    def shown(widget):
        qtbot.addWidget(widget)
        widget.resize(500, 300)
        with qtbot.waitExposed(widget):
            widget.show()
        return widget

    return shown


def test_only_the_rows_in_sight_are_read(show):
    table, asked = show(TextTable("Table")), set()

    def text(row, column):
        asked.add(row)
        return str(row)

    table.cells.show_cells(["a", "b"], range(500_000), text)
    table.scrollTo(table.cells.index(250_000, 0))
    asked.clear()
    table.fit_columns()
    table.grab()
    assert 250_000 in asked and max(asked) - min(asked) < 40


@pytest.mark.parametrize("font_size", [9, 13, 30])
def test_fitted_columns_are_as_wide_as_qt_needs_in_any_font(show, font_size):
    table = TextTable("Table")
    table.setStyleSheet(f"QTableView {{ font-size: {font_size}px }}")
    texts = ["WWWWWWWW", "−0.001234", "抗压强度实测值"]
    table.cells.show_cells(["a", "b", "c"], range(3), lambda row, column: texts[column])
    table.fit_columns()
    show(table)
    for column in range(3):
        assert 0 <= table.columnWidth(column) - table.sizeHintForColumn(column) <= 4


def test_columns_of_changing_numbers_only_widen(show):
    table = show(NumberTable("Numbers"))
    widths = []
    for value in (1.0, -0.001234, 1.0):
        table.show_numbers("Unit", str, {"w": np.array([value])})
        widths.append(table.needed_width)
    assert widths[0] < widths[1] == widths[2]


def test_losing_the_selected_row_chooses_no_other(show):
    table, chosen = show(NumberTable("Numbers")), []
    table.chosen.connect(chosen.append)
    table.show_numbers("Unit", str, {"w": np.zeros(5)})
    table.mark(4)
    table.show_numbers("Unit", str, {"w": np.zeros(2)})
    assert not chosen and not table.selectionModel().hasSelection()


def test_a_new_row_does_not_end_the_typing_in_a_cell(show):
    sheet = show(Spreadsheet("Sheet"))
    sheet.cells.show_cells(["a"], range(2), lambda row, column: "1")
    sheet.edit(sheet.cells.index(0, 0))
    sheet.cells.show_cells(["a"], range(3), lambda row, column: "1")
    assert sheet.state() == sheet.State.EditingState and sheet.cells.rowCount() == 4


@pytest.mark.parametrize("names", [["Levenberg–Marquardt", "Adam"], ["Adam", "Gradient descent"]])
def test_run_names_are_whole_at_the_width_that_their_table_asks_for(show, qtbot, names):
    table = show(RunTable())
    styles = [name_style("#123456", "", bold=row == 0) for row in range(2)]
    table.show_runs(["", ""], [[name, "0.001234"] for name in names], styles)
    table.setFixedWidth(table.width_for(names))
    qtbot.wait(10)
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)


def test_a_bound_is_typed_into_the_table_of_inputs_and_a_word_is_refused(show):
    form, reasons = show(form_for(wavy_project(), Optimise())), []
    form.refused.connect(reasons.append)
    for column, text in ((1, "-0.5"), (2, "much")):
        cell = form.table.cells.index(0, column)
        form.table.setCurrentIndex(cell)
        editor = form.table.indexWidget(cell)
        editor.selectAll()
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key.Key_Tab)
    assert form.spec.bounds["x1"] == (-0.5, form.coding.inputs[0].highest)
    assert reasons == ["x1 must be a number."]
