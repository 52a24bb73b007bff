"""The Predict tab: a spreadsheet of new rows beside their predictions, which follow each edit."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget

from annsim.analysis.summary import new_row_sentences
from annsim.data import typed_cells
from annsim.data.cells import cell_text
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.writer import is_workbook, save_rows
from annsim.errors import InputError
from annsim.formatting import without_options
from annsim.gui.files.figures import FigureCommands
from annsim.gui.files.projects import FileCommands
from annsim.gui.pages.results.answer_table import AnswerTable
from annsim.gui.pages.results.card import GAP, ResultCard
from annsim.gui.pages.results.notice import ResultsNotice
from annsim.gui.state.document import Document
from annsim.gui.state.rows_to_predict import NewCells, RowsToPredict
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, boxed, button, column, label, row
from annsim.gui.widgets.notes_box import Notes
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.i18n import _, ngettext, paragraph_of
from annsim.project.faults import is_runnable
from annsim.project.prediction.new_rows import PredictedRows, predict_cells
from annsim.project.project import Project


class _Answered(NamedTuple):
    cells: NewCells
    predicted: PredictedRows | None = None
    scores: str = ""  # sentences, if the rows have the targets
    problem: str = ""


def _predicted(project: Project, cells: NewCells) -> PredictedRows:
    with typed_cells.asking_to_retype_numbers():
        return predict_cells(project, cells.body, cells.reading)


class PredictTab(QStackedWidget):
    """Shows the `RowsToPredict` with their answers, intervals, probabilities and flags."""

    def __init__(
        self,
        document: Document,
        figures: FigureCommands,
        files: FileCommands,
        rows: RowsToPredict,
        open_file: Callable[[], object],
    ) -> None:
        super().__init__()
        self._document, self._figures, self._files, self._rows = document, figures, files, rows
        self.predicted: PredictedRows | None = None
        self.sheet, self.answers = Spreadsheet(_("New rows")), AnswerTable()
        self.sheet.written.connect(self._write)
        self.sheet.rows_deleted.connect(self._delete)
        self.sheet.undone.connect(rows.undo)
        self.sheet.redone.connect(rows.redo)
        self.sheet.refused.connect(self._refuse)
        self.sheet.cells.look = self._look_of_input
        bars = self.sheet.verticalScrollBar(), self.answers.verticalScrollBar()
        bars[0].valueChanged.connect(bars[1].setValue)
        bars[1].valueChanged.connect(bars[0].setValue)
        self._build(open_file)
        self._updater = ViewUpdater(self, document, self._compute, self._draw)
        rows.changed.connect(self._show_cells)
        document.setup_changed.connect(self._show_cells)
        self._show_cells()

    def _build(self, open_file: Callable[[], object]) -> None:
        self.summary, self.scores = ShortLabel(look="verdict"), label(wrap=True)
        self.problem, self.notes = label(look="alarm", wrap=True), Notes()
        self.opener = button(_("Open a file…"), open_file)
        self.savers = [
            button(_("Copy table"), self._copy),
            button(_("Save for Excel…"), partial(self._save, ".xlsx")),
            button(_("Save as CSV…"), partial(self._save, ".csv")),
        ]
        top = row(4, self.summary, self.opener, 10, *self.savers)
        top.setStretchFactor(self.summary, 1)
        new_rows = ResultCard(_("New rows"), "", self.sheet)
        tools = self.sheet.tools()
        tools.insertWidget(3, button(_("Clear"), self._rows.clear, "small"))
        new_rows.top_row.addLayout(tools)
        self._answers_card = ResultCard(_("Predicted"), "", self.answers)
        self._answers_card.title.setMinimumHeight(tools.sizeHint().height())
        self._tables = row(new_rows, self._answers_card, spacing=GAP)
        self._remarks = boxed(column(self.problem, self.scores, self.notes, margin=12), "card")
        parts = column(top, self._tables, self._remarks, spacing=GAP)
        parts.setStretchFactor(self._tables, 1)
        self._cards = boxed(parts)
        text = _("Fit your data, or build a network for it on the Network page.")
        self._notice = ResultsNotice(_("There is no model to predict with"), text, {})
        self.addWidget(self._cards)
        self.addWidget(self._notice)
        self.setFocusProxy(self.sheet)

    def _change(self, edit: Callable[[UnparsedTable], UnparsedTable]) -> None:
        try:
            self._rows.change(edit)
        except InputError as error:
            self._refuse(str(error))

    def _write(self, top: int, block: typed_cells.Block) -> None:
        self._change(partial(typed_cells.body_with, top=top, block=block))

    def _delete(self, rows: range) -> None:
        self._change(partial(typed_cells.body_without, rows=rows))

    def _refuse(self, sentence: str) -> None:
        self.problem.setText(without_options(sentence))
        texts = [self.problem.text(), self.scores.text(), self.notes.text.text()]
        for part, text in zip((self.problem, self.scores, self.notes), texts, strict=True):
            part.setVisible(bool(text))
        self._remarks.setVisible(any(texts))

    def _show_cells(self) -> None:
        body, project = self._rows.cells.body, self._document.project
        self.setCurrentWidget(
            self._cards if project.data and is_runnable(project) else self._notice
        )
        self.sheet.names, numbers = body.names, range(1, len(body.row_numbers) + 1)
        if self.sheet.cells.show_cells(
            body.names, numbers, lambda r, c: cell_text(body.columns[c][r])
        ):
            self.sheet.fit_columns()
        self.sheet.allow_steps(bool(self._rows.past), bool(self._rows.future))
        self._draw(_Answered(self._rows.cells))  # no old answer stands beside new cells
        self._updater.refresh()

    def _compute(self, project: Project) -> _Answered:
        cells = self._rows.cells
        if not (cells.body.row_numbers and project.data and is_runnable(project)):
            return _Answered(cells)
        try:
            predicted = _predicted(project, cells)
        except InputError as error:
            return _Answered(cells, problem=str(error))
        _remarks = predicted.remarks  # cached, so that showing them is quick
        return _Answered(cells, predicted, paragraph_of(new_row_sentences(project, predicted)))

    def _draw(self, answered: _Answered | None) -> None:
        if answered is None or answered.cells is not self._rows.cells:
            return
        self.predicted = predicted = answered.predicted
        has_rows = bool(answered.cells.body.row_numbers)
        self.answers.show_answers(predicted, len(answered.cells.body.row_numbers))
        self.answers.verticalScrollBar().setValue(self.sheet.verticalScrollBar().value())
        self.sheet.viewport().update()
        for saver in self.savers:
            saver.setEnabled(has_rows and not answered.problem)
        if predicted is None and has_rows and not answered.problem:
            self.summary.setText(_("Predicting…"))  # and the rest holds still meanwhile
            return
        self.scores.setText(answered.scores)
        self.notes.show_notes(predicted.notes if predicted else [])
        self._refuse(answered.problem)
        self.summary.setText(_summary_of(predicted))
        is_trained = self._document.project.trained
        self._answers_card.remark.setText(
            "" if is_trained else _("by a network that is not trained")
        )

    def _look_of_input(self, row: int, place: int) -> CellStyle | None:
        predicted = self.predicted
        if predicted is not None and row < len(predicted.remarks):
            for warning in predicted.prediction.input_warnings:
                if warning.rows[row] and self.sheet.names[place] in warning.columns:
                    return CellStyle(theme.current().negative, reason=warning.remark)
        return None

    def _copy(self) -> None:
        if self.predicted is not None:
            self._figures.copy_rows(self.predicted.rows())

    def _save(self, suffix: str) -> None:
        """Save the cells as they are now, although their answers may not be on show yet."""
        project, cells = self._document.project, self._rows.cells

        def write(path: Path) -> None:
            save_rows(path, _predicted(project, cells).rows(for_workbook=is_workbook(path)))

        stem = f"{cells.file_stem}-predicted" if cells.file_stem else "predicted"
        self._files.export(_("Save predictions"), stem + suffix, write)


def _summary_of(predicted: PredictedRows | None) -> str:
    if predicted is None:
        return _("Type or paste the inputs of new rows.")
    remarks = predicted.remarks
    summary = ngettext(
        "{count:,} row predicted, {flagged:,} flagged",
        "{count:,} rows predicted, {flagged:,} flagged",
        len(remarks),
    )
    return summary.format(count=len(remarks), flagged=sum(map(bool, remarks)))
