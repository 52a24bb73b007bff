"""Opening, saving, importing and predicting. Files are read and written off the window's thread."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from annsim.data.dataset import Dataset
from annsim.data.generators import Generator
from annsim.data.grid import TEXT_SUFFIXES, WORKBOOK_SUFFIXES
from annsim.data.reader import Reading, read_table, table_from_text
from annsim.data.table import Table
from annsim.data.writer import save_csv
from annsim.files import refuse_overwriting
from annsim.gui import dialogs
from annsim.gui.document import Document
from annsim.gui.import_dialog import ImportDialog
from annsim.gui.panels.data_panel import prepare_and_use
from annsim.gui.prediction_dialog import PredictionDialog
from annsim.i18n import _
from annsim.project import file
from annsim.project.prediction import PredictedFile, predict_file
from annsim.project.project import Project
from annsim.project.warm_up import FORWARD

Then = Callable[[], object]


def _data_kinds() -> str:
    patterns = " ".join(f"*{suffix}" for suffix in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES))
    return f"{_('Tables')} ({patterns});;{_('All files')} (*)"


def _project_kinds() -> str:
    return f"{_('annsim projects')} (*{file.SUFFIX})"


class FileCommands:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self._background = document.background
        self._folder = Path.cwd()

    def when_safe(self, then: Then) -> None:
        """Call `then` once nothing unsaved would be lost by it."""
        self._document.pause()
        if not self._document.is_modified:
            then()
            return
        answers: dict[str, Then] = {_("Save"): partial(self.save, then), _("Discard"): then}
        dialogs.ask(self._window, _("Save the changes to this project?"), answers)

    def new(self) -> None:
        self.when_safe(lambda: self._document.open(Project()))

    def choose_and_open(self) -> None:
        kinds = f"{_project_kinds()};;{_data_kinds()}"
        dialogs.choose_file(self._window, _("Open"), kinds, self.open, self._folder)

    def open(self, path: Path) -> None:
        """Open a project, or take any other file for data."""
        if path.suffix.lower() not in (file.SUFFIX, ".json"):
            self.open_data(path)
            return

        def loaded(project: Project) -> None:
            self.when_safe(lambda: self._document.open(project, path))

        self._folder = path.parent
        self._background.run(
            _("Opening {file}…").format(file=path.name), partial(file.load, path), loaded
        )

    def save(self, then: Then | None = None) -> None:
        if self._document.path is None:
            self.save_as(then)
        else:
            self._write(self._document.path, then)

    def save_as(self, then: Then | None = None) -> None:
        write = partial(self._write, then=then)
        dialogs.choose_file(
            self._window, _("Save"), _project_kinds(), write, self._suggestion(), True
        )

    def save_model(self) -> None:
        def write(path: Path) -> None:
            project, open_file = self._document.project, self._document.path

            def job() -> None:
                refuse_overwriting(path, [open_file] if open_file else [])
                project.save(path, model_only=True)

            self._background.run(_("Saving…"), job, lambda _none: self._tell_saved(path))

        suggestion = self._suggestion("-model")
        dialogs.choose_file(
            self._window, _("Save model only"), _project_kinds(), write, suggestion, True
        )

    def _suggestion(self, ending: str = "") -> Path:
        path, data = self._document.path, self._document.project.data
        name = data.table.name if data else ""
        stem = path.stem if path else name if re.fullmatch(r"[\w .-]+", name) else "network"
        return self._folder / f"{stem}{ending}{file.SUFFIX}"

    def _write(self, path: Path, then: Then | None) -> None:
        project = self._document.project

        def saved(_none: None) -> None:
            self._folder = path.parent
            self._document.mark_saved(project, path)
            self._tell_saved(path)
            if then is not None:
                self.when_safe(then)  # it may have been edited again meanwhile

        self._background.run(_("Saving…"), partial(project.save, path), saved)

    def _tell_saved(self, path: Path) -> None:
        self._document.told.emit(_("Saved {file}.").format(file=path.name))

    def choose_data(self) -> None:
        dialogs.choose_file(
            self._window, _("Open data"), _data_kinds(), self.open_data, self._folder
        )

    def open_data(self, path: Path) -> None:
        self._folder = path.parent
        reading = _("Reading {file}…").format(file=path.name)
        self._background.run(reading, partial(read_table, path), self._offer)

    def paste_data(self) -> None:
        read = partial(table_from_text, QApplication.clipboard().text(), _("Pasted cells"))
        self._background.run(_("Reading the pasted cells…"), read, self._offer)

    def _offer(self, table: Table) -> None:
        def use(chosen: Table) -> None:
            prepare_and_use(self._document, _("Open data"), partial(Dataset.prepare, chosen))

        # Naming the guessed target also decides whether its numbers are class codes.
        guessed = table.with_roles([column.name for column in table.targets])
        ImportDialog(self._window, guessed, use).open()

    def edit_columns(self) -> None:
        if (data := self._document.project.data) is not None:

            def use(table: Table) -> None:
                if table != data.table:
                    prepare_and_use(
                        self._document, _("Change roles"), partial(data.with_table, table)
                    )

            ImportDialog(self._window, data.table, use).open()

    def generate(self, kind: type[Generator]) -> None:
        def use(generator: Generator) -> None:
            prepare_and_use(self._document, _(kind.title), generator.generate)

        if kind.model_fields:
            dialogs.GeneratorDialog(self._window, kind, use).open()
        else:
            use(kind())

    def choose_and_predict(self) -> None:
        title = _("Choose the rows to predict")
        dialogs.choose_file(self._window, title, _data_kinds(), self._predict, self._folder)

    def _predict(self, source: Path) -> None:
        project = self._document.project

        def job() -> PredictedFile:
            self._background.compiler.ensure(FORWARD)
            return predict_file(project, source, Reading())

        def show(predicted: PredictedFile) -> None:
            save = partial(self._save_predictions, predicted, source)
            PredictionDialog(self._window, predicted, project.kept_epoch, save).open()

        self._background.run(_("Predicting…"), job, show)

    def _save_predictions(self, predicted: PredictedFile, source: Path) -> None:
        def write(path: Path) -> None:
            def job() -> None:
                refuse_overwriting(path, [source])
                save_csv(path, predicted.rows())

            self._background.run(_("Saving…"), job, lambda _none: self._tell_saved(path))

        suggestion = source.with_name(f"{source.stem}-predicted.csv")
        dialogs.choose_file(
            self._window, _("Save predictions"), "CSV (*.csv)", write, suggestion, True
        )
