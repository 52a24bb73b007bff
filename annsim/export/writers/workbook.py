"""A model as a workbook of ordinary cell formulas, with no macro.

Each row of the first sheet is one sample: its inputs, its predictions and their details, then a
column for every unit of every step. So filling a row down is all that it takes to predict more
rows. The user's text is only ever written as a string cell, to which formulas refer.
"""

import io
import re
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from annsim.data.writer import MOST_COLUMNS, write_text
from annsim.errors import InputError
from annsim.export.expression.computation import MAKER, Computation
from annsim.export.expression.evaluation import evaluate
from annsim.export.expression.notation import NAMED_FUNCTIONS, Notation
from annsim.export.expression.preparation import UNSEEN, ExportedCell
from annsim.export.expression.terms import Array, Assignment, Op, Term
from annsim.i18n import _

LONGEST_FORMULA, MOST_CONSTANTS = 8_192, 1_000_000  # Excel's limit, and annsim's
MOST_ROWS, MOST_FORMULAS = 200, 30_000  # limits on the rows that are prepared
FIRST_ROW = 3  # below a line of advice, the steps' titles and the columns' names
_ROW = re.compile(r"#(\d+)")  # in a formula, #k stands for the row k above the current one

_CELL_FORMATS: dict[str, dict[str, Any]] = {
    "note": {"font_color": "#667085"},
    "bold": {"bold": True},
    "input name": {"bold": True, "bg_color": "#FFE9B8", "text_wrap": True, "align": "right"},
    "input": {"bg_color": "#FFFAEB", "border": 1, "border_color": "#E4E7EC"},
    "output name": {"bold": True, "bg_color": "#D5DBFA", "text_wrap": True, "align": "right"},
    "output": {"bold": True, "bg_color": "#F0F2FE", "align": "right"},
    "detail": {"bg_color": "#F0F2FE", "align": "right"},
    "step name": {"font_color": "#667085", "bg_color": "#F2F4F7", "align": "right"},
}


class _Cells(Notation):
    """The notation of Excel formulas, which knows the cells of every step and every array.

    It writes the formula of one unit at a time.
    """

    conjunction = "*"
    patterns = {op: op.name + "({0})" for op in NAMED_FUNCTIONS} | {
        Op.NEGATE: "-{0}",
        Op.MULTIPLY: "{0}*{1}",
        Op.DIVIDE: "{0}/{1}",
        Op.CONSTANT: "{0}",
        Op.PICK: "INDEX({0},{1})",
        Op.PRODUCT: "SUMPRODUCT({0},{1})",
        Op.DISTANCE: "SUMXMY2({0},{1})",
        Op.WEIGHTED_DISTANCE: "SUMPRODUCT({2},({1}-{0})^2)",
        Op.LARGEST: "MAX({0})",
        Op.PLACE: "MATCH(MAX({0}),{0},0)",
        Op.TOTAL: "SUM({0})",
        Op.SQUARE: "POWER({0},2)",  # as Excel reads -x^2 as (-x)^2
        Op.EXP: "EXP(MIN({0},700))",
        Op.MIN: "MIN({0},{1})",
        Op.MAX: "MAX({0},{1})",
        Op.EQUAL: "IF({0}={1},1,0)",
        Op.AT_LEAST: "IF({0}>={1},1,0)",
        Op.ABOVE: "IF({0}>{1},1,0)",
        Op.UNEQUAL: "({0}<>{1})",
        Op.IF: "IF({0},{1},{2})",
        Op.MISSING: '""',
        Op.PRESENT: '({0}<>"")',
        Op.ANY_PRESENT: "(SUMPRODUCT(LEN({0}))>0)",
        Op.FINITE: "ISNUMBER({0})",
        Op.POWER: "POWER({0},{1})",
        Op.MODULO: "MOD({0},{1})",
        Op.FULL_EXP: "EXP({0})",
        Op.LOG: "LN({0})",
        Op.FLOOR: "INT({0})",
    }

    def __init__(self, computation: Computation, constants: Any) -> None:
        self._constants, self._unit = constants, 0
        self._prefix = "'" + constants.name.replace("'", "''") + "'!"
        self._next_row = 0
        self._first_rows: dict[Array, int] = {}
        self.first_columns: dict[Assignment, int] = {}
        shown = (computation.columns, computation.outputs, computation.details)
        self.n_columns = sum(map(len, shown)) + 1
        for step in (computation.r, *computation.steps):
            self.first_columns[step] = self.n_columns
            self.n_columns += step.size

    def add_array(self, array: Array, style: Any) -> None:
        rows = array.values.reshape(len(array.values), -1).tolist()
        self._first_rows[array] = self._add_block(array.name, rows, style)

    def add_classes(self, name: str, classes: tuple[str, ...], style: Any) -> str:
        """Write class labels on the sheet of weights, and return the address of the list."""
        first = self._add_block(name, [[label] for label in classes], style)
        return self._prefix + xl_range_abs(first, 1, first + len(classes) - 1, 1)

    def _add_block(self, name: str, rows: list[list[Any]], style: Any) -> int:
        first = self._next_row
        write_text(self._constants, first, 0, name, style)
        for row, values in enumerate(rows, first):
            for column, value in enumerate(values, 1):
                _write_value(self._constants, row, column, value)
        self._next_row += len(rows) + 1
        return first

    def formula(self, step: Assignment, unit: int) -> str:
        self._unit = unit
        return self.write(step.term_of(unit))

    def cell(self, step: Assignment, unit: int) -> str:
        return _in_row(self.first_columns[step] + unit)

    def write(self, term: Term) -> str:
        match term.op, term.parts:
            case Op.UNIT, ():
                return str(self._unit + 1)
            case Op.EACH, (step,):
                return self.cell(step, self._unit)
            case Op.ITEM, (step, index):
                return self.cell(step, index)
            case Op.PICK, (array, place):
                first = self._first_rows[array]
                whole = self._prefix + xl_range_abs(first, 1, first + array.values.size - 1, 1)
                return self.patterns[Op.PICK].format(whole, self.write(place))
        return super().write(term)

    def name(self, named: Assignment | Array) -> str:
        """The address of a step's cells in this row, or of an array's cells for this unit."""
        if isinstance(named, Assignment):
            return f"{self.cell(named, 0)}:{self.cell(named, named.size - 1)}"
        row = self._first_rows[named] + self._unit
        return self._prefix + xl_range_abs(row, 1, row, named.values[0].size)

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0").upper()


