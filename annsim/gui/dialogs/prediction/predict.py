"""Predictions for the rows of a file, or for typed or pasted rows, with any warnings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import shiboken6
from PySide6.QtWidgets import QWidget

from annsim.data import typed_cells
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.read import ReadResult
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.dialogs.data.reading import ReadingDialog, has_several_blocks
from annsim.gui.dialogs.prediction.draft import DraftDialog
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels
from annsim.gui.system import theme
from annsim.gui.widgets.basic import button, column, heading, label, row
from annsim.gui.widgets.dialogs import fit_to_screen
from annsim.gui.widgets.notes_box import Notes
from annsim.gui.widgets.tables.model import LEFT, PLAIN, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, ngettext
from annsim.project.prediction.matching import required_columns
from annsim.project.prediction.new_rows import PredictedRows, new_cells, predict_cells
from annsim.project.project import Project

WhenSaved = Callable[[], object]
Save = Callable[[QWidget, PredictedRows, str, WhenSaved], object]


def predict_source(
    parent: QWidget, document: Document, open_source: Callable[[], DataFile], save: Save
) -> None:
    """Show a file's predictions. If it has several tables or is refused, ask how to read it."""
    jobs, project = document.jobs, document.project

    def job() -> tuple[DataFile, PredictedRows | str]:
        source = open_source()
        try:
            return source, predict_cells(project, *new_cells(project, source, ReadOptions()))
        except InputError as error:
            return source, str(error)

    def show(source: DataFile, predicted: PredictedRows | str) -> None:
        if (
            isinstance(predicted, PredictedRows)
            and len(source.sheets) < 2
            and not has_several_blocks(predicted.read)
        ):
            show_predicted(predicted)
        else:
            RowsDialog(parent, jobs, project, source, show_predicted).open()

    def show_predicted(predicted: PredictedRows) -> None:
        PredictionDialog(parent, jobs, project, save, predicted).open()

    jobs.start(
        job, lambda found: show(*found), description=_("Predicting…"), needs=model_kernels(project)
    )


class RowsDialog(ReadingDialog):
    """How a file of rows to predict is read. It is accepted once the model can take its rows."""

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        project: Project,
        source: DataFile,
        then: Callable[[PredictedRows], object],
    ) -> None:
        self._project = project
        self._predicted: PredictedRows | None = None
        super().__init__(
            parent,
            jobs,
            source,
            lambda *_read: self._predicted and then(self._predicted),
            ReadOptions(),
        )
        self.accept_button.setText(_("Predict"))
        self.targets_button.hide()
        self.read_again()

    def read(self, reading: ReadOptions) -> ReadResult:
        project = self._project
        self._predicted = predict_cells(project, *new_cells(project, self.source, reading))
        return self._predicted.read

    def summary_of(self, table: Table) -> str:
        summary = ngettext("{count:,} row to predict", "{count:,} rows to predict", table.n_rows)
        return summary.format(count=table.n_rows)


