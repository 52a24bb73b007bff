"""The commands that load data to learn from or to predict. Files are read in jobs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Generator
from annsim.data.readers import tsplib
from annsim.data.readers.read import read_table
from annsim.data.readers.source import DataFile
from annsim.data.table import Table
from annsim.data.writer import is_workbook, save_rows
from annsim.gui.dialogs.data.generator import GeneratorDialog
from annsim.gui.dialogs.data.reading import preview
from annsim.gui.dialogs.data.roles import ImportDialog
from annsim.gui.dialogs.prediction.predict import PredictionDialog, predict_source
from annsim.gui.files.projects import FileCommands, Then, data_kinds
from annsim.gui.state.data_changes import prepare_and_use
from annsim.gui.state.document import Document
from annsim.gui.widgets import dialogs
from annsim.i18n import _
from annsim.project.model import cluster_layer
from annsim.project.prediction.new_rows import PredictedRows
from annsim.project.project import Project
from annsim.project.templates.base import only_labels_targets
from annsim.project.templates.registry import template_for, untouched_template
from annsim.project.templates.salesman import open_cities, with_cities


class DataCommands:
    """Opens, pastes, generates, fits and predicts data, with the dialogs that each needs."""

    def __init__(self, window: QWidget, document: Document, files: FileCommands) -> None:
        self._window, self._document, self._files = window, document, files
        self._jobs = document.jobs
        self._last_generated: dict[type[Generator], Generator] = {}

    def _choose(
        self, title: str, then: Callable[[Path], object], parent: QWidget | None = None
    ) -> None:
        dialogs.choose_file(parent or self._window, title, data_kinds(), then, self._files.folder)

    def choose_data(self) -> None:
        self._choose(_("Open data"), self.open_data)

    def open_data(self, path: Path, use: Callable[[Table], object] | None = None) -> None:
        """Preview a file, and give its table to `use`, or by default to the project."""
        self._files.note_as_read(path)
        reading, opened = _("Reading {file}…").format(file=path.name), partial(DataFile.open, path)
        if path.suffix.lower() == tsplib.SUFFIX:
            self._jobs.start(partial(open_cities, path), self._use_cities, description=reading)
        elif use is None:
            self._preview_and_learn(reading, opened)
        else:
            preview(self._window, self._jobs, reading, opened, use)

    def _preview_and_learn(self, reading: str, opened: Callable[[], DataFile]) -> None:
        def suited(table: Table) -> Table:
            needs_no_target = only_labels_targets(self._document.project)
            return table.with_labels_only() if needs_no_target else table

        preview(self._window, self._jobs, reading, opened, self.learn_from, suited)

    def _use_cities(self, cities: Dataset) -> None:
        self._document.training.pause()
        self._document.replace_model(_("Open data"), partial(with_cities, data=cities))

    def choose_rows(self, parent: QWidget, title: str, use: Callable[[Table], object]) -> None:
        """Ask for a file and read it with no preview, as the model fixes the columns' roles."""

        def read(path: Path) -> None:
            self._files.note_as_read(path)
            reading = _("Reading {file}…").format(file=path.name)
            self._jobs.start(partial(read_table, path), use, description=reading)

        self._choose(title, read, parent)

    def fit(self) -> None:
        """Start the automatic fit, after asking for a file if the project has no data."""
        # Imported late, because loading the studies would delay the program's start.
        from annsim.gui.dialogs.studies.auto_fit import FitDialog

        if self._document.project.data is None:
            self.choose_and_fit()
        else:
            FitDialog(self._window, self._document).open()

    def choose_and_fit(self) -> None:
        """Ask for a file, and start the automatic fit on it in a new project."""

        def begin(data: Dataset) -> None:
            self._document.open(Project())  # so that Save does not overwrite the last project
            if self._document.replace_model(_("Open data"), lambda _old: Project(data=data)):
                self.fit()

        def fit(table: Table) -> None:
            self._jobs.start(
                partial(Dataset.prepare, table),
                lambda data: self._files.when_safe(partial(begin, data)),
                description=_("Preparing the data…"),
            )

        self._choose(_("Fit my data"), partial(self.open_data, use=fit))

    def paste_data(self) -> None:
        pasted = partial(DataFile, _("Pasted cells"), QApplication.clipboard().text())
        self._preview_and_learn(_("Reading the pasted cells…"), pasted)

    def learn_from(self, table: Table) -> None:
        """Make a table the project's data."""
        project = self._document.project
        template = template_for(project.stage.rule.name)
        if (chosen := untouched_template(project)) is not None:  # rebuild it for the new data
            prepare_and_use(
                self._document,
                _("Open data"),
                lambda: chosen.suited(Dataset.prepare(table)),
                edit=partial(chosen.build, rule=None),
            )
            return

        def prepare() -> Dataset:
            data = Dataset.prepare(table)
            return (
                template.suited(data) if cluster_layer(project) else data
            )  # clusters use every row

        prepare_and_use(self._document, _("Open data"), prepare)

    def edit_columns(self) -> None:
        """Open the dialog that changes the columns' kinds and roles."""
        if (data := self._document.project.data) is not None:

            def use(table: Table) -> None:
                if table != data.table:
                    prepare_and_use(
                        self._document, _("Change roles"), partial(data.with_table, table)
                    )

            ImportDialog(self._window, data.table, use).open()

    def generate(self, kind: type[Generator]) -> None:
        """Ask for a generator's settings, if it has any, and use the data that it makes."""

        def use(generator: Generator) -> None:
            self._last_generated[kind] = generator
            prepare_and_use(
                self._document, _(kind.title), generator.generate, partial(ask, generator)
            )

        def ask(generator: Generator, reason: str = "") -> None:
            """Open the settings. A refusal opens them again, so a typed formula is not lost."""
            dialog = GeneratorDialog(self._window, self._jobs, generator, use)
            dialog.problem.setText(reason)
            dialog.open()

        if kind.model_fields:
            ask(self._last_generated.get(kind) or kind())
        else:
            use(kind())

    def choose_and_predict(self) -> None:
        self._choose(_("Choose the rows to predict"), self._predict)

    def _predict(self, source: Path) -> None:
        self._files.note_as_read(source)
        save = partial(self._save_predictions, f"{source.stem}-predicted")
        predict_source(self._window, self._document, partial(DataFile.open, source), save)

    def predict_typed(self) -> None:
        save = partial(self._save_predictions, "predicted")
        PredictionDialog(self._window, self._jobs, self._document.project, save).open()

    def _save_predictions(
        self, stem: str, parent: QWidget, predicted: PredictedRows, suffix: str, then: Then
    ) -> None:
        def write(path: Path) -> None:
            save_rows(
                path, predicted.rows(bool(predicted.prediction.input_warnings), is_workbook(path))
            )

        self._files.export(_("Save predictions"), stem + suffix, write, parent, then)
