"""Reading a file of rows to predict, and asking how if that is not plain."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from annsim.data.readers.read import ReadResult
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.dialogs.data.reading import ReadingDialog, has_several_blocks
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels
from annsim.i18n import _, ngettext
from annsim.project.prediction.new_rows import PredictedRows, new_cells, predict_cells
from annsim.project.project import Project


def predict_source(
    parent: QWidget,
    document: Document,
    open_source: Callable[[], DataFile],
    show_predicted: Callable[[PredictedRows], object],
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