class _Workbook:
    """Fills a workbook with its three sheets: Predict, Weights and About."""

    def __init__(self, computation: Computation, book: Any) -> None:
        self._computation = computation
        self._formats = {name: book.add_format(style) for name, style in _CELL_FORMATS.items()}
        self._sheet = book.add_worksheet(_("Predict"))
        constants = book.add_worksheet(_("Weights"))
        constants.set_column(0, 0, 16)
        self._cells = cells = _Cells(computation, constants)
        if cells.n_columns > MOST_COLUMNS or computation.n_constants > MOST_CONSTANTS:
            raise _too_large()
        first = FIRST_ROW + computation.longest_lag  # earlier rows only supply past values
        self._rows = range(first, first + min(MOST_ROWS, MOST_FORMULAS // cells.n_columns))
        for array in computation.arrays:
            cells.add_array(array, self._formats["bold"])
        # The first row shows typical values, and not a row of the user's data.
        self._values = evaluate(computation.steps, computation.r, np.array([_usual_r(computation)]))
        self._ready = computation.preparation.ready

        advice = _(
            "Type or paste inputs in the yellow columns. For more rows, fill the last one down."
        )
        self._sheet.write_string(0, 0, advice, self._formats["note"])
        self._sheet.freeze_panes(FIRST_ROW, 0)
        gap = cells.first_columns[computation.r] - 1
        self._sheet.set_column(0, gap - 1, 14)
        self._sheet.set_column(gap, gap, 3)
        self._add_inputs()
        self._add_outputs()
        self._add_steps()
        about = book.add_worksheet(_("About"))
        about.hide_gridlines(2)
        for row, line in enumerate([*computation.about, "", *computation.legend()]):
            write_text(about, row, 0, line)

    def _add_inputs(self) -> None:
        sheet, style = self._sheet, self._formats["input"]
        sheet.write_string(FIRST_ROW - 2, 0, _("Inputs"), self._formats["bold"])
        for at, column in enumerate(self._computation.columns):
            self._heading(at, column.heading, "input name")
            for row in range(FIRST_ROW, self._rows.start + 1):
                _write_value(sheet, row, at, column.usual, style)
            for row in self._rows[1:]:
                sheet.write_blank(row, at, None, style)
        r = self._computation.r
        for at, cell in enumerate(self._computation.cells):
            self._fill(self._cells.first_columns[r] + at, self._read(cell), self._value(r, at))

    def _read(self, cell: ExportedCell) -> str:
        """The formula that reads a cell into r."""
        address = _in_row(cell.column, cell.lag)
        if not cell.labels:
            return f'IF(TRIM({address})="","",{address}+0)'  # so that other text is an error
        labels = self._cells.add_classes(cell.title, cell.labels, self._formats["bold"])
        if cell is next(each for each in self._computation.cells if each.column == cell.column):
            offer = {"validate": "list", "source": f"={labels}", "error_type": "warning"}
            self._sheet.data_validation(FIRST_ROW, cell.column, self._rows[-1], cell.column, offer)
        # MATCH would take * and ? in a class for wildcards.
        exact = f"EXACT(TRIM({address}),TRIM({labels}))"
        loose = f"EXACT(LOWER(TRIM({address})),LOWER(TRIM({labels})))"
        places = f"(ROW({labels})-ROW({labels.partition(':')[0]})+1)"
        place = self._cells.number(UNSEEN)
        for matches in (loose, exact):
            place = f"IF(SUMPRODUCT({matches}*1)=1,SUMPRODUCT({matches}*{places}),{place})"
        return f'IF(TRIM({address})="","",{place})'

    def _value(self, step: Assignment, unit: int) -> float | str:
        """A step's value in the example row."""
        value = self._values[step][0, unit].item()
        return "" if np.isnan(value) else value

    def _add_outputs(self) -> None:
        first, y = len(self._computation.columns), self._computation.y
        self._sheet.write_string(FIRST_ROW - 2, first, _("Predictions"), self._formats["bold"])
        for at, output in enumerate(self._computation.outputs):
            formula, value = self._cells.cell(y, at), self._value(y, at)
            if output.classes:
                labels = self._cells.add_classes(output.name, output.classes, self._formats["bold"])
                formula, value = f"INDEX({labels},{formula})", output.classes[int(value) - 1]
            self._heading(first + at, output.heading, "output name")
            self._fill(first + at, *self._guarded(formula, value), "output")
        first, extra = first + y.size, self._computation.detail_steps[-1]
        for at, name in enumerate(self._computation.details):
            formula, value = self._cells.cell(extra, at), self._value(extra, at)
            self._heading(first + at, name, "output name")
            self._fill(first + at, *self._guarded(formula, value), "detail")

    def _add_steps(self) -> None:
        for step, first in self._cells.first_columns.items():
            self._sheet.write_string(FIRST_ROW - 2, first, step.title, self._formats["note"])
            for unit in range(step.size):
                self._heading(first + unit, f"{step.name}({unit + 1})", "step name")
                if step.terms:
                    formula, value = self._cells.formula(step, unit), self._value(step, unit)
                    if first > self._cells.first_columns[self._ready]:
                        formula, value = self._guarded(formula, value)
                    self._fill(first + unit, formula, value)

    def _guarded(self, formula: str, value: float | str) -> tuple[str, float | str]:
        """A formula that gives an empty cell in a row with no answer, and its example's value."""
        guarded = f'IF({self._cells.cell(self._ready, 0)}=0,"",{formula})'
        return guarded, value if self._value(self._ready, 0) else ""

    def _heading(self, column: int, text: str, style: str) -> None:
        write_text(self._sheet, FIRST_ROW - 1, column, text, self._formats[style])

    def _fill(self, column: int, formula: str, value: float | str, style: str = "note") -> None:
        """Write a formula down a whole column. `value` is its result in the first row."""
        is_flag = column == self._cells.first_columns[self._ready]
        if len(_ROW.sub("1048576", formula)) >= LONGEST_FORMULA:
            raise _too_large()
        for row in self._rows:
            self._sheet.write_formula(
                row, column, _for_row(formula, row), self._formats[style], value
            )
            # With a lag, the next rows depend on the example, so their values are left empty.
            value = 0 if is_flag and not self._computation.longest_lag else ""


def workbook_bytes(computation: Computation) -> bytes:
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"comments": MAKER})
        _Workbook(computation, book)
    return stream.getvalue()


