"""A forecast's steps as a table, in which future inputs can be typed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent

from annsim.analysis.sequences.forecast_table import ForecastCells
from annsim.data import typed_cells
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.i18n import _
from annsim.project.prediction.plans import check_plan

Plans = dict[int, Table]  # the future inputs that have been typed, by the number of the series


class ForecastSheet(Spreadsheet):
    """A row for each step: its time, its inputs, which can be edited, and the forecast."""

    planned = Signal(int)  # the number of steps that are now wanted
    narrowest = 6

    def __init__(self) -> None:
        super().__init__(_("Forecast"))
        self.plans: Plans = {}
        self._past: list[Plans] = []
        self._future: list[Plans] = []
        self._shown: ForecastCells | None = None
        self._series = 0
        self._is_untried = False  # whether the latest edit has yet to give a forecast
        self._places: dict[int, int] = {}  # from an input's column here to its column in the plan
        self.setProperty("look", "bare")
        self.cells.can_edit = lambda step, place: place in self._places
        self.cells.look = self._look
        self.written.connect(self._write)
        self.rows_deleted.connect(self._clear)
        self.undone.connect(lambda: self._undo_or_redo(self._past, self._future))
        self.redone.connect(lambda: self._undo_or_redo(self._future, self._past))

    def forget_plans(self) -> None:
        """Drop the typed inputs, with their undo steps."""
        self.plans, self._past, self._future, self._is_untried = {}, [], [], False

    def take_back(self) -> bool:
        """Undo the latest edit if it has given no forecast yet, and return whether it did."""
        was_untried, self._is_untried = self._is_untried, False
        if was_untried:
            self.plans = self._past.pop()
        return was_untried

    def show_forecast(self, shown: ForecastCells | None, series: int = 0) -> None:
        self._shown, self._series, self._is_untried, self._places = shown, series, False, {}
        if shown is None:
            self.cells.has_blank_row = False
            self.cells.show_cells([], range(0), lambda _step, _place: "")
            return
        part = shown.part
        places = [at for at, each in enumerate(part.plan.columns) if each.role == "input"]
        self._places = dict(enumerate(places, int(part.clock is not None)))
        self.names = [column.name for column in shown.columns]
        self.cells.has_blank_row = bool(self._places)
        self.cells.full_text = lambda step, place: shown.columns[place].text_at(step)
        shape = len(part.values), len(shown.columns)
        is_typing = self.state() == self.State.EditingState
        if is_typing and shape == (self.cells.n_rows, self.cells.columnCount()):
            self.viewport().update()  # dataChanged would wipe the cell that is being typed
        else:
            self.cells.show_cells(shown.headings, range(1, shape[0] + 1), self._text)
            self.fit_columns(self.viewport().width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns(self.viewport().width())

    def _text(self, step: int, place: int) -> str:
        return self._shown.text(step, place) if self._shown else ""

    def _look(self, step: int, place: int) -> CellStyle | None:
        colours, shown = theme.current(), self._shown
        if shown is None or place not in self._places:
            is_target = shown and shown.columns[place].role == "target"
            tinted = CellStyle(colours.accent, strength=0.07)
            return tinted if is_target else CellStyle(ink=colours.muted)
        given = shown.part.plan.columns[self._places[place]]
        if step < given.values.size and not given.missing_at(step):
            return None
        return CellStyle(ink=colours.faint, reason=_("Not planned, so it keeps the value before."))

    def _write(self, top: int, block: typed_cells.Block) -> None:
        """Put typed or pasted cells into the plan, ignoring any outside the input columns."""
        inputs = {self._places[at]: cells for at, cells in block.items() if at in self._places}
        if self._shown is None or not inputs:
            return
        part = self._shown.part
        try:
            plan = typed_cells.table_with(self.plans.get(self._series, part.plan), top, inputs)
            check_plan(part.history, plan)
        except InputError as error:
            self.refused.emit(str(error))
            return
        self._past.append(self.plans)
        self.plans, self._future, self._is_untried = self.plans | {self._series: plan}, [], True
        self.planned.emit(max(self.cells.n_rows, top + max(map(len, inputs.values()))))

    def _clear(self, steps: range) -> None:
        self._write(steps[0], {place: [""] * len(steps) for place in self._places})

    def _undo_or_redo(self, source: list[Plans], destination: list[Plans]) -> None:
        if source:
            destination.append(self.plans)
            self.plans, self._is_untried = source.pop(), False
            self.planned.emit(self.cells.n_rows)