class PredictionDialog(DraftDialog):
    """A spreadsheet of new rows, beside their predictions, which follow each edit."""

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        project: Project,
        save: Save,
        predicted: PredictedRows | None = None,
    ) -> None:
        """Without `predicted`, the dialog starts with an empty row to type into."""
        names = [each.name for each in required_columns(project.dataset)]
        body = predicted.read.body if predicted else typed_cells.blank_body(names)
        super().__init__(parent, _("Predictions"), _("Save as CSV…"), body)
        self._jobs, self._project, self._save = jobs, project, save
        self.reject_button.setText(_("Close"))
        self.workbook_button = button(_("Save for Excel…"), partial(self._save_as, ".xlsx"))
        self.last_row.insertWidget(2, self.workbook_button)
        self._reading = ReadOptions(decimal=predicted.read.reading.decimal if predicted else None)
        self.predicted = predicted
        self.answers = CopyableTable(_("Predictions"))
        self.answers.verticalHeader().hide()
        self.answers.horizontalHeader().setStretchLastSection(True)
        bars = self.sheet.verticalScrollBar(), self.answers.verticalScrollBar()
        bars[0].valueChanged.connect(bars[1].setValue)
        bars[1].valueChanged.connect(bars[0].setValue)
        self.summary, self.notes = label(look="strong"), Notes()
        tables = row(spacing=14)
        tables.addLayout(
            column(heading(_("New rows")), self.sheet), 3 if len(body.names) > 5 else 2
        )
        tables.addLayout(column(heading(_("Predicted")), self.answers), 2)
        model = _("The model is that of epoch {epoch:,}.").format(epoch=project.kept_epoch)
        top = row(self.summary, 10, label(model, "muted"), None)
        parts = top, self.tools, tables, self.notes, self.last_row
        self.setLayout(column(*parts, margin=18, spacing=10))
        fit_to_screen(self, 92, 44)
        if predicted is None:
            self.show_body()
        else:
            super().show_body()
            self._show_answers(predicted, "")
        self.sheet.setFocus()

    def show_body(self) -> None:
        super().show_body()
        body = self.body

        def job() -> PredictedRows | None:
            if not body.row_numbers:
                return None
            with typed_cells.asking_to_retype_numbers():
                return predict_cells(self._project, body, self._reading)

        needs = model_kernels(self._project)
        self.recompute(self._jobs, _("Predicting…"), job, self._show_answers, needs)

    def _show_answers(self, predicted: PredictedRows | None, reason: str) -> None:
        self.predicted, colours = predicted, theme.current()
        self.problem.setText(reason)
        self.workbook_button.setEnabled(predicted is not None)
        self.notes.show_notes(predicted.notes if predicted else [])
        input_warnings = predicted.prediction.input_warnings if predicted else []
        outputs = predicted.prediction.columns if predicted else []
        remarks = predicted.remarks if predicted else []

        def look_of_input(row: int, place: int) -> CellStyle | None:
            for warning in input_warnings if row < len(remarks) else ():
                if warning.rows[row] and self.body.names[place] in warning.columns:
                    return CellStyle(colours.negative, reason=warning.remark)
            return None

        def look_of_column(place: int) -> CellStyle:
            return CellStyle(alignment=LEFT) if place == len(outputs) else PLAIN

        def look_of_answer(row: int, place: int) -> CellStyle:
            style = look_of_column(place)
            if row < len(remarks) and remarks[row]:
                ink, tint = colours.muted if place == len(outputs) else "", colours.negative
                return replace(style, tint=tint, ink=ink, reason=remarks[row], strength=0.12)
            return style

        def answer(row: int, place: int, in_full: bool = False) -> str:
            if row == len(remarks) or place == len(outputs):
                return "".join(remarks[row : row + 1])
            each = outputs[place]
            is_exact = in_full or each.is_text or each.missing_at(row)
            return each.text_at(row) if is_exact else f"{each.values[row]:.6g}"

        self.sheet.cells.look = look_of_input
        self.sheet.viewport().update()
        cells = self.answers.cells
        cells.look, cells.full_text = look_of_answer, partial(answer, in_full=True)
        cells.heading_look = look_of_column
        headings = [*(each.name.removesuffix("_predicted") for each in outputs), _("Remarks")]
        # One more row than there are answers keeps this table as long as the one beside it.
        if cells.show_cells(headings, range(len(remarks) + 1), answer):
            self.answers.fit_columns()
            self.answers.setColumnWidth(len(outputs), digits_width(12))  # and any spare room
        self.answers.verticalScrollBar().setValue(self.sheet.verticalScrollBar().value())
        summary = ngettext(
            "{count:,} row predicted, {flagged:,} flagged",
            "{count:,} rows predicted, {flagged:,} flagged",
            len(remarks),
        )
        self.summary.setText(
            summary.format(count=len(remarks), flagged=sum(map(bool, remarks)))
            if predicted
            else _("Type or paste the inputs of new rows.")
        )

    def accept(self) -> None:
        self._save_as(".csv")

    def _save_as(self, suffix: str) -> None:
        if self.job.is_running:  # the click entered a cell, so wait for its prediction
            self.after_job = partial(self._save_as, suffix)
        elif self.predicted is not None:
            self._save(self, self.predicted, suffix, partial(self._mark_saved, self.body))

    def _mark_saved(self, body: UnparsedTable) -> None:
        if shiboken6.isValid(self) and body is self.body:
            self.done(self.DialogCode.Accepted)