def _usual_r(computation: Computation) -> list[float]:
    """The vector r for a row that holds each column's usual value."""
    r = []
    for cell in computation.cells:
        usual = computation.columns[cell.column].usual
        if isinstance(usual, str):
            usual = cell.labels.index(usual) + 1.0 if usual in cell.labels else UNSEEN
        r.append(np.nan if usual is None else usual)
    return r


def _in_row(column: int, lag: int = 0) -> str:
    """The address of a cell `lag` rows above the current row, for `_for_row` to complete."""
    return f"{xl_col_to_name(column)}#{lag}"


def _for_row(formula: str, row: int) -> str:
    return _ROW.sub(lambda lag: str(row + 1 - int(lag[1])), formula)


def _write_value(
    sheet: Any, row: int, column: int, value: float | str | None, style: Any = None
) -> None:
    if value is None:
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, str):
        write_text(sheet, row, column, value, style)
    else:
        sheet.write_number(row, column, value, style)


def _too_large() -> InputError:
    message = _(
        "This network does not fit a workbook's {columns:,} columns, its formulas of "
        "{length:,} characters or {constants:,} weights; export it as code instead."
    )
    limits = {"columns": MOST_COLUMNS, "length": LONGEST_FORMULA, "constants": MOST_CONSTANTS}
    return InputError(message.format(**limits))
