"""A forecast's steps as a table, in which future inputs can be typed."""

from PySide6.QtCore import Signal

from annsim.data import typed_cells
from annsim.data.column import Column
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _
from annsim.project.prediction.forecast import SeriesForecast
from annsim.project.prediction.plans import check_plan

WIDEST_TABLE = 70  # digits; past that the columns scroll
EDGES = 9  # digits, for the row numbers and the scroll bar


class ForecastSheet(Spreadsheet):
    """A row for each step: its time, its inputs, which can be edited, and the forecast targets."""

    planned = Signal(int)  # the number of steps that are now wanted
    narrowest = 8

    def __init__(self) -> None:
        super().__init__(_("Forecast"))
        self.plan: Table | None = None  # the future inputs, once any have been typed
        self.past: list[Table | None] = []
        self._future: list[Table | None] = []
        self._found: SeriesForecast | None = None
        self._is_untried = False  # whether the latest edit has yet to give a forecast
        self._columns: list[Column] = []  # the time, the inputs and the targets
        self._places: dict[int, int] = {}  # from an input's column here to its column in the plan
        self.cells.can_edit = lambda step, place: place in self._places
        self.cells.look = self._look
        self.cells.full_text = lambda step, place: self._columns[place].text_at(step)
        self.written.connect(self._write)
        self.rows_deleted.connect(self._clear)
        self.undone.connect(lambda: self._undo_or_redo(self.past, self._future))
        self.redone.connect(lambda: self._undo_or_redo(self._future, self.past))

    def forget_plan(self) -> None:
        """Drop the typed inputs, with their undo steps."""
        self.plan, self.past, self._future, self._is_untried = None, [], [], False

    def take_back(self) -> bool:
        """Undo the latest edit if it has given no forecast yet, and return whether it did."""
        was_untried, self._is_untried = self._is_untried, False
        if was_untried:
            self.plan = self.past.pop()
        return was_untried

    def show_forecast(self, found: SeriesForecast | None) -> None:
        self._found, self._is_untried, self._columns, self._places = found, False, [], {}
        if found is not None:
            if clock := found.clock:
                self._columns.append(clock.but(values=clock.values[found.history.n_rows :]))
            places = [at for at, each in enumerate(found.plan.columns) if each.role == "input"]
            self._places = dict(enumerate(places, len(self._columns)))
            pairs = zip(found.history.targets, found.values.T, strict=True)
            self._columns += [*found.inputs, *(each.but(values=values) for each, values in pairs)]
        self.names = [each.name for each in self._columns]
        n_steps = 0 if found is None else len(found.values)
        shape = n_steps, len(self._columns)
        if (
            shape == (self.cells.n_rows, self.cells.columnCount())
            and self.state() == self.State.EditingState
        ):
            self.viewport().update()  # dataChanged would wipe the cell that is being typed
            return
        self.cells.has_blank_row = bool(self._places)
        titles = [each.title for each in self._columns]
        if self.cells.show_cells(titles, range(1, n_steps + 1), self._text):
            self.horizontalHeader().setStretchLastSection(False)  # while they are measured
            self.fit_columns()
            needed = sum(self.fitted_widths) + digits_width(EDGES)
            self.setMinimumWidth(min(needed, digits_width(WIDEST_TABLE)))
            self.horizontalHeader().setStretchLastSection(True)

    def _text(self, step: int, place: int) -> str:
        each = self._columns[place]
        if each.role == "target" and not each.missing_at(step):
            return f"{each.values[step]:#.6g}".removesuffix(".")
        if each.is_text or each.missing_at(step):
            return each.text_at(step)
        return f"{each.values[step]:.10g}"  # ten digits hide binary rounding errors

    def _look(self, step: int, place: int) -> CellStyle | None:
        colours = theme.current()
        if self._found is None or place not in self._places:
            is_target = self._columns[place].role == "target"
            return (
                CellStyle(colours.accent, strength=0.07)
                if is_target
                else CellStyle(ink=colours.muted)
            )
        given = self._found.plan.columns[self._places[place]]
        if step < given.values.size and not given.missing_at(step):
            return None
        return CellStyle(ink=colours.faint, reason=_("Not planned, so it keeps the value before."))

    def _write(self, top: int, block: typed_cells.Block) -> None:
        """Put typed or pasted cells into the plan, ignoring any outside the input columns."""
        inputs = {self._places[at]: cells for at, cells in block.items() if at in self._places}
        if self._found is None or not inputs:
            return
        try:
            plan = typed_cells.table_with(self.plan or self._found.plan, top, inputs)
            check_plan(self._found.history, plan)
        except InputError as error:
            self.refused.emit(str(error))
            return
        self.past.append(self.plan)
        self.plan, self._future, self._is_untried = plan, [], True
        self.planned.emit(max(self.cells.n_rows, top + max(map(len, inputs.values()))))

    def _clear(self, steps: range) -> None:
        self._write(steps[0], {place: [""] * len(steps) for place in self._places})

    def _undo_or_redo(self, source: list[Table | None], destination: list[Table | None]) -> None:
        if source:
            destination.append(self.plan)
            self.plan, self._is_untried = source.pop(), False
            self.planned.emit(self.cells.n_rows)
